package guess

import (
	"math"
	"math/rand/v2"

	"github.com/slant-nn/slant/internal/formula/interval"
	"github.com/slant-nn/slant/internal/model/network"
	"github.com/slant-nn/slant/internal/prove/linear/lanes"
	"github.com/slant-nn/slant/internal/prove/linear/relax"
)

// Candidate is a point, with the least over the clauses of the greatest row there. It is unsafe if that is at most 0.
type Candidate struct {
	At    []float64
	Score float64
}

// Seeker looks for unsafe points, a vector of them at a time. Use one per goroutine.
type Seeker struct {
	*relax.Frame
	net     *relax.Network
	box     []interval.Interval // rounded inward
	clauses [][]relax.Row
	best    Candidate

	slopes  [][]lanes.Vector // of each activation
	points  []lanes.Vector
	offered int
	scores  lanes.Vector
	worst   [lanes.Count]*relax.Row
}

// NewSeeker returns one that has yet to Begin.
func NewSeeker(n *relax.Network) *Seeker {
	return &Seeker{Frame: n.Frame(), net: n, slopes: n.Frame().Vectors, points: make([]lanes.Vector, n.Inputs())}
}

// Begin starts a search in a box.
func (s *Seeker) Begin(box []interval.Interval, clauses [][]relax.Row) {
	s.box, s.clauses, s.offered, s.best = s.box[:0], clauses, 0, Candidate{Score: math.Inf(1)}
	for _, side := range box {
		inner := interval.Interval{Lo: roundUp(s.net.Precision, side.Lo), Hi: -roundUp(s.net.Precision, -side.Hi)}
		if inner.Lo > inner.Hi {
			inner = side
		}
		s.box = append(s.box, inner)
	}
}

func roundUp(p network.Precision, x float64) float64 {
	if rounded := p.Round(x); rounded >= x {
		return rounded
	}
	return float64(math.Nextafter32(float32(x), float32(math.Inf(1))))
}

// Place returns the number of the box and the precision that is nearest to x, for an input.
func (s *Seeker) Place(input int, x float64) float64 {
	return min(max(s.net.Precision.Round(x), s.box[input].Lo), s.box[input].Hi)
}

// Offer proposes a point.
func (s *Seeker) Offer(at []float64) {
	for i, x := range at {
		s.points[i][s.offered] = s.Place(i, x)
	}
	if s.offered++; s.offered == lanes.Count {
		s.Best()
	}
}

// Best returns the lowest point so far. Its At is nil if there is none.
func (s *Seeker) Best() Candidate {
	if s.offered > 0 {
		s.score(s.offered, false)
		s.offered = 0
	}
	return s.best
}

// evaluate is a row without its constant, at the values of a frame.
func evaluate(f *relax.Frame, row *relax.Row) (sum lanes.Vector) {
	add := func(c float64, v *lanes.Vector) {
		for lane := 0; c != 0 && lane < lanes.Count; lane++ {
			sum[lane] += c * v[lane]
		}
	}
	for i, c := range row.Inputs {
		add(c, &f.Vectors[0][i])
	}
	if last := len(f.Live) - 1; row.Outputs != nil {
		for k, j := range f.Live[last] {
			add(row.Outputs[j], &f.Vectors[last][k])
		}
	}
	return sum
}

// run evaluates the network at the points.
func (s *Seeker) run(withSlopes bool) {
	copy(s.Vectors[0], s.points)
	for index := 1; index < len(s.net.Stages); index++ {
		stage, vectors := &s.net.Stages[index], s.Vectors[index]
		for j, b := range stage.Bias {
			vectors[j] = lanes.Vector{b, b, b, b, b, b, b, b}
		}
		s.Push(index)
		switch values := lanes.Flat(vectors); {
		case stage.Activation == network.Identity:
		case stage.Activation == network.ReLU:
			for i, z := range values {
				bits := math.Float64bits(z)
				values[i] = math.Float64frombits(bits &^ uint64(int64(bits)>>63)) // with no branch to mispredict
			}
		case withSlopes:
			stage.Activation.Values(values, lanes.Flat(s.slopes[index]), values)
		default:
			stage.Activation.Values(values, nil, values)
		}
	}
}

