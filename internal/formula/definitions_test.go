package formula_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/slant-nn/slant/internal/compute/oracle"
	"github.com/slant-nn/slant/internal/formula"
)

// printed reads some texts in x, y and gamma.
func printed(texts ...string) (definitions, outputs []string, err error) {
	scope, _ := formula.NewScope([]string{"x", "y", "gamma"})
	for _, text := range texts {
		if err := scope.Read(text); err != nil {
			return nil, nil, err
		}
	}
	outputs, err = scope.Outputs()
	return scope.Definitions(), outputs, err
}

// target lowers a text's first output from its printed form, as a proof does.
func target(t *testing.T, text string) *formula.Formula {
	t.Helper()
	definitions, outputs, err := printed(text)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	scope, err := formula.NewScope([]string{"x", "y", "gamma"}, definitions...)
	if err != nil {
		t.Fatalf("%s does not read back: %v", text, err)
	}
	f, err := scope.Target(outputs[0], nil)
	if err != nil || f.String() != outputs[0] || !slices.Equal(scope.Definitions(), definitions) {
		t.Fatalf("%s reads back as %v and %v: %v", text, scope.Definitions(), f, err)
	}
	return f
}

func chain(first, step string, count int) string {
	text := "a0 = " + first
	for i := range count {
		text += fmt.Sprintf("\na%d = %s", i+1, strings.ReplaceAll(step, "@", fmt.Sprint("a", i)))
	}
	return text
}

func TestTextsReadAsPeopleMean(t *testing.T) {
	for text, want := range map[string]string{
		"a = 2x; a^2;": "a = 2*x | a^2", "z = x^2": "z = x^2 | z", "x; y\n2": " | x; y; 2", "n = 2; x^2 + n": "n = 2 | x^2 + n",
		"\ufeff# top\r\nk = 3 # N/m\r\n\r\nu = k*x\rv = u\nc = k\nw = y": "k = 3; u = k*x; v = u; c = k; w = y | v; w",

		"a = x +\n y\nb = (x\n- y)\n* 2": "a = x + y; b = (x - y)*2 | a; b",
		"a = x\n  - y\n+ 1":              "a = x - y + 1 | a", "x\n- y": " | x - y", "k = 2\n-k*x": "k = 2 | -k*x",
		"a = x \\\n-y ...\n-1": "a = x - y - 1 | a", "a = x\n(a + 1)": "a = x | a + 1",
		"round = 2; mod = x; round*mod*gamma(y)": "round = 2; mod = x | round*mod*gamma*y",

		"np.exp(-x**2) + math.pi*numpy.e": " | exp(-(x^2)) + pi*e", "np.arctan(x)*std::fabs(y)": " | atan(x)*abs(y)",
		"np.where(x > 0, np.maximum(x, y), 0)": " | if(x > 0, max(x, y), 0)",
		"x.^2.*y./2.":                          " | x^2.*y/2.",

		"1.0f/(1e-3F + expf(M_PI))*erff(erf(x))": " | 1.0/(1e-3 + exp(pi))*erf(erf(x))",
		"=IF(x<>0, POWER($x, 2), 5%)*PI()":       " | if(x != 0, pow(x, 2), 5/100)*pi",
		"=if(x=y, 1-x^2, -(y^2))":                " | if(x == y, 1 - x^2, -(y^2))",
		"np.clip(np.arctan2(y, x), 0, 1)":        " | clamp(atan2(y, x), 0, 1)",
		"0x3FF*x + 0x":                           " | 1023*x + 0*x", "1/2*exp(x)": " | 1/2*exp(x)",
	} {
		definitions, outputs, err := printed(text)
		if got := strings.Join(definitions, "; ") + " | " + strings.Join(outputs, "; "); err != nil || got != want {
			t.Errorf("%q reads as %s, %v; want %s", text, got, err, want)
		}
	}
}

func TestMistakesInTextsAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		"a = b + x; b = 2a": "must come before", "a = a + x": "must come before", "a = x; a = x": "already defined",
		"x = 2; x": "already an input", "sin = x": "meaning", "e = x": "meaning", "a = 2": "no output", "# only": "the end",
		"a = 1\r\nb = a*(x\r\n": "line 2, column 9", "a = (x\nb = 2": "line 1, column 7", "mass = 2; mas*x": "did you mean mass",
		"a = x\n-y": "two ways", "x\n-y": "two ways", "a = x = y": "NAME = FORMULA",
		"a = erfc(x); erfc = 2": "already in use", "math.gamma(x)": "gamma", "GAMMA(x)": "GAMMA",
		chain("x", "sin(@)", 2000): "line 2001, column 1: there are more definitions", strings.Repeat("x;", 501): "more outputs",

		"LOG(x)": "log10(x) or ln(x)", "=log(x)": "log10(x) or ln(x)", "=EXP(-x^2)": "(-x)^2 or -(x^2)",
		"=x^2^3": "(a^b)^c", "x.^-2.^3": "(a^b)^c", "1/2*expf(x)": "1.0/2", "7 % x": "mod(", "7%x": "mod(",
		"np.round(x/2)": "round(x) or if(mod(x, 2) == 0.5, floor(x), floor(x + 0.5))",

		"=ATAN2(x, y)": "atan2(y, x) or atan2(x, y)", "mod = 2; mod(x, 2)": "both a definition and a function",
		"f = 2; 1.5f": "1.5*f or 1.5", "x1 = 2; 0x1": "0*x1 or 1", "e1 = x; 2e1": "two ways",
	} {
		if _, _, err := printed(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %q", text, err, want)
		}
	}
}

