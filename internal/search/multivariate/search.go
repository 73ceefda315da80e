package multivariate

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/slant-nn/slant/internal/base/parallel"
	"github.com/slant-nn/slant/internal/compute/vector"
	"github.com/slant-nn/slant/internal/model/network"
	"github.com/slant-nn/slant/internal/prove/prover"
)

// Settings say what kind of layer to fit, and how.
type Settings struct {
	Activation network.Activation
	Precision  network.Precision
	Seed       uint64
	Threads    int
	Progress   func(units int) // may be nil
}

// Budgets, in multiplications of a matrix product. A core does 10 to 20 billion a second.
const (
	mostStepWork = 5e9    // limits the units, by one step of their fit
	soloStepWork = 1e8    // past this, threads share one attempt
	growWork     = 3e11   // to reach a tolerance
	shrinkWork   = 1.4e10 // to save units after that
	tradeWork    = 1.5e10 // to lower the error of a given size by trading units

	leastPatience = 5e9 // in vain, to save one unit
)

// lanes is how many attempts are made at once, whatever the number of threads.
const lanes = 2

// Search holds the samples of a target. Its results depend on the seed, and not on the threads.
type Search struct {
	Settings
	*space
	spread   *spreader
	sums     []sumOfRidges // nil unless every output is one
	troubles samples       // points where fits went wrong, which every fit samples
	added    int           // how many of those were given
	workers  [lanes]worker
	caution  float64 // a factor on the price of rounding
	finest   float64 // the scale of the finest feature found
	shrinking
}

// New returns a search, or nil if sampling finds no point of the set. Known are points that lie in it, if any.
func New(problem *prover.Problem, tolerances []prover.Tolerance, known [][]float64, settings Settings) *Search {
	spread := survey(problem, tolerances, known, &settings)
	if spread == nil {
		return nil
	}
	s := &Search{Settings: settings, space: spread.space, spread: spread, troubles: spread.noSamples(), caution: 1,
		finest: 1}
	s.Threads = parallel.Threads(s.Threads)
	spline := newSpline(s.Activation)
	for lane := range s.workers {
		w := &s.workers[lane]
		w.spline = spline
		w.space, w.probe, w.random = s.space, s.probe(), rand.New(rand.NewPCG(s.Seed, uint64(1+lane)))
		w.alike = s.Norm == 0 && !slices.ContainsFunc(tolerances, func(t prover.Tolerance) bool { return t.Relative > 0 })
		w.climber = climber{worker: w, peaks: s.noSamples(), moved: s.noSamples()}
	}
	s.sums = s.split()
	return s
}

// Network returns a fit as a network of the target's inputs.
// Its weights may be infinite if the precision cannot hold them.
func (s *Search) Network(fit *Fit) *network.Chain {
	if fit.affine {
		return s.network(fit.layer, network.Identity, s.Precision)
	}
	return s.network(fit.layer, s.Activation, s.Precision)
}

func (s *Search) work() (sum float64) {
	for lane := range s.workers {
		sum += s.workers[lane].work
	}
	return sum
}

// samplesFor is how many even samples pin down so many units.
func (s *Search) samplesFor(units int) int {
	weights := float64(units*(s.inputs()+2) + 1)
	inputs := float64(s.inputs())
	each := max(1.7*inputs, 3.4)
	if creased(s.Activation) || s.Norm > 0 { // an integral gains no peaks later, and creases slip between few samples
		each = max(4*inputs, 8)
	}
	// On fewer, a draft's score flatters it, and levelling then fails. A tour makes them cheap, up to some width.
	if s.Activation == network.ReLU && s.workers[0].alike && inputs > 1 && units > eagerUnits && units <= 128 {
		each = max(each, 14)
	}
	return 150 + int(min(each, 16)*weights)
}

func (s *Search) stepWork(units int) float64 {
	size, all := float64(units*(s.inputs()+2)), float64(units*(s.inputs()+1+s.outputs()))
	return float64(s.samplesFor(units)*s.outputs())*size*(size/2+50) + all*all*all/3
}

// mostUnits is the widest layer that is fitted as a whole.
func (s *Search) mostUnits() int {
	units := 2
	for s.stepWork(units+1) < mostStepWork {
		units++
	}
	return units
}

// each runs an attempt on some workers, from one layer and with samples for so many units, and returns their fits.
func (s *Search) each(count int, from *layer, units int, attempt func(w *worker, lane int) *Fit) []*Fit {
	const parts, landmarks = 4, 16 // of the samples, one to fit to; the corners and known points come first
	if s.Progress != nil {
		s.Progress(units)
	}
	even := s.samplesFor(units)
	s.spread.extend(parts * even)
	// Creases learn to dodge samples that stay from draft to draft, so each size takes another part.
	all, first := &s.spread.samples, 0
	if creased(s.Activation) && s.Norm == 0 && units > eagerUnits && all.count() >= parts*even {
		first = units % parts * even
	}
	fits := make([]*Fit, count)
	parallel.For(s.Threads, count, func(_, lane int) {
		w := &s.workers[lane]
		w.activation, w.roundoff, w.threads = s.Activation, s.caution*s.Precision.Roundoff(), max(s.Threads/count, 1)
		w.at, w.pool, w.layer, w.power = s.noSamples(), all.part(even, parts*even), from, 2
		w.at.join(all.part(first, first+even))
		if first > 0 {
			w.pool = all.part(0, parts*even)
			w.at.join(all.part(0, landmarks))
		}
		if w.at.join(&s.troubles); s.Norm > 0 {
			w.integrate(even)
		}
		w.highest, w.summit, w.finest = 0, nil, s.finest
		fits[lane] = attempt(w, lane)
	})
	for lane := range count {
		if w := &s.workers[lane]; w.summit != nil {
			s.surround(w.summit)
		}
	}
	return fits
}

