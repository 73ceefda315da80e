package formula

// Rows evaluates a formula of any number of inputs at each row of inputs, which come one after another.
func (p *Plain) Rows(values, rows []float64) {
	if len(values) == 0 {
		return
	}
	scratch, inputs := p.columns(), len(rows)/len(values)
	defer p.scratch.Put(scratch)
	columns := *scratch
	for start := 0; start < len(values); start += plainBlock {
		n := min(plainBlock, len(values)-start)
		for i := range p.steps {
			step, out := &p.steps[i], columns[i].values[:n]
			if step.op == opInput {
				for j := range out {
					out[j] = rows[(start+j)*inputs+step.a]
				}
			} else if step.op != opConstant {
				step.evaluate(out, columns[step.a].values[:n], columns[step.b].values[:n], columns[step.c].values[:n])
			}
		}
		copy(values[start:start+n], columns[len(columns)-1].values[:])
	}
}
