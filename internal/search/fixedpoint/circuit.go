package fixedpoint

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"github.com/slant-nn/slant/internal/search/dataflow"
)

// circuit is the design that follows the formulas, as their [dataflow.Graph] has them.
type circuit struct {
	*survey
	graph    dataflow.Graph // whose outputs are in steps, and aim at the centres of their windows
	products products
	form     string          // in words
	studied  int             // the spots that the rest comes from
	slacks   []float64       // the least room of each node
	spreads  []float64       // the least room of each output
	demands  map[int]*demand // of each curve that is used
}

// products is how a circuit multiplies.
type products uint8

const (
	in32Bits products = iota
	inTerms           // a constant with too many digits for that is taken apart
	in64Bits
)

// products lists the ways that a job allows, the cheapest first.
func (j *Job) products() []products {
	if j.Wide {
		return []products{in32Bits, inTerms, in64Bits}
	}
	return []products{in32Bits, inTerms}
}

// demand is how accurate a curve must be, along its argument.
type demand struct {
	ends, rooms []float64  // a stretch lies between two ends
	values      [2]float64 // the least and the greatest
	weight      float64    // its part of the tolerance
}

func (d *demand) room(x float64) float64 {
	return d.rooms[min(max(sort.SearchFloat64s(d.ends, x)-1, 0), len(d.rooms)-1)]
}

func newCircuit(s *survey, products products, byLogarithms bool) *circuit {
	formulas := s.Problem.Geometry().Formulas
	var signed []bool
	for _, side := range s.Inputs {
		signed = append(signed, side.Low < 0)
	}
	graph := dataflow.Of(formulas, signed, byLogarithms)
	if len(formulas) == 0 || graph == nil || len(s.spots) == 0 {
		return nil
	}
	c := &circuit{survey: s, graph: *graph, products: products, form: "the formula's own arithmetic"}
	values := make([]float64, len(graph.Nodes))
	if byLogarithms && slices.ContainsFunc(s.spots, func(p spot) bool {
		c.evaluate(values, p.at)
		return slices.ContainsFunc(values, func(x float64) bool { return !(math.Abs(x) < math.Inf(1)) })
	}) {
		return nil // a factor is negative
	}
	for output := range c.graph.Outputs {
		c.aim(output)
	}
	return c
}

func (c *circuit) evaluate(values []float64, at []int64) {
	for i, x := range at {
		values[i] = c.judge.InputSteps[i].Float(x)
	}
	c.graph.Evaluate(values)
}

// aim puts an output in steps, and for one side moves it to the centre of its tolerance.
func (c *circuit) aim(output int) {
	t, o, values := c.judge.Tolerances[output], c.graph.Outputs[output], make([]float64, len(c.graph.Nodes))
	low, high := 0.0, 0.0
	for _, p := range c.spots {
		if c.evaluate(values, p.at); !math.IsNaN(o.Of(values)) {
			low, high = min(low, o.Of(values)), max(high, o.Of(values))
		}
	}
	side := float64(t.Side) / 2
	switch {
	case side*t.Relative == 0:
	case low >= 0 || high <= 0:
		o = o.Times(1+side*t.Relative*math.Copysign(1, high+low), 0)
	default:
		n := len(c.graph.Nodes)
		size := dataflow.Operand{Node: n, Scale: side * t.Relative}
		c.graph.Nodes = append(c.graph.Nodes, dataflow.Node{Kind: dataflow.Abs, Operands: []dataflow.Operand{o}},
			dataflow.Node{Kind: dataflow.Sum, Operands: []dataflow.Operand{o, size}})
		o = dataflow.Operand{Node: n + 1, Scale: 1}
	}
	c.graph.Outputs[output] = o.Times(1, side*t.Absolute).Times(1/c.judge.OutputSteps[output].Mid(), 0)
}

// use is a curve's argument and value at a spot, and the room that it has there.
type use struct {
	x, y, room float64
	at         []int64
}

