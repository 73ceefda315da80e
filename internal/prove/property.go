package prove

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/slant-nn/slant/internal/base/fault"
	"github.com/slant-nn/slant/internal/base/option"
	"github.com/slant-nn/slant/internal/base/words"
	"github.com/slant-nn/slant/internal/model"
	"github.com/slant-nn/slant/internal/model/arithmetic"
	"github.com/slant-nn/slant/internal/model/property"
	"github.com/slant-nn/slant/internal/prove/safety"
)

// Behaviour is what was found of a network's outputs, whatever the verdict.
type Behaviour struct {
	Spec            Spec // the domain and conditions, with what the model gave for those left out
	Inputs, Outputs []string
	Proof           *Proof // holds no claim, so it can put none in a file
	Notes           []fault.Text

	Counterexample *safety.Point
	Share          *float64 // of the domain that is proven, where a property is left unknown

	Ranges [][2]safety.End
	Slopes *safety.Slopes
}

func verifierOf(m *model.Model, options safety.Options) (*safety.Verifier, error) {
	net, err := m.GraphFor("a proof about outputs")
	switch {
	case err != nil:
		return nil, err
	case m.Knots != nil:
		return nil, errors.New("a table of knots is only close to a network: export it as .json or .onnx, and ask about that")
	case options.Arithmetic == arithmetic.Lookup:
		options.Arithmetic = arithmetic.Floating
	}
	v, err := safety.New(net, options)
	if err != nil {
		return nil, fault.Unknown.Errorf("the model is too large: %w", err)
	}
	return v, nil
}

// Exclude proves that a valid model has no point that a property calls unsafe. The error is nil just if there is a Proof.
func Exclude(ctx context.Context, m *model.Model, p *property.Property, options safety.Options) (found Behaviour, err error) {
	v, err := verifierOf(m, options)
	if err != nil {
		return found, err
	}
	if found.Inputs, err = declared("X", "input", p.Inputs, m.Network.Inputs()); err != nil {
		return found, err
	}
	if found.Outputs, err = declared("Y", "output", p.Outputs, m.Network.Outputs()); err != nil {
		return found, err
	}
	regions := make([]safety.Region, len(p.Regions))
	for i, region := range p.Regions {
		regions[i].Box = region.Box
		for _, constraints := range region.Cases {
			all := make([]safety.Condition, len(constraints))
			for k := range all {
				all[k].Constraint = constraints[k]
			}
			regions[i].Cases = append(regions[i].Cases, all)
		}
	}
	err = found.decide(ctx, v, regions, m, func(int) string { return "the property calls that unsafe" })
	return found, err
}

// declared names a property's inputs or outputs, if they are as many as the model's.
func declared(letter, noun string, count, wanted int) (names []string, err error) {
	if count > wanted {
		return nil, fmt.Errorf("the property declares %s_%d, but the model has only %s",
			letter, count-1, words.Count(wanted, noun))
	} else if count < wanted {
		return nil, fmt.Errorf("the property does not declare %s_%d, and the model has %s",
			letter, count, words.Count(wanted, noun))
	}
	for i := range count {
		names = append(names, fmt.Sprint(letter, "_", i))
	}
	return names, nil
}

// Assert proves conditions on a valid model's inputs and outputs, on the domain of a Spec.
// The error is nil just if there is a Proof.
func Assert(
	ctx context.Context, m *model.Model, spec Spec, assertions []string, options safety.Options,
) (found Behaviour, err error) {
	v, err := verifierOf(m, options)
	if err != nil {
		return found, err
	}
	set, err := found.readSet(m, spec, assertions)
	if err != nil {
		return found, err
	}
	unsafe, sources := safety.Region{Box: set.Box}, []string(nil)
	for _, text := range assertions {
		cases, err := set.breaking(text)
		if err != nil {
			return found, fault.Errorf("in the assertion, %w", err).In(option.Assertions)
		}
		unsafe.Cases, sources = append(unsafe.Cases, cases...), append(sources, slices.Repeat([]string{text}, len(cases))...)
	}
	if len(found.Spec.Where) > 0 {
		if _, err := found.member(ctx, v, set); err != nil && fault.KindOf(err) == fault.BadInput {
			return found, err
		} else if err != nil && ctx.Err() == nil {
			found.Notes = append(found.Notes, fault.Textf("no point was found that meets the conditions, so there may be none"))
		}
	}
	err = found.decide(ctx, v, []safety.Region{unsafe}, m, func(broken int) string {
		return "that breaks " + words.Shorten(strings.TrimSpace(sources[broken]))
	})
	return found, err
}

