package fixedpoint

import (
	"math"
	"slices"

	"github.com/slant-nn/slant/internal/model/integer"
)

// fold is a symmetry, which lets one curve serve x and sum - x. The curve takes their distance from the centre.
type fold struct {
	sum   int64
	odd   bool // the two results add up to the level, and otherwise they are equal
	level int64
}

// centres returns the first points to the left and the right, which are the same if the sum is even.
func (f fold) centres() (left, right int64) { return f.sum >> 1, f.sum - f.sum>>1 }

// tube returns what the curve must keep to.
func (f fold) tube(b *band) Tube {
	left, right := f.centres()
	t := b.Tube
	t.Range, t.Marks = integer.Range{High: max(b.High-right, left-b.Low)}, nil
	for _, x := range b.Marks {
		t.Marks = append(t.Marks, max(x-right, left-x))
	}
	slices.Sort(t.Marks)
	level := float64(f.level)
	t.At = func(u int64) (low, high float64) {
		if low, high = math.Inf(-1), math.Inf(1); right+u <= b.High {
			low, high = b.at(right + u)
		}
		if left-u >= b.Low && left-u < right {
			otherLow, otherHigh := b.at(left - u)
			if f.odd {
				otherLow, otherHigh = level-otherHigh, level-otherLow
			}
			low, high = max(low, otherLow), min(high, otherHigh)
		}
		if b.Sign > 0 {
			low = max(low, math.Ceil(level/2))
		} else if b.Sign < 0 {
			high = min(high, math.Floor(level/2))
		}
		return low, high
	}
	return t
}

// emit writes the fold around a curve.
func (f fold) emit(b *Builder, x integer.Value, curve func(u integer.Value) integer.Value) integer.Value {
	left, right := f.centres()
	offset := b.With(integer.Subtract, x, right)
	distance := b.Abs(offset)
	if left != right {
		distance = b.Do(integer.Max, offset, b.Do(integer.Subtract, b.Constant(left), x))
	}
	y := curve(distance)
	if !f.odd {
		return y
	}
	return b.Select(offset, b.Do(integer.Subtract, b.Constant(f.level), y), y)
}

// bestFold looks for a symmetry about zero, the middle or a turning point.
func bestFold(b *band) (best fold, found bool) {
	const samples = 64
	length := b.High - b.Low
	if length < samples/2 {
		return best, false
	}
	least := 0.9 * float64(length)
	for _, near := range []int64{0, b.Low + b.High, 2 * turningPoint(b)} {
		for _, f := range []fold{{sum: near}, {sum: near - 1}, {sum: near + 1}} {
			left, right := f.centres()
			reach := min(b.High-right, left-b.Low)
			if reach < length/8 || length-reach > math.MaxInt32 {
				continue
			}
			level := math.Round(b.middle(right+reach/2) + b.middle(left-reach/2))
			for _, f := range []fold{f, {f.sum, true, int64(level)}} {
				if !f.odd && b.Sign != 0 || math.Abs(float64(f.level)) > math.MaxInt32 {
					continue
				}
				t, kept := f.tube(b), 1.0 // the share of the width that folding leaves
				for k := range int64(samples) {
					u := reach - reach*k*k/samples/samples
					low, high := t.At(u)
					ownLow, ownHigh := b.at(right + u)
					if kept = min(kept, (high-low+0.01)/(ownHigh-ownLow+0.01)); isEmpty(low, high) {
						kept = 0
					}
				}
				if size := float64(t.High) / math.Sqrt(max(kept, 0)); size < 0.999*least {
					best, found, least = f, true, size
				}
			}
		}
	}
	return best, found
}

// turningPoint returns the peak or trough that is nearest the middle, or else an end.
func turningPoint(b *band) int64 {
	const samples = 64
	at := func(k int64) int64 { return b.Low + (b.High-b.Low)*k/samples }
	for i := range int64(samples - 1) {
		k := samples/2 + (i+1)/2*(i%2*2-1)
		low, high, here := at(k-1), at(k+1), b.middle(at(k))
		rise := here - b.middle(low)
		if rise*(b.middle(high)-here) >= 0 {
			continue
		}
		for high-low > 2 {
			if third := (high - low) / 3; rise*(b.middle(high-third)-b.middle(low+third)) > 0 {
				low += third
			} else {
				high -= third
			}
		}
		return (low + high) / 2
	}
	return b.Low
}
