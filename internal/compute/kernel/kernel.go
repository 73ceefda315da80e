// Package kernel holds the inner loops: matrix products, activations, optimiser
// updates and the lookup of a piecewise-linear function, in float32 and float64.
//
// They run in the first of instructionSets that the processor supports: AVX-512, AVX2, NEON, or plain Go, which
// serves everywhere and under the build tag noasm. GODEBUG=cpu.avx512f=off rules out the first, and cpu.avx2=off
// the first two. The sets may round differently; each gives the same bits whenever it is called alike.
//
// Every function runs on the calling goroutine, allocates nothing in the steady
// state, and panics if the sizes of its arguments do not fit together.
package kernel

//go:generate go -C gen run .

import (
	"math"
	"unsafe"
)

// Float is a precision that the kernels compute in.
type Float interface{ float32 | float64 }

const (
	// widestVector is the bytes in a vector of any instruction set, at most.
	widestVector = 64
	lineBytes    = 64
	// uninterrupted limits the numbers in one call of assembly, which the collector must wait for.
	uninterrupted = 1 << 16
)

// SizeOf is the bytes in a T.
func SizeOf[T Float]() int { return int(unsafe.Sizeof(T(0))) }

func isSingle[T Float]() bool { return unsafe.Sizeof(T(0)) == 4 }

func reinterpret[T Float](s []float64) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(&s[0])), 8*len(s)/SizeOf[T]())
}

func need[T Float](s []T, n int) {
	if len(s) < n {
		panic("kernel: a slice is too short")
	}
}

// Aligned returns n zeros that start on a cache line, so that no vector straddles two.
func Aligned[T Float](n int) []T {
	data := make([]T, n+lineBytes/SizeOf[T]())
	skip := int(-uintptr(unsafe.Pointer(&data[0]))%lineBytes) / SizeOf[T]()
	return data[skip : skip+n : skip+n]
}

// Tiny is the size below which training treats a number as zero. A product of two
// larger numbers is far from subnormal, which many processors take 100 times longer over.
func Tiny[T Float]() T {
	if isSingle[T]() {
		return 0x1p-50
	}
	return T(tiny64)
}

// A variable, because as a constant it does not convert to float32.
var tiny64 = 0x1p-400

func flush[T Float](x T) T {
	if math.Abs(float64(x)) < float64(Tiny[T]()) { // a branch on the sign would be mispredicted
		return 0
	}
	return x
}
