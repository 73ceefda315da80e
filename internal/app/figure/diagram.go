package figure

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/slant-nn/slant"
	"github.com/slant-nn/slant/internal/app/chart"
	"github.com/slant-nn/slant/internal/base/words"
)

// tier is a column of a diagram.
type tier struct {
	neurons    []slant.Neuron // nil for the inputs
	activation slant.Activation
	width      int
}

// tiers returns the inputs and the layers that have neurons, or nil if the network cannot be drawn so within a width.
func (s *subject) tiers(width float64) []tier {
	const mostWeights, leastGap = 5e6, 60
	if s.Architecture != "" || s.weights() > mostWeights || float64(len(s.Shape))*leastGap > width {
		return nil
	}
	tiers := []tier{{width: s.net.Inputs()}}
	for _, layer := range s.net.Layers() {
		if neurons := layer.Neurons(); neurons != nil {
			tiers = append(tiers, tier{neurons, layer.Activation(), len(neurons)})
		} else if layer.Activation() != slant.Identity {
			tiers[len(tiers)-1].activation = layer.Activation()
		}
	}
	if len(tiers) < 2 {
		return nil
	}
	return tiers
}

func (d *drawing) drawDiagrams() {
	for _, s := range d.subjects {
		p := &chart.Panel{X: chart.Axis{Tight: true}, Y: chart.Axis{Tight: true}, Plain: true}
		if s.name != "" {
			p.Title = s.label()
		}
		// A diagram's units are pixels, near enough, with heights counted down from 0.
		width := (&chart.Figure{Width: d.width()}).Inner()
		if tiers := s.tiers(width); tiers == nil {
			s.drawBlocks(p, width)
		} else {
			if len(tiers)-1 < len(s.net.Layers()) {
				d.note("elementwise layers are left out")
			}
			s.drawNeurons(p, tiers, width)
		}
		p.X.Cover(0, width)
		p.Y.Cover(0, -p.Height)
		d.add(wide, []*chart.Panel{p})
	}
}

// elided stands for the members of a long list that are not drawn.
const elided = -1

// shown numbers the members of a list, or if they are more than most those at its two ends.
func shown(count, most int) (members []int) {
	for i := range min(count, most) {
		switch {
		case count <= most || i < most/2:
			members = append(members, i)
		case i == most/2:
			members = append(members, elided)
		default:
			members = append(members, count-most+i)
		}
	}
	return members
}

// node is a neuron's place in a diagram.
type node struct {
	index int
	x, y  float64
}

// A network with no more weights than this has them written in.
const maxWrittenWeights = 16

func (s *subject) drawNeurons(p *chart.Panel, tiers []tier, width float64) {
	const mostNodes, captionRoom = 17, 40
	written := s.weights() <= maxWrittenWeights
	spacing, size := 26.0, 15.0
	if written {
		spacing, size = 72, 36
	}
	names := [2][]string{s.Inputs, s.Outputs}
	if len(s.Classes) == s.net.Outputs() {
		names[1] = s.Classes
	}
	var margins [2]float64
	for end, count := range []int{s.net.Inputs(), s.net.Outputs()} {
		if len(names[end]) != count {
			names[end] = nil
		}
		for _, name := range names[end][:min(len(names[end]), 1000)] {
			margins[end] = max(margins[end], chart.LabelWidth(name))
		}
		margins[end] = max(min(margins[end], width/5)+size/2+8, 44)
	}
	gap := min((width-margins[0]-margins[1])/float64(len(tiers)-1), 260)
	left := margins[0] + (width-margins[0]-margins[1]-gap*float64(len(tiers)-1))/2
	height := max(spacing*float64(min(slices.Max(s.Shape), mostNodes)), 100)
	p.Height = height + captionRoom

	nodes := make([][]node, len(tiers))
	for depth, t := range tiers {
		members := shown(t.width, mostNodes)
		step := min(height/float64(len(members)), max(spacing, 44))
		for i, member := range members {
			nodes[depth] = append(nodes[depth], node{
				member, left + gap*float64(depth), -height/2 - step*(float64(i)-float64(len(members)-1)/2),
			})
		}
	}
	var labels []chart.Layer
	for depth, t := range tiers[1:] {
		labels = append(labels, t.drawWeights(p, nodes[depth], nodes[depth+1], written)...)
	}
	for depth, t := range tiers {
		discs, dots := chart.Marks{Ink: chart.Muted, Size: size}, chart.Marks{Ink: chart.Muted, Size: 2.5}
		for _, n := range nodes[depth] {
			if n.index == elided {
				dots.X, dots.Y = []float64{n.x, n.x, n.x}, []float64{n.y - 6, n.y, n.y + 6}
				continue
			}
			discs.X, discs.Y = append(discs.X, n.x), append(discs.Y, n.y)
			if depth == 0 && names[0] != nil {
				labels = append(labels, chart.Label{
					Text: names[0][n.index], X: n.x - size/2 - 6, Y: n.y, Align: chart.Right, Room: width / 5,
				})
			} else if depth == len(tiers)-1 && names[1] != nil {
				labels = append(labels, chart.Label{
					Text: names[1][n.index], X: n.x + size/2 + 6, Y: n.y, Align: chart.Left, Room: width / 5,
				})
			}
			if written && depth > 0 {
				labels = append(labels, chart.Label{Text: minus(words.About(t.neurons[n.index].Bias, 2)), X: n.x, Y: n.y})
			}
		}
		inside := discs
		if inside.Ink, inside.Size = chart.Paper, size-2.4; depth == 0 {
			inside.Ink = chart.Grid
		}
		p.Add(discs, inside, dots)
		for line, text := range t.caption(depth, len(tiers)) {
			p.Add(chart.Label{
				Text: text, X: nodes[depth][0].x, Y: -height - 14 - 15*float64(line),
				Ink: chart.Muted, Room: min(gap-4, 2*min(margins[0], margins[1])),
			})
		}
	}
	if p.Add(labels...); written {
		p.Title = s.about("each neuron shows its bias")
	}
}

