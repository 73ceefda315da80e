// Package onnx reads and writes ONNX files of dense networks, with their branches. The prover trusts the reader, so
// it imports a file exactly, operator by operator, or refuses it.
package onnx

import (
	"fmt"

	"github.com/slant-nn/slant/internal/model/network"
)

// Field numbers from onnx.proto, by message.
const (
	modelIRVersion = 1
	modelProducer  = 2
	modelGraph     = 7
	modelOpset     = 8
	modelMetadata  = 14
	modelFunctions = 25

	opsetDomain  = 1
	opsetVersion = 2

	entryKey   = 1
	entryValue = 2

	graphNode              = 1
	graphName              = 2
	graphInitializer       = 5
	graphInput             = 11
	graphOutput            = 12
	graphSparseInitializer = 15

	nodeInput     = 1
	nodeOutput    = 2
	nodeName      = 3
	nodeOperator  = 4
	nodeAttribute = 5
	nodeDoc       = 6
	nodeDomain    = 7

	attributeName      = 1
	attributeType      = 20
	attributeReference = 21

	tensorDims     = 1
	tensorType     = 2
	tensorSegment  = 3
	tensorFloats   = 4
	tensorInt32s   = 5
	tensorInt64s   = 7
	tensorName     = 8
	tensorRaw      = 9
	tensorDoubles  = 10
	tensorExternal = 13
	tensorLocation = 14

	valueName = 1
	valueType = 2

	typeTensor  = 1
	typeElement = 1
	typeShape   = 2

	shapeDim = 1
	dimSize  = 1
	dimName  = 2
)

// attributeKind is an AttributeProto's type. Its value is in the field numbered one higher.
type attributeKind int64

const (
	floatKind  attributeKind = 1
	intKind    attributeKind = 2
	stringKind attributeKind = 3
	tensorKind attributeKind = 4
	floatsKind attributeKind = 6
	intsKind   attributeKind = 7
)

func (k attributeKind) field() number { return number(k + 1) } //nolint:gosec // a small constant

// element is a TensorProto's data type.
type element int64

const (
	float32Element element = 1
	int32Element   element = 6
	int64Element   element = 7
	boolElement    element = 9
	float16Element element = 10
	float64Element element = 11
)

func elementOf(p network.Precision) element {
	if p == network.Float32 {
		return float32Element
	}
	return float64Element
}

func (e element) isFloat() bool { return e == float32Element || e == float64Element }

func (e element) String() string {
	names := map[element]string{
		float32Element: "float32", int32Element: "int32", int64Element: "int64",
		boolElement: "bool", float16Element: "float16", float64Element: "float64",
	}
	if name, ok := names[e]; ok {
		return name
	}
	return fmt.Sprintf("ONNX type %d", int64(e))
}

// activationOperators lists the activations that are one operator in both precisions.
var activationOperators = map[network.Activation]string{
	network.Sigmoid: "Sigmoid", network.Tanh: "Tanh", network.ReLU: "Relu",
}

// descriptionKey is the metadata entry that holds the names, the classes and the claim.
const descriptionKey = "slant"
