package train

import (
	"sync"

	"github.com/slant-nn/slant/internal/compute/engine"
	"github.com/slant-nn/slant/internal/compute/kernel"
	"github.com/slant-nn/slant/internal/compute/tape"
	"github.com/slant-nn/slant/internal/data/sequence"
	"github.com/slant-nn/slant/internal/model"
	"github.com/slant-nn/slant/internal/train/cnn"
	"github.com/slant-nn/slant/internal/train/dnc"
	"github.com/slant-nn/slant/internal/train/lstm"
	"github.com/slant-nn/slant/internal/train/recurrent"
)

// Evaluator returns EvalBatch for a whole model.
func Evaluator[T kernel.Float](m *model.Model) func(dst, src []T) {
	if program := m.Network.Program(); program != nil {
		return engine.Integer[T](program)
	}
	if chain, err := m.Network.Chain(); err == nil {
		return engine.Fastest[T](chain)
	}
	if m.Network.IsPlain() {
		return engine.ForGraph[T](m.Network)
	}
	if m.Recurrent() {
		return sequenceEvaluator[T](m)
	}
	return cnn.Evaluator[T](m)
}

// newRunner takes a recurrent model.
func newRunner[T kernel.Float](m *model.Model) *recurrent.Runner[T] {
	widths := sequence.Widths{Inputs: m.Network.Inputs(), Outputs: m.Network.Outputs()}
	runner := &recurrent.Runner[T]{Widths: widths, Scaling: recurrent.ScalingOf(m)}
	if m.Architecture() == model.DNC {
		runner.Machine = dnc.Load[T](m)
	} else {
		runner.Machine = lstm.Load[T](m)
	}
	return runner
}

// sequenceEvaluator is EvalBatch for a recurrent model.
func sequenceEvaluator[T kernel.Float](m *model.Model) func(dst, src []T) {
	type scratch struct {
		runner   *recurrent.Runner[T]
		dst, src []float64
	}
	pool := sync.Pool{New: func() any { return &scratch{runner: newRunner[T](m)} }}
	return func(dst, src []T) {
		s, _ := pool.Get().(*scratch)
		defer pool.Put(s)
		s.dst, s.src = recurrent.Resized(s.dst, len(dst)), recurrent.Resized(s.src, len(src))
		s.runner.Eval(s.dst, tape.Convert(s.src, src))
		tape.Convert(dst, s.dst)
	}
}
