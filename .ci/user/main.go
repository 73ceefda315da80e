// Command user is built as a module of its own, as a user of the library would be.
package main

import (
	"context"
	"fmt"
	"log"
	"math"

	"github.com/slant-nn/slant"
)

func main() {
	target := slant.Formula("sin(x)", slant.On("x", 1, 4))
	built, report, err := slant.Compile(context.Background(), target, slant.CompileOptions{Tolerance: 1e-4})
	if err != nil {
		log.Fatal(err)
	}
	if err := built.Save("sin.json"); err != nil {
		log.Fatal(err)
	}
	loaded, err := slant.Load("sin.json")
	if err != nil {
		log.Fatal(err)
	}
	y := make([]float64, 1)
	loaded.EvalBatch(y, []float64{2})
	if math.Abs(y[0]-math.Sin(2)) > report.Bound {
		log.Fatalf("sin(2) came out as %v, outside the bound %v", y[0], report.Bound)
	}
	fmt.Printf("%s: %d pieces, sin(2) is about %.4f\n", report.Verdict, report.Pieces, y[0])
}
