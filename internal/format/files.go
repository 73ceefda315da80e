package format

import (
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/slant-nn/slant/internal/base/files"
	"github.com/slant-nn/slant/internal/model"
)

// Load reads a model, or a table of knots with the reader of users' tables, which is in a layer above.
// An error names the file.
func Load(path string, knots KnotReader) (*model.Model, error) {
	format, _ := Of(filepath.Ext(path))
	gzipped := strings.HasSuffix(strings.ToLower(path), ".onnx.gz") // as the verification competition ships them
	if gzipped {
		format, _ = Of(".onnx")
	}
	if format.OneInput && knots != nil {
		format.read = knots.read
	}
	if !format.IsModel() {
		return nil, fmt.Errorf("%s: the name of a model file must end in %s, or in .csv for knots",
			path, Extensions(Format.IsModel))
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, files.Named(path, err)
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.Size() > format.maxBytes {
		return nil, fmt.Errorf("%s: the file is larger than %d MiB, which is the limit", path, format.maxBytes>>20)
	}
	var content io.Reader = file
	if gzipped {
		if content, err = gzip.NewReader(file); err != nil {
			return nil, files.Named(path, err)
		}
	}
	m, err := format.read(content, filepath.Dir(path))
	return m, files.Named(path, err)
}

// CheckPlace finds the likely reasons why Replace would fail.
func CheckPlace(path string) error {
	if err := files.CheckPlace(path); err != nil {
		return err
	}
	format, _ := Of(filepath.Ext(path))
	if existing, _ := os.Stat(path); existing != nil && existing.Size() > 0 && !format.mayReplace(path) {
		return fmt.Errorf("%s: it holds a table other than Slant's %s, perhaps measurements; "+
			"choose another name, or delete it first", path, strings.ToLower(format.Name))
	}
	return nil
}

func (f Format) mayReplace(path string) bool {
	if f.isOurs == nil {
		return true
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	return f.isOurs(file)
}

// Replace writes a file whole or not at all. An error names the file.
func Replace(path string, write func(io.Writer) error) error {
	if err := CheckPlace(path); err != nil {
		return err
	}
	return files.Named(path, files.Replace(path, write))
}
