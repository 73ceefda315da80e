package emit

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/slant-nn/slant/internal/compute/oracle"
	"github.com/slant-nn/slant/internal/model/integer"
)

func anySize(r *rand.Rand, bits int) int64 {
	n := int64(r.Uint64()) >> (63 - r.IntN(bits))
	if r.IntN(4) == 0 { // the ends of types
		n = []int64{1, -1}[r.IntN(2)]<<r.IntN(bits) - r.Int64N(2)
	}
	return max(n, -1<<(bits-1))
}

func randomTable(r *rand.Rand) integer.Table {
	table, bits, natural := make(integer.Table, 1+r.IntN(20)), []int{8, 9, 16, 17, 32}[r.IntN(5)], r.IntN(2) == 0
	for i := range table {
		if table[i] = int32(anySize(r, bits)); natural {
			table[i] = max(table[i], ^table[i])
		}
	}
	slices.Sort(table)
	return table
}

// randomProgram has operations of every kind and width, none of which faults on the rows. Its outputs show every value.
func randomProgram(r *rand.Rand, rows [][]int64, wide bool) *integer.Program {
	p := &integer.Program{Form: "at random", Tables: []integer.Table{randomTable(r), randomTable(r)}}
	for i := range rows[0] {
		side := integer.Range{Low: -max(anySize(r, 31), 0), High: max(anySize(r, 31), 100)}
		if r.IntN(4) == 0 {
			side = integer.Int32()
		}
		p.Inputs, p.Ops = append(p.Inputs, integer.Input{Range: side, Step: "1"}), append(p.Ops, integer.Op{N: int64(i)})
	}
	add := func(op integer.Op) (integer.Value, bool) {
		p.Ops = append(p.Ops, op)
		values := make([]int64, len(p.Ops))
		if slices.ContainsFunc(rows, func(row []int64) bool { return p.Run(values, row) >= 0 }) {
			p.Ops = p.Ops[:len(p.Ops)-1]
			return 0, false
		}
		return integer.Value(len(p.Ops) - 1), true
	}
	with := func(code integer.Code, a integer.Value, n int64) integer.Value {
		b, _ := add(integer.Op{Code: integer.Constant, N: n})
		v, _ := add(integer.Op{Code: code, A: a, B: b})
		return v
	}
	made := []integer.Value{0, 1}
	operand := func() integer.Value {
		if r.IntN(5) > 0 {
			return made[r.IntN(len(made))]
		}
		n := anySize(r, map[bool]int{false: 32, true: 53}[wide])
		v, _ := add(integer.Op{Code: integer.Constant, N: n, Wide: n != int64(int32(n))})
		return v
	}
	for len(made) < 24 {
		code := integer.Add + integer.Code(r.IntN(int(integer.Find-integer.Constant)))
		op := integer.Op{Code: code, Wide: wide && r.IntN(3) > 0}
		for _, place := range []*integer.Value{&op.A, &op.B, &op.C}[:op.Code.Operands()] {
			*place = operand()
		}
		switch op.Code {
		case integer.Right, integer.Left, integer.LowBits:
			if op.B = with(integer.LowBits, op.B, 1+r.Int64N(6)); r.IntN(2) == 0 {
				op.B, _ = add(integer.Op{Code: integer.Constant, N: r.Int64N(64)})
			}
		case integer.Read:
			op.N, op.A = r.Int64N(2), with(integer.LowBits, op.A, r.Int64N(5))
		case integer.Find:
			op.N = r.Int64N(2)
		}
		if v, ok := add(op); ok {
			made = append(made, v)
		}
	}
	for _, v := range made {
		if p.Ops[v].Wide {
			p.Outputs = append(p.Outputs, integer.Output{Value: with(integer.Right, v, 32), Step: "1"})
			v = with(integer.LowBits, v, 31)
		}
		p.Outputs = append(p.Outputs, integer.Output{Value: v, Step: "1"})
	}
	return p
}

// integerTrials is programs with a hash of all that each must give on some rows, which the smallest processor can check.
type integerTrials struct {
	rows      [][]int64
	functions []*Function
	hashes    []uint32
}

