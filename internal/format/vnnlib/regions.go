package vnnlib

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/slant-nn/slant/internal/formula/interval"
	"github.com/slant-nn/slant/internal/model/property"
)

var errExpansion = fmt.Errorf(
	"with every \"or\" multiplied out, the property has more than %d comparisons, which is the limit", maxExpansion)

// factor returns the atoms that a condition always asks for, and the choices that it leaves.
func (c *condition) factor(atoms []*atom, choices []*condition) ([]*atom, []*condition) {
	switch {
	case c.atom != nil:
		return append(atoms, c.atom), choices
	case c.any && len(c.parts) != 1:
		return atoms, append(choices, c)
	}
	for i := range c.parts {
		atoms, choices = c.parts[i].factor(atoms, choices)
	}
	return atoms, choices
}

// expand returns the ways to meet some atoms and every choice: their disjunctive normal form.
// What it makes is taken from a budget.
func expand(atoms []*atom, choices []*condition, budget *int) ([][]*atom, error) {
	ways := [][]*atom{atoms}
	for _, choice := range choices {
		var longer [][]*atom
		for i := range choice.parts {
			own, inner := choice.parts[i].factor(nil, nil)
			endings, err := expand(own, inner, budget)
			if err != nil {
				return nil, err
			}
			for _, way := range ways {
				for _, ending := range endings {
					if *budget -= 1 + len(way) + len(ending); *budget < 0 {
						return nil, errExpansion
					}
					longer = append(longer, slices.Concat(way, ending))
				}
			}
		}
		ways = longer
	}
	return ways, nil
}

// regions gathers the ways to be unsafe by their boxes.
func (r *reader) regions() (*property.Property, error) {
	always, choices := (&condition{parts: r.asserted}).factor(nil, nil)
	ways, err := expand(nil, choices, new(4*maxExpansion))
	if err != nil {
		return nil, err
	}
	p, size := &property.Property{Inputs: r.inputs, Outputs: r.outputs}, 0
	sharedBounds, shared := part(always)
	sharedEnds := tighten(make([][2]*atom, r.inputs), sharedBounds)
	places := map[string]int{} // of the region of some bounds, or -1 if no point meets them
	empty := errors.New("the assertions contradict each other, so the property says nothing of any network")
	for _, way := range ways {
		bounds, constraints := part(way)
		slices.SortFunc(bounds, func(a, b *atom) int { return a.id - b.id })
		var key []byte
		for _, bound := range bounds {
			key = binary.AppendUvarint(key, uint64(bound.id))
		}
		place, known := places[string(key)]
		if !known {
			box, conflict, err := boxOf(tighten(slices.Clone(sharedEnds), bounds))
			if err != nil {
				return nil, err
			}
			if place, size, empty = -1, size+r.inputs, cmp.Or(conflict, empty); conflict == nil {
				place, p.Regions = len(p.Regions), append(p.Regions, property.Region{Box: box})
			}
			places[string(key)] = place
		}
		if size += 1 + len(shared) + len(constraints); size > maxExpansion {
			return nil, errExpansion
		}
		if place >= 0 {
			p.Regions[place].Cases = append(p.Regions[place].Cases, slices.Concat(shared, constraints))
		}
	}
	if len(p.Regions) == 0 {
		return nil, empty
	}
	return p, nil
}

func part(atoms []*atom) (bounds []*atom, constraints []property.Constraint) {
	for _, a := range atoms {
		if a.end != nil {
			bounds = append(bounds, a)
		} else {
			constraints = append(constraints, a.Constraint)
		}
	}
	return bounds, constraints
}

// tighten keeps the tightest lower and upper bound of each input.
func tighten(ends [][2]*atom, bounds []*atom) [][2]*atom {
	for _, a := range bounds {
		kept, inward := &ends[a.input][0], 1
		if a.upper {
			kept, inward = &ends[a.input][1], -1
		}
		if *kept == nil {
			*kept = a
		} else if order := a.end.Cmp((*kept).end); order == inward || order == 0 && a.Strict {
			*kept = a
		}
	}
	return ends
}

// boxOf returns the box between some ends, or the conflict that leaves it empty.
func boxOf(ends [][2]*atom) (box []property.Side, conflict, err error) {
	box = make([]property.Side, len(ends))
	for i, pair := range ends {
		low, high, v := pair[0], pair[1], variable{index: i}
		if low == nil || high == nil {
			which := map[bool]string{true: "lower", false: "upper"}[low == nil]
			err = cmp.Or(err, fmt.Errorf("%s has no %s bound, and every input needs both", v, which))
			continue
		}
		if order := low.end.Cmp(high.end); order > 0 || order == 0 && (low.Strict || high.Strict) {
			return nil, fmt.Errorf("no value of %s lies between its lower bound on line %d and its upper bound on line %d",
				v, low.line, high.line), nil
		}
		box[i] = sideOf(low, high)
	}
	return box, nil, err
}

func sideOf(low, high *atom) property.Side {
	from, to := interval.FromRat(low.end), interval.FromRat(high.end)
	inner := interval.Interval{Lo: from.Hi, Hi: to.Lo}
	if low.Strict && from.IsPoint() {
		inner.Lo = interval.Next(inner.Lo)
	}
	if high.Strict && to.IsPoint() {
		inner.Hi = interval.Prev(inner.Hi)
	}
	if inner.Lo > inner.Hi {
		nearest, _ := low.end.Float64()
		inner = interval.Point(nearest)
	}
	return property.Side{Outer: from.Hull(to), Inner: inner}
}
