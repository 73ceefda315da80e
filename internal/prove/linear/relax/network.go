// Package relax bounds a network by putting each activation between two lines, and substituting those backward
// (CROWN: Zhang and others, 2018). It is trusted, and its results are true whatever slopes or weights it is advised.
//
// A network is a list of units. The first are its inputs. Each other has a sum z of earlier values, and the value σ(z).
// A run of the network gives every unit a sum that is within the unit's slack of the exact sum of the values in that run.
// The slack holds the model's rounding, and this package's own: see [Bounder.measure].
package relax

import (
	"github.com/slant-nn/slant/internal/model/arithmetic"
	"github.com/slant-nn/slant/internal/model/network"
	"github.com/slant-nn/slant/internal/model/piecewise"
	"github.com/slant-nn/slant/internal/prove/linear/lanes"
)

// Network is immutable.
type Network struct {
	Stages    []Stage // the first is the inputs, and the last the outputs
	Units     int
	Precision network.Precision
	Rounds    bool  // the model's own rounding is covered
	Layers    []int // for each node of the graph, the stage that has its sums

	arithmetic *arithmetic.Arithmetic
	tables     []*piecewise.Line // of a network that may be looked up
	own        float64           // four times the relative error of the longest sum that this package takes
}

// Stage is some units with one activation, which read only earlier stages.
type Stage struct {
	First, Width int // among all units
	Bias         []float64
	Activation   network.Activation

	links     []link
	biasDoubt []float64 // how far each true bias may be from Bias; nil for exact ones
	rounding  rounding  // nil for none
	run       *arithmetic.Layer
	stands    network.Activation // the piecewise-linear one that its sums spell out, of the stage of its first link
}

// rounding bounds what a run adds to a unit's exact sum. It is infinite if the run may overflow.
type rounding func(b *Bounder, unit int, in inflow) float64

// inflow is what a unit reads, on a piece.
type inflow struct {
	terms   float64 // Σ|weight·value| + |bias|, rounded to nearest
	zeros   int     // values that are exactly 0
	carried float64 // see arithmetic.Layer
}

// link is the weights from an earlier stage: a full row for each unit, or else a list of terms for each.
type link struct {
	from  int
	dense []float64
	terms [][]term
}

// term has a true weight that is within doubt of weight.
type term struct {
	source        int32
	weight, doubt float64
}

// Inputs is how many the network takes.
func (n *Network) Inputs() int { return n.Stages[0].Width }

// Last is the stage of the outputs.
func (n *Network) Last() *Stage { return &n.Stages[len(n.Stages)-1] }

// Frame holds a vector for each live unit, and applies the weights between them.
type Frame struct {
	Live    [][]int32        // by stage, in rising order
	Vectors [][]lanes.Vector // by stage, for each live unit
	Work    int              // about how many operations on vectors it has done

	net    *Network
	places []int32 // of each unit among the live ones of its stage, wherever that list agrees
}

// Frame returns one in which every unit is live.
func (n *Network) Frame() *Frame {
	f := &Frame{net: n, places: make([]int32, n.Units)}
	all, vectors := make([]int32, n.Units), make([]lanes.Vector, n.Units)
	for s := range n.Stages {
		stage := &n.Stages[s]
		live := all[stage.First:][:stage.Width:stage.Width]
		for j := range live {
			live[j] = int32(j)
		}
		f.Live, f.Vectors = append(f.Live, nil), append(f.Vectors, vectors[stage.First:][:stage.Width:stage.Width])
		f.Revive(s, live)
	}
	return f
}

// Revive makes these the live units of a stage.
func (f *Frame) Revive(stage int, live []int32) {
	f.Live[stage] = append(f.Live[stage][:0], live...)
	f.Vectors[stage] = f.Vectors[stage][:len(live)]
	places := f.places[f.net.Stages[stage].First:]
	for k, j := range live {
		places[j] = int32(k)
	}
}

// Vector returns that of a unit, or nil if it is not live.
func (f *Frame) Vector(stage int, unit int32) *lanes.Vector {
	if k := f.places[f.net.Stages[stage].First+int(unit)]; int(k) < len(f.Live[stage]) && f.Live[stage][k] == unit {
		return &f.Vectors[stage][k]
	}
	return nil
}

// Clear zeroes the vectors of the stages before one.
func (f *Frame) Clear(end int) {
	for _, vectors := range f.Vectors[:end] {
		clear(vectors)
	}
}

// Pull takes factors of some sums of a stage, and adds what they make the factors of the live values that it reads.
func (f *Frame) Pull(stage int, units []int32, factors []lanes.Vector) {
	links := f.net.Stages[stage].links
	for i := range links {
		l := &links[i]
		if l.dense != nil {
			lanes.Product(f.Vectors[l.from], factors, l.dense, f.Live[l.from], units, 1, f.net.Stages[l.from].Width)
			f.Work += (len(f.Live[l.from]) + 8) * (len(units) + 4)
			continue
		}
		for k, j := range units {
			for _, t := range l.terms[j] {
				if to := f.Vector(l.from, t.source); to != nil {
					addScaled(to, &factors[k], t.weight)
				}
			}
			f.Work += 16 * len(l.terms[j])
		}
	}
}

// Push adds to the vector of each live unit of a stage the weighted sum of the live vectors that it reads.
func (f *Frame) Push(stage int) {
	links, units, sums := f.net.Stages[stage].links, f.Live[stage], f.Vectors[stage]
	for i := range links {
		l := &links[i]
		if l.dense != nil {
			lanes.Product(sums, f.Vectors[l.from], l.dense, units, f.Live[l.from], f.net.Stages[l.from].Width, 1)
			f.Work += (len(f.Live[l.from]) + 4) * (len(units) + 8)
			continue
		}
		for k, j := range units {
			for _, t := range l.terms[j] {
				if from := f.Vector(l.from, t.source); from != nil {
					addScaled(&sums[k], from, t.weight)
				}
			}
			f.Work += 16 * len(l.terms[j])
		}
	}
}

func addScaled(to, from *lanes.Vector, weight float64) {
	for lane := range to {
		to[lane] += weight * from[lane]
	}
}
