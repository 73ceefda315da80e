//go:build arm64 && !noasm

package kernel

// instructionSets has the fastest first. Go runs on no arm64 processor without NEON.
var instructionSets = [...]instructionSet{{"neon", true, &neonSingle, &neonDouble}, plainGo}
