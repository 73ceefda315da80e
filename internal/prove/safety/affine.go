package safety

import (
	"math"

	"github.com/slant-nn/slant/internal/formula/interval"
	"github.com/slant-nn/slant/internal/formula/taylor"
	"github.com/slant-nn/slant/internal/model/network"
)

// affine is a value in affine arithmetic. At each point of a box it lies in span, and within slack of
// c[0] + Σ c[k]·ε[k], where each ε is a number from -1 to 1 that all values share.
type affine struct {
	c     []float64
	slack float64
	span  interval.Interval

	// While terms are added, size is the sum of their sizes. Once it is closed, it is Σ |c[k]|, rounded to nearest.
	size, terms float64
}

// set starts a sum with a number that lies in x.
func (a *affine) set(x interval.Interval) {
	centre, radius := x.Lo, 0.0
	if !x.IsPoint() {
		centre, radius = x.Ball()
	}
	a.c, a.slack, a.span, a.size, a.terms = append(a.c[:0], centre), radius, x, math.Abs(centre), 0
}

func (a *affine) isZero() bool { return a.span == interval.Interval{} }

func (a *affine) lengthen(to int) { a.c = append(a.c, make([]float64, max(to-len(a.c), 0))...) }

func (a *affine) copy(b *affine) {
	a.c, a.slack, a.span, a.size, a.terms = append(a.c[:0], b.c...), b.slack, b.span, b.size, b.terms
}

// add adds a closed value, times a number that lies in factor at each point.
func (a *affine) add(factor interval.Interval, b *affine) {
	if b.isZero() {
		return
	}
	centre, radius := factor.Lo, 0.0
	if factor.IsPoint() {
		a.span = a.span.Add(b.span.Scale(centre))
	} else {
		centre, radius = factor.Ball()
		a.span = a.span.Add(b.span.Mul(factor))
	}
	a.lengthen(len(b.c))
	into := a.c[:len(b.c)]
	for k, c := range b.c {
		into[k] += centre * c
	}
	a.slack += math.Abs(centre)*b.slack + radius*b.span.Mag()
	a.size, a.terms = a.size+math.Abs(centre)*b.size, a.terms+1
}

// close ends a sum that is known to lie in x. It drops terms that say less than that, and any NaN with them.
func (a *affine) close(x interval.Interval) {
	a.slack = interval.Pad(a.slack + network.Float64.Gamma(a.terms+1)*a.size)
	spread := taylor.SumAbs(a.c[1:])
	own := interval.Around(a.c[0], interval.Pad(spread+a.slack))
	if a.span, a.size, a.terms = a.span.Meet(x).Meet(own), math.Abs(a.c[0])+spread, 0; !own.Bounded() ||
		a.slack >= a.span.Hi/2-a.span.Lo/2 {
		a.set(a.span)
	}
}

// shifted makes a the closed value b - by.
func (a *affine) shifted(b *affine, by float64) {
	a.set(interval.Point(-by))
	a.add(interval.Point(1), b)
	a.close(interval.Entire())
}

// product makes a the closed value x·y, as c·y + y·(x - c). The spare is overwritten.
func (a *affine) product(x, y, spare *affine) {
	if x.span == interval.Point(1) {
		a.copy(y)
		return
	}
	spare.shifted(x, x.c[0])
	a.set(interval.Interval{})
	a.add(interval.Point(x.c[0]), y)
	a.add(y.span, spare)
	a.close(x.span.Mul(y.span))
}

// symbols hands out the ε.
type symbols struct{ used, most int }

// name makes a closed value's slack an ε of its own, so that it can cancel further on.
func (s *symbols) name(a *affine) {
	if s.used < s.most && a.slack > 0x1p-36*a.size+0x1p-900 && a.slack <= math.MaxFloat64 {
		s.used++
		a.c = append(append(a.c, make([]float64, s.used-len(a.c))...), a.slack)
		a.size, a.slack = a.size+a.slack, 0
	}
}