// Each stands where a guard of its own, or of another, is in force.
func TestDefinitionsHaveTheValueOfTheirExpansion(t *testing.T) {
	r, gamma := rand.New(rand.NewPCG(3, 4)), regexp.MustCompile(`\bgamma`) // an input here
	const step = "if(A < (x), sin(A) + B, if(abs(B) <= A, (A - B)/2, cos(x)))"
	for range 100 {
		a, b := oracle.RandomFormula(r, 2, 3).String(), oracle.RandomFormula(r, 2, 4).String()
		a, b = gamma.ReplaceAllString(a, "lgamma"), gamma.ReplaceAllString(b, "lgamma")
		text := "a0 = " + a + "; a1 = " + b
		for i := range 3 {
			named := strings.NewReplacer("A", fmt.Sprint("a", i+1), "B", fmt.Sprint("a", i)).Replace(step)
			text += fmt.Sprintf("; a%d = %s", i+2, named)
			a, b = b, strings.NewReplacer("A", "("+b+")", "B", "("+a+")").Replace(step)
		}
		shared, expanded := target(t, text+"; a4").Inspector(), parse(t, b, 2).Inspector()
		for range 5 {
			x, y := 2*r.Float64()-1, 2*r.Float64()-1
			got, fault := shared.At(x, y, 0)
			want, otherFault := expanded.At(x, y)
			apart := got.Lo > want.Hi || want.Lo > got.Hi
			if fault == nil && (otherFault != nil && otherFault.Certain || otherFault == nil && apart) {
				t.Fatalf("%s at %v, %v is %v, and written out %v, %v", text, x, y, got, want, otherFault)
			}
		}
	}
}

func TestChainsOfDefinitionsStayShort(t *testing.T) {
	for _, step := range []string{"(@ + x/@)/2", "if(x > @, @ + y, @*@)", "(@ + y)/2 + @/2"} {
		f := target(t, chain("y", step, 200))
		if steps := len(f.Steps()); steps > 20*200 {
			t.Errorf("%s takes %d steps", step, steps)
		}
		if graph, _ := formula.Decompose([]*formula.Formula{f}, formula.Style{}); len(graph.Steps) > 3*200 {
			t.Errorf("%s has a graph of %d steps", step, len(graph.Steps))
		}
	}
	graph, _ := formula.Decompose([]*formula.Formula{target(t, chain("x", "(@ + y + 2)/2 + @/2", 200))}, formula.Style{})
	if form := graph.Outputs[0]; len(form.Terms) != 2 ||
		!form.Constant.Contains(200) || !form.Terms[0].Factor.Contains(1) || !form.Terms[1].Factor.Contains(100) {
		t.Errorf("200 + x + 100y is %+v", form)
	}
}

func TestNumberIsTheNearest(t *testing.T) {
	for text, want := range map[string]float64{"0.1%": 0.001, "2^-12": 0x1p-12, "0x3FF": 1023, "1/3": 1.0 / 3, "0.1*3": 0.3} {
		if got, err := formula.Number(text); err != nil || got != want {
			t.Errorf("%s = %v, %v", text, got, err)
		}
	}
	if got, err := formula.Number("pi"); err != nil || math.Abs(got-math.Pi) > 1e-15 {
		t.Errorf("pi = %v, %v", got, err)
	}
}

func FuzzTexts(f *testing.F) {
	for _, seed := range []string{
		"a = 2x # twice\r\nb = if(a<y, a, -a)\n  - 1;b", "=IF($x=0,PI(),-(x^2))*5%", "np.arctan(x).^2./0x1F",
		"k=1.5f*expf(x) ...\n+1",
		"s = solve(w^3 + w = x, w, -9, 9); LOG(s, 2); ATAN2(x, y)",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if _, _, err := printed(text); err != nil {
			if message := err.Error(); !strings.Contains(message, "column ") && !strings.Contains(message, "output") {
				t.Fatalf("the error names no place: %v", err)
			}
		} else if len(text) < 500 {
			if value, _ := target(t, text).Inspector().At(0.5, 0.25, 1); !(value.Lo <= value.Hi) {
				t.Fatalf("%s lies in %v", text, value)
			}
		}
	})
}
