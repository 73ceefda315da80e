// Package milp holds the example of docs/guide-optimisation.md, and the test that runs it.
package milp

import (
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/slant-nn/slant/internal/app/cli"
)

func cost(p1, p2, p3, blocks float64) float64 {
	generator := func(p, least, a, b, c, ripple, rate float64) float64 {
		return a + b*p + c*p*p + math.Abs(ripple*math.Sin(rate*(p-least)))
	}
	return generator(p1, 100, 561, 7.92, 0.001562, 300, 0.0315) + generator(p2, 100, 310, 7.85, 0.00194, 200, 0.042) +
		generator(p3, 50, 78, 7.97, 0.00482, 150, 0.063) + 350*blocks
}

// cheapestOnGrid tries the plans in steps of a quarter of a megawatt.
func cheapestOnGrid() float64 {
	least := math.Inf(1)
	for blocks := 0.0; blocks <= 3; blocks++ {
		for p2 := 100.0; p2 <= 400; p2 += 0.25 {
			for p3 := 50.0; p3 <= 200; p3 += 0.25 {
				if p1 := 850 - 40*blocks - p2 - p3; 100 <= p1 && p1 <= 600 {
					least = min(least, cost(p1, p2, p3, blocks))
				}
			}
		}
	}
	return least
}

func TestThePlanIsWithinTheToleranceOfTheBest(t *testing.T) {
	python := os.Getenv("SLANT_TEST_PYTHON")
	if python == "" {
		t.Skip("needs SLANT_TEST_PYTHON, a Python with highspy")
	}
	formula, err := os.ReadFile("cost.txt")
	if err != nil {
		t.Fatal(err)
	}
	program := filepath.Join(t.TempDir(), "cost.lp")
	options := strings.Fields("--on p1=100:600 --on p2=100:400 --on p3=50:200 --tol 1 --side below")
	var report strings.Builder
	if cli.Run(t.Context(), append([]string{"compile", string(formula), "-o", program}, options...), nil, &report, &report) != 0 {
		t.Fatal(report.String())
	}
	printed, err := exec.CommandContext(t.Context(), python, "dispatch.py", program).CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, printed)
	}
	var p1, p2, p3, blocks, stated, floor float64
	_, err = fmt.Sscanf(string(printed), "generate %f %f %f MW, blocks bought: %f\nthat costs %f\nno plan costs less than %f",
		&p1, &p2, &p3, &blocks, &stated, &floor)
	if err != nil || math.Abs(p1+p2+p3+40*blocks-850) > 0.002 || math.Abs(cost(p1, p2, p3, blocks)-stated) > 0.05 {
		t.Fatalf("the plan misses the demand or its cost (%v):\n%s", err, printed)
	}
	const tolerance, printing = 1, 0.02
	if best := cheapestOnGrid(); floor > min(best, stated) || stated > floor+tolerance+printing {
		t.Errorf("the best plan on a grid costs %v:\n%s", best, printed)
	}
}
