package slant_test

import (
	"context"
	"fmt"
	"log"
	"math"
	"slices"
	"strings"

	"github.com/slant-nn/slant"
)

func ExampleFit() {
	data := &slant.Table{InputNames: []string{"width", "height"}, TargetNames: []string{"diagonal"}}
	for width := 1.0; width <= 8; width++ {
		for height := 1.0; height <= 8; height++ {
			data.Inputs = append(data.Inputs, width, height)
			data.Targets = append(data.Targets, math.Hypot(width, height))
		}
	}
	net, report, err := slant.Fit(context.Background(), data, slant.FitOptions{})
	if err != nil {
		log.Fatal(err)
	}
	diagonal := make([]float64, 1)
	net.EvalBatch(diagonal, []float64{4.5, 6})
	fmt.Printf("%s on %d rows: %.1f\n", report.Verdict, report.Rows, diagonal[0])
	// Output: fitted on 64 rows: 7.5
}

// A monotone calibration curve does not follow the stray reading at 3 V.
func ExampleFit_brokenLine() {
	data := &slant.Table{
		Inputs:  []float64{0, 1, 2, 3, 4, 5},
		Targets: []float64{0, 10, 21, 19, 20, 20},
	}
	net, report, err := slant.Fit(context.Background(), data, slant.FitOptions{Pieces: 2, Monotone: slant.Increasing})
	if err != nil {
		log.Fatal(err)
	}
	out := make([]float64, 3)
	net.EvalBatch(out, []float64{1.5, 3, 5})
	fmt.Printf("%d pieces: %.1f\n", report.Pieces, out)
	// Output: 2 pieces: [15.0 20.0 20.0]
}

func ExampleFit_tolerance() {
	data := &slant.Table{}
	for x := range 101 {
		data.Inputs, data.Targets = append(data.Inputs, float64(x)), append(data.Targets, float64(x*x))
	}
	_, report, err := slant.Fit(context.Background(), data, slant.FitOptions{Tolerance: 51})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(report.Verdict, report.Scope, report.Pieces, report.Bound <= 51)
	// Output: proved line 5 true
}

func ExampleReadTable() {
	const file = "grams;fruit\n4,5;cherry\n150;apple\n6;cherry\n182,5;apple\n5,2;cherry\n140;apple\n"
	data, err := slant.ReadTable(strings.NewReader(file), slant.TableOptions{})
	if err != nil {
		log.Fatal(err)
	}
	net, report, err := slant.Fit(context.Background(), data, slant.FitOptions{})
	if err != nil {
		log.Fatal(err)
	}
	scores := make([]float64, net.Outputs())
	net.EvalBatch(scores, []float64{160})
	fmt.Println(report.Classes, report.Classes[slices.Index(scores, slices.Max(scores))])
	// Output: [apple cherry] apple
}
