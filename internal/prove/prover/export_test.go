package prover

// TaskTime lets tests make Work hand back what is left after one step.
var TaskTime = &taskTime

// SketchAtOnce makes every proof use sketches from its start, until the function that it returns is called.
func SketchAtOnce() (restore func()) {
	inputs, after, weights := minSketchedInputs, sketchAfter, minPlaneWeights
	minSketchedInputs, sketchAfter, minPlaneWeights = 1, -1, 0
	return func() { minSketchedInputs, sketchAfter, minPlaneWeights = inputs, after, weights }
}