// score scores the first points, and finds the row that gives each its score.
func (s *Seeker) score(count int, withSlopes bool) {
	s.run(withSlopes)
	for lane := range s.scores {
		s.scores[lane], s.worst[lane] = math.Inf(1), nil
	}
	for _, rows := range s.clauses {
		var greatest lanes.Vector
		var worst [lanes.Count]*relax.Row
		for r := range rows {
			for lane, value := range evaluate(s.Frame, &rows[r]) {
				if value += rows[r].Constant; r == 0 || !(value <= greatest[lane]) {
					greatest[lane], worst[lane] = value, &rows[r]
				}
			}
		}
		for lane, value := range greatest {
			if value < s.scores[lane] {
				s.scores[lane], s.worst[lane] = value, worst[lane]
			}
		}
	}
	for lane, score := range s.scores[:count] {
		if score < s.best.Score {
			s.best = Candidate{s.best.At[:0], score}
			for i := range s.points {
				s.best.At = append(s.best.At, s.points[i][lane])
			}
		}
	}
}

// gradient leaves that of each point's score in the vectors of the inputs. It takes the place of the values.
func (s *Seeker) gradient() {
	last := len(s.net.Stages) - 1
	for index, stage := range s.net.Stages {
		if slopes := lanes.Flat(s.slopes[index]); stage.Activation == network.ReLU {
			for i, value := range lanes.Flat(s.Vectors[index]) {
				slopes[i] = float64(int64(-math.Float64bits(value) >> 63))
			}
		}
	}
	s.Clear(last + 1)
	for lane, row := range s.worst {
		if row == nil {
			continue
		}
		for i, c := range row.Inputs {
			s.Vectors[0][i][lane] = c
		}
		for j, c := range row.Outputs {
			s.Vectors[last][j][lane] = c
		}
	}
	for index := last; index > 0; index-- {
		if factors := lanes.Flat(s.Vectors[index]); s.net.Stages[index].Activation != network.Identity {
			for i, slope := range lanes.Flat(s.slopes[index]) {
				factors[i] *= slope
			}
		}
		s.Pull(index, s.Live[index], s.Vectors[index])
	}
}

// Descend samples a part of the box, with its faces and corners, and follows the gradient from the lowest samples
// and from the best point so far. Each input has its own step, which shrinks when its slope turns (Rprop).
func (s *Seeker) Descend(part []interval.Interval, random *rand.Rand) {
	const draws, steps = 24, 16
	best := s.Best()
	starts, lowest := make([]lanes.Vector, len(part)), lanes.Vector{}
	for draw := range draws {
		for i, side := range part {
			for lane := range lanes.Count {
				s.points[i][lane] = s.Place(i, side.Lo+(side.Hi-side.Lo)*min(max(2*random.Float64()-0.5, 0), 1))
			}
			if draw == 0 && best.At != nil {
				s.points[i][0] = best.At[i]
			}
		}
		s.score(lanes.Count, false)
		for lane, score := range s.scores {
			if draw == 0 || score < lowest[lane] {
				for i := range starts {
					starts[i][lane], lowest[lane] = s.points[i][lane], score
				}
			}
		}
	}
	copy(s.points, starts)
	moves := starts
	clear(moves)
	for range steps {
		s.score(lanes.Count, true)
		s.gradient()
		for i, side := range part {
			for lane, slope := range s.Vectors[0][i] {
				move := &moves[i][lane]
				if *move == 0 {
					*move = math.Copysign((side.Hi-side.Lo)/8, -slope)
				} else if *move*slope > 0 {
					*move *= -0.5
				} else if s.box[i].Contains(s.points[i][lane] + *move) {
					*move *= 1.2
				}
				if math.Abs(slope) > 0 {
					s.points[i][lane] = s.Place(i, s.points[i][lane]+*move)
				}
			}
		}
	}
}
