package prove

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/slant-nn/slant/internal/base/fault"
	"github.com/slant-nn/slant/internal/base/words"
	"github.com/slant-nn/slant/internal/formula/interval"
	"github.com/slant-nn/slant/internal/model"
	"github.com/slant-nn/slant/internal/model/arithmetic"
	"github.com/slant-nn/slant/internal/model/network"
	"github.com/slant-nn/slant/internal/model/piecewise"
	"github.com/slant-nn/slant/internal/prove/prover"
)

// Confirm proves a model's claim afresh, with every figure that it states, for one way to evaluate the network.
func Confirm(ctx context.Context, m *model.Model, evaluation string, options Options) (Finding, error) {
	claim := m.Claim
	options.Arithmetic = arithmetic.Floating
	if claim.Scope == model.ScopeBits {
		return verifyLogic(ctx, m, nil, options)
	}
	spec := claim.Spec
	spec.Evaluation = evaluation
	found, err := verify(ctx, m, spec, options)
	if err != nil {
		return found, err
	}
	proof := found.Proof
	found.Proof, err = nil, cmp.Or(confirmRanges(claim, proof), confirmShapeRounding(claim, proof))
	if err == nil && proof.claim.Bound > claim.Bound {
		err = confirmBound(ctx, m, proof, &found, options)
	}
	within, byBounds := piecesTolerances(claim, proof.problem, found.Results)
	if err == nil && claim.Pieces+claim.PiecesLowerBound > 0 {
		err = confirmPieces(ctx, claim, proof, within, options)
	}
	if err != nil {
		return found, err
	}
	switch proof.claim.Pieces = claim.Pieces; {
	case !byBounds:
		proof.claim.PiecesLowerBound = claim.PiecesLowerBound
	case proof.claim.Bound <= claim.Bound && proof.claim.Evaluation == claim.Evaluation: // the count needs its own bound
		proof.claim.Bound, proof.claim.PiecesLowerBound = claim.Bound, claim.PiecesLowerBound
	}
	found.Proof = proof
	return found, nil
}

func confirmRanges(claim *model.Claim, proof *Proof) error {
	for i, saved := range claim.Domain {
		if r := proof.claim.Domain[i]; saved.Proven[0] < r.Proven[0] || saved.Proven[1] > r.Proven[1] {
			return fmt.Errorf("the claim calls %s proven from %v to %v, which is more than its range of %s to %s",
				r.Name, saved.Proven[0], saved.Proven[1], r.Low, r.High)
		}
	}
	return nil
}

// confirmShapeRounding holds the saved figure to the proof's own, which replaces it.
func confirmShapeRounding(claim *model.Claim, proof *Proof) error {
	// Any proof's figure covers a lookup, but one for a lookup says nothing of a sum.
	covered := claim.Evaluation == "" || proof.claim.Evaluation == claim.Evaluation
	if proven := proof.claim.ShapeRounding; covered && proven > shapeMargin*claim.ShapeRounding {
		return fault.Unknown.Errorf("the claim says that its shape holds but for %s, and only %s is proven",
			words.AtMost(claim.ShapeRounding, 2), words.AtMost(proven, 2))
	}
	return nil
}

// confirmBound narrows a proof's bound to the saved one.
func confirmBound(ctx context.Context, m *model.Model, proof *Proof, found *Finding, options Options) error {
	claim, saved := m.Claim, words.AtMost(m.Claim.Bound, 6)
	// A proof by parts gives one bound, whatever its aim.
	if claim.Bound > prover.Join(found.Results).Worst.Error && proof.claim.Parts == nil {
		spec := proof.claim.Spec
		spec.Tolerance, spec.Relative, spec.Side = []float64{interval.Next(claim.Bound)}, 0, ""
		spec.Shape = model.Shape{} // it is proven already
		tighter, err := verify(ctx, m, spec, options)
		if err == nil || fault.KindOf(err) == fault.Refuted {
			found.Results = tighter.Results
		}
		if err == nil {
			proof.claim.Bound, proof.claim.Rounding = tighter.Proof.claim.Bound, tighter.Proof.claim.Rounding
			return nil
		}
	}
	switch worst := prover.Join(found.Results).Worst.Error; {
	case claim.Bound < worst:
		return fault.Refuted.Errorf("the tolerance holds, but the error reaches %s, which is above the saved bound of %s",
			words.AtLeast(worst, 6), saved)
	case proof.claim.Bound <= claimable(claim.Bound, proof.claim.Rounding):
		// Another version of the prover splits the domain another way.
		found.Notes = append(found.Notes,
			fault.Textf("this bound replaces the saved one of %s, which was not quite reached", saved))
		return nil
	case ctx.Err() != nil:
		return Stopped(ctx, "proving the saved bound", "")
	}
	return fault.Unknown.Errorf("the tolerance holds, but the saved bound of %s could not be proven: the best is %s",
		saved, words.AtMost(proof.claim.Bound, 6))
}

// piecesTolerances returns those that a claim's least count of pieces is about. Where none was given
// they are the outputs' bounds, and the saved tolerances are those with the margin of claimable.
func piecesTolerances(claim *model.Claim, p *Problem, results []prover.Result) (within []prover.Tolerance, byBounds bool) {
	within, margin := p.Tolerances(), slices.Max(claim.Tolerance)-claimable(claim.Bound, 0)
	roundsAsMuch := func(r prover.Result) bool { return r.Rounding >= margin }
	if claim.OfTable() || claim.Relative != 0 || margin < 0 || !slices.ContainsFunc(results, roundsAsMuch) {
		return within, false
	}
	for i, r := range results {
		// Only the largest bound is saved. The others are worked back, with room for another proof's rounding.
		if within[i].Absolute = claim.Bound; len(results) > 1 {
			within[i].Absolute = min(claim.Bound, max((claim.Tolerance[i]-r.Rounding/2)/1.01, r.Worst.Error))
		}
	}
	return within, true
}

func confirmPieces(ctx context.Context, claim *model.Claim, proof *Proof, within []prover.Tolerance, options Options) error {
	p, least := proof.problem, 0
	counted, most := p.piecesOf(proof.net)
	if p.hasPieces() && claim.Pieces <= most {
		least = p.fewestPieces(within, options.FindBends(ctx, p, slices.Clone(within), most), options.Threads)
	}
	switch {
	case least < claim.PiecesLowerBound && ctx.Err() != nil:
		return Stopped(ctx, "proving the least number of pieces", "")
	case claim.Pieces > most || claim.Pieces < max(least, counted):
		return fmt.Errorf("the tolerance holds, but the network cannot have the %s that its claim counts",
			words.Count(claim.Pieces, "piece"))
	case least < claim.PiecesLowerBound:
		return fmt.Errorf("the tolerance holds, but the claim says that it takes at least %s, and only %d are proven",
			words.Count(claim.PiecesLowerBound, "piece"), least)
	}
	return nil
}

// piecesOf brackets the pieces of a network's outputs, since rounding may leave some at the ends or merge others.
func (p *Problem) piecesOf(of network.Net) (least, most int) {
	net, err := of.Chain()
	if err != nil {
		return 0, 0
	}
	lines, isPiecewise := piecewise.All(net)
	if !isPiecewise && net.Units() > 0 {
		return 0, 0
	}
	whole := p.geometry.Box[0].Inner
	margin := 4 * net.Precision.Roundoff() * whole.Mag()
	inside := interval.Interval{Lo: whole.Lo + margin, Hi: max(whole.Hi-margin, whole.Lo+margin)}
	for _, line := range lines {
		least += 1 + len(line.Knots(inside))
	}
	return least, net.Outputs() + net.Units()
}
