package kernel

import "math"

// Tanh replaces each number with its hyperbolic tangent. The absolute error is
// at most 8 roundoffs, the result lies in [-1, 1], and NaN stays NaN.
func Tanh[T Float](x []T) { tanhGo(x) }

// Sigmoid replaces each x with 1/(1+exp(-x)). The absolute error is at most 8 roundoffs, the
// result lies in [0, 1], and NaN stays NaN. Results below [Tiny] are zero.
func Sigmoid[T Float](x []T) { sigmoidGo(x) }

// Exp replaces each x, which must be at most 0, with exp(x). Results below [Tiny] are zero.
func Exp[T Float](x []T) { expGo(x) }

// ReLU replaces each negative number with zero. NaN stays NaN.
func ReLU[T Float](x []T) { reluGo(x) }

// Step replaces each positive number with 1, and anything else with 0.
func Step[T Float](x []T) { stepGo(x) }

// Affine replaces each x with slope·x + offset, fused or not.
func Affine[T Float](x []T, slope, offset T) { affineGo(x, slope, offset) }

// AddScaled adds scale·x[i] to each dst[i].
func AddScaled[T Float](dst, x []T, scale T) { addScaledGo(dst, x[:len(dst)], scale) }

// TanhBackward multiplies each delta by the slope of tanh where its value is y. Results below [Tiny] are zero.
func TanhBackward[T Float](delta, y []T) { tanhBackwardGo(delta, y[:len(delta)]) }

// SigmoidBackward is [TanhBackward] for the sigmoid.
func SigmoidBackward[T Float](delta, y []T) { sigmoidBackwardGo(delta, y[:len(delta)]) }

func tanhGo[T Float](x []T) {
	for i, z := range x {
		x[i] = T(math.Tanh(float64(z)))
	}
}

func sigmoidGo[T Float](x []T) {
	for i, z := range x {
		x[i] = flush(T(1 / (1 + math.Exp(-float64(z)))))
	}
}

func expGo[T Float](x []T) {
	for i, z := range x {
		x[i] = flush(T(math.Exp(float64(z))))
	}
}

func reluGo[T Float](x []T) {
	for i, z := range x {
		x[i] = max(z, 0)
	}
}

func stepGo[T Float](x []T) {
	for i, z := range x {
		x[i] = 0
		if z > 0 {
			x[i] = 1
		}
	}
}

func affineGo[T Float](x []T, slope, offset T) {
	for i, z := range x {
		x[i] = slope*z + offset
	}
}

func addScaledGo[T Float](dst, x []T, scale T) {
	for i := range dst {
		dst[i] += scale * x[i]
	}
}

func tanhBackwardGo[T Float](delta, y []T) {
	for i := range delta {
		delta[i] = flush(delta[i] * (1 - y[i]*y[i]))
	}
}

func sigmoidBackwardGo[T Float](delta, y []T) {
	for i := range delta {
		delta[i] = flush(delta[i] * (y[i] - y[i]*y[i]))
	}
}
