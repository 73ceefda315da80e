package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// tileRows by the widest panel fills three quarters of the registers with sums, and leaves enough for a and b.
const tileRows = 6

// unroll is the depth of one turn of the inner loop.
const unroll = 4

func productKernels() {
	define(routine{
		"panel", "c, a, b, bias, gate *T, panels, vectors, rows, depth, cRow, aRow, aCol, bRow, last int, " +
			"ahead uintptr, aheadRow int, add, relu bool",
		`panel works out some panels of a product, side by side. A row of one is a few vectors,
		of which the last starts at last, and may overlap the one before.
		Unless ahead is 0, each tile prefetches what follows its rows of a, and depth numbers:
		the first tile from ahead, the next from aheadRow further.`,
	}, func(p *precision) { byVectors(func(vectors int) { panel(p, vectors) }) })
	define(routine{
		"pack", "dst, src *T, vectors, rows, dstRow, srcRow, last int", "pack copies the rows of a panel.",
	}, func(*precision) { byVectors(pack) })
	define(routine{"dots", "y, a, x *T, rows, depth, aRow int", "dots adds a·x to y."}, dots)
}

// byVectors writes body for each width of panel, and runs the one that the argument asks for.
func byVectors(body func(vectors int)) {
	end := newLabel("end")
	for vectors := isa.panelVectors; vectors > 1; vectors-- {
		narrower := newLabel("narrower")
		asm.CMPQ(argument("vectors"), immediate(vectors))
		asm.JNE(narrower)
		body(vectors)
		asm.JMP(end)
		place(narrower)
	}
	body(1)
	place(end)
}

// vectorAt is vector j in a row of a panel.
func vectorAt(row, last reg.Register, j, vectors int) mem {
	if j > 0 && j == vectors-1 {
		return mem{Base: row, Index: last, Scale: 1}
	}
	return mem{Base: row, Disp: j * isa.vectorBytes}
}

// rowsAt addresses up to six rows with two pointers and a stride.
type rowsAt struct {
	bases  []reg.Register
	stride reg.Register
	twice  reg.Register // the stride doubled, where an address cannot do that
}

func newRowsAt(first, stride reg.Register, rows int) rowsAt {
	r := rowsAt{[]reg.Register{clone(first)}, stride, nil}
	if isa.isNEON() && rows > 2 {
		r.twice = clone(stride)
		asm.ADDQ(stride, r.twice)
	}
	if rows > 3 {
		fourth := asm.GP64()
		asm.LEAQ(r.row(2), fourth)
		asm.ADDQ(stride, fourth)
		r.bases = append(r.bases, fourth)
	}
	return r
}

func (r rowsAt) row(i int) mem {
	if i%3 == 0 {
		return mem{Base: r.bases[i/3]}
	}
	if i%3 == 2 && r.twice != nil {
		return mem{Base: r.bases[i/3], Index: r.twice, Scale: 1}
	}
	return mem{Base: r.bases[i/3], Index: r.stride, Scale: uint8(i % 3)}
}

func (r rowsAt) advance(by op) {
	for _, base := range r.bases {
		asm.ADDQ(by, base)
	}
}

func skipRows(pointer, stride reg.Register, rows int) {
	distance := asm.GP64()
	asm.IMUL3Q(immediate(rows), stride, distance)
	asm.ADDQ(distance, pointer)
}

// panelWalk is the state of a walk down a panel, tile by tile.
type panelWalk struct {
	*precision
	vectors     int
	a, last     reg.Register
	done, tiles reg.Register // rows and tiles finished
}

// panel takes six rows at a time, but ends on 4+3 or 4+4 in place of 6+1 or 6+2, since short tiles wait on loads.
func panel(p *precision, vectors int) {
	again := newLabel("panel")
	place(again)
	w := panelWalk{p, vectors, argument("a"), argument("last"), asm.GP64(), asm.GP64()}
	asm.XORQ(w.done, w.done)
	asm.XORQ(w.tiles, w.tiles)
	next, end := newLabel("next"), newLabel("end")
	var tiles [tileRows + 1]operand.LabelRef
	for rows := 1; rows <= tileRows; rows++ {
		tiles[rows] = newLabel("tile")
	}
	place(next)
	left := argument("rows")
	asm.SUBQ(w.done, left)
	asm.JZ(end)
	asm.CMPQ(left, immediate(tileRows+2))
	asm.JG(tiles[tileRows])
	asm.CMPQ(left, immediate(tileRows))
	asm.JG(tiles[4])
	for rows := tileRows; rows > 1; rows-- {
		asm.CMPQ(left, immediate(rows))
		asm.JE(tiles[rows])
	}
	for rows := 1; rows <= tileRows; rows++ {
		place(tiles[rows])
		sums := w.start(rows)
		w.multiply(sums)
		w.finish(sums)
		asm.JMP(next)
	}
	place(end)
	panels := argument("panels")
	asm.DECQ(panels)
	unlessZero(panels, func() {
		asm.MOVQ(panels, inFrame("panels"))
		width := immediate(vectors * isa.vectorBytes)
		asm.ADDQ(width, inFrame("b"))
		asm.ADDQ(width, inFrame("c"))
		unlessZero(argument("gate"), func() { asm.ADDQ(width, inFrame("gate")) })
		asm.JMP(again)
	})
}

