package search

import (
	"context"
	"math"
	"slices"

	"github.com/slant-nn/slant/internal/formula/interval"
	"github.com/slant-nn/slant/internal/model/arithmetic"
	"github.com/slant-nn/slant/internal/model/network"
	"github.com/slant-nn/slant/internal/model/piecewise"
	"github.com/slant-nn/slant/internal/prove/prover"
	"github.com/slant-nn/slant/internal/search/construct"
)

// fitter finds piecewise-linear functions for one output that leave room for the rounding of their own network.
type fitter struct {
	goal
	base      prover.Tolerance
	precision network.Precision
	lookup    bool
	caution   float64

	reserve construct.Line // what the last line needed
}

// draft is a line that should keep a tolerance.
type draft struct {
	construct.Line
	tolerance prover.Tolerance
}

// survey returns the bends that force knots within the base tolerance.
// Their line is all but the one that attempt will find, so it tells what to reserve.
func (f *fitter) survey(ctx context.Context, maxPieces int) ([]prover.Bend, error) {
	line, bends, err := f.forced(ctx, f.base, maxPieces)
	// A short line costs little to find again, and may round far less.
	if err != nil || line.Pieces() <= maxPolishedPieces {
		return bends, err
	}
	found := draft{line, f.base}
	if needed, err := f.rounding(&found); err == nil && !f.covers(f.reserve, &found, needed) {
		f.reserve = grown(f.reserve, line.X, needed, 1.04)
	}
	return bends, nil
}

// attempt returns the line of fewest pieces within a multiple of the base tolerance.
// A narrower tube takes more units, which round more, so the reserve is found by iteration.
func (f *fitter) attempt(ctx context.Context, scale float64, maxPieces int, level construct.Level) (draft, error) {
	const maxRounds = 8
	found := draft{tolerance: scaled(f.base, scale)}
	tube := construct.Tube{Source: f.source, Tolerance: found.tolerance, Reserve: f.reserve, Caution: f.caution, Shape: f.shape}
	for round := 1; ; round++ {
		var err error
		if found.Line, _, err = construct.Fewest(ctx, tube, maxPieces, level); err != nil {
			return found, err
		}
		if f.curvature != 0 {
			found.Line = found.Hull(f.curvature)
		}
		needed, err := f.rounding(&found)
		if err != nil {
			return found, err
		}
		if f.covers(tube.Reserve, &found, needed) {
			if level != construct.NoneLevel && f.shape != nil && !f.shape.Fits(found.Line, 8*slices.Max(needed)) {
				return found, errNoUnitSaved
			}
			f.reserve = tube.Reserve
			return found, nil
		}
		// Rounding grows as the tube narrows, so once it takes most of the room the iteration runs away.
		// Only a short line may try.
		worst, share := greatestShare(&found, needed)
		if round == maxRounds || share > 0.8 && found.Pieces() > maxPolishedPieces*10 {
			return found, &construct.Obstacle{At: interval.Point(found.X[worst]), Reserved: needed[worst]}
		}
		tube.Reserve = grown(tube.Reserve, found.X, needed, 1+0.04*float64(round))
	}
}

func (f *fitter) network(d *draft) *network.Chain {
	return construct.HingesWithin([]construct.Line{d.Line}, f.precision, []prover.Tolerance{d.tolerance})
}

// rounding returns, for each knot, how far the computed network may be from the line, with some to spare.
func (f *fitter) rounding(d *draft) ([]float64, error) {
	net := f.network(d)
	if net.Validate() != nil {
		return nil, overflow(d.X[len(d.X)-1])
	}
	line, ok := piecewise.Of(net, 0)
	if !ok {
		return nil, overflow(d.X[len(d.X)-1])
	}
	table := line.In(arithmetic.Lookup)
	needed, spare := make([]float64, len(d.X)), 1+0.02*math.Sqrt(f.caution)
	for i, x := range d.X {
		built := line.Over(interval.Point(x))
		rounding := line.Rounding(built.Cell)
		if f.lookup { // in float64 a table rounds less than the prover's enclosure of it
			rounding = min(rounding, table.Rounding(built.Cell)+4*built.Rem)
		}
		if needed[i] = spare * (rounding + math.Abs(built.C[0]-d.Y[i])); !(needed[i] <= math.MaxFloat64) {
			return nil, overflow(x)
		}
	}
	return needed, nil
}

// greatestShare finds the knot at which rounding needs the most of the tube's half width.
func greatestShare(d *draft, needed []float64) (knot int, share float64) {
	for i, y := range d.Y {
		if here := needed[i] / construct.HalfWidth(d.tolerance, math.Abs(y)); here > share {
			knot, share = i, here
		}
	}
	return knot, share
}

func scaled(t prover.Tolerance, scale float64) prover.Tolerance {
	t.Absolute, t.Relative = scale*t.Absolute, scale*t.Relative
	return t
}

func overflow(x float64) error {
	return &construct.Obstacle{At: interval.Point(x), Reserved: math.Inf(1)}
}

// covers reports whether a reserve, with part of the tube's margin, holds what a line needs. A shape has no margin.
func (f *fitter) covers(reserve construct.Line, d *draft, needed []float64) bool {
	for i, x := range d.X {
		allowed := d.tolerance.Absolute + d.tolerance.Relative*math.Abs(d.Y[i])
		if f.shape != nil {
			allowed = 0
		}
		if needed[i] > reserve.At(x)+construct.Margin/4*allowed {
			return false
		}
	}
	return true
}

// grown returns a reserve that holds the old one and what is needed, also when the knots move by a piece.
func grown(old construct.Line, knots, needed []float64, factor float64) construct.Line {
	reserve := construct.Line{X: knots, Y: make([]float64, len(knots))}
	for i, x := range knots {
		reserve.Y[i] = max(old.At(x), factor*slices.Max(needed[max(i-1, 0):min(i+2, len(knots))]))
	}
	return reserve
}