func newIntegerTrials(t *testing.T, seed uint64, count int) *integerTrials {
	t.Helper()
	r := rand.New(rand.NewPCG(seed, 15))
	trials := &integerTrials{rows: [][]int64{{math.MinInt32, math.MaxInt32}, {math.MaxInt32, -1}, {0, math.MinInt32}}}
	for range 20 {
		trials.rows = append(trials.rows, []int64{int64(int32(anySize(r, 32))), int64(int32(anySize(r, 32)))})
	}
	for i := range oracle.Trials(count) {
		p, hash := randomProgram(r, trials.rows, i%2 == 1), uint32(0)
		if err := p.Validate(); err != nil {
			t.Fatal(err)
		}
		values := make([]int64, len(p.Ops))
		for _, row := range trials.rows {
			p.Run(values, row)
			for _, output := range p.Outputs {
				hash = hash*33 + uint32(values[output.Value])
			}
		}
		trials.functions = append(trials.functions, &Function{Program: p, Name: fmt.Sprint("f", i)})
		trials.hashes = append(trials.hashes, hash)
	}
	return trials
}

// writeC leaves the functions in all.c. Its check.c has check(), which gives 0, or 1 more than the first that is wrong.
func (trials *integerTrials) writeC(t *testing.T, header bool, main string) (folder string) {
	t.Helper()
	var all, rows, calls bytes.Buffer
	for i, f := range trials.functions {
		if f.Header = header; C(&all, f) != nil {
			t.Fatal("refused")
		}
		fmt.Fprintf(&calls, "if (hash(%s, %d) != %dUL) return %d;\n", f.Name, len(f.Program.Outputs), trials.hashes[i], i+1)
	}
	for _, row := range trials.rows {
		fmt.Fprintf(&rows, "{%s, %s},", cLiteral(row[0]), cLiteral(row[1]))
	}
	folder = t.TempDir()
	writeFile(t, folder, "all.c", all.Bytes())
	writeFile(t, folder, "check.c", fmt.Appendf(nil, `#include "all.c"
static const int32_t rows[][2] = {%s};
static uint32_t hash(void f(const int32_t *, int32_t *), int outputs) {
	uint32_t h = 0; int32_t out[64];
	for (int r = 0; r < %d; r++) { f(rows[r], out); for (int i = 0; i < outputs; i++) h = h*33 + (uint32_t)out[i]; }
	return h;
}
static int check(void) { %s return 0; }
%s`, &rows, len(trials.rows), &calls, main))
	return folder
}

func runLine(t *testing.T, folder, line string) string {
	t.Helper()
	words := strings.Fields(line)
	return string(command(t, folder, nil, words[0], words[1:]...))
}

func TestIntegerCIsExactAndDefined(t *testing.T) {
	t.Parallel()
	need(t, "cc", "c++")
	trials := newIntegerTrials(t, 1, 12)
	folder := trials.writeC(t, false, "int main(void) { return check(); }")
	runLine(t, folder, "cc "+strictC+" -fsanitize=undefined -fno-sanitize-recover=all check.c -o "+program)
	command(t, folder, nil, filepath.Join(folder, program))
	runLine(t, trials.writeC(t, true, "int main() { return check(); }"),
		"c++ -Wall -Wextra -Wconversion -Wsign-conversion -Werror -fsyntax-only -xc++ check.c")
}

// Without libraries, a call to any helper would not link.
func TestIntegerCStandsAloneOnCortexM0(t *testing.T) {
	t.Parallel()
	need(t, "arm-none-eabi-gcc", "qemu-arm")
	for seed, level := range []string{"-O0", "-Os", "-O2"} {
		folder := newIntegerTrials(t, uint64(seed+2), 4).writeC(t, false, `void _start(void);
void _start(void) { register int status __asm("r0") = check(); __asm volatile("movs r7, #1; svc 0" :: "r"(status)); }`)
		runLine(t, folder, "arm-none-eabi-gcc "+strictC+" -ffreestanding -nostdlib -mcpu=cortex-m0 -mthumb check.c -o m0 "+level)
		runLine(t, folder, "qemu-arm m0")
	}
}

func TestIntegerCIsExactWhereIntHas16Bits(t *testing.T) {
	t.Parallel()
	need(t, "avr-gcc", "avr-g++", "avr-size", "simavr")
	trials := newIntegerTrials(t, 5, 6)
	const main = `#include <avr/io.h>
int main(void) {
	UCSR0B = 1 << TXEN0;
	for (const char *c = check() ? "wrong\n\n" : "right\n\n"; *c; c++) { while (!(UCSR0A & 1 << UDRE0)) {} UDR0 = (uint8_t)*c; }
	__asm volatile("cli\n sleep");
	return 0;
}`
	folder := trials.writeC(t, false, main)
	runLine(t, folder, "avr-gcc -mmcu=atmega1284p -Os "+strictC+" check.c -o avr.elf")
	said, err := exec.Command("simavr", "-m", "atmega1284p", "-f", "16000000", filepath.Join(folder, "avr.elf")).CombinedOutput()
	if err != nil || !bytes.Contains(said, []byte("right")) {
		t.Errorf("%v: %s", err, said)
	}
	runLine(t, folder, "avr-gcc -mmcu=atmega1284p -c all.c")
	if sizes := runLine(t, folder, "avr-size -A all.o"); !strings.Contains(sizes, ".progmem") ||
		regexp.MustCompile(`(?m)^\.(rodata|data|bss)\S* +[1-9]`).MatchString(sizes) {
		t.Errorf("it takes RAM:\n%s", sizes)
	}
	runLine(t, trials.writeC(t, true, main),
		"avr-g++ -mmcu=atmega328p -std=gnu++11 -Wall -Wextra -Werror -fsyntax-only -xc++ check.c")
}

