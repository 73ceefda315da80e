package lattice

import (
	"context"
	"slices"

	"github.com/slant-nn/slant/internal/model/integer"
)

// Conduct is what every output must do, whatever the target.
type Conduct struct {
	Within []integer.Range // one for each output, or none
	Sign   int64           // with one input: 1 if no output may fall, -1 if none may rise, or 0
}

// Breach is an input at which a program goes wrong.
type Breach struct {
	At     []int64
	Op     int  // that overflows, shifts too far or reads outside its table; or -1
	Output int  // otherwise, the one at fault
	Turns  bool // it goes the wrong way from the input before, and otherwise it is out of its range
}

// Safe proves that no operation of a valid program goes wrong, whatever its inputs, since it holds them to their ranges.
// Without a proof or a breach, the context has ended.
func Safe(ctx context.Context, p *integer.Program) (proven bool, breach *Breach) {
	box := make(Box, len(p.Inputs))
	for i, input := range p.Inputs {
		box[i] = input.Range
	}
	return Conduct{}.Prove(ctx, p, box)
}

// Prove is [Safe] on a box, and shows the conduct there too.
func (c Conduct) Prove(ctx context.Context, p *integer.Program, box Box) (proven bool, breach *Breach) {
	s, values, before := newSpanner(p), make([]int64, len(p.Ops)), make([]int64, len(p.Ops))
	keptAt := func(at []int64) bool {
		if op := p.Run(values, at); op >= 0 {
			breach = &Breach{At: slices.Clone(at), Op: op}
			return false
		}
		follows := c.Sign != 0 && at[0] > box[0].Low && p.Run(before, []int64{at[0] - 1}) < 0 // or its own cell fails
		for i, output := range p.Outputs {
			y := values[output.Value]
			turns := follows && c.Sign*(y-before[output.Value]) < 0
			if turns || c.Within != nil && (y < c.Within[i].Low || y > c.Within[i].High) {
				breach = &Breach{slices.Clone(at), -1, i, turns}
				return false
			}
		}
		return true
	}
	proven = walk(ctx, box, box, func(cell Box) outcome {
		switch {
		case s.over(cell) && c.keptBy(s), c.Sign == 0 && s.inCases(cell, func() bool { return c.keptBy(s) }):
			return outcome{settled: true, failed: c.Sign != 0 && !keptAt([]int64{cell[0].Low})}
		case cell.Points() > fewPoints:
			return outcome{blame: s.breaks}
		}
		for at := range cell.All {
			if !keptAt(at) {
				return outcome{failed: true}
			}
		}
		return outcome{settled: true}
	})
	return proven, breach
}

func (c Conduct) keptBy(s *spanner) bool {
	for i, output := range s.Outputs {
		y := s.spans[output.Value]
		if c.Within != nil && !c.Within[i].Holds(y.Range) ||
			c.Sign > 0 && y.trend&falls != 0 || c.Sign < 0 && y.trend&rises != 0 {
			return false
		}
	}
	return true
}
