package onnx

import (
	"errors"
	"fmt"
	"io"
	"math"
	"path"
	"slices"
	"strconv"

	"github.com/slant-nn/slant/internal/model/network"
)

// anyRows stands for a number of rows that the file leaves open. It is a prime above every limit,
// so no fixed size divides it or is mistaken for it, and shapes can be worked out in plain integers.
const anyRows = 1<<31 - 1

// shape is a tensor's sizes.
type shape []int64

// size is the number of elements, or -1 if a size is negative or the product overflows.
func (s shape) size() int64 {
	product := int64(1)
	for _, n := range s {
		if n < 0 || n > 0 && product > math.MaxInt64/n {
			return -1
		}
		product *= n
	}
	return product
}

func (s shape) String() string {
	sizes := make([]string, len(s))
	for i, size := range s {
		switch {
		case size == anyRows:
			sizes[i] = "n"
		case size > 0 && size%anyRows == 0:
			sizes[i] = fmt.Sprint(size/anyRows, "n")
		default:
			sizes[i] = fmt.Sprint(size)
		}
	}
	return fmt.Sprint(sizes)
}

// padded puts ones in front, as broadcasting does.
func (s shape) padded(rank int) shape {
	return append(slices.Repeat(shape{1}, max(rank-len(s), 0)), s...)
}

// tensor is a value in the graph: a constant, or data that depends on the input.
type tensor struct {
	kind  element
	shape shape

	floats   []float64 // of a constant
	integers []int64   // of a constant
	factor   float64   // if not 0, the constant is floats times this: a rounding that only a Scale layer can keep

	role   role
	value  network.Value // of data that has no picks
	picks  []pick        // of data that is not yet a value: one row
	turned *tensor       // the matrix of data that a hidden tensor is the transpose of, if it is
}

type role uint8

const (
	constantRole role = iota
	dataRole
	hiddenRole // it is within an activation, or a Dropout's mask, so no node may read its numbers
)

func (t *tensor) isData() bool { return t != nil && t.role == dataRole }

// reshaped keeps the elements in their order.
func (t *tensor) reshaped(s shape) *tensor {
	result := *t
	result.shape = s
	return &result
}

// storage says how each type of element is kept: in which field and as which wire type, or as raw bytes.
var storage = map[element]struct {
	field number
	kind  wireType
	bytes int
}{
	float32Element: {tensorFloats, fixed32Type, 4},
	float64Element: {tensorDoubles, fixed64Type, 8},
	int32Element:   {tensorInt32s, varintType, 4},
	int64Element:   {tensorInt64s, varintType, 8},
	boolElement:    {tensorInt32s, varintType, 1},
}

func (im *importer) readTensor(m message) (*tensor, error) {
	t := &tensor{kind: element(m.integer(tensorType)), shape: m.axes(tensorDims)}
	stored, known := storage[t.kind]
	if !known {
		return nil, fmt.Errorf("it is of type %v, and Slant reads float32 and float64 networks", t.kind)
	}
	size := t.shape.size()
	if size < 0 {
		return nil, fmt.Errorf("its shape %v is impossible", t.shape)
	}
	if err := im.spend(size); err != nil {
		return nil, err
	}
	count, raw, location := int(size), m.bytes(tensorRaw), m.integer(tensorLocation)
	isRaw, isListed, isExternal := m.has(tensorRaw), m.has(stored.field), location == 1
	if isRaw && isListed || isExternal && (isRaw || isListed) || location != 0 && !isExternal || m.has(tensorSegment) {
		return nil, errors.New("its numbers are not stored in one place")
	}
	if isExternal {
		var err error
		if raw, err = im.readExternal(m.entries(tensorExternal), count*stored.bytes); err != nil {
			return nil, err
		}
	}
	switch t.kind {
	case float32Element:
		t.floats = elements(m, raw, t.kind, count, fromFloat32)
	case float64Element:
		t.floats = elements(m, raw, t.kind, count, math.Float64frombits)
	case int64Element:
		t.integers = elements(m, raw, t.kind, count, signed)
	default:
		t.integers = elements(m, raw, t.kind, count, signed32)
	}
	if len(t.floats)+len(t.integers) != count || len(raw)%stored.bytes != 0 {
		return nil, fmt.Errorf("its numbers do not fill its shape %v", t.shape)
	}
	return t, t.checkFinite()
}

func (t *tensor) checkFinite() error {
	for _, x := range t.floats {
		if math.IsNaN(x) || math.IsInf(x, 0) {
			return fmt.Errorf("it holds %v", x)
		}
	}
	return nil
}

func elements[T int64 | float64](m message, raw []byte, kind element, count int, convert func(uint64) T) []T {
	stored := storage[kind]
	if len(raw) != count*stored.bytes {
		return repeated(m, stored.field, stored.kind, count, convert)
	}
	list := make([]T, count)
	for i := range list {
		var bits uint64
		for j, b := range raw[i*stored.bytes : (i+1)*stored.bytes] {
			bits |= uint64(b) << (8 * j)
		}
		list[i] = convert(bits)
	}
	return list
}

// readExternal reads a tensor that is kept in a file beside the model, as PyTorch does by default.
func (im *importer) readExternal(place map[string]string, length int) ([]byte, error) {
	name := place["location"]
	if im.folder == nil {
		return nil, fmt.Errorf("its numbers are external data, in the file %.60q: save the model as one file", name)
	}
	offset, err := strconv.ParseInt(place["offset"], 10, 64)
	stated, hasLength := place["length"]
	if _, hasOffset := place["offset"]; hasOffset && err != nil || hasLength && stated != strconv.Itoa(length) {
		return nil, errors.New("the offset or length of its external data does not fit its shape")
	}
	file, err := im.folder.Open(path.Clean(name))
	if err != nil {
		return nil, fmt.Errorf("its external data must lie beside the model: %w", err)
	}
	defer func() { _ = file.Close() }()
	seekable, ok := file.(io.ReaderAt)
	if !ok {
		return nil, fmt.Errorf("its external data %.60q is not an ordinary file", name)
	}
	raw := make([]byte, length)
	if n, err := seekable.ReadAt(raw, offset); n < length {
		return nil, fmt.Errorf("its external data %.60q is cut short: %w", name, err)
	}
	return raw, nil
}

// transposed turns a matrix of the given number of rows.
func transposed(values []float64, rows int) []float64 {
	result, columns := make([]float64, len(values)), len(values)/max(rows, 1)
	for i, v := range values {
		result[i%columns*rows+i/columns] = v
	}
	return result
}
