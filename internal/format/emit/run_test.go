package emit

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"go/format"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// trial is a function to generate, and rows to run it on.
type trial struct {
	Function
	rows []float64
}

// runner builds one program of all the trials, and returns each one's outputs.
type runner func(t *testing.T, trials []trial) [][]float64

// inEachLanguage runs a test on Go, and on C both fused and not.
func inEachLanguage(t *testing.T, test func(t *testing.T, run runner)) {
	unfused, fused := runC("-O1", "-ffp-contract=off"), runC("-O2", "-march=native", "-ffp-contract=fast")
	for name, run := range map[string]runner{"go": runGo, "c": unfused, "c fused": fused} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, run)
		})
	}
}

const program = "all.exe" // which every system runs

const strictC = "-std=c99 -pedantic -Wall -Wextra -Wshadow -Wconversion -Wdouble-promotion -Wmissing-prototypes -Werror"

func needCompiler(t testing.TB) string {
	t.Helper()
	compiler, err := exec.LookPath("cc")
	if err != nil {
		t.Skip("needs a C compiler called cc")
	}
	return compiler
}

func runC(flags ...string) runner {
	return func(t *testing.T, trials []trial) [][]float64 {
		t.Helper()
		compiler := needCompiler(t)
		var source, calls bytes.Buffer
		for i, c := range trials {
			c.Name = fmt.Sprint("f", i)
			if err := C(&source, &c.Function); err != nil {
				t.Fatal(err)
			}
			inputs, outputs := c.Network.Inputs(), c.Network.Outputs()
			float := map[string]string{"float32": "float", "float64": "double"}[c.Network.Graph().Precision.String()]
			fmt.Fprintf(&calls, `for (int r = 0; r < %d; r++) { %s in[%d], out[%d]; double x;
for (int i = 0; i < %[3]d; i++) { if (fread(&x, 8, 1, stdin) != 1) return 1; in[i] = (%[2]s)x; }
%[5]s(in, out);
for (int i = 0; i < %[4]d; i++) { x = (double)out[i]; fwrite(&x, 8, 1, stdout); } }
`, len(c.rows)/inputs, float, inputs, outputs, c.Name)
		}
		folder := t.TempDir()
		writeFile(t, folder, "all.c", fmt.Appendf(source.Bytes(),
			"#include <stdio.h>\nint main(void) {\n%s return 0; }\n", &calls))
		command(t, folder, nil, compiler, append(append(strings.Fields(strictC), flags...), "all.c",
			"-o", program, "-lm")...)
		return outputsOf(t, folder, trials)
	}
}

func runGo(t *testing.T, trials []trial) [][]float64 {
	t.Helper()
	folder, calls := t.TempDir(), ""
	for i, c := range trials {
		var source bytes.Buffer
		c.Name, c.Package = fmt.Sprint("F", i, "x"), "main"
		if err := Go(&source, &c.Function); err != nil {
			t.Fatal(err)
		}
		if tidy, err := format.Source(source.Bytes()); err != nil || !bytes.Equal(tidy, source.Bytes()) {
			same := 0
			for same < min(len(tidy), source.Len()) && tidy[same] == source.Bytes()[same] {
				same++
			}
			t.Fatalf("gofmt refuses (%v), or changes\n%.200s\ninto\n%.200s",
				err, source.Bytes()[max(same-50, 0):], tidy[max(same-50, 0):])
		}
		writeFile(t, folder, c.Name+".go", source.Bytes())
		calls += fmt.Sprintf("run(%s, %d, %d, %d)\n",
			c.Name, len(c.rows)/c.Network.Inputs(), c.Network.Inputs(), c.Network.Outputs())
	}
	writeFile(t, folder, "go.mod", []byte("module trials\ngo 1.21\n"))
	writeFile(t, folder, "main.go", []byte(`package main
import ("encoding/binary"; "os")
func run[T float32 | float64](f func(in, out []T), rows, inputs, outputs int) {
	x, y, in, out := make([]float64, rows*inputs), []float64{}, make([]T, inputs), make([]T, outputs)
	binary.Read(os.Stdin, binary.NativeEndian, x)
	for r := 0; r < rows; r++ {
		for i := range in { in[i] = T(x[r*inputs+i]) }
		f(in, out)
		for _, v := range out { y = append(y, float64(v)) }
	}
	binary.Write(os.Stdout, binary.NativeEndian, y)
}
func main() {
`+calls+"}"))
	command(t, folder, nil, "go", "build", "-o", program)
	return outputsOf(t, folder, trials)
}

func outputsOf(t *testing.T, folder string, trials []trial) (outputs [][]float64) {
	t.Helper()
	var input []byte
	for _, c := range trials {
		input, _ = binary.Append(input, binary.NativeEndian, c.rows)
	}
	printed := bytes.NewReader(command(t, folder, input, filepath.Join(folder, program)))
	for _, c := range trials {
		y := make([]float64, len(c.rows)/c.Network.Inputs()*c.Network.Outputs())
		if err := binary.Read(printed, binary.NativeEndian, y); err != nil {
			t.Fatal(err)
		}
		outputs = append(outputs, y)
	}
	return outputs
}

func writeFile(t testing.TB, folder, name string, content []byte) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(folder, name), content, 0o600); err != nil {
		t.Fatal(err)
	}
}

func command(t testing.TB, folder string, input []byte, name string, args ...string) []byte {
	t.Helper()
	var complaints bytes.Buffer
	run := exec.Command(name, args...)
	run.Dir, run.Stdin, run.Stderr = folder, bytes.NewReader(input), &complaints
	printed, err := run.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%.3000s", name, err, &complaints)
	}
	return printed
}
