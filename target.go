package slant

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/slant-nn/slant/internal/formula"
	"github.com/slant-nn/slant/internal/interval"
	"github.com/slant-nn/slant/internal/model"
	"github.com/slant-nn/slant/internal/prove"
	"github.com/slant-nn/slant/internal/words"
)

// Range is one side of a box: an input's name, and its ends as constant formulas such as "-pi" or "0.1".
type Range struct {
	Name string `json:"name"`
	Low  string `json:"low"`
	High string `json:"high"`
}

// On returns the range between two numbers, each read as the decimal that it prints as.
func On(name string, low, high float64) Range {
	return Range{name, words.Exact(low), words.Exact(high)}
}

// Target is a function on a box.
type Target struct {
	Formulas []string // one for each output

	// Func may stand in for Formulas in [Compile]. It can only be sampled, so the verdict is [Fitted]:
	// the report has the worst error seen, and no bound. It is called from one goroutine.
	Func func(inputs []float64) float64

	Domain []Range // one for each input, in order
}

// Formula returns the target of one formula.
func Formula(text string, domain ...Range) Target {
	return Target{Formulas: []string{text}, Domain: domain}
}

// problem is a target that has been read.
type problem struct {
	ranges   []Range
	domain   prove.Domain
	formulas []*formula.Formula
	targets  []prove.Target
}

// readProblem reads a target and proves that it is defined, and records it in the report.
func readProblem(ctx context.Context, target Target, report *Report) (*problem, error) {
	p, err := readDomain(target.Domain)
	if err != nil {
		return nil, err
	}
	if len(target.Formulas) == 0 {
		return nil, errors.New("there is no formula")
	}
	for i, text := range target.Formulas {
		f, err := readFormula(text, p.ranges[0].Name)
		if err != nil {
			if _, inText := errors.AsType[*formula.SyntaxError](err); inText && len(target.Formulas) > 1 {
				err = fmt.Errorf("formula %d, %w", i+1, err)
			}
			return nil, err
		}
		p.formulas, report.Formulas = append(p.formulas, f), append(report.Formulas, f.String())
	}
	report.Scope, report.Domain = model.ScopeDomain, p.ranges

	given := p.domain
	for _, f := range p.formulas {
		if p.domain, err = prove.Define(ctx, f, p.domain); err != nil {
			return nil, p.explainUndefined(err, f, report)
		}
	}
	if p.domain != given {
		report.Notes = append(report.Notes, fmt.Sprintf("the range was rounded inward, to %s:%s, since the formula is undefined just outside",
			words.Exact(p.domain.Outer.Lo), words.Exact(p.domain.Outer.Hi)))
	}
	for _, f := range p.formulas {
		p.targets = append(p.targets, prove.FormulaTarget(f, p.domain))
	}
	return p, nil
}

// readFormula returns the formula that its own printed form gives, since that form is what a claim saves.
func readFormula(text string, inputs ...string) (*formula.Formula, error) {
	f, err := formula.Parse(text, inputs...)
	if err != nil || f.String() == text {
		return f, err
	}
	return formula.Parse(f.String(), inputs...)
}

func readDomain(ranges []Range) (*problem, error) {
	switch {
	case len(ranges) == 0:
		return nil, errors.New("the input needs a range, such as --on x=0:1")
	case len(ranges) > 1:
		return nil, fmt.Errorf("there are %d ranges, and this version proves formulas of one input only", len(ranges))
	}
	domain, err := ranges[0].read()
	return &problem{ranges: []Range{ranges[0]}, domain: domain}, err
}

func (r Range) read() (prove.Domain, error) {
	var ends [2]interval.Interval
	for i, text := range []string{r.Low, r.High} {
		var err error
		if ends[i], err = formula.Constant(text); err != nil {
			return prove.Domain{}, fmt.Errorf("the %s end of %s: %w", [2]string{"low", "high"}[i], r.Name, err)
		}
	}
	domain := prove.Between(ends[0], ends[1])
	switch {
	case ends[0].Lo > ends[1].Hi:
		return domain, fmt.Errorf("the range of %s runs backwards, from %s down to %s: write %[1]s=%[3]s:%[2]s", r.Name, r.Low, r.High)
	case domain.Inner.Lo >= domain.Inner.Hi:
		return domain, fmt.Errorf("the range of %s, from %s to %s, has no width in float64", r.Name, r.Low, r.High)
	case max(ends[0].Width(), ends[1].Width()) > 0x1p-40*domain.Outer.Mag():
		return domain, fmt.Errorf("the ends of %s lose their digits when worked out in float64: give them as numbers", r.Name)
	}
	return domain, nil
}

func (p *problem) savedDomain() []model.Range {
	r := p.ranges[0]
	return []model.Range{{Name: r.Name, Low: r.Low, High: r.High, Proven: [2]float64{p.domain.Outer.Lo, p.domain.Outer.Hi}}}
}

func rangesOf(saved []model.Range) []Range {
	ranges := make([]Range, len(saved))
	for i, r := range saved {
		ranges[i] = Range{r.Name, r.Low, r.High}
	}
	return ranges
}

func outputNames(count int) []string {
	if count == 1 {
		return []string{"out"}
	}
	names := make([]string, count)
	for i := range names {
		names[i] = "out" + strconv.Itoa(i+1)
	}
	return names
}
