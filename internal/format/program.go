package format

import "github.com/slant-nn/slant/internal/format/lp"

// The formulations of an LP file.
const (
	Incremental = lp.Incremental
	Epigraph    = lp.Epigraph
)

// ErrNotConvex refuses an epigraph.
var ErrNotConvex = lp.ErrNotConvex

// Program is the format of LP files.
func Program() Format {
	f, _ := Of(".lp")
	return f
}

// Rows is an LP file as data.
type Rows = lp.Data

func (o *Options) forProgram() lp.Options {
	return lp.Options{
		Tolerance: o.SolverTolerance, DropWhere: o.DropWhere, Formulation: o.Formulation, Copies: o.Copies, Switch: o.Switch,
	}
}
