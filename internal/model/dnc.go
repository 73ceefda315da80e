package model

import (
	"errors"
	"fmt"

	"github.com/slant-nn/slant/internal/network"
)

// A DNC's own weights are those of its controller, an LSTM. It gives the controller's outputs, and then what the heads have read.

// MaxSlots limits a memory, whose links grow as the square of its slots.
const MaxSlots = 1024

// Memory is the memory of a DNC, and the layer that turns the controller's outputs into commands for the heads.
type Memory struct {
	Slots, Width, Reads int
	Weights, Bias       []float64 // a row for each bias
}

func (m *Memory) String() string {
	return fmt.Sprintf("memory %d×%d, read heads %d", m.Slots, m.Width, m.Reads)
}

func (s *Stage) validateDNC(precision network.Precision) error {
	m := s.Memory
	if min(m.Slots, m.Width, m.Reads) < 1 || max(m.Slots, m.Width, m.Reads) > MaxSlots {
		return fmt.Errorf("the memory's slots, width and reads must each be from 1 to %d", MaxSlots)
	}
	if want := s.Cells() + m.Reads*m.Width; s.Outputs != want {
		return fmt.Errorf("it has %d outputs, and its cells and reads make %d", s.Outputs, want)
	}
	return errors.Join(
		fits(s.Weights, s.Bias, gates*s.Cells(), s.Inputs+s.Outputs),
		fits(m.Weights, m.Bias, m.Reads*m.Width+3*m.Width+5*m.Reads+3, s.Cells()),
		holds(precision, "memory weight", m.Weights), holds(precision, "memory bias", m.Bias),
	)
}
