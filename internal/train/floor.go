package train

import (
	"cmp"
	"math"
	"slices"
)

// Floor is the least worst error that any function has on a table, because rows with the same inputs differ.
type Floor struct {
	Error float64
	Row   int // one of the rows that set it
}

// Floors returns the floor of each target, never above its true value.
func Floors(t *Table) []Floor {
	inputs := func(row int32) []float64 { return t.X[int(row)*t.Inputs:][:t.Inputs] }
	order, floors := allRows(t), make([]Floor, t.Targets)
	slices.SortFunc(order, func(a, b int32) int { return cmp.Or(slices.Compare(inputs(a), inputs(b)), cmp.Compare(a, b)) })
	for first, end := 0, 1; first < len(order); first, end = end, end+1 {
		for end < len(order) && slices.Equal(inputs(order[first]), inputs(order[end])) {
			end++
		}
		for j := range floors {
			low, high := math.Inf(1), math.Inf(-1)
			for _, row := range order[first:end] {
				y := t.Y[int(row)*t.Targets+j]
				low, high = min(low, y), max(high, y)
			}
			if half := math.Nextafter(high/2-low/2, 0); half > floors[j].Error {
				floors[j] = Floor{half, int(order[first])}
			}
		}
	}
	return floors
}