func (t tier) caption(depth, tiers int) []string {
	lines := []string{words.Count(t.width, "unit"), strings.Replace(string(t.activation), string(slant.ReLU), "ReLU", 1)}
	if depth == 0 {
		lines[0] = words.Count(t.width, "input")
	} else if depth == tiers-1 {
		lines[0] = words.Count(t.width, "output")
	}
	return lines
}

// drawWeights draws a line for each that is not 0, the wider the larger. It returns what goes on top, if they are written.
func (t tier) drawWeights(p *chart.Panel, from, to []node, written bool) (labels []chart.Layer) {
	heaviest := 0.0
	for _, neuron := range t.neurons {
		heaviest = max(heaviest, largest(neuron.Weights))
	}
	along := 0.27 // where a weight is written: near the end at which the lines are farther apart
	if len(to) > len(from) {
		along = 1 - along
	}
	p.Add(chart.Line{Name: "positive weight", Ink: chart.Red, Width: 1.6},
		chart.Line{Name: "negative weight", Ink: chart.Blue, Width: 1.6})
	for _, b := range to {
		for _, a := range from {
			if a.index == elided || b.index == elided || t.neurons[b.index].Weights[a.index] == 0 {
				continue
			}
			w := t.neurons[b.index].Weights[a.index]
			strength := math.Abs(w) / heaviest
			line := chart.Line{
				X: []float64{a.x, b.x}, Y: []float64{a.y, b.y}, Ink: chart.Red,
				Width: 0.5 + 1.5*strength, Fade: 0.7 - 0.6*strength,
			}
			if w < 0 {
				line.Ink = chart.Blue
			}
			if p.Add(line); written {
				labels = append(labels, chart.Label{
					Text: minus(words.About(w, 3)), X: a.x + along*(b.x-a.x), Y: a.y + along*(b.y-a.y), Backed: true,
				})
			}
		}
	}
	return labels
}

const blockHeight, blockGap = 24.0, 12.0

