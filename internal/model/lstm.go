package model

// An LSTM has a cell for each output. Its weights are four blocks, one for each gate, of a row for each cell.
// A row applies to the step's inputs, and then to the outputs of the step before.

const gates = 4

// Cells counts those of an LSTM, or of a DNC's controller.
func (s *Stage) Cells() int { return len(s.Bias) / gates }

func (s *Stage) validateLSTM() error {
	return fits(s.Weights, s.Bias, gates*s.Outputs, s.Inputs+s.Outputs)
}
