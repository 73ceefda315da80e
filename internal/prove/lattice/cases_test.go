package lattice

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/slant-nn/slant/internal/compute/oracle"
	"github.com/slant-nn/slant/internal/formula/interval"
	"github.com/slant-nn/slant/internal/formula/taylor"
	"github.com/slant-nn/slant/internal/model/integer"
)

// The cases cover a cell, and in each the peak of a value is above it wherever the assumptions hold.
func TestCasesCoverACellAndBoundItsValues(t *testing.T) {
	r, sharpened := rand.New(rand.NewPCG(5, 5)), 0
	for range oracle.Trials(2500) {
		p, cell := randomCase(t, r)
		if safe, _ := Safe(t.Context(), p); !safe || len(cell) == 1 {
			continue
		}
		steps, _, _ := p.Steps()
		space, box := taylor.NewSpace(2, 3), []interval.Interval{steps[0].Over(cell[0]), steps[1].Over(cell[1])}
		m, f, place := newModeller(p, space), space.New(), make([]float64, 2)
		var points [][]int64
		for at := range cell.All {
			values, _ := oracle.RunProgram(p, at)
			points = append(points, values)
		}
		covered := make([]bool, len(points))
		all := m.inCases(cell, func() bool {
			if !m.expand(cell, box, steps) {
				return false
			}
			peaks := make([][2]float64, len(p.Ops))
			for i := range p.Ops {
				space.Neg(&f, &m.models[i])
				peaks[i][0] = -m.peak(&f, place)
				space.Copy(&f, &m.models[i])
				if peaks[i][1] = m.peak(&f, place); peaks[i][1] < space.Peak(&m.models[i], place)-1 {
					sharpened++
				}
			}
			for k, values := range points {
				if slices.ContainsFunc(m.assumed, func(a assumption) bool {
					return a.sign > 0 && values[a.value] < a.limit || a.sign < 0 && values[a.value] > a.limit
				}) {
					continue
				}
				covered[k] = true
				for i, value := range values {
					if !m.spans[i].Holds(integer.Range{Low: value, High: value}) ||
						!(peaks[i][0] <= float64(value) && float64(value) <= peaks[i][1]) {
						t.Fatalf("%+v assuming %v: value %d is %d, outside %v or %v",
							p, m.assumed, i, value, m.spans[i], peaks[i])
					}
				}
			}
			return true
		})
		if all && slices.Contains(covered, false) {
			t.Fatalf("%+v: no case has some point", p)
		}
	}
	if sharpened < 20 {
		t.Errorf("the assumptions lowered only %d peaks", sharpened)
	}
}
