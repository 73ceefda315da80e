// Package construct builds networks directly: from evenly spaced slant steps, or from the
// broken line of fewest pieces. Nothing here is trusted; the prover checks what it builds.
package construct

import (
	"context"
	"math"

	"github.com/slant-nn/slant/internal/interval"
	"github.com/slant-nn/slant/internal/prove"
	"github.com/slant-nn/slant/internal/taylor"
)

// Source is a function of one input, as polynomials on consecutive cells.
type Source interface {
	// Refine prepares for a line of at most so many pieces within the tolerance.
	Refine(ctx context.Context, tolerance prove.Tolerance, pieces int) error
	cells() int
	cell(i int) *cell
}

type cell struct {
	taylor.Poly
	state cellState
}

type cellState uint8

const (
	splittable cellState = iota
	rough                // splitting gains too little for what it costs
	noisy                // its remainder is all rounding
	atomic               // it holds no float64 but its ends
)

// Obstacle is a place where the tolerance leaves no room for a line.
type Obstacle struct {
	At       interval.Interval
	Atomic   bool    // the target changes too much between neighbouring numbers
	Reserved float64 // the room that was set aside there for rounding
}

func (*Obstacle) Error() string { return "the tolerance leaves no room for a line" }

// TooMany says that a line needs more pieces than allowed.
type TooMany struct {
	Reached  float64 // how far the allowed pieces go
	Estimate float64 // of the pieces needed; 0 if it was the cells that ran out
}

func (*TooMany) Error() string { return "the line needs too many pieces" }

// maxCells holds a cover to 64 MB.
const maxCells = 500_000

// accuracies are the shares of the tolerance that remainders are brought under, in stages.
// The first is a must. The last is fine enough to tell the fewest pieces from one more.
var accuracies = []float64{1.0 / 4, 1.0 / 64, 1e-3, 1e-5, 1e-7}

// Cover is a Source made of a target's Taylor models. They see every spike, however narrow.
type Cover struct {
	f       prove.Curve
	whole   interval.Interval
	parts   []cell
	refined prove.Tolerance
}

// NewCover returns the coarsest cover of a target.
func NewCover(target prove.Target) *Cover {
	c := &Cover{f: target.NewCurve(), whole: target.Domain.Outer}
	start := c.whole.Lo
	for _, end := range append(c.f.Knots(c.whole), c.whole.Hi) {
		c.parts, start = append(c.parts, cell{Poly: c.f.Over(interval.Interval{Lo: start, Hi: end})}), end
	}
	return c
}

func (c *Cover) cells() int       { return len(c.parts) }
func (c *Cover) cell(i int) *cell { return &c.parts[i] }

// Refine implements Source. On an error the cover stays as it was.
func (c *Cover) Refine(ctx context.Context, tolerance prove.Tolerance, pieces int) error {
	if c.refined.Given() && tolerance.Absolute >= c.refined.Absolute/2 && tolerance.Relative >= c.refined.Relative/2 {
		return nil
	}
	r := refinement{ctx: ctx, cover: c, tolerance: tolerance, pieces: float64(pieces)}
	parts, budget := c.parts, 0
	for stage, accuracy := range accuracies {
		r.accuracy, r.must, r.budget, r.parts = accuracy, stage == 0, budget, make([]cell, 0, len(parts))
		for i := range parts {
			r.waiting = len(parts) - i
			if err := r.refine(parts[i]); err != nil {
				return err
			}
		}
		if parts = r.parts; r.must {
			budget = 2048 + 8*len(parts)
		} else if r.budget == 0 {
			budget = 0
		}
	}
	c.parts, c.refined = parts, tolerance
	return nil
}

// refinement is one stage of refining a cover. Splits that cut a remainder sharply are free. The others,
// at kinks or in ripples far below the tolerance, have a budget, except in the stage that is a must.
type refinement struct {
	ctx       context.Context
	cover     *Cover
	tolerance prove.Tolerance
	pieces    float64

	accuracy        float64
	must            bool
	budget, waiting int
	parts           []cell
	needed          float64 // a low estimate of the pieces that the parts so far take
}

// halfWidth is half the room that the tolerance leaves where |f| has the given size.
func halfWidth(tolerance prove.Tolerance, size float64) float64 {
	if tolerance.Side != prove.Either {
		return (tolerance.Absolute + tolerance.Relative*size) / 2
	}
	return tolerance.Absolute + tolerance.Relative*size
}

func (r *refinement) refine(c cell) error {
	room := halfWidth(r.tolerance, 0)
	if r.tolerance.Relative > 0 {
		room = halfWidth(r.tolerance, c.Range().Mig())
	}
	if r.must && c.state == rough {
		c.state = splittable
	}
	full := len(r.parts)+r.waiting >= maxCells
	if c.Rem <= r.accuracy*room || c.state != splittable || full && !r.must {
		return r.keep(c, room)
	}
	if full {
		return &TooMany{Reached: c.Cell.Lo}
	}
	if err := r.ctx.Err(); err != nil {
		return err
	}
	at, divisible := c.Cell.Split()
	if !divisible {
		c.state = atomic
		return r.keep(c, room)
	}
	f := r.cover.f
	halves := [2]cell{{Poly: f.Over(interval.Interval{Lo: c.Cell.Lo, Hi: at})}, {Poly: f.Over(interval.Interval{Lo: at, Hi: c.Cell.Hi})}}
	if !r.must && max(halves[0].Rem, halves[1].Rem) > c.Rem/8 {
		if r.budget == 0 {
			c.state = rough
			return r.keep(c, room)
		}
		r.budget--
	}
	for _, half := range halves {
		if prove.Stalled(half.Rem, c.Rem, func() float64 { return prove.Noise(f, half.Cell) }) {
			half.state = noisy
		}
		if err := r.refine(half); err != nil {
			return err
		}
	}
	return nil
}

func (r *refinement) keep(c cell, room float64) error {
	r.parts = append(r.parts, c)
	if !r.must {
		return nil
	}
	if !(c.Rem < room) {
		return &Obstacle{At: c.Cell, Atomic: c.state == atomic}
	}
	// n pieces leave a parabola c·t² an error of c/2n².
	if pieces := math.Sqrt(math.Abs(c.C[2]) / 2 / halfWidth(r.tolerance, c.Range().Mag())); pieces > 2 {
		r.needed += pieces - 1
	}
	if r.needed > 2*r.pieces {
		return tooMany(r.cover.whole, c.Cell.Hi, r.needed)
	}
	return nil
}

// tooMany supposes that the rest of the domain is like the part that took so many pieces.
func tooMany(whole interval.Interval, reached, pieces float64) *TooMany {
	return &TooMany{reached, pieces * (whole.Hi/2 - whole.Lo/2) / (reached/2 - whole.Lo/2)}
}
