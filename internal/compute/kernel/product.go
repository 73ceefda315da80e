package kernel

// Fusion is work that a product does on each entry while it is still in a register.
type Fusion[T Float] struct {
	Add  bool // the sum starts from the entry's old value
	Bias []T  // otherwise, if not nil, the sums of row i start from Bias[i]
	ReLU bool // a negative result becomes zero
	// Gate, if not nil, is laid out like the result, which becomes zero wherever Gate is not positive.
	Gate []T

	upper bool // entries below the diagonal are not wanted, and may be spoiled
}

// Mul sets c to a·b. See [Product].
func Mul[T Float](c, a, b Matrix[T]) { Product(c, a, b, Fusion[T]{}) }

// MulAdd adds a·b to c. See [Product].
func MulAdd[T Float](c, a, b Matrix[T]) { Product(c, a, b, Fusion[T]{Add: true}) }

// Gram adds aᵀ·a to the upper triangle of c, in half the time of a product.
// It leaves the entries below the diagonal undefined.
func Gram[T Float](c, a Matrix[T]) { Product(c, a.T(), a, Fusion[T]{Add: true, upper: true}) }

// Product sets c to a·b, with the work that f asks for. The shapes are free, and
// a and b may be transposed views; c may not, and must overlap neither.
// Each entry is the sum of its own products and its starting value in some order, fused or not.
func Product[T Float](c, a, b Matrix[T], f Fusion[T]) {
	if a.rows != c.rows || b.cols != c.cols || a.cols != b.rows || !c.rowsContiguous() {
		panic("kernel: the matrices of a product do not fit together")
	}
	if c.rows == 0 || c.cols == 0 {
		return
	}
	if f.Bias != nil && len(f.Bias) < c.rows || f.Gate != nil && len(f.Gate) < (c.rows-1)*c.rowStep+c.cols {
		panic("kernel: the bias or the gate of a product is too short")
	}
	if active[T]().panel != nil && a.cols > 0 {
		productInVectors(&c, &a, &b, &f)
	} else {
		productGo(&c, &a, &b, &f)
	}
}

// start gives each entry of c the value that its sum starts from.
func (f *Fusion[T]) start(c *Matrix[T]) {
	if f.Add {
		return
	}
	if c.cols == 1 && c.colsContiguous() {
		clear(c.data[copy(c.data[:c.rows], f.Bias):c.rows])
		return
	}
	for i := range c.rows {
		var bias T
		if f.Bias != nil {
			bias = f.Bias[i]
		}
		row := c.row(i)
		for j := range row {
			row[j] = bias
		}
	}
}

// finish applies the ReLU and the gate.
func (f *Fusion[T]) finish(c *Matrix[T]) {
	if !f.ReLU && f.Gate == nil {
		return
	}
	if c.rowStep == c.cols { // as one long row
		c = &Matrix[T]{c.data, 1, c.rows * c.cols, 0, 1}
	}
	for i := range c.rows {
		row := c.row(i)
		if f.ReLU {
			ReLU(row)
		}
		if f.Gate != nil {
			for j, gate := range f.Gate[i*c.rowStep:][:len(row)] {
				var kept uint64 // as an integer, it is chosen without a branch
				if all := bitsOf(&row[j]); gate > 0 {
					kept = all
				}
				setBits(&row[j], kept)
			}
		}
	}
}

// PanelColumns is the width that products work in. They are fastest when the result's columns are a multiple of it.
func PanelColumns[T Float]() int { return active[T]().panelColumns() }

func (r *routines[T]) panelColumns() int { return r.panelVectors * r.lanes }

// LeastColumns is the narrowest result whose rows fill vectors. Narrower products are much slower.
func LeastColumns[T Float]() int { return 32 / SizeOf[T]() }
