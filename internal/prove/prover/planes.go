package prover

import (
	"context"
	"math"

	"github.com/slant-nn/slant/internal/formula/interval"
	"github.com/slant-nn/slant/internal/formula/taylor"
	"github.com/slant-nn/slant/internal/prove/linear/guess"
	"github.com/slant-nn/slant/internal/prove/linear/relax"
)

// planes sketches a deep piecewise-linear network: linear bounds put its output, as any runtime computes it,
// between two planes.
type planes struct {
	*relax.Bounder
	space  *taylor.Space
	rows   []relax.Row // the output, and minus the output
	nested []*nestedBox
	x      taylor.Model
}

// nestedBox hands its units' ranges down to the boxes in it, which work out again only those of switching ReLUs.
type nestedBox struct {
	relax.Piece
	rounding float64 // about how much of the planes' distance is due to it
}

func newPlanes(net *relax.Network, output int, space *taylor.Space) *planes {
	p := &planes{Bounder: net.Bounder(), space: space, x: space.New()}
	for _, sign := range signs {
		row := relax.Row{Outputs: make([]float64, net.Last().Width)}
		row.Outputs[output] = sign
		p.rows = append(p.rows, row)
	}
	return p
}

func (p *planes) add(ctx context.Context, l *local, box []interval.Interval, level int) bool {
	const thoroughEvery = 8 // levels, for new allowances for rounding
	if level == len(p.nested) {
		p.nested = append(p.nested, &nestedBox{})
	}
	own, effort := p.nested[level], relax.Brisk
	if level == 0 {
		own.Reset(p.Net, box)
	} else {
		own.Copy(&p.nested[level-1].Piece)
		own.rounding = p.nested[level-1].rounding
		copy(own.Ranges, box)
	}
	if level%thoroughEvery == 0 {
		effort = relax.Thorough
	}
	if p.Work = 0; p.Enter(ctx, &own.Piece, effort) != relax.Relaxed {
		return false
	}
	below := p.Below(p.rows)
	if effort == relax.Thorough {
		own.rounding = p.Slack()
	}
	if math.IsInf(below[0].Constant, -1) || math.IsInf(below[1].Constant, -1) || !(own.rounding <= math.MaxFloat64) {
		return false
	}
	// The output lies from A to -B, so within (-B - A)/2 of (A - B)/2. What is called rounding comes off that spread.
	l.rounding = own.rounding
	l.spread.Constant(interval.Point(-own.rounding))
	a, b := interval.Point(below[0].Constant).Scale(0.5), interval.Point(below[1].Constant).Scale(0.5)
	p.x.Constant(a.Sub(b))
	p.space.Accumulate(&l.smooth, 1, &p.x)
	p.x.Constant(a.Add(b))
	p.space.Accumulate(&l.spread, -1, &p.x)
	for v, side := range box {
		p.space.Variable(&p.x, v, side)
		a, b := interval.Point(below[0].Slopes[v]).Scale(0.5), interval.Point(below[1].Slopes[v]).Scale(0.5)
		p.addMultiple(&l.smooth, a.Sub(b))
		p.addMultiple(&l.spread, a.Add(b).Neg())
	}
	return true
}

// addMultiple adds a multiple of x to a model.
func (p *planes) addMultiple(m *taylor.Model, factor interval.Interval) {
	centre, radius := factor.Ball()
	p.space.Accumulate(m, centre, &p.x)
	doubt := interval.MulUp(radius, p.x.Range.Mag())
	m.Rem, m.Range = interval.AddUp(m.Rem, doubt), m.Range.Add(interval.Around(0, doubt))
}

// spent is true of a few switching ReLUs, which Taylor models can keep exact.
func (p *planes) spent() bool { return len(p.Bent) <= 4 }

func (p *planes) blame(scores []float64) {
	for lane := range p.rows {
		guess.Blame(p.Bounder, lane, scores)
	}
}

func (p *planes) cost() int { return 10 + p.Work/1024 }
