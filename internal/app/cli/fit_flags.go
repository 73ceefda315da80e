package cli

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/slant-nn/slant"
	"github.com/slant-nn/slant/internal/app/claim"
	"github.com/slant-nn/slant/internal/app/flags"
	"github.com/slant-nn/slant/internal/base/fault"
	"github.com/slant-nn/slant/internal/base/option"
	"github.com/slant-nn/slant/internal/format"
)

// fitFlags are the flags of fit.
type fitFlags struct {
	options                  slant.FitOptions
	reading                  slant.TableOptions
	test, labels, testLabels string
	work                     *workFlags
	output                   outputFlag
	plot                     plotFlag
}

func (a *app) fitCommand() *cobra.Command {
	var f fitFlags
	command := &cobra.Command{
		Use:   "fit DATA [-o FILE]",
		Short: "Fit a network to a table, to pictures or to sequences",
		Long: `Fit learns the last column of a table from the others. DATA is CSV, text or xlsx, or - for standard
input. A target of text is a label, and an input of text is categories. DATA may also be a folder
that has a folder of PNG or JPEG pictures for each class, or an IDX file of pictures.
There are four ways to fit:

  no flags     train a network, choosing the optimiser, size and regularisation by validation
  --pieces N   the least-squares piecewise-linear function for a table of one input
  --tol E      the fewest units found, with a proof that the error is at most E at every row
               and, for one input, on the line that joins the rows; with --grid, on the whole map
  --optimizer rosenblatt
               step neurons that get every label right, or the rows that show there are none

--arch cnn trains a convolutional network, on pictures or on a table with --shape. --arch lstm and
--arch dnc learn sequences from JSON Lines: {"input": [[...], ...], "target": [[...], null, ...]}.

At --timeout the best weights so far are saved. After Ctrl-C (exit status 130) or if training
diverges (3), a file that exists is left as it was, and the best weights are saved beside it.`,
		Example: `  slant fit data.csv -o model.json
  slant fit digits.csv --classify --test held_out.csv
  slant fit sales.csv --ignore id --ignore date --target price
  slant fit shapes/train --optimizer rosenblatt --test shapes/test
  slant fit train-images-idx3-ubyte.gz --arch cnn --test t10k-images-idx3-ubyte.gz -o digits.onnx
  slant fit words.jsonl --arch lstm -o model.json
  slant fit sensor.csv --pieces auto --monotone increasing -o curve.json
  slant fit thermocouple.csv --target temp_C --tol 0.05 -o curve.onnx
  slant fit map.csv --grid --tol 0.25 -o map.json
  slant fit data.csv --hidden 64,64 --optimizer adam --epochs 100 --validation 0.2`,
		Args: needs(1, "one file or folder of data, or - for standard input"),
		RunE: func(command *cobra.Command, args []string) error { return a.fit(command, args[0], &f) },
	}
	f.add(command)
	return command
}

