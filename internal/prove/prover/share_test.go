package prover_test

import (
	"context"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/slant-nn/slant/internal/compute/oracle"
	"github.com/slant-nn/slant/internal/prove/prover"
)

func TestNoClimbExceedsASharedBound(t *testing.T) {
	*prover.TaskTime = 0
	verdicts := map[prover.Verdict]int{}
	var handedBack atomic.Int64
	for seed := range oracle.Trials(40) {
		r := rand.New(rand.NewPCG(uint64(seed), 6))
		c := randomClimbTrial(r)
		problem, err := cubeProblem(t, c.net.Inputs(), twinTexts(c.targets), twinTexts(c.cuts)...)
		if err != nil {
			continue
		}
		tolerances := make([]prover.Tolerance, len(c.targets))
		for range 2 {
			ctx, stop := context.WithCancel(t.Context())
			var tasks atomic.Int64
			delegate := func(ctx context.Context, task prover.Task) (prover.Answer, error) {
				if tasks.Add(1) > 300 {
					stop()
				}
				answer, err := prover.Work(ctx, problem, c.net, &task, prover.Options{})
				handedBack.Add(int64(len(answer.Left)))
				return answer, err
			}
			results := prover.Worst(ctx, problem, c.net, slices.Clone(tolerances), prover.Options{Delegate: delegate})
			stop()
			for output, result := range results {
				if fault := c.faultIn(r, output, tolerances[output], result); fault != "" {
					t.Errorf("seed %d, output %d, %+v: %s: %+v", seed, output, tolerances[output], fault, result)
				}
				verdicts[result.Verdict]++
				tolerances[output] = prover.Tolerance{
					Absolute: result.Worst.Error*oracle.Pick(r, 0.3, 0.9999, 1.0001, 1.02) + 1e-9,
					Relative: oracle.Pick(r, 0, 0, 0.5), Side: oracle.Pick(r, prover.Either, prover.Either, prover.Above),
				}
			}
		}
	}
	if verdicts[prover.Refuted] < 5 || verdicts[prover.Proved] < 40 || handedBack.Load() == 0 {
		t.Errorf("too few cases of some kind: %v, and %d cells handed back", verdicts, handedBack.Load())
	}
}
