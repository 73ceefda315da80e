package formula

import (
	"math"
	"strconv"
)

// WithConstantsRounded writes a formula with each constant part worked out and rounded, as an export holds it.
// The rounding must be to float32 or coarser, so that all digits are written.
func (f *Formula) WithConstantsRounded(round func(float64) float64) string {
	const digits = 120
	l := (&parser{pool: nodePool{}, known: f.inputs}).lowering()
	var rewrite func(n *node) *node
	rewrite = func(n *node) *node {
		if n.binding() != bindsComparison {
			place := l.expression(n)
			if in := &l.tape[place]; in.op == opConstant {
				x := round(in.nearest())
				if in.value.IsPoint() && x == in.value.Lo || !(math.Abs(x) <= math.MaxFloat64) {
					return n
				}
				size := l.pool.make(nodeNumber, strconv.FormatFloat(math.Abs(x), 'g', digits, 64))
				if x < 0 {
					return l.pool.make(nodeNegate, "", size)
				}
				return size
			}
		}
		var args []*node
		for _, arg := range n.arguments() {
			args = append(args, rewrite(arg))
		}
		return l.pool.make(n.kind, n.text, args...)
	}
	return rewrite(f.root).String()
}
