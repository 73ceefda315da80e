package slant_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/slant-nn/slant"
)

func TestLoadTakesGzippedONNX(t *testing.T) {
	path := filepath.Join(t.TempDir(), "net.onnx")
	net, _, err := slant.Compile(t.Context(), slant.Formula("x^2", slant.On("x", 0, 1)), slant.CompileOptions{Tolerance: 0.1})
	if err != nil || net.Save(path) != nil {
		t.Fatal(err)
	}
	var packed bytes.Buffer
	plain, unread := os.ReadFile(path)
	packer := gzip.NewWriter(&packed)
	_, err = packer.Write(plain)
	if err := errors.Join(unread, err, packer.Close(), os.WriteFile(path+".gz", packed.Bytes(), 0o666)); err != nil {
		t.Fatal(err)
	}
	if loaded, err := slant.Load(path + ".gz"); err != nil || loaded.Describe().Bound != net.Describe().Bound {
		t.Errorf("it gives %v", err)
	}
}
