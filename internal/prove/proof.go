package prove

import (
	"context"
	"errors"
	"math"
	"reflect"
	"slices"

	"github.com/slant-nn/slant/internal/base/fault"
	"github.com/slant-nn/slant/internal/formula/interval"
	"github.com/slant-nn/slant/internal/model"
	"github.com/slant-nn/slant/internal/model/arithmetic"
	"github.com/slant-nn/slant/internal/model/network"
	"github.com/slant-nn/slant/internal/model/piecewise"
	"github.com/slant-nn/slant/internal/prove/prover"
)

// Proof is evidence that a network meets a Spec. It is the only source of a claim, of the verdict "proved",
// and of a bound in a file. A nil Proof proves nothing.
type Proof struct {
	net   network.Net
	claim model.Claim

	// What the least number of pieces would be about: each output's tolerance or, where none was given, its bound.
	problem *Problem
	within  []prover.Tolerance

	unclaimed bool // it is of a property, or waives rounding, so it has a verdict and nothing for a file
}

func (p *Proof) holds() bool { return p != nil && p.net != nil }

// Verdict is "proved", or "" for no proof.
func (p *Proof) Verdict() string {
	if p.holds() || p != nil && p.unclaimed {
		return "proved"
	}
	return ""
}

// Claim returns what has been proven, or nil.
func (p *Proof) Claim() *model.Claim {
	if !p.holds() {
		return nil
	}
	claim := p.claim
	claim.Spec = claim.Clone()
	return &claim
}

// Sign returns a copy of a model whose claim is the proof's, or none. No model reaches a file but through it.
func (p *Proof) Sign(m *model.Model) (*model.Model, error) {
	signed := *m
	if signed.Claim = p.Claim(); p.holds() && !reflect.DeepEqual(p.net.Graph(), m.Network) {
		return nil, errors.New("a fault in Slant: the proof is of another network")
	}
	return &signed, signed.Validate()
}

// Finding is what the provers found of a network, whatever the verdict.
type Finding struct {
	Spec    Spec
	Results []prover.Result // one for each output; for a table, one for all
	Proof   *Proof          // nil unless the network meets the Spec
	Notes   []fault.Text

	Misshapen error // why there is no Proof, if it is only the shape that is not proven
}

// Unproven is the Finding of no network.
func (p *Problem) Unproven() Finding { return Finding{Spec: p.Spec(), Notes: slices.Clone(p.notes)} }

// Try bounds the error of a valid network. The provers work toward the aims, a tolerance for each output:
// the problem's own, or zero values for a bracket, or whatever a search hopes for.
func (p *Problem) Try(ctx context.Context, net network.Net, aims []prover.Tolerance, limits prover.Options) (Finding, error) {
	dense, err := net.Graph().Densified()
	if inputs := len(p.geometry.Box); err == nil && inputs > prover.MaxBoxInputs && !p.spec.OfTable() {
		err = fault.Errorf("it has %d inputs, and the limit is %d", inputs, prover.MaxBoxInputs)
	}
	if err != nil {
		return p.Unproven(), fault.Unknown.Errorf(
			"no saved parts prove this, and the model is too large to prove by splitting boxes: %w", err)
	}
	if err := p.fits(net); err != nil {
		return p.Unproven(), err
	}
	// A sparse network is summed, though its dense form may be a table.
	limits.Arithmetic = p.arithmeticOf(net)
	var results []prover.Result
	switch p.spec.Scope {
	case model.ScopeLine:
		results = append(results, prover.Line(ctx, dense, p.spec.Rows, aims, limits))
	case model.ScopeRows:
		results = append(results, prover.Rows(ctx, dense, p.spec.Rows, aims, limits))
	default:
		results = p.geometry.Prove(ctx, dense, aims, p.delegating(net.Graph(), limits))
	}
	return p.conclude(ctx, net, nil, aims, results, limits), nil
}

// TryParts is Try for a deep network in the max norm, by the certificate of how it follows the formulas.
// An error says why the certificate shows nothing.
func (p *Problem) TryParts(
	ctx context.Context, net *network.Chain, parts *model.Parts, aims []prover.Tolerance, limits prover.Options,
) (Finding, error) {
	limits.Arithmetic = p.arithmeticOf(net)
	results, err := prover.ByParts(ctx, &p.geometry, net, parts, aims, limits)
	if err != nil {
		return p.Unproven(), err
	}
	return p.conclude(ctx, net, parts, aims, results, limits), nil
}