// member returns a point of a set, since anything would be true of an empty one.
func (b *Behaviour) member(ctx context.Context, v *safety.Verifier, set *set) ([]float64, error) {
	switch at, empty := v.Member(ctx, set.Region); {
	case empty:
		return nil, fault.Errorf("no point of the box meets the conditions").In(option.Where)
	case at != nil:
		return at, nil
	case ctx.Err() != nil:
		return nil, stoppedAt(ctx, "")
	}
	return nil, fault.Unknown.Errorf("no point of the box was found at which the conditions hold and the network has a value")
}

// decide gives the verdict on some regions. A counterexample is worded by the case that it meets.
func (b *Behaviour) decide(
	ctx context.Context, v *safety.Verifier, regions []safety.Region, m *model.Model, breaks func(int) string,
) error {
	result, precision := v.Decide(ctx, regions), m.Network.Precision
	switch point := result.Counterexample; {
	case result.Safe:
		b.Proof = &Proof{unclaimed: true}
		return nil
	case point != nil:
		b.Counterexample = point
		onPaper := ""
		if result.OnPaper {
			onPaper = fmt.Sprintf(" in real arithmetic, though rounding in %s may hide it", precision)
		}
		return fault.Refuted.Errorf("at %s the network gives %s, and %s%s",
			assigned(b.Inputs, point.At), assigned(b.Outputs, point.Outputs), breaks(point.Case), onPaper)
	case result.Undefined != nil && result.Undefined.Certain:
		return fault.Errorf("%s is undefined at %s: %s", result.Undefined.Part, assigned(b.Inputs, result.Doubt),
			result.Undefined.Reason).In(option.Assertions)
	}
	b.Share = &result.Share
	proven := fmt.Sprintf("; %s%% of the box is proven", words.AtLeast(100*min(result.Share, 0.9999), 4))
	if result.Rough {
		proven = "; roughly" + proven[1:]
	}
	place := "somewhere"
	if result.Doubt != nil {
		place = "near " + assigned(b.Inputs, result.Doubt)
	}
	switch {
	case errors.Is(ctx.Err(), context.Canceled) || ctx.Err() != nil && result.Doubt == nil:
		return stoppedAt(ctx, proven)
	case result.Overflows:
		return fault.Unknown.Errorf("%s the network may overflow %s, or have no value%s", place, precision, proven)
	case v.Arithmetic != arithmetic.Real && result.Undefined == nil:
		return fault.Unknown.Errorf("%s rounding in %s may break the property%s", place, precision, proven).
			Tryf("a wider margin").Tryf("%s", option.Arithmetic.Set("real"))
	}
	return fault.Unknown.Errorf("%s float64 cannot tell whether the property holds%s", place, proven).Tryf("a wider margin")
}

func stoppedAt(ctx context.Context, reached string) error {
	if errors.Is(ctx.Err(), context.Canceled) {
		return Stopped(ctx, "proving", "")
	}
	return fault.Unknown.Errorf("time ran out while proving%s", reached).Because(context.DeadlineExceeded).
		Tryf("a longer %s", option.Deadline).Tryf("a smaller box")
}

// assigned writes named numbers, with enough digits to tell any float32.
func assigned(names []string, values []float64) string {
	const most = 12
	var parts []string
	for i, x := range values[:min(len(values), most)] {
		parts = append(parts, names[i]+" = "+words.About(x, 9))
	}
	if len(values) > most {
		parts = append(parts, "…")
	}
	return strings.Join(parts, ", ")
}
