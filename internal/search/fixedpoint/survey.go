package fixedpoint

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/slant-nn/slant/internal/model/integer"
)

// survey is a sample of a job of several inputs, which grows by the points where a proof fails.
type survey struct {
	*Job
	spots []spot

	empty       []int64 // a point at which an output has no whole value, if one was met
	emptyOutput int
}

type spot struct {
	at      []int64
	windows []window // for each output
}

// window is what the tolerance allows of an output, in its steps.
type window struct{ low, high float64 }

func (w window) free() bool      { return math.IsInf(w.low, -1) }
func (w window) centre() float64 { return (w.low + w.high) / 2 }

// room is how far from the centre a value may be, and still round into the window, wherever the whole numbers fall.
// A window with just one of them always has some.
func (w window) room() float64 { return max(w.high-w.low-1, (w.high-w.low)/32, 1.0/32) / 2 }

func newSurvey(job *Job) *survey {
	const count = 12_000
	s := &survey{Job: job}
	if job.judge.Box.Points() <= count {
		for at := range job.judge.Box.All {
			s.add(at)
		}
		return s
	}
	random, at := rand.New(rand.NewPCG(2, 2)), make([]int64, len(job.Inputs)) //nolint:gosec // a fixed sample
	for k := 0; k < 20*count && len(s.spots) < count; k++ {
		for i, side := range job.Inputs {
			at[i] = somewhere(random, side.Range)
		}
		s.add(at)
	}
	return s
}

// somewhere favours the ends, the middle and 0, and their neighbourhoods at every scale.
func somewhere(random *rand.Rand, side integer.Range) int64 {
	mark := [...]int64{side.Low, side.High, side.Low, side.High, (side.Low + side.High) / 2, 0, 0}[random.IntN(7)]
	switch random.IntN(4) {
	case 0:
	case 1:
		mark += int64(math.Pow(float64(side.High-side.Low), random.Float64())) * (2*random.Int64N(2) - 1)
	default:
		mark = side.Low + random.Int64N(side.High-side.Low+1)
	}
	return min(max(mark, side.Low), side.High)
}

func (s *survey) window(output int, at []int64) window {
	low, high := s.tolerated(output, at, false)
	return window{low, high}
}

func (s *survey) add(at []int64) {
	p := spot{at: slices.Clone(at)}
	for output := range s.plain {
		w := s.window(output, at)
		if w.free() {
			return
		}
		if low, high := s.Allowed(output, at); isEmpty(low, high) {
			if isEmpty(s.Exactly(output, at)) {
				s.empty, s.emptyOutput = p.at, output
			}
			w.low, w.high = s.tolerated(output, at, true)
		}
		p.windows = append(p.windows, w)
	}
	s.spots = append(s.spots, p)
}

// excess is at most 1 if a program keeps a share of the tolerance clear at every spot. Above 1, it is about how many
// times too large the error is.
func (s *survey) excess(program *integer.Program, margin float64) (worst float64) {
	values := make([]int64, len(program.Ops))
	for _, p := range s.spots {
		if program.Run(values, p.at) >= 0 {
			return math.Inf(1)
		}
		for output, w := range p.windows {
			y, clear := float64(values[program.Outputs[output].Value]), margin*max(w.high-w.low-1, 0)/2
			if beyond := max(w.low+clear-y, y-w.high+clear); beyond > 0 && !s.held(output, p.at, y, w) {
				worst = max(worst, 1.001+beyond/max(w.room(), 0.5))
			}
		}
	}
	return worst
}

// held reports whether an output is where the shape puts it, and within its window, however near the edge.
func (s *survey) held(output int, at []int64, y float64, w window) bool {
	within := s.Problem.Within(output)
	pinned := slices.ContainsFunc(s.pins, func(p pin) bool { return slices.Equal(p.at, at) })
	return w.low <= y && y <= w.high && (pinned || y == float64(within.Low) || y == float64(within.High))
}
