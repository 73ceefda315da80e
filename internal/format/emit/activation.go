package emit

import (
	"fmt"
	"math"

	"github.com/slant-nn/slant/internal/formula"
	"github.com/slant-nn/slant/internal/model/network"
)

// steps writes an activation of x an operation at a time, as formula.Drifter bounds it.
type steps struct {
	*code
	count int
}

// steps returns the variable that holds the result.
func (c *code) steps(a network.Activation) (result string, err error) {
	s := &steps{code: c}
	if a == network.ReLU {
		return s.either("x < 0", s.constant(0), "x"), nil
	}
	// A comparison, fmax or a power of 0 would turn NaN into a number.
	if result, err = s.ofNumber(a); err != nil {
		return "", err
	}
	return s.either("x != x", "x", result), nil
}

func (s *steps) ofNumber(a network.Activation) (result string, err error) {
	if a == network.Step { // which then needs no mathematical library
		return s.either("x > 0", s.constant(1), s.constant(0)), nil
	}
	list, precision := a.Formula().Steps(), s.Network.Graph().Precision
	speller := formula.Speller[string]{Form: s.form, Number: s.literal, Own: s.operation}
	results, needed := make([]string, len(list)), neededOf(list)
	for i, step := range list {
		operands := make([]string, len(step.Operands))
		for j, operand := range step.Operands {
			operands[j] = results[operand]
		}
		switch {
		case !needed[i]:
		case step.Op == "input":
			results[i] = "x"
		case math.IsInf(precision.Round(step.Value), 0):
			return "", fmt.Errorf("the activation %.80s has a constant that is too large for %v", a, precision)
		case step.Op == "constant":
			results[i] = s.literal(step.Value)
		case step.Multiplied:
			results[i] = speller.Power(operands[0], step.Exponent)
		default:
			results[i] = speller.Apply(step.Op, operands...)
		}
	}
	return results[len(list)-1], nil
}

// literal names a constant that is not positive: a sign would need brackets, and compilers refuse to divide by 0.
func (s *steps) literal(x float64) string {
	if s.Network.Graph().Precision.Round(x) <= 0 {
		return s.let(s.constant(x))
	}
	return s.constant(x)
}

// neededOf finds the steps whose results are read, since compilers refuse an unused variable.
func neededOf(list []formula.Step) []bool {
	needed := make([]bool, len(list))
	needed[len(list)-1] = true
	for i := len(list) - 1; i >= 0; i-- {
		operands := list[i].Operands
		if list[i].Multiplied && list[i].Exponent == 0 {
			operands = nil
		} else if list[i].Multiplied {
			operands = operands[:1]
		}
		for _, operand := range operands {
			needed[operand] = needed[operand] || needed[i]
		}
	}
	return needed
}

func (s *steps) fresh() string {
	s.count++
	return fmt.Sprint("t", s.count)
}

func (s *steps) let(value string) string {
	name := s.fresh()
	s.linef(s.assign, name, value)
	return name
}

func (s *steps) either(condition, then, otherwise string) string {
	name := s.fresh()
	s.choose(s.code, name, condition, then, otherwise)
	return name
}

func (s *steps) operation(name string, operands ...string) string {
	x := operands[0]
	switch name {
	case "add", "sub", "mul", "div":
		sign := map[string]string{"add": " + ", "sub": " - ", "mul": " * ", "div": " / "}[name]
		return s.let(x + sign + operands[1])
	case "neg":
		return s.let("-" + x)
	case "ifnegative":
		return s.either(x+" < 0", operands[1], operands[2])
	case "ifzero":
		return s.either(x+" == 0", operands[1], operands[2])
	}
	return s.let(s.call(name, operands...))
}