// tile holds vectors by row.
type tile [][]reg.VecVirtual

func (w *panelWalk) newTile(rows int, vector func() reg.VecVirtual) tile {
	t := make(tile, rows)
	for i := range t {
		for range w.vectors {
			t[i] = append(t[i], vector())
		}
	}
	return t
}

// visit pairs each sum with its place in a matrix laid out like c.
func (w *panelWalk) visit(matrix reg.Register, sums tile, do func(sum reg.VecVirtual, at mem)) {
	stride := argument("cRow")
	offset := clone(stride)
	asm.IMULQ(w.done, offset)
	asm.ADDQ(offset, matrix)
	for i, row := range sums {
		if i > 0 {
			asm.ADDQ(stride, matrix)
		}
		for j, sum := range row {
			do(sum, vectorAt(matrix, w.last, j, w.vectors))
		}
	}
}

func flag(name string) reg.Register {
	r := asm.GP64()
	asm.Load(asm.Param(name), r)
	return r
}

func (w *panelWalk) start(rows int) tile {
	sums, started := w.newTile(rows, newVector), newLabel("started")
	unlessZero(flag("add"), func() {
		w.visit(argument("c"), sums, func(sum reg.VecVirtual, at mem) { asm.VMOVUPS(at, sum) })
		asm.JMP(started)
	})
	bias := argument("bias")
	unlessZero(bias, func() {
		for i, row := range sums {
			for j, sum := range row {
				if j > 0 && isa.isNEON() {
					asm.VMOVAPS(row[0], sum)
				} else {
					w.broadcast(mem{Base: bias, Index: w.done, Scale: uint8(w.size), Disp: i * w.size}, sum)
				}
			}
		}
		asm.JMP(started)
	})
	for _, row := range sums {
		for _, sum := range row {
			clearVector(sum)
		}
	}
	place(started)
	return sums
}

// multiply adds the products to sums. A small tile keeps several sets of sums, because
// eight multiplications must be under way at once to keep the processor busy.
func (w *panelWalk) multiply(sums tile) {
	rows, sets := len(sums), []tile{sums}
	for len(sets) < unroll && 2*len(sets)*rows*w.vectors <= 2*tileRows {
		for range sets {
			sets = append(sets, w.newTile(rows, zeroVector))
		}
	}
	aRow, aCol, b, bRow, depth := argument("aRow"), argument("aCol"), argument("b"), argument("bRow"), argument("depth")
	a := newRowsAt(w.a, aRow, rows)
	step := func(sums tile) {
		var columns []reg.VecVirtual
		for j := range w.vectors {
			columns = append(columns, loadVector(vectorAt(b, w.last, j, w.vectors)))
		}
		for i, row := range sums {
			x := w.factor(a.row(i))
			for j, sum := range row {
				w.addMultiple(columns[j], x, sum)
			}
		}
		a.advance(aCol)
		asm.ADDQ(bRow, b)
	}
	steps := func() {
		for i := range unroll {
			step(sets[i%len(sets)])
		}
	}
	if rows == tileRows || rows == 4 { // 4 are left of the usual 16 or 64
		unlessZero(argument("ahead"), func() { w.repeatPrefetching(depth, aRow, steps) })
	}
	repeat(depth, unroll, steps)
	repeat(depth, 1, func() { step(sums) })
	for _, set := range sets[1:] {
		for i, row := range set {
			for j, part := range row {
				w.add(part, sums[i][j], sums[i][j])
			}
		}
	}
	skipRows(w.a, aRow, rows)
}

// repeatPrefetching spreads the prefetches for later tiles evenly among the steps of this one.
func (w *panelWalk) repeatPrefetching(depth, aRow reg.Register, steps func()) {
	nextA, nextB, stride := clone(w.a), argument("aheadRow"), tileRows*unroll*w.size
	skipRows(nextA, aRow, tileRows)
	asm.IMULQ(w.tiles, nextB)
	asm.ADDQ(argument("ahead"), nextB)
	asm.INCQ(w.tiles)
	repeat(depth, unroll, func() {
		asm.PREFETCHT1(mem{Base: nextB})
		asm.ADDQ(immediate(unroll*w.size), nextB)
		for offset := 0; offset < stride; offset += lineBytes {
			asm.PREFETCHT1(mem{Base: nextA, Disp: offset})
		}
		asm.ADDQ(immediate(stride), nextA)
		steps()
	})
}

