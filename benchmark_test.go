package slant_test

import (
	"math/rand/v2"
	"testing"

	"github.com/slant-nn/slant"
)

var (
	gelu = slant.Formula("gelu(x)", slant.On("x", -8, 8))
	sine = slant.Formula("sin(x)", slant.On("x", 1, 4))
)

func compile(tb testing.TB, target slant.Target, options slant.CompileOptions) (*slant.Network, slant.Report) {
	tb.Helper()
	net, report, err := slant.Compile(tb.Context(), target, options)
	if err != nil {
		tb.Fatal(err)
	}
	return net, report
}

func BenchmarkCompile(b *testing.B) {
	for _, c := range []struct {
		name    string
		target  slant.Target
		options slant.CompileOptions
	}{
		{"gelu/1e-4", gelu, slant.CompileOptions{Tolerance: 1e-4}},
		{"gelu/1e-4/float32", gelu, slant.CompileOptions{Tolerance: 1e-4, Precision: slant.Float32}},
		{"gelu/1e-4/uniform", gelu, slant.CompileOptions{Tolerance: 1e-4, Method: slant.Uniform}},
		{"sin/100units", sine, slant.CompileOptions{Units: 100}},
		{"sin/1e-7", sine, slant.CompileOptions{Tolerance: 1e-7}},
		{"sin/1e-9", sine, slant.CompileOptions{Tolerance: 1e-9}},
		{"waves", slant.Formula("sin(x)", slant.On("x", 0, 1000)), slant.CompileOptions{Tolerance: 1e-2}},
	} {
		b.Run(c.name, func(b *testing.B) {
			b.ReportAllocs()
			var report slant.Report
			for b.Loop() {
				_, report = compile(b, c.target, c.options)
			}
			b.ReportMetric(float64(report.Pieces), "pieces")
		})
	}
}

func BenchmarkVerify(b *testing.B) {
	net, _ := compile(b, gelu, slant.CompileOptions{Tolerance: 1e-4})
	for b.Loop() {
		if _, err := slant.Verify(b.Context(), net, slant.Target{}, slant.VerifyOptions{}); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkLookup(b *testing.B) {
	const rows = 4096
	src, dst, src32, dst32 := make([]float64, rows), make([]float64, rows), make([]float32, rows), make([]float32, rows)
	for i := range src {
		src[i] = 1 + 3*rand.Float64()
		src32[i] = float32(src[i])
	}
	for _, size := range []struct {
		name   string
		pieces int
	}{{"100", 100}, {"10000", 10_000}} {
		net, _ := compile(b, sine, slant.CompileOptions{Method: slant.Uniform, Pieces: size.pieces})
		run := func(name string, eval func()) {
			b.Run(size.name+"/"+name, func(b *testing.B) {
				eval()
				for b.Loop() {
					eval()
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N)/rows, "ns/row")
			})
		}
		run("float64", func() { net.EvalBatch(dst, src) })
		run("float32", func() { net.EvalBatch32(dst32, src32) })
	}
}
