package slant

import "slices"

// Rows returns the table that the network's claim is about, or nil if it holds none.
// [Fit] with a tolerance saves one, which a .json file keeps.
func (n *Network) Rows() *Table {
	m := n.model
	if m.Claim == nil || len(m.Claim.Rows) == 0 {
		return nil
	}
	table := &Table{InputNames: slices.Clone(m.Inputs), TargetNames: slices.Clone(m.Outputs)}
	for row := range slices.Chunk(m.Claim.Rows, n.Inputs()+n.Outputs()) {
		table.Inputs, table.Targets = append(table.Inputs, row[:n.Inputs()]...), append(table.Targets, row[n.Inputs():]...)
	}
	return table
}
