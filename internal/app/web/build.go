package web

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/slant-nn/slant"
	"github.com/slant-nn/slant/internal/base/option"
	"github.com/slant-nn/slant/internal/base/words"
	"github.com/slant-nn/slant/internal/model"
)

// result is a network, with what it was made from and what is known of it. Requests share it, so none changes it.
type result struct {
	net     *slant.Network
	report  slant.Report
	data    *slant.Table // nil for a formula
	spread  float64
	command command
	unfit   map[string]string
}

// bytes is about the most memory that the result holds, the evaluator's copy of the weights included.
func (r *result) bytes() int {
	size := 32 * r.report.Units * (r.net.Inputs() + r.net.Outputs() + 2)
	if r.report.Integers != nil {
		size += 4 * r.report.Integers.DataBytes
	}
	if r.data != nil {
		size += 32 * (len(r.data.Inputs) + len(r.data.Targets))
	}
	return size
}

// build returns the network that a request asks for.
// It keeps it, so that a download or a redrawing is of the very one on show.
// Interim, which may be nil, is given the larger networks that are proven on the way.
func (s *server) build(ctx context.Context, r *request, interim func(*result)) (built *result, err error) {
	key := r.key()
	if built, kept := s.networks.get(key); kept {
		return built, nil
	}
	if r.fromTable() {
		built, err = s.fit(ctx, r)
	} else {
		built, err = compileFormula(ctx, r, interim)
	}
	if errors.Is(ctx.Err(), context.Canceled) { // a search that is cut short still gives its best
		return nil, ctx.Err()
	}
	if err != nil {
		return nil, err
	}
	if ctx.Err() != nil {
		built.report.Notes = append(built.report.Notes,
			fmt.Sprintf("the page stops after %v, so the command may find a better network", s.timeout))
	}
	built.unfit = built.unfitFormats(ctx)
	s.networks.put(key, built, built.bytes())
	return built, nil
}

// key holds all that the network depends on.
func (r *request) key() string {
	texts := []string{
		r.Source, r.Formula, r.Table, r.File, r.Target, r.Ignore, r.Decimal,
		r.Sheet, r.Skip, r.Encoding, r.Activation, r.Precision, r.InputStep, r.OutputStep,
	}
	lookup := r.format.Lookup && !r.integers()
	return fmt.Sprintf("%q %q %v %v %v %v %v", texts, r.Ranges, r.DropBad, r.Classify, r.tolerance, r.units, lookup)
}

func compile(ctx context.Context, target slant.Target, options slant.CompileOptions) (*result, error) {
	net, report, err := slant.Compile(ctx, target, options)
	report.Notes = report.NotesIn(inNotes)
	return &result{net: net, report: report, command: compileCommand(target, &options)}, err
}

func compileFormula(ctx context.Context, r *request, interim func(*result)) (*result, error) {
	const spreadRows = 32
	options := slant.CompileOptions{
		Tolerance: r.tolerance, Units: r.units, Lookup: r.format.Lookup,
		Activation: slant.Activation(r.Activation), Precision: slant.Precision(r.Precision),
		InputStep: steps(r.InputStep), OutputStep: steps(r.OutputStep),
	}
	if interim != nil {
		options.Watch = func(net *slant.Network, report slant.Report) { interim(&result{net: net, report: report}) }
	}
	built, err := compile(ctx, r.target(), options)
	if built.report.Verdict != "" {
		if rows, err := r.sample(spreadRows); err == nil {
			built.spread = spreadOf(rows)
		}
	}
	if err != nil {
		return nil, r.blame(err, built.spread)
	}
	return built, nil
}

func (s *server) fit(ctx context.Context, r *request) (*result, error) {
	data, err := s.readTable(r)
	if err != nil {
		return nil, err
	}
	options := slant.FitOptions{
		Activation: slant.Activation(r.Activation), Precision: slant.Precision(r.Precision), Lookup: r.format.Lookup,
		InputStep: steps(r.InputStep), OutputStep: steps(r.OutputStep),
	}
	switch labels := len(data.Classes) > 0; {
	case labels && r.units == 0:
		return nil, at(fieldSize, fmt.Errorf("%q holds labels, and a tolerance is for quantities: aim for a unit count",
			words.Shorten(data.TargetNames[0])))
	case r.units == 0:
		options.Tolerance = r.tolerance
	case !labels && len(data.InputNames) == 1 && options.Activation == slant.ReLU:
		options.Pieces = r.units // p pieces take at most p units
	case r.units > maxTrainedUnits:
		return nil, at(fieldSize, errTooManyToTrain)
	default:
		options.Hidden = []int{r.units}
	}
	built := &result{data: data, spread: spreadOf(data), command: fitCommand(r.File, new(r.tableOptions()), &options)}
	if built.net, built.report, err = slant.Fit(ctx, data, options); err != nil {
		return nil, r.blame(err, built.spread)
	}
	built.report.Notes = slices.Concat(data.Notes, built.report.NotesIn(inNotes))
	return built, nil
}

func (s *server) showNetwork(ctx context.Context, w http.ResponseWriter, r *request) error {
	built, err := s.build(ctx, r, func(sofar *result) {
		c := sofar.card("network", r.title(sofar))
		c.Live, c.Notes, c.Command = true, []string{"the search goes on for a smaller network"}, ""
		if !r.Compare {
			c.draw(sofar, r.View, sofar.panels(true))
		}
		stream(w, c)
	})
	if err != nil {
		return err
	}
	c := built.card("network", r.title(built))
	c.Command = built.command.flag(r.clamps(), option.Clamp).saving(r.fileName()).String()
	c.Spread, c.Unfit, c.Mark = built.spread, built.unfit, built.mark()
	if built.data != nil {
		columns, _, _ := model.Columns(built.data.InputNames, built.data.Categories) // they were read from a table
		c.Columns = slices.Concat(columns, built.data.TargetNames)
	}
	if !r.Compare { // the comparison has these pictures
		c.draw(built, r.View, built.panels(true))
	}
	return send(w, answer{Card: c})
}

func (r *request) title(built *result) string {
	if r.fromTable() {
		return words.Shorten(built.data.TargetNames[0]) + " in " + words.Shorten(r.File)
	}
	return words.Shorten(built.report.Formulas[0])
}
