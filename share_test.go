package slant_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/slant-nn/slant"
)

func plane(t *testing.T, bias float64) *slant.Network {
	t.Helper()
	net, err := slant.NewNetwork(slant.Dense(slant.Identity, slant.Neuron{Weights: []float64{1, 1}, Bias: bias}))
	if err != nil {
		t.Fatal(err)
	}
	return net
}

// The survey misses this spike of height 1, so only the task that holds it can find it.
var spiked = slant.Formula("x + y + max(0, 1 - 1000*abs(x - 0.7131) - 1000*abs(y - 0.2777))",
	slant.On("x", 0, 1), slant.On("y", 0, 1))

func TestSharedProofSurvivesOrAdmitsEveryMishap(t *testing.T) {
	net, other := plane(t, 0), plane(t, 1e-9)
	honest := func(ctx context.Context, task []byte) ([]byte, error) { return slant.Work(ctx, net, task) }
	var failed sync.Map
	var first atomic.Pointer[[]byte]
	for name, c := range map[string]struct {
		executor slant.Executor
		survives bool
	}{
		"honest": {honest, true},
		"each task fails once": {func(ctx context.Context, task []byte) ([]byte, error) {
			if _, before := failed.LoadOrStore(string(task), true); !before {
				return nil, errors.New("the worker died")
			}
			return honest(ctx, task)
		}, true},
		"all fail":      {func(context.Context, []byte) ([]byte, error) { return nil, errors.New("no workers") }, false},
		"empty answers": {func(context.Context, []byte) ([]byte, error) { return nil, nil }, false},
		"an echo":       {func(_ context.Context, task []byte) ([]byte, error) { return task, nil }, false},
		"another network": {func(ctx context.Context, task []byte) ([]byte, error) {
			return slant.Work(ctx, other, task)
		}, false},
		"one answer for all": {func(ctx context.Context, task []byte) ([]byte, error) {
			answer, err := honest(ctx, task)
			first.CompareAndSwap(nil, &answer)
			return *first.Load(), err
		}, false},
		"a flipped bit": {func(ctx context.Context, task []byte) ([]byte, error) {
			answer, err := honest(ctx, task)
			if err == nil {
				answer[len(answer)-4] ^= 1
			}
			return answer, err
		}, false},
		"a task cut short": {func(ctx context.Context, task []byte) ([]byte, error) {
			return honest(ctx, slices.Clone(task[:len(task)-1]))
		}, false},
	} {
		for tolerance, right := range map[float64]slant.Verdict{0: slant.Proved, 1.1: slant.Proved, 0.9: slant.Refuted} {
			report, err := slant.Verify(t.Context(), net, spiked, slant.VerifyOptions{Tolerance: tolerance, Executor: c.executor})
			lost := report.Verdict == slant.Unknown && strings.Contains(err.Error(), "lost 3 times")
			if c.survives && report.Verdict != right || !c.survives && !lost && report.Verdict != slant.Refuted ||
				report.Verdict == slant.Refuted && right != slant.Refuted || report.Bound != 0 && report.Bound < 1 {
				t.Errorf("%s, to %v: %s with the bound %v: %v", name, tolerance, report.Verdict, report.Bound, err)
			}
		}
	}
}

func TestACounterexampleStopsEveryTask(t *testing.T) {
	net := plane(t, 0)
	var last atomic.Pointer[context.Context]
	report, _ := slant.Verify(t.Context(), net, spiked, slant.VerifyOptions{Tolerance: 0.9,
		Executor: func(ctx context.Context, task []byte) ([]byte, error) {
			last.Store(&ctx)
			return slant.Work(ctx, net, task)
		}})
	if (*last.Load()).Err() == nil || report.Verdict != slant.Refuted || report.Worst.Error <= 0.9 {
		t.Errorf("%+v", report)
	}
}
