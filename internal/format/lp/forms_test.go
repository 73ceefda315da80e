package lp

import (
	"errors"
	"io"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/slant-nn/slant/internal/compute/oracle"
	"github.com/slant-nn/slant/internal/formula/interval"
	"github.com/slant-nn/slant/internal/model"
	"github.com/slant-nn/slant/internal/model/network"
)

// randomConvex has positive weights after its first layer, and outputs that are convex and concave in turn.
// With a chance, each such weight is negative instead.
func randomConvex(r *rand.Rand, inputs, outputs int, wrong float64) *model.Model {
	m, width := modelOf(), inputs
	for i, depth := 0, 1+r.IntN(3); i <= depth; i++ {
		l := network.NewDense(width, 2+r.IntN(3), network.ReLU)
		if i == depth {
			l = network.NewDense(width, outputs, network.Identity)
		}
		for k := range l.Weights {
			if l.Weights[k] = r.NormFloat64(); i > 0 {
				l.Weights[k] = math.Abs(l.Weights[k]) * math.Copysign(1, r.Float64()-wrong)
			}
			if i == depth && k/width%2 == 1 {
				l.Weights[k] *= -1
			}
			l.Bias[k/width] -= l.Weights[k] * r.Float64() / 2
		}
		extend(m, l)
		width = l.Outputs
	}
	return m
}

// bounds gives, for the inputs of an epigraph without twins, the exact bound that each output's row sets when the
// pieces fill in the order that shuffle leaves. It gives none if that takes a sum out of its range.
func (p *program) bounds(inputs []float64, shuffle func([]entry)) (bounds []*big.Rat, relations []string) {
	values := make([]*big.Rat, len(p.columns))
	for i, x := range inputs {
		values[i] = rat(x)
	}
	for _, r := range p.rows {
		rest, open := rat(r.side), []entry(nil)
		for _, e := range r.entries {
			if values[e.column] == nil {
				open = append(open, e)
			} else {
				rest.Sub(rest, new(big.Rat).Mul(rat(e.factor), values[e.column]))
			}
		}
		if strings.HasPrefix(r.name, "is_") {
			bounds, relations = append(bounds, rest.Quo(rest, rat(open[0].factor))), append(relations, r.relation)
			continue
		}
		shuffle(open)
		for _, e := range open {
			value := slices.MinFunc([]*big.Rat{new(big.Rat).Quo(rest, rat(e.factor)), rat(1)}, (*big.Rat).Cmp)
			values[e.column] = slices.MaxFunc([]*big.Rat{value, rat(0)}, (*big.Rat).Cmp)
			rest.Sub(rest, new(big.Rat).Mul(rat(e.factor), values[e.column]))
		}
		if rest.Sign() != 0 {
			return nil, nil
		}
	}
	return bounds, relations
}

func statedDeviation(text string) (deviation float64) {
	if _, rest, inexact := strings.Cut(text, "each output within "); inexact {
		deviation, _ = strconv.ParseFloat(strings.Fields(rest)[0], 64)
	}
	return deviation
}

func TestAnEpigraphReachesTheNetworkAndNeverCrossesIt(t *testing.T) {
	taken, refused := 0, 0
	for seed := range oracle.Trials(200) {
		r := rand.New(rand.NewPCG(uint64(seed), 11))
		inputs, wrong := 1+r.IntN(3), 0.2*float64(seed%2)
		m, box := randomConvex(r, inputs, 2, wrong), cube(inputs, -1, 1)
		if seed%10 == 9 { // convex but for float32's rounding
			knots := []float64{-1, -0.5, -0.3, 0.1, 0.2, 0.6, 1}
			m, box = joinedAt(func(x float64) float64 { return math.Abs(x-0.1) + 1e-7*r.NormFloat64() }, knots...), box[:1]
			m.Network.Precision = network.Float32
		}
		p, err := formulate(t.Context(), m, box, Options{Tolerance: DefaultTolerance, Formulation: Epigraph})
		if errors.Is(err, ErrNotConvex) && wrong > 0 && seed%10 != 9 {
			refused++
			continue
		} else if err != nil && !errors.Is(err, ErrBeyondSolver) || p.binaries() > 0 {
			t.Fatalf("seed %d: %v", seed, err)
		} else if len(p.twins) > 0 {
			continue
		}
		taken++
		text := writtenWith(t, p.Options, m, box)
		file, deviation := read(t, text), statedDeviation(text)
		for trial := range 12 {
			var at []float64
			var point []*big.Float
			for i, side := range box {
				at = append(at, oracle.RandomPoint(r, side))
				point = append(point, oracle.Number(at[i]))
			}
			inOrder := trial < 3
			bounds, relations := file.bounds(at, func(e []entry) {
				if !inOrder {
					r.Shuffle(len(e), func(i, j int) { e[i], e[j] = e[j], e[i] })
				}
			})
			if inOrder && bounds == nil {
				t.Fatalf("seed %d: %v is cut off", seed, at)
			}
			for i, bound := range bounds {
				gap, allowed := oracle.Number(0).SetRat(bound), interval.Around(0, deviation)
				if !inOrder && relations[i] == "<=" {
					allowed.Hi = math.MaxFloat64
				} else if !inOrder && relations[i] == ">=" {
					allowed.Lo = -math.MaxFloat64
				}
				if !oracle.Holds(allowed, gap.Sub(gap, oracle.Real(chainOf(m), point...)[i])) {
					t.Fatalf("seed %d: at %v output %d is %g off:\n%s", seed, at, i+1, gap, text)
				}
			}
		}
	}
	if taken < 100 || refused < 20 {
		t.Errorf("%d were taken, and %d refused", taken, refused)
	}
}

