package multivariate

import (
	"math"
	"math/bits"
	"slices"

	"github.com/slant-nn/slant/internal/compute/kernel"
	"github.com/slant-nn/slant/internal/compute/vector"
)

// tour sums the normal equations of a ReLU layer without forming their rows. Each entry is a sum of sⱼ·sₖ·m over the
// points, where s are the units' slopes and m is a weighted product of two coordinates. On a path from each point to a
// near one, few slopes change. So summing by parts leaves a term only where the path crosses a crease, and the work
// for a point grows as the units, where a Gram matrix takes their square.
type tour struct {
	order, cells, ends []int32
	stride, width      int // coordinates and units, each with one more for a bias
	pairs              int // of coordinates

	across                []float64 // the hidden weights, transposed
	points, slopes, words []float64 // of a chunk; the words hold the slopes as bits
	powers                [wordBits]float64
	on, pinned            []uint64 // the units that are, where the path is
	crossings             int
	state                 []float64 // the slopes where the path is
	plane                 []float64 // the output there, as an affine function
	moments, pulls        []float64 // so far: of each pair of coordinates, and of each with the residual

	// For each unit, the crossings that wait to be summed: the moments and the state at each.
	waiting         []int
	factors, states []float64
	halves          []float64 // for each unit, pair and other unit, what the first one's crossings add
	gradient        []float64 // for each unit and coordinate
	gram            []float64
}

const (
	tourUnits  = 10 // below this, rows are as fast
	mostWaited = 12
	wordBits   = 52 // that a float64 sums exactly
)

// route orders the points by the cells of a grid, row after row and turning at each end.
func (t *tour) route(points []float64, inputs int) {
	count := len(points) / (inputs + 1)
	side := max(int(math.Pow(float64(count)/2, 1/float64(inputs))), 1)
	cells, last := 1, 2*side // finer along the rows, since the order within a cell is any
	for range inputs - 1 {
		cells *= side
	}
	t.cells, t.order = t.cells[:0], slices.Grow(t.order[:0], count)[:count]
	t.ends = slices.Grow(t.ends[:0], cells*last+1)[:cells*last+1]
	clear(t.ends)
	for i := range count {
		cell := 0
		for k, u := range points[i*(inputs+1):][:inputs] {
			parts := side
			if k == inputs-1 {
				parts = last
			}
			u *= float64(1 - 2*(cell&1))
			cell = cell*parts + min(max(int((u+1)/2*float64(parts)), 0), parts-1)
		}
		t.cells = append(t.cells, int32(cell))
		t.ends[cell+1]++
	}
	for cell := range cells * last {
		t.ends[cell+1] += t.ends[cell]
	}
	for i, cell := range t.cells {
		t.order[t.ends[cell]] = int32(i)
		t.ends[cell]++
	}
}

func zeros(buffer []float64, n int) []float64 {
	buffer = vector.Resized(buffer, n)
	clear(buffer)
	return buffer
}

func (t *tour) reset(l *layer) {
	t.stride, t.width = l.inputs+1, l.units()+1
	t.pairs = t.stride * (t.stride + 1) / 2
	t.points, t.slopes = vector.Resized(t.points, chunk*t.stride), vector.Resized(t.slopes, chunk*t.width)
	words := (t.width + wordBits - 1) / wordBits
	t.words, t.crossings = vector.Resized(t.words, words*chunk), 0
	t.on, t.pinned = make([]uint64, words), make([]uint64, words)
	for bit := range t.powers {
		t.powers[bit] = float64(uint64(1) << bit)
	}
	t.state, t.plane = zeros(t.state, t.width), zeros(t.plane, t.stride)
	t.moments, t.pulls = zeros(t.moments, t.pairs), zeros(t.pulls, t.stride)
	t.waiting = append(t.waiting[:0], make([]int, t.width)...)
	t.factors = vector.Resized(t.factors, t.width*mostWaited*t.pairs)
	t.states = vector.Resized(t.states, t.width*mostWaited*t.width)
	t.halves, t.gradient = zeros(t.halves, t.width*t.pairs*t.width), zeros(t.gradient, t.width*t.stride)
	// The output's bias is the weight of a last unit, which is 1 everywhere.
	t.across = zeros(t.across, t.stride*t.width)
	for j := range l.units() {
		for k, weight := range l.unit(j) {
			t.across[k*t.width+j] = weight
		}
	}
	t.across[len(t.across)-1] = 1
}

// equations is evaluator.gram for weights that all move, but for the residual's own square.
func (t *tour) equations(l *layer, output int, eq *equations) []float64 {
	t.reset(l)
	t.route(eq.points, l.inputs)
	stride, width, weights := t.stride, t.width, l.row(output)
	// The cells are done with, so they now tell each point's first pin.
	clear(t.cells)
	for i, p := range slices.Backward(eq.pins) {
		t.cells[p.sample] = int32(i + 1)
	}
	for part := range slices.Chunk(t.order, chunk) {
		t.classify(part, eq.points)
		for row, i := range part {
			for word, before := range t.on {
				// Weights that are not numbers give any bits.
				t.on[word] = uint64(int64(t.words[word*len(part)+row])) & (1<<min(wordBits, width-word*wordBits) - 1)
				// A unit that was pinned changes, whichever side it is on.
				for changed := t.on[word] ^ before | t.pinned[word]; changed != 0; changed &= changed - 1 {
					bit := bits.TrailingZeros64(changed)
					t.cross(word*wordBits+bit, float64(t.on[word]>>bit&1), weights)
				}
				t.pinned[word] = 0
			}
			for p := int(t.cells[i]) - 1; p >= 0 && p < len(eq.pins) && eq.pins[p].sample == int(i); p++ {
				j := eq.pins[p].unit
				t.cross(j, eq.pins[p].slope, weights)
				t.pinned[j/wordBits] |= 1 << (j % wordBits)
			}
			t.add(t.points[row*stride:][:stride], eq.roots[i]*eq.roots[i], eq.wanted[i])
		}
	}
	for j := range width {
		t.cross(j, 0, weights)
		t.flush(j)
	}
	return t.assemble(weights)
}

