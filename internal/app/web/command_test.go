package web_test

import (
	"bytes"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/slant-nn/slant/internal/app/cli"
	"github.com/slant-nn/slant/internal/app/web"
)

// run has a real shell part a command into words, and gives them to Slant.
func run(t *testing.T, command string) string {
	t.Helper()
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("there is no sh on PATH")
	}
	words, err := exec.Command("sh", "-c", `slant() { printf '%s\0' "$@"; }; `+command).Output()
	if err != nil {
		t.Fatalf("%s: %v", command, err)
	}
	var output bytes.Buffer
	if status := cli.Run(t.Context(), strings.Split(strings.TrimSuffix(string(words), "\x00"), "\x00"),
		nil, &output, &output); status != 0 {
		t.Fatalf("%s: status %d: %s", command, status, &output)
	}
	return output.String()
}

func write(t *testing.T, name string, content []byte) {
	t.Helper()
	if err := os.WriteFile(name, content, 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestTheCommandWritesWhatThePageDownloads(t *testing.T) {
	t.Chdir(t.TempDir())
	s := web.NewSite(t)
	table := func(name, text string, changes web.Changes) web.Changes {
		write(t, name, []byte(text))
		return s.WithTable(name, text, changes)
	}
	for _, changes := range []web.Changes{
		{"format": "onnx"},
		{"format": "lp"},
		{"format": "npz"},
		{"format": "csv", "goal": "units"},
		{"format": "c", "formula": "gelu(x)", "ranges": web.On("x=-8:8"),
			"tol": "2e-5", "precision": "float32", "clamp": true},
		{"format": "h", "precision": "float32"},
		{"format": "v", "precision": "int32", "inputStep": "2^-6", "outputStep": "0.01", "activation": "tanh", "goal": "units"},
		{"format": "c", "precision": "int64", "formula": "x*y", "ranges": web.On("x=0:9", "y=0:1"), "inputStep": "1, 1/8",
			"outputStep": "0.01", "clamp": true},
		table("counts.csv", web.CurveTable, web.Changes{"format": "h", "tol": "2", "precision": "int32"}),
		{"format": "go", "activation": "tanh"},
		{"format": "json", "formula": " -x^2 ", "ranges": web.On(" x = -1 : 1 "), "clamp": true},
		{"format": "json", "formula": "-h", "ranges": web.On("h=-pi:0")},
		{"format": "json", "formula": "--x"},
		{"format": "json", "formula": "if(θ < 1, θ², 1)", "ranges": web.On("θ=0:2"),
			"activation": "x/(1+abs(x))", "goal": "units", "units": "3"},
		{"format": "json", "formula": "x*y", "ranges": web.On("y=-1:1", "x=0:1"), "tol": "0.2"},
		table("it's $HOME `here`.csv", web.CurveTable, web.Changes{"format": "json", "tol": "2"}),
		table("-.csv", web.CurveTable, web.Changes{
			"format": "c", "goal": "units", "units": "3", "target": "t", "precision": "float32",
		}),
		table("messy.csv", web.MessyTable, web.Changes{
			"format": "json", "goal": "units", "units": "2", "ignore": "id, 2",
			"dropBad": true, "decimal": "comma", "activation": "tanh",
		}),
		table("old.csv", "1,2\n3\n"+strings.Replace(web.CurveTable, "level", "\xb0C", 1), web.Changes{
			"format": "json", "tol": "2", "skip": "2", "encoding": "windows-1252",
		}),
		table("labels.csv", web.LabelTable, web.Changes{"format": "onnx", "goal": "units", "units": "2", "classify": true}),
	} {
		command := s.Last("network", changes).Command
		run(t, command)
		written, err := os.ReadFile(command[strings.LastIndex(command, " ")+1:])
		if downloaded := s.File("export", changes); err != nil || !bytes.Equal(written, downloaded) {
			t.Errorf("%s writes\n%.400s\nand the page gives\n%.400s\n%v", command, written, downloaded, err)
		}
	}
}

func TestTheComparisonsCommandsGiveItsBounds(t *testing.T) {
	t.Chdir(t.TempDir())
	s := web.NewSite(t)
	changes := web.Changes{"formula": "1/(1+25*x^2)", "ranges": web.On("x=-1:1"), "goal": "units", "units": "7", "seed": 3}
	write(t, "samples.csv", s.File("samples", changes))
	for _, card := range s.Cards("compare", changes) {
		if card.Live {
			continue
		}
		var report string
		for command := range strings.Lines(card.Command) {
			report = run(t, command)
		}
		if !strings.Contains(report, "error "+card.Facts[1].Value+" ") {
			t.Errorf("%s shows %v, but\n%s\ngives\n%s", card.Place, card.Facts, card.Command, report)
		}
	}
}
