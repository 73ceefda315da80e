package cli

import "testing"

func TestATableOfKnotsHoldsItsEnds(t *testing.T) {
	runSteps(t, map[string]string{"k.csv": "x,y\n0,0\n1,2\n3,1\n", "far.csv": "x\n5\n6\n"}, []step{
		{"show k.csv", exitDone, []string{"knots      x from 0 to 3, and level beyond"}},
		{"eval k.csv far.csv", exitDone, []string{
			"holds its end value: x is 5, and its knots run from 0 to 3", "held an end value on 2 rows",
		}},
	})
}
