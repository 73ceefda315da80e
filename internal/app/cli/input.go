package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"

	"github.com/slant-nn/slant"
	"github.com/slant-nn/slant/internal/app/claim"
	"github.com/slant-nn/slant/internal/app/figure"
	"github.com/slant-nn/slant/internal/base/fault"
	"github.com/slant-nn/slant/internal/base/option"
	"github.com/slant-nn/slant/internal/base/words"
	"github.com/slant-nn/slant/internal/data/picture"
	"github.com/slant-nn/slant/internal/model"
)

// untilDone does work that cannot be stopped, such as reading a terminal, and leaves it behind once ctx is done.
// The error then says what it was doing.
func untilDone[T any](ctx context.Context, doing string, work func() (T, error)) (none T, _ error) {
	var result T
	done := make(chan error, 1)
	go func() {
		var err error
		result, err = work()
		done <- err
	}()
	select {
	case <-ctx.Done():
		return none, cutShort(ctx, doing)
	case err := <-done:
		return result, err
	}
}

// cutShort is the error for a ctx that has ended.
func cutShort(ctx context.Context, doing string) error {
	if errors.Is(ctx.Err(), context.Canceled) {
		return errInterrupted
	}
	return fault.Unknown.Errorf("time ran out %s", doing).Tryf("a longer %s", option.Deadline)
}

// load lets Ctrl-C end the reading of a large model.
func (a *app) load(path string) (*slant.Network, error) {
	return untilDone(a.command.Context(), "while reading "+path, func() (*slant.Network, error) { return slant.Load(path) })
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return path != "-" && err == nil && info.IsDir()
}

func arePictures(path string) bool { return picture.Named(path) || isFolder(path) }

func isIDX(path string) bool { return path != "-" && picture.IsIDX(path) }

// namesSequences goes by the extension. No table is JSON.
func namesSequences(path string) bool {
	return slices.Contains([]string{".jsonl", ".ndjson", ".json"}, strings.ToLower(filepath.Ext(path)))
}

// readData reads a table, a folder of pictures, or an IDX file of them with that of its labels.
func (a *app) readData(ctx context.Context, path string, options slant.TableOptions,
	pictures slant.PictureOptions) (*slant.Table, error) {
	switch idx := isIDX(path); {
	case a.host.holdsTable(path):
		return readArrays(path)
	case !idx && pictures.Labels != "":
		return nil, fmt.Errorf("%s is not an IDX file, and only those have their labels in another file", path)
	case !idx && !arePictures(path):
		return a.readTable(ctx, path, options)
	case !idx && !isFolder(path):
		return nil, fmt.Errorf("%s is one picture: give a folder that has a folder of pictures for each class", path)
	case len(options.Targets)+len(options.Ignore) > 0 || options.Grid || options.Sigma != "":
		return nil, fault.Errorf("%s holds pictures, and %s, %s, %s and %s are for the columns of a table",
			path, option.Targets, option.Ignore, option.Sigma, option.Grid)
	}
	debug.SetGCPercent(20) // garbage would otherwise grow as large as the pictures
	pictures.Like = options.Like
	data, err := slant.ReadPictures(ctx, path, pictures)
	if err != nil && ctx.Err() != nil {
		return nil, cutShort(ctx, "while reading "+path)
	}
	return data, err
}

// readTable puts the table's name in its notes.
func (a *app) readTable(ctx context.Context, path string, options slant.TableOptions) (*slant.Table, error) {
	table, err := readFile(ctx, a, path, func(data io.Reader) (*slant.Table, error) { return slant.ReadTable(data, options) })
	if err != nil {
		return nil, err
	}
	for i, note := range table.NotesIn(a.inNotes) {
		table.Notes[i] = inputName(path) + ": " + note
	}
	return table, nil
}

func inputName(path string) string {
	if path == "-" {
		return "standard input"
	}
	return path
}

// withInput gives a file or standard input to use, and puts its name in any error.
func (a *app) withInput(path string, use func(io.Reader) error) error {
	data := a.stdin
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		defer file.Close()
		data = file
	}
	if err := use(data); err != nil {
		return fmt.Errorf("%s: %w", inputName(path), err)
	}
	return nil
}

