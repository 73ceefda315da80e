package emit

import (
	"fmt"
	"io"
	"math/bits"
	"regexp"
	"slices"
	"strings"

	"github.com/slant-nn/slant/internal/base/fault"
	"github.com/slant-nn/slant/internal/base/option"
	"github.com/slant-nn/slant/internal/base/words"
	"github.com/slant-nn/slant/internal/model/integer"
)

// verilogKeywords has those of SystemVerilog and of Icarus too, since many tools read a .v file so.
const verilogKeywords = `always and assign automatic begin buf bufif0 bufif1 case casex casez cell cmos config deassign
default defparam design disable edge else end endcase endconfig endfunction endgenerate endmodule endprimitive endspecify
endtable endtask event for force forever fork function generate genvar highz0 highz1 if ifnone incdir include initial inout
input instance integer join large liblist library localparam macromodule medium module nand negedge nmos nor noshowcancelled
not notif0 notif1 or output parameter pmos posedge primitive pull0 pull1 pulldown pullup pulsestyle_ondetect
pulsestyle_onevent rcmos real realtime reg release repeat rnmos rpmos rtran rtranif0 rtranif1 scalared showcancelled signed
small specify specparam strong0 strong1 supply0 supply1 table task time tran tranif0 tranif1 tri tri0 tri1 triand trior
trireg unsigned use uwire vectored wait wand weak0 weak1 while wire wor xnor xor
accept_on alias always_comb always_ff always_latch assert assume before bind bins binsof bit break byte chandle checker class
clocking const constraint context continue cover covergroup coverpoint cross dist do endchecker endclass endclocking endgroup
endinterface endpackage endprogram endproperty endsequence enum eventually expect export extends extern final first_match
foreach forkjoin global iff ignore_bins illegal_bins implements implies import inside int interconnect interface intersect
join_any join_none let local logic longint matches modport nettype new nexttime null package packed priority program property
protected pure rand randc randcase randsequence ref reject_on restrict return s_always s_eventually s_nexttime s_until
s_until_with sequence shortint shortreal soft solve static string strong struct super sync_accept_on sync_reject_on tagged
this throughout timeprecision timeunit type typedef union unique unique0 until until_with untyped var virtual void wait_order
weak wildcard with within bool wone wreal`

func isVerilogKeyword(name string) bool {
	return slices.Contains(strings.Fields(verilogKeywords), name)
}

// VerilogPorts names the port of each input: as the input, if Verilog can spell that and no other port has it.
func VerilogPorts(inputs []string, outputs int) []string {
	const longest = 100
	ports, taken := make([]string, len(inputs)), words.Numbered("out", outputs)
	plain, odd := regexp.MustCompile(fmt.Sprintf(`^[A-Za-z_]\w{0,%d}$`, longest)), regexp.MustCompile(`\W+`)
	for i, name := range inputs {
		if plain.MatchString(name) && !slices.Contains(taken, name) {
			ports[i], taken = name, append(taken, name)
		}
	}
	for i, name := range inputs {
		if ports[i] != "" {
			continue
		}
		ports[i] = strings.Trim(odd.ReplaceAllString(name, "_"), "_")
		if !plain.MatchString(ports[i]) {
			ports[i] = fmt.Sprint("in", i+1)
		}
		for slices.Contains(taken, ports[i]) {
			ports[i] += "_"
		}
		taken = append(taken, ports[i])
	}
	return ports
}

// CheckModuleName refuses what cannot name a Verilog module.
func CheckModuleName(name string) error {
	switch {
	case !regexp.MustCompile(`^[A-Za-z]\w{0,999}$`).MatchString(name):
		return fault.Errorf("the name %.60q is not a Verilog identifier: "+
			"begin with a letter, and use letters, digits and _", name).In(option.FunctionName)
	case isVerilogKeyword(name):
		return fault.Errorf("%q is a keyword of Verilog: choose another name, such as %[1]s_net", name).In(option.FunctionName)
	}
	return nil
}

// verilog gives each value a signed wire that just holds its range. Verilog works an expression out at the width of its
// widest part or of that wire, so the low bits, which are all that the result has, are exact.
// The names of its own have a $, which no port has.
type verilog struct {
	code
	*analysis
	ports []string
}