func (f *fitFlags) add(command *cobra.Command) {
	flags, o := command.Flags(), &f.options
	flags.SortFlags = false
	f.output.add(command)
	f.plot.add(command)
	flags.StringArrayVar(&f.reading.Targets, "target", nil,
		"the column `COL` to learn, by name or number from 1; repeatable (default the last)")
	flags.StringArrayVar(&f.reading.Ignore, "ignore", nil, "leave out the column `COL`, by name or number from 1; repeatable")
	flags.StringVar(&f.reading.Sigma, "sigma", "", "the column `COL` has each row's standard error, which weights it")
	flags.BoolVar(&f.reading.Classify, "classify", false, "the target is a label, even if it is a number")
	flags.BoolVar(&f.reading.Grid, "grid", false, "the table is a map, with one input down the side and one along the top")
	flags.StringVar(&f.test, "test", "", "also measure the network on another table or folder, `DATA`")
	flags.StringVar(&f.labels, "labels", "", "the IDX `FILE` of the labels (default the one beside DATA, named as in MNIST)")
	flags.StringVar(&f.testLabels, "test-labels", "", "the same `FILE` for --test")
	addTableFlags(command, &f.reading)
	parsedFlag(command, &o.Tolerances, "tol",
		"find the fewest units whose error is at most `E`; E1,E2,... gives one per target", parseTolerances)
	parsedFlag(command, &o.Pieces, "pieces",
		"fit a piecewise-linear function of at most `N` pieces; auto chooses N from the data", parsePieces)
	choiceFlag(command, &o.Monotone, "monotone",
		"keep that function to one `DIRECTION`: increasing or decreasing", "", "increasing", "decreasing")
	parsedFlag(command, &o.Through, "through", "make that function pass through a `POINT`, such as duty=0,flow=0; repeatable",
		func(text string) ([]map[string]float64, error) {
			point, err := parseNamedPoint(text)
			return append(o.Through, point), err
		})
	choiceFlag(command, &o.Architecture, "arch",
		"the `KIND` of network: mlp, dense layers; cnn, for pictures; lstm or dnc, for sequences",
		"mlp", "cnn", "lstm", "dnc")
	parsedFlag(command, &o.Shape, "shape", "for cnn, each row of the table is a picture of `HxW` or CxHxW", parseShape)
	parsedFlag(command, &o.Hidden, "hidden", "the `WIDTHS` of the hidden layers, such as 64,64", parseWidths)
	choiceFlag(command, &o.Activation, "activation",
		"the hidden units' `FUNCTION`: relu, tanh, sigmoid, gelu, silu, softplus or a formula in x", "",
		"relu", "tanh", "sigmoid", "gelu", "silu", "softplus", "identity")
	choiceFlag(command, &o.Optimizer, "optimizer", "the `METHOD`: auto, sgd, rmsprop, adam, lbfgs, lm or rosenblatt",
		"auto", "sgd", "rmsprop", "adam", "lbfgs", "lm", "rosenblatt")
	flags.IntVar(&o.Epochs, "epochs", 0, "pass over the rows `N` times; for lbfgs and lm, take N steps")
	flags.IntVar(&o.Batch, "batch", 0, "take a step every `N` rows")
	flags.Float64Var(&o.Rate, "rate", 0, "use the constant learning rate `R` (default one that rises and falls)")
	parsedFlag(command, &o.RandomStart, "init", "the `WEIGHTS` to start from: constructed or random", parseStart)
	suggest(command, "init", "constructed", "random")
	flags.Float64Var(&o.Validation, "validation", 0,
		"hold out this `SHARE` of the rows for good; 0 holds out none and runs every epoch")
	choiceFlag(command, &o.Precision, "precision",
		"the `TYPE` that the network runs in: float64 or float32 (default float64 for mlp, else float32); "+
			"with --tol, also int32 or int64",
		"", "float64", "float32", "int32", "int64")
	addStepFlags(command, &o.InputStep, &o.OutputStep)
	f.work = addWorkFlags(command, 0)
}

// read completes the options.
func (f *fitFlags) read(command *cobra.Command) error {
	o, given := &f.options, command.Flags().Changed
	o.Seed, o.Threads = f.work.seed, f.work.threads
	switch {
	case given("epochs") && o.Epochs < 1, given("batch") && o.Batch < 1, given("rate") && o.Rate <= 0:
		return fault.Errorf("%s, %s and %s must be above 0; leave one out to have it chosen",
			option.Epochs, option.Batch, option.Rate)
	case f.testLabels != "" && f.test == "":
		return fault.Errorf("%s needs %s, for the pictures", flags.Named("test-labels"), option.Test)
	case o.Validation < 0:
		return fault.Errorf("%s: write a share from 0 up to 1, such as 0.2", option.Validation.Set(fmt.Sprint(o.Validation)))
	case given("validation") && o.Validation == 0:
		o.Validation = slant.NoValidation
	}
	return nil
}

func parseStart(text string) (random bool, err error) {
	if random = strings.EqualFold(text, "random"); !random && !strings.EqualFold(text, "constructed") {
		return false, errors.New("unknown start: use constructed or random")
	}
	return random, nil
}

func parsePieces(text string) (int, error) {
	if strings.EqualFold(text, "auto") {
		return slant.AutoPieces, nil
	}
	if pieces, err := parseWhole(text); err == nil && pieces > 0 {
		return pieces, nil
	}
	return 0, errors.New("write a whole number above 0, or auto")
}

func parseNamedPoint(list string) (map[string]float64, error) {
	point := map[string]float64{}
	for _, text := range splitList(list) {
		name, number, found := strings.Cut(text, "=")
		name = strings.TrimSpace(name)
		if _, twice := point[name]; !found || twice {
			return nil, errors.New("give the input and the target a number each, such as duty=0,flow=0")
		}
		value, err := parseNumber(number)
		if err != nil {
			return nil, err
		}
		point[name] = value
	}
	return point, nil
}

func parseWidths(list string) (widths []int, err error) {
	for _, text := range splitList(list) {
		width, err := parseWhole(text)
		if err != nil || width < 1 {
			return nil, errors.New("write a width above 0 for each layer, such as 64,64")
		}
		widths = append(widths, width)
	}
	return widths, nil
}

