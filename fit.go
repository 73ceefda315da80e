package slant

import (
	"cmp"
	"context"
	"math"
	"time"

	"github.com/slant-nn/slant/internal/model"
	"github.com/slant-nn/slant/internal/train"
	"github.com/slant-nn/slant/internal/train/descent"
)

// Figures say how well a network fits some rows, in its own precision. They are measured, and bound nothing.
type Figures struct {
	Rows int `json:"rows"`

	// One for each target, in its units. A classifier has none.
	RMSE     []float64 `json:"rmse,omitzero"`
	MaxError []float64 `json:"max_error,omitzero"`
	R2       []float64 `json:"r2,omitzero"`

	// A classifier's share of right labels, and its mean cross-entropy. Other networks have none,
	// and step outputs have no cross-entropy.
	Accuracy *float64 `json:"accuracy,omitzero"`
	LogLoss  *float64 `json:"log_loss,omitzero"`

	// For sequences whose targets are bits, those two are per bit,
	// and this is the share of the sequences with every bit right.
	SequenceAccuracy *float64 `json:"sequence_accuracy,omitzero"`
}

// Training says how a network was trained.
type Training struct {
	Optimizer Optimizer `json:"optimizer,omitzero"` // none if a piecewise-linear function, solved for, did best
	Epochs    int       `json:"epochs"`             // of the first member, before any refit
	Run       int       `json:"-"`                  // the first member's Epoch.Run
	// Stop is why it ended: "converged"; "plateau", the held-out loss stopped falling; "epochs",
	// those asked for or budgeted have run; "diverged", the loss overflowed or blew up for good; "timeout";
	// "interrupted"; or "slow", the classes are separable but [Rosenblatt]'s rule had not converged,
	// so the weights were solved for.
	Stop string `json:"stop"`
	// Untrained says that the context ended before a single step, so the network is only where training would have begun.
	Untrained bool `json:"untrained,omitzero"`
	Members   int  `json:"members"` // how many networks were averaged into this one
	// Refitted says that the network has learned from the held-out rows too.
	// Report.Validation then scores each of them by a member that had not yet.
	Refitted bool `json:"refitted"`
	// Mistakes counts the rows that [Rosenblatt]'s rule added or subtracted, over all epochs and outputs.
	Mistakes *int `json:"mistakes,omitzero"`
}

// Inseparable shows that no plane separates a class from the rest: a weighted mean of those Rows
// that are in the class equals one of the other Rows. That has been checked in exact arithmetic.
type Inseparable struct {
	Class string `json:"class"`
	Rows  []int  `json:"rows"` // of the table, counted from 1
}

// Fit returns a network for a table. With zero options it chooses the optimiser, the size, the activation
// and the regularisation by validation. The network takes and gives the table's own units; a classifier
// gives a logit for each class, or by [Rosenblatt] a 0 or 1. The same table and options give the same network.
//
// Once ctx is done, Fit returns the best network so far, and the report says so.
// With a tolerance it returns only a proven network; the verdict that comes with an error says why there is none.
func Fit(ctx context.Context, data *Table, options FitOptions) (net *Network, report Report, err error) {
	defer report.finish(&err, time.Now())
	result, err := train.Fit(ctx, data.view(), options.request())
	net = report.setFit(&result)
	return net, report, err
}

// FitSequences trains a recurrent network: an [LSTM], unless the options ask for a [DNC]. Targets that are all
// 0 or 1 are learned as bits, and the outputs are then probabilities; others are learned by least squares, in their
// own units. [Network.EvalBatch] takes one sequence, a row for each step.
//
// In the options and the report, a row is a sequence, and Hidden counts cells. The same sequences and options give the
// same network. Once ctx is done, FitSequences returns the best network so far, and the report says so.
func FitSequences(ctx context.Context, data *Sequences, options FitOptions) (net *Network, report Report, err error) {
	defer report.finish(&err, time.Now())
	result, err := train.FitSequences(ctx, data.view(), options.request())
	net = report.setFit(&result)
	return net, report, err
}