// Verilog writes a proven program as a combinational module. Its ports come from [VerilogPorts].
func Verilog(w io.Writer, f *Function, ports []string) error {
	if err := CheckModuleName(f.Name); err != nil {
		return err
	}
	v := &verilog{code: code{Function: f, syntax: syntax{indent: "    "}}, analysis: analysed(f.Program)}
	var declared []string
	for _, port := range ports {
		if isVerilogKeyword(port) {
			port = `\` + port + " "
		}
		v.ports, declared = append(v.ports, port), append(declared, "input wire signed [31:0] "+port)
	}
	outputs := words.Numbered("out", len(v.Outputs))
	for _, port := range outputs {
		declared = append(declared, "output wire signed [31:0] "+port)
	}
	v.linef("module %s (\n    %s\n);", f.Name, strings.Join(declared, ",\n    "))
	v.depth++
	keys := make([]int, len(v.Tables)) // the bits of what is sought in each
	for _, op := range v.Ops {
		if op.Code == integer.Find {
			keys[op.N] = max(keys[op.N], signedBits(v.ranges[op.A]))
		}
	}
	for i, table := range v.Tables {
		if v.uses(integer.Read, i) {
			v.table(i)
		}
		if v.uses(integer.Find, i) {
			v.linef("function signed [%d:0] find$%d(input signed [%d:0] x);", bits.Len(uint(len(table)-1)), i, keys[i]-1)
			v.linef("    find$%d = %s;", i, v.find("x", table, 0, "\n"+v.indent+v.indent+v.indent))
			v.linef("endfunction\n")
		}
	}
	for i, op := range v.Ops {
		if value := integer.Value(i); v.needed[i] && op.Code != integer.Constant {
			v.linef("wire signed [%d:0] %s = %s;", signedBits(v.ranges[i])-1, v.value(value), v.expression(op))
		}
	}
	for i, output := range v.Outputs {
		v.linef("assign %s = %s;", outputs[i], v.value(output.Value))
	}
	_, err := io.WriteString(w, blockComment(f.aboutProgram())+v.text.String()+"endmodule\n")
	return err
}

func signedBits(r integer.Range) int { return 1 + bits.Len64(uint64(max(r.High, ^r.Low))) }

// verilogLiteral is signed, and wide enough for its digits to be positive. n is above the least int64.
func verilogLiteral(n int64) string {
	literal := fmt.Sprintf("%d'sd%d", 1+bits.Len64(uint64(max(n, -n))), max(n, -n))
	if n < 0 {
		return "(-" + literal + ")"
	}
	return literal
}

func (v *verilog) value(value integer.Value) string {
	if n, is := v.analysis.constant(value); is {
		return verilogLiteral(n)
	}
	return fmt.Sprint("v$", value)
}

func (v *verilog) table(place int) {
	table := v.Tables[place]
	width := signedBits(v.tables[place])
	v.linef("function signed [%d:0] table$%d(input [%d:0] i);", width-1, place, max(bits.Len(uint(len(table)-1))-1, 0))
	v.linef("    case (i)")
	for i, entry := range table[:len(table)-1] {
		v.linef("        %d: table$%d = %s;", i, place, verilogLiteral(int64(entry)))
	}
	v.linef("        default: table$%d = %s;", place, verilogLiteral(int64(table[len(table)-1])))
	v.linef("    endcase")
	v.linef("endfunction\n")
}

func (v *verilog) expression(op integer.Op) string {
	a, b := v.value(op.A), v.value(op.B)
	switch op.Code {
	case integer.Load:
		r := v.Inputs[op.N]
		return fmt.Sprintf("%s < %s ? %[2]s : %[1]s > %[3]s ? %[3]s : %[1]s",
			v.ports[op.N], verilogLiteral(r.Low), verilogLiteral(r.High))
	case integer.Read:
		return fmt.Sprintf("table$%d(%s)", op.N, a)
	case integer.Find:
		return fmt.Sprintf("find$%d(%s)", op.N, a)
	case integer.LowBits:
		return fmt.Sprintf("%s & ~(-2'sd1 <<< %s)", a, b)
	case integer.Abs:
		return fmt.Sprintf("%s < 0 ? -%[1]s : %[1]s", a)
	case integer.Min:
		return fmt.Sprintf("%s < %s ? %[1]s : %[2]s", a, b)
	case integer.Max:
		return fmt.Sprintf("%s > %s ? %[1]s : %[2]s", a, b)
	case integer.Select:
		return fmt.Sprintf("%s < 0 ? %s : %s", a, b, v.value(op.C))
	}
	return a + map[integer.Code]string{
		integer.Add: " + ", integer.Subtract: " - ", integer.Multiply: " * ", integer.Right: " >>> ", integer.Left: " <<< ",
	}[op.Code] + b
}

// find is a balanced tree of comparisons with the part of a table that starts at a place.
func (v *verilog) find(x string, part integer.Table, place int, newLine string) string {
	if len(part) == 1 {
		return fmt.Sprint(place)
	}
	half, deeper := len(part)/2, newLine+"  "
	if len(part) <= 4 {
		newLine, deeper = " ", " "
	}
	return fmt.Sprintf("(%s < %s%s? %s%[3]s: %[5]s)", x, verilogLiteral(int64(part[half])), newLine,
		v.find(x, part[:half], place, deeper), v.find(x, part[half:], place+half, deeper))
}
