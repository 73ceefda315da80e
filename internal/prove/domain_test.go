package prove_test

import (
	"testing"

	"github.com/slant-nn/slant/internal/interval"
	"github.com/slant-nn/slant/internal/prove"
)

func TestDefine(t *testing.T) {
	for defined, cases := range map[bool][][3]string{
		true: {
			{"sqrt(x-x^2)", "0", "1"}, {"sqrt(x-0.1)", "0.1", "1"}, {"sqrt(sin(x))", "0", "pi"}, {"sqrt(1-0.01x^2)", "-10", "10"},
			{"if(x<0.1,0,sqrt(x-0.1))", "0", "1"}, {"asin(x)", "-1", "1"},
		},
		false: {
			{"1/x", "-1", "1"}, {"1/(x-0.1)", "0", "1"}, {"1/(x-0.1)", "0.1", "1"}, {"1/(x^2-2)", "0", "2"}, {"tan(x)", "0", "pi/2"},
			{"log(x)", "0", "1"}, {"sqrt((x-0.3)^2-1e-60)", "0", "1"}, {"if(x==0.1,1/0,0)", "0", "1"}, {"exp(x)", "0", "1000"},
			{"log(x-0.1)", "0.1", "1"}, {"1/sqrt(x-0.1)", "0.1", "1"}, {"log(sin(x))", "1", "pi"},
		},
	} {
		for _, c := range cases {
			if _, err := prove.Define(t.Context(), parse(t, c[0]), between(t, c[1], c[2])); (err == nil) != defined {
				t.Errorf("%v: the error is %v", c, err)
			}
		}
	}
}

func TestJump(t *testing.T) {
	for _, c := range []struct {
		text  string
		at    float64
		jumps bool
	}{
		{"floor(x)", 1, true}, {"step(x-1)", 1, true}, {"if(x<0.1,0,1)", 0.1, true}, {"floor(x)/1000", 1, false},
		{"1e20*x", 1, false}, {"if(x<=1,0,(x-1)^0.1)", 1, false}, {"sign(x-1)*abs(x-1)^0.1", 1, false},
		{"if(x<0.1,0,(x-0.1)^0.05)", 0.1, false},
	} {
		cell := interval.Interval{Lo: interval.Prev(c.at), Hi: c.at}
		if size, found := prove.Jump(parse(t, c.text), between(t, "0", "2"), cell, prove.Tolerance{Absolute: 0.01}); found != c.jumps {
			t.Errorf("%s: a jump of %v, %v", c.text, size, found)
		}
	}
}

func TestJumpsAtNeighbouringNumbersDoNotAdd(t *testing.T) {
	f, cell := parse(t, "floor(2^52*(x-1)) - floor(-(2^52*(x-1)))"), interval.Interval{Lo: 1, Hi: interval.Next(1)}
	// It is 0 at 1, 1 just past that, and 2 at the next number.
	if size, found := prove.Jump(f, prove.Domain{Outer: cell, Inner: cell}, cell, prove.Tolerance{Absolute: 0.75}); found {
		t.Errorf("two jumps of 1 were taken for one of %v", size)
	}
}