// drawBlocks draws a box for each layer, from the top down.
func (s *subject) drawBlocks(p *chart.Panel, width float64) {
	layers, mostBlocks := s.net.Layers(), 13
	if s.Architecture == slant.Graph {
		mostBlocks = 31
	}
	texts, inks := []string{words.Count(s.net.Inputs(), "input")}, []chart.Ink{chart.Muted}
	if s.Picture != nil {
		texts[0] = fmt.Sprintf("%d×%d pixels, %s",
			s.Picture.Width, s.Picture.Height, words.Count(s.Picture.Channels, "channel"))
	} else if s.isRecurrent() {
		texts[0] += " at each step"
	}
	var kinds []string
	members := shown(len(layers), mostBlocks)
	for _, i := range members {
		if i == elided {
			texts, inks = append(texts, strconv.Itoa(len(layers)-mostBlocks+1)+" more layers"), append(inks, chart.Guide)
			continue
		}
		kind, _, _ := strings.Cut(strings.ReplaceAll(layers[i].String(), ",", " "), " ")
		if !slices.Contains(kinds, kind) {
			kinds = append(kinds, kind)
		}
		text := layers[i].String()
		if s.Architecture == slant.Graph {
			text = fmt.Sprint(i+1, ": ", text)
		}
		texts, inks = append(texts, text), append(inks, chart.Hue(slices.Index(kinds, kind)))
	}
	texts, inks = append(texts, words.Count(s.net.Outputs(), "output")), append(inks, chart.Muted)
	reach := 60.0
	for _, text := range texts {
		reach = min(max(reach, chart.LabelWidth(text)/2+14), width/2-30)
	}
	middle := width / 2
	for i, text := range texts {
		top := -1 - float64(i)*(blockHeight+blockGap)
		p.Add(chart.Box{
			Extent: chart.Extent{Left: middle - reach, Right: middle + reach, Top: top, Bottom: top - blockHeight},
			Ink:    inks[i],
		},
			chart.Label{Text: text, X: middle, Y: top - blockHeight/2, Room: 2*reach - 8})
		if i > 0 && followsAbove(layers, members, i-1) {
			p.Add(arrow([]float64{middle, middle}, []float64{top + blockGap, top + 1})...)
		}
		if x := middle + reach; i > 0 &&
			(strings.HasPrefix(text, string(slant.LSTM)) || strings.HasPrefix(text, string(slant.DNC))) {
			p.Add(arrow([]float64{x, x + 18, x + 18, x + 1}, []float64{top - 19, top - 19, top - 5, top - 5})...)
			p.Add(chart.Label{
				Text: "state, to the next step", X: x + 24, Y: top - blockHeight/2,
				Ink: chart.Muted, Align: chart.Left, Room: max(width-x-24, 1),
			})
		}
	}
	drawBranches(p, layers, members, middle+reach, width)
	p.Height = float64(len(texts))*(blockHeight+blockGap) - blockGap + 2
}

// followsAbove reports whether the block of a member, or that of the outputs after them, reads the block above it.
func followsAbove(layers []slant.Layer, members []int, place int) bool {
	if place == len(members) || members[place] == elided {
		return true
	}
	from := layers[members[place]].From()
	return from == nil || slices.Contains(from, members[place])
}

// drawBranches draws the arrows that pass other blocks, each in the nearest free lane beside their edge.
func drawBranches(p *chart.Panel, layers []slant.Layer, members []int, edge, width float64) {
	var ends []int // the last block that each lane reaches
	middleOf := func(block int) float64 { return -1 - float64(block)*(blockHeight+blockGap) - blockHeight/2 }
	for place, member := range members {
		if member == elided {
			continue
		}
		for _, from := range layers[member].From() {
			source := slices.Index(members, from-1) + 1
			if from == 0 {
				source = 0
			} else if source == 0 {
				source = slices.Index(members, elided) + 1
			}
			if from == member {
				continue
			}
			lane := slices.IndexFunc(ends, func(end int) bool { return end <= source })
			if lane < 0 {
				lane, ends = len(ends), append(ends, 0)
			}
			ends[lane] = place + 1
			x, start, end := min(edge+14+10*float64(lane), width-1), middleOf(source)-5, middleOf(place+1)+5
			p.Add(arrow([]float64{edge, x, x, edge + 1}, []float64{start, start, end, end})...)
		}
	}
}

// arrow is a line whose last segment is level or upright, and its head.
func arrow(xs, ys []float64) []chart.Layer {
	n := len(xs) - 1
	dx, dy := xs[n]-xs[n-1], ys[n]-ys[n-1]
	dx, dy = 3*dx/math.Hypot(dx, dy), 3*dy/math.Hypot(dx, dy)
	return []chart.Layer{
		chart.Line{X: xs, Y: ys, Ink: chart.Muted, Width: 1},
		chart.Line{
			X: []float64{xs[n] - dx - dy, xs[n], xs[n] - dx + dy},
			Y: []float64{ys[n] - dy - dx, ys[n], ys[n] - dy + dx}, Ink: chart.Muted, Width: 1,
		},
	}
}