// uses sorts those of each curve by their arguments, and finds the slacks on the way.
func (c *circuit) uses() map[int][]use {
	nodes := c.graph.Nodes
	values, rooms, outputs := make([]float64, len(nodes)), make([]float64, len(nodes)), make([]float64, len(c.plain))
	c.slacks, c.spreads = slices.Repeat([]float64{1e100}, len(nodes)), slices.Repeat([]float64{1e100}, len(outputs))
	all := map[int][]use{}
	for _, p := range c.spots {
		for output, w := range p.windows {
			outputs[output], c.spreads[output] = w.room(), min(c.spreads[output], w.room())
		}
		c.evaluate(values, p.at)
		c.graph.Rooms(rooms, values, outputs)
		for i, room := range rooms {
			if room < c.slacks[i] {
				c.slacks[i] = room
			}
			if nodes[i].Kind == dataflow.Curve && room < math.Inf(1) && math.Abs(values[i]) < math.Inf(1) {
				all[i] = append(all[i], use{nodes[i].Operands[0].Of(values), values[i], room, p.at})
			}
		}
	}
	for _, list := range all {
		slices.SortFunc(list, func(a, b use) int { return cmp.Compare(a.x, b.x) })
	}
	return all
}

// climb adds the spot near another at which a node goes furthest one way, since a sample misses such points.
func (c *circuit) climb(node int, sign float64, from []int64) {
	values, at := make([]float64, len(c.graph.Nodes)), slices.Clone(from)
	c.evaluate(values, at)
	best := sign * values[node]
	for stride := int64(1 << 30); stride > 0; stride /= 2 {
		for move := range 4 * len(at) {
			i := move % len(at)
			was := at[i]
			at[i] = min(max(was+stride*int64(move/len(at)%2*2-1), c.Inputs[i].Low), c.Inputs[i].High)
			if c.evaluate(values, at); sign*values[node] > best && !c.window(0, at).free() {
				best = sign * values[node]
			} else {
				at[i] = was
			}
		}
	}
	c.add(at)
}

func (c *circuit) study() {
	const stretches = 96
	all := c.uses()
	if c.demands == nil {
		for i, node := range c.graph.Nodes {
			if list := all[i]; list != nil {
				c.climb(node.Operands[0].Node, -1, list[0].at)
				c.climb(node.Operands[0].Node, 1, list[len(list)-1].at)
			}
		}
		all = c.uses()
	}
	c.studied, c.demands = len(c.spots), map[int]*demand{}
	total := 0.0
	for i := range c.graph.Nodes {
		list := all[i]
		if list == nil {
			continue
		}
		d := &demand{ends: []float64{list[0].x}, values: [2]float64{list[0].y, list[0].y}}
		// Each stretch has the least room of all uses in it, those at both its ends included.
		for first, last := 0, -1; last < len(list)-1; {
			last = min(last+1+len(list)/stretches, len(list)-1)
			end := list[last].x
			last = sort.Search(len(list), func(k int) bool { return list[k].x > end }) - 1
			room := math.Inf(1)
			for _, u := range list[first : last+1] {
				room, d.values = min(room, u.room), [2]float64{min(d.values[0], u.y), max(d.values[1], u.y)}
			}
			d.ends, d.rooms = append(d.ends, end), append(d.rooms, room)
			first = sort.Search(len(list), func(k int) bool { return list[k].x >= end })
		}
		d.weight = weight(c.graph.Nodes[i].At, d)
		c.demands[i], total = d, total+d.weight
	}
	for _, d := range c.demands {
		d.weight /= total
	}
}

// weight is a curve's due part of the tolerance: the power 2/3 of its pieces makes the least of them in all.
func weight(f func(float64) float64, d *demand) float64 {
	pieces := 3.0
	for k, room := range d.rooms {
		a, b := d.ends[k], d.ends[k+1]
		if bend := math.Sqrt(math.Abs((f(a)+f(b))/2-f((a+b)/2)) / room); bend < math.Inf(1) {
			pieces += bend
		}
	}
	return math.Pow(pieces, 2.0/3)
}
