package relax

import (
	"context"
	"math"

	"github.com/slant-nn/slant/internal/formula/interval"
	"github.com/slant-nn/slant/internal/model/network"
	"github.com/slant-nn/slant/internal/prove/linear/lanes"
)

const (
	// huge limits every sum, value and weight of a row. So each of a bound's fewer than 2^60 operations changes it by
	// at most 2^-722 through underflow, and tiny covers them all.
	huge, tiny = 0x1p300, 0x1p-600

	// maxTraced limits the numbers in Bounder.Traces.
	maxTraced = 1 << 21
)

// Bounder bounds one piece at a time. Use one per goroutine. Its exported fields are for reading.
type Bounder struct {
	// Frame has the units that are not always off, and the factor that the last bound gave each one's value.
	*Frame
	Net   *Network
	Piece *Piece
	// Bent lists the live units past the inputs that are not linear on the piece.
	Bent []Bent
	// Traces has a row for each unit, with how steep its last bounds were in each input. It is nil if too large.
	Traces []float64

	// lines is by stage, for each live unit. They lie below and above its value, in terms of its exact sum less the bias.
	lines   [][]lanes.Lines
	factors []lanes.Vector // of the sums of the stage at hand
	bounds  lanes.Vector   // that are being summed; a local one would be allocated
	carried []float64      // by stage
	live    []int32
	loose   []int32
	curves  map[network.Activation]*curve
	planes  []Plane
	mixed   Row
	taken   []float64
}

// Bent is a unit with the lines below and above its activation.
type Bent struct {
	Stage, Place, Unit int32 // its place is among the live ones, and its number among all
	Lines              lanes.Lines
}

// Bounder returns a new one.
func (n *Network) Bounder() *Bounder {
	b := &Bounder{Frame: n.Frame(), Net: n, carried: make([]float64, len(n.Stages)), curves: map[network.Activation]*curve{}}
	widest := lanes.Count
	for _, stage := range n.Stages {
		b.lines, widest = append(b.lines, make([]lanes.Lines, stage.Width)), max(widest, stage.Width)
	}
	if b.factors = make([]lanes.Vector, widest); n.Units*n.Inputs() <= maxTraced {
		b.Traces = make([]float64, n.Units*n.Inputs())
	}
	return b
}

// Outcome is what entering a piece showed.
type Outcome uint8

// The outcomes.
const (
	Unknown Outcome = iota // a run may overflow or be undefined, or the context ended
	Empty                  // the piece has no run
	Relaxed                // it is ready for bounds
)

// Effort says which ranges of a piece are worked out again. The others were found on a piece that holds it.
type Effort uint8

// The efforts.
const (
	Thorough Effort = iota // all, and the slack too
	Brisk                  // those on which a unit is not linear
	Idle                   // none
)

// Enter narrows the ranges of a piece, and puts each live unit between lines.
func (b *Bounder) Enter(ctx context.Context, p *Piece, effort Effort) (outcome Outcome) {
	if effort == Thorough || p.measures == nil {
		effort, p.measures = Thorough, make([]measure, b.Net.Units)
	}
	b.Piece, b.Bent, outcome = p, b.Bent[:0], Relaxed
	for s := 0; s < len(b.Net.Stages) && outcome == Relaxed; s++ {
		outcome = b.enterStage(ctx, s, effort)
	}
	if outcome != Relaxed {
		p.measures, b.Piece = nil, nil
	}
	return outcome
}