func (w *panelWalk) finish(sums tile) {
	zero := zeroVector()
	unlessZero(flag("relu"), func() {
		for _, row := range sums {
			for _, sum := range row {
				w.max(sum, zero, sum) // in this order a NaN survives
			}
		}
	})
	gate := argument("gate")
	unlessZero(gate, func() {
		w.visit(gate, sums, func(sum reg.VecVirtual, at mem) {
			asm.VMOVAPS(w.where(w.test(zero, less, at), sum), sum)
		})
	})
	w.visit(argument("c"), sums, func(sum reg.VecVirtual, at mem) { asm.VMOVUPS(sum, at) })
	asm.ADDQ(immediate(len(sums)), w.done)
}

func pack(vectors int) {
	dst, src, last := argument("dst"), argument("src"), argument("last")
	dstRow, srcRow := argument("dstRow"), argument("srcRow")
	repeat(argument("rows"), 1, func() {
		for j := range vectors {
			asm.VMOVUPS(loadVector(vectorAt(src, last, j, vectors)), vectorAt(dst, last, j, vectors))
		}
		asm.ADDQ(srcRow, src)
		asm.ADDQ(dstRow, dst)
	})
}

func dots(p *precision) {
	y, a, rows, aRow, tail := argument("y"), argument("a"), argument("rows"), argument("aRow"), argument("depth")
	asm.ANDQ(immediate(p.lanes-1), tail)
	mask := p.firstLanes(tail)
	for _, together := range []int{4, 1} {
		repeat(rows, together, func() {
			addTotals(p, y, dotRows(p, newRowsAt(a, aRow, together), together, mask))
			skipRows(a, aRow, together)
			asm.ADDQ(immediate(together*p.size), y)
		})
	}
}

// dotRows returns for each row a vector whose lanes add up to its product with x.
func dotRows(p *precision, a rowsAt, rows int, tail op) []reg.VecVirtual {
	x, depth, sets := argument("x"), argument("depth"), min(4, 8/rows)
	sums := make([]reg.VecVirtual, sets*rows)
	for i := range sums {
		sums[i] = zeroVector()
	}
	for _, vectors := range []int{sets, 1} {
		repeat(depth, vectors*p.lanes, func() {
			for j := range vectors {
				v := loadVector(mem{Base: x, Disp: j * isa.vectorBytes})
				for i := range rows {
					p.fma231(a.row(i).Offset(j*isa.vectorBytes), v, sums[j*rows+i])
				}
			}
			a.advance(immediate(vectors * isa.vectorBytes))
			asm.ADDQ(immediate(vectors*isa.vectorBytes), x)
		})
	}
	unlessZero(depth, func() {
		v := p.loadPart(mem{Base: x}, tail)
		for i := range rows {
			p.fma231(p.loadPart(a.row(i), tail), v, sums[i])
		}
	})
	for i := rows; i < len(sums); i++ {
		p.add(sums[i], sums[i%rows], sums[i%rows])
	}
	return sums[:rows]
}

// addTotals adds the lanes of each of one or four vectors to the numbers at y.
func addTotals(p *precision, y reg.Register, sums []reg.VecVirtual) {
	for i := range sums {
		sums[i] = p.foldTo32Bytes(sums[i])
	}
	perHalf, short := segmentBytes/p.size, asm.YMM
	if isa.vectorBytes == segmentBytes {
		short = asm.XMM
	}
	for first := 0; first < len(sums); first += perHalf {
		total, at := short(), mem{Base: y, Disp: first * p.size}
		sum := func(i int) op { return sums[(first+i)%len(sums)] }
		p.addPairs(sum(1), sum(0), total)
		if perHalf == 4 {
			others := short()
			p.addPairs(sum(3), sum(2), others)
			p.addPairs(others, total, total)
		}
		high := total
		if isa.vectorBytes > segmentBytes {
			high = asm.XMM()
			asm.VEXTRACTF128(operand.U8(1), total, high)
			p.add(total.AsX(), high, high)
		}
		add, store := p.add, asm.VMOVUPS
		if len(sums) == 1 {
			add, store = choose(p, asm.VADDSS, asm.VADDSD), choose(p, asm.VMOVSS, asm.VMOVSD)
		}
		add(at, high, high)
		store(high, at)
	}
}
