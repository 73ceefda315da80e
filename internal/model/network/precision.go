package network

import (
	"fmt"
	"math"
)

// Precision is the format that a network is evaluated in. Only those of floating point have a rounding to ask about.
type Precision uint8

// The formats. The zero value is float64.
const (
	Float64 Precision = iota
	Float32
	Int32
	Int64
)

// ParsePrecision reads a precision's name.
func ParsePrecision(name string) (Precision, error) {
	for p, format := range formats {
		if format.name == name {
			return Precision(p), nil
		}
	}
	return 0, fmt.Errorf("unknown precision %q: use float64, float32, int32 or int64", name)
}

var formats = [...]struct {
	name                         string
	bits                         int
	roundoff, underflow, largest float64
}{
	Float64: {"float64", 64, 0x1p-53, 0x1p-1022, math.MaxFloat64},
	Float32: {"float32", 32, 0x1p-24, 0x1p-126, math.MaxFloat32},
	Int32:   {name: "int32", bits: 32},
	Int64:   {name: "int64", bits: 64},
}

func (p Precision) String() string { return formats[p].name }

// Integer reports whether it is that of an [Integer] program.
func (p Precision) Integer() bool { return p == Int32 || p == Int64 }

// Bits is the size of a number.
func (p Precision) Bits() int { return formats[p].bits }

// Round returns the nearest number of the format.
func (p Precision) Round(x float64) float64 {
	if p == Float32 {
		return float64(float32(x))
	}
	return x
}

// Roundoff bounds the relative error of one rounding that does not underflow.
func (p Precision) Roundoff() float64 { return formats[p].roundoff }

// Underflow bounds the error of one rounding that underflows. It is the least
// normal number, so that it covers processors that flush such results to zero.
func (p Precision) Underflow() float64 { return formats[p].underflow }

// Max is the largest finite number of the format.
func (p Precision) Max() float64 { return formats[p].largest }

// Gamma bounds the relative error of n roundings in a row. It is itself rounded to nearest.
func (p Precision) Gamma(n float64) float64 {
	if total := n * p.Roundoff(); total < 0.5 {
		return total / (1 - total)
	}
	return math.Inf(1)
}
