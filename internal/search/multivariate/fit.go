package multivariate

import (
	"context"
	"math"
	"math/bits"
	"slices"

	"github.com/slant-nn/slant/internal/compute/kernel"
	"github.com/slant-nn/slant/internal/compute/leastsquares"
	"github.com/slant-nn/slant/internal/compute/vector"
	"github.com/slant-nn/slant/internal/model/network"
)

// fitter lowers the p-norm of a layer's errors at some samples, by Levenberg-Marquardt with variable projection
// (Golub and Pereyra, 1973): after each move of the hidden weights, the output weights are solved for anew.
// As p rises, the norm nears the worst error, and ever fewer samples weigh enough to enter the equations.
type fitter struct {
	evaluator
	*space
	roundoff float64 // what a unit of output weight costs in rounding
	at       samples
	power    float64
	method   leastsquares.Marquardt // its damping is in proportion to the squared norm

	layer            *layer
	residuals, spare []float64
	norm             float64
	penalties        []float64 // for each output, on the squares of its weights
	equations        []equations
	normal           leastsquares.Dense
}

// restart forgets the damping.
func (f *fitter) restart() { f.method = leastsquares.Marquardt{Least: 1e-7, First: 1, Most: 1e7} }

// pow is math.Pow for x in [0, 1], with results that do not count taken as 0.
func pow(x, p float64) float64 {
	n := uint(p)
	if float64(n) != p {
		return math.Pow(x, p)
	}
	result := 1.0
	for bit := bits.Len(n) - 1; bit >= 0; bit-- {
		if result *= result; n>>bit&1 == 1 {
			result *= x
		}
		if result < 1e-30 {
			return 0
		}
	}
	return result
}

func largest(residuals []float64) (worst float64) {
	for _, r := range residuals {
		if size := math.Abs(r); !(size <= worst) {
			if worst = size; math.IsNaN(r) {
				return math.Inf(1)
			}
		}
	}
	return worst
}

// mean returns the p-norm of residuals, with the masses scaled to sum to 1.
func (f *fitter) mean(residuals []float64, p float64) float64 {
	worst, sum, total := largest(residuals), 0.0, 0.0
	if worst == 0 || !finite(worst) {
		return worst
	}
	floor, outputs := worst*math.Pow(1e-12, 1/p), f.at.outputs
	for i, mass := range f.at.masses {
		total += mass
		for _, r := range residuals[i*outputs:][:outputs] {
			if r = math.Abs(r); r > floor {
				sum += mass * pow(r/worst, p)
			}
		}
	}
	f.work += 60 * float64(len(residuals))
	return worst * math.Pow(sum/total, 1/p)
}

// start makes a layer the current one, or takes note of new samples or a new power.
func (f *fitter) start(l *layer, power float64) {
	f.layer, f.power, f.coarse = l, power, f.norm > 1e4*splineError*slices.Max(f.gains)
	f.residuals = f.errors(f.residuals, l, &f.at)
	f.norm = f.mean(f.residuals, power)
}

// cost is what is minimised.
func (f *fitter) cost(l *layer, norm float64) float64 {
	cost := norm * norm
	for output, penalty := range f.penalties {
		weights := l.row(output)[:l.units()]
		cost += penalty * vector.Dot(weights, weights)
	}
	return cost
}

