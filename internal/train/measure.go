package train

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/slant-nn/slant/internal/model"
	"github.com/slant-nn/slant/internal/model/network"
	"github.com/slant-nn/slant/internal/train/cnn"
	"github.com/slant-nn/slant/internal/train/metrics"
	"github.com/slant-nn/slant/internal/train/mlp"
)

// Figures are the public ones, which lack whatever does not apply.
type Figures struct {
	Rows                                int
	RMSE, MaxError, R2                  []float64
	Accuracy, LogLoss, SequenceAccuracy *float64
}

// withGrace returns a context for the last measurements. It ends with ctx, or a second after its deadline.
func withGrace(ctx context.Context) (context.Context, context.CancelFunc) {
	late, cancel := context.WithCancel(context.WithoutCancel(ctx))
	end := func() {
		if errors.Is(ctx.Err(), context.DeadlineExceeded) {
			time.AfterFunc(time.Second, cancel)
		} else {
			cancel()
		}
	}
	stop := context.AfterFunc(ctx, end)
	return late, func() {
		stop()
		cancel()
	}
}

// measure adds the figures that are still missing.
func (f *fitting) measure(ctx context.Context) error {
	net := f.Model.Network
	late, cancel := withGrace(ctx)
	defer cancel()
	if f.Train == nil {
		f.Train = f.figures(new(f.measureTable(late, f.rows)))
	}
	if f.test != nil {
		if f.Test = f.figures(new(f.measureTable(late, f.test))); f.Test.Rows < f.test.Rows() {
			f.notef("the fit was cut short, so the test figures are of a sample: 'slant eval' answers for all")
		}
	}
	if slices.ContainsFunc([]*Figures{f.Train, f.Validation, f.Test}, (*Figures).overflow) {
		return fmt.Errorf("the network overflows %v on some rows: use units nearer 1", net.Precision)
	}
	chain, err := net.Chain()
	if err == nil && net.Precision == network.Float32 && f.Model.Claim == nil && f.options.Optimizer != rosenblatt &&
		ctx.Err() == nil && mlp.RoundingMatters(ctx, chain, f.rows) {
		f.notef("rounding in float32 is a large part of the error: subtract any large offset from the columns, or use float64")
	}
	return nil
}

// measureTable works in arithmetic that the model's claim covers.
// A bound for a lookup table does not hold for the sum of its units, which rounds more.
func (f *fitting) measureTable(ctx context.Context, t *mlp.Table) metrics.Figures {
	m, rows := f.Model, t.Shuffled(0)
	switch chain, err := m.Network.Chain(); {
	case m.Network.Program() != nil:
		return mlp.MeasureWith(ctx, Evaluator[float64](m), t, rows)
	case err != nil:
		return cnn.Measure(ctx, m, t, rows, f.options.Threads)
	case m.Claim == nil || m.Claim.Evaluation != model.ByLookup:
		return mlp.MeasureRows(ctx, chain, t, rows)
	case m.Network.Precision == network.Float32:
		return mlp.MeasureWith(ctx, Evaluator[float32](m), t, rows)
	default:
		return mlp.MeasureWith(ctx, Evaluator[float64](m), t, rows)
	}
}

func (f *fitting) figures(measured *metrics.Figures) *Figures {
	figures := figuresOf(measured)
	if figures != nil && f.options.Optimizer == rosenblatt { // step outputs have no cross-entropy
		figures.LogLoss = nil
	}
	return figures
}

func figuresOf(f *metrics.Figures) *Figures {
	switch {
	case f == nil:
		return nil
	case f.RMSE == nil:
		return &Figures{Rows: f.Rows, Accuracy: new(f.Accuracy), LogLoss: new(f.Loss)}
	}
	return &Figures{Rows: f.Rows, RMSE: f.RMSE, MaxError: f.MaxError, R2: f.R2}
}

func (f *Figures) overflow() bool {
	return f != nil && (slices.ContainsFunc(slices.Concat(f.RMSE, f.R2), notFinite) || f.LogLoss != nil && notFinite(*f.LogLoss))
}
