package emit

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/slant-nn/slant/internal/formula"
	"github.com/slant-nn/slant/internal/model/network"
)

// C writes the function as C99 that is also C++.
func C(w io.Writer, f *Function) error {
	if err := f.checkCName(); err != nil {
		return err
	}
	if f.Program != nil {
		return writeIntegerC(w, f)
	}
	float, s := "double", &cLanguage{prefix: f.Name + "_", limits: "DBL", digits: 53, bits: 64}
	if f.Network.Graph().Precision == network.Float32 {
		float, s = "float", &cLanguage{prefix: f.Name + "_", limits: "FLT", suffix: "f", digits: 24, bits: 32}
	}
	return (&code{Function: f, language: s, syntax: syntax{
		indent: "    ", terminator: ";", note: "/* %s */", loop: "for (size_t %[1]s = %s; %[1]s < %[3]s; %[1]s++) ",
		unread: "(void)%s;",
		float:  float, index: "uint_least%d_t", piece: "struct { " + float + " start, anchor, value, slope; }",
		table: "static const %[3]s %[1]s%[2]s = ", scratch: float + " %s[%d];",
		declare: float + " %s = %s;", declareIndex: "size_t %s = %s;", assign: "const " + float + " %s = %s;",
	}}).write(w)
}

type cLanguage struct {
	prefix, limits, suffix string
	digits, bits           int
	usesLibrary            bool
}

func (s *cLanguage) file(w io.Writer, c *code, about []string, body string) error {
	if s.usesLibrary {
		about = append(about, "",
			"Link with -lm. A bound assumes that its functions are accurate to a few units in the last place.")
	}
	c.linef("#include <float.h>")
	if s.usesLibrary {
		c.linef("#include <math.h>")
	}
	c.linef("#include <stddef.h>\n#include <stdint.h>\n")
	c.linef("#if FLT_RADIX != 2 || %s_MANT_DIG != %d", s.limits, s.digits)
	c.linef("#error \"This code needs %s to be IEEE 754 binary%d: generate it in another precision.\"", c.float, s.bits)
	c.linef("#endif")
	c.linef("#if defined(FLT_EVAL_METHOD) && (FLT_EVAL_METHOD == 2 || FLT_EVAL_METHOD < 0)")
	c.linef("#error \"The x87 unit rounds twice: compile with -msse2 -mfpmath=sse.\"\n#endif")
	c.linef("#if defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__) || defined(_M_FP_FAST)")
	c.linef("#error \"Fast math lets the compiler change the arithmetic that a bound was proven for.\"\n#endif\n")
	if s.bits == 64 { // no macro tells of this option, which is common on microcontrollers
		c.linef("/* An error here means that constants lose their digits: drop -fsingle-precision-constant. */")
		c.linef("typedef char %s[sizeof 1.0 == sizeof(double) ? 1 : -1];\n", s.global("needs_double_constants"))
	}
	if !c.Header {
		c.linef("%s;\n", c.cSignature(c.float))
	}
	return c.writeC(w, about, c.text.String()+body)
}

func (s *cLanguage) global(name string) string { return s.prefix + name }

func (s *cLanguage) number(x float64) string { return decimal(x, s.bits) + s.suffix }

func (s *cLanguage) function(c *code) {
	c.linef("%s", c.cSignature(c.float))
	c.openf("")
}

func (*cLanguage) when(c *code, condition, then string) { c.linef("if (%s) %s;", condition, then) }

// bucket clamps as an integer: compilers do that without a branch,
// which inputs past the last knot would make unpredictable.
func (s *cLanguage) bucket(c *code, table string, last int) string {
	const far = 1e9 // a long holds it
	s.when(c, "!(position > "+s.number(-far)+")", "position = 0")
	s.when(c, "position > "+s.number(far), "position = "+s.number(far))
	c.linef("long bucket = (long)position;")
	c.linef("bucket = bucket < 0 ? 0 : bucket;")
	c.linef("bucket = bucket > %d ? %[1]d : bucket;", last)
	return table + "[bucket]"
}

// advance is arithmetic, since a branch here cannot be predicted.
func (*cLanguage) advance(c *code, condition string, step int) {
	if step == 1 {
		c.linef("i += %s;", condition)
	} else {
		c.linef("i += %d * (size_t)(%s);", step, condition)
	}
}

func (s *cLanguage) activation(c *code, name string, a network.Activation) (string, error) {
	if a == network.Tanh {
		s.usesLibrary = true
		return "tanh" + s.suffix, nil
	}
	if !a.Named() {
		c.linef(c.note, defused(a.String()))
	}
	c.linef("static %s %s(%[1]s x)", c.float, name)
	c.openf("")
	result, err := c.steps(a)
	c.linef("return %s;", result)
	c.end("\n")
	return name, err
}

func (*cLanguage) form(forms formula.Forms) string { return forms.C }
func (s *cLanguage) constant(x float64) string     { return s.number(x) }

func (*cLanguage) choose(c *code, name, condition, then, otherwise string) {
	c.linef(c.assign, name, fmt.Sprintf("%s ? %s : %s", condition, then, otherwise))
}

func (s *cLanguage) call(name string, arguments ...string) string {
	s.usesLibrary = true
	if slices.Contains([]string{"abs", "min", "max"}, name) {
		name = "f" + name
	}
	return fmt.Sprintf("%s%s(%s)", name, s.suffix, strings.Join(arguments, ", "))
}
