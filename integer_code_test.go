package slant_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/slant-nn/slant"
	"github.com/slant-nn/slant/internal/compute/oracle"
)

// drawn is a random formula, with a twin that shares no code with Slant. Its values are of about size 1.
type drawn struct {
	text string
	at   func(x []float64) float64
}

func drawFormula(r *rand.Rand, leaves []drawn, depth int) drawn {
	if depth == 0 {
		return leaves[r.IntN(len(leaves))]
	}
	a, b, k := drawFormula(r, leaves, depth-1), drawFormula(r, leaves, r.IntN(depth)), float64(2+r.IntN(20))/10
	forms := []struct {
		text string
		of   func(a, b float64) float64
	}{
		{"sin(K*A + B)", func(a, b float64) float64 { return math.Sin(k*a + b) }},
		{"tanh(K*A)", func(a, _ float64) float64 { return math.Tanh(k * a) }},
		{"exp(-K*A^2)", func(a, _ float64) float64 { return math.Exp(-k * a * a) }},
		{"sqrt(abs(A - B/K))", func(a, b float64) float64 { return math.Sqrt(math.Abs(a - b/k)) }},
		{"log(K + A^2)", func(a, _ float64) float64 { return math.Log(k + a*a) }},
		{"A*B", func(a, b float64) float64 { return a * b }},
		{"A - K*B", func(a, b float64) float64 { return a - k*b }},
		{"A/(K + B^2)", func(a, b float64) float64 { return a / (k + b*b) }},
		{"max(A, B - K/3)", func(a, b float64) float64 { return max(a, b-k/3) }},
		{"hypot(A, K*B)", func(a, b float64) float64 { return math.Hypot(a, k*b) }},
	}
	form := forms[r.IntN(len(forms))]
	return drawn{
		"(" + strings.NewReplacer("A", a.text, "B", b.text, "K", fmt.Sprint(k)).Replace(form.text) + ")",
		func(x []float64) float64 { return form.of(a.at(x), b.at(x)) },
	}
}

// integerJob is a random problem, and the whole numbers of its box.
type integerJob struct {
	target     slant.Target
	options    slant.CompileOptions
	formulas   []drawn
	low, high  []int32
	outputStep float64
	bound      float64
}

func drawJob(r *rand.Rand, inputs int) *integerJob {
	j := &integerJob{}
	var leaves []drawn
	for i := range inputs {
		text := []string{"1", "2^-7", "0.01", "1/3", "pi/1000", "250"}[r.IntN(6)]
		count := 5 + r.Int32N([]int32{4000, 70, 14}[inputs-1])
		low := []int32{0, -count / 2, -r.Int32N(count), math.MinInt32 + 1, math.MaxInt32 - count - 1, r.Int32N(1e6)}[r.IntN(6)]
		name, middle := string(rune('x'+i)), low+count/2
		j.low, j.high = append(j.low, low), append(j.high, low+count)
		j.options.InputStep = append(j.options.InputStep, text)
		j.target.Domain = append(j.target.Domain, slant.Range{
			Name: name, Low: fmt.Sprintf("(%d - 0.3)*(%s)", low, text), High: fmt.Sprintf("(%d + 0.3)*(%s)", low+count, text),
		})
		leaves = append(leaves, drawn{
			fmt.Sprintf("((%s/(%s) - (%d))*2/%d)", name, text, middle, count),
			func(whole []float64) float64 { return (whole[i] - float64(middle)) * 2 / float64(count) },
		})
	}
	for range 1 + r.IntN(4)/3 {
		f := drawFormula(r, leaves, 1+r.IntN(2))
		j.formulas, j.target.Formulas = append(j.formulas, f), append(j.target.Formulas, f.text)
	}
	j.options.Tolerance = math.Pow(10, -1-2*r.Float64())
	j.outputStep = j.options.Tolerance / []float64{0.8, 1.5, 3, 10, 1000}[r.IntN(5)]
	j.options.OutputStep = []string{fmt.Sprint(j.outputStep)}
	j.options.Precision = []slant.Precision{slant.Int32, slant.Int32, slant.Int64}[r.IntN(3)]
	if r.IntN(4) == 0 && j.outputStep < j.options.Tolerance/2 {
		j.options.Side = []slant.Side{slant.Above, slant.Below}[r.IntN(2)]
	}
	return j
}

