package train

import (
	"errors"
	"math"

	"github.com/slant-nn/slant/internal/backprop"
	"github.com/slant-nn/slant/internal/kernel"
	"github.com/slant-nn/slant/internal/network"
)

// Table is rows of finite numbers. It is read in place and never changed.
type Table struct {
	Inputs, Targets int       // per row
	X, Y            []float64 // row after row
	Classes         int       // if not zero, the one target is a class's index
}

// Rows counts the rows.
func (t *Table) Rows() int { return len(t.X) / t.Inputs }

func (t *Table) outputs() int { return max(t.Targets, t.Classes) }

// AllRows lists the rows in order.
func (t *Table) AllRows() []int32 {
	rows := make([]int32, t.Rows())
	for i := range rows {
		rows[i] = int32(i)
	}
	return rows
}

// Scales returns the centre and the scale of each column of some rows. A constant column has scale 0.
func Scales(values []float64, width int) (centres, scales []float64) {
	for _, c := range measureColumns(values, width) {
		centres, scales = append(centres, c.centre), append(scales, c.scale)
	}
	return centres, scales
}

// column maps a column's values to about -1..1. A constant column has scale 0.
type column struct{ centre, scale float64 }

// farthest limits how many scales from the centre a value may lie. Without it a
// column that is nearly always the same, like a corner pixel, would drown the rest.
const farthest = 4

func measureColumns(values []float64, width int) []column {
	rows := float64(len(values) / width)
	columns, reach := make([]column, width), make([]float64, width)
	each := func(visit func(c *column, j int, v float64)) {
		for i := 0; i < len(values); i += width {
			for j, v := range values[i : i+width] {
				visit(&columns[j], j, v)
			}
		}
	}
	each(func(c *column, j int, v float64) { c.centre += (v - values[j]) / rows })
	for j := range columns {
		columns[j].centre += values[j]
	}
	each(func(c *column, j int, v float64) { reach[j] = max(reach[j], math.Abs(v-c.centre)) })
	each(func(c *column, j int, v float64) {
		if reach[j] > 0 {
			c.scale += square((v - c.centre) / reach[j])
		}
	})
	for j := range columns {
		columns[j].scale = reach[j] * max(math.Sqrt(columns[j].scale/rows), 1.0/farthest)
	}
	return columns
}

func (c column) scaled(v float64) float64 {
	if c.scale == 0 {
		return 0
	}
	return (v - c.centre) / c.scale
}

// scaling takes a table to the units that training works in, and a network back.
type scaling struct {
	inputs, targets []column // a classifier has no targets here
	used            []int    // the inputs that vary
}

// ErrSameInputs is returned for a table in which no input varies.
var ErrSameInputs = errors.New("every row has the same inputs, so there is nothing to learn from")

func newScaling(t *Table) (scaling, error) {
	s := scaling{inputs: measureColumns(t.X, t.Inputs)}
	if t.Classes == 0 {
		s.targets = measureColumns(t.Y, t.Targets)
	}
	for j, c := range s.inputs {
		if c.scale != 0 {
			s.used = append(s.used, j)
		}
	}
	if len(s.used) == 0 {
		return s, ErrSameInputs
	}
	for _, columns := range [][]column{s.inputs, s.targets} {
		for _, c := range columns {
			if !(c.scale < math.MaxFloat64) {
				return s, errors.New("a column's values lie too far apart to subtract: use larger units")
			}
		}
	}
	return s, nil
}

// scaledRows copies the listed rows in training's units.
func scaledRows[T kernel.Float](s *scaling, t *Table, rows []int32) backprop.Data[T] {
	d := backprop.Data[T]{
		Inputs: make([]T, 0, len(rows)*len(s.used)), InputStride: len(s.used),
		Targets: make([]T, 0, len(rows)*t.Targets), TargetStride: t.Targets,
	}
	for _, i := range rows {
		x := t.X[int(i)*t.Inputs:]
		for _, j := range s.used {
			d.Inputs = append(d.Inputs, T(s.inputs[j].scaled(x[j])))
		}
		for j, y := range t.Y[int(i)*t.Targets:][:t.Targets] {
			if s.targets != nil {
				y = s.targets[j].scaled(y)
			}
			d.Targets = append(d.Targets, T(y))
		}
	}
	return d
}

func count[T kernel.Float](d backprop.Data[T]) int { return len(d.Inputs) / d.InputStride }

func slice[T kernel.Float](d backprop.Data[T], first, end int) backprop.Data[T] {
	d.Inputs, d.Targets = d.Inputs[first*d.InputStride:end*d.InputStride], d.Targets[first*d.TargetStride:end*d.TargetStride]
	return d
}

// unscale returns net in the table's own units, rounded to precision.
func (s *scaling) unscale(net *network.Network, precision network.Precision) (*network.Network, error) {
	out := clone(net)
	out.Precision = precision
	last := &out.Layers[len(out.Layers)-1]
	for i, c := range s.targets {
		for j := range last.Row(i) {
			last.Row(i)[j] *= c.scale
		}
		last.Bias[i] = last.Bias[i]*c.scale + c.centre
	}
	inner := out.Layers[0]
	first := network.NewDense(len(s.inputs), inner.Outputs, inner.Activation)
	for i := range first.Bias {
		first.Bias[i] = inner.Bias[i]
		for k, j := range s.used {
			// The bias makes up for the weight as it is saved, which matters far from zero.
			w := precision.Round(inner.Row(i)[k] / s.inputs[j].scale)
			first.Row(i)[j] = w
			first.Bias[i] -= w * s.inputs[j].centre
		}
	}
	out.Layers[0] = first
	for _, l := range out.Layers {
		for _, numbers := range [][]float64{l.Weights, l.Bias} {
			for i, w := range numbers {
				numbers[i] = precision.Round(w)
			}
		}
	}
	if out.Validate() != nil {
		return nil, errors.New("the weights do not fit " + precision.String() + " in the table's units: use units nearer 1")
	}
	return out, nil
}

func square(x float64) float64 { return x * x }
