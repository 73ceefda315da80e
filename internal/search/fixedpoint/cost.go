package fixedpoint

import (
	"math/bits"

	"github.com/slant-nn/slant/internal/model/integer"
)

// mostInstructions is what an output may take of each input, unless more of them save a third of the bytes.
const mostInstructions = 120

// Price is what a search makes least: the bytes, raised for a program that is slow.
func Price(p *integer.Program) float64 {
	bytes, instructions := Cost(p)
	if allowed := mostInstructions * len(p.Inputs) * len(p.Outputs); instructions > allowed {
		return float64(bytes) * (1.25 + 0.25*float64(instructions)/float64(allowed))
	}
	return float64(bytes) + float64(instructions)/16
}

// Cost estimates the bytes of code and data on a Cortex-M0, and the instructions of one call.
func Cost(p *integer.Program) (bytes, instructions int) {
	code, multipliesWide := 2+len(p.Outputs), false // in instructions of two bytes
	for _, op := range p.Ops {
		own, wide := 1, op.Wide || op.Code != integer.Constant && op.Code != integer.Load && p.Ops[op.A].Wide
		switch op.Code {
		case integer.Load:
			own, bytes = 8, bytes+4
		case integer.Constant:
			if own = 0; op.N < -255 || op.N > 255 {
				own, bytes = 1, bytes+3
			}
		case integer.Abs, integer.Min, integer.Max, integer.Select:
			own = 3
		case integer.LowBits:
			own = 2
		case integer.Read:
			own, bytes = 3, bytes+2
		case integer.Find:
			own, instructions = 13, instructions+10*(bits.Len(uint(len(p.Tables[op.N])-1))-1)
		}
		switch {
		case wide && op.Code == integer.Multiply:
			own, instructions, multipliesWide = 6, instructions+40, true
		case wide:
			own *= 6
		}
		code += own
	}
	if multipliesWide {
		bytes += 80
	}
	return bytes + 2*code + p.DataBytes(), instructions + code
}
