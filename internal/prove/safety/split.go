package safety

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/slant-nn/slant/internal/base/parallel"
	"github.com/slant-nn/slant/internal/prove/prover"
)

// bySplitting works on any task and any network, by Taylor models.
func (v *Verifier) bySplitting(ctx context.Context, job task) ending {
	const briefCells, climbedRegions = 400, 16
	// Only a point that beats all before it is worth a replay.
	record, idle := math.Inf(-1), 0
	ends := func(r *Region, at []float64) bool {
		margin := v.margin(r)(at, v.net.Apply(at))
		if idle++; margin > record {
			at = v.Climb(ctx, r.Box, at, v.margin(r))
			record = max(margin, v.margin(r)(at, v.net.Apply(at)))
		} else if margin < 0 && idle%cellsPerRound > 0 {
			return false
		}
		return job.ends(at)
	}
	for i := range job.regions[:min(len(job.regions), climbedRegions)] {
		if r := &job.regions[i]; ends(r, v.Climb(ctx, r.Box, nil, v.margin(r))) {
			return ending{}
		}
	}
	influence := v.influence(ctx, job.regions)
	variables := v.inputs
	if variables > prover.MaxBoxInputs {
		variables = 0
	}
	const maxThreadNumbers, numbersPerUnit = 1 << 24, 2048
	threads := min(parallel.Threads(v.Threads), 1+maxThreadNumbers/numbersPerUnit/slices.Max(v.net.Shape()))
	c := &cover{urgency: func(c *cell) float64 { return c.bounds[0] + 0x1p-1074 }}
	c.newBounder = func() func(*cell) {
		g := v.newGauge(ctx, variables, v.Arithmetic)
		return func(c *cell) {
			g.enter(c.box)
			if c.bounds[0] = g.deepest(c.region.Cases); c.bounds[0] < 0 {
				return
			}
			c.choose(func(i int) float64 { return influence[i] * c.width(i) })
			for i, side := range c.box {
				share := 0.5
				if i < len(g.peak) {
					share += g.peak[i] / 2
				}
				c.seen = append(c.seen, c.region.Box[i].Nearest(side.Along(share), v.net.Precision))
			}
		}
	}
	// Taylor models do best on few inputs. The more there are, the greater the linear bounds' share of the work.
	const fewInputs, headStart = 4, 4 * cellsPerRound
	planes := sync.OnceValue(func() *tangents { return v.newTangents(job) })
	for cells := c.start(ctx, job.regions, 1, threads); len(c.open) > 0; cells = c.round(ctx) {
		if job.progress != nil {
			job.progress(c.done)
		}
		if ctx.Err() != nil || job.brief && c.visited > briefCells || c.settled[0] >= 0 && c.visited > 64*briefCells ||
			slices.ContainsFunc(cells, func(c *cell) bool { return c.seen != nil && ends(c.region, c.seen) }) {
			break
		}
		if !job.brief && (v.inputs > fewInputs || c.visited > headStart) {
			if end, over := planes().advance(ctx, (c.visited+headStart)*min(v.inputs*v.inputs*v.inputs, 4096), ends); over {
				return end
			}
		}
	}
	return ending{excluded: c.bounds()[0] < 0, share: min(c.done, 1)}
}

// influence estimates how much each input matters, from samples of the outputs, and from the conditions that read it.
func (v *Verifier) influence(ctx context.Context, regions []Region) []float64 {
	const samples, least = 16, 1.0 / 256
	influence, random := make([]float64, v.inputs), rand.New(rand.NewPCG(1, 2))
	for n := 0; n < samples && len(regions) > 0 && v.inputs*samples <= 2048; n++ {
		box, x := regions[n%len(regions)].Box, make([]float64, v.inputs)
		for i, side := range box {
			x[i] = side.Inner.Along(random.Float64())
		}
		before := v.net.Apply(x)
		for i := 0; i < len(box) && ctx.Err() == nil; i++ {
			x[i] = box[i].Inner.Along(random.Float64())
			after := v.net.Apply(x)
			for k := 0; k < len(after) && allFinite(before) && allFinite(after); k++ {
				influence[i] += math.Abs(after[k] - before[k])
			}
			before = after
		}
	}
	most := slices.Max(influence)
	for i := range influence {
		if influence[i] /= most; !(influence[i] >= least) {
			influence[i] = least
		}
	}
	read := map[int]bool{}
	anyCondition(regions, func(c *Condition) bool {
		for _, term := range c.Inputs {
			read[term.Index] = true
		}
		if c.Formula != nil {
			for _, input := range c.Formula.Uses() {
				read[input] = true
			}
		}
		return false
	})
	for i := range influence {
		if read[i] {
			influence[i] = max(influence[i], 0.5)
		}
	}
	return influence
}
