package cli

import (
	"context"
	"os"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/slant-nn/slant"
)

func inFolderWithModel(t *testing.T) (check func(kept string)) {
	t.Helper()
	inFitFolder(t)
	sequences := strings.Repeat(`{"input": [1, 2, 4], "target": [1, 3, 7]}`+
		"\n"+`{"input": [2, 0, 1], "target": [2, 2, 3]}`+"\n", 5)
	if os.WriteFile("sums.jsonl", []byte(sequences), 0o600) != nil ||
		os.WriteFile("model.json", []byte("good"), 0o600) != nil {
		t.Fatal("cannot write")
	}
	return func(kept string) {
		t.Helper()
		if content, _ := os.ReadFile("model.json"); string(content) != "good" {
			t.Error("the model was replaced")
		}
		if _, err := slant.Load(kept); err != nil {
			t.Error(err)
		}
	}
}

func TestDivergedFitSparesTheModel(t *testing.T) {
	for _, arguments := range []string{
		"plane.csv --optimizer sgd", "plane.csv --hidden 8 --optimizer adam", "plane.csv --arch cnn --shape 1x3 --epochs 5",
		"sums.jsonl --epochs 5", "sums.jsonl --arch dnc --epochs 3",
	} {
		check := inFolderWithModel(t)
		if status, output := runFit(t, arguments+" --rate 1e6 -o model.json"); status != exitUnknown ||
			!strings.Contains(output, "lower --rate") {
			t.Errorf("%s: status %d: %s", arguments, status, output)
		}
		check("model.diverged.json")
	}
}

func TestAFitWithNoTimeForAStepSparesTheModel(t *testing.T) {
	check := inFolderWithModel(t)
	late, cancel := context.WithTimeout(t.Context(), 0)
	defer cancel()
	net, report, err := slant.Fit(late, &slant.Table{Inputs: []float64{0, 1, 2}, Targets: []float64{0, 1, 0}}, slant.FitOptions{})
	if err != nil {
		t.Fatal(err)
	}
	var text strings.Builder
	a := &app{command: new(cobra.Command), stdout: &text, stderr: &text, report: &report}
	cause := a.unfinished(t.Context())
	if cause == nil {
		t.Fatalf("%+v may replace a model", report.Training)
	}
	status := a.fail(a.keepUnfinished(t.Context(), &outputFlag{path: "model.json"}, net, nil, cause))
	if status != exitUnknown || !strings.Contains(text.String(), "before the first step") {
		t.Errorf("status %d: %s", status, &text)
	}
	check("model.untrained.json")
}

func TestInterruptedFitSparesTheModel(t *testing.T) {
	check := inFolderWithModel(t)
	net, report, err := slant.Fit(t.Context(),
		&slant.Table{Inputs: []float64{0, 1}, Targets: []float64{0, 1}}, slant.FitOptions{Pieces: 1})
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, paths := range [][2]string{{"model.json", "model.interrupted.json"},
		{"model.json", "model.interrupted-2.json"}, {"new.onnx", "new.onnx"}} {
		var text strings.Builder
		a := &app{command: new(cobra.Command), stdout: &text, stderr: &text, report: &report}
		if status := a.fail(a.keepUnfinished(t.Context(), &outputFlag{path: paths[0]},
			net, nil, a.unfinished(ctx))); status != exitInterrupted {
			t.Errorf("status %d: %s", status, &text)
		}
		check(paths[1])
	}
}
