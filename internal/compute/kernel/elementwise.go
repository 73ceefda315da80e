package kernel

import "math"

// Tanh replaces each number with its hyperbolic tangent. The absolute error is
// at most 8 roundoffs, the result lies in [-1, 1], and NaN stays NaN.
func Tanh[T Float](x []T) { active[T]().tanh(lend(x)) }

// Sigmoid replaces each x with 1/(1+exp(-x)). The absolute error is at most 8 roundoffs, the
// result lies in [0, 1], and NaN stays NaN. Results below [Tiny] are zero.
func Sigmoid[T Float](x []T) { active[T]().sigmoid(lend(x)) }

// Exp replaces each x, which must be at most 0, with exp(x). Results below [Tiny] are zero.
func Exp[T Float](x []T) { active[T]().exp(lend(x)) }

// ReLU replaces each negative number with zero. NaN stays NaN.
func ReLU[T Float](x []T) { active[T]().relu(lend(x)) }

// Step replaces each positive number with 1, and any other with 0. NaN stays NaN.
func Step[T Float](x []T) { active[T]().step(lend(x)) }

// Affine replaces each x with slope·x + offset, fused or not.
func Affine[T Float](x []T, slope, offset T) { active[T]().affine(lend(x), slope, offset) }

// AddScaled adds scale·x[i] to each dst[i].
func AddScaled[T Float](dst, x []T, scale T) {
	need(x, len(dst))
	active[T]().addScaled(lend(dst), lend(x), scale)
}

// TanhBackward multiplies each delta by the slope of tanh where its value is y. Results below [Tiny] are zero.
func TanhBackward[T Float](delta, y []T) {
	need(y, len(delta))
	active[T]().tanhBackward(lend(delta), lend(y))
}

// SigmoidBackward is [TanhBackward] for the sigmoid.
func SigmoidBackward[T Float](delta, y []T) {
	need(y, len(delta))
	active[T]().sigmoidBackward(lend(delta), lend(y))
}

// exponential gives exp(y) as scale·(even + odd)/(even - odd), by the method that gen/activation.go explains.
// It has no branch that data could mislead, which makes it much faster than package math. NaN gives NaN.
func exponential(y float64) (scale, even, odd float64) {
	const (
		limit   = 300 // exp(-limit) is below Tiny
		rounder = 0x1.8p52 + 1023
		ln2High = 0x1.62e42feep-1 // its products with n are exact
	)
	if math.Abs(y) > limit {
		y = math.Copysign(limit, y)
	}
	rounded := y*math.Log2E + rounder
	n := rounded - rounder
	r := y - n*ln2High - n*(math.Ln2-ln2High)
	s := r * r
	return math.Float64frombits(math.Float64bits(rounded) << 52), ((s+840)*s+75600)*s + 665280, ((42*s+10080)*s + 332640) * r
}

func tanh[T Float](x T) T {
	scale, even, odd := exponential(2 * float64(x))
	plus, minus := scale+1, scale-1
	y := (odd*plus + even*minus) / (odd*minus + even*plus)
	if math.Abs(y) > 1 {
		y = math.Copysign(1, y)
	}
	return T(y)
}

func logistic[T Float](x T) T {
	scale, even, odd := exponential(-float64(x))
	below := even - odd
	return flush(T(below / (below + scale*(even+odd))))
}

func tanhGo[T Float](x []T) {
	for i, z := range x {
		x[i] = tanh(z)
	}
}

func sigmoidGo[T Float](x []T) {
	for i, z := range x {
		x[i] = logistic(z)
	}
}

func expGo[T Float](x []T) {
	for i, z := range x {
		scale, even, odd := exponential(float64(z))
		x[i] = flush(T(scale * ((even + odd) / (even - odd))))
	}
}

func reluGo[T Float](x []T) {
	for i, z := range x {
		x[i] = max(z, 0)
	}
}

func stepGo[T Float](x []T) {
	for i, z := range x {
		if z > 0 {
			x[i] = 1
		} else if z <= 0 {
			x[i] = 0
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
