package vnnlib

import (
	"math/big"
	"strconv"
	"strings"
)

// variable is X_index or Y_index.
type variable struct {
	output bool
	index  int
}

// one stands in a sum for the number 1, so that its factor is the constant.
var one = variable{index: -1}

func (v variable) String() string {
	if v.output {
		return "Y_" + strconv.Itoa(v.index)
	}
	return "X_" + strconv.Itoa(v.index)
}

func variableOf(word string) (v variable, is bool) {
	letter, digits, _ := strings.Cut(word, "_")
	index, err := strconv.ParseUint(digits, 10, 30)
	v = variable{strings.EqualFold(letter, "Y"), int(index)}
	return v, err == nil && (v.output || strings.EqualFold(letter, "X"))
}

// sum is a linear term with exact factors, none of which is 0.
type sum map[variable]*big.Rat

func (s sum) constant() (value *big.Rat, is bool) {
	if value = s[one]; value == nil {
		return new(big.Rat), len(s) == 0
	}
	return value, len(s) == 1
}

// add adds factor·other to a sum.
func (r *reader) add(to sum, factor *big.Rat, other sum, at *expression) error {
	for v, value := range other {
		total := new(big.Rat).Mul(factor, value)
		if old := to[v]; old != nil {
			total.Add(total, old)
		}
		if to[v] = total; total.Sign() == 0 {
			delete(to, v)
		}
		bits := total.Num().BitLen() + total.Denom().BitLen()
		if bits > maxBits {
			return at.errorf("a number here takes more than %d bits, which is the limit", maxBits)
		}
		if r.work += 1 + bits/128; r.work > maxWork {
			return at.errorf("the terms up to here take more than %d operations, which is the limit", maxWork)
		}
	}
	return nil
}

// term reads a linear term.
func (r *reader) term(e *expression) (sum, error) {
	if e.word != "" {
		return r.word(e)
	}
	operator := e.head()
	if len(operator) != 1 || !strings.ContainsAny(operator, "+-*/") {
		return nil, e.errorf("%s is no linear term: use numbers, variables, +, -, * and /", e)
	}
	if len(e.items) < 2 || operator == "/" && len(e.items) < 3 {
		return nil, e.errorf("%s lacks a term", e)
	}
	total := sum{}
	for i := range e.items[1:] {
		next, err := r.term(&e.items[1+i])
		switch {
		case err != nil:
		case operator == "-" && (i > 0 || len(e.items) == 2):
			err = r.add(total, big.NewRat(-1, 1), next, e)
		case operator == "+" || i == 0:
			err = r.add(total, big.NewRat(1, 1), next, e)
		default:
			total, err = r.product(total, next, e)
		}
		if err != nil {
			return nil, err
		}
	}
	return total, nil
}

// product multiplies or divides, as the expression says.
func (r *reader) product(a, b sum, e *expression) (sum, error) {
	divides := e.head() == "/"
	factor, constant := b.constant()
	if !constant && !divides {
		factor, constant = a.constant()
		a = b
	}
	switch {
	case !constant:
		return nil, e.errorf("%s is not linear in the variables", e)
	case divides && factor.Sign() == 0:
		return nil, e.errorf("%s divides by 0", e)
	case divides:
		factor = new(big.Rat).Inv(factor)
	}
	total := sum{}
	return total, r.add(total, factor, a, e)
}

func (r *reader) word(e *expression) (sum, error) {
	if v, is := variableOf(e.word); is {
		if !r.declared[v] {
			return nil, e.errorf("%s is not declared", v)
		}
		return sum{v: big.NewRat(1, 1)}, nil
	}
	// big.Rat also takes fractions and other bases, and any exponent.
	digits, exponent, _ := strings.Cut(strings.ToLower(e.word), "e")
	power, _ := strconv.Atoi(exponent)
	if strings.Trim(digits+exponent, "0123456789+-.") == "" {
		if len(digits) > maxDigits || power > maxDigits || power < -maxDigits {
			return nil, e.errorf("%s has more digits than the limit of %d", e, maxDigits)
		}
		if value, is := new(big.Rat).SetString(e.word); is && value.Sign() == 0 {
			return sum{}, nil
		} else if is {
			return sum{one: value}, nil
		}
	}
	return nil, e.errorf("%s is neither a decimal number nor a variable such as X_0 or Y_0", e)
}
