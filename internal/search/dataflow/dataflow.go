// Package dataflow restates formulas as what a processor without floating point does well: sums, products and
// choices, with a function of one number, a curve, for all the rest. So hypot(x, y) is a curve of x·x + y·y.
package dataflow

import "math"

// Kind is what a node does with its operands.
type Kind uint8

// The kinds.
const (
	Input   Kind = iota
	Sum          // of any number
	Product      // of two
	Abs
	Min
	Max
	Select // the second where the first is negative, and otherwise the third
	Curve  // of one, whose Scale is 1 and whose Offset is 0
)

// Operand is Scale·node + Offset. A constant has no Scale.
type Operand struct {
	Node          int
	Scale, Offset float64
}

// Of is its value, given those of the nodes.
func (o Operand) Of(values []float64) float64 {
	if o.Scale == 0 {
		return o.Offset
	}
	return o.Scale*values[o.Node] + o.Offset
}

// Times returns scale·o + offset.
func (o Operand) Times(scale, offset float64) Operand {
	return Operand{o.Node, o.Scale * scale, o.Offset*scale + offset}
}

// Node reads only earlier ones. The first nodes are the inputs.
type Node struct {
	Kind     Kind
	Operands []Operand
	At       func(float64) float64 // of a curve; it may be NaN
}

// Graph gives some outputs.
type Graph struct {
	Nodes   []Node
	Outputs []Operand
}

// Evaluate fills in the values of the nodes, given those of the inputs.
func (g *Graph) Evaluate(values []float64) {
	for i, node := range g.Nodes {
		of := func(k int) float64 { return node.Operands[k].Of(values) }
		switch node.Kind {
		case Input:
		case Sum:
			values[i] = 0
			for k := range node.Operands {
				values[i] += of(k)
			}
		case Product:
			values[i] = of(0) * of(1)
		case Abs:
			values[i] = math.Abs(of(0))
		case Min:
			values[i] = min(of(0), of(1))
		case Max:
			values[i] = max(of(0), of(1))
		case Select:
			values[i] = of(chosen(of(0)))
		case Curve:
			values[i] = node.At(of(0))
		}
	}
}

func chosen(test float64) int {
	if test < 0 {
		return 1
	}
	return 2
}

// Rooms finds, at one point, about how far each node alone may move before an output moves by more than its own room.
// That is infinite for a node that is not used there.
func (g *Graph) Rooms(rooms, values, outputRooms []float64) {
	for i := range rooms {
		rooms[i] = math.Inf(1)
	}
	allow := func(o Operand, room float64) {
		if o.Scale != 0 && room >= 0 { // the effects by several paths add up
			rooms[o.Node] = 1 / (1/rooms[o.Node] + math.Abs(o.Scale)/min(room, 1e200))
		}
	}
	for i, output := range g.Outputs {
		allow(output, outputRooms[i])
	}
	for i := len(g.Nodes) - 1; i >= 0; i-- {
		node, room := &g.Nodes[i], rooms[i]
		if math.IsInf(room, 1) {
			continue
		}
		of := func(k int) float64 { return node.Operands[k].Of(values) }
		switch node.Kind {
		case Product:
			allow(node.Operands[0], room/math.Abs(of(1)))
			allow(node.Operands[1], room/math.Abs(of(0)))
		case Min, Max:
			for k, operand := range node.Operands {
				allow(operand, room+math.Abs(of(k)-values[i]))
			}
		case Select:
			allow(node.Operands[chosen(of(0))], room)
			if !(math.Abs(of(1)-of(2)) <= room/2) { // or it matters little which is taken
				allow(node.Operands[0], math.Abs(of(0)))
			} else {
				allow(node.Operands[0], math.MaxFloat64)
			}
		case Curve:
			allow(node.Operands[0], reach(node.At, of(0), room))
		default:
			for _, operand := range node.Operands {
				allow(operand, room)
			}
		}
	}
}

// reach is about how far x may move before f does by more than room. A finite step copes with sqrt at 0.
func reach(f func(float64) float64, x, room float64) float64 {
	y, step := f(x), max(math.Abs(x), 1)/2
	for range 60 {
		change := 0.0
		for _, moved := range [2]float64{f(x - step), f(x + step)} {
			if d := math.Abs(moved - y); d > change {
				change = d
			}
		}
		if change <= room {
			break
		}
		step *= min(max(room/change, 1.0/64), 0.7)
	}
	return step
}
