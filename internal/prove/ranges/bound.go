package ranges

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/slant-nn/slant/internal/formula/interval"
	"github.com/slant-nn/slant/internal/model/network"
)

// Work is counted in terms substituted, so the ranges do not depend on the machine.
const (
	workBudget  = 400_000_000 // shared by all sums: about a second
	featureWork = 60          // following one hinge in rigorous arithmetic

	maxSplitInputs = 8 // past this, a few cuts narrow nothing
	maxCells       = 256
	sampleCount    = 32
)

// bounder grows a graph, and proves the range of each node as it is added.
type bounder struct {
	*Graph
	substitution
	sizes   []float64              // of each feature: its largest absolute value
	depths  []int                  // of each node: 0 for an input
	samples [][sampleCount]float64 // of each node, at some points of the box; they only steer
	whole   []interval.Interval    // each node's range
	cells   [][]interval.Interval  // and its range on each part of the box

	work, sumsLeft int
}

func newBounder(net *network.Graph, box []interval.Interval) *bounder {
	b := &bounder{Graph: &Graph{Inputs: len(box)}, work: workBudget}
	random := rand.New(rand.NewPCG(1, 1))
	for _, side := range box {
		// Extremes tend to lie at corners, or at the centre.
		points := [sampleCount]float64{side.Mid()}
		for i := 1; i < sampleCount; i++ {
			if points[i] = side.Along(float64(random.IntN(3)) / 2); i%2 == 0 {
				points[i] = side.Along(random.Float64())
			}
		}
		b.append(Node{Range: side}, 0, points)
	}
	passWork := 0 // of one substitution through the whole network
	for i, node := range net.Nodes {
		_, outputs := node.Operator.Widths()
		if l, is := node.Operator.(*network.Layer); is {
			passWork += len(l.Weights)
		}
		if passWork += featureWork * outputs; i > 0 {
			b.sumsLeft += outputs
		}
	}
	if len(box) <= maxSplitInputs {
		b.cells = split(box, min(workBudget/4/passWork/max(b.sumsLeft, 1), maxCells))
	}
	return b
}

// split halves the inputs in turn, into at most so many cells. It gives none in place of one.
func split(box []interval.Interval, most int) [][]interval.Interval {
	if most < 2 {
		return nil
	}
	cells := [][]interval.Interval{slices.Clone(box)}
	for cut := 0; 2*len(cells) <= most; cut++ {
		input := cut % len(box)
		for _, cell := range cells {
			other, middle := slices.Clone(cell), cell[input].Mid()
			cell[input].Hi, other[input].Lo = middle, middle
			cells = append(cells, other)
		}
	}
	return cells
}

func (b *bounder) append(node Node, depth int, samples [sampleCount]float64) {
	b.Nodes, b.whole = append(b.Nodes, node), append(b.whole, node.Range)
	b.depths, b.samples = append(b.depths, depth), append(b.samples, samples)
	b.pending = append(b.pending, nil)
	if depth == len(b.waiting) {
		b.waiting = append(b.waiting, nil)
	}
}

func (b *bounder) addFeature(f Feature) int {
	b.Features, b.sizes = append(b.Features, f), append(b.sizes, f.Over(b.whole[f.Node]).Mag())
	b.factors, b.touched = append(b.factors, 0), append(b.touched, false)
	return len(b.Features) - 1
}

func (b *bounder) addNode(terms []Term) {
	samples := b.sample(terms)
	span, parts := b.bound(terms, &samples, b.cells)
	for i, part := range parts {
		b.cells[i] = append(b.cells[i], part.Meet(span))
	}
	b.append(Node{terms, span}, b.depth(terms), samples)
}

func (b *bounder) boundOutput(terms []Term) interval.Interval {
	samples, cells := b.sample(terms), b.cells
	if b.depth(terms) == 1 {
		cells = nil
	}
	span, _ := b.bound(terms, &samples, cells)
	return span
}

func (b *bounder) depth(terms []Term) (depth int) {
	for _, term := range terms {
		depth = max(depth, b.depths[b.Features[term.Feature].Node])
	}
	return depth + 1
}

func (b *bounder) sample(terms []Term) (sums [sampleCount]float64) {
	for _, term := range terms {
		f := b.Features[term.Feature]
		for i, t := range &b.samples[f.Node] {
			sums[i] += float64(term.Weight * f.at(t))
		}
	}
	return sums
}

// bound encloses a sum on the box, and on each of some cells.
func (b *bounder) bound(
	terms []Term, samples *[sampleCount]float64, cells [][]interval.Interval,
) (span interval.Interval, parts []interval.Interval) {
	// A sum of piecewise-linear functions in the inputs needs no substitution: its plain range is exact.
	share := 0
	if b.depth(terms) > 1 {
		share = max(b.work, 0) / max(b.sumsLeft, 1) / (2*len(cells) + 4)
		b.sumsLeft--
	}
	on := func(cell []interval.Interval, guides ...[2]int) interval.Interval {
		span := b.plain(terms, cell)
		if share < featureWork*len(terms) {
			return span
		}
		for _, guide := range guides {
			span.Lo = max(span.Lo, b.least(terms, 1, cell, guide[0], share))
			span.Hi = min(span.Hi, -b.least(terms, -1, cell, guide[1], share))
		}
		return span
	}
	lowest, highest := 0, 0
	for i, value := range samples {
		if value < samples[lowest] {
			lowest = i
		}
		if value > samples[highest] {
			highest = i
		}
	}
	middle := [2]int{noSample, noSample}
	span = on(b.whole, middle, [2]int{lowest, highest})
	if len(cells) == 0 {
		return span, nil
	}
	hull := interval.Interval{Lo: math.Inf(1), Hi: math.Inf(-1)}
	for _, cell := range cells {
		part := on(cell, middle)
		parts, hull = append(parts, part), hull.Hull(part)
	}
	return span.Meet(hull), parts
}

// plain adds the exact ranges of the piecewise-linear functions that make up a sum.
func (b *bounder) plain(terms []Term, cell []interval.Interval) (span interval.Interval) {
	for node, line := range b.ByNode(terms) {
		if len(line) == 1 {
			span = span.Add(b.Features[line[0].Feature].Over(cell[node]).Scale(line[0].Weight))
			continue
		}
		corners := b.follow(line, cell[node])
		hull := corners[0].value
		for _, c := range corners {
			hull = hull.Hull(c.value)
		}
		span = span.Add(hull)
	}
	return span
}