// writeVerilog leaves the modules in all.v, and in bench.v one that prints each hash.
func (trials *integerTrials) writeVerilog(t *testing.T, names ...string) (folder, hashes string) {
	t.Helper()
	var all, instances, steps bytes.Buffer
	for i, f := range trials.functions {
		f.About = append([]string{"`define x */ \\", "synopsys translate_off"}, names...)
		if err := Verilog(&all, f, VerilogPorts(names, len(f.Program.Outputs))); err != nil {
			t.Fatal(err)
		}
		var outputs, sums string
		for k := range f.Program.Outputs {
			outputs += fmt.Sprintf(", o%d_%d", i, k)
			sums += fmt.Sprintf("h = h*33 + o%d_%d; ", i, k)
		}
		fmt.Fprintf(&instances, "wire [31:0] %s; %s u%d(a, b%s);\n", outputs[2:], f.Name, i, outputs)
		fmt.Fprintf(&steps, "h = 0; for (r = 0; r < %d; r = r + 1) begin {a, b} = rows[r]; #1 %s end $display(\"%%0d\", h);\n",
			len(trials.rows), sums)
		hashes += fmt.Sprintln(trials.hashes[i])
	}
	var rows string
	for r, row := range trials.rows {
		rows += fmt.Sprintf("rows[%d] = 64'h%08x%08x; ", r, uint32(row[0]), uint32(row[1]))
	}
	folder = t.TempDir()
	writeFile(t, folder, "all.v", all.Bytes())
	writeFile(t, folder, "bench.v", fmt.Appendf(nil,
		"module bench; reg [31:0] a, b, h, r; reg [63:0] rows[0:99];\n%s initial begin %s\n%s end endmodule\n",
		&instances, rows, &steps))
	return folder, hashes
}

func simulate(t *testing.T, folder, file, hashes string) {
	t.Helper()
	runLine(t, folder, "iverilog -g2005 -o bench bench.v "+file)
	if printed := runLine(t, folder, "vvp bench"); printed != hashes {
		t.Errorf("%s gives\n%s\nfor\n%s", file, printed, hashes)
	}
}

func TestVerilogIsExact(t *testing.T) {
	t.Parallel()
	need(t, "iverilog", "vvp")
	for seed, names := range [][]string{{"time", "logic"}, {"out1", "T (°C) */ `x"}, {"θ", "v$0"}} {
		folder, hashes := newIntegerTrials(t, uint64(6+seed), 6).writeVerilog(t, names...)
		simulate(t, folder, "all.v", hashes)
	}
}

func TestYosysMakesTheSameCombinationalLogic(t *testing.T) {
	t.Parallel()
	need(t, "yosys", "iverilog", "vvp")
	folder, hashes := newIntegerTrials(t, 9, 2).writeVerilog(t, "input", "x")
	command(t, folder, nil, "yosys", "-q", "-e", ".", "-p", "read_verilog all.v; design -save both; "+
		"synth -top f0 -noabc; check -assert; select -assert-none t:*DFF* t:*LATCH*; design -load both; "+
		"proc; opt; wreduce; memory; opt_clean; write_verilog -noattr made.v")
	simulate(t, folder, "made.v", hashes)
}

func TestVerilogNames(t *testing.T) {
	inputs := []string{"a b", "a_b", "out", "θ", "in4", "2x", "wire"}
	if ports := strings.Join(VerilogPorts(inputs, 1), " "); ports != "a_b_ a_b out_ in4_ in4 in6 wire" {
		t.Errorf("the ports are %s", ports)
	}
	for _, name := range []string{"module", "logic", "a b", "1a", "", "a\n"} {
		if Verilog(io.Discard, &Function{Name: name}, nil) == nil {
			t.Errorf("a module took the name %q", name)
		}
	}
}
