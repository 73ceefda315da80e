package prover

// TaskTime lets tests make Work hand back what is left after one step.
var TaskTime = &taskTime

// SketchAtOnce makes every proof use sketches from its start, until the function that it returns is called.
func SketchAtOnce() (restore func()) {
	inputs, after := minSketchedInputs, sketchAfter
	minSketchedInputs, sketchAfter = 1, -1
	return func() { minSketchedInputs, sketchAfter = inputs, after }
}
