package search

import (
	"errors"
	"testing"

	"github.com/slant-nn/slant/internal/model/network"
	"github.com/slant-nn/slant/internal/prove/prover"
)

func TestHopelessLayerIsNotProvenBeforeGoingDeep(t *testing.T) {
	problem, proofs := onSquare(t, "exp(x*y)"), 0
	outcome, err := AtDepth(t.Context(), problem, AutoDepth, Options{
		Tolerances: []prover.Tolerance{{Absolute: 1e-5}}, Activation: network.ReLU,
		Progress: func(stage string, _ float64) {
			if stage == "proving" {
				proofs++
			}
		}})
	if err != nil || outcome.Parts == nil || proofs > 0 {
		t.Errorf("got %v after %d rounds of proving one layer", err, proofs)
	}
}

func TestOneLayerGoesOnIfGoingDeepFails(t *testing.T) {
	builds := 0
	failing := &fallback{build: func() (*Outcome, error) { builds++; return nil, errors.New("stuck") }}
	_, err := Shallow(t.Context(), onSquare(t, "exp(x*y)"),
		Options{Tolerances: []prover.Tolerance{{Absolute: 1e-6}}, Activation: network.ReLU, fallback: failing})
	if shortfall, is := errors.AsType[*Shortfall](err); !is || shortfall.Best == nil || failing.ready() || builds != 1 {
		t.Errorf("got %v after %d builds", err, builds)
	}
}
