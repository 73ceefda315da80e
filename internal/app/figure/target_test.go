package figure

import (
	"slices"
	"testing"

	"github.com/slant-nn/slant"
)

func TestAStrictConditionLeavesOutItsEdgeInIntegersAlone(t *testing.T) {
	for _, integers := range []*slant.Integers{nil, {}} {
		report := slant.Report{
			Formulas: []string{"x"}, Domain: []slant.Range{{Name: "x", Low: "0", High: "9"}},
			Where: []string{"1 <= x < 3"}, Integers: integers,
		}
		target, err := targetOf(&report, 1, 1)
		if err != nil {
			t.Fatal(err)
		}
		if got := target.excluded([]float64{0, 1, 2, 3}, 1); !slices.Equal(got, []bool{true, false, false, integers != nil}) {
			t.Errorf("with %v, it leaves out %v", integers, got)
		}
	}
}
