package search

import (
	"context"

	"github.com/slant-nn/slant/internal/network"
	"github.com/slant-nn/slant/internal/prove"
)

// Auto picks the search that suits a problem and an activation.
func Auto(ctx context.Context, problem *prove.Problem, options Options) (*Outcome, error) {
	if len(problem.Box) == 1 && problem.Where == nil && options.Activation == network.ReLU && problem.Norm == 0 {
		return Optimal(ctx, problem.Targets(), options)
	}
	return Shallow(ctx, problem, options)
}
