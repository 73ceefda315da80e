package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/slant-nn/slant"
	"github.com/slant-nn/slant/internal/app/claim"
	"github.com/slant-nn/slant/internal/app/flags"
	"github.com/slant-nn/slant/internal/base/fault"
	"github.com/slant-nn/slant/internal/base/option"
	"github.com/slant-nn/slant/internal/format"
)

func (a *app) fit(command *cobra.Command, path string, f *fitFlags) error {
	if err := f.read(command); err != nil {
		return err
	}
	if path == "-" && f.test == "-" {
		return errors.New("standard input can give the table or the test rows, not both")
	}
	if err := cmp.Or(f.output.check(path, f.test, f.labels, f.testLabels), f.checkCNNOutput(),
		f.output.checkPrecision(f.options.Precision), f.plot.check()); err != nil {
		return err
	}
	if packed, is := strings.CutSuffix(strings.ToLower(path), ".gz"); is && namesSequences(packed) {
		return fault.Errorf("%s is packed: unpack it, or pipe it from gzip -dc to slant fit - with %s",
			path, option.Architecture.Set("lstm"))
	}
	fit, describe := a.fitTables, fitLines
	if claim.IsRecurrent(f.options.Architecture) || namesSequences(path) {
		if err := f.readForSequences(command, path); err != nil {
			return err
		}
		fit, describe = a.fitSequences, sequenceLines
	} else if err := f.suitActivation(); err != nil {
		return err
	}
	ctx, err := a.start(f.work)
	if err != nil {
		return err
	}
	stop := a.showProgress(&f.options.Progress)
	f.options.Lookup = f.output.format().Lookup
	if f.plot.path != "" {
		f.options.Watch = f.plot.history.Watch
	}
	net, data, err := fit(ctx, path, f)
	stop()
	if err != nil {
		return err
	}
	if cause := a.unfinished(command.Context()); cause != nil {
		return a.keepUnfinished(context.WithoutCancel(ctx), &f.output, net, describe(a.report, net), cause)
	}
	if err := a.save(context.WithoutCancel(ctx), &f.output, net); err != nil {
		return err
	}
	if err := a.draw(&f.plot, net, data); err != nil {
		return err
	}
	return a.print(describe(a.report, net), f.output.path, f.plot.path)
}

func (a *app) fitTables(ctx context.Context, path string, f *fitFlags) (*slant.Network, *slant.Table, error) {
	data, err := a.readData(ctx, path, f.reading, slant.PictureOptions{Labels: f.labels, Compact: f.plot.path == ""})
	if err != nil {
		return nil, nil, err
	}
	if inputs := len(data.InputNames); inputs > 1 && f.output.format().OneInput {
		return nil, nil, fmt.Errorf("%s: only a network of one input has knots, and the table has %d", f.output.path, inputs)
	}
	notes := data.Notes
	if f.test != "" {
		f.reading.Like = data
		pictures := slant.PictureOptions{Labels: f.testLabels, Compact: true}
		if f.options.Test, err = a.readData(ctx, f.test, f.reading, pictures); fault.OptionOf(err) == option.Labels {
			return nil, nil, fault.Errorf("%w, or for the test set %s", err, flags.Named("test-labels"))
		} else if err != nil {
			return nil, nil, err
		}
		notes = slices.Concat(notes, f.options.Test.Notes)
	}
	net, report, err := slant.Fit(ctx, data, f.options)
	a.keep(&report)
	report.Notes = slices.Concat(notes, report.Notes)
	return net, data, err
}

func (a *app) fitSequences(ctx context.Context, path string, f *fitFlags) (*slant.Network, *slant.Table, error) {
	data, err := readFile(ctx, a, path, slant.ReadSequences)
	if err == nil && f.test != "" {
		f.options.TestSequences, err = readFile(ctx, a, f.test, slant.ReadSequences)
	}
	if err != nil {
		return nil, nil, err
	}
	net, report, err := slant.FitSequences(ctx, data, f.options)
	a.keep(&report)
	return net, nil, err
}

var (
	errDiverged = fault.Unknown.Errorf("training diverged: try a lower %s, or leave out %s and %s",
		option.Rate, option.Rate, option.Optimizer)
	errUntrained = fault.Unknown.Errorf("time ran out before the first step of training: try a longer %s", option.Deadline)
)

// unfinished is why the network that fit has in hand may not replace another, or nil.
func (a *app) unfinished(ctx context.Context) error {
	switch t := a.report.Training; {
	case ctx.Err() != nil:
		return errInterrupted
	case t != nil && t.Stop == "diverged":
		return errDiverged
	case t != nil && t.Untrained:
		return errUntrained
	}
	return nil
}

// keepUnfinished saves and reports the best weights, and returns the cause. It writes over no file.
func (a *app) keepUnfinished(ctx context.Context, o *outputFlag, net *slant.Network, report lines, cause error) error {
	var err error
	path := o.path
	label := map[error]string{errInterrupted: "interrupted", errDiverged: "diverged", errUntrained: "untrained"}[cause]
	switch {
	case path == "":
	case !exists(path) && errors.Is(cause, errInterrupted):
		err = a.save(ctx, o, net)
	default:
		if exists(path) {
			cause = fmt.Errorf("%w; %s is as it was", cause, path)
		}
		path = freeNameBeside(path, label)
		err = net.Save(path)
	}
	if err != nil {
		return fmt.Errorf("%w; the best weights could not be saved: %w", cause, err)
	}
	if path != "" {
		cause = fmt.Errorf("%w; the best weights are in %s", cause, path)
	}
	return errors.Join(cause, a.print(report, path))
}

// freeNameBeside names a model file, such as net.interrupted.json. A second file of code could break a build.
func freeNameBeside(path, label string) string {
	extension := filepath.Ext(path)
	stem := strings.TrimSuffix(path, extension) + "." + label
	if f, _ := format.Of(extension); !f.IsModel() {
		extension = ".json"
	}
	name := stem + extension
	for n := 2; exists(name); n++ {
		name = fmt.Sprintf("%s-%d%s", stem, n, extension)
	}
	return name
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
