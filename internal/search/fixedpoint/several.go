package fixedpoint

import (
	"context"
	"math"
	"slices"

	"github.com/slant-nn/slant/internal/model/integer"
	"github.com/slant-nn/slant/internal/prove/lattice"
)

// design is a way to build a program for several inputs.
type design interface {
	// build spends about a share of the tolerance, by the design's own reckoning. It gives nil if that is hopeless,
	// or plainly dearer than a price.
	build(ctx context.Context, share, bar float64, hasty bool) *integer.Program
}

// several tries each design, the likeliest first.
func several(ctx context.Context, job *Job) error {
	s, bar := newSurvey(job), float64(mostBytes)
	var designs []design
	for _, products := range job.products() {
		for _, byLogarithms := range []bool{false, true} {
			if circuit := newCircuit(s, products, byLogarithms); circuit != nil {
				designs = append(designs, circuit)
			}
		}
	}
	designs = append(designs, gridsOf(s)...)
	// In a large box a quick proof needs room for all that each rounding could do. Without that it tries most points.
	for s.blurred = job.judge.Box.Points() > lattice.MostTried; ; s.blurred = false {
		for _, d := range designs {
			bar = s.tighten(ctx, d, bar)
		}
		if bar < mostBytes || !s.blurred {
			break
		}
	}
	if s.empty != nil {
		return job.obstacle(s.emptyOutput, s.empty)
	}
	return job.noModel("no integer model was found within the tolerance, by following the formula or in a grid").
		Tryf("a smaller domain")
}

// tighten lets a design spend less and less until it is proven, and returns the least price so far.
func (s *survey) tighten(ctx context.Context, d design, bar float64) float64 {
	const mostProofs, mostStalls, leastShare = 12, 3, 0.04
	proofs, stalls, last := 0, 0, math.Inf(1)
	for share := 1.6; share > leastShare && proofs < mostProofs && s.empty == nil && ctx.Err() == nil; {
		program := d.build(ctx, share, bar, true)
		if program == nil || Price(program) > 1.2*bar {
			break
		}
		excess := s.excess(program)
		if excess > 3 && excess > 0.9*last { // the error is not of its choosing
			if stalls++; stalls == mostStalls {
				break
			}
		}
		if last = excess; excess <= 1 {
			if better := d.build(ctx, share, bar, false); better != nil && s.excess(better) <= 1 {
				program = better
			}
			if Price(program) >= bar {
				break
			}
			failures := s.hunt(program)
			if failures == nil {
				if proven, _ := s.Try(program); proven {
					return Price(program)
				}
				failures, proofs = slices.Concat(s.failures...), proofs+1
			}
			for _, at := range failures {
				s.add(at)
			}
			excess = 1 + 0.05*float64(proofs)
		}
		share /= min(max(excess, 1.06), 1.6)
	}
	return bar
}

// finish gives some outputs their shape. A search ignores that, since mending takes fewer bytes than heeding it.
func (s *survey) finish(b *Builder, form string, values []integer.Value) *integer.Program {
	for output, y := range values {
		within := s.Problem.Within(output)
		if within.Low > math.MinInt32 {
			y = b.With(integer.Max, y, within.Low)
		}
		if within.High < math.MaxInt32 {
			y = b.With(integer.Min, y, within.High)
		}
		values[output] = y
	}
	plain := b.Program(form, s.Outputs(values...)...)
	results := make([]int64, len(plain.Ops))
	for _, p := range s.pins {
		distance := b.Constant(0)
		for i, x := range p.at {
			if along := b.Abs(b.With(integer.Subtract, b.Load(i), x)); i == 0 {
				distance = along
			} else {
				distance = b.Do(integer.Max, distance, along)
			}
		}
		plain.Run(results, p.at)
		for output, value := range p.values {
			if results[plain.Outputs[output].Value] != int64(value) {
				values[output] = b.Select(b.With(integer.Subtract, distance, 1), b.Constant(int64(value)), values[output])
			}
		}
	}
	return b.Program(form, s.Outputs(values...)...)
}