// setFit records the end of a fit, and returns its network or nil.
func (r *Report) setFit(result *train.Result) *Network {
	if result.Model == nil && result.Found != nil {
		r.setFound(result.Found, nil)
	}
	r.Rows, r.Tolerance, r.Inseparable = result.Rows, result.Tolerance, (*Inseparable)(result.Inseparable)
	if result.Model == nil {
		return nil
	}
	net := wrap(result.Model)
	if r.Verdict = Fitted; result.Found != nil {
		net.proof = result.Found.Proof
		r.setFinding(&result.Found.Finding)
	}
	about := net.Describe()
	r.Units, r.Shape, r.Precision, r.Architecture = about.Units, about.Shape, about.Precision, about.Architecture
	r.Inputs, r.Outputs, r.Classes, r.Picture = about.Inputs, about.Outputs, about.Classes, about.Picture
	r.Categories, r.Integers = about.Categories, about.Integers
	r.Pieces, r.PiecesLowerBound = cmp.Or(about.Pieces, result.Pieces), about.PiecesLowerBound
	r.Train, r.Validation, r.Test = (*Figures)(result.Train), (*Figures)(result.Validation), (*Figures)(result.Test)
	if t := result.Training; t != nil {
		r.Training = &Training{
			Optimizer: Optimizer(t.Optimizer), Epochs: t.Epochs, Run: t.Run, Stop: string(t.Stop), Untrained: t.Untrained(),
			Members: t.Members, Refitted: t.Refitted, Mistakes: t.Mistakes,
		}
	}
	r.addNotes(result.Notes...)
	return net
}

// Architecture is a kind of network. Only one of dense layers can have a bound, and be verified.
type Architecture string

// The architectures. Where one is asked for, "" means MLP.
const (
	MLP  Architecture = "mlp"  // dense layers
	CNN  Architecture = "cnn"  // convolutions and pools, then dense layers: for pictures
	LSTM Architecture = "lstm" // long short-term memory: for sequences
	DNC  Architecture = "dnc"  // a differentiable neural computer: for sequences that need a store
)

// Optimizer is a way to train.
type Optimizer string

// The optimisers. Where one is asked for, "" and "auto" choose from the data.
const (
	SGD     Optimizer = "sgd" // with momentum
	RMSprop Optimizer = "rmsprop"
	Adam    Optimizer = "adam"
	LBFGS   Optimizer = "lbfgs"
	LM      Optimizer = "lm" // Levenberg-Marquardt, with Bayesian regularisation

	// Rosenblatt is the perceptron rule. It gives a step neuron for each class, or one alone for two classes,
	// that gets every training row right. Where there is none, the verdict is [Impossible], with Report.Inseparable.
	Rosenblatt Optimizer = "rosenblatt"
)

// Direction keeps a piecewise-linear function monotone. The zero value leaves it free.
type Direction string

// The directions. Both allow level pieces.
const (
	Increasing Direction = "increasing"
	Decreasing Direction = "decreasing"
)

const (
	// AutoPieces is the FitOptions.Pieces that chooses the count from the data.
	AutoPieces = -1
	// NoValidation is the FitOptions.Validation that holds no rows out and runs every epoch.
	NoValidation = -1
)

