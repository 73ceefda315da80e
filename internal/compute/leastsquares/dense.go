package leastsquares

import (
	"slices"

	"github.com/slant-nn/slant/internal/compute/kernel"
)

// Dense is normal equations in which every unknown may meet every other.
type Dense struct {
	Gram     []float64 // JᵀJ, row after row; only the upper triangle counts
	Gradient []float64 // Jᵀr
	Scales   []float64 // the diagonal D
	Ridge    float64   // the share that is added to the diagonal, to outweigh the rounding of its sums

	memory, factor []float64
}

// Reset makes all the equations zero, for so many unknowns.
func (d *Dense) Reset(size int) {
	const line = 8 // numbers, so that both matrices are aligned
	square := (size*size + line - 1) / line * line
	if need := 2 * (square + size); len(d.memory) < need {
		d.memory = kernel.Aligned[float64](need + len(d.memory)/4)
	}
	d.factor, d.Gram = d.memory[:size*size], d.memory[square:][:size*size]
	d.Gradient, d.Scales = d.memory[2*square:][:size], d.memory[2*square+size:][:size]
	clear(d.memory[square : 2*(square+size)])
}

func (d *Dense) factorise(damping float64) bool {
	const tiny = 1e-200 // holds an unknown on which nothing depends
	size := len(d.Gradient)
	copy(d.factor, d.Gram)
	for i, scale := range d.Scales {
		d.factor[i*size+i] += damping*scale + d.Ridge*d.Gram[i*size+i] + tiny
	}
	return kernel.Cholesky(kernel.View(d.factor, size, size))
}

// Solve implements [Equations].
func (d *Dense) Solve(damping float64) (step []float64, promised float64) {
	if !d.factorise(damping) {
		return nil, 0
	}
	step = slices.Clone(d.Gradient)
	kernel.SolveCholesky(kernel.View(d.factor, len(step), len(step)), step)
	for i, s := range step {
		promised += s * (d.Gradient[i] + damping*d.Scales[i]*s)
	}
	return step, promised
}

// SolveAgain replaces another gradient with its step, at the damping of the last Solve.
func (d *Dense) SolveAgain(gradient []float64) {
	kernel.SolveCholesky(kernel.View(d.factor, len(gradient), len(gradient)), gradient)
}

// Variances returns the diagonal of the inverse of the damped matrix, or nil if that is singular.
func (d *Dense) Variances(damping float64) []float64 {
	if !d.factorise(damping) {
		return nil
	}
	size := len(d.Gradient)
	for i := range size {
		clear(d.factor[i*size:][:i])
	}
	invertUpper(d.factor, make([]float64, (size/2+1)*(size/2+1)), size, size)
	variances := make([]float64, size)
	for i := range variances {
		for _, v := range d.factor[i*size+i : (i+1)*size] {
			variances[i] += v * v
		}
	}
	return variances
}

// invertUpper inverts an upper triangular matrix of n rows in place, by halves.
func invertUpper(u, scratch []float64, n, stride int) {
	if n == 1 {
		u[0] = 1 / u[0]
		return
	}
	a, b := n/2, n-n/2
	invertUpper(u, scratch, a, stride)
	invertUpper(u[a*stride+a:], scratch, b, stride)
	corner, half := kernel.Strided(u[a:], a, b, stride), kernel.View(scratch, a, b)
	kernel.Mul(half, kernel.Strided(u, a, a, stride), corner)
	for i := range a * b {
		scratch[i] = -scratch[i]
	}
	kernel.Mul(corner, half, kernel.Strided(u[a*stride+a:], b, b, stride))
}