// best returns a fit within aim if there is one, and otherwise the most promising.
func best(aim float64, fits ...*Fit) *Fit {
	return slices.MinFunc(fits, func(a, b *Fit) int {
		if a.Error <= aim || b.Error <= aim {
			return cmp.Compare(a.Error, b.Error)
		}
		return cmp.Compare(a.score, b.score)
	})
}

// attempt resizes a fit and fits it again, in a different way in each lane.
// Those whose floor is within worthwhile are levelled to the aim.
func (s *Search) attempt(ctx context.Context, from *Fit, units int, aim, worthwhile float64, pace pace) *Fit {
	count, rival := lanes, math.Inf(1)
	// Threads cannot share a tour, so it keeps its lanes, but for growth, where the better of two is worth little.
	if s.stepWork(units) > soloStepWork && (units > from.Units() || !s.workers[0].tours(from.layer)) {
		count = 1
	}
	if from.Units() == units {
		rival = from.score
	}
	share := 0.08 // of the units, that a trade takes on average
	if !creased(s.Activation) && units > eagerUnits {
		share = 0.2 // after a small one, smooth units slide back to where they were
	}
	return best(aim, s.each(count, from.layer, units, func(w *worker, lane int) *Fit {
		traded := lane
		if from.Units() == units {
			traded = 1 + int(w.random.ExpFloat64()*(0.5+float64(units)*share))
		}
		w.resize(ctx, units, min(traded, units))
		fit := w.rough(ctx, pace, rival)
		// A fit of the rival's very score is the rival again.
		if fit.floor <= worthwhile && fit.score < 1.02*rival && !(math.Abs(fit.score-rival) < 1e-3*fit.score) {
			return w.level(ctx, fit, aim)
		}
		return fit
	})...)
}

func (s *Search) pace() pace {
	if creased(s.Activation) {
		return pace{30, 3e-3}
	}
	return pace{100, 6e-3}
}

// Affine returns the best fit without hidden units, or gives up once that cannot be within aim.
func (s *Search) Affine(ctx context.Context, aim float64) *Fit {
	fit := s.each(1, s.blank().with(axes(s.inputs(), 0)), 1, func(w *worker, _ int) *Fit {
		w.activation = network.Identity
		return w.level(ctx, w.rough(ctx, pace{20, 1e-3}, math.Inf(1)), aim)
	})[0]
	fit.affine = true
	return fit
}

// Level lowers a fit's Error as far as small moves do, or until it is within aim.
func (s *Search) Level(ctx context.Context, fit *Fit, aim float64) *Fit {
	if fit.Units() > s.mostUnits() {
		// It came from Ridges, which can leave more room but learns nothing from points.
		if aim > 0 && s.added < 8 {
			if again := s.Ridges(ctx, aim); again != nil {
				return again
			}
		}
		return &Fit{layer: fit.layer, Error: math.Inf(1)}
	}
	return s.each(1, fit.layer, fit.layer.units(), func(w *worker, _ int) *Fit {
		if fit.affine {
			w.activation = network.Identity
		}
		again := *fit
		again.Error = math.Inf(1)
		if s.Norm > 0 || s.caution > 1 {
			again = *w.rough(ctx, s.pace(), math.Inf(1))
			again.affine = fit.affine
		}
		return w.level(ctx, &again, aim)
	})[0]
}

// AddSample adds a point of the box to the samples of every later fit.
func (s *Search) AddSample(x []float64) {
	if p := s.workers[0].probe; len(x) == len(s.box) && s.Norm == 0 {
		if u := s.scaled(x); p.visit(u) {
			s.troubles.add(p, u, 1)
			s.surround(u)
			s.added++
		}
	}
}

// surround adds samples about a point where the target has a feature too fine for the even ones:
// at each of many scales, those between which it bends by more than its tolerance.
func (s *Search) surround(u []float64) {
	const mostTroubles, coarsest = 1500, 0.1
	w, three, beside := &s.workers[0], s.noSamples(), make([]float64, len(u))
	for scale, centred := coarsest, false; scale > 1e-8 && s.troubles.count() < mostTroubles; scale *= 0.9 {
		three.empty()
		w.direct(beside)
		for _, side := range []float64{0, scale, -scale} {
			if point := combined(u, 1, beside, side/vector.Norm(beside)); largest(point) <= 1 && w.probe.visit(point) {
				three.add(w.probe, point, 1)
			}
		}
		for k := 0; k < s.outputs() && three.count() == 3; k++ {
			bend := three.centres[k] - three.centres[k+s.outputs()]/2 - three.centres[k+2*s.outputs()]/2
			if math.Abs(bend*three.gains[k]) > 1 && math.Abs(bend) > 15*scale*scale {
				if !centred {
					s.troubles.join(three.part(0, 1))
				}
				s.troubles.join(three.part(1, 3))
				centred, s.finest = true, min(s.finest, scale)
				break
			}
		}
	}
}

// Tighten makes later fits keep their weights smaller, since they rounded too much.
func (s *Search) Tighten() { s.caution *= 3 }
