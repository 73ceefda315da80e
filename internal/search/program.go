package search

import (
	"context"
	"errors"
	"io"
	"math"
	"slices"

	"github.com/slant-nn/slant/internal/format"
	"github.com/slant-nn/slant/internal/model"
	"github.com/slant-nn/slant/internal/model/network"
	"github.com/slant-nn/slant/internal/prove"
	"github.com/slant-nn/slant/internal/prove/prover"
)

// program is what comes of writing an outcome as an LP file.
type program struct {
	binaries int
	refusal  error
}

// asProgram has the writer itself judge an outcome, once.
func (o *Outcome) asProgram(options *Options) *program {
	if o.program == nil {
		// The file will be written even after the deadline, and this takes no longer.
		ctx, asked, spec := context.Background(), *options.LP, options.stated.Spec()
		asked.Copies, asked.DropWhere = 0, true
		m := &model.Model{Network: o.Network.Graph(), Inputs: spec.Names()}
		written, err := format.Program().Write(ctx, io.Discard, m, o.Proof, asked, prove.Options{})
		if o.program = (&program{math.MaxInt, err}); err == nil {
			o.program.binaries = written.Program.Binaries
		}
	}
	return o.program
}

// isConvex reports whether an epigraph holds an outcome, whatever a solver would make of its numbers.
func (o *Outcome) isConvex(options *Options) bool {
	return !errors.Is(o.asProgram(options).refusal, format.ErrNotConvex)
}

// fewestBinaries returns the network for the LP file of fewest binaries, among those that a solver can be trusted with.
func fewestBinaries(ctx context.Context, problem *prover.Problem, depth Depth, options Options) (*Outcome, error) {
	if depth == OneLayer || options.Activation != network.ReLU || problem.Norm != 0 || options.Tolerances == nil ||
		isOneChain(problem) {
		return AtDepth(ctx, problem, depth, options)
	}
	limited, cancel := leavingTime(ctx)
	defer cancel()
	deeper, deepErr := Deep(limited, problem, options)
	if deepErr != nil {
		return AtDepth(ctx, problem, depth, options)
	}
	inputs, binaries := inputsUsed(problem), deeper.asProgram(&options).binaries
	if inputs > 2*easyInputs || inputs > easyInputs && binaries > smallDeepUnits || len(problem.Box) > prover.MaxBoxInputs {
		return deeper, nil
	}
	if binaries < network.MaxUnits {
		// A layer is grown too far, and then pruned. A wide one is slow to find, and seldom wins by a little.
		const quickUnits = 80
		options.mostUnits = min(binaries+binaries/4+2*inputs, max(binaries/3, quickUnits))
	}
	// On a tie one layer wins, since its ranges are exact.
	if shallow, err := Auto(limited, problem, options); err == nil && shallow.asProgram(&options).binaries <= binaries {
		return shallow, nil
	}
	return deeper, nil
}

func inputsUsed(problem *prover.Problem) int {
	var used []int
	for _, f := range problem.Formulas {
		used = append(used, f.Uses()...)
	}
	return len(slices.Compact(slices.Sorted(slices.Values(used))))
}
