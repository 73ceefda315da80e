package slant_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/slant-nn/slant"
)

func ExampleVerifyProperty() {
	ctx := context.Background()
	net, _, err := slant.Compile(ctx, slant.Formula("tanh(x)", slant.On("x", -2, 2)), slant.CompileOptions{Tolerance: 1e-2})
	if err != nil {
		log.Fatal(err)
	}
	opposes := slant.Property{Assertions: []string{"out*x > 0"}, Where: []string{"abs(x) >= 0.1"}}
	report, _ := slant.VerifyProperty(ctx, net, opposes, slant.PropertyOptions{})
	fmt.Println(report.Verdict)

	unsafe, err := slant.ReadProperty(strings.NewReader(
		"(declare-const X_0 Real) (declare-const Y_0 Real) (assert (<= 0 X_0 2)) (assert (>= Y_0 1))"))
	if err != nil {
		log.Fatal(err)
	}
	report, err = slant.VerifyProperty(ctx, net, unsafe, slant.PropertyOptions{Arithmetic: slant.Real})
	if err := slant.WriteResult(os.Stdout, &report, err); err != nil {
		log.Fatal(err)
	}
	// Output:
	// proved
	// unsat
}

func ExampleRanges() {
	ctx := context.Background()
	net, _, err := slant.Compile(ctx, slant.Formula("tanh(x)", slant.On("x", -2, 2)), slant.CompileOptions{Tolerance: 1e-2})
	if err != nil {
		log.Fatal(err)
	}
	report, err := slant.Ranges(ctx, net, slant.Target{}, slant.RangeOptions{Slopes: true})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.1f to %.1f, %s\n", report.Ranges[0].Low, report.Ranges[0].High, report.Directions[0][0])
	// Output: -1.0 to 1.0, increasing
}
