package fixedpoint

import (
	"math"

	"github.com/slant-nn/slant/internal/model/integer"
)

// blur is a value as a proof by cells sees it, however small they are: it cannot tell what a rounding loses.
type blur struct{ centre, radius float64 }

// blurs fills in those of a program at a point, given its exact values there.
func blurs(all []blur, p *integer.Program, values []int64) {
	for i, op := range p.Ops {
		a, b, exact := all[op.A], all[op.B], blur{centre: float64(values[i])}
		switch op.Code {
		case integer.Add:
			exact = blur{a.centre + b.centre, a.radius + b.radius}
		case integer.Subtract:
			exact = blur{a.centre - b.centre, a.radius + b.radius}
		case integer.Multiply:
			exact = blur{a.centre * b.centre, math.Abs(a.centre)*b.radius + (math.Abs(b.centre)+b.radius)*a.radius}
		case integer.Left:
			exact = blur{math.Ldexp(a.centre, int(values[op.B])), math.Ldexp(a.radius, int(values[op.B]))}
		case integer.Right:
			share := math.Ldexp(1, -int(values[op.B]))
			exact = blur{a.centre*share - (1-share)/2, a.radius*share + (1-share)/2}
		case integer.LowBits:
			exact = blur{a.centre - float64(values[op.A]-values[i]), a.radius}
		case integer.Abs:
			exact = blur{math.Abs(a.centre), a.radius}
		case integer.Min, integer.Max:
			if exact = a; values[i] != values[op.A] {
				exact = b
			}
		case integer.Select:
			if exact = b; values[op.A] >= 0 {
				exact = all[op.C]
			}
		default:
		}
		all[i] = exact
	}
}
