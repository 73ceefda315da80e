package main

import (
	"math/rand/v2"
	"testing"

	"github.com/slant-nn/slant"
)

func TestEachTaskIsLearnedAtASmallSize(t *testing.T) {
	for i, c := range []struct {
		longest, tested int
		least           float64
	}{
		{4, 8, 0.9},
		{3, 3, 0.95},
		{2, 2, 0.92}, // any one of the three copies gets 0.90
	} {
		small := tasks[i]
		small.longest = c.longest
		t.Run(small.name, func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(0, 0))
			net, _, err := small.learn(t.Context(), 4000, slant.FitOptions{Epochs: 5, Threads: 1}, random)
			if err != nil {
				t.Fatal(err)
			}
			right := small.score(net, c.tested, random)
			if t.Logf("%.3f of the bits are right for %d items", right, c.tested); right < c.least {
				t.Fail()
			}
		})
	}
}
