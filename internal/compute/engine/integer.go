package engine

import (
	"math"
	"sync"

	"github.com/slant-nn/slant/internal/compute/kernel"
	"github.com/slant-nn/slant/internal/model/integer"
)

// Integer evaluates a valid program on rows in the units of its steps, each input taken to the nearest whole one.
// A row with a NaN gives NaNs, and so does one on which an unproven program overflows.
func Integer[T kernel.Float](p *integer.Program) func(dst, src []T) {
	inputs, outputs, _ := p.Steps()
	pool := sync.Pool{New: func() any { return new(make([]int64, len(inputs)+len(p.Ops))) }}
	return func(dst, src []T) {
		scratch, _ := pool.Get().(*[]int64)
		defer pool.Put(scratch)
		at, values := (*scratch)[:len(inputs)], (*scratch)[len(inputs):]
		for row := range len(src) / len(inputs) {
			known := true
			for i, x := range src[row*len(inputs):][:len(inputs)] {
				at[i], known = inputs[i].Nearest(float64(x)), known && !math.IsNaN(float64(x))
			}
			known = known && p.Run(values, at) < 0
			for i, output := range p.Outputs {
				if dst[row*len(outputs)+i] = T(math.NaN()); known {
					dst[row*len(outputs)+i] = T(outputs[i].Float(values[output.Value]))
				}
			}
		}
	}
}