// pose sets up the weighted least squares whose solution is Newton's step for the norm.
func (f *fitter) pose() {
	const negligible = 0.03 // of the weight of a typical sample
	outputs, total := f.at.outputs, 0.0
	for _, mass := range f.at.masses {
		total += mass
	}
	if f.equations == nil {
		f.equations, f.penalties = make([]equations, outputs), make([]float64, outputs)
	}
	// At a high power a sample of no weight can soon be the worst.
	// The first samples, which lie evenly, hold the rest in place.
	anchors, hold := 0, 0.0
	if f.power > 2 && f.Norm == 0 {
		anchors = min(f.at.count(), 32+2*len(f.layer.hidden))
		hold = 0.3 / float64(anchors)
	}
	norm := max(f.norm, 1e-100)
	floor, top := 0.0, max(largest(f.residuals), norm)
	if f.power > 2 && f.Norm == 0 {
		floor = norm * math.Pow(negligible, 1/(f.power-2))
	}
	scale := math.Pow(top/norm, f.power-2) / total
	for output := range f.equations {
		eq := &f.equations[output]
		eq.points, eq.roots, eq.wanted = eq.points[:0], eq.roots[:0], eq.wanted[:0]
		pins := f.at.pins
		eq.pins = eq.pins[:0]
		for i, mass := range f.at.masses {
			k := i*outputs + output
			r := f.residuals[k]
			if math.Abs(r) < floor && i >= anchors {
				continue
			}
			var pull float64
			if f.power < 2 {
				pull = mass / total * math.Pow(max(math.Abs(r)/norm, 0.02), f.power-2)
			} else {
				pull = mass * scale * pow(math.Abs(r)/top, f.power-2)
			}
			stiffness := max(f.power-1, 1) * pull
			if i < anchors {
				stiffness += hold
			}
			if stiffness > 0 {
				for ; len(pins) > 0 && pins[0].sample <= i; pins = pins[1:] {
					if p := pins[0]; p.sample == i {
						eq.pins = append(eq.pins, pin{len(eq.roots), p.unit, p.slope})
					}
				}
				eq.points = append(eq.points, f.at.points[i*(f.at.inputs+1):][:f.at.inputs+1]...)
				eq.roots = append(eq.roots, math.Sqrt(stiffness)*f.at.gains[k])
				eq.wanted = append(eq.wanted, f.at.centres[k]+r*(1-pull/stiffness)/f.at.gains[k])
			}
		}
		// Large weights that cancel cost in rounding, and smooth ones cost the prover many boxes.
		units := float64(f.layer.units())
		price := f.roundoff * (units + 20) * math.Sqrt(units) / 2 * f.gains[output]
		// Rounding adds to the norm, so in its square it counts by its product with the norm.
		price = math.Sqrt(price * max(price, norm/max(vector.Norm(f.layer.row(output)), 1)))
		if f.activation != network.ReLU {
			share := 1e-3
			if f.inputs() > 2 { // where boxes multiply fastest
				share = 8e-3
			}
			price = max(price, share*norm*f.gains[output]/slices.Max(f.gains))
		}
		f.penalties[output] = price * price
	}
	f.work += 100 * float64(len(f.residuals))
}

// This share on the diagonal outweighs the rounding of the sums.
const ridgeShare = 1e-14

// system returns the normal equations of one output with its penalty: see evaluator.gram.
func (f *fitter) system(l *layer, output int, moving bool) ([]float64, int) {
	gram, size := f.gram(l, output, &f.equations[output], moving)
	for j, weight := range l.row(output) {
		i := size - 2 - l.units() + j
		gram[i*size+i] += ridgeShare*gram[i*size+i] + 1e-200
		if j < l.units() {
			gram[i*size+i] += f.penalties[output]
			gram[i*size+size-1] += f.penalties[output] * weight
		}
	}
	return gram, size
}

// project solves for the output weights.
func (f *fitter) project(l *layer) {
	for output := range l.outputs {
		gram, size := f.system(l, output, false)
		move := make([]float64, size-1)
		for i := range move {
			move[i] = gram[i*size+size-1]
		}
		if factor := kernel.Strided(gram, size-1, size-1, size); kernel.Cholesky(factor) {
			kernel.SolveCholesky(factor, move)
			kernel.AddScaled(l.row(output), move, -1)
		}
	}
}

