package web

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"slices"

	"github.com/slant-nn/slant"
	"github.com/slant-nn/slant/internal/app/claim"
	"github.com/slant-nn/slant/internal/base/deadline"
	"github.com/slant-nn/slant/internal/base/words"
)

const (
	maxTrainedUnits = 1000
	// liveFrames is how many moments of training are sent, at most.
	liveFrames = 48
	// An epoch passes over every row, so a long table gets fewer: as many as make about trainedRows.
	mostEpochs, leastEpochs, trainedRows = 1000, 20, 2_000_000
)

var errTooManyToTrain = fmt.Errorf("the page trains at most %s; slant fit takes more", words.Count(maxTrainedUnits, "unit"))

// comparison streams the cards of some networks that have the size of the best one.
type comparison struct {
	*request
	w         http.ResponseWriter
	best      *result
	cancelled func() bool
}

func (s *server) compare(ctx context.Context, w http.ResponseWriter, r *request) error {
	best, err := s.build(ctx, r, nil)
	if err != nil {
		return err
	}
	c := &comparison{r, w, best, func() bool { return errors.Is(ctx.Err(), context.Canceled) }}
	if !r.fromTable() && len(r.Ranges) == 1 {
		c.send(c.steps(ctx))
	}
	c.send(c.bestCard())
	c.send(c.trained(ctx))
	return nil
}

func (c *comparison) send(shown *card) {
	if c.cancelled() { // work that was cut off would give some other cause
		return
	}
	shown.Facts = shown.Facts[:min(len(shown.Facts), 2)]
	stream(c.w, shown)
}

func (c *comparison) steps(ctx context.Context) *card {
	const place, title, leastUnits = "steps", "Slant steps", 3
	units := c.best.report.Units
	if units < leastUnits {
		return &card{
			Place: place, Title: title, About: "One slant step and its constant take 3 units, so none fits in this size.",
		}
	}
	built, err := compile(ctx, c.target(), slant.CompileOptions{
		Units: units, Method: slant.Uniform, Precision: slant.Precision(c.Precision),
	})
	if err != nil {
		return &card{Place: place, Title: title, About: worded(err)}
	}
	shown := built.card(place, title)
	shown.About = "Evenly spaced ramps of two ReLU units each, and one unit for the constant."
	shown.draw(built, c.View, built.panels(false))
	return shown
}

// bestCard claims only what is proven: that is never the least error for a size.
func (c *comparison) bestCard() *card {
	report := &c.best.report
	title, about := "Best found", "Slant's own search. A better network of this size may exist."
	switch {
	case claim.HasFewestPieces(report):
		title = "Fewest pieces"
		about = fmt.Sprintf("%s, proven the fewest for %s. A better network of this size may exist.",
			words.Count(report.Pieces, "free piece"), piecesGoal(report))
	case report.Verdict != slant.Proved && report.Pieces > 0:
		title, about = "Least squares", "A piecewise-linear function whose knots are placed by search, not trained."
	case report.Verdict != slant.Proved:
		title, about = "Slant's fit", "Constructed starting weights, with the training chosen by validation."
	}
	shown := c.best.card("best", title)
	shown.About, shown.Notes = about, nil // the notes are on show above
	if c.format.Lookup {
		shown.Command = c.best.command.saving(c.fileName()).String()
	}
	shown.draw(c.best, c.View, c.best.panels(false))
	return shown
}

const trainedPlace, trainedTitle = "trained", "Trained"

func (c *comparison) trained(ctx context.Context) *card {
	run, err := c.newTraining()
	if err == nil {
		err = run.train(ctx)
	}
	if err != nil {
		return &card{Place: trainedPlace, Title: trainedTitle, About: worded(err)}
	}
	if !c.fromTable() {
		run.prove(ctx)
	}
	shown := run.result.card(trainedPlace, trainedTitle)
	shown.About, shown.Samples = run.about(), !c.fromTable()
	if c.fromTable() && c.best.report.Verdict == slant.Proved {
		shown.Facts = slices.Delete(shown.Facts, 1, 2) // a bound belongs beside the largest error, not the mean one
	}
	if !c.fromTable() {
		shown.Command += "\n" + command{"slant", "verify", trainedFile}.withTarget(c.target()).String()
	}
	run.draw(shown)
	return shown
}