func parseShape(text string) (s slant.PictureShape, err error) {
	sides, err := parseWidths("1," + strings.NewReplacer("x", ",", "X", ",", "×", ",", "*", ",").Replace(text))
	if err != nil || len(sides) < 3 || len(sides) > 4 {
		return s, errors.New("write the height and width, such as 28x28, or with the channels first, such as 3x32x32")
	}
	sides = sides[len(sides)-3:]
	s = slant.PictureShape{Channels: sides[0], Height: sides[1], Width: sides[2]}
	if s.Channels > 4 && s.Height > 4 && (s.Width == 1 || s.Width == 3) {
		return s, fault.Errorf("it is read as %d channels, each %d high and %d wide: "+
			"for pictures write %s, with each channel's columns together; for signals write %dx1x%d",
			s.Channels, s.Height, s.Width, option.Shape.Set(fmt.Sprintf("%dx%dx%d", s.Width, s.Channels, s.Height)),
			s.Channels, s.Height*s.Width)
	}
	return s, nil
}

// checkCNNOutput refuses, before the work, a format that cannot hold a convolutional network.
func (f *fitFlags) checkCNNOutput() error {
	switch output := f.output.format(); {
	case f.options.Architecture != slant.CNN || f.output.path == "":
	case !output.AnyLayers:
		return fault.Errorf("%s: a network of %s can be saved only as %s",
			f.output.path, option.Architecture.Set("cnn"), holdingAnyLayers())
	case output.Extension == ".onnx" && f.options.Precision == slant.Float64:
		return fault.Errorf("ONNX Runtime has no convolution in float64: leave out %s, or save the network as .json",
			option.Precision)
	}
	return nil
}

func holdingAnyLayers() string {
	return format.Extensions(func(f format.Format) bool { return f.AnyLayers })
}

// suitActivation keeps the search to ReLU for the formats that hold no other units, or refuses before the work.
func (f *fitFlags) suitActivation() error {
	o := &f.options
	hasKnots := o.Tolerances != nil || o.Pieces != 0 || o.Monotone != "" || len(o.Hidden) == 1
	switch output := f.output.format(); {
	case !output.Piecewise:
	case output.OneInput && (!hasKnots || o.Optimizer == slant.Rosenblatt):
		return fault.Errorf("%s: only a piecewise-linear function has knots: add %s, %s or %s",
			f.output.path, option.Pieces.Set("auto"), option.Tolerance.Set("E"), option.Hidden.Set("N"))
	case o.Optimizer == slant.Rosenblatt:
		return fault.Errorf("%s: %s makes step neurons, which an LP file cannot hold: leave it out, "+
			"or save as .json", f.output.path, option.Optimizer.Set("rosenblatt"))
	case o.Activation != "":
		return f.output.checkHolds(1, o.Activation)
	default:
		o.Activation = slant.ReLU
	}
	return nil
}

// refuseFlags refuses those of the named flags, which only tables or pictures have, that were given.
func refuseFlags(command *cobra.Command, names ...string) error {
	for _, name := range append(names, "drop-bad-rows", "decimal", "sheet", "skip", "encoding") {
		if command.Flags().Changed(name) {
			return fault.Errorf("%s is for tables or pictures, and does not go with sequences", flags.Named(name))
		}
	}
	return nil
}

// readForSequences chooses an LSTM unless --arch was given, and refuses before the work what would fail after it.
func (f *fitFlags) readForSequences(command *cobra.Command, path string) error {
	o := &f.options
	if !command.Flags().Changed("arch") {
		o.Architecture = slant.LSTM
	}
	architecture := option.Architecture.Set(string(o.Architecture))
	switch extension := strings.ToLower(filepath.Ext(f.output.path)); {
	case !claim.IsRecurrent(o.Architecture):
		return fault.Errorf("%s is read as sequences, which %s does not take: use lstm or dnc", path, architecture)
	case arePictures(path):
		return fault.Errorf("%s takes sequences as JSON Lines, and %s is a picture or a folder", architecture, path)
	case extension == "" || extension == ".json":
	case o.Architecture == slant.DNC:
		return fmt.Errorf("%s: a dnc can be saved only as .json, since ONNX has no operator for its memory", f.output.path)
	case !f.output.format().AnyLayers:
		return fmt.Errorf("%s: an lstm can be saved only as %s", f.output.path, holdingAnyLayers())
	case extension != ".onnx":
	case o.Precision == slant.Float64:
		return fault.Errorf("%s: ONNX Runtime has no LSTM in float64: leave out %s, or save it as .json",
			f.output.path, option.Precision)
	case o.Precision == "":
		o.Precision = slant.Float32
	}
	return refuseFlags(command, "target", "ignore", "sigma", "classify", "grid", "labels", "test-labels")
}
