package figure

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/slant-nn/slant"
	"github.com/slant-nn/slant/internal/app/chart"
	"github.com/slant-nn/slant/internal/app/claim"
	"github.com/slant-nn/slant/internal/base/fault"
	"github.com/slant-nn/slant/internal/base/option"
	"github.com/slant-nn/slant/internal/base/words"
)

// subject is a model, with what is needed to draw it.
type subject struct {
	slant.Report
	*target
	name string // empty if it is the only one
	net  *slant.Network
	ink  chart.Ink

	neurons map[int][]slant.Neuron // by layer; each copy is dear
}

// report takes what is claimed from the model's Report, and what the network is from the network.
func (m Model) report() slant.Report {
	own := m.Network.Describe()
	if m.Report == nil {
		return own
	}
	r := *m.Report
	r.Units, r.Shape, r.Activation, r.Precision = own.Units, own.Shape, own.Activation, own.Precision
	r.Inputs, r.Outputs, r.Classes, r.Picture, r.Span = own.Inputs, own.Outputs, own.Classes, own.Picture, own.Span
	r.Integers = own.Integers
	r.Architecture, r.Pieces = own.Architecture, cmp.Or(r.Pieces, own.Pieces)
	return r
}

// study reads the models, and settles the data and the window.
func (d *drawing) study(models []Model) error {
	for i, m := range models {
		s := &subject{Report: m.report(), net: m.Network, ink: chart.Hue(i), neurons: map[int][]slant.Neuron{}}
		if len(models) > 1 {
			s.name = cmp.Or(m.Name, fmt.Sprint("network ", i+1))
		}
		var err error
		if s.target, err = targetOf(&s.Report, s.net.Inputs(), s.net.Outputs()); err != nil {
			return err
		}
		d.subjects = append(d.subjects, s)
	}
	if d.View != Diagram && d.View != Filters {
		if err := d.compare(); err != nil {
			return err
		}
	}
	held := slices.ContainsFunc(d.On, func(r slant.Range) bool { return r.Low == r.High })
	if d.Data != nil && held {
		return fault.Errorf("rows cannot be drawn with an input held at one value: give %s a range", option.Domain)
	}
	if d.Data == nil && !held {
		d.Data = d.first().net.Rows()
	}
	if d.Data == nil && d.On == nil && d.first().isDiagramOnly() {
		return nil // no input gets an axis, and there may be millions
	}
	return d.frame()
}

// compare checks that the models can share axes, and lends a formula to those that have none.
func (d *drawing) compare() error {
	first, lender := d.first(), slices.IndexFunc(d.subjects, func(s *subject) bool { return s.formulas != nil })
	for _, s := range d.subjects {
		if s.net.Inputs() != first.net.Inputs() || s.net.Outputs() != first.net.Outputs() {
			return fmt.Errorf("%s has %s and %s, and %s has %d and %d, so they cannot share axes", first.name,
				words.Count(first.net.Inputs(), "input"), words.Count(first.net.Outputs(), "output"),
				s.name, s.net.Inputs(), s.net.Outputs())
		}
		if Reordered(s.Inputs, first.Inputs) {
			return fmt.Errorf("%s and %s take their inputs in different orders, so they cannot share axes",
				first.name, s.name)
		}
		if !slices.Equal(s.Classes, first.Classes) {
			return fmt.Errorf("%s and %s have different classes, so they cannot share axes", first.name, s.name)
		}
		if s.formulas == nil && lender >= 0 {
			s.target, s.Scope, s.Bound = d.subjects[lender].target, "", 0
		}
	}
	return nil
}

// Reordered reports whether two lists have the same names in different orders.
func Reordered(a, b []string) bool {
	return !slices.Equal(a, b) && slices.Equal(slices.Sorted(slices.Values(a)), slices.Sorted(slices.Values(b)))
}

func (s *subject) neuronsOf(layer int) []slant.Neuron {
	if s.neurons[layer] == nil {
		s.neurons[layer] = s.net.Layers()[layer].Neurons()
	}
	return s.neurons[layer]
}

// eval gives one column of values for each output.
func (s *subject) eval(rows []float64) [][]float64 { return evalColumns(s.net, rows, maxOutputs) }

// evalColumns gives the values of each of the first outputs, and holds few of the others at a time.
func evalColumns(net *slant.Network, rows []float64, most int) [][]float64 {
	const blockValues = 1 << 16
	inputs, outputs := net.Inputs(), net.Outputs()
	columns, count := make([][]float64, min(outputs, most)), len(rows)/inputs
	for i := range columns {
		columns[i] = make([]float64, 0, count)
	}
	blockRows := max(1, min(count, blockValues/outputs))
	values := make([]float64, blockRows*outputs)
	for block := range slices.Chunk(rows, blockRows*inputs) {
		net.EvalBatch(values, block)
		for i := range columns {
			for row := range len(block) / inputs {
				columns[i] = append(columns[i], values[row*outputs+i])
			}
		}
	}
	return columns
}

// weights is about how many products one evaluation takes.
func (s *subject) weights() (count float64) {
	for i := 1; i < len(s.Shape); i++ {
		count += float64(s.Shape[i-1]) * float64(s.Shape[i])
	}
	return count
}

// affordable is how many points the network can be evaluated at in a moment.
func (d *drawing) affordable(s *subject) int {
	products := 2e9
	if d.Live {
		products = 2e7
	}
	if len(s.Shape) == 3 && s.Shape[0] == 1 && s.Activation == slant.ReLU { // by lookup
		return int(products / 500)
	}
	return int(products / (s.weights() + 20*float64(s.Units) + 500))
}

// isDiagramOnly reports whether the network takes pictures or sequences, which have no axes.
func (s *subject) isDiagramOnly() bool { return s.Architecture != "" && s.Architecture != slant.Graph }

func (s *subject) isRecurrent() bool { return claim.IsRecurrent(s.Architecture) }

func (s *subject) outputName(output int) string {
	switch {
	case s.formulas != nil:
		return s.texts[output]
	case len(s.Outputs) == s.net.Outputs():
		return s.Outputs[output]
	case s.net.Outputs() == 1:
		return "output"
	}
	return fmt.Sprint("output ", output+1)
}

// hasBound reports whether the report bounds anything. A refuted claim, or one of bits, does not.
func (s *subject) hasBound() bool {
	return s.Bound > 0 && s.Scope != claim.OnBits && (s.Verdict == slant.Proved || s.Verdict == "")
}

// hasBand reports whether the bound holds point by point, in one of some scopes.
func (s *subject) hasBand(scopes ...string) bool {
	return s.hasBound() && s.Norm == 0 && slices.Contains(scopes, s.Scope)
}

// allowed is the bound on an output's error where its target has some value.
func (s *subject) allowed(output int, value float64) float64 {
	switch {
	case s.Relative > 0:
		return s.tolerance(output) + s.Relative*math.Abs(value)
	case output < len(s.Tolerance):
		return min(s.Tolerance[output], s.Bound)
	}
	return s.Bound
}

func (s *subject) tolerance(output int) float64 {
	if output < len(s.Tolerance) {
		return s.Tolerance[output]
	}
	return 0
}

// band gives the ends that the side leaves of ± a width.
func (s *subject) band(width float64) (low, high float64) {
	switch s.Side {
	case slant.Above:
		return 0 * width, width
	case slant.Below:
		return -width, 0 * width
	}
	return -width, width
}
