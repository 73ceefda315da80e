package main

import (
	"math/rand/v2"
	"slices"
)

// flipChance is the channel's. One copy then has 90% of its bits right, and a vote of three 97.2%, which nothing can beat.
const flipChance = 0.1

// list has a row of bits for each item.
type list = [][]float64

// task poses a list of random items.
type task struct {
	name          string
	bits, longest int
	// pose returns what is shown, with a marker after each part, and the answer.
	pose func(items list, random *rand.Rand) (parts []list, answer list)
}

var tasks = []task{
	{"copy", 6, 10, func(items list, _ *rand.Rand) ([]list, list) { return []list{items}, items }},
	{"sort", 4, 6, func(items list, _ *rand.Rand) ([]list, list) {
		return []list{items}, slices.SortedFunc(slices.Values(items), slices.Compare)
	}},
	{"correct", 4, 5, func(items list, random *rand.Rand) ([]list, list) {
		return []list{send(items, random), send(items, random), send(items, random)}, items
	}},
}

func send(items list, random *rand.Rand) (received list) {
	for _, item := range items {
		item = slices.Clone(item)
		for i := range item {
			if random.Float64() < flipChance {
				item[i] = 1 - item[i]
			}
		}
		received = append(received, item)
	}
	return received
}

// draw makes a sequence. Its last input is the marker, and only the steps of the answer have a target.
func (t task) draw(length int, random *rand.Rand) (input, target list) {
	items := make(list, length)
	for i := range items {
		for range t.bits {
			items[i] = append(items[i], float64(random.IntN(2)))
		}
	}
	parts, answer := t.pose(items, random)
	for _, part := range parts {
		for _, item := range part {
			input = append(input, slices.Concat(item, []float64{0}))
		}
		input = append(input, slices.Concat(make([]float64, t.bits), []float64{1}))
	}
	silence := slices.Repeat(list{make([]float64, t.bits+1)}, len(answer))
	return slices.Concat(input, silence), slices.Concat(make(list, len(input)), answer)
}
