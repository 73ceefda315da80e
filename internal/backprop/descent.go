package backprop

import (
	"context"
	"math"
	"math/rand/v2"

	"github.com/slant-nn/slant/internal/kernel"
)

// Method is a rule that turns gradients into steps.
type Method uint8

// The methods.
const (
	Adam Method = iota
	RMSprop
	SGD
)

// The defaults of Keras.
const (
	defaultBatch   = 32
	defaultRate    = 1e-3
	defaultSGDRate = 1e-2
	adamBeta1      = 0.9
	adamBeta2      = 0.999
	rmspropRho     = 0.9
	epsilon        = 1e-7
)

// Options configure minibatch descent.
type Options struct {
	Method Method
	Batch  int     // rows per step; zero means 32
	Rate   float64 // zero means 0.001, or 0.01 for SGD
	// Schedule, if not nil, gives the factor on Rate for each step, counted from 0 across epochs.
	Schedule func(step int) float64
	Momentum float64 // SGD only: the share of the last step's direction that is kept
	// L2 adds L2·w to the gradient of each weight w, as a penalty of L2/2·w² would. Biases are spared.
	L2 float64
	// Decay shrinks each weight by rate·Decay of itself per step, apart from the gradient (AdamW). Biases are spared.
	Decay float64
	Seed  uint64 // for the order of the rows
}

// Descent is the state of an optimiser. Batch, Rate, Schedule, L2 and Decay may be changed between epochs.
type Descent[T kernel.Float] struct {
	Options
	model                  *Model[T]
	random                 *rand.Rand
	order                  []int32
	steps                  int
	gradient, mean, square []T
	forWeights, forBiases  kernel.Update[T]
	update                 func(from, to int)
}

// NewDescent returns an optimiser that has taken no steps. It works in the model's memory.
func NewDescent[T kernel.Float](model *Model[T], options Options) *Descent[T] {
	if options.Batch <= 0 {
		options.Batch = defaultBatch
	}
	if options.Rate == 0 {
		options.Rate = defaultRate
		if options.Method == SGD {
			options.Rate = defaultSGDRate
		}
	}
	d := &Descent[T]{
		Options: options, model: model, random: rand.New(rand.NewPCG(options.Seed, 0)),
		gradient: kernel.Aligned[T](model.size), mean: kernel.Aligned[T](model.size), square: kernel.Aligned[T](model.size),
	}
	d.update = d.updateRange
	return d
}

// Steps counts the steps taken in all epochs.
func (d *Descent[T]) Steps() int { return d.steps }

// Epoch shuffles the rows and takes a step on params for each batch of them; the last may be short.
// It returns the mean of the rows' losses, each as it was before its step, without penalties.
// If ctx ends it returns that error promptly, with params as the last whole step left them.
func (d *Descent[T]) Epoch(ctx context.Context, params []T, data Data[T]) (float64, error) {
	m := d.model
	rows := m.complete(&data)
	d.shuffle(data.Rows, rows)
	m.job = job[T]{ctx: ctx, params: params, gradient: d.gradient, data: data, update: d.update}
	mean := 0.0
	for first := 0; first < rows; first += m.rows {
		m.rows = min(d.Batch, rows-first)
		m.data.Rows = d.order[first : first+m.rows]
		d.prepareStep()
		loss, err := m.run()
		if err != nil {
			return 0, err
		}
		d.steps++
		mean += loss * float64(m.rows) / float64(rows)
	}
	return mean, nil
}

func (d *Descent[T]) shuffle(listed []int32, rows int) {
	if cap(d.order) < rows {
		d.order = make([]int32, rows)
	}
	order := d.order[:rows]
	for i := range order {
		row, j := int32(i), d.random.IntN(i+1)
		if listed != nil {
			row = listed[i]
		}
		order[i] = order[j]
		order[j] = row
	}
}

// prepareStep works out the constants of the next update.
func (d *Descent[T]) prepareStep() {
	rate := d.Rate
	if d.Schedule != nil {
		rate *= d.Schedule(d.steps)
	}
	u := kernel.Update[T]{Rate: T(rate), WeightKeep: 1, MeanGain: 1, Epsilon: epsilon}
	switch d.Method {
	case SGD:
		u.MeanKeep = T(d.Momentum)
	case RMSprop:
		u.SquareKeep, u.SquareGain = rmspropRho, 1-rmspropRho
	case Adam:
		u.MeanKeep, u.MeanGain, u.SquareKeep, u.SquareGain = adamBeta1, 1-adamBeta1, adamBeta2, 1-adamBeta2
		u.Rate = T(rate * math.Sqrt(warmth(adamBeta2, d.steps+1)) / warmth(adamBeta1, d.steps+1))
	}
	d.forBiases = u
	u.L2, u.WeightKeep = T(d.L2), T(1-rate*d.Decay)
	d.forWeights = u
}

// warmth is 1 - keep^steps, the weight that a moving average begun at zero has gathered.
func warmth(keep float64, steps int) float64 { return -math.Expm1(float64(steps) * math.Log(keep)) }

func (d *Descent[T]) updateRange(from, to int) {
	if d.forWeights == d.forBiases {
		d.apply(&d.forBiases, from, to)
		return
	}
	for _, l := range d.model.layers {
		biases := l.offset + l.outputs*l.inputs
		d.apply(&d.forWeights, max(from, l.offset), min(to, biases))
		d.apply(&d.forBiases, max(from, biases), min(to, biases+l.outputs))
	}
}

func (d *Descent[T]) apply(u *kernel.Update[T], from, to int) {
	switch {
	case from >= to:
	case d.Method == SGD:
		u.Descend(d.model.params[from:to], d.gradient[from:to], d.mean[from:to])
	default:
		u.DescendAdaptively(d.model.params[from:to], d.gradient[from:to], d.mean[from:to], d.square[from:to])
	}
}
