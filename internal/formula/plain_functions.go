package formula

import "math"

// plainFunction is an elementary function in float64. Its slope is given the argument and the value.
type plainFunction struct {
	value func(x float64) float64
	slope func(x, y float64) float64
}

// plainFunctionNamed goes round the places where package math loses digits.
func plainFunctionNamed(name string) plainFunction {
	const erfSlope = 2 / math.SqrtPi
	return map[string]plainFunction{
		"sin":      {math.Sin, func(x, _ float64) float64 { return math.Cos(x) }},
		"cos":      {math.Cos, func(x, _ float64) float64 { return -math.Sin(x) }},
		"tan":      {math.Tan, func(_, y float64) float64 { return 1 + y*y }},
		"asin":     {func(x float64) float64 { return math.Atan2(x, otherLeg(x)) }, func(x, _ float64) float64 { return 1 / otherLeg(x) }},
		"acos":     {func(x float64) float64 { return math.Atan2(otherLeg(x), x) }, func(x, _ float64) float64 { return -1 / otherLeg(x) }},
		"atan":     {math.Atan, func(x, _ float64) float64 { return 1 / (1 + x*x) }},
		"sinh":     {math.Sinh, func(x, _ float64) float64 { return math.Cosh(x) }},
		"cosh":     {math.Cosh, func(x, _ float64) float64 { return math.Sinh(x) }},
		"tanh":     {math.Tanh, func(_, y float64) float64 { return 1 - y*y }},
		"exp":      {math.Exp, func(_, y float64) float64 { return y }},
		"expm1":    {math.Expm1, func(_, y float64) float64 { return y + 1 }},
		"log":      {plainLog, func(x, _ float64) float64 { return 1 / x }},
		"log2":     {func(x float64) float64 { return plainLog(x) * math.Log2E }, func(x, _ float64) float64 { return math.Log2E / x }},
		"log10":    {func(x float64) float64 { return plainLog(x) * math.Log10E }, func(x, _ float64) float64 { return math.Log10E / x }},
		"log1p":    {math.Log1p, func(x, _ float64) float64 { return 1 / (1 + x) }},
		"sqrt":     {math.Sqrt, func(_, y float64) float64 { return 0.5 / y }},
		"cbrt":     {math.Cbrt, func(_, y float64) float64 { return 1 / (3 * y * y) }},
		"erf":      {math.Erf, func(x, _ float64) float64 { return erfSlope * math.Exp(-x*x) }},
		"erfc":     {math.Erfc, func(x, _ float64) float64 { return -erfSlope * math.Exp(-x*x) }},
		"sigmoid":  {func(x float64) float64 { return 1 / (1 + math.Exp(-x)) }, func(_, y float64) float64 { return y * (1 - y) }},
		"softplus": {plainSoftplus, func(_, y float64) float64 { return -math.Expm1(-y) }},
	}[name]
}

// otherLeg is √(1 - x²), without cancellation near ±1.
func otherLeg(x float64) float64 { return math.Sqrt((1 - x) * (1 + x)) }

func plainSoftplus(x float64) float64 { return max(x, 0) + math.Log1p(math.Exp(-math.Abs(x))) }

// plainLog scales a subnormal number first, since math.Log misreads it on amd64.
func plainLog(x float64) float64 {
	if x < 0x1p-1022 {
		return math.Log(x*0x1p64) - 64*math.Ln2
	}
	return math.Log(x)
}

func plainPow(x, y float64) float64 {
	if y != math.Trunc(y) && x > 0 {
		return math.Exp(y * plainLog(x))
	}
	return math.Pow(x, y)
}

// multipliedPower is xⁿ by repeated squaring, of the reciprocal if n is negative.
func multipliedPower(x float64, n int) float64 {
	if n < 0 {
		x, n = 1/x, -n
	}
	power := 1.0
	for ; n > 0; n, x = n/2, x*x {
		if n%2 == 1 {
			power *= x
		}
	}
	return power
}
