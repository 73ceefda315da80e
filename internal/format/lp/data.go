package lp

// Data is one copy of a program, for a modelling language.
// Its variables are the inputs, the outputs, the program's own, and last any switch.
type Data struct {
	Inputs    int        `json:"inputs"`
	Outputs   int        `json:"outputs"`
	Variables []Variable `json:"variables"`
	Rows      []Row      `json:"rows"`
}

// Variable is a column of a program.
type Variable struct {
	Name   string  `json:"name"`
	Low    float64 `json:"low"`
	High   float64 `json:"high"`
	Binary bool    `json:"binary"`
}

// Row compares the sum of some variables, each times its factor, with a side.
type Row struct {
	Name      string    `json:"name"`
	Variables []int     `json:"variables"`
	Factors   []float64 `json:"factors"`
	Relation  string    `json:"relation"` // "<=", "=" or ">="
	Side      float64   `json:"side"`
}

func (p *program) data() *Data {
	d := &Data{Inputs: p.inputs, Outputs: p.outputs}
	for _, c := range p.columns {
		d.Variables = append(d.Variables, Variable{c.name, c.span.Lo, c.span.Hi, c.binary})
	}
	for _, r := range p.rows {
		out := Row{Name: r.name, Relation: r.relation, Side: r.side}
		for _, e := range r.entries {
			out.Variables, out.Factors = append(out.Variables, e.column), append(out.Factors, e.factor)
		}
		d.Rows = append(d.Rows, out)
	}
	return d
}
