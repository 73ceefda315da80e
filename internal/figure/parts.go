package figure

import (
	"errors"
	"fmt"
	"slices"

	"github.com/slant-nn/slant"
	"github.com/slant-nn/slant/internal/chart"
	"github.com/slant-nn/slant/internal/words"
)

// More parts than this are summed with their neighbours.
const maxParts = 120

// sum is a network as a constant plus multiples of its last hidden units, for each output.
type sum struct {
	units   *slant.Network
	outputs []slant.Neuron
	hinges  []slant.Neuron // the units, if they are ReLUs of the inputs
}

var errNoParts = errors.New("the network is not a weighted sum of hidden units, so it has no parts to draw")

func sumOf(net *slant.Network) (sum, error) {
	layers := net.Layers()
	end := len(layers)
	for end > 0 && layers[end-1].Activation() == slant.Identity {
		end--
	}
	if end == 0 || end == len(layers) {
		return sum{}, errNoParts
	}
	units, headErr := slant.NewNetwork(layers[:end]...)
	tail, tailErr := slant.NewNetwork(layers[end:]...)
	if headErr != nil || tailErr != nil {
		return sum{}, errNoParts
	}
	s := sum{units: units, outputs: layers[end].Neurons()}
	if end == 1 && layers[0].Activation() == slant.ReLU {
		s.hinges = layers[0].Neurons()
	}
	if end == len(layers)-1 && s.outputs != nil {
		return s, nil
	}
	// The rest is affine, so its weights are its values at 0 and at each unit vector.
	s.outputs = make([]slant.Neuron, tail.Outputs())
	probe, values := make([]float64, tail.Inputs()), make([]float64, tail.Outputs())
	tail.EvalBatch(values, probe)
	for i, v := range values {
		s.outputs[i].Bias = v
	}
	for unit := range probe {
		probe[unit] = 1
		tail.EvalBatch(values, probe)
		probe[unit] = 0
		for i, v := range values {
			s.outputs[i].Weights = append(s.outputs[i].Weights, v-s.outputs[i].Bias)
		}
	}
	return s, nil
}

// constantPart stands for the units that never change.
const constantPart = -1

// split gives each unit the number of its part, and counts the parts and those that are slant steps.
func (s sum) split(output int) (partOf []int, parts, steps int) {
	weights := s.outputs[output].Weights
	partOf = make([]int, len(weights))
	for unit := 0; unit < len(weights); unit++ {
		if weights[unit] == 0 || s.hinges != nil && largest(s.hinges[unit].Weights) == 0 {
			partOf[unit] = constantPart
			continue
		}
		partOf[unit] = parts
		if next := unit + 1; s.hinges != nil && next < len(weights) && weights[next] == -weights[unit] && slices.Equal(s.hinges[unit].Weights, s.hinges[next].Weights) {
			unit, partOf[next], steps = next, parts, steps+1
		}
		parts++
	}
	return partOf, parts, steps
}

func (d *drawing) drawParts() error {
	if err := d.window.unknown(); err != nil {
		return err
	}
	base, inputs := d.base(1), d.sliced()
	var stacks [][]*chart.Panel
	for _, s := range d.subjects {
		whole, err := sumOf(s.net)
		if err != nil {
			return errors.New(s.about(err.Error()))
		}
		for output := range d.outputs() {
			for i, input := range inputs {
				p := d.partsPanel(s, whole, cut{side: d.window[input], input: input, base: base}, output)
				p.Unnamed = i > 0
				stacks = append(stacks, []*chart.Panel{p})
			}
		}
	}
	d.add(medium, stacks...)
	return nil
}

func (d *drawing) partsPanel(s *subject, whole sum, c cut, output int) *chart.Panel {
	partOf, parts, steps := whole.split(output)
	each := max(1, (parts+maxParts-1)/maxParts)
	count := min(int(d.width()/2), max(32, 20*d.affordable(s)/(s.Units+100)))
	xs := append(c.spread(count), s.landmarks(c, s.crossings(c), count)...)
	slices.Sort(xs)

	lines := make([][]float64, 1+(parts+each-1)/each) // the constant first
	for i := range lines {
		lines[i] = make([]float64, len(xs))
	}
	neuron, rows, units := whole.outputs[output], c.rows(xs), make([]float64, len(partOf))
	for i := range xs {
		whole.units.EvalBatch(units, rows[i*len(c.base):(i+1)*len(c.base)])
		lines[0][i] = neuron.Bias
		for unit, value := range units {
			lines[(partOf[unit]+each)/each][i] += neuron.Weights[unit] * value
		}
	}

	p := c.panel(s.outputName(output), tall)
	if s.Classes != nil {
		p.Y.Label = "logit of " + s.Classes[output]
	}
	name := words.Count(parts, "unit")
	if steps == parts {
		name = words.Count(parts, "slant step")
	} else if steps > 0 {
		name = words.Count(steps, "slant step") + " and " + words.Count(parts-steps, "unit")
	} else if len(s.Shape) > 3 {
		name += " of the last hidden layer"
	}
	if each > 1 {
		name += fmt.Sprintf(", %d to a line", each)
	}
	for i, line := range lines[1:] {
		p.Add(chart.Line{Name: name, X: xs, Y: line, Ink: chart.Hue(1 + i%(chart.Hues-1)), Width: 1.2, Fade: 0.1})
	}
	if largest(lines[0]) > 0 {
		p.Add(chart.Line{Name: "constant", X: xs, Y: lines[0], Ink: chart.Muted, Width: 1, Dashed: true})
	}
	p.Add(chart.Line{Name: s.about("their sum"), X: xs, Y: s.eval(rows)[output], Ink: chart.Blue, Width: 2.2})
	return p
}
