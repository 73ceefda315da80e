package relax

import (
	"math"

	"github.com/slant-nn/slant/internal/formula/interval"
	"github.com/slant-nn/slant/internal/model/network"
	"github.com/slant-nn/slant/internal/prove/linear/lanes"
)

// Row is Σ Inputs[i]·x[i] + Σ Outputs[j]·y[j] + Constant. Either slice may be nil.
// As a constraint it is met where it is at most 0, or below 0 if it is Strict.
type Row struct {
	Inputs, Outputs []float64
	Constant        float64
	Strict          bool
}

// Plane is Constant + Σ Slopes[i]·x[i], which is at most a row on a piece. The row is at least Least there.
// Where nothing is known, both are -Inf.
type Plane struct {
	Slopes          []float64
	Constant, Least float64

	floor float64 // of the plane on the box
}

// Excludes reports whether the row, whose plane this is, is met nowhere on the piece.
func (p *Plane) Excludes(row *Row) bool { return p.Least > 0 || row.Strict && p.Least == 0 }

// Guide advises a factor for the sum of a live unit: Extra, plus Slope times the factor of its value.
// Only a ReLU takes the Slope. Any other unit keeps that of its lines.
type Guide struct {
	Stage, Place int32
	Slope, Extra float64
}

// Below bounds some rows on the piece that was entered. The planes are valid until the next call.
func (b *Bounder) Below(rows []Row) []Plane {
	for len(b.planes) < len(rows) {
		b.planes = append(b.planes, Plane{Slopes: make([]float64, b.Net.Inputs())})
	}
	for first := 0; first < len(rows); first += lanes.Count {
		b.below(b.planes[first:], rows[first:min(first+lanes.Count, len(rows))], nil)
	}
	return b.planes[:len(rows)]
}

// Mixed bounds a weighted sum of rows, which is at most 0 wherever they all are. The guides go by rising stage.
// The plane is valid until the next call of this or Below.
func (b *Bounder) Mixed(rows []Row, weights []float64, guides []Guide) *Plane {
	mixed := &b.mixed
	if mixed.Outputs == nil {
		mixed.Inputs, mixed.Outputs = make([]float64, b.Net.Inputs()), make([]float64, b.Net.Last().Width)
	}
	clear(mixed.Inputs)
	clear(mixed.Outputs)
	constant, size := 0.0, 0.0
	for r := range rows {
		if row, weight := &rows[r], weights[r]; weight > 0 && weight <= huge && b.Piece != nil {
			for i, c := range row.Inputs {
				mixed.Inputs[i] += weight * c
			}
			for j, c := range row.Outputs {
				mixed.Outputs[j] += weight * c
			}
			constant += weight * row.Constant
			size += weight * (math.Abs(row.Constant) + b.weigh(0, row.Inputs) + b.weigh(len(b.Live)-1, row.Outputs))
		}
	}
	mixed.Constant = interval.AddDown(constant, -(2*float64(len(rows)+1)*interval.Roundoff*size + tiny))
	if len(b.planes) == 0 {
		b.planes = []Plane{{Slopes: make([]float64, b.Net.Inputs())}}
	}
	b.below(b.planes, []Row{*mixed}, guides)
	return &b.planes[0]
}

// Shaving is the runs in which a unit's sum is below a number, or above it, with advice for Mixed.
type Shaving struct {
	Unit    int
	At      float64
	Above   bool
	Weights []float64
	Guides  []Guide
}

// Shave removes some runs from the piece, if Mixed shows that none meets the rows.
func (b *Bounder) Shave(rows []Row, s Shaving) {
	z := &b.Piece.Ranges[s.Unit]
	whole := *z
	kept, removed := interval.Interval{Lo: s.At, Hi: z.Hi}, interval.Interval{Lo: z.Lo, Hi: s.At}
	if s.Above {
		kept, removed = removed, kept
	}
	if !(z.Lo < s.At && s.At < z.Hi) {
		return
	}
	*z = removed // the lines hold on any part of the piece
	if !(b.Mixed(rows, s.Weights, s.Guides).Least > 0) {
		kept = whole
	} else if s.At == 0 {
		b.Piece.Cuts = append(b.Piece.Cuts, int32(s.Unit))
	}
	*z = kept
}

// weigh is Σ|factor·value| over a stage.
func (b *Bounder) weigh(stage int, factors []float64) (size float64) {
	for j, c := range factors {
		size += math.Abs(c) * b.size(stage, j)
	}
	return size
}

