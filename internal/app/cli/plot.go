package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/slant-nn/slant"
	"github.com/slant-nn/slant/internal/app/claim"
	"github.com/slant-nn/slant/internal/app/figure"
	"github.com/slant-nn/slant/internal/base/fault"
	"github.com/slant-nn/slant/internal/base/option"
	"github.com/slant-nn/slant/internal/base/words"
	"github.com/slant-nn/slant/internal/format"
)

// plotFlags are those of the plot command.
type plotFlags struct {
	picture      plotFlag
	options      figure.Options
	size         [2]float64
	data, labels string
	reading      slant.TableOptions
	work         *workFlags
}

func (a *app) plotCommand() *cobra.Command {
	var f plotFlags
	command := &cobra.Command{
		Use:   "plot MODEL... -o FILE",
		Short: "Draw a model, its error and its parts, as SVG or PNG",
		Long: `Plot draws the picture that suits a model: the network with its formula or its data, and the error.
Several models share one picture. Each claim is proven afresh before its band is called proven.`,
		Example: `  slant plot gelu.json -o gelu.svg
  slant plot steps.json --parts -o steps.png
  slant plot fitted.json --data test.csv -o residuals.svg
  slant plot xor.json --view diagram -o xor.svg`,
		Args:              needs(-1, "at least one model file"),
		ValidArgsFunction: cobra.FixedCompletions(extensions(format.Format.IsModel), cobra.ShellCompDirectiveFilterFileExt),
		RunE:              func(command *cobra.Command, args []string) error { return a.plot(command.Context(), args, &f) },
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringVarP(&f.picture.path, "output", "o", "", "write the picture to `FILE`.svg or FILE.png")
	choiceFlag(command, &f.options.View, "view", "the `VIEW` to draw: auto, function, error, parts, diagram or filters",
		"auto", "function", "error", "parts", "diagram", "filters")
	flags.BoolVar(&f.options.WithParts, "parts", false, "also draw the units that sum to the network")
	addRanges(command, &f.options.On, parseRangeOrValue,
		"draw an input over `NAME=LO:HI`, or hold it at NAME=VALUE; repeatable")
	flags.StringVar(&f.data, "data", "",
		"draw the rows of a table, or a folder of pictures, at `PATH`, and the network's residuals")
	flags.StringVar(&f.labels, "labels", "",
		"the IDX `FILE` of the labels for --data (default the one beside it, named as in MNIST)")
	addTableFlags(command, &f.reading)
	parsedFlag(command, &f.size, "size",
		"the picture's size in pixels, `WIDTH` or WIDTHxHEIGHT; a PNG has twice as many each way", parseSize)
	f.work = addWorkFlags(command, 10*time.Second)
	flags.Lookup("timeout").Usage = "stop proving after this `TIME`, and call the bound claimed; 0 is no limit"
	return command
}

// read checks the flags, before any work.
func (f *plotFlags) read() error {
	if f.picture.path == "" {
		return errors.New("say where the picture goes: -o FILE.svg or -o FILE.png")
	}
	if f.labels != "" && !isIDX(f.data) {
		return fault.Errorf("%s needs %s with an IDX file of pictures", option.Labels, option.Data)
	}
	f.options.Width, f.options.Height = f.size[0], f.size[1]
	return cmp.Or(f.options.View.Check(), f.picture.check())
}

func parseRangeOrValue(text string) (slant.Range, error) {
	if _, value, found := strings.Cut(text, "="); !found {
		return slant.Range{}, errors.New("write NAME=LO:HI, such as x=0:1, or NAME=VALUE")
	} else if !strings.Contains(value, ":") {
		text += ":" + value
	}
	return parseRange(text)
}

func parseSize(text string) (size [2]float64, err error) {
	const least, most = 200, 4000
	if text == "" {
		return size, nil
	}
	for i, side := range strings.SplitN(strings.NewReplacer("X", "x", "×", "x").Replace(text), "x", 2) {
		pixels, err := strconv.Atoi(side)
		if err != nil || pixels < least || pixels > most {
			return size, fmt.Errorf("write WIDTH or WIDTHxHEIGHT, each from %d to %d pixels", least, most)
		}
		size[i] = float64(pixels)
	}
	return size, nil
}

func (a *app) plot(ctx context.Context, paths []string, f *plotFlags) error {
	if len(paths) > figure.MaxModels {
		return fmt.Errorf("a picture holds at most %d models, not %d", figure.MaxModels, len(paths))
	}
	if err := f.read(); err != nil {
		return err
	}
	models, names := make([]figure.Model, len(paths)), shortNames(paths)
	for i, path := range paths {
		net, err := a.load(path)
		if err != nil {
			return err
		}
		models[i] = figure.Model{Name: names[i], Network: net, Report: new(net.Describe())}
	}
	var err error
	if f.data != "" {
		if f.options.Data, err = a.readPlotData(ctx, f.data, f.labels, models[0], f.reading); err != nil {
			return err
		}
	}
	proving, err := a.start(f.work)
	if err != nil {
		return err
	}
	for i, m := range models {
		if f.showsClaim(m) {
			a.reprove(proving, paths[i], m, f.work.threads)
		}
	}
	if ctx.Err() != nil {
		return errInterrupted
	}
	if err := a.writePicture(ctx, &f.picture, models, f.options); err != nil {
		return err
	}
	a.report = models[0].Report
	return a.print(nil, f.picture.path)
}

// showsClaim reports whether the picture may have a model's bound in it.
func (f *plotFlags) showsClaim(m figure.Model) bool {
	if f.options.View != figure.Auto && f.options.View != figure.Error {
		return false
	}
	return m.Report.Scope == claim.OnBits || m.Report.Formulas != nil && f.data == "" || m.Network.Rows() != nil
}

// reprove gives a saved claim the verdict of a fresh proof. A claim that is not settled stays a claim.
func (a *app) reprove(ctx context.Context, path string, m figure.Model, threads int) {
	options := slant.VerifyOptions{Threads: threads}
	stop := a.showProgress(&options.Progress)
	report, err := slant.Verify(ctx, m.Network, slant.Target{}, options)
	stop()
	switch {
	case err == nil:
		*m.Report = report
	case report.Verdict == slant.Refuted:
		m.Report.Verdict, m.Report.Worst = slant.Refuted, report.Worst
		a.warn("%s: its claim is refuted, so no bound is drawn: %v", path, err)
	case !errors.Is(ctx.Err(), context.Canceled):
		a.warn("%s: its claim was not proven here, so it is drawn as a claim: %v", path, err)
	}
}

// shortNames drops the folders and the extensions, unless they are what tells the paths apart.
func shortNames(paths []string) []string {
	var names []string
	for _, path := range paths {
		name := strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
		if slices.Contains(names, name) {
			return paths
		}
		names = append(names, name)
	}
	return names
}

// plotFlag is where a command draws its network, if anywhere.
type plotFlag struct {
	path    string
	history figure.History
}

func (p *plotFlag) add(command *cobra.Command) {
	command.Flags().StringVar(&p.path, "plot", "", "draw the network in `FILE`.svg or FILE.png")
}

func (p *plotFlag) extension() string { return strings.ToLower(filepath.Ext(p.path)) }

// check finds the likely reasons why draw would fail, before the work.
func (p *plotFlag) check() error {
	if p.path == "" {
		return nil
	}
	if p.extension() != ".svg" && p.extension() != ".png" {
		return fmt.Errorf("%s: a picture's name must end in .svg or .png", p.path)
	}
	return format.CheckPlace(p.path)
}

// draw writes the picture, if one was asked for. data is nil for compile and for sequences.
func (a *app) draw(p *plotFlag, net *slant.Network, data *slant.Table) error {
	if p.path == "" {
		return nil
	}
	if a.report.Scope != "" && net.Rows() != nil {
		data = nil // the claim's own rows get its band
	}
	// A run that was interrupted is drawn too.
	models := []figure.Model{{Network: net, Report: a.report}}
	return a.writePicture(context.Background(), p, models, figure.Options{Data: data, History: &p.history})
}

func (a *app) writePicture(ctx context.Context, p *plotFlag, models []figure.Model, options figure.Options) error {
	var picture bytes.Buffer
	lacking, err := untilDone(ctx, "while drawing", func() ([]rune, error) {
		drawn, err := figure.Draw(models, options)
		if err != nil {
			return nil, err
		} else if p.extension() == ".svg" {
			return nil, drawn.SVG(&picture)
		}
		return drawn.PNG(&picture)
	})
	if err != nil {
		return err
	}
	if lacking != nil {
		a.warn("the font of a PNG lacks %s, drawn as boxes; an SVG uses the viewer's fonts", words.Shorten(string(lacking)))
	}
	return format.Replace(p.path, func(w io.Writer) error {
		_, err := picture.WriteTo(w)
		return err
	})
}
