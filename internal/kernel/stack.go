package kernel

// Stack is a small matrix for each sample of a batch. An entry is a run of numbers, one for each
// sample, so work on whole stacks fills vectors whatever the matrices' shapes.
//
// In a product, a stack of one row or one column is repeated to fit the others.
// Results below [Tiny] are zero.
type Stack[T Float] struct {
	data              []T
	rows, cols, batch int
	rowStep, colStep  int // 0 where there is one row, or one column
}

// StackOf sees data as rows of cols entries, each of batch numbers. No size may be 0.
func StackOf[T Float](data []T, rows, cols, batch int) Stack[T] {
	if rows < 1 || cols < 1 || batch < 1 {
		panic("kernel: a stack is empty")
	}
	need(data, rows*cols*batch)
	return Stack[T]{data, rows, cols, batch, min(rows-1, 1) * cols * batch, min(cols-1, 1) * batch}
}

// T is the transpose, as a view of the same numbers.
func (s Stack[T]) T() Stack[T] {
	return Stack[T]{s.data, s.cols, s.rows, s.batch, s.colStep, s.rowStep}
}

func (s *Stack[T]) at(i, j int) []T { return s.data[i*s.rowStep+j*s.colStep:][:s.batch] }

func (s *Stack[T]) fits(rows, cols, batch int) bool {
	return (s.rows == rows || s.rows == 1) && (s.cols == cols || s.cols == 1) && s.batch == batch
}

// AddProducts adds scale·a[i,j]·b[i,j] to dst[i,j], for every i and j that any of the three has.
// So a dst of one column gets the sums of rows, and a column times a row is their outer product.
// The operands must not overlap dst.
func AddProducts[T Float](dst, a, b Stack[T], scale T) {
	rows, cols := max(dst.rows, a.rows, b.rows), max(dst.cols, a.cols, b.cols)
	if !dst.fits(rows, cols, dst.batch) || !a.fits(rows, cols, dst.batch) || !b.fits(rows, cols, dst.batch) {
		panic("kernel: the stacks of a product do not fit together")
	}
	if cols == 1 || dst.rows < rows && dst.cols == cols { // the inner loop is to be the long one, or the sum
		dst, a, b, rows, cols = dst.T(), a.T(), b.T(), cols, rows
	}
	if !useAVX2 {
		addProductsGo(&dst, &a, &b, rows, cols, scale)
		return
	}
	size := SizeOf[T]()
	addProductsAVX2(isSingle[T](), dst.batch, address(dst.data), address(a.data), address(b.data), address([]T{scale}), rows, cols,
		dst.rowStep*size, dst.colStep*size, a.rowStep*size, a.colStep*size, b.rowStep*size, b.colStep*size)
}

func addProductsGo[T Float](dst, a, b *Stack[T], rows, cols int, scale T) {
	for i := range rows {
		for j := range cols {
			sum := dst.at(i, j)
			x, y := a.at(i, j)[:len(sum)], b.at(i, j)[:len(sum)]
			for k := range sum {
				sum[k] = flush(sum[k] + scale*x[k]*y[k])
			}
		}
	}
}
