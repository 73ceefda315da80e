package prove

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/slant-nn/slant/internal/base/fault"
	"github.com/slant-nn/slant/internal/base/option"
	"github.com/slant-nn/slant/internal/base/words"
	"github.com/slant-nn/slant/internal/formula"
	"github.com/slant-nn/slant/internal/formula/interval"
	"github.com/slant-nn/slant/internal/model/arithmetic"
	"github.com/slant-nn/slant/internal/model/network"
	"github.com/slant-nn/slant/internal/prove/prover"
)

// maxThrough is the most points that a shape may name.
const maxThrough = 1000

// Shape is a model.Shape that has been read.
type Shape struct {
	Through [][]interval.Interval // each point's enclosure
	Within  [2]interval.Interval  // those of the low and the high end, which are infinite where open
	Sign    float64               // 1 if the outputs never fall, -1 if they never rise, or 0
}

// Shape returns the problem's shape, for a search to study.
func (p *Problem) Shape() Shape {
	shape := p.shape
	shape.Through = nil
	for _, point := range p.shape.Through {
		shape.Through = append(shape.Through, slices.Clone(point))
	}
	return shape
}

// readShape follows define, which may narrow the box.
func (p *Problem) readShape() error {
	s := &p.spec
	sign, known := map[string]float64{"": 0, "increasing": 1, "decreasing": -1}[s.Monotone]
	switch p.shape.Sign = sign; {
	case !known:
		return fault.Errorf("unknown direction %q: use increasing or decreasing", s.Monotone).In(option.Monotone)
	case s.Monotone != "" && (len(s.Domain) > 1 || s.Where != nil):
		return fault.Errorf("%s takes one input and no condition", option.Monotone)
	case len(s.Through) > maxThrough:
		return fault.Errorf("there are %d points, and the limit is %d", len(s.Through), maxThrough).In(option.Through)
	}
	for i, text := range s.Through {
		point, printed, err := p.readPoint(text)
		if err != nil {
			return fault.Errorf("%s: %w", option.Through.Set(words.Shorten(text)), err).In(option.Through)
		}
		p.shape.Through, s.Through[i] = append(p.shape.Through, point), printed
	}
	if err := p.readWithin(); err != nil {
		return fault.Errorf("%s: %w", option.Within, err).In(option.Within)
	}
	return nil
}

// readConstant encloses the constant that a text's printed form gives, since that form is what a claim saves.
func readConstant(text string) (value interval.Interval, printed string, err error) {
	f, err := formula.Parse(text)
	if err != nil {
		return value, "", err
	}
	if value, err = formula.Constant(f.String()); err == nil && value.Width() > 0x1p-40*max(value.Mag(), 1) {
		err = fmt.Errorf("%s loses its digits when worked out in float64: give it as a number", words.Shorten(text))
	}
	return value, f.String(), err
}

func (p *Problem) readWithin() (err error) {
	ends := p.spec.Within
	if len(ends) != 0 && (len(ends) != 2 || ends[0]+ends[1] == "") {
		return fmt.Errorf("it takes a low and a high end, of which one may be empty")
	}
	p.shape.Within = [2]interval.Interval{interval.Point(math.Inf(-1)), interval.Point(math.Inf(1))}
	for i, text := range ends {
		if text == "" {
			continue
		}
		if p.shape.Within[i], ends[i], err = readConstant(text); err != nil {
			return err
		}
	}
	if p.shape.Within[0].Hi >= p.shape.Within[1].Lo {
		return fmt.Errorf("the low end, %s, must be below the high end, %s", ends[0], ends[1])
	}
	return nil
}

