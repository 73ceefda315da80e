// Package lanes is the only vector code that a proof rests on: three loops, each on eight float64 numbers at once.
//
// Their contract is that a result is the stated sum of products, added in any order, fused or not, with each operation
// rounded to nearest; and that it is not finite if a term is not. The tests hold every instruction set to that.
// The assembly checks no index. `go generate ./internal/compute/kernel` writes it.
package lanes

import (
	"math"
	"unsafe"
)

// Count is how many numbers a Vector has.
const Count = 8

// Vector is a number for each of several independent sums.
type Vector [Count]float64

// Flat returns the same memory as a list of numbers.
func Flat(v []Vector) []float64 {
	return unsafe.Slice((*float64)(unsafe.Pointer(unsafe.SliceData(v))), len(v)*Count)
}

// Line is Slope·z + Offset.
type Line struct{ Slope, Offset float64 }

// Lines is a line to take for a positive factor, and one for a negative factor.
type Lines [2]Line

type routines struct {
	name       string
	product    func(dst, src []Vector, weights []float64, rows, cols []int32, rowStride, colStride int)
	substitute func(dst, src []Vector, lines []Lines, sum *Vector)
	addScaled  func(dst, src []Vector, factor float64)
}

var plainGo = routines{"go", productGo, substituteGo, addScaledGo}

var chosen = supported()[0]

// Product adds Σ weights[rows[r]·rowStride + cols[c]·colStride]·src[c] to each dst[r]. They must not overlap.
func Product(dst, src []Vector, weights []float64, rows, cols []int32, rowStride, colStride int) {
	if len(rows) > 0 && len(cols) > 0 {
		chosen.product(dst[:len(rows)], src[:len(cols)], weights, rows, cols, rowStride, colStride)
	}
}

// Substitute takes, for each number f of src[k], the line of lines[k] that its sign chooses. It writes f·Slope to
// dst[k], and adds f·Offset to the sum.
func Substitute(dst, src []Vector, lines []Lines, sum *Vector) {
	chosen.substitute(dst[:len(lines)], src[:len(lines)], lines, sum)
}

// AddScaled adds factor·src[k] to each dst[k].
func AddScaled(dst, src []Vector, factor float64) { chosen.addScaled(dst, src[:len(dst)], factor) }

func productGo(dst, src []Vector, weights []float64, rows, cols []int32, rowStride, colStride int) {
	src = src[:len(cols)]
	for r, row := range rows {
		d, own := &dst[r], weights[int(row)*rowStride:]
		s0, s1, s2, s3, s4, s5, s6, s7 := d[0], d[1], d[2], d[3], d[4], d[5], d[6], d[7]
		for c, col := range cols {
			w, v := own[int(col)*colStride], &src[c]
			s0, s1, s2, s3 = s0+w*v[0], s1+w*v[1], s2+w*v[2], s3+w*v[3]
			s4, s5, s6, s7 = s4+w*v[4], s5+w*v[5], s6+w*v[6], s7+w*v[7]
		}
		d[0], d[1], d[2], d[3], d[4], d[5], d[6], d[7] = s0, s1, s2, s3, s4, s5, s6, s7
	}
}

func substituteGo(dst, src []Vector, lines []Lines, sum *Vector) {
	for k := range lines {
		d, pair := &dst[k], &lines[k]
		for lane, f := range &src[k] {
			line := &pair[math.Float64bits(f)>>63]
			d[lane] = f * line.Slope
			sum[lane] += f * line.Offset
		}
	}
}

func addScaledGo(dst, src []Vector, f float64) {
	for k := range dst {
		d, v := &dst[k], &src[k]
		d[0], d[1], d[2], d[3] = d[0]+f*v[0], d[1]+f*v[1], d[2]+f*v[2], d[3]+f*v[3]
		d[4], d[5], d[6], d[7] = d[4]+f*v[4], d[5]+f*v[5], d[6]+f*v[6], d[7]+f*v[7]
	}
}
