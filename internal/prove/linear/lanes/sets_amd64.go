//go:build amd64 && !noasm

package lanes

import "golang.org/x/sys/cpu"

// supported lists the instruction sets that the processor has, with the fastest first.
func supported() (sets []routines) {
	if cpu.X86.HasAVX2 && cpu.X86.HasFMA {
		if cpu.X86.HasAVX512F && cpu.X86.HasAVX512DQ {
			sets = append(sets, avx512)
		}
		sets = append(sets, avx2)
	}
	return append(sets, plainGo)
}