// arithmeticOf is how the Spec says that a network is run. It replaces whatever a caller's options say.
func (p *Problem) arithmeticOf(net network.Net) arithmetic.Kind {
	if p.waived {
		return arithmetic.Real
	}
	if chain, err := net.Chain(); err == nil && p.spec.Evaluation == model.ByLookup {
		if _, isTable := piecewise.All(chain); isTable {
			return arithmetic.Lookup
		}
	}
	return arithmetic.Floating
}

// conclude makes the Proof, if the results of working toward the aims show that the network meets the Spec.
func (p *Problem) conclude(
	ctx context.Context, net network.Net, parts *model.Parts, aims []prover.Tolerance, results []prover.Result,
	limits prover.Options,
) Finding {
	found, all := p.Unproven(), prover.Join(results)
	if found.Results, found.Spec.Evaluation = results, ""; limits.Arithmetic == arithmetic.Lookup {
		found.Spec.Evaluation = model.ByLookup
	}
	if !(all.Worst.Error <= all.Bound && all.Bound <= math.MaxFloat64) {
		return found
	}
	claim := model.Claim{Spec: found.Spec.Clone(), Parts: parts, Bound: all.Bound, Rounding: all.Rounding}
	within := p.Tolerances()
	for i, asked := range p.tolerances {
		result := results[min(i, len(results)-1)]
		if !meets(asked, aims[i], result) {
			return found
		}
		if !asked.Given() {
			claim.Tolerance = append(claim.Tolerance, claimable(result.Bound, result.Rounding))
			within[i].Absolute = result.Bound
		}
	}
	missed, err := p.proveShape(ctx, net, limits)
	if found.Misshapen = err; err == nil {
		claim.ShapeRounding = shapeMargin * missed
		found.Proof = &Proof{net: net, claim: claim, problem: p, within: within}
	}
	if found.Proof != nil && limits.Arithmetic == arithmetic.Real {
		found.Proof = &Proof{unclaimed: true}
	}
	return found
}

// shapeMargin lets a processor that fuses other operations confirm the rounding that is saved with a shape.
const shapeMargin = 1.25

// meets reports whether a result with a finite bound, from work toward an aim, shows what was asked.
func meets(asked, aim prover.Tolerance, result prover.Result) bool {
	keptAim := aim.Given() && result.Verdict == prover.Proved
	switch {
	case keptAim && aim == asked:
		return true
	case asked.Side != prover.Either:
		return keptAim && aim.Side == asked.Side && !asked.Given()
	}
	return !asked.Given() || result.Bound <= asked.Allowed(1, interval.Interval{}).Lo
}

// claimable is the tolerance to save for a network that was asked for none: its bound, and
// a margin so that a prover that splits the domain another way can confirm it.
func claimable(bound, rounding float64) float64 { return 1.01*bound + rounding/4 }

// Targets returns the curve that each output of a problem of one input is to follow.
func (p *Problem) Targets() []prover.Target {
	if !p.spec.OfTable() {
		return p.geometry.Targets()
	}
	targets := make([]prover.Target, len(p.tolerances))
	for i := range targets {
		targets[i] = prover.JoinRows(p.spec.Rows, 1+len(targets), i).Target()
	}
	return targets
}

// fewestPieces returns the pieces that each output's bends prove to be needed, in all. It is 0 where they prove nothing.
func (p *Problem) fewestPieces(within []prover.Tolerance, bends [][]prover.Bend, threads int) (pieces int) {
	if !p.hasPieces() || len(bends) != len(within) {
		return 0
	}
	for i, target := range p.Targets() {
		pieces += prover.FewestPieces(target, within[i], bends[i], threads)
	}
	return pieces
}

func (p *Problem) hasPieces() bool {
	return len(p.spec.Domain) == 1 && p.spec.Norm == 0 && p.spec.Where == nil && p.spec.Scope != model.ScopeRows
}

// WithPieces adds the count of the network's pieces, and the least count that the bends prove.
func (p *Proof) WithPieces(pieces int, bends [][]prover.Bend, threads int) *Proof {
	counted := *p
	counted.claim.Pieces, counted.claim.PiecesLowerBound = pieces, p.problem.fewestPieces(p.within, bends, threads)
	return &counted
}
