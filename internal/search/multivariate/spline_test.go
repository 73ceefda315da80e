package multivariate

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/slant-nn/slant/internal/model/network"
)

func TestSplineFollowsItsActivationAcrossKinks(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	for _, activation := range []network.Activation{network.GELU, "x/(1+abs(x))", "max(x-0.3,0)^2", "abs(x-0.001)"} {
		z := []float64{-splineReach, splineReach, 1e6, 0.0011, 0.3001}
		for range 3000 {
			z = append(z, random.NormFloat64()*math.Exp(2*random.NormFloat64()))
		}
		values, slopes, want, wantSlopes := slices.Clone(z), slices.Clone(z), slices.Clone(z), slices.Clone(z)
		newSpline(activation).activate(values, slopes)
		activation.Values(want, wantSlopes, z)
		for i := range z {
			if !(math.Abs(values[i]-want[i]) <= 10*splineError && math.Abs(slopes[i]-wantSlopes[i]) <= 1e-6) {
				t.Fatalf("%s at %v: %v with slope %v, want %v and %v", activation, z[i], values[i], slopes[i], want[i],
					wantSlopes[i])
			}
		}
	}
}
