package formula

import (
	"math/big"
	"testing"
)

func TestOnMultiples(t *testing.T) {
	scope, err := NewScope([]string{"x", "y", "z"})
	if err != nil {
		t.Fatal(err)
	}
	for typed, want := range map[string]string{
		"x > 0": "x >= 1/10", "x < y": "x <= y - 1/20", "abs(y) > 0.3": "abs(y) >= 0.3 + 1/20", "x*y > 0": "x*y >= 1/40",
		"hypot(x, y) > 0": "hypot(x, y) >= 1/400", "x >= 0": "x >= 0",
		"z > 0": "z > 0", "sin(x) > 0": "sin(x) > 0", "sqrt(x) > 1": "sqrt(x) > 1", "x < pi": "x < pi", "1/x > 0": "1/x > 0",
	} {
		conditions, err := scope.Conditions(typed)
		if err != nil {
			t.Fatal(err)
		}
		if got := conditions[0].OnMultiples([]*big.Rat{big.NewRat(1, 10), big.NewRat(1, 4), nil}); got != want {
			t.Errorf("%s gives %s, not %s", typed, got, want)
		}
	}
}