// readFile reads the whole of a file or standard input, unless ctx ends first.
func readFile[T any](ctx context.Context, a *app, path string, read func(io.Reader) (*T, error)) (*T, error) {
	return untilDone(ctx, "while reading "+inputName(path), func() (content *T, err error) {
		err = a.withInput(path, func(data io.Reader) error {
			content, err = read(data)
			return err
		})
		return content, err
	})
}

// readPlotData reads rows in a model's order of columns and classes. A model that learned a table finds its columns
// by name. For any other, the last columns are the targets.
func (a *app) readPlotData(ctx context.Context, path, labels string, m figure.Model,
	options slant.TableOptions) (*slant.Table, error) {
	switch r := m.Report; {
	case claim.IsRecurrent(r.Architecture):
		return nil, fault.Errorf("a network for sequences is no function of one row: only its diagram can be drawn, "+
			"so leave out %s", option.Data)
	case r.Picture != nil && r.Classes != nil && (isFolder(path) || isIDX(path)):
		return a.readPlotPictures(ctx, path, labels, r)
	}
	r, inputs, outputs := m.Report, m.Network.Inputs(), m.Network.Outputs()
	if r.Classes != nil {
		outputs = 1
	}
	options.Classify = r.Classes != nil
	if r.Formulas == nil && len(r.Inputs) == inputs && len(r.Outputs) == outputs && !arePictures(path) {
		options.Like = &slant.Table{InputNames: r.Inputs, TargetNames: r.Outputs, Classes: r.Classes, Categories: r.Categories}
	}
	for i := 0; outputs > 1 && i < outputs; i++ {
		options.Targets = append(options.Targets, strconv.Itoa(inputs+1+i))
	}
	data, err := a.readData(ctx, path, options, slant.PictureOptions{Labels: labels})
	if err != nil {
		return nil, err
	}
	for _, note := range data.Notes {
		a.warn("%s", note)
	}
	if r.Classes == nil && data.Classes != nil {
		return nil, fmt.Errorf("%s has labels, and the model gives numbers", path)
	}
	if given := len(data.Inputs) / (len(data.Targets) / outputs); given != inputs {
		return nil, fmt.Errorf("%s has %s in a row, and the model takes %d", path, words.Count(given, "input"), inputs)
	}
	reorder(data, r.Inputs)
	if r.Classes == nil {
		return data, nil
	}
	places := make([]int, len(data.Classes))
	for i, class := range data.Classes {
		if places[i] = slices.Index(r.Classes, class); places[i] < 0 {
			return nil, fmt.Errorf("%s has the class %q, which the model lacks", path, words.Shorten(class))
		}
	}
	for i, label := range data.Targets {
		data.Targets[i] = float64(places[int(label)])
	}
	data.Classes = r.Classes
	return data, nil
}

// readPlotPictures reads pictures as eval does: in the model's shape, and with any of its classes.
func (a *app) readPlotPictures(ctx context.Context, path, labels string, r *slant.Report) (*slant.Table, error) {
	set, err := picture.ReadAnySet(ctx, path, labels, &picture.Set{Shape: model.Picture(*r.Picture), Classes: r.Classes})
	if ctx.Err() != nil {
		return nil, cutShort(ctx, "while reading "+path)
	} else if err != nil {
		return nil, err
	}
	for _, note := range set.Notes {
		a.warn("%s", note)
	}
	return &slant.Table{Inputs: set.Inputs(), Targets: set.Labels, TargetNames: []string{"label"}, Classes: set.Classes}, nil
}

// reorder puts the inputs in the order of some names, if the table has them all.
func reorder(data *slant.Table, names []string) {
	if !figure.Reordered(data.InputNames, names) {
		return
	}
	places, before := make([]int, len(names)), make([]float64, len(names))
	for i, name := range names {
		places[i] = slices.Index(data.InputNames, name)
	}
	for row := range slices.Chunk(data.Inputs, len(names)) {
		copy(before, row)
		for i, place := range places {
			row[i] = before[place]
		}
	}
	data.InputNames = names
}
