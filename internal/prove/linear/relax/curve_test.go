package relax

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/slant-nn/slant/internal/compute/oracle"
	"github.com/slant-nn/slant/internal/model/arithmetic"
	"github.com/slant-nn/slant/internal/model/network"
)

func TestLinesHoldEveryActivation(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	b := &Bounder{Frame: &Frame{}, Net: &Network{arithmetic: arithmetic.Real.In(network.Float64)}}
	b.curves = map[network.Activation]*curve{}
	for _, text := range append(oracle.Calls(),
		"step", "silu", "floor(x)", "x - floor(x)", "if(x < 0, 1, x)", "if(x <= 1, x^2, -1)", "if(x > 0, x, exp(x) - 1)",
		"sqrt(abs(x))", "x*min(max(x + 3, 0), 6)/6", "exp(-10000*(x - 0.3)^2)", "sin(100*x)", "1/x", "x/(1 + abs(x))",
	) {
		activation, err := network.ParseActivation(text)
		if err != nil {
			t.Fatal(err)
		}
		for range oracle.Trials(20) {
			c, z := b.curve(activation), oracle.RandomCell(r)
			if !c.computed(z).Range.Bounded() {
				continue
			}
			lines := c.around(z)
			for range 30 {
				x := min(max(oracle.Pick(r, 0, 0.3, 1, oracle.RandomPoint(r, z), z.Along(r.Float64())), z.Lo), z.Hi)
				y := activation.Apply(x)
				room := 1e-12 * (1 + math.Abs(y) + math.Abs(lines[0].Slope*x))
				if !(lines[0].Slope*x+lines[0].Offset <= y+room && y-room <= lines[1].Slope*x+lines[1].Offset) {
					t.Fatalf("%s is %v at %v, outside its lines %v on %v", text, y, x, lines, z)
				}
			}
		}
	}
}