const trainedFile = "trained.json"

// training is one run from random weights.
type training struct {
	*comparison
	rows    *slant.Table
	options slant.FitOptions
	result  *result
	losses  []float64
	frames  int
}

func (c *comparison) newTraining() (run *training, err error) {
	units := c.best.report.Units
	switch {
	case units == 0:
		return nil, errors.New("this network has no hidden units, so there is nothing of its size to train")
	case units > maxTrainedUnits:
		return nil, errTooManyToTrain
	case !slices.Contains([]slant.Optimizer{slant.Adam, slant.SGD, slant.RMSprop, slant.LBFGS, slant.LM}, c.Optimizer):
		return nil, errors.New("choose a way to train")
	}
	run = &training{comparison: c, rows: c.best.data, result: &result{data: c.best.data}}
	file, reading := c.File, c.tableOptions()
	if !c.fromTable() {
		file, reading = samplesFile, slant.TableOptions{}
		if run.rows, err = c.sample(trainingRows(len(c.Ranges))); err != nil {
			return nil, err
		}
	}
	run.options = slant.FitOptions{
		Hidden: []int{units}, Activation: slant.Activation(c.Activation), Precision: slant.Precision(c.Precision),
		RandomStart: true, Seed: c.Seed, Optimizer: c.Optimizer, Validation: slant.NoValidation, Watch: run.watch,
		Epochs: min(max(trainedRows/max(len(run.rows.Targets), 1), leastEpochs), mostEpochs),
	}
	run.result.command = fitCommand(file, &reading, &run.options).saving(trainedFile)
	return run, nil
}

// train leaves a third of the time for the proof.
func (t *training) train(ctx context.Context) (err error) {
	ctx, cancel := deadline.Leaving(ctx, 1.0/3)
	defer cancel()
	t.result.net, t.result.report, err = slant.Fit(ctx, t.rows, t.options)
	t.result.report.Notes = nil // advice on fitting better would defeat the comparison
	if err == nil && ctx.Err() != nil {
		t.result.report.Notes = []string{"time ran out, so the command will train for longer"}
	}
	return err
}

// watch sends the early epochs more densely, since most changes there.
func (t *training) watch(epoch slant.Epoch) {
	t.losses = append(t.losses, epoch.Loss)
	if float64(epoch.Number) < math.Pow(float64(t.frames+1)/liveFrames, 2.5)*float64(t.options.Epochs) {
		return
	}
	t.frames++
	if t.result.net = epoch.Network(); t.result.net == nil {
		return
	}
	t.result.report = t.result.net.Describe()
	shown := &card{Place: trainedPlace, Title: trainedTitle, About: t.about(), Badge: "Training", Live: true}
	shown.Facts = []fact{
		sizeFact(&t.result.report, t.result.net),
		{"Loss", words.About(epoch.Loss, 3), fmt.Sprintf("at epoch %d; nothing is proven yet", epoch.Number)},
	}
	t.draw(shown)
	t.send(shown)
}

// prove gives the trained network to the prover that every other goes through.
func (t *training) prove(ctx context.Context) {
	proof, err := slant.Verify(ctx, t.result.net, t.target(), slant.VerifyOptions{})
	if err != nil {
		t.result.report.Notes = append(t.result.report.Notes, "the prover gave no bound: "+worded(err))
		return
	}
	proof.Notes = t.result.report.Notes
	t.result.report = proof
}

func (t *training) draw(shown *card) {
	if !t.fromTable() { // a trained network claims nothing, so it must be told what to be drawn against
		t.result.report.Formulas, t.result.report.Domain = t.best.report.Formulas, t.best.report.Domain
		t.result.report.Definitions = t.best.report.Definitions
	}
	shown.draw(t.result, t.View, t.result.panels(false)[:2])
	shown.drawLoss(t.losses, t.View)
}

func (t *training) about() string {
	if t.fromTable() {
		return "Random starting weights, trained on every row."
	}
	return fmt.Sprintf("Random starting weights, trained on %s, then given to the prover.",
		words.Count(len(t.rows.Targets), "sample"))
}
