package prover_test

import (
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/slant-nn/slant/internal/compute/oracle"
	"github.com/slant-nn/slant/internal/model/network"
	"github.com/slant-nn/slant/internal/prove/prover"
)

func twoHiddenLayers(r *rand.Rand, activation network.Activation, inputs, width, outputs int) *network.Chain {
	net := &network.Chain{Precision: oracle.Pick(r, network.Float64, network.Float32)}
	for _, units := range []int{width, width, outputs} {
		l := oracle.RandomLayer(r, net.Precision, network.Dense, inputs, units, 0)
		for i := range l.Weights {
			l.Weights[i] /= 2
		}
		if len(net.Layers) < 2 {
			l.Activation = activation
		}
		net.Layers, inputs = append(net.Layers, l), units
	}
	return net
}

func TestNoClimbExceedsASketchedBound(t *testing.T) {
	t.Cleanup(prover.SketchAtOnce())
	verdicts := map[prover.Verdict]int{}
	for seed := range oracle.Trials(14) {
		r := rand.New(rand.NewPCG(uint64(seed), 12))
		c := randomClimbTrial(r)
		c.net = twoHiddenLayers(r, oracle.Pick(r, network.ReLU, network.Tanh), c.net.Inputs(), 10, c.net.Outputs())
		problem, err := cubeProblem(t, c.net.Inputs(), twinTexts(c.targets), twinTexts(c.cuts)...)
		if err != nil {
			continue
		}
		tolerances := make([]prover.Tolerance, len(c.targets))
		for range 2 {
			for output, result := range prover.Worst(&impatient{t.Context(), 10_000}, problem, c.net, tolerances,
				prover.Options{Threads: 1}) {
				if fault := c.faultIn(r, output, tolerances[output], result); fault != "" {
					t.Errorf("seed %d, output %d, %+v: %s: %+v", seed, output, tolerances[output], fault, result)
				}
				verdicts[result.Verdict]++
				tolerances[output] = prover.Tolerance{
					Absolute: result.Worst.Error*oracle.Pick(r, 0.3, 0.9999, 1.001, 1.02) + 1e-9,
					Relative: oracle.Pick(r, 0, 0, 0.5),
					Side:     oracle.Pick(r, prover.Either, prover.Either, prover.Either, prover.Above, prover.Below),
				}
			}
		}
	}
	if t.Log(verdicts); verdicts[prover.Refuted] < 5 || verdicts[prover.OutOfTime] > verdicts[prover.Proved]/4 {
		t.Errorf("too few verdicts of some kind: %v", verdicts)
	}
}

func TestThreadsChangeNoSketchedBound(t *testing.T) {
	t.Cleanup(prover.SketchAtOnce())
	problem, err := cubeProblem(t, 5, []string{"sin(x+y)*z+u*v"})
	if err != nil {
		t.Fatal(err)
	}
	for _, activation := range []network.Activation{network.ReLU, network.Tanh} {
		net := twoHiddenLayers(rand.New(rand.NewPCG(1, 12)), activation, 5, 8, 1)
		on := func(threads int) prover.Result {
			return prover.Worst(t.Context(), problem, net, make([]prover.Tolerance, 1), prover.Options{Threads: threads})[0]
		}
		if one, three := on(1), on(3); one.Verdict != prover.Proved || !reflect.DeepEqual(one, three) {
			t.Errorf("%s: %+v on one thread, and %+v on three", activation, one, three)
		}
	}
}
