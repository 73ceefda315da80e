package train

import (
	"cmp"
	"math"
	"slices"

	"github.com/slant-nn/slant/internal/base/fault"
	"github.com/slant-nn/slant/internal/base/option"
	"github.com/slant-nn/slant/internal/data/sequence"
	"github.com/slant-nn/slant/internal/model"
	"github.com/slant-nn/slant/internal/model/network"
	"github.com/slant-nn/slant/internal/search"
	"github.com/slant-nn/slant/internal/train/curve"
	"github.com/slant-nn/slant/internal/train/descent"
)

// The architectures, and the optimiser that is no descent.
const (
	archMLP, archCNN, archLSTM, archDNC = "mlp", "cnn", "lstm", "dnc"

	rosenblatt descent.Optimizer = "rosenblatt"
)

// As the public constants.
const autoPieces, noValidation = -1, -1

var directions = map[string]curve.Direction{"": curve.Free, "increasing": curve.Increasing, "decreasing": curve.Decreasing}

// Request is the public FitOptions, not yet checked.
type Request struct {
	// Options lacks the three that stand unparsed beside it. The models that its Watch sees are valid and named, or nil.
	descent.Options
	Activation, Precision string
	Validation            float64

	Tolerance  []float64 // as in prove.Spec
	Evaluation string    // the same
	Steps      search.Steps

	Pieces   int
	Monotone string
	Through  []map[string]float64

	Architecture string
	Shape        model.Picture

	Test          *Table
	TestSequences *sequence.Set
}

func (r *Request) dense() bool        { return r.Architecture == "" || r.Architecture == archMLP }
func (r *Request) recurrent() bool    { return r.Architecture == archLSTM || r.Architecture == archDNC }
func (r *Request) hasTolerance() bool { return len(r.Tolerance) > 0 }
func (r *Request) asksForLine() bool  { return r.Pieces != 0 || r.Monotone != "" }

func (r *Request) arch() option.Setting { return option.Architecture.Set(r.Architecture) }

// read checks the request, and completes its Options.
func (r *Request) read() (err error) {
	if r.Optimizer == "auto" {
		r.Optimizer = ""
	}
	if len(r.Hidden) == 0 {
		r.Hidden = nil
	}
	if r.Validation != 0 {
		r.Options.Validation = new(max(r.Validation, 0))
	}
	usual := network.Float64
	if !r.dense() { // the others learn in float32, and ONNX Runtime runs them in nothing else
		usual = network.Float32
	}
	if r.Options.Precision, err = network.ParsePrecision(cmp.Or(r.Precision, usual.String())); err != nil {
		return fault.Errorf("%w", err).In(option.Precision)
	}
	if r.Activation != "" {
		activation, err := network.ParseActivation(r.Activation)
		if err != nil {
			return fault.Errorf("%w", err).In(option.Activation)
		}
		r.Options.Activation = &activation
	}
	return cmp.Or(r.checkRanges(), r.checkConflicts(), r.Steps.Check(r.Options.Precision))
}

// checkRanges refuses values that mean nothing.
func (r *Request) checkRanges() error {
	optimizers := []descent.Optimizer{"", descent.SGD, descent.RMSprop, descent.Adam, descent.LBFGS, descent.LM, rosenblatt}
	switch _, knownDirection := directions[r.Monotone]; {
	case !r.dense() && !r.recurrent() && r.Architecture != archCNN:
		return fault.Errorf("unknown architecture %q: use mlp, cnn, lstm or dnc", r.Architecture).In(option.Architecture)
	case !slices.Contains(optimizers, r.Optimizer):
		return fault.Errorf("unknown optimizer %q: use auto, sgd, rmsprop, adam, lbfgs, lm or rosenblatt", r.Optimizer).
			In(option.Optimizer)
	case !knownDirection:
		return fault.Errorf("unknown direction %q: use increasing or decreasing", r.Monotone).In(option.Monotone)
	case r.Pieces < autoPieces || r.Pieces > curve.MaxPieces:
		return fault.Errorf("%d pieces is out of range: a least-squares line takes from 1 to %d", r.Pieces, curve.MaxPieces).
			In(option.Pieces).Advisef("for more, give a tolerance")
	case r.Epochs < 0 || r.Epochs > math.MaxInt32:
		return fault.Errorf("the epochs must be from 1 to %d", math.MaxInt32).In(option.Epochs)
	case r.Batch < 0:
		return fault.Errorf("the batch must be at least 1").In(option.Batch)
	case r.Rate < 0 || notFinite(r.Rate):
		return fault.Errorf("the rate is %v, and must be a finite number above 0", r.Rate).In(option.Rate)
	case r.Validation != noValidation && !(r.Validation >= 0 && r.Validation < 1):
		return fault.Errorf("the validation share is %v, and must be at least 0 and below 1, such as 0.2", r.Validation).
			In(option.Validation)
	}
	return nil
}