// readPoint reads a point such as "x=0,y=pi".
func (p *Problem) readPoint(text string) (point []interval.Interval, printed string, err error) {
	var given []string
	for part := range strings.SplitSeq(text, ",") {
		if last := len(given) - 1; last >= 0 && !strings.Contains(part, "=") { // a function's next argument
			given[last] += "," + part
		} else {
			given = append(given, part)
		}
	}
	names := p.spec.Names()
	usage := fmt.Errorf("give each input one value, as in %s=VALUE", words.Shorten(strings.Join(names, "=VALUE,")))
	point, parts := make([]interval.Interval, len(names)), make([]string, len(names))
	for _, part := range given {
		name, value, found := strings.Cut(part, "=")
		i := slices.Index(names, strings.TrimSpace(name))
		if !found || i < 0 || parts[i] != "" {
			return nil, "", usage
		}
		if point[i], value, err = readConstant(value); err != nil {
			return nil, "", err
		}
		parts[i] = names[i] + "=" + value
	}
	switch {
	case len(given) < len(names):
		return nil, "", usage
	case !p.geometry.Contains(point):
		return nil, "", fmt.Errorf("the point is outside the domain, or so near its edge that float64 cannot tell")
	}
	return point, strings.Join(parts, ","), nil
}

// proveShape returns the most by which the computed outputs miss a point or turn back, or why the shape is not proven.
func (p *Problem) proveShape(ctx context.Context, net network.Net, limits prover.Options) (rounding float64, err error) {
	if !p.spec.HasShape() {
		return 0, nil
	}
	if net, err = net.Graph().Densified(); err != nil || len(p.geometry.Box) > prover.MaxBoxInputs {
		return 0, fault.Unknown.Errorf("the model is too large to prove its shape")
	}
	rounded := limits
	if p.waived { // points and directions are promised only but for rounding
		rounded.Arithmetic = arithmetic.Floating
	}
	for output := range p.geometry.Formulas {
		for i, point := range p.shape.Through {
			switch miss := p.geometry.MissAt(net, output, point, rounded); {
			case miss.Holds():
				rounding = max(rounding, miss.Most)
			case miss.Least > miss.Allowed:
				return 0, fault.Refuted.Errorf("%s must meet the formula at %s, and misses it by %s",
					p.outputName(output), p.spec.Through[i], words.AtLeast(miss.Least, 4))
			default:
				return 0, fault.Unknown.Errorf("it could not be proven that %s meets the formula at %s but for rounding",
					p.outputName(output), p.spec.Through[i])
			}
		}
		if p.shape.Sign == 0 {
			continue
		}
		switch miss, isLine := p.geometry.Fall(net, output, p.shape.Sign, rounded); {
		case !isLine:
			return 0, fault.Unknown.Errorf("only a piecewise-linear function can be proven monotone")
		case miss.Holds():
			rounding = max(rounding, miss.Most)
		case miss.Least > miss.Allowed:
			return 0, fault.Refuted.Errorf("%s must be %s, and %s by %s from %s to %s", p.outputName(output),
				p.spec.Monotone, p.wrongWay(), words.AtLeast(miss.Least, 4), p.Place(miss.From), p.Place(miss.To))
		default:
			return 0, fault.Unknown.Errorf("it could not be proven that %s is %s but for rounding",
				p.outputName(output), p.spec.Monotone)
		}
	}
	return rounding, p.proveWithin(ctx, net, limits)
}

// proveWithin takes each end for a formula, which the network must stay on one side of.
func (p *Problem) proveWithin(ctx context.Context, net network.Net, limits prover.Options) error {
	for end, text := range p.spec.Within {
		if text == "" {
			continue
		}
		constant, err := formula.Parse(text, p.spec.Names()...)
		if err != nil || len(constant.Uses()) > 0 {
			return fault.Errorf("the end %s must not name an input", text).In(option.Within)
		}
		level, outputs := p.geometry, len(p.geometry.Formulas)
		level.Formulas = slices.Repeat([]*formula.Formula{constant}, outputs)
		aim := prover.Tolerance{Absolute: math.MaxFloat64 / 16, Side: [2]prover.Side{prover.Above, prover.Below}[end]}
		result := prover.Join(prover.Worst(ctx, &level, net, slices.Repeat([]prover.Tolerance{aim}, outputs), limits))
		name, side := p.outputName(result.Output), [2]string{"at or above", "at or below"}[end]
		switch {
		case result.Verdict == prover.Proved:
		case result.Verdict == prover.Refuted:
			return fault.Refuted.Errorf("%s must stay %s %s, and passes that by %s at %s",
				name, side, text, words.AtLeast(result.Trouble.Error, 4), p.Place(result.Trouble.At...))
		case ctx.Err() != nil:
			return Stopped(ctx, "proving the range of the outputs", "")
		default:
			return fault.Unknown.Errorf("near %s it could not be proven that %s stays %s %s, rounding included",
				p.Place(result.Trouble.At...), name, side, text)
		}
	}
	return nil
}

