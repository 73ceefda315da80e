package lstm

import (
	"context"
	"math/rand/v2"

	"github.com/slant-nn/slant/internal/sequence"
	"github.com/slant-nn/slant/internal/tape"
	"github.com/slant-nn/slant/internal/teach"
)

// Fit trains a network on a set that has passed its Check.
func Fit(ctx context.Context, set *sequence.Set, options teach.Options) (sequence.Fitted, error) {
	scaling, err := sequence.NewScaling(set)
	if err != nil {
		return sequence.Fitted{}, err
	}
	if options.Hidden == nil {
		options.Hidden = []int{16}
	}
	shape, random := NewShape(set.Widths, options.Hidden), rand.New(rand.NewPCG(options.Seed, 0))
	params := make([]float32, shape.Size)
	for _, l := range shape.layers {
		tape.Randomize(params, l.sums.Weights, 1, random)
	}
	loss := sequence.Loss(set, &scaling, 1<<14, func() sequence.Machine[float32] { return NewMachine[float32](shape) })
	plan := teach.Plan{Train: set.Taught(), Epochs: 100, Batch: 16, Rate: 0.01, Clip: 1}
	result := teach.New(options, teach.Problem{Layout: shape.Layout, Loss: loss, Shard: 16}).Start(params, plan).Finish(ctx)
	return sequence.Fitted{Model: shape.model(result.Params, &scaling, options.Precision), Result: result, Train: plan.Train}, nil
}
