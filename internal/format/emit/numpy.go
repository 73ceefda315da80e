package emit

import (
	"archive/zip"
	"cmp"
	"encoding/binary"
	"fmt"
	"io"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/slant-nn/slant/internal/model/network"
)

// NumPy writes an .npz archive: W0, b0, W1, ... and each layer's activation. An elementwise layer has a diagonal W.
func NumPy(w io.Writer, net *network.Chain) error {
	if err := checkWritten(net.Graph()); err != nil {
		return err
	}
	dense, err := withNeurons(net).Densified()
	if err != nil {
		return err
	}
	archive := zip.NewWriter(w)
	var activations []string
	for i := range dense.Layers {
		layer := &dense.Layers[i]
		shape := fmt.Sprintf("%d, %d", layer.Outputs, layer.Inputs)
		if err := cmp.Or(
			addNumbers(archive, fmt.Sprint("W", i), shape, layer.Weights, net.Precision),
			addNumbers(archive, fmt.Sprint("b", i), fmt.Sprintf("%d,", layer.Outputs), layer.Bias, net.Precision),
		); err != nil {
			return err
		}
		activations = append(activations, layer.Activation.String())
	}
	if err := addTexts(archive, "activations", activations); err != nil {
		return err
	}
	return archive.Close()
}

// withNeurons turns each elementwise layer into a sparse one.
func withNeurons(net *network.Chain) *network.Chain {
	out := &network.Chain{Precision: net.Precision}
	for i := range net.Layers {
		layer := *written(&net.Layers[i], net.Precision)
		if !layer.HasNeurons() {
			diagonal := network.NewSparse(layer.Inputs, layer.Activation)
			for j, weight := range layer.Weights {
				diagonal.AddNeuron([]int{j}, []float64{weight}, layer.Bias[j])
			}
			layer = diagonal
		}
		out.Layers = append(out.Layers, layer)
	}
	return out
}

func addNumbers(archive *zip.Writer, name, shape string, numbers []float64, precision network.Precision) error {
	if precision == network.Float64 {
		return addArray(archive, name, "<f8", shape, numbers)
	}
	single := make([]float32, len(numbers))
	for i, x := range numbers {
		single[i] = float32(x)
	}
	return addArray(archive, name, "<f4", shape, single)
}

// addTexts writes NumPy's own strings, which are padded UTF-32, so that loading them needs no pickle.
func addTexts(archive *zip.Writer, name string, texts []string) error {
	width := 0
	for _, text := range texts {
		width = max(width, utf8.RuneCountInString(text))
	}
	runes := make([]rune, len(texts)*width)
	for i, text := range texts {
		copy(runes[i*width:], []rune(text))
	}
	return addArray(archive, name, fmt.Sprint("<U", width), fmt.Sprintf("%d,", len(texts)), runes)
}

// addArray writes a file in version 1.0 of the .npy format, whose data starts at a multiple of 64 bytes.
func addArray[T float32 | float64 | rune](archive *zip.Writer, name, kind, shape string, data []T) error {
	const magic, alignment = "\x93NUMPY\x01\x00", 64
	header := fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': (%s), }", kind, shape)
	header += strings.Repeat(" ", alignment-1-(len(magic)+2+len(header))%alignment) + "\n"
	earliest := time.Date(1980, 1, 1, 0, 0, 0, 0, time.UTC) // that zip can hold: the same model gives the same bytes
	file, err := archive.CreateHeader(&zip.FileHeader{Name: name + ".npy", Method: zip.Deflate, Modified: earliest})
	if err != nil {
		return err
	}
	start := binary.LittleEndian.AppendUint16([]byte(magic), uint16(len(header)))
	if _, err := file.Write(append(start, header...)); err != nil {
		return err
	}
	return binary.Write(file, binary.LittleEndian, data)
}
