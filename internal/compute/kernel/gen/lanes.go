package main

import (
	"fmt"
	"go/format"
	"strings"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// This file writes package lanes, which proofs rest on. Its comments say what the routines do.

const (
	lanesFolder = "../../prove/linear/lanes/"
	lanesBytes  = 64
	mostParts   = lanesBytes / 16
)

var lanesRoutines = []struct {
	name, parameters string
	body             func(p *precision)
}{
	{"product", "dst, src []Vector, weights []float64, rows, cols []int32, rowStride, colStride int", lanesProduct},
	{"substitute", "dst, src []Vector, lines []Lines, sum *Vector", lanesSubstitute},
	{"addScaled", "dst, src []Vector, factor float64", lanesAddScaled},
}

// addLanes adds the files of the current instruction set.
func addLanes(files map[string][]byte) (err error) {
	startFile()
	table, declarations := fmt.Sprintf("var %s = routines{%[1]q", isa.name), ""
	for _, r := range lanesRoutines {
		symbol := r.name + strings.ToUpper(isa.name)
		table += ", " + symbol
		declarations += fmt.Sprintf("\nfunc %s(%s)\n", symbol, r.parameters)
		asm.Function(symbol)
		asm.Attributes(attr.NOSPLIT)
		asm.SignatureExpr("func(" + strings.NewReplacer("Vector", "byte", "Lines", "byte").Replace(r.parameters) + ")")
		r.body(precisions()[1])
		leave()
	}
	name := lanesFolder + isa.file()
	if files[name+".s"], err = finishFile("lanes"); err != nil {
		return err
	}
	files[name+".go"], err = format.Source([]byte(isa.goHeader("lanes") + "\n" + table + "}\n" + declarations))
	return err
}

// inParts calls do with the offset of each register that a lanes.Vector fills.
func inParts(do func(part, offset int)) {
	for part := range lanesBytes / isa.vectorBytes {
		do(part, part*isa.vectorBytes)
	}
}

// lanesProduct works on tiles of rows that fill eight registers, or 16 of NEON's.
// A short tile does its last row several times over.
func lanesProduct(p *precision) {
	tile := max(4, 8*isa.vectorBytes/lanesBytes)
	first, nextTile, nextColumn := asm.GP64(), newLabel("tile"), newLabel("column")
	asm.XORQ(first, first)
	place(nextTile)
	eachRow := func(do func(r int, row reg.Register)) {
		last := asm.Load(asm.Param("rows").Len(), asm.GP64())
		asm.DECQ(last)
		for r := range tile {
			row := asm.GP64()
			asm.LEAQ(mem{Base: first, Disp: r}, row)
			asm.CMPQ(row, last)
			asm.CMOVQGT(last, row)
			do(r, row)
		}
	}
	toDst := func(row reg.Register) {
		asm.SHLQ(operand.U8(6), row)
		asm.ADDQ(inFrame("dst"), row)
	}
	sums, weights := make([][mostParts]reg.VecVirtual, tile), make([]reg.Register, tile)
	eachRow(func(r int, row reg.Register) {
		weights[r] = argument("rows")
		asm.MOVLQSX(mem{Base: weights[r], Index: row, Scale: 4}, weights[r])
		asm.IMULQ(inFrame("rowStride"), weights[r])
		asm.SHLQ(operand.U8(3), weights[r])
		asm.ADDQ(inFrame("weights"), weights[r])
		toDst(row)
		inParts(func(part, offset int) { sums[r][part] = loadVector(mem{Base: row, Disp: offset}) })
	})
	src, cols, left, column := argument("src"), argument("cols"), asm.Load(asm.Param("cols").Len(), asm.GP64()), asm.GP64()
	place(nextColumn)
	asm.MOVLQSX(mem{Base: cols}, column)
	asm.IMULQ(inFrame("colStride"), column)
	var values [mostParts]reg.VecVirtual
	inParts(func(part, offset int) { values[part] = loadVector(mem{Base: src, Disp: offset}) })
	for r := range tile {
		weight := p.factor(mem{Base: weights[r], Index: column, Scale: 8})
		inParts(func(part, _ int) { p.addMultiple(values[part], weight, sums[r][part]) })
	}
	asm.ADDQ(immediate(4), cols)
	asm.ADDQ(immediate(lanesBytes), src)
	asm.DECQ(left)
	asm.JNZ(nextColumn)
	eachRow(func(r int, row reg.Register) {
		toDst(row)
		inParts(func(part, offset int) { p.move(sums[r][part], mem{Base: row, Disp: offset}) })
	})
	asm.ADDQ(immediate(tile), first)
	asm.CMPQ(first, asm.Load(asm.Param("rows").Len(), asm.GP64()))
	asm.JL(nextTile)
}

// lanesSubstitute parts each number into its positive and negative sides, of which one is zero.
func lanesSubstitute(p *precision) {
	dst, src, lines, sum, zero := argument("dst"), argument("src"), argument("lines"), argument("sum"), zeroVector()
	var sums [mostParts][2]reg.VecVirtual
	inParts(func(part, offset int) {
		sums[part] = [2]reg.VecVirtual{loadVector(mem{Base: sum, Disp: offset}), zeroVector()}
	})
	repeat(count(), 1, func() {
		var numbers [4]reg.VecVirtual
		for i := range numbers {
			numbers[i] = p.spread(mem{Base: lines, Disp: 8 * i})
		}
		inParts(func(part, offset int) {
			positive, negative := newVector(), loadVector(mem{Base: src, Disp: offset})
			p.max(negative, zero, positive) // in this order, both pass a NaN on
			p.min(negative, zero, negative)
			p.fma231(numbers[1], positive, sums[part][0])
			p.fma231(numbers[3], negative, sums[part][1])
			p.mul(numbers[0], positive, positive)
			p.fma231(numbers[2], negative, positive)
			p.move(positive, mem{Base: dst, Disp: offset})
		})
		asm.ADDQ(immediate(lanesBytes), dst)
		asm.ADDQ(immediate(lanesBytes), src)
		asm.ADDQ(immediate(32), lines)
	})
	inParts(func(part, offset int) {
		p.add(sums[part][1], sums[part][0], sums[part][0])
		p.move(sums[part][0], mem{Base: sum, Disp: offset})
	})
}

func lanesAddScaled(p *precision) {
	dst, src, factor := argument("dst"), argument("src"), p.spread(inFrame("factor"))
	repeat(count(), 1, func() {
		inParts(func(_, offset int) {
			sum := loadVector(mem{Base: dst, Disp: offset})
			p.fma231(mem{Base: src, Disp: offset}, factor, sum)
			p.move(sum, mem{Base: dst, Disp: offset})
		})
		asm.ADDQ(immediate(lanesBytes), dst)
		asm.ADDQ(immediate(lanesBytes), src)
	})
}
