package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"

	"github.com/spf13/cobra"

	"github.com/slant-nn/slant"
	"github.com/slant-nn/slant/internal/table"
	"github.com/slant-nn/slant/internal/words"
)

func (a *app) evalCommand() *cobra.Command {
	var (
		tables tableFlags
		work   workFlags
	)
	command := &cobra.Command{
		Use:   "eval MODEL [DATA]",
		Short: "Evaluate a model on the rows of a table, on pictures or on sequences",
		Long: `Eval reads rows of inputs from a table or from standard input, and prints CSV: a header, then the
outputs, in digits that read back exactly. For a classifier it prints the label. Where the table has
a header, columns are matched to the model's inputs by name. It streams, so any length will do.

For a model of pictures, DATA may be a PNG or JPEG file, or a folder: each row then starts with the file.
It may also be an IDX file.

For an lstm or a dnc, DATA is JSON Lines, {"input": [[...], ...]}, and it prints {"output": [[...], ...]}
for each line, with a vector for each step.`,
		Example:           "  echo 0.5 | slant eval gelu.onnx\n  slant eval model.json rows.csv > outputs.csv",
		Args:              needs(2, "a model file, and at most one table, picture, folder or file of sequences"),
		ValidArgsFunction: completeModel,
	}
	tables.add(command)
	work.add(command, 0)
	command.RunE = func(command *cobra.Command, args []string) error {
		options, err := tables.options()
		if err != nil {
			return err
		}
		net, err := slant.Load(args[0])
		if err != nil {
			return err
		}
		ctx, cancel, err := work.start(command.Context())
		if err != nil {
			return err
		}
		defer cancel()
		path := append(args, "-")[1]
		if err := checkKind(command, net, path); err != nil {
			return err
		}
		e := a.newEvaluation(net, arePictures(path))
		result := make(chan error, 1) // reading a terminal cannot be interrupted, only left behind
		go func() { result <- e.runOn(ctx, path, options) }()
		select {
		case err = <-result:
		case <-ctx.Done():
			if err = errInterrupted; command.Context().Err() == nil {
				a.report, err = &slant.Report{Verdict: slant.Unknown}, errors.New("time ran out before the last row")
			}
		}
		return e.finish(err)
	}
	return command
}

// checkKind refuses sequences for a network of rows, and what is for rows for a network of sequences.
func checkKind(command *cobra.Command, net *slant.Network, path string) error {
	switch takesSequences := recurrent(net.Describe().Architecture); {
	case takesSequences && arePictures(path):
		return fmt.Errorf("the model takes sequences as JSON Lines, and %s is a picture or a folder", path)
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
	net      *slant.Network
	about    slant.Report
	printer  rowPrinter
	printing sync.Mutex // held for whole rows, and for good once the command has finished
	warned   bool
	narrow   []float32
}

func (a *app) newEvaluation(net *slant.Network, pictures bool) *evaluation {
	e := &evaluation{app: a, net: net, about: net.Describe()}
	header := namesOr(e.about.Outputs, "out", net.Outputs())
	if e.about.Classes != nil {
		header = namesOr(e.about.Outputs, "label", 1)
	}
	if pictures {
		header = append([]string{"file"}, header...)
	}
	e.printer = &csvPrinter{Writer: table.NewWriter(a.stdout), header: header}
	if a.json {
		e.printer = &jsonPrinter{w: bufio.NewWriter(a.stdout), header: header}
	}
	return e
}

func (e *evaluation) finish(err error) error {
	e.printing.Lock()
	e.streamed = true
	return errors.Join(err, e.printer.end(err))
}

func (e *evaluation) runOn(ctx context.Context, path string, options table.Options) error {
	if arePictures(path) {
		return e.runOnPictures(ctx, path)
	}
	if isIDX(path) {
		return e.runOnIDX(path)
	}
	if path == "-" {
		return e.run(e.stdin, "standard input", options)
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	return e.run(file, path, options)
}

func (e *evaluation) run(data io.Reader, name string, options table.Options) error {
	if recurrent(e.about.Architecture) {
		return e.runOnSequences(data, name)
	}
	const numbersPerBatch = 1 << 15
	inputs, outputs := e.net.Inputs(), e.net.Outputs()
	stream, err := table.NewStream(data, inputs, e.about.Inputs, options)
	if err != nil {
		return fmt.Errorf("%s: %w", name, withTableAdvice(err))
	}
	for _, note := range stream.Summary().Notes {
		e.warn("%s: %s", name, note)
	}
	batch := 1 + numbersPerBatch/(inputs+outputs)
	src, dst := make([]float64, batch*inputs), make([]float64, batch*outputs)
	for err == nil {
		var rows int
		if rows, err = stream.Read(src); rows > 0 || errors.Is(err, io.EOF) {
			if err := e.answer(dst[:rows*outputs], src[:rows*inputs]); err != nil {
				return err
			}
		}
	}
	if !errors.Is(err, io.EOF) {
		return fmt.Errorf("%s: %w", name, withTableAdvice(err))
	}
	if left := stream.Summary(); left.Dropped > 0 {
		e.warn("%s: dropped %s; the first: %v", name, words.Count(left.Dropped, "row"), left.FirstDropped)
	}
	return nil
}

// answer prints a row for each in src. A label follows the texts in front.
func (e *evaluation) answer(dst, src []float64, front ...string) error {
	e.evaluate(dst, src)
	e.printing.Lock()
	defer e.printing.Unlock()
	e.warnOutside(src)
	for row := range slices.Chunk(dst, e.net.Outputs()) {
		if classes := e.about.Classes; classes == nil {
			e.printer.numbers(row)
		} else {
			e.printer.label(append(front, classes[classOf(row)])...)
		}
	}
	return e.printer.flush()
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

// classOf picks the highest score. A lone output is 0 or 1.
func classOf(scores []float64) int {
	if len(scores) == 1 && scores[0] > 0.5 {
		return 1
	}
	return max(slices.Index(scores, slices.Max(scores)), 0)
}

func (e *evaluation) warnOutside(src []float64) {
	if e.warned || e.about.Domain == nil && e.about.Scope != scopeBits {
		return
	}
	for row := range slices.Chunk(src, e.net.Inputs()) {
		if !e.net.Covers(row) {
			e.warned = true
			problem := "lies outside the proven domain, where the bound does not hold"
			if e.about.Scope == scopeBits {
				problem = "is not all 0s and 1s, so nothing is proven of it"
			}
			e.warn("the input %s %s; later ones are not reported", words.Shorten(fmt.Sprint(row)), problem)
			return
		}
	}
}
