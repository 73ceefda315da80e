package vnnlib

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/slant-nn/slant/internal/formula/interval"
	"github.com/slant-nn/slant/internal/model/property"
)

const declarations = `(declare-const X_0 Real) (declare-const X_1 Real) ; two inputs
(declare-const Y_0 Real) (declare-fun Y_1 () Real)
`

const square = declarations + "(assert (<= -2 X_0 2)) (assert (and (>= X_1 (- 2)) (<= X_1 2.0e0)))\n"

func read(t *testing.T, text string) *property.Property {
	t.Helper()
	p, err := Read(strings.NewReader(text))
	if err != nil {
		t.Fatalf("%s\n%v", text, err)
	}
	return p
}

func TestDecimalsAreEnclosed(t *testing.T) {
	p := read(t, declarations+"(assert (< 0 X_0)) (assert (<= X_0 0.1)) (assert (= (* 10 X_1) 3))"+
		"(assert (<= (* 0.1 Y_0) (/ Y_1 0.4)))")
	want := []property.Side{
		{Outer: interval.Interval{Hi: 0.1}, Inner: interval.Interval{Lo: 0x1p-1074, Hi: interval.Prev(0.1)}},
		{Outer: interval.Interval{Lo: 0.3, Hi: interval.Next(0.3)}, Inner: interval.Point(0.3)},
	}
	if got := p.Regions[0].Box; !slices.Equal(got, want) {
		t.Errorf("the box is %v, not %v", got, want)
	}
	terms := p.Regions[0].Cases[0][0].Outputs
	if terms[0].Factor != (interval.Interval{Lo: interval.Prev(0.1), Hi: 0.1}) || terms[1].Factor != interval.Point(-2.5) {
		t.Errorf("the terms are %v", terms)
	}
}

func TestCasesShareTheirBox(t *testing.T) {
	p := read(t, square+`(assert (or (and (<= X_0 0) (<= Y_0 0)) (and (<= Y_1 0) (<= X_0 0.0)) (>= X_0 1) (>= X_0 3)))`)
	if len(p.Regions) != 2 || len(p.Regions[0].Cases) != 2 || len(p.Regions[1].Cases[0]) != 0 {
		t.Errorf("the regions are %v", p.Regions)
	}
}

// randomTerm and randomCondition return a text, and its value at some small numbers.
func randomTerm(random *rand.Rand, at []float64, depth int) (string, float64) {
	k := random.IntN(4)
	switch choice := random.IntN(3 + 4*min(depth, 1)); choice {
	case 0:
		return fmt.Sprint(k - 1), float64(k - 1)
	case 1, 2:
		return []string{"X_0", "X_1", "Y_0", "Y_1"}[k], at[k]
	default:
		a, x := randomTerm(random, at, depth-1)
		b, y := randomTerm(random, at, depth-1)
		texts := []string{"(+ " + a + " " + b + ")", "(- " + a + " " + b + " 1)", "(* -2 " + a + ")", "(/ (- " + a + ") 2)"}
		return texts[choice-3], []float64{x + y, x - y - 1, -2 * x, -x / 2}[choice-3]
	}
}

func randomCondition(random *rand.Rand, at []float64, depth int) (string, bool) {
	if k := random.IntN(5); depth == 0 || random.IntN(4) == 0 {
		a, x := randomTerm(random, at, 2)
		b, y := randomTerm(random, at, 1)
		return fmt.Sprintf("(%s %s %s)", []string{"<", "<=", "=", ">=", ">"}[k], a, b),
			[]bool{x < y, x <= y, x == y, x >= y, x > y}[k]
	}
	a, p := randomCondition(random, at, depth-1)
	b, q := randomCondition(random, at, depth-1)
	k := random.IntN(4)
	return []string{"(and " + a + b + ")", "(or " + a + b + ")", "(=> " + a + b + ")", "(not " + a + ")"}[k],
		[]bool{p && q, p || q, !p || q, !p}[k]
}

func isUnsafe(p *property.Property, at []float64) bool {
	point := interval.AppendPoints(nil, at)
	fails := func(c property.Constraint) bool {
		sum := c.Sum(point[:2], point[2:])
		return sum.Lo > 0 || c.Strict && sum.Lo == 0
	}
	return slices.ContainsFunc(p.Regions, func(r property.Region) bool {
		return r.Box[0].Inner.Contains(at[0]) && r.Box[1].Inner.Contains(at[1]) &&
			slices.ContainsFunc(r.Cases, func(all []property.Constraint) bool { return !slices.ContainsFunc(all, fails) })
	})
}

