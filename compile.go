package slant

import (
	"context"
	"time"

	"github.com/slant-nn/slant/internal/base/words"
	"github.com/slant-nn/slant/internal/model"
	"github.com/slant-nn/slant/internal/search"
)

// Method is a way to build a network.
type Method string

// The methods. Where one is asked for, "" means Auto.
const (
	Auto    Method = "auto"    // the smallest network that Slant can find
	Uniform Method = "uniform" // evenly spaced slant steps
	Theorem Method = "theorem" // the construction in the proof of the universal approximation theorem
)

// Depth says how many hidden layers a network may have.
type Depth string

// The depths. Where one is asked for, "" means AutoDepth.
const (
	AutoDepth Depth = "auto" // one hidden layer where that reaches the tolerance, and otherwise more
	OneLayer  Depth = "1"
	AnyDepth  Depth = "any" // the fewest units found at any depth
)

// Side keeps a network on one side of its target. The zero value allows both.
type Side string

// The sides.
const (
	Above Side = "above" // the network never falls below the target
	Below Side = "below" // it never rises above it
)

// CompileOptions ask for the fewest units within a tolerance, or for the least error at a size.
// With neither, the tolerance is 0.001.
type CompileOptions struct {
	// The error allowed is Tolerance + Relative·|f|. Tolerances, in place of Tolerance, gives each output its own.
	Tolerance  float64
	Tolerances []float64
	Relative   float64

	Units  int // at most this many hidden units
	Pieces int // this many pieces of a piecewise-linear function, at most unless the method is Uniform

	// Norm is 0 for the worst error. A p of at least 1 asks for the p-norm, under the probability
	// measure on the domain whose density is proportional to the formula Weight, or uniform without one.
	Norm   float64
	Weight string

	// A shape holds for every output, and is proven and saved with the bound. Within holds with rounding included,
	// and the other two but for Report.ShapeRounding.
	Through  []string  // points such as "x=0" or "x=0,y=pi", where the network meets the formula
	Within   [2]string // the least and the greatest output, as constant formulas; "" leaves an end open
	Monotone Direction // for a piecewise-linear function

	Side       Side
	Activation Activation // of the hidden layer; "" means ReLU
	Method     Method
	Depth      Depth // only ReLU networks in the max norm go deep
	Precision  Precision

	// With Int32 or Int64, the whole number i stands for i times a step: a constant formula such as "0.01" or "2^-15".
	// Give one for all, or one for each; none means 1. The search is then for the fewest bytes within the tolerance.
	InputStep, OutputStep []string

	// Lookup aims a piecewise-linear function at the rounding of its table alone, which in float32 reaches
	// tolerances that a sum of units cannot. The claim then holds for EvalBatch and for exports to C, Go and knots,
	// and other exports refuse it.
	Lookup bool

	// LP aims the search at an .lp file that will be written with these options: within a tolerance, at the fewest
	// binaries at any depth, or for an [Epigraph] at a network that is convex or concave.
	LP *ExportOptions

	Seed     uint64         // of the search's random starts
	Threads  int            // 0 uses every core; the result does not depend on it
	Progress func(Progress) // may be nil

	// Watch, if not nil, is given ever smaller networks as a search in several inputs proves them within the tolerance.
	// It is called on Compile's goroutine, perhaps never, and does not change what the search finds.
	Watch func(*Network, Report)
}

// Compile builds a network for a target, and proves its error. The report comes with an error too,
// and its verdict then says why there is no network.
//
// Near the context's deadline, Compile returns the best proven network in hand, with a note.
func Compile(ctx context.Context, target Target, options CompileOptions) (net *Network, report Report, err error) {
	began := time.Now()
	defer report.finish(&err, began)
	o, spec := &options, target.spec()
	spec.Tolerance, spec.Relative, spec.Side = tolerancesOf(o.Tolerance, o.Tolerances), o.Relative, string(o.Side)
	spec.Norm, spec.Weight, spec.Evaluation = o.Norm, o.Weight, evaluationOf(o.Lookup)
	if spec.Through, spec.Monotone = o.Through, string(o.Monotone); o.Within != [2]string{} {
		spec.Within = o.Within[:]
	}
	request := search.Request{
		Units: o.Units, Pieces: o.Pieces, Activation: string(o.Activation), Method: string(o.Method), Depth: string(o.Depth),
		Precision: string(o.Precision), Seed: o.Seed, Threads: o.Threads, Progress: stageReporter(o.Progress),
		LP: o.LP.forFormat(),
	}
	request.Steps = search.Steps{Inputs: o.InputStep, Outputs: o.OutputStep}
	networkOf := func(found *search.Found) (*Network, error) {
		outputs := words.Numbered("out", found.Graph().Outputs())
		if found.Spec.Definitions != nil && target.Func == nil {
			outputs = found.Spec.OutputNames()
		}
		return proven(&model.Model{Network: found.Graph(), Inputs: spec.Names(), Outputs: outputs}, found.Proof)
	}
	if o.Watch != nil {
		request.Watch = func(found search.Found) {
			if net, err := networkOf(&found); err == nil {
				var sofar Report
				sofar.setFound(&found, net)
				sofar.finish(&err, began)
				o.Watch(net, sofar)
			}
		}
	}
	var found search.Found
	if target.Func != nil {
		found, err = search.Sample(ctx, spec, target.Func, request)
	} else {
		found, err = search.Compile(ctx, spec, request)
	}
	if err == nil {
		net, err = networkOf(&found)
	}
	report.setFound(&found, net)
	return net, report, err
}
