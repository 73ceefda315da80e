// Package figure turns networks, their reports and tables into charts.
//
// An error is drawn inside a band only where a claim puts one, and the band is called proven only if the report's verdict is.
package figure

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/slant-nn/slant"
	"github.com/slant-nn/slant/internal/app/chart"
	"github.com/slant-nn/slant/internal/app/claim"
	"github.com/slant-nn/slant/internal/base/fault"
	"github.com/slant-nn/slant/internal/base/option"
)

// Model is a network to draw.
type Model struct {
	Name    string // tells several apart
	Network *slant.Network

	// Report is from Compile, Fit or Verify; nil means Network.Describe(). To compare a network that has no claim
	// with a formula, set Formulas and Domain in its description. Without them it is compared with another model's.
	Report *slant.Report
}

// View is what a figure shows.
type View string

// The views.
const (
	Auto     View = "auto"     // or "": Function and Error, or whichever other view suits the model
	Function View = "function" // the network, with its formula or its data
	Error    View = "error"    // its error, its residuals, or a classifier's confusions
	Parts    View = "parts"    // the units that sum to it
	Diagram  View = "diagram"  // its neurons, or its layers
	Filters  View = "filters"  // the first layer's weights
)

// Check refuses a view that does not exist.
func (v View) Check() error {
	if !slices.Contains([]View{"", Auto, Function, Error, Parts, Diagram, Filters}, v) {
		return fmt.Errorf("unknown view %q: use auto, function, error, parts, diagram or filters", v)
	}
	return nil
}

// Options say what to draw. The zero value suits the models.
type Options struct {
	View      View
	WithParts bool // add Parts to the view

	// On replaces the ranges of the inputs that it names. One whose ends are the same is held at that value.
	On      []slant.Range
	Data    *slant.Table // in the networks' order of columns and classes; nil means the rows of the first claim, if any
	History *History     // adds the loss curve to Auto

	Width, Height float64 // in pixels; 0 suits the view

	// Live is for a page that redraws: fewer samples are taken, and vertical axes follow the target alone.
	Live bool
}

// MaxModels is how many models fit in a figure, each in a colour of its own.
const MaxModels = chart.Hues

// The most that are drawn; a note tells of the rest.
const (
	maxOutputs = 6
	maxSlices  = 12
)

// drawing is a figure in the making.
type drawing struct {
	Options
	subjects []*subject
	window   window
	groups   []group
	notes    []string
}

// group is panels in stacks, which stand side by side as far as the width allows.
type group struct {
	stacks     [][]*chart.Panel
	leastWidth float64 // of a stack
	oneScale   bool    // the stacks share their vertical axes and their legends
}

// Draw returns the figure of some models that have the same numbers of inputs and outputs.
func Draw(models []Model, options Options) (*chart.Figure, error) {
	if len(models) == 0 || len(models) > MaxModels {
		return nil, fmt.Errorf("a picture holds from 1 to %d models, not %d", MaxModels, len(models))
	}
	d := &drawing{Options: options}
	if err := d.study(models); err != nil {
		return nil, err
	}
	if err := d.drawView(); err != nil {
		return nil, err
	}
	if training := d.first().Training; d.History != nil && training != nil && cmp.Or(options.View, Auto) == Auto {
		d.add(wide, d.History.stack(training.Run, true)...)
	}
	return d.figure(), nil
}

func (d *drawing) first() *subject { return d.subjects[0] }

func (d *drawing) drawView() error {
	if d.View = cmp.Or(d.View, Auto); d.View == Auto {
		d.View = d.suitableView()
		if d.View == Filters && d.first().Architecture != "" {
			defer d.drawDiagrams()
		}
	}
	var err error
	switch d.View {
	case Auto, Function, Error:
		err = d.drawFit()
	case Diagram:
		d.drawDiagrams()
	case Filters:
		err = d.drawFilters()
	default:
		err = d.View.Check()
	}
	if err == nil && (d.View == Parts || d.WithParts) {
		err = d.drawParts()
	}
	return err
}

func (d *drawing) suitableView() View {
	switch s := d.first(); {
	case d.Data != nil || d.On != nil:
		return Auto
	case s.hasFilters():
		return Filters
	case s.Scope == claim.OnBits || s.isDiagramOnly() ||
		d.window.unknown() != nil || s.formulas == nil && len(d.window) > maxSlices:
		return Diagram
	}
	return Auto
}

