package fixedpoint

import (
	"math"
	"slices"

	"github.com/slant-nn/slant/internal/prove/prover"
)

// Allowed bounds an output at a point, in its steps, by all that is asked of it. Outside the conditions it is free.
func (j *Job) Allowed(output int, at []int64) (low, high float64) {
	low, high = j.tolerated(output, at, false)
	return j.shaped(output, at, low, high, true)
}

// Exactly is Allowed by enclosures, without the points to pass through, and rounded to whole numbers.
func (j *Job) Exactly(output int, at []int64) (low, high float64) {
	low, high = j.tolerated(output, at, true)
	within := j.Problem.Within(output)
	return max(math.Ceil(low), float64(within.Low)), min(math.Floor(high), float64(within.High))
}

// shaped narrows bounds to the shape, with or without the range of the outputs.
func (j *Job) shaped(output int, at []int64, low, high float64, held bool) (float64, float64) {
	if within := j.Problem.Within(output); held {
		low, high = max(low, float64(within.Low)), min(high, float64(within.High))
	}
	for _, p := range j.pins {
		here, side := slices.Equal(p.at, at), j.sign*(at[0]-p.at[0])
		if here || side > 0 {
			low = max(low, p.values[output])
		}
		if here || side < 0 {
			high = min(high, p.values[output])
		}
	}
	return low, high
}

// value returns the target at a point, and how far off that may be.
func (j *Job) value(output int, at []int64, carefully bool) (f, doubt float64) {
	if plain := j.plain[output]; plain != nil && !carefully {
		for i, x := range at {
			j.row[1+i] = j.judge.InputSteps[i].Float(x)
		}
		if plain.Rows(j.row[:1], j.row[1:]); math.Abs(j.row[0]) <= math.MaxFloat64 {
			return j.row[0], 0
		}
	}
	return j.judge.Value(output, at).Ball()
}

// tolerated bounds an output by its tolerance.
func (j *Job) tolerated(output int, at []int64, carefully bool) (low, high float64) {
	if may, _ := j.judge.Meets(at); !may {
		return math.Inf(-1), math.Inf(1)
	}
	t, step := j.judge.Tolerances[output], j.judge.OutputSteps[output].Lo
	f, doubt := j.value(output, at, carefully)
	room := t.Absolute + t.Relative*math.Abs(f)
	low, high = f-room, f+room
	switch t.Side {
	case prover.Above:
		low = f
	case prover.Below:
		high = f
	}
	if rows, has := j.Problem.RowsAt(output, at); has {
		low, high = max(low, rows.Hi-room), min(high, rows.Lo+room)
	}
	hair := (doubt+0x1p-46*(math.Abs(f)+room))/step + 0x1p-32
	low, high = low/step+hair, high/step-hair
	// A whole number within a hair of an end is worth asking the prover about, if there is little else.
	scarce, sided := high-low < 1 || carefully, j.triesEach // cells cannot prove a tie
	if tie := math.Floor(low); (scarce || sided && t.Side == prover.Above) && low-tie <= 2*hair && j.admits(output, at, tie) {
		low = tie
	}
	if tie := math.Ceil(high); (scarce || sided && t.Side == prover.Below) && tie-high <= 2*hair && j.admits(output, at, tie) {
		high = tie
	}
	return low, high
}

func (j *Job) admits(output int, at []int64, y float64) bool {
	if y != float64(int32(y)) {
		return false
	}
	admitted, _, _ := j.judge.Admits(output, at, int64(y))
	return admitted
}
