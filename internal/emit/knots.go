package emit

import (
	"io"

	"github.com/slant-nn/slant/internal/brokenline"
	"github.com/slant-nn/slant/internal/table"
)

// Knots writes CSV: a header with the names of the input and the outputs, then a row for each knot.
func Knots(w io.Writer, knots *brokenline.Knots, names []string) error {
	out := table.NewWriter(w)
	out.Texts(names...)
	out.EndRow()
	for i, x := range knots.X {
		out.Numbers(x)
		for _, y := range knots.Y {
			out.Numbers(y[i])
		}
		out.EndRow()
	}
	return out.Flush()
}
