package prover_test

import (
	"testing"

	"github.com/slant-nn/slant/internal/prove/prover"
)

func TestDefineProblemSeesPolesAtAnEndThatMoved(t *testing.T) {
	for _, c := range []struct {
		texts   []string
		defined bool
	}{
		{[]string{"sqrt(sin(x))*y", "log(y)"}, true},
		{[]string{"sqrt(sin(x))", "log(sin(x))"}, false},
		{[]string{"log(sqrt(sin(x)))+y"}, false},
		{[]string{"log(y*sqrt(sin(x)))"}, false},
	} {
		problem := prover.Problem{Box: []prover.Domain{between(t, "1", "pi"), between(t, "1", "2")}}
		for _, text := range c.texts {
			f, err := scopeOf(t, "x", "y").Target(text, nil)
			if err != nil {
				t.Fatal(err)
			}
			problem.Formulas = append(problem.Formulas, f)
		}
		if _, err := prover.DefineProblem(t.Context(), problem); (err == nil) != c.defined {
			t.Errorf("%v: the error is %v", c.texts, err)
		}
	}
}
