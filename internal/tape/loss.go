package tape

import (
	"math"

	"github.com/slant-nn/slant/internal/backprop"
	"github.com/slant-nn/slant/internal/kernel"
)

// Each loss returns a sum over the columns, and adds its derivatives to the gradient of y at once.
// Targets are laid out like y. Weights has a number for each column, 0 to leave it out; nil means all 1.

// SquaredError sums the columns' mean squared errors.
func (t *Tape[T]) SquaredError(y Value[T], targets, weights []T) float64 {
	sum := 0.0
	for row := range y.Rows {
		for col := range y.Cols {
			if weight, i := weightOf(weights, col, y.Rows), row*y.Cols+col; weight != 0 {
				miss := y.Data[i] - targets[i]
				sum += float64(weight) * float64(miss) * float64(miss)
				if y.Grad != nil {
					y.Grad[i] += 2 * weight * miss
				}
			}
		}
	}
	return sum
}

// BitLoss sums the columns' mean cross-entropies, where each entry is the logit of a bit.
func (t *Tape[T]) BitLoss(y Value[T], targets, weights []T) float64 {
	defer t.Release(t.Mark())
	// With the odds of the less likely value, nothing overflows.
	odds := t.Scratch(len(y.Data))
	for i, z := range y.Data {
		odds[i] = min(z, -z)
	}
	kernel.Exp(odds)
	sum := 0.0
	for col := range y.Cols {
		weight := weightOf(weights, col, y.Rows)
		if weight == 0 {
			continue
		}
		loss, product := 0.0, 1.0 // each factor is at most 2, so many can share one logarithm
		for i := col; i < len(odds); i += y.Cols {
			z, unlikely := y.Data[i], odds[i]/(1+odds[i])
			loss += float64(max(z, 0) - z*targets[i])
			if product *= 1 + float64(odds[i]); product > 1e200 {
				loss, product = loss+math.Log(product), 1
			}
			if y.Grad != nil && z > 0 {
				y.Grad[i] += weight * (1 - targets[i] - unlikely)
			} else if y.Grad != nil {
				y.Grad[i] += weight * (unlikely - targets[i])
			}
		}
		sum += float64(weight) * (loss + math.Log(product))
	}
	return sum
}

func weightOf[T kernel.Float](weights []T, col, rows int) T {
	if weights == nil {
		return 1 / T(rows)
	}
	return weights[col] / T(rows)
}

// CrossEntropy sums minus the logarithms of the right classes' probabilities, by the softmax
// of each column. Labels has the right row for each column.
func (t *Tape[T]) CrossEntropy(y Value[T], labels []T) float64 {
	defer t.Release(t.Mark())
	delta := t.Scratch(len(y.Data))
	sum := backprop.SoftmaxLoss(delta, y.Data, labels, 1)
	kernel.AddScaled(y.Grad, delta, 1)
	return sum
}
