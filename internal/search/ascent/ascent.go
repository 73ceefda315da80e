// Package ascent looks for the inputs at which a score of a network's outputs is highest.
package ascent

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/slant-nn/slant/internal/model/network"
	"github.com/slant-nn/slant/internal/model/property"
)

// Network is one that can be evaluated on rows, one after another.
type Network struct {
	Eval      func(dst, src []float64)
	Outputs   int
	Precision network.Precision
}

// The effort of a climb.
const (
	samples = 1024 // of the whole box
	starts  = 3    // the best samples, each of which is climbed from
	steps   = 24
	lengths = 12 // that a step is tried at
	probes  = 32 // inputs whose slope is measured afresh in one step
)

type point struct {
	at    []float64
	score float64
}

type climb struct {
	Network
	box     []property.Side
	scoreOf func(x, y []float64) float64
	random  *rand.Rand
}

// Climb returns a point of the box with a high score, in the network's precision where the box allows.
// It starts from a point, or from samples of the box if that is nil.
func (n Network) Climb(ctx context.Context, box []property.Side, from []float64, score func(x, y []float64) float64) []float64 {
	c := &climb{n, box, score, rand.New(rand.NewPCG(1, 2))}
	best := c.try(1, func(_, i int) float64 { return box[i].Inner.Mid() })
	if from != nil {
		best = c.try(1, func(_, i int) float64 { return from[i] })
	}
	for drawn := 0; from == nil && drawn < samples && ctx.Err() == nil; drawn += 64 {
		// Peaks often lie on the faces.
		best = append(best, c.try(64, func(k, i int) float64 {
			return box[i].Inner.Along(min(max(0.5+(c.random.Float64()-0.5)*float64(1+k%4), 0), 1))
		})...)
		slices.SortStableFunc(best, func(a, b point) int { return cmp.Compare(b.score, a.score) })
		best = best[:starts]
	}
	for i := range best {
		best[i] = c.ascend(ctx, best[i])
	}
	return highest(best).at
}

func highest(points []point) point {
	return slices.MaxFunc(points, func(a, b point) int { return cmp.Compare(a.score, b.score) })
}

// try scores some points, given each one's inputs.
func (c *climb) try(count int, input func(k, i int) float64) []point {
	inputs := len(c.box)
	x, y, points := make([]float64, count*inputs), make([]float64, count*c.Outputs), make([]point, count)
	for n := range x {
		x[n] = c.box[n%inputs].Nearest(input(n/inputs, n%inputs), c.Precision)
	}
	c.Eval(y, x)
	for k := range points {
		at := x[k*inputs : (k+1)*inputs : (k+1)*inputs]
		points[k] = point{at, c.scoreOf(at, y[k*c.Outputs:][:c.Outputs])}
	}
	return points
}

// ascend steps by the signs of the slopes, and at random, which gets along ridges and the edges of conditions.
func (c *climb) ascend(ctx context.Context, best point) point {
	inputs, reach := len(c.box), 0.25
	signs, probed := make([]float64, inputs), min(inputs, probes)
	radius := func(i int) float64 { return c.box[i].Inner.Hi/2 - c.box[i].Inner.Lo/2 }
	for step := 0; step < steps && reach > 1e-6 && ctx.Err() == nil; step++ {
		probe := func(k int) int { return (step*probed + k/2) % inputs }
		near := c.try(2*probed, func(k, i int) float64 {
			if i != probe(k) {
				return best.at[i]
			}
			return best.at[i] + float64(1-k%2*2)*reach*radius(i)
		})
		for k := 0; k < len(near); k += 2 {
			signs[probe(k)] = float64(cmp.Compare(near[k].score, near[k+1].score))
		}
		far := c.try(3*lengths, func(k, i int) float64 {
			if k < lengths {
				return best.at[i] + math.Ldexp(reach, 3-k)*signs[i]*radius(i)
			}
			return best.at[i] + math.Ldexp(reach, -(k%3))*c.random.NormFloat64()*radius(i)
		})
		if next := highest(append(near, far...)); next.score > best.score {
			best, reach = next, reach*0.8
		} else {
			reach /= 4
		}
	}
	return best
}
