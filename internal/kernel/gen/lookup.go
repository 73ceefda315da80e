package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func lookupKernel() {
	kernel("lookup", "vectors int, dst, src, binades, buckets, zooms, lines *byte",
		"is Lookup.Eval on whole vectors.", lookup)
}

// The layouts of kernel.grid and kernel.zoom.
const (
	gridBase  = 0
	gridShift = 4
	gridBytes = 8
	zoomLow   = 8
	zoomHigh  = 16
	zoomBytes = 24
)

// finder finds the line of one key at a time in general registers, which is quicker than gathers.
type finder struct {
	*precision
	binades, buckets, lines reg.Register
	detours                 []func() // code for crowded buckets, placed after the loop
}

func lookup(p *precision) {
	vectors, dst, src := argument("vectors"), argument("dst"), argument("src")
	f := finder{precision: p, binades: argument("binades"), buckets: argument("buckets"), lines: argument("lines")}
	keys, zero, half := asm.AllocLocal(vectorBytes), zeroVector(), p.lanes/2
	repeat(vectors, 1, func() {
		x := loadVector(mem{Base: src})
		asm.VMOVUPS(orderedKeys(p, x, zero), keys)
		// A line is four numbers: a key, the anchor, the value and the slope.
		var front, back []reg.VecVirtual
		for i := range half {
			low, high := f.find(keys.Offset(i*p.size)), f.find(keys.Offset((half+i)*p.size))
			front = append(front, loadHalves(low, high))
			if half == 2 {
				back = append(back, loadHalves(low.Offset(halfBytes), high.Offset(halfBytes)))
			}
		}
		fields := transposeHalves(p, front)
		if half == 2 {
			fields = append(fields, transposeHalves(p, back)...)
		}
		p.sub(fields[1], x, x)
		p.fma213(fields[2], fields[3], x)
		asm.VMOVUPS(x, mem{Base: dst})
		asm.ADDQ(immediate(vectorBytes), src)
		asm.ADDQ(immediate(vectorBytes), dst)
	})
	end := newLabel("end")
	asm.JMP(end)
	for _, detour := range f.detours {
		detour()
	}
	place(end)
}

// orderedKeys is kernel.orderedKey on each lane.
func orderedKeys(p *precision, x, zero reg.VecVirtual) reg.VecVirtual {
	keys, flip := asm.YMM(), asm.YMM()
	p.add(zero, x, keys)
	choose(p, asm.VPCMPGTD, asm.VPCMPGTQ)(keys, zero, flip)
	asm.VPOR(p.signBit(), flip, flip)
	asm.VPXOR(flip, keys, keys)
	return keys
}

// find returns the address of the line for a key, as Lookup.evalGo finds it.
func (f *finder) find(keyAt mem) mem {
	key, binade, line, next := asm.GP64(), asm.GP64(), asm.GP64(), asm.GP64()
	sizedKey := choose(f.precision, key.As32(), key.As64())
	choose(f.precision, asm.MOVL, asm.MOVQ)(keyAt, sizedKey)
	asm.MOVQ(key, binade)
	asm.SHRQ(choose[operand.U8](f.precision, 23, 52), binade)
	crowded, found, lineShift := newLabel("crowded"), newLabel("found"), choose[operand.U8](f.precision, 4, 5)
	f.readBucket(mem{Base: f.binades, Index: binade, Scale: gridBytes}, key, line)
	asm.SHLQ(lineShift, line)
	asm.JS(crowded)
	place(found)
	at := mem{Base: f.lines, Index: line, Scale: 1}
	asm.LEAQ(mem{Base: line, Disp: 4 * f.size}, next)
	choose(f.precision, asm.CMPL, asm.CMPQ)(sizedKey, at)
	asm.CMOVQHI(next, line)

	f.detours = append(f.detours, func() {
		place(crowded)
		zoom, clamped := argument("zooms"), clone(key)
		asm.SARQ(lineShift, line)
		asm.NOTQ(line)
		skipRows(zoom, line, zoomBytes)
		low, high := mem{Base: zoom, Disp: zoomLow}, mem{Base: zoom, Disp: zoomHigh}
		asm.CMPQ(clamped, low)
		asm.CMOVQCS(low, clamped)
		asm.CMPQ(clamped, high)
		asm.CMOVQHI(high, clamped)
		f.readBucket(mem{Base: zoom}, clamped, line)
		asm.SHLQ(lineShift, line)
		asm.JS(crowded)
		asm.JMP(found)
	})
	return at
}

func (f *finder) readBucket(grid mem, key, entry reg.Register) {
	bucket := asm.GP64()
	asm.MOVL(grid.Offset(gridShift), bucket.As32())
	asm.SHRXQ(bucket, key, bucket)
	asm.ADDL(grid.Offset(gridBase), bucket.As32())
	asm.MOVLQSX(mem{Base: f.buckets, Index: bucket, Scale: 4}, entry)
}
