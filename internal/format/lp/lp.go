// Package lp writes a network as a mixed-integer linear program, in CPLEX LP format.
// It is trusted: every point of the box must stay feasible, with the outputs that the header promises.
package lp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/slant-nn/slant/internal/base/fault"
	"github.com/slant-nn/slant/internal/base/option"
	"github.com/slant-nn/slant/internal/base/words"
	"github.com/slant-nn/slant/internal/formula/interval"
	"github.com/slant-nn/slant/internal/model"
	"github.com/slant-nn/slant/internal/model/network"
	"github.com/slant-nn/slant/internal/prove/ranges"
)

// The formulations.
const (
	Incremental = "incremental"
	Epigraph    = "epigraph"
)

// A file has at most so many copies and, if it has several, so many coefficients: about a gigabyte.
const maxCopies, maxCopiedEntries = 100_000, 30_000_000

// Options say what the solver does, and what the file holds.
type Options struct {
	Tolerance float64 // the solver's, on rows and whole numbers; 0 means DefaultTolerance
	DropWhere bool    // leave out the conditions that are not linear

	Formulation string // "" means Incremental
	Copies      int    // 0 means one, whose names have no number
	Switch      string // the name of a binary that turns the network off, or ""
}

// Check refuses options that no model could be written with.
func (o Options) Check() error {
	switch {
	case o.Formulation != "" && o.Formulation != Incremental && o.Formulation != Epigraph:
		return fault.Errorf("unknown formulation %q: use %s or %s", words.Shorten(o.Formulation), Incremental, Epigraph).
			In(option.Formulation)
	case o.Copies < 0 || o.Copies > maxCopies:
		return fault.Errorf("%s %d: write a number from 1 to the limit, %d", option.Copies, o.Copies, maxCopies)
	}
	return nil
}

// Written describes a file.
type Written struct {
	Notes    []fault.Text // what its user must know
	Binaries int          // in all copies
	Data     func() *Data
}

// Write writes a valid model on a box of its inputs. The lines of about go into the header as a comment.
// Nothing is written if the format cannot hold the model, or if a solver would get it wrong.
func Write(ctx context.Context, w io.Writer, m *model.Model, box []interval.Interval, about []string,
	options Options,
) (Written, error) {
	options.Tolerance = cmp.Or(options.Tolerance, DefaultTolerance)
	p, err := formulate(ctx, m, box, options)
	if errors.Is(err, ErrBeyondSolver) {
		return Written{}, adviseTighter(ctx, err, m, box, options)
	} else if err != nil {
		return Written{}, err
	}
	entries := 0
	for _, r := range p.rows {
		entries += len(r.entries)
	}
	if most := max(maxCopiedEntries/max(entries, 1), 1); p.Copies > most {
		return Written{}, fault.Errorf("%s %d: each copy has %s and the limit is %d in all, so at most %d fit",
			option.Copies, p.Copies, words.Count(entries, "coefficient"), maxCopiedEntries, most)
	}
	return Written{fault.Plain(p.told...), p.binaries(), p.data}, p.write(ctx, w, about)
}

// adviseTighter adds to a refusal the loosest power of 10 that would do as the tolerance, if any.
func adviseTighter(ctx context.Context, refusal error, m *model.Model, box []interval.Interval, options Options) error {
	for _, tighter := range []float64{1e-7, 1e-8, 1e-9} {
		if tighter >= options.Tolerance {
			continue
		}
		options.Tolerance = tighter
		if _, err := formulate(ctx, m, box, options); err == nil {
			exact, gap := words.Exact(tighter), words.About(options.gap(), 1)
			return fault.Errorf("%w. Or set the solver's feasibility and integrality tolerances to %s and its "+
				"relative gap to %s, and say so with %s", refusal, exact, gap, option.SolverTolerance.Set(exact))
		}
	}
	return refusal
}

func formulate(ctx context.Context, m *model.Model, box []interval.Interval, options Options) (*program, error) {
	net, err := m.GraphFor("an LP file")
	if err != nil {
		return nil, err
	}
	if err := ranges.CheckBox(box, net.Inputs()); err != nil {
		return nil, err
	}
	bits := m.Claim != nil && m.Claim.Scope == model.ScopeBits
	p, err := newProgram(m, box, bits, options)
	if err != nil {
		return nil, err
	}
	for input, side := range box {
		if needsTwin(side) {
			p.rows = append(p.rows, p.addTwin(input, p.originOf(side))...)
		}
	}
	if err := p.addConditions(m.Claim); err != nil {
		return nil, err
	}
	if chain, err := net.Chain(); err == nil && bits && isLogic(chain) {
		if p.Formulation == Epigraph {
			return nil, fault.Errorf("%w, and this one is of logic", ErrNotConvex).In(option.Formulation)
		}
		err := p.addLogic(ctx, chain)
		if p.Switch != "" {
			p.addSwitch()
		}
		return p, err
	}
	graph, err := ranges.Prove(ctx, net, box)
	if curved := new(ranges.NotLinear); errors.As(err, &curved) {
		limit := "An LP file holds only those"
		if curved.Activation == network.Step {
			limit = "An LP file has no strict inequality, so it holds steps only in a network of logic"
		}
		return nil, fmt.Errorf("%w. %s: compile or fit again with the activation relu", err, limit)
	} else if err != nil {
		return nil, err
	}
	if err := p.addGraph(ctx, graph); err != nil {
		return nil, err
	}
	if p.tellBounded(); p.Switch != "" {
		p.addSwitch()
	}
	return p, p.judge(m.Claim)
}
