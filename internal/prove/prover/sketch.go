package prover

import (
	"context"
	"math"

	"github.com/slant-nn/slant/internal/formula/interval"
	"github.com/slant-nn/slant/internal/model/arithmetic"
	"github.com/slant-nn/slant/internal/model/network"
	"github.com/slant-nn/slant/internal/prove/linear/relax"
)

// When a proof turns to sketches. Tests lower these.
var (
	minSketchedInputs = 4
	sketchAfter       = boxBudget / 16 // cells
	minPlaneWeights   = 8              // for each ReLU; through fewer, as in a sawtooth, a pass is quick and closer
)

// A sketcher encloses one output on a box in place of a pass. That takes far less time, and on a wide box it is closer.
type sketcher interface {
	// add adds the output to l, and reports whether it could. Past level 0, the box lies in the last one that was
	// added at the level before.
	add(ctx context.Context, l *local, box []interval.Interval, level int) bool

	// The rest are about the last box, and only steer the work.
	spent() bool            // a pass would do better
	blame(scores []float64) // adds each input's share of the blur
	cost() int              // in cells
}

// newSketcher returns nil if there is none for the network.
func newSketcher(g *gauge, kind arithmetic.Kind) sketcher {
	if len(g.problem.Box) < minSketchedInputs {
		return nil
	}
	if relaxed, err := relax.New(g.pass.net, kind); err == nil && suitsPlanes(g.pass.net, relaxed) {
		return newPlanes(relaxed, g.output, g.space)
	}
	if f := newFitted(g); f != nil {
		return f
	}
	return nil
}

// suitsPlanes reports whether all that bends in a network is ReLUs, in several well-filled layers.
func suitsPlanes(net *network.Graph, relaxed *relax.Network) bool {
	const maxLayers, maxUnits = 32, 1 << 13 // the work on a box grows with the square of the depth
	var layers, units, weights int
	for _, stage := range relaxed.Stages {
		if stage.Activation == network.ReLU {
			layers, units = layers+1, units+stage.Width
		} else if stage.Activation != network.Identity {
			return false
		}
	}
	for _, node := range net.Nodes {
		if layer, is := node.Operator.(*network.Layer); is {
			for _, weight := range layer.Weights {
				if weight != 0 {
					weights++
				}
			}
		}
	}
	return layers >= 2 && layers <= maxLayers && relaxed.Units <= maxUnits && weights >= minPlaneWeights*units
}

// visitSketch settles or splits the box at hand by a sketch. If there is none it reports false, and the task tries no more.
func (w *boxWorker) visitSketch(o open, depth int) bool {
	l := w.localAt(depth)
	if !w.expandTarget(l, w.box) {
		w.cells += 10
		return true
	}
	if !w.sketcher.add(w.ctx, l, w.box, w.level) {
		w.sketcher = nil
		return false
	}
	w.cells += max(w.sketcher.cost(), w.formulaCost)
	w.space.Confine(&l.smooth, l.smooth.Range)
	l.sketched = true
	w.level++
	w.examine(o, depth, true, 0)
	w.level--
	return true
}

// visitUnsketched leaves the box at hand, and those in it, to passes.
func (w *boxWorker) visitUnsketched(o open, depth int) {
	sketcher := w.sketcher
	w.sketcher = nil
	w.visitFresh(o, depth, math.Inf(1))
	w.sketcher = sketcher
}

// sketchSpent reports whether splitting the box at hand would no longer narrow its sketch by much.
func (w *boxWorker) sketchSpent(l *local, blur float64) bool {
	own := blur - w.targetRem
	return w.sketcher.spent() || own <= l.rounding || own <= w.targetRem/64
}
