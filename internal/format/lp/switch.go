package lp

import (
	"math"

	"github.com/slant-nn/slant/internal/formula/interval"
)

// A switch multiplies every constant of the program, in its rows and its bounds. At 1 that changes nothing, and at 0
// every column is 0. Between them it gives the convex hull of the two, with no big M.

// With constants of about a solver's tolerance, presolve takes a switch at 0 for infeasible now and then.
// So a range is widened by this share of itself, where that keeps one away from 0.
const clearance = 0x1p-10

// cleared widens a range whose low end is near a value, but not at it, if there is a switch.
func (p *program) cleared(span interval.Interval, value float64) interval.Interval {
	if gap, least := math.Abs(span.Lo-value), clearance*span.Width(); p.Switch != "" && gap > 0 && gap < least {
		span.Lo -= 2 * least
	}
	return span
}

// addSwitch rewrites the finished program.
func (p *program) addSwitch() {
	own := len(p.columns)
	p.columns = append(p.columns, column{name: p.switchName, span: unit, binary: true})
	for i, r := range p.rows {
		p.rows[i] = p.switched(r, own)
	}
	for i := range own {
		c := &p.columns[i]
		span := c.span
		if c.span = span.Hull(interval.Interval{}); c.follows {
			if p.inputs <= i && i < p.inputs+p.outputs { // as in addOutput, a value must not lie at a bound
				c.span = c.span.Hull(interval.Around(0, clearance*span.Mag()))
			}
			continue
		}
		// Where an end lies across 0 the column's own bound keeps it, so the row may be wider.
		least := clearance * span.Mag()
		if span.Lo < 0 {
			span.Lo = min(span.Lo, -least)
		}
		if span.Hi > 0 {
			span.Hi = max(span.Hi, least)
		}
		for _, r := range []row{{label("low", i+1), nil, ">=", span.Lo}, {label("high", i+1), nil, "<=", span.Hi}} {
			if r.entries = []entry{{i, 1}}; r.side != 0 {
				p.addScaled(p.switched(r, own))
			}
		}
	}
	p.note("%s is the switch: at 0 the inputs and outputs are 0, and at 1 the network holds.", p.switchName)
}

// switched moves a row's constant to the switch, and raises the row if a solver would drop so small a coefficient.
func (p *program) switched(r row, column int) row {
	if r.side == 0 {
		return r
	}
	short := math.Ilogb(4*tinyNumber) - math.Ilogb(r.side)
	r.entries, r.side = append(r.entries[:len(r.entries):len(r.entries)], entry{column, -r.side}), 0
	return r.scaled(min(max(short, 0), mostRaised+2))
}

// below rounds a row's constant down, if it is to be a coefficient of the switch and is too small beside the rest.
func (p *program) below(constant, rest float64) float64 {
	switch least := negligible * rest; {
	case p.Switch == "" || math.Abs(constant) >= least:
		return constant
	case constant >= 0:
		return 0
	default:
		return -least
	}
}