func (p *Problem) outputName(output int) string {
	if len(p.tolerances) > 1 {
		return fmt.Sprintf("output %d", output+1)
	}
	return "the output"
}

func (p *Problem) wrongWay() string { return map[float64]string{1: "falls", -1: "rises"}[p.shape.Sign] }

// demand is what a problem asks of an output at one point.
type demand struct {
	at             []float64
	value, allowed interval.Interval // allowed holds every output that meets the problem there
	pinned         bool
}

// demands lists those at the shape's points and, where a tolerance holds point by point, at some others of the set.
func (p *Problem) demands(output int, points [][]float64) (all []demand) {
	for _, point := range p.shape.Through {
		d := demand{value: p.geometry.Value(output, point), pinned: true}
		for _, x := range point {
			d.at = append(d.at, x.Mid())
		}
		d.allowed = d.value.Add(interval.Around(0, p.geometry.MostMiss(output)))
		all = append(all, d)
	}
	tolerance := p.tolerances[output]
	for _, at := range points {
		box, inside := make([]interval.Interval, len(at)), tolerance.Given() && p.spec.Norm == 0
		for i, side := range p.geometry.Box {
			if box[i], inside = interval.Point(at[i]), inside && side.Inner.Contains(at[i]); side.Held() {
				box[i] = side.Outer
			}
		}
		if inside && p.geometry.Contains(box) {
			value := p.geometry.Value(output, box)
			room := interval.Interval{Lo: -tolerance.Allowed(-1, value.Abs()).Hi, Hi: tolerance.Allowed(1, value.Abs()).Hi}
			all = append(all, demand{at: at, value: value, allowed: value.Add(room)})
		}
	}
	return slices.DeleteFunc(all, func(d demand) bool { return !d.allowed.Bounded() })
}

// RuleOut returns an error of the kind Impossible if the formula's values at some points, and at the shape's own,
// prove that no function has the shape and keeps the tolerance.
func (p *Problem) RuleOut(output int, points [][]float64) error {
	demands, name := p.demands(output, points), words.Shorten(p.spec.Formulas[output])
	for _, d := range demands {
		for end, outside := range []bool{d.allowed.Hi < p.shape.Within[0].Lo, d.allowed.Lo > p.shape.Within[1].Hi} {
			if !outside {
				continue
			}
			why := map[bool]string{false: " by more than the tolerance allows", true: ", and the network must meet it there"}
			return fault.Impossible.Errorf("%s is %s at %s, which is %s %s%s", name, words.About(d.value.Mid(), 6),
				p.Place(d.at...), [2]string{"below", "above"}[end], p.spec.Within[end], why[d.pinned]).
				Tryf("a wider range for %s", option.Within).Tryf("a smaller domain")
		}
	}
	if p.shape.Sign == 0 {
		return nil
	}
	slices.SortStableFunc(demands, func(a, b demand) int { return cmp.Compare(a.at[0], b.at[0]) })
	for i, a := range demands {
		for _, b := range demands[i+1:] {
			// A point of the shape is known only to its last digits, so the two must be further apart than that.
			apart := b.at[0]-a.at[0] > 0x1p-38*max(math.Abs(a.at[0]), math.Abs(b.at[0]), 1) || !a.pinned && !b.pinned
			if !apart || a.allowed.Scale(p.shape.Sign).Lo <= b.allowed.Scale(p.shape.Sign).Hi {
				continue
			}
			keeps := map[bool]string{false: "keeps the tolerance at both", true: "does what is asked at both"}
			return fault.Impossible.Errorf("%s %s by %s from %s to %s, so no %s function %s", name, p.wrongWay(),
				words.About(math.Abs(a.value.Mid()-b.value.Mid()), 4), p.Place(a.at...), p.Place(b.at...),
				p.spec.Monotone, keeps[a.pinned || b.pinned]).Tryf("a narrower range").Tryf("leaving out %s", option.Monotone)
		}
	}
	return nil
}