// Linearise gathers the outputs' equations in all the weights. Only the hidden ones are damped.
func (f *fitter) Linearise(context.Context) leastsquares.Equations {
	f.pose()
	l, normal := f.layer, &f.normal
	hidden, size := len(l.hidden), len(l.hidden)+len(l.out)
	normal.Reset(size)
	normal.Ridge = ridgeShare
	for i := range hidden {
		// A steep unit needs a larger move to change as much.
		weights := l.unit(i / (l.inputs + 1))[:l.inputs]
		normal.Scales[i] = f.norm * f.norm / (1 + vector.Dot(weights, weights))
	}
	for output := range l.outputs {
		gram, own := f.system(l, output, true)
		shift := output * (l.units() + 1)
		for i := range own - 1 {
			row, at := gram[i*own:][:own], i
			if i < hidden {
				kernel.AddScaled(normal.Gram[i*size:][i:hidden], row[i:hidden], 1)
			} else {
				at += shift
			}
			from := max(i, hidden)
			copy(normal.Gram[at*size+from+shift:], row[from:own-1])
			normal.Gradient[at] += row[own-1]
		}
	}
	return normal
}

// accept makes trial the current layer if it costs less, and returns the gain.
func (f *fitter) accept(trial *layer) float64 {
	f.spare = f.errors(f.spare, trial, &f.at)
	norm := f.mean(f.spare, f.power)
	gain := f.cost(f.layer, f.norm) - f.cost(trial, norm)
	if !(gain > 0) {
		return 0
	}
	trial.normalise(f.activation)
	f.layer, f.norm, f.residuals, f.spare = trial, norm, f.spare, f.residuals
	return gain
}

// Try moves all the weights.
func (f *fitter) Try(step []float64, failures int) float64 {
	f.work += float64(len(step)*len(step)) * float64(len(step)/4+100) // to solve for it
	// Damping holds only the hidden weights, so where the equations are a mere model of the norm the whole move shrinks.
	reach := 1.0
	if f.power > 2 && failures > 1 {
		reach = math.Pow(0.4, float64(failures-1))
	}
	trial := f.layer.clone()
	kernel.AddScaled(trial.hidden, step, -reach)
	kernel.AddScaled(trial.out, step[len(trial.hidden):], -reach)
	if reach == 1 && !creased(f.activation) {
		f.curve(trial, step)
	}
	// The step's own output weights serve many ReLUs as well as solving anew.
	if reach == 1 && (f.power <= 2 && trial.units() <= eagerUnits || !f.tours(trial)) {
		f.project(trial)
	}
	from, moved := f.layer, trial.clone()
	gain := f.accept(trial)
	if f.power > 2 && gain > max(1.25*vector.Dot(step, f.normal.Gradient), 0) {
		f.stretch(from, moved)
	}
	return gain
}

// stretch doubles a move while that gains. Newton's step takes only a p-th off an error that stands out.
func (f *fitter) stretch(from, to *layer) {
	for factor := 2.0; factor < f.power; factor *= 2 {
		trial := to.clone()
		mix(trial.hidden, from.hidden, to.hidden, factor)
		mix(trial.out, from.out, to.out, factor)
		if f.accept(trial) == 0 {
			return
		}
	}
}

// settle solves for the output weights alone.
func (f *fitter) settle() bool {
	f.pose()
	trial := f.layer.clone()
	f.project(trial)
	for range 6 {
		if f.accept(trial) > 0 {
			return true
		}
		mix(trial.out, trial.out, f.layer.out, 0.6)
	}
	return false
}

// descend takes at most so many steps, and stops once the last few have each gained less than a share of the norm.
func (f *fitter) descend(ctx context.Context, steps int, share float64) {
	const window = 4
	move := func() bool {
		if f.activation == network.Identity {
			return f.settle()
		}
		gain, _ := f.method.Step(ctx, f)
		return gain > 0
	}
	norms := []float64{f.norm}
	for len(norms) <= steps && ctx.Err() == nil && move() {
		norms = append(norms, f.norm)
		if n := len(norms); n > window && norms[n-1-window]-f.norm < window*share*f.norm {
			return
		}
	}
}
