package fixedpoint

import (
	"math"

	"github.com/slant-nn/slant/internal/model/integer"
)

// most32 is the size up to which a value is sure to fit, with its rounding.
const most32 = math.MaxInt32 - 2

// quantity is a real number in fixed point: unit·value + offset. Its unit and offset change at no cost.
type quantity struct {
	value        integer.Value
	low, high    float64 // of the value
	unit, offset float64 // a constant has no unit
}

func (q quantity) size() float64 { return max(-q.low, q.high) }

func (q quantity) times(scale, offset float64) quantity {
	q.unit, q.offset = q.unit*scale, q.offset*scale+offset
	return q
}

// conversion changes a quantity's unit: ((value >> before)·factor + addend) >> after.
type conversion struct {
	before, after  int
	factor, addend float64
	wide           bool
	result         quantity // but for its value
	error          float64  // at most, in real units
	cost           float64  // in instructions
}

// need is what is asked of a conversion.
type need struct {
	slack  float64 // the error that does no harm
	zeroed bool    // the result has no offset
	wide   bool    // the product may have 64 bits
}

// beats prefers the cheapest of what is within the slack, and otherwise the most accurate.
func beats(cost, err, otherCost, otherErr, slack float64) bool {
	if err <= slack && otherErr <= slack && cost != otherCost {
		return cost < otherCost
	}
	return err < otherErr
}

func (q quantity) conversion(unit float64, before, after int, n need) (c conversion, fits bool) {
	up, down := float64(int64(1)<<before), float64(int64(1)<<after)
	low, high, fine := math.Floor(q.low/up), math.Floor(q.high/up), unit/down
	exact := q.unit * up / fine
	c = conversion{before: before, after: after, factor: math.Round(exact)}
	// The offset takes up the mean of what each step loses.
	offset := q.offset + q.unit*(up-1)/2 + (exact-c.factor)*fine*(low+high)/2 + fine*(down-1)/2
	c.error = math.Abs(q.unit)*(up-1)/2 + math.Abs((exact-c.factor)*fine)*(high-low)/2 + math.Abs(fine)*(down-1)/2
	if n.zeroed {
		c.addend = math.Round(offset / fine)
		c.error, offset = c.error+math.Abs(offset-c.addend*fine), 0
	}
	low, high = min(low*c.factor, high*c.factor), max(low*c.factor, high*c.factor)
	c.result = quantity{
		low: math.Floor((low + c.addend) / down), high: math.Floor((high + c.addend) / down), unit: unit, offset: offset,
	}
	size := max(-low, high, -low-c.addend, high+c.addend, math.Abs(c.addend))
	c.wide, c.error = size > most32, max(c.error-1e-13*(math.Abs(q.unit)*q.size()+math.Abs(q.offset)), 0)
	c.cost = float64(min(before, 1)+min(after, 1)) + constantCost(c.addend)
	if fraction, _ := math.Frexp(c.factor); fraction == 0.5 && c.factor > 1 {
		c.cost++
	} else if c.factor != 1 && c.factor != 0 {
		c.cost += 1 + constantCost(c.factor)
	}
	if c.wide {
		c.cost += 30
	}
	return c, c.result.size() <= most32 && math.Abs(c.factor) <= most32 && math.Abs(c.addend) < 0x1p53 &&
		(!c.wide || n.wide && size < 0x1p62)
}

func constantCost(n float64) float64 {
	if math.Abs(n) > 255 {
		return 4
	}
	return min(math.Abs(n), 1)
}

// bestConversion has an infinite error if the result cannot fit.
func (q quantity) bestConversion(unit float64, n need) conversion {
	best := conversion{error: math.Inf(1), result: quantity{unit: unit}}
	for before := 0; before == 0 || before < 31 && float64(int64(1)<<before) < q.size(); before++ {
		for after := 0; after < 32 || n.wide && after < 53; after++ {
			c, fits := q.conversion(unit, before, after, n)
			if fits && (after < 32 || c.wide) && beats(c.cost, c.error, best.cost, best.error, n.slack) {
				best = c
			}
		}
	}
	return best
}

