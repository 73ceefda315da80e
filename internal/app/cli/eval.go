package cli

import (
	"bufio"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync"

	"github.com/spf13/cobra"

	"github.com/slant-nn/slant"
	"github.com/slant-nn/slant/internal/app/claim"
	"github.com/slant-nn/slant/internal/base/csv"
	"github.com/slant-nn/slant/internal/base/words"
	"github.com/slant-nn/slant/internal/data/table"
)

func (a *app) evalCommand() *cobra.Command {
	var o slant.TableOptions
	var keep []string
	var probabilities bool
	command := &cobra.Command{
		Use:   "eval MODEL [DATA]",
		Short: "Evaluate a model on the rows of a table, on pictures or on sequences",
		Long: `Eval reads rows of inputs from a table or from standard input, and prints CSV: a header, then the
outputs, in digits that read back exactly. For a classifier it prints the label. Where the table has
a header, columns are matched to the model's inputs by name. An empty row gets an empty line.
It streams, so any length will do.

For a model of pictures, DATA may be a PNG or JPEG file, or a folder: each row then starts with the file.
It may also be an IDX file.

For an lstm or a dnc, DATA is JSON Lines, {"input": [[...], ...]}, and it prints {"output": [[...], ...]}
for each line, with a vector for each step.`,
		Example:           "  echo 0.5 | slant eval gelu.onnx\n  slant eval model.json rows.csv --keep id > outputs.csv",
		Args:              needs(2, "a model file, and at most one table, picture, folder or file of sequences"),
		ValidArgsFunction: completeModel,
	}
	command.Flags().StringArrayVar(&keep, "keep", nil,
		"copy the column `COL`, by name or number from 1, to the output; repeatable")
	command.Flags().BoolVar(&probabilities, "probabilities", false, "for a classifier, print a share for each class")
	addTableFlags(command, &o)
	work := addWorkFlags(command, 0)
	command.RunE = func(command *cobra.Command, args []string) error {
		ctx, net, err := a.startOn(args[0], work)
		if err != nil {
			return err
		}
		path := append(args, "-")[1]
		if err := checkKind(command, net, path); err != nil {
			return err
		}
		if probabilities {
			if err := net.Probabilities(nil); err != nil {
				return fmt.Errorf("--probabilities: %w", err)
			}
		}
		e := a.newEvaluation(net, arePictures(path), probabilities)
		e.keep = keep
		options := table.Options{
			DropBad: o.DropBadRows, Decimal: o.DecimalMark, Sheet: o.Sheet, Skip: o.Skip, Encoding: o.Encoding,
		}
		_, err = untilDone(ctx, "before the last row", func() (*evaluation, error) { return e, e.runOn(ctx, path, options) })
		return e.finish(err)
	}
	return command
}

// checkKind refuses sequences for a network of rows, and what is for rows for a network of sequences.
func checkKind(command *cobra.Command, net *slant.Network, path string) error {
	switch takesSequences := claim.IsRecurrent(net.Describe().Architecture); {
	case takesSequences && arePictures(path):
		return fmt.Errorf("the model takes sequences as JSON Lines, and %s is a picture or a folder", path)
	case command.Flags().Changed("keep") && (takesSequences || arePictures(path) || isIDX(path)):
		return errors.New("--keep is for the columns of a table, and does not go with pictures or sequences")
	case takesSequences:
		return refuseFlags(command)
	case namesSequences(path):
		return fmt.Errorf("%s is JSON, and the model takes rows: only an lstm or a dnc takes sequences", path)
	}
	return nil
}

// evaluation is one table on its way through a network.
type evaluation struct {
	*app
	net           *slant.Network
	about         slant.Report
	printer       rowPrinter
	header        []string
	headed        bool        // the header has been printed
	printing      sync.Mutex  // held for whole rows, and for good once the command has finished
	gaps          []table.Gap // among the rows being answered
	narrow        []float32
	keep          []string // the columns to copy
	probabilities bool

	inputs   []string
	span     [][2]float64 // of each input in the table that was learned
	outside  int          // rows beyond the span or the proof
	farthest excursion
	rounded  bool // a row has been moved to a whole input
}

func (a *app) newEvaluation(net *slant.Network, pictures, probabilities bool) *evaluation {
	e := &evaluation{app: a, net: net, about: net.Describe(), printer: csvPrinter{csv.NewWriter(a.stdout)}}
	e.inputs, e.header = namesOr(e.about.Inputs, "x", net.Inputs()), namesOr(e.about.Outputs, "out", net.Outputs())
	if e.probabilities = probabilities; probabilities {
		e.header = e.about.Classes
	} else if e.about.Classes != nil {
		e.header = namesOr(e.about.Outputs, "label", 1)
	}
	if pictures {
		e.putInFront([]string{"file"})
	}
	if a.json {
		e.printer = &jsonPrinter{Writer: bufio.NewWriter(a.stdout), header: &e.header}
	}
	for _, side := range e.about.Span {
		low, _ := strconv.ParseFloat(side.Low, 64) // a span's ends are numbers
		high, _ := strconv.ParseFloat(side.High, 64)
		e.span = append(e.span, [2]float64{low, high})
	}
	return e
}

