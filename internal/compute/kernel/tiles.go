package kernel

func productGo[T Float](c, a, b *Matrix[T], f *Fusion[T]) {
	f.start(c)
	if min(c.rows, c.cols) == 1 && a.cols > 0 {
		dotsGo(c, a, b)
	} else {
		tilesGo(c, a, b, f.upper)
	}
	f.finish(c)
}

// tilesGo adds a·b to c in tiles of 2×4, whose sums and operands fit in 16 registers.
func tilesGo[T Float](c, a, b *Matrix[T], upper bool) {
	var buffer [128][4]T
	for p := 0; p < a.cols; p += len(buffer) {
		panel := buffer[:min(len(buffer), a.cols-p)]
		for j := 0; j < c.cols; j += 4 {
			width, rows := min(4, c.cols-j), c.rows
			if upper {
				rows = min(rows, j+width)
			}
			for q := range panel {
				for w := range width {
					panel[q][w] = *b.at(p+q, j+w)
				}
			}
			for i := 0; i < rows; i += 2 {
				below := min(i+1, rows-1)
				top, bottom, step := a.at(i, p), a.at(below, p), a.colStep*SizeOf[T]()
				if width == 4 && below > i {
					tileGo(top, bottom, step, panel, (*[4]T)(c.data[i*c.rowStep+j:]), (*[4]T)(c.data[below*c.rowStep+j:]))
					continue
				}
				var sums [2][4]T
				tileGo(top, bottom, step, panel, &sums[0], &sums[1])
				for r := i; r <= below; r++ {
					row := c.data[r*c.rowStep+j:][:width]
					for w := range row {
						row[w] += sums[r-i][w]
					}
				}
			}
		}
	}
}

// tileGo adds to s and t the products of two rows, whose numbers are step bytes apart, with a panel.
// The compiler keeps a turn's last products until its end, and so spills sums: four steps to a turn are twice as fast as one.
func tileGo[T Float](top, bottom *T, step int, panel [][4]T, s, t *[4]T) {
	s0, s1, s2, s3, t0, t1, t2, t3 := s[0], s[1], s[2], s[3], t[0], t[1], t[2], t[3]
	at := 0
	add := func(b *[4]T) {
		x, y := *advanced(top, at), *advanced(bottom, at)
		at += step
		s0, t0 = s0+x*b[0], t0+y*b[0]
		s1, t1 = s1+x*b[1], t1+y*b[1]
		s2, t2 = s2+x*b[2], t2+y*b[2]
		s3, t3 = s3+x*b[3], t3+y*b[3]
	}
	for ; len(panel) >= 4; panel = panel[4:] {
		add(&panel[0])
		add(&panel[1])
		add(&panel[2])
		add(&panel[3])
	}
	for q := range panel {
		add(&panel[q])
	}
	s[0], s[1], s[2], s[3], t[0], t[1], t[2], t[3] = s0, s1, s2, s3, t0, t1, t2, t3
}

// dotsGo adds a·b to c entry by entry, for a c too thin to fill tiles.
func dotsGo[T Float](c, a, b *Matrix[T]) {
	aStep, bStep := a.colStep*SizeOf[T](), b.rowStep*SizeOf[T]()
	for i := range c.rows {
		for j := range c.cols {
			*c.at(i, j) += dotGo(a.at(i, 0), b.at(0, j), aStep, bStep, a.cols)
		}
	}
}

func dotGo[T Float](x, y *T, xStep, yStep, n int) T {
	var even, odd T
	i, j := 0, 0
	for ; n >= 2; n, i, j = n-2, i+2*xStep, j+2*yStep {
		even += *advanced(x, i) * *advanced(y, j)
		odd += *advanced(x, i+xStep) * *advanced(y, j+yStep)
	}
	if n > 0 {
		even += *advanced(x, i) * *advanced(y, j)
	}
	return even + odd
}