// FitOptions ask for one of three things: a proven tolerance, a least-squares piecewise-linear function,
// or (by default) a trained network. Whatever is zero is chosen from the data.
type FitOptions struct {
	// Tolerance asks for the fewest units found whose error is proven to be at most this: at every row
	// and, for ReLU units on one input, on the line that joins the rows. Tolerances gives each target its own.
	Tolerance  float64
	Tolerances []float64
	Lookup     bool // with those, as in CompileOptions

	// These go with a tolerance and Int32 or Int64, as in CompileOptions.
	InputStep, OutputStep []string

	// Pieces asks for the least-squares piecewise-linear function of at most so many pieces, through a table of
	// one input. Monotone alone implies [AutoPieces].
	Pieces   int
	Monotone Direction
	// Through lists points that the function passes through, but for rounding. Each gives the input and a target, by name.
	Through []map[string]float64

	// Architecture is the kind of network to train. A [CNN] takes the rows of a table as pictures of the given Shape.
	Architecture Architecture
	Shape        PictureShape // pictures that were read as such have their own; 0 channels means 1

	// These shape training.
	Hidden      []int // the widths of the hidden layers
	Optimizer   Optimizer
	Epochs      int     // passes over the rows; for LBFGS and LM, steps
	Batch       int     // rows per step of SGD, RMSprop or Adam
	Rate        float64 // their learning rate, constant; by default it rises and falls
	RandomStart bool    // start from Glorot uniform weights, not constructed ones
	// Validation is the share of the rows to hold out for good, or [NoValidation].
	// By default rows are held out to choose by, and then learned from too.
	Validation float64

	Activation Activation // of the hidden units
	Precision  Precision
	Test       *Table // rows that are only measured, for Report.Test
	// TestSequences stands in for Test in [FitSequences].
	TestSequences *Sequences

	Seed     uint64
	Threads  int            // 0 uses every core; the result does not depend on it
	Progress func(Progress) // may be nil
	Watch    func(Epoch)    // may be nil; it is called after each epoch of training, by one goroutine at a time
}

// Epoch is the state of training after a pass over the rows, or a step of LBFGS or LM.
type Epoch struct {
	// Fit may try several networks, and each on several parts of the rows. Run numbers
	// these from 1, and their epochs interleave. Runs that differ only in their rows share a Recipe.
	Run    int
	Recipe string // for people

	Number int     // within the run, from 1
	Loss   float64 // on the rows learned from: the cross-entropy, or the squared error of the scaled targets

	heldOut func() float64
	model   func() *model.Model
}

// HeldOutLoss measures Loss on the rows that the run holds out, or gives NaN if there are none.
// Call it only while FitOptions.Watch runs.
func (e Epoch) HeldOutLoss() float64 {
	if e.heldOut == nil {
		return math.NaN()
	}
	return e.heldOut()
}

// Network returns the run's network as it stands, or nil if its weights have overflowed.
// Call it only while FitOptions.Watch runs; the network lasts.
func (e Epoch) Network() *Network {
	if e.model == nil {
		return nil
	}
	if m := e.model(); m != nil {
		return wrap(m)
	}
	return nil
}

func (o *FitOptions) request() train.Request {
	request := train.Request{
		Tolerance: tolerancesOf(o.Tolerance, o.Tolerances), Evaluation: evaluationOf(o.Lookup),
		Pieces: o.Pieces, Monotone: string(o.Monotone), Architecture: string(o.Architecture), Shape: model.Picture(o.Shape),
		Through: o.Through, Validation: o.Validation, Activation: string(o.Activation), Precision: string(o.Precision),
		Test: o.Test.view(), TestSequences: o.TestSequences.view(),
		Options: descent.Options{
			Hidden: o.Hidden, Optimizer: descent.Optimizer(o.Optimizer), Epochs: o.Epochs, Batch: o.Batch, Rate: o.Rate,
			Random: o.RandomStart, Seed: o.Seed, Threads: o.Threads,
		},
	}
	request.Steps.Inputs, request.Steps.Outputs = o.InputStep, o.OutputStep
	if o.Progress != nil {
		request.Progress = func(p descent.Progress) { o.Progress(Progress(p)) }
	}
	if o.Watch != nil {
		request.Watch = func(e descent.Epoch) { o.Watch(Epoch{e.Run, e.Recipe, e.Number, e.Loss, e.HeldOut, e.Model}) }
	}
	return request
}
