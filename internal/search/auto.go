package search

import (
	"context"

	"github.com/slant-nn/slant/internal/prove"
)

// Auto picks the search that suits a problem and an activation.
func Auto(ctx context.Context, problem *prove.Problem, options Options) (*Outcome, error) {
	return Optimal(ctx, problem.Targets(), options)
}
