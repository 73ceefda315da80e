package prover

import (
	"context"

	"github.com/slant-nn/slant/internal/formula/interval"
	"github.com/slant-nn/slant/internal/formula/taylor"
	"github.com/slant-nn/slant/internal/model/arithmetic"
	"github.com/slant-nn/slant/internal/model/network"
)

// Enclosure is an output on a box.
type Enclosure struct {
	taylor.Model         // in real arithmetic
	Drift        float64 // how far the computed value can be from that; infinite if either may be undefined or overflow
}

// Encloser encloses a network's outputs on boxes. Use one per goroutine.
type Encloser struct {
	pass    *pass
	outputs []Enclosure
}

// NewEncloser takes a network with no sparse layer. Soon after the context ends, it encloses every number.
func NewEncloser(ctx context.Context, net network.Net, space *taylor.Space, kind arithmetic.Kind) *Encloser {
	p := newPass(net, everyOutput, space, Options{Arithmetic: kind}.braked(ctx))
	if formsFit(net) && space.Terms(1) == 1+net.Inputs() {
		p.forms = newForms(net, space)
	}
	return &Encloser{p, make([]Enclosure, net.Outputs())}
}

// Over returns the outputs on a box. They are valid until the next call.
func (e *Encloser) Over(box ...interval.Interval) []Enclosure {
	for i, output := range e.pass.run(true, box...) {
		e.outputs[i] = Enclosure{output.Model, output.drift}
	}
	return e.outputs
}