func (b *Bounder) enterStage(ctx context.Context, s int, effort Effort) Outcome {
	stage, thorough := &b.Net.Stages[s], effort == Thorough
	ranges, rectifies := b.Piece.Ranges[stage.First:][:stage.Width], stage.Activation == network.ReLU
	live, loose := b.live[:0], b.loose[:0]
	for j, z := range ranges {
		if rectifies && z.Hi < 0 { // one that was cut at 0 stays live, since a multiplier may hold it there
			continue
		}
		live = append(live, int32(j))
		if thorough || rectifies && z.Lo < 0 && z.Hi > 0 || !rectifies && stage.Activation != network.Identity {
			loose = append(loose, int32(j))
		}
	}
	b.live, b.loose = live, loose
	if s > 0 && effort != Idle {
		if thorough && !b.measure(s, live) {
			return Unknown
		}
		for ; len(loose) > 0; loose = loose[min(len(loose), lanes.Count/2):] {
			if ctx.Err() != nil {
				return Unknown
			}
			b.narrow(s, loose[:min(len(loose), lanes.Count/2)])
		}
	}
	for _, j := range b.loose {
		if ranges[j].Lo > ranges[j].Hi {
			return Empty
		}
	}
	if b.relax(s, live); thorough {
		for _, j := range b.Live[s] {
			size := b.values(s, int(j)).Mag()
			if b.Piece.measures[stage.First+int(j)].size = size; !(size <= huge) {
				return Unknown
			}
		}
	}
	return Relaxed
}

func (b *Bounder) size(stage, unit int) float64 {
	return b.Piece.measures[b.Net.Stages[stage].First+unit].size
}

// measure finds the slack of some units, and reports whether they are finite.
//
// Let T be Σ|weight·value| + |bias| for a unit, and μ the factor of its sum in a bound. Each product μ·weight goes into
// a value's factor, and μ·bias and μ·slack into the bound's constant. So if sums and products are off by a relative
// γ, the bound is off by less than 3γ·|μ|·(T + slack) for this unit, which is just what more slack would cost it.
func (b *Bounder) measure(s int, units []int32) bool {
	n, stage := b.Net, &b.Net.Stages[s]
	from := stage.links[0].from
	var in inflow
	if b.carried[s] = 0; stage.run != nil {
		in.carried = stage.run.Carried(b.carried[from])
		for _, i := range b.Live[from] {
			in.carried += b.size(from, int(i))
		}
		if b.carried[s] = in.carried; stage.links[0].dense != nil {
			in.zeros = n.Stages[from].Width - len(b.Live[from])
		}
	}
	for _, unit := range units {
		var slack float64
		j, z := int(unit), &b.Piece.Ranges[stage.First+int(unit)]
		if in.terms, slack = b.terms(stage, j); n.Rounds && stage.rounding != nil {
			slack += stage.rounding(b, j, in)
		}
		if stage.stands != network.Identity {
			curve, argument := b.curve(stage.stands), b.Piece.Ranges[n.Stages[from].First+j]
			computed := curve.computed(argument)
			slack += computed.Drift + curve.inFloat64(argument, 0).Drift // the hinges have its constants in float64
			*z = interval.Interval{Lo: max(z.Lo, computed.Range.Lo), Hi: min(z.Hi, computed.Range.Hi)}
		}
		if n.tables != nil && stage == n.Last() {
			slack += n.tables[j].Rounding(b.Piece.Ranges[0])
		}
		slack = interval.Pad(slack + n.own*(in.terms+slack) + tiny)
		reach := interval.Pad(in.terms + slack)
		if !(reach <= huge) {
			return false
		}
		b.Piece.measures[stage.First+j].slack, z.Lo, z.Hi = slack, max(z.Lo, -reach), min(z.Hi, reach)
	}
	return true
}

// terms returns T for a unit, and how far the doubt in its weights can move its sum.
func (b *Bounder) terms(stage *Stage, unit int) (terms, doubt float64) {
	if terms = math.Abs(stage.Bias[unit]); stage.biasDoubt != nil {
		doubt = stage.biasDoubt[unit]
	}
	for _, l := range stage.links {
		source := &b.Net.Stages[l.from]
		measures := b.Piece.measures[source.First:][:source.Width]
		if l.dense != nil {
			row := l.dense[unit*source.Width:][:source.Width]
			for _, i := range b.Live[l.from] {
				terms += math.Abs(row[i]) * measures[i].size
			}
			continue
		}
		for _, t := range l.terms[unit] {
			terms += math.Abs(t.weight) * measures[t.source].size
			doubt += t.doubt * measures[t.source].size
		}
	}
	return terms, doubt
}

