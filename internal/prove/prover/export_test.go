package prover

// TaskTime lets tests make Work hand back what is left after one step.
var TaskTime = &taskTime
