package emit

import (
	"bytes"
	"io"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/slant-nn/slant/internal/model/network"
)

func need(t testing.TB, programs ...string) {
	t.Helper()
	for _, name := range programs {
		if _, err := exec.LookPath(name); err != nil {
			t.Skipf("needs the program %s", name)
		}
	}
}

func writeHeader(t *testing.T, folder, file string, f Function) {
	t.Helper()
	var source bytes.Buffer
	f.Header = true
	if err := C(&source, &f); err != nil {
		t.Fatal(err)
	}
	writeFile(t, folder, file, source.Bytes())
}

// complaintsOf returns what a command says if it fails, and otherwise "".
func complaintsOf(folder, line string) string {
	words := strings.Fields(line)
	run := exec.Command(words[0], words[1:]...)
	run.Dir = folder
	if said, err := run.CombinedOutput(); err != nil {
		return err.Error() + string(said)
	}
	return ""
}

func TestHeadersAreSharedByCAndCpp(t *testing.T) {
	need(t, "cc", "c++")
	folder := t.TempDir()
	writeHeader(t, folder, "half.h", Function{Network: alone(t, network.Float64, "x/2"), Name: "half"})
	writeHeader(t, folder, "ramp.h", Function{Network: alone(t, network.Float32, "relu"), Name: "ramp"})
	includes := strings.Repeat("#include \"half.h\"\n#include \"ramp.h\"\n", 2)
	writeFile(t, folder, "unused.c", []byte(includes))
	writeFile(t, folder, "unused.cpp", []byte(includes))
	writeFile(t, folder, "main.cpp", []byte(includes+
		"int main() { double a = 3, b; float c = 5, d; half(&a, &b); ramp(&c, &d); return !(b == 1.5 && d == 5); }\n"))
	command(t, folder, nil, "cc", strings.Fields(strictC+" -c unused.c -o c.o")...)
	command(t, folder, nil, "c++", strings.Fields("-Wall -Wextra -Wconversion -Werror main.cpp unused.cpp c.o -o "+program)...)
	command(t, folder, nil, filepath.Join(folder, program))
}

func TestTwoHeadersOfOneNameDoNotCompile(t *testing.T) {
	need(t, "cc")
	folder := t.TempDir()
	writeHeader(t, folder, "a.h", Function{Network: alone(t, network.Float32, "x/2"), Name: "net"})
	writeHeader(t, folder, "b.h", Function{Network: alone(t, network.Float32, "x/4"), Name: "net"})
	writeFile(t, folder, "both.c", []byte("#include \"a.h\"\n#include \"b.h\"\n"))
	if said := complaintsOf(folder, "cc -fsyntax-only both.c"); !strings.Contains(said, "redefinition") {
		t.Errorf("one function hid the other: %s", said)
	}
}

func TestAVRRefusesFloat64(t *testing.T) {
	need(t, "avr-g++")
	folder := t.TempDir()
	for precision, refused := range map[network.Precision]bool{network.Float32: false, network.Float64: true} {
		writeHeader(t, folder, "net.h", Function{Network: alone(t, precision, "relu"), Name: "net"})
		writeFile(t, folder, "sketch.cpp", []byte("#include \"net.h\"\n"))
		said := complaintsOf(folder, "avr-g++ -mmcu=atmega328p -Wall -Wextra -Werror -fsyntax-only sketch.cpp")
		if (said != "") != refused || refused && !strings.Contains(said, "binary64") {
			t.Errorf("%v: %q", precision, said)
		}
	}
}

func TestAHeaderRefusesTheNamesOfCpp(t *testing.T) {
	for _, name := range []string{"class", "new", "loop", "sq", "int"} {
		if C(io.Discard, &Function{Network: alone(t, network.Float32, "relu"), Name: name, Header: true}) == nil {
			t.Errorf("a header took the name %q", name)
		}
	}
}
