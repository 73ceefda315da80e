package certificate

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/slant-nn/slant/internal/base/words"
	"github.com/slant-nn/slant/internal/formula/interval"
	"github.com/slant-nn/slant/internal/formula/taylor"
	"github.com/slant-nn/slant/internal/model"
	"github.com/slant-nn/slant/internal/model/arithmetic"
	"github.com/slant-nn/slant/internal/model/piecewise"
	"github.com/slant-nn/slant/internal/prove"
	"github.com/slant-nn/slant/internal/prove/prover"
)

// findRoom bounds each output's rounding, and asks whether the error in the reals leaves room for that everywhere.
// It need not, since Slant's own proof adds the rounding point by point.
func (s *statement) findRoom(ctx context.Context, m *model.Model, limits prove.Options) {
	tighter := s.spec.Clone()
	tighter.Tolerance, tighter.Evaluation = nil, ""
	for i, drift := range s.drifts(ctx) {
		o := &s.outputs[i]
		o.rounding, _ = strconv.ParseFloat(words.AtMost(drift, 3), 64)
		left := o.tolerance - o.rounding
		if s.spec.Side != "" && !s.spec.OfTable() {
			sign := map[string]string{"above": "+", "below": "-"}[s.spec.Side]
			tighter.Formulas[i], left = fmt.Sprintf("(%s) %s %v", tighter.Formulas[i], sign, o.rounding), left-o.rounding
		}
		tighter.Tolerance = append(tighter.Tolerance, math.Nextafter(left-s.spec.Relative*o.rounding, math.Inf(-1)))
	}
	if !(slices.Min(tighter.Tolerance) > 0) || s.spec.Side != "" && s.spec.OfTable() {
		return
	}
	bare := model.Model{Network: m.Network, Claim: &model.Claim{Spec: tighter}}
	limits.Arithmetic, limits.Progress = arithmetic.Real, nil
	_, err := prove.Verify(ctx, &bare, prove.Spec{}, limits)
	for i := range s.outputs {
		s.outputs[i].room = err == nil
	}
}

// drifts bounds how far rounding moves each output.
func (s *statement) drifts(ctx context.Context) []float64 {
	kind, drifts := arithmetic.Floating, make([]float64, len(s.outputs))
	lines, isTable := piecewise.All(s.chain)
	if s.spec.Evaluation == model.ByLookup {
		kind = arithmetic.Lookup
	}
	dense, err := s.chain.Graph().Densified()
	if err != nil {
		return slices.Repeat([]float64{math.Inf(1)}, len(drifts))
	}
	encloser := prover.NewEncloser(ctx, dense, taylor.NewSpace(len(s.sides), 2), arithmetic.Floating)
	var cover func(box []interval.Interval, halvings int)
	cover = func(box []interval.Interval, halvings int) {
		switch {
		case halvings > 0:
			for _, half := range halves(box, halvings%len(box)) {
				cover(half, halvings-1)
			}
		case isTable:
			for i, line := range lines {
				drifts[i] = max(drifts[i], line.In(kind).Rounding(box[0]))
			}
		default:
			for i, enclosure := range encloser.Over(box...) {
				drifts[i] = max(drifts[i], enclosure.Drift)
			}
		}
	}
	cover(s.box(), 10)
	return drifts
}

func halves(box []interval.Interval, input int) [2][]interval.Interval {
	lower, upper := slices.Clone(box), slices.Clone(box)
	lower[input].Hi, upper[input].Lo = box[input].Mid(), box[input].Mid()
	return [2][]interval.Interval{lower, upper}
}
