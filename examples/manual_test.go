// Package examples_test runs the manual's console blocks as they are printed, and follows its links.
package examples_test

import (
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// step is a command, and lines that it must print.
type step struct {
	command string
	shown   []string
}

func stepsOf(section string) (steps []step) {
	inside := false
	for line := range strings.SplitSeq(section, "\n") {
		command, isCommand := strings.CutPrefix(line, "$ ")
		switch {
		case strings.HasPrefix(line, "```"):
			inside = line == "```console"
		case inside && isCommand:
			steps = append(steps, step{command: command})
		case inside:
			steps[len(steps)-1].shown = append(steps[len(steps)-1].shown, line)
		}
	}
	return steps
}

var number = regexp.MustCompile(`\d+(\.\d+)?(e-\d+)?`)

// fails reports whether the manual shows an error.
func (s step) fails() bool { return len(s.shown) > 0 && strings.HasPrefix(s.shown[0], "slant: ") }

// agrees lets fractions differ somewhat, since processors round differently and PyTorch's training follows.
// A line that ends in an ellipsis shows only the first words.
func agrees(shown, printed string) bool {
	if start, isCut := strings.CutSuffix(shown, " …"); isCut {
		words := strings.Split(printed, " ")
		shown, printed = start, strings.Join(words[:min(len(words), strings.Count(start, " ")+1)], " ")
	}
	shown, _, _ = strings.Cut(shown, ", of which rounding")
	printed, _, _ = strings.Cut(printed, ", of which rounding")
	return number.ReplaceAllString(shown, "0") == number.ReplaceAllString(printed, "0") &&
		slices.EqualFunc(number.FindAllString(shown, -1), number.FindAllString(printed, -1), func(a, b string) bool {
			x, _ := strconv.ParseFloat(a, 64)
			y, _ := strconv.ParseFloat(b, 64)
			return a == b || strings.Contains(a, ".") && math.Abs(math.Log(x/y)) < 0.5
		})
}

func skipWithoutPrograms(t *testing.T, section string) {
	t.Helper()
	for _, program := range []string{"cc", "coqc", "sollya"} {
		if _, err := exec.LookPath(program); err != nil && strings.Contains(section, "$ "+program+" ") {
			t.Skip("needs " + program)
		}
	}
	const hasTorch = "from importlib.util import find_spec as f; assert f('torch') and f('onnxscript')"
	if python := os.Getenv("SLANT_TEST_PYTHON"); strings.Contains(section, "$ python ") &&
		(python == "" || exec.Command(python, "-c", hasTorch).Run() != nil) {
		t.Skip("needs SLANT_TEST_PYTHON, a Python with torch and onnxscript")
	}
}

// sections returns those of every page. Each must run on its own.
func sections(t *testing.T) (all []string) {
	t.Helper()
	for _, page := range pages(t) {
		all = append(all, strings.Split(page, "\n## ")...)
	}
	return all
}

func TestTheManualsCommandsPrintWhatIsShown(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs a POSIX shell")
	}
	programs := t.TempDir()
	if complaints, err := exec.Command("go", "build", "-o", programs, "../cmd/slant").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, complaints)
	}
	for _, section := range sections(t) {
		title, _, _ := strings.Cut(strings.TrimPrefix(section, "# "), "\n")
		steps := stepsOf(section)
		if steps == nil {
			continue
		}
		t.Run(title, func(t *testing.T) {
			t.Parallel()
			skipWithoutPrograms(t, section)
			folder := t.TempDir()
			if err := os.CopyFS(filepath.Join(folder, "examples"), os.DirFS(".")); err != nil {
				t.Fatal(err)
			}
			for _, s := range steps {
				shell := exec.Command("sh", "-c", `python() { "$SLANT_TEST_PYTHON" "$@"; }; `+s.command)
				shell.Dir, shell.Env = folder, append(os.Environ(), "PATH="+programs+":"+os.Getenv("PATH"))
				printed, err := shell.CombinedOutput()
				if (err != nil) != s.fails() {
					t.Fatalf("%s: %v\n%s", s.command, err, printed)
				}
				for _, shown := range s.shown {
					isShown := func(line string) bool { return agrees(shown, line) }
					if !slices.ContainsFunc(strings.Split(string(printed), "\n"), isShown) {
						t.Errorf("%s does not print\n%s\nbut\n%s", s.command, shown, printed)
					}
				}
			}
		})
	}
}