// rows lists every input, and after those the corners with the ends of int32 in their place.
func (j *integerJob) rows() (given, held []int32) {
	for row := append([]int32{}, j.low...); ; {
		held = append(held, row...)
		i := 0
		for ; i < len(row) && row[i] == j.high[i]; i++ {
			row[i] = j.low[i]
		}
		if i == len(row) {
			break
		}
		row[i]++
	}
	given = append(given, held...)
	for corner := range 1 << len(j.low) {
		for i := range j.low {
			given = append(given, []int32{math.MinInt32, math.MaxInt32}[corner>>i&1])
			held = append(held, []int32{j.low[i], j.high[i]}[corner>>i&1])
		}
	}
	return given, held
}

func (j *integerJob) check(t *testing.T, held, outputs []int32) {
	t.Helper()
	const doubt = 1e-7 // of the twin, beside a square root's 0
	whole := make([]float64, len(j.low))
	for row := range len(held) / len(whole) {
		for i := range whole {
			whole[i] = float64(held[row*len(whole)+i])
		}
		for k, f := range j.formulas {
			miss := float64(outputs[row*len(j.formulas)+k])*j.outputStep - f.at(whole)
			if !(math.Abs(miss) <= j.bound+doubt) || j.options.Side == slant.Above && miss < -doubt ||
				j.options.Side == slant.Below && miss > doubt {
				t.Fatalf("false proof: %+v with %+v is off by %v at %v, and the bound is %v",
					j.target, j.options, miss, whole, j.bound)
			}
		}
	}
}

func TestEveryInputOfRandomIntegerModelsKeepsTheBoundInC(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("cc"); err != nil {
		t.Skip("needs a C compiler called cc")
	}
	r := rand.New(rand.NewPCG(15, 2))
	var source, calls, input bytes.Buffer
	var jobs []*integerJob
	for i := range oracle.Trials(6) {
		j := drawJob(r, 1+i%3)
		net, report, err := slant.Compile(t.Context(), j.target, j.options)
		if j.bound = report.Bound; err != nil || j.bound > j.options.Tolerance {
			t.Errorf("%+v with %+v: bound %v, %v", j.target, j.options, j.bound, err)
			continue
		}
		if _, err := net.Export(t.Context(), &source, ".h", slant.ExportOptions{Name: fmt.Sprint("f", i)}); err != nil {
			t.Fatal(err)
		}
		given, _ := j.rows()
		fmt.Fprintf(&calls, "run(f%d, %d, %d, %d);\n", i, len(given)/len(j.low), len(j.low), len(j.formulas))
		if jobs = append(jobs, j); binary.Write(&input, binary.NativeEndian, given) != nil {
			t.Fatal("the rows were not written")
		}
	}
	fmt.Fprintf(&source, `#include <stdio.h>
static void run(void f(const int32_t *, int32_t *), int rows, size_t inputs, size_t outputs) {
	int32_t in[3], out[2];
	while (rows-- && fread(in, 4, inputs, stdin)) { f(in, out); fwrite(out, 4, outputs, stdout); }
}
int main(void) { %s return 0; }
`, &calls)
	printed := runSanitised(t, source.Bytes(), &input)
	for _, j := range jobs {
		_, held := j.rows()
		outputs := make([]int32, len(held)/len(j.low)*len(j.formulas))
		if err := binary.Read(printed, binary.NativeEndian, outputs); err != nil {
			t.Fatal(err)
		}
		j.check(t, held, outputs)
	}
}

// runSanitised builds and runs C, which an overflow, a bad shift or a read outside a table would end.
func runSanitised(t *testing.T, source []byte, input *bytes.Buffer) *bytes.Buffer {
	t.Helper()
	var printed, complaints bytes.Buffer
	folder := t.TempDir()
	build := exec.Command("cc", strings.Fields("-std=c99 -Wall -Wextra -Wconversion -Werror "+
		"-fsanitize=undefined -fno-sanitize-recover=all all.c -o all.exe")...)
	run := exec.Command(filepath.Join(folder, "all.exe"))
	build.Dir, build.Stderr, run.Stdin, run.Stdout, run.Stderr = folder, &complaints, input, &printed, &complaints
	if err := errors.Join(os.WriteFile(filepath.Join(folder, "all.c"), source, 0o600), build.Run(), run.Run()); err != nil {
		t.Fatalf("%v\n%.3000s", err, &complaints)
	}
	return &printed
}