// classify gathers some points, and finds the units that are on at each. A product with powers of two packs the bits.
func (t *tour) classify(part []int32, points []float64) {
	for row, i := range part {
		for k, u := range points[int(i)*t.stride:][:t.stride] {
			t.points[row*t.stride+k] = u
		}
	}
	count := len(part)
	kernel.Mul(kernel.View(t.slopes, t.width, count), kernel.View(t.across, t.stride, t.width).T(),
		kernel.View(t.points, count, t.stride).T())
	kernel.Step(t.slopes[:t.width*count])
	for word := range t.on {
		units := min(wordBits, t.width-word*wordBits)
		kernel.Mul(kernel.View(t.words[word*count:], 1, count), kernel.View(t.powers[:], 1, units),
			kernel.View(t.slopes[word*wordBits*count:], units, count))
	}
}

// add takes a point into the running sums.
func (t *tour) add(point []float64, weight, wanted float64) {
	plane, pulls, moments, residual := t.plane[:len(point)], t.pulls[:len(point)], t.moments, -wanted
	for k, u := range point {
		residual += plane[k] * u
	}
	pair := 0
	for k, u := range point {
		u *= weight
		pulls[k] += u * residual
		for _, v := range point[:k+1] {
			moments[pair] += u * v
			pair++
		}
	}
}

// cross gives unit j a new slope.
func (t *tour) cross(j int, slope float64, weights []float64) {
	t.crossings++
	fall, slot := t.state[j]-slope, j*mostWaited+t.waiting[j]
	t.state[j] = slope + fall/2 // so that the two halves of its own square make the whole
	copy(t.states[slot*t.width:], t.state)
	t.state[j] = slope
	factors, gradient := t.factors[slot*t.pairs:][:len(t.moments)], t.gradient[j*t.stride:][:len(t.pulls)]
	for pair, moment := range t.moments {
		factors[pair] = fall * moment
	}
	for k, pull := range t.pulls {
		gradient[k] += fall * pull
		t.plane[k] -= fall * weights[j] * t.across[k*t.width+j]
	}
	if t.waiting[j]++; t.waiting[j] == mostWaited {
		t.flush(j)
	}
}

func (t *tour) flush(j int) {
	if count := t.waiting[j]; count > 0 {
		kernel.MulAdd(kernel.View(t.halves[j*t.pairs*t.width:], t.pairs, t.width),
			kernel.View(t.factors[j*mostWaited*t.pairs:], count, t.pairs).T(),
			kernel.View(t.states[j*mostWaited*t.width:], count, t.width))
	}
	t.waiting[j] = 0
}

// assemble lays the sums out. A unit's value is its slope times its weights' product with the point,
// so the entries of the output weights follow from those of the hidden ones.
func (t *tour) assemble(weights []float64) []float64 {
	stride, width, pairs := t.stride, t.width, t.pairs
	hidden := (width - 1) * stride
	size := hidden + width + 1
	t.gram = vector.Resized(t.gram, size*size)
	mixed := t.states[:width]
	for j := range width {
		halves := t.halves[j*pairs*width:][:pairs*width]
		for pair := range pairs {
			row := halves[pair*width:][:width]
			for k := j; k < width; k++ {
				mirror := &t.halves[(k*pairs+pair)*width+j]
				row[k] += *mirror
				*mirror = row[k]
			}
		}
		own := t.gram[(hidden+j)*size+hidden:][:width+1]
		clear(own)
		for a := range stride {
			clear(mixed)
			for b := range stride {
				sums := halves[(max(a, b)*(max(a, b)+1)/2+min(a, b))*width:][:width]
				for k, weight := range t.across[b*width:][:width] {
					mixed[k] += sums[k] * weight
				}
				for k := j; k < width-1; k++ {
					t.gram[(j*stride+a)*size+k*stride+b] = weights[j] * weights[k] * sums[k]
				}
			}
			kernel.AddScaled(own[:width], mixed, t.across[a*width+j])
			own[width] += t.across[a*width+j] * t.gradient[j*stride+a]
			if j < width-1 {
				row := t.gram[(j*stride+a)*size+hidden:][:width+1]
				row[copy(row, mixed)] = t.gradient[j*stride+a]
				kernel.Affine(row, weights[j], 0)
			}
		}
		// Differences of running sums round by a share of the whole, however few points the unit is on at.
		own[j] += 100 * ridgeShare * t.moments[pairs-1]
	}
	return t.gram
}
