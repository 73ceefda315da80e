package slant

import (
	"context"
	"io"

	"github.com/slant-nn/slant/internal/files"
)

// ExportOptions shape generated code.
type ExportOptions struct {
	Name    string // of the function
	Package string // of a Go file
	Clamp   bool   // hold the inputs inside the domain
}

// Export writes the network in the format that an extension such as ".c" names.
func (n *Network) Export(_ context.Context, w io.Writer, extension string, _ ExportOptions) (Report, error) {
	return n.Describe(), files.Write(w, extension, n.model)
}