func (c conversion) emit(b *Builder, x integer.Value) quantity {
	x = b.With(integer.Right, x, int64(c.before))
	x = b.DoWide(integer.Multiply, x, b.Constant(int64(c.factor)), c.wide)
	x = b.DoWide(integer.Add, x, b.Constant(int64(c.addend)), c.wide)
	c.result.value = b.With(integer.Right, x, int64(c.after))
	return c.result
}

// inOneUnit converts quantities so that their sum fits. It tries their own units and a hinted one, times powers of two.
func inOneUnit(b *Builder, parts []quantity, hint float64, n need) []quantity {
	var best []conversion
	bestCost, bestError, each := 0.0, math.Inf(1), n
	each.slack /= float64(len(parts))
	bases, span := []float64{hint}, 0.0
	for _, q := range parts {
		if bases, span = append(bases, math.Abs(q.unit)), span+math.Abs(q.unit)*q.size(); n.zeroed {
			span += math.Abs(q.offset)
		}
	}
	for i, base := range bases {
		if base == 0 || span == 0 {
			continue
		}
		for unit := math.Ldexp(base, math.Ilogb(span/base)-31); unit <= 2*span; unit *= 2 {
			conversions, cost, err, size := make([]conversion, len(parts)), 3*float64(min(i, 1)), 0.0, 0.0
			for k, q := range parts {
				c := q.bestConversion(unit, each)
				conversions[k], cost, err, size = c, cost+c.cost, err+c.error, size+c.result.size()
			}
			if size <= most32 && !beats(bestCost, bestError, cost, err, n.slack) {
				best, bestCost, bestError = conversions, cost, err
			}
		}
	}
	for k, c := range best {
		parts[k] = c.emit(b, parts[k].value)
	}
	return parts
}

// multiplied drops, of two factors, the bits that matter least until their product fits.
func multiplied(b *Builder, factors [2]quantity, slacks [2]float64, wide bool) quantity {
	var c [2]conversion
	convert := func(k int, unit float64) {
		c[k] = factors[k].bestConversion(unit, need{slack: slacks[k], zeroed: true})
	}
	for k, q := range factors {
		// An offset that is no whole number of units may take finer ones.
		for convert(k, q.unit); c[k].error > slacks[k] && c[k].result.size() < 1<<29 && c[k].error < math.Inf(1); {
			convert(k, c[k].result.unit/2)
		}
		for range 64 {
			if math.IsInf(c[k].error, 1) {
				convert(k, 2*c[k].result.unit)
			}
		}
	}
	size := func() float64 { return c[0].result.size() * c[1].result.size() }
	for size() > most32 {
		k := 0
		if math.Abs(c[1].result.unit)*slacks[0] < math.Abs(c[0].result.unit)*slacks[1] && c[1].result.size() > 4 ||
			c[0].result.size() <= 4 {
			k = 1
		}
		if wide && math.Abs(c[k].result.unit) > slacks[k] {
			break
		}
		if convert(k, 2*c[k].result.unit); factors[0] == factors[1] {
			c[1-k] = c[k]
		}
	}
	x, y := c[0].emit(b, factors[0].value), c[1].emit(b, factors[1].value)
	p := quantity{
		value: b.DoWide(integer.Multiply, x.value, y.value, size() > most32), unit: x.unit * y.unit,
		low:  min(x.low*y.low, x.low*y.high, x.high*y.low, x.high*y.high),
		high: max(x.low*y.low, x.low*y.high, x.high*y.low, x.high*y.high),
	}
	if x.value == y.value {
		p.low = max(p.low, 0)
	}
	if size() > most32 {
		return p.coarser(b, math.Ilogb(size()*1.001)-30)
	}
	return p
}

// coarser drops some low bits.
func (q quantity) coarser(b *Builder, bits int) quantity {
	up := math.Ldexp(1, bits)
	return quantity{
		b.With(integer.Right, q.value, int64(bits)), math.Floor(q.low / up), math.Floor(q.high / up),
		q.unit * up, q.offset + q.unit*(up-1)/2,
	}
}

// rounded gives a quantity in whole steps.
func (q quantity) rounded(b *Builder, slack float64, wide bool) integer.Value {
	return q.bestConversion(1, need{slack + 0.5, true, wide}).emit(b, q.value).value
}
