package fixedpoint

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/slant-nn/slant/internal/model/integer"
)

// survey is a sample of a job of several inputs, which grows by the points where a proof fails.
type survey struct {
	*Job
	spots   []spot
	blurred bool // a program must allow for what a proof by cells cannot see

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
// A window narrower than a step can be met only if it is always about one of them, which again leaves room.
func (w window) room() float64 { return max(math.Abs(w.high-w.low-1), 0x1p-12) / 2 }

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
		if before := len(s.spots); !s.window(0, at).free() {
			s.add(at)
		} else if before > 0 && k < count && k%2 == 0 {
			s.add(s.edge(s.spots[random.IntN(before)].at, at))
		}
	}
	return s
}

// edge bisects from a point that meets the conditions towards one that does not.
func (s *survey) edge(inside, outside []int64) []int64 {
	inside, outside, middle := slices.Clone(inside), slices.Clone(outside), make([]int64, len(inside))
	for {
		for i := range middle {
			middle[i] = inside[i] + (outside[i]-inside[i])/2
		}
		if slices.Equal(middle, inside) {
			return inside
		}
		if may, _ := s.judge.Meets(middle); may {
			copy(inside, middle)
		} else {
			copy(outside, middle)
		}
	}
}

// hunt looks for points at which a program fails, near those where it comes closest. It costs far less than a proof.
func (s *survey) hunt(program *integer.Program) (failures [][]int64) {
	const leads, tries = 400, 150
	type lead struct {
		at   []int64
		miss float64 // above 1, it fails
	}
	values := make([]int64, len(program.Ops))
	weigh := func(at []int64, windowOf func(output int) window) (miss float64) {
		if program.Run(values, at) >= 0 {
			return math.Inf(1)
		}
		for output, o := range program.Outputs {
			if w := windowOf(output); !w.free() {
				miss = max(miss, 2*math.Abs(float64(values[o.Value])-w.centre())/(w.high-w.low+1e-6))
			}
		}
		return miss
	}
	all := make([]lead, len(s.spots))
	for k, p := range s.spots {
		all[k] = lead{p.at, weigh(p.at, func(output int) window { return p.windows[output] })}
	}
	slices.SortStableFunc(all, func(a, b lead) int { return cmp.Compare(b.miss, a.miss) })
	random, at := rand.New(rand.NewPCG(3, 3)), make([]int64, len(s.Inputs)) //nolint:gosec // a fixed sample
	for _, l := range all[:min(leads, len(all), int(s.judge.Box.Points())/4/tries)] {
		for range tries {
			reach := math.Pow(2, -4-12*random.Float64())
			for i, side := range s.Inputs {
				move := random.NormFloat64() * (1.5 + reach*float64(side.High-side.Low))
				at[i] = min(max(l.at[i]+int64(move), side.Low), side.High)
			}
			if miss := weigh(at, func(output int) window { return s.window(output, at) }); miss > l.miss {
				l = lead{slices.Clone(at), miss}
			}
		}
		if l.miss > 1 {
			failures = append(failures, l.at)
		}
	}
	return failures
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

// excess is at most 1 if a program keeps the tolerance at every spot. Above 1, it is about how many times too large
// the error is.
func (s *survey) excess(program *integer.Program) (worst float64) {
	const margin = 0.06 // of the room: the less there is, the smaller a proof's cells
	values, blurred := make([]int64, len(program.Ops)), make([]blur, len(program.Ops))
	for _, p := range s.spots {
		if program.Run(values, p.at) >= 0 {
			return math.Inf(1)
		}
		if s.blurred {
			blurs(blurred, program, values)
		}
		for output, w := range p.windows {
			place := program.Outputs[output].Value
			y := blur{centre: float64(values[place])}
			if b := blurred[place]; b.radius > 0 {
				y = blur{b.centre, b.radius + margin*w.room()}
			}
			if beyond := max(w.low-y.centre, y.centre-w.high) + y.radius; beyond > 0 {
				worst = max(worst, 1.001+beyond/max(w.room(), 0.5))
			}
		}
	}
	return worst
}