// drawFit draws the Function view, the Error view or, for Auto, both.
func (d *drawing) drawFit() error {
	s := d.first()
	switch {
	case slices.ContainsFunc(d.subjects, (*subject).isRecurrent):
		return errors.New("a network for sequences is no function of one row: only its diagram can be drawn")
	case d.Data == nil && s.isDiagramOnly():
		return fault.Errorf("a convolutional network has too many inputs to draw it as a function").
			Advisef("give %s, or another view", option.Data)
	case d.Data != nil && s.Classes != nil:
		return d.drawClassifiedData()
	case d.Data != nil:
		return d.drawData()
	case s.Scope == claim.OnBits && d.On == nil:
		return d.drawTruthTable()
	case d.View == Error && s.formulas == nil:
		return fault.Errorf("the model has no formula and no rows to measure an error against").
			Advisef("give %s", option.Data)
	}
	if err := d.window.unknown(); err != nil {
		return err
	}
	switch free := d.window.free(); {
	case len(free) == 2 && s.Classes != nil:
		d.drawRegions()
	case len(free) == 2:
		d.drawMaps()
	default:
		d.drawCurves()
	}
	return nil
}

// shows reports whether the Function or the Error panels are wanted.
func (d *drawing) shows(v View) bool { return d.View == Auto || d.View == v }

func (d *drawing) note(format string, args ...any) {
	d.notes = append(d.notes, fmt.Sprintf(format, args...))
}

// outputs is how many are drawn.
func (d *drawing) outputs() int {
	count := d.first().net.Outputs()
	if count > maxOutputs {
		d.note("the first %d of %d outputs", maxOutputs, count)
	}
	return min(count, maxOutputs)
}

// The least widths of stacks.
const (
	narrow = 210.0
	medium = 260.0
	wide   = 10_000.0
)

// add appends a group.
func (d *drawing) add(leastWidth float64, stacks ...[]*chart.Panel) {
	if len(stacks) > 0 {
		d.groups = append(d.groups, group{stacks, leastWidth, false})
	}
}

// addSlices appends stacks that show the same along different inputs.
func (d *drawing) addSlices(stacks [][]*chart.Panel) {
	for level := range stacks[0] {
		var axes []*chart.Axis
		for i, stack := range stacks {
			stack[level].Unnamed, axes = i > 0, append(axes, &stack[level].Y)
		}
		chart.Share(axes...)
	}
	d.groups = append(d.groups, group{stacks, narrow, true})
}

// The widths of a figure that is given none: about a page of text, and more where three stacks stand side by side.
const usualWidth, generousWidth = 720, 960

func (d *drawing) width() float64 { return cmp.Or(d.Width, usualWidth) }

func (d *drawing) figure() *chart.Figure {
	f := &chart.Figure{Width: d.width(), Height: d.Height}
	if d.Width == 0 && slices.ContainsFunc(d.groups, func(g group) bool { return len(g.stacks) == 3 || len(g.stacks) > 4 }) {
		f.Width = generousWidth
	}
	if len(d.subjects) > 0 {
		f.Title, f.Caption = d.title(), d.caption()
	}
	for _, g := range d.groups {
		most := max(1, int(f.Inner()/g.leastWidth))
		lines := (len(g.stacks) + most - 1) / most
		columns := (len(g.stacks) + lines - 1) / lines
		for stacks := range slices.Chunk(g.stacks, columns) {
			rows := make([][]*chart.Panel,
				len(slices.MaxFunc(stacks, func(a, b []*chart.Panel) int { return len(a) - len(b) })))
			for level := range rows {
				rows[level] = make([]*chart.Panel, columns)
				for column, stack := range stacks {
					if level < len(stack) {
						rows[level][column] = stack[level]
						stack[level].Y.Silent = g.oneScale && column > 0
					}
				}
			}
			f.Rows = append(f.Rows, rows...)
		}
	}
	return f
}

// stacked makes panels share their horizontal axis, which only the last one labels.
func stacked(panels []*chart.Panel) []*chart.Panel {
	var axes []*chart.Axis
	for i, p := range panels {
		p.X.Silent, axes = i < len(panels)-1, append(axes, &p.X)
	}
	chart.Share(axes...)
	return panels
}

// The heights of plotting areas.
const (
	tall  = 250.0
	half  = 170.0
	short = 115.0
)