// trainingOption is the first option given that only training reads, or "".
func (r *Request) trainingOption() option.Name {
	names := []option.Name{
		option.Hidden, option.Optimizer, option.Epochs, option.Batch, option.Rate, option.RandomStart, option.Validation,
	}
	given := []bool{r.Hidden != nil, r.Optimizer != "", r.Epochs > 0, r.Batch > 0, r.Rate > 0, r.Random, r.Validation > 0}
	if i := slices.Index(given, true); i >= 0 {
		return names[i]
	}
	return ""
}

var aLine = fault.Textf("a piecewise-linear function (%s, %s)", option.Pieces, option.Monotone)

// checkConflicts refuses options that contradict each other.
func (r *Request) checkConflicts() error {
	switch tolerance, training := r.hasTolerance(), r.trainingOption(); {
	case r.Options.Precision.Integer() && !tolerance:
		return fault.Errorf("an integer model is built to a proven error, so %s needs %s",
			option.Precision.Set(r.Precision), option.Tolerance)
	case r.Options.Precision.Integer() && cmp.Or(r.Activation, "relu") != "relu":
		return fault.Errorf("an integer model has no neurons, so it does not go with %s", option.Activation)
	case !r.dense() && (tolerance || r.asksForLine()):
		return fault.Errorf("%s is trained, and promises no bound, so it does not go with %s, %s or %s",
			r.arch(), option.Tolerance, option.Pieces, option.Monotone)
	case len(r.Through) > 0 && (tolerance || !r.asksForLine()):
		return fault.Errorf("%s is for a least-squares piecewise-linear function, so it needs %s, without %s or training",
			option.Through, option.Pieces.Set("auto"), option.Tolerance).In(option.Through)
	case len(r.Through) > curve.MaxAutoPieces:
		return fault.Errorf("%s has %d points, and the limit is %d", option.Through, len(r.Through), curve.MaxAutoPieces).
			In(option.Through)
	case r.Shape != model.Picture{} && r.Architecture != archCNN:
		return fault.Errorf("%s is for a convolutional network: add %s", option.Shape, option.Architecture.Set(archCNN))
	case tolerance && r.Pieces != 0:
		return fault.Errorf("give either %s, for the fewest pieces within an error, or %s, for the least squared error",
			option.Tolerance, option.Pieces)
	case tolerance && r.Monotone != "":
		return fault.Errorf("%s is for a least-squares line, so it goes with %s and not with %s",
			option.Monotone, option.Pieces, option.Tolerance)
	case tolerance && training != "":
		return fault.Errorf("%s finds its own size and weights from all the rows, so it does not go with %s",
			option.Tolerance, training).In(training)
	case r.asksForLine() && training != "":
		return fault.Errorf("%s is solved from all the rows, not trained, so it does not go with %s", aLine, training).
			In(training)
	case r.asksForLine() && cmp.Or(r.Activation, "relu") != "relu":
		return fault.Errorf("%s is made of relu units, not %s", aLine, r.Activation).In(option.Activation)
	case r.Optimizer == rosenblatt && (r.Hidden != nil || r.Batch > 1 || cmp.Or(r.Activation, "step") != "step"):
		return fault.Errorf("rosenblatt trains step neurons with no hidden layer, a row at a time, "+
			"so it does not go with %s, %s or %s", option.Hidden, option.Activation, option.Batch).In(option.Optimizer)
	case (r.Optimizer == descent.LM || r.Optimizer == descent.LBFGS) && (r.Batch > 0 || r.Rate > 0):
		return fault.Errorf("%s uses all the rows at once and finds its own step, so it does not go with %s or %s",
			r.Optimizer, option.Batch, option.Rate).In(option.Optimizer)
	}
	return nil
}

// watchAs gives the models that Watch sees the names of another.
func (r *Request) watchAs(named *model.Model) {
	watch := r.Watch
	if watch == nil {
		return
	}
	r.Watch = func(e descent.Epoch) {
		unnamed := e.Model
		e.Model = func() *model.Model {
			snapshot, layers := *named, unnamed()
			if layers == nil {
				return nil
			}
			if snapshot.Network = layers.Network; snapshot.Validate() != nil {
				return nil
			}
			return &snapshot
		}
		watch(e)
	}
}

// stage tells of progress other than training's.
func (r *Request) stage(name string, done float64) {
	if r.Progress != nil {
		r.Progress(descent.Progress{Stage: name, Done: done})
	}
}