func TestRegionsAreWhatTheTextSays(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 1500 {
		at := make([]float64, 4)
		for i := range at {
			at[i] = float64(random.IntN(5) - 2)
		}
		text, want := randomCondition(random, at, 3)
		p, err := Read(strings.NewReader(square + "(assert " + text + ")"))
		if got := err == nil && isUnsafe(p, at); got != want {
			t.Fatalf("%s at %v is %v: %v", text, at, got, err)
		}
	}
}

func TestErrorsNameTheLineOrTheVariable(t *testing.T) {
	for text, want := range map[string]string{
		"":                                      "empty",
		declarations + "(assert (<= X_0 1))":    "X_0 has no lower bound",
		"(declare-const X_1 Real)":              "X_0 is not declared",
		"(declare-const X_0 Int)":               "line 1: X_0 must be Real",
		"(vnnlib-version <2.0>)":                "version 1",
		square + "(assert (<= Y_7 0))":          "line 4: Y_7 is not declared",
		square + "(assert (<= Y_0 0)\n(assert)": "line 4: a ( on this line is never closed",
		square + "\r\r\n)":                      "line 6: this ) closes nothing",
		square + "(assert (<= (* Y_0 Y_1) 0))":  "not linear",
		square + "(assert (<= (/ Y_0 0) 0))":    "divides by 0",
		square + "(assert (<= Y_0 0x10))":       "neither a decimal",
		square + "(assert (<= Y_0 1,5))":        "neither a decimal",
		square + "(assert (<= Y_0 1e999))":      "too large",
		square + "(assert (>= X_1 3))":          "no value of X_1",
		square + "(assert false)":               "contradict",
		square + "(check-sat)(assert true)":     "one property",

		square + "(assert (<= Y_0 1e99999999999999999999))":                     "limit",
		square + "(assert (<= Y_0 (*" + strings.Repeat(" 1e-900", 99) + ")))":   "bits",
		square + "(assert (and" + strings.Repeat(" true", maxConditions) + "))": "conditions",
		square + strings.Repeat("(", 9999):                                      "nested",
		square + strings.Repeat("(assert (or (<= Y_0 0) (<= Y_1 0)))", 60):      "multiplied out",
	} {
		if _, err := Read(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.200q gives %v, not %q", strings.TrimPrefix(text, square), err, want)
		}
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	text := square + "(assert (<= Y_0 Y_1))"
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	fmt.Fprint(packer, text)
	if err := packer.Close(); err != nil {
		t.Fatal(err)
	}
	for name, saved := range map[string]string{
		"marked.vnnlib": "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"), "upper.VNNLIB": strings.ToUpper(text),
		"wide.vnnlib": "\xff\xfe" + strings.Join(strings.Split(text, ""), "\x00") + "\x00", "p.vnnlib.gz": packed.String(),
	} {
		path := filepath.Join(t.TempDir(), name)
		if err := os.WriteFile(path, []byte(saved), 0o666); err != nil {
			t.Fatal(err)
		}
		if got, err := Load(path); err != nil || !IsPath(path) || !reflect.DeepEqual(got, read(t, text)) {
			t.Errorf("%s gives %v, %v", name, got, err)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(square + "(assert (or (and (< X_0 (/ 1 3)) (>= (- Y_0 (* 2.5 Y_1)) X_1)) (not (=> true (= Y_0 1e-3)))))")
	f.Fuzz(func(t *testing.T, text string) {
		p, err := Read(strings.NewReader(text))
		if err != nil {
			return
		}
		for _, region := range p.Regions {
			for _, side := range region.Box {
				if !side.Outer.Bounded() || side.Inner.Lo > side.Inner.Hi || side.Outer.Hull(side.Inner) != side.Outer {
					t.Fatalf("a side is %v", side)
				}
			}
			for _, c := range slices.Concat(region.Cases...) {
				zeros := make([]interval.Interval, max(p.Inputs, p.Outputs))
				if sum := c.Sum(zeros[:p.Inputs], zeros[:p.Outputs]); !sum.Bounded() {
					t.Fatalf("a constraint is %v", c)
				}
			}
		}
	})
}