// putInFront adds to the header the names of texts that start each row. An output keeps its own name.
func (e *evaluation) putInFront(names []string) {
	e.printing.Lock()
	defer e.printing.Unlock()
	for _, name := range slices.Backward(names) {
		for slices.Contains(e.header, name) {
			name += "_given"
		}
		e.header = append([]string{name}, e.header...)
	}
}

func (e *evaluation) finish(err error) error {
	e.printing.Lock()
	e.streamed = true
	if e.outside > 1 { // a row just past the span must not hide one that is far past it
		did := map[bool]string{false: "extrapolated", true: "held an end value"}[e.about.EndsHeld]
		e.warn("it %s on %s; at the farthest, %s", did, words.Count(e.outside, "row"), e.describe(e.farthest))
	}
	if p, is := e.printer.(*jsonPrinter); is {
		return errors.Join(err, p.end(err, e.names))
	}
	return err
}

// answer prints a row for each in src. Each starts with its share of the texts in front.
func (e *evaluation) answer(dst, src []float64, front ...string) error {
	if e.evaluate(dst, src); e.probabilities {
		if err := e.net.Probabilities(dst); err != nil {
			return err
		}
	}
	e.printing.Lock()
	defer e.printing.Unlock()
	if e.span != nil {
		e.warnBeyondSpan(src)
	} else if e.outside == 0 && (e.about.Domain != nil || e.about.Scope == claim.OnBits) {
		e.warnBeyondProof(src)
	}
	if !e.json && !e.headed {
		e.printer.Row(e.header, nil)
		e.headed = true
	}
	outputs := e.net.Outputs()
	for i, rows := 0, len(dst)/outputs; i < rows; i++ {
		if len(e.gaps) > 0 && e.gaps[0].Row == i {
			for range e.gaps[0].Count {
				e.printer.Row(nil, nil)
			}
			e.gaps = e.gaps[1:]
		}
		texts, row := front[len(front)/rows*i:][:len(front)/rows], dst[i*outputs:(i+1)*outputs]
		if classes := e.about.Classes; classes != nil && !e.probabilities {
			texts, row = append(slices.Clip(texts), classes[claim.Class(row)]), nil
		}
		e.printer.Row(texts, row)
	}
	return e.printer.Flush()
}

// evaluate works in the model's own precision.
func (e *evaluation) evaluate(dst, src []float64) {
	if e.about.Precision != slant.Float32 {
		e.net.EvalBatch(dst, src)
		return
	}
	e.narrow = slices.Grow(e.narrow[:0], len(src)+len(dst))
	for _, x := range src {
		e.narrow = append(e.narrow, float32(x))
	}
	results := e.narrow[len(src) : len(src)+len(dst)]
	e.net.EvalBatch32(results, e.narrow)
	for i, y := range results {
		dst[i] = float64(y)
	}
}

// excursion is an input's value outside its span.
type excursion struct {
	input        int
	value, spans float64 // spans is how far outside, in widths of the span
}

func (e *evaluation) warnBeyondProof(src []float64) {
	for row := range slices.Chunk(src, len(e.inputs)) {
		if e.net.Covers(row) || e.about.Integers != nil && e.coversRounded(row) {
			continue
		}
		problem := "lies outside the proven domain, where the bound does not hold"
		if e.about.Scope == claim.OnBits {
			problem = "is not all 0s and 1s, so nothing is proven of it"
		}
		if e.about.Integers != nil {
			problem += ", and inputs are held to their ranges"
		}
		var values []string
		for i, x := range row {
			values = append(values, fmt.Sprintf("%s = %v", e.inputs[i], x))
		}
		e.outside++
		e.warn("the input %s %s; later ones are not reported", claim.List(values), problem)
		return
	}
}

func (e *evaluation) warnBeyondSpan(src []float64) {
	for row := range slices.Chunk(src, len(e.span)) {
		var worst excursion
		for i, x := range row {
			if low, high := e.span[i][0], e.span[i][1]; x < low || x > high {
				if spans := max(low-x, x-high) / (high - low); spans > worst.spans {
					worst = excursion{i, x, spans}
				}
			}
		}
		if worst.spans > e.farthest.spans {
			e.farthest = worst
		}
		if worst.spans > 0 {
			if e.outside++; e.outside == 1 {
				does := map[bool]string{false: "extrapolates", true: "holds its end value"}[e.about.EndsHeld]
				e.warn("the model %s: %s", does, e.describe(worst))
			}
		}
	}
}

func (e *evaluation) describe(x excursion) string {
	side := e.about.Span[x.input]
	source := map[bool]string{false: "it learned", true: "its knots run"}[e.about.EndsHeld]
	return fmt.Sprintf("%s is %v, and %s from %s to %s",
		words.Shorten(e.inputs[x.input]), x.value, source, side.Low, side.High)
}