func (b *Bounder) below(planes []Plane, rows []Row, guides []Guide) {
	last, bounds := len(b.Live)-1, &b.bounds
	*bounds = lanes.Vector{}
	if b.Clear(last + 1); b.Piece == nil {
		for lane := range rows {
			planes[lane].unknown()
		}
		return
	}
	for lane := range rows {
		for i, c := range rows[lane].Inputs {
			b.Vectors[0][i][lane] = c
		}
		for k, j := range b.Live[last] {
			if rows[lane].Outputs != nil {
				b.Vectors[last][k][lane] = rows[lane].Outputs[j]
			}
		}
	}
	for s := last; s > 0; s-- {
		end := len(guides)
		for end > 0 && int(guides[end-1].Stage) == s {
			end--
		}
		b.substituteGuided(s, bounds, guides[end:])
		guides = guides[:end]
	}
	constants := *bounds
	b.substitute(0, bounds)
	for lane := range rows {
		p, row := &planes[lane], &rows[lane]
		for i := range p.Slopes {
			p.Slopes[i] = b.Vectors[0][i][lane]
		}
		// The row's own factors of the inputs were rounded with the others.
		start := interval.AddDown(row.Constant, -(b.Net.own*b.weigh(0, row.Inputs) + tiny))
		p.Constant, p.floor = interval.AddDown(start, constants[lane]), interval.AddDown(start, bounds[lane])
		if p.Least = p.floor; !(math.Abs(start)+math.Abs(constants[lane])+math.Abs(bounds[lane]) <= math.MaxFloat64) {
			p.unknown()
		} else if row.Strict && p.Least < 0 {
			p.Least = max(p.Least, b.byIntervals(row))
		}
	}
}

func (p *Plane) unknown() {
	clear(p.Slopes)
	p.Constant, p.Least, p.floor = math.Inf(-1), math.Inf(-1), math.Inf(-1)
}

// byIntervals has no slack, so it can show that an output keeps to the very limit of its activation.
func (b *Bounder) byIntervals(row *Row) float64 {
	sum := interval.Point(row.Constant)
	for i, c := range row.Inputs {
		sum = sum.Add(b.Piece.Ranges[i].Scale(c))
	}
	for j, c := range row.Outputs {
		if c != 0 {
			sum = sum.Add(b.values(len(b.Live)-1, j).Scale(c))
		}
	}
	return sum.Lo
}

// substituteGuided is substitute, with other factors μ for some sums in the first lane.
// Any will do, since λ·σ(z) is at least μ·z plus the least of λ·σ(z) - μ·z on the range of z.
func (b *Bounder) substituteGuided(s int, bounds *lanes.Vector, guides []Guide) {
	stage, vectors, own := &b.Net.Stages[s], b.Vectors[s], b.Net.own
	rectifies := stage.Activation == network.ReLU
	b.taken = b.taken[:0]
	for _, g := range guides {
		if b.taken = append(b.taken, 0); rectifies {
			b.taken[len(b.taken)-1], vectors[g.Place][0] = vectors[g.Place][0], 0
		}
	}
	lanes.Substitute(b.factors, vectors, b.lines[s], bounds)
	var sum, size float64
	for k, g := range guides {
		j := int(b.Live[s][g.Place])
		z, slack, ofValue := b.Piece.Ranges[stage.First+j], b.Piece.measures[stage.First+j].slack, b.taken[k]
		ofSum := g.Extra + g.Slope*ofValue
		lowest := min(ofValue*max(z.Lo, 0)-ofSum*z.Lo, ofValue*max(z.Hi, 0)-ofSum*z.Hi)
		if z.Lo < 0 && z.Hi > 0 {
			lowest = min(lowest, 0)
		}
		sum += lowest + ofSum*stage.Bias[j] - math.Abs(ofSum)*slack
		size += (math.Abs(ofValue)+math.Abs(ofSum))*z.Mag() + math.Abs(ofSum)*(math.Abs(stage.Bias[j])+slack)
		b.factors[g.Place][0] += ofSum
		vectors[g.Place][0] += ofValue
	}
	bounds[0] += sum - (own+4*float64(len(guides))*interval.Roundoff)*size
	b.Pull(s, b.Live[s], b.factors)
}

// Slack is about what rounding cost the last bound of one row.
func (b *Bounder) Slack() (cost float64) {
	for s, live := range b.Live {
		for k, j := range live {
			cost += math.Abs(b.Vectors[s][k][0]*b.lines[s][k][1].Slope) * b.Piece.measures[b.Net.Stages[s].First+int(j)].slack
		}
	}
	for _, u := range b.Bent {
		if activation := b.Net.Stages[u.Stage].Activation; activation != network.ReLU {
			cost += math.Abs(b.Vectors[u.Stage][u.Place][0]) * b.curve(activation).computed(b.Piece.Ranges[u.Unit]).Drift
		}
	}
	return cost
}