func TestAnEpigraphRefusesWhatIsNotConvex(t *testing.T) {
	for name, m := range map[string]*model.Model{
		"a wave":       joinedAt(math.Sin, -1, -0.5, 0, 0.5, 1),
		"a slight dip": joinedAt(func(x float64) float64 { return math.Abs(x) - 1e-9*x*x }, -1, -0.5, 0, 0.5, 1),
		"a V of a V":   modelOf(dense("abs(x)", []float64{0}, 1), dense("abs(x)", []float64{-0.5}, 1)),
	} {
		_, err := Write(t.Context(), io.Discard, m, cube(1, -1, 1), nil, Options{Formulation: Epigraph})
		if !errors.Is(err, ErrNotConvex) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestASwitchAtOneLeavesEveryPointFeasible(t *testing.T) {
	for seed := range oracle.Trials(100) {
		r := rand.New(rand.NewPCG(uint64(seed), 12))
		p := randomProblem(r, seed%4)
		checkText(t, r, p.Model, p.box, writtenWith(t, Options{Switch: "on"}, p.Model, p.box))
	}
}

func TestASwitchOnLogic(t *testing.T) {
	for seed := range 30 {
		m := randomLogic(rand.New(rand.NewPCG(uint64(seed), 13)))
		p, solutions := read(t, writtenWith(t, Options{Switch: "on"}, m, cube(3, 0, 1))), 0
		on := slices.IndexFunc(p.columns, func(c column) bool { return c.name == "on" })
		for bits := range 1 << len(p.columns) {
			values := make([]float64, len(p.columns))
			for i := range values {
				values[i] = float64(bits >> i & 1)
			}
			if p.admits(values) {
				if solutions++; bits != 0 && (values[on] == 0 || !slices.Equal(values[3:5], chainOf(m).Apply(values[:3]))) {
					t.Fatalf("seed %d: %v is a solution", seed, values)
				}
			}
		}
		if solutions != 9 {
			t.Fatalf("seed %d: %d solutions", seed, solutions)
		}
	}
}

func TestNamesOfCopiesAndSwitchesNeverCollide(t *testing.T) {
	names := slices.Concat(changedNames, keptNames, []string{"x_1", "x_1_1", "out_1", "a_b_2"})
	m, box := named(names...), cube(len(names), -1, 1)
	for _, name := range []string{"on", "a*b", "past_1_1", "fill2_1_1", "Bounds\nEnd", strings.Repeat("long", 102)} {
		text := writtenWith(t, Options{Copies: 12, Switch: name}, m, box)
		p, rows := read(t, text), map[string]bool{}
		for _, r := range p.rows {
			rows[r.name] = true
		}
		long := slices.ContainsFunc(p.columns, func(c column) bool { return len(c.name) > maxNameLength })
		if len(p.columns) != 12*(4*len(names)+2) || len(rows) != len(p.rows) || long || !strings.Contains(text, " end_12 ") {
			t.Errorf("%q gives %d variables, and %d names of %d rows", name, len(p.columns), len(rows), len(p.rows))
		}
	}
	for _, name := range []string{"x", "out"} {
		_, err := Write(t.Context(), io.Discard, named("x"), cube(1, -1, 1), nil, Options{Switch: name})
		if err == nil || !strings.Contains(err.Error(), "has that name") {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestCopiesHaveALimit(t *testing.T) {
	if err := (Options{Copies: maxCopies + 1}).Check(); err == nil || !strings.Contains(err.Error(), "limit") {
		t.Error(err)
	}
	_, err := Write(t.Context(), io.Discard, fan(100), cube(1, 0, 1), nil, Options{Copies: maxCopies})
	if err == nil || !strings.Contains(err.Error(), "limit") {
		t.Error(err)
	}
}
