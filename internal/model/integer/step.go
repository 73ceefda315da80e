package integer

import (
	"fmt"
	"math"
	"math/big"

	"github.com/slant-nn/slant/internal/base/words"
	"github.com/slant-nn/slant/internal/formula"
	"github.com/slant-nn/slant/internal/formula/interval"
)

// Digits is enough to tell apart all multiples of a step by a number of 32 bits.
const Digits = 11

// Step is what the whole number 1 stands for.
type Step struct {
	formula.Real
	Text string // as parsed

	top, bottom float64 // whole numbers whose ratio it is, if float64 holds them and top's product with any int32
}

// ReadStep reads a constant formula.
func ReadStep(text string) (Step, error) {
	f, err := formula.Parse(text)
	if err != nil {
		return Step{}, err
	}
	s := Step{Text: f.String()}
	switch s.Real, err = formula.RealConstant(s.Text); {
	case err != nil:
		return s, err
	case !(s.Lo >= 1e-100 && s.Hi <= 1e100):
		return s, fmt.Errorf("a step must be above 0, from 1e-100 to 1e100, and %s is not", words.Shorten(text))
	case s.Width() > 0x1p-44*s.Lo:
		return s, fmt.Errorf("%s loses its digits when worked out in float64: give it as a number", words.Shorten(text))
	}
	if s.Exact != nil && s.Exact.Num().BitLen() <= 21 && s.Exact.Denom().BitLen() <= 53 {
		s.top, s.bottom = float64(s.Exact.Num().Int64()), float64(s.Exact.Denom().Int64())
	}
	return s, nil
}

// Steps reads those of the inputs and the outputs.
func (p *Program) Steps() (inputs, outputs []Step, err error) {
	inputs, outputs = make([]Step, len(p.Inputs)), make([]Step, len(p.Outputs))
	for i, input := range p.Inputs {
		if inputs[i], err = ReadStep(input.Step); err != nil {
			return nil, nil, fmt.Errorf("the step of input %d: %w", i+1, err)
		}
	}
	for i, output := range p.Outputs {
		if outputs[i], err = ReadStep(output.Step); err != nil {
			return nil, nil, fmt.Errorf("the step of output %d: %w", i+1, err)
		}
	}
	return inputs, outputs, nil
}

// Over encloses what the numbers of a range within 32 bits stand for.
func (s *Step) Over(r Range) interval.Interval {
	return s.Mul(interval.Interval{Lo: float64(r.Low), Hi: float64(r.High)})
}

// Times is what a number of 32 bits stands for, as exactly as it is known.
func (s *Step) Times(i int64) formula.Real {
	if s.Exact == nil && i != 0 {
		return formula.Real{Interval: s.Scale(float64(i))}
	}
	exact := big.NewRat(i, 1)
	if i != 0 {
		exact.Mul(exact, s.Exact)
	}
	return formula.Real{Interval: interval.FromRat(exact), Exact: exact}
}

// Float is Times as a float64: the nearest one for a step such as 0.01, and otherwise within a few roundings.
func (s *Step) Float(i int64) float64 {
	if s.bottom != 0 {
		return float64(i) * s.top / s.bottom
	}
	return float64(i) * s.Mid()
}

// Nearest returns the number of 32 bits that stands for the value nearest x, which is not NaN.
func (s *Step) Nearest(x float64) int64 {
	return int64(min(max(math.Round(x/s.Float(1)), math.MinInt32), math.MaxInt32))
}

// Whole is Nearest, and reports whether x is what that number stands for, but for the rounding of float64.
func (s *Step) Whole(x float64) (i int64, is bool) {
	i = s.Nearest(x)
	return i, math.Abs(s.Float(i)-x) <= 0x1p-43*math.Abs(s.Float(i))
}

// Is reports whether a text reads as this step.
func (s *Step) Is(text string) bool {
	other, err := ReadStep(text)
	return err == nil && other.Text == s.Text
}