// narrow bounds the sums of a few units from both sides.
func (b *Bounder) narrow(s int, units []int32) {
	stage, factors, bounds := &b.Net.Stages[s], b.factors[:len(units)], &b.bounds
	*bounds = lanes.Vector{}
	clear(factors)
	for k, j := range units {
		bias, slack := stage.Bias[j], b.Piece.measures[stage.First+int(j)].slack
		factors[k][2*k], factors[k][2*k+1], bounds[2*k], bounds[2*k+1] = 1, -1, bias-slack, -bias-slack
	}
	b.Clear(s)
	b.Pull(s, units, factors)
	for earlier := s - 1; earlier >= 0; earlier-- {
		b.substitute(earlier, bounds)
	}
	for k, j := range units {
		unit := stage.First + int(j)
		z := &b.Piece.Ranges[unit]
		if low := bounds[2*k]; low > z.Lo && low <= math.MaxFloat64 {
			z.Lo = low
		}
		if high := -bounds[2*k+1]; high < z.Hi && high >= -math.MaxFloat64 {
			z.Hi = high
		}
		if slopes := b.Vectors[0]; b.Traces != nil {
			trace := b.Traces[unit*len(slopes):][:len(slopes)]
			for i := range trace {
				trace[i] = math.Abs(slopes[i][2*k]) + math.Abs(slopes[i][2*k+1])
			}
		}
	}
}

// substitute replaces the values of a stage by their lines.
func (b *Bounder) substitute(s int, bounds *lanes.Vector) {
	lanes.Substitute(b.factors, b.Vectors[s], b.lines[s], bounds)
	b.Pull(s, b.Live[s], b.factors)
}

// relax makes the lines of those of some units that are still live.
func (b *Bounder) relax(s int, units []int32) {
	stage, own := &b.Net.Stages[s], b.Net.own
	ranges, measures := b.Piece.Ranges[stage.First:][:stage.Width], b.Piece.measures[stage.First:][:stage.Width]
	live, all, rectifies := units[:0], b.lines[s][:0], stage.Activation == network.ReLU
	for _, j := range units {
		z, bias, slack := ranges[j], stage.Bias[j], measures[j].slack
		var lines lanes.Lines
		switch {
		case s == 0:
			lines[0].Offset, lines[1].Offset = z.Lo, z.Hi
		case rectifies && z.Hi < 0:
			continue
		case rectifies && z.Lo >= 0 || !rectifies && stage.Activation == network.Identity:
			lines = lanes.Lines{{Slope: 1, Offset: bias - slack}, {Slope: 1, Offset: bias + slack}}
			live, all = append(live, j), append(all, lines)
			continue
		case rectifies && z.Hi == 0:
		default:
			if rectifies {
				lines = aroundReLU(z)
			} else {
				lines = b.curve(stage.Activation).around(z)
			}
			b.Bent = append(b.Bent, Bent{int32(s), int32(len(live)), int32(stage.First) + j, lines})
		}
		below, above := &lines[0], &lines[1]
		below.Offset += below.Slope*bias - (math.Abs(below.Slope)*slack + own*math.Abs(below.Offset) + least)
		above.Offset += above.Slope*bias + (math.Abs(above.Slope)*slack + own*math.Abs(above.Offset) + least)
		live, all = append(live, j), append(all, lines)
	}
	b.lines[s] = all
	b.Revive(s, live)
	b.Work += 16 * stage.Width
}

// least covers underflow in making a line. Its products with factors are seldom subnormal, which would be slow.
const least = 0x1p-800

// values encloses the value of a unit whose range is known.
func (b *Bounder) values(s, unit int) interval.Interval {
	stage := &b.Net.Stages[s]
	switch z := b.Piece.Ranges[stage.First+unit]; stage.Activation {
	case network.Identity:
		return z
	case network.ReLU:
		return z.Max(interval.Point(0))
	default:
		return b.curve(stage.Activation).computed(z).Range
	}
}
