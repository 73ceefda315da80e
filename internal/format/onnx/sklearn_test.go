package onnx

import (
	"encoding/binary"
	"math"
	"slices"
	"strings"
	"testing"
)

func floatsAttribute(name string, values ...float32) encoded {
	var packed []byte
	for _, v := range values {
		packed = binary.LittleEndian.AppendUint32(packed, math.Float32bits(v))
	}
	return encodeAttribute(name, floatsKind).bytes(floatsKind.field(), packed)
}

// pipeline is a Scaler on two features, and then a LinearRegressor with some attributes.
func pipeline(attributes ...encoded) encoded {
	scaler := sketchNode("z", "Scaler(x)").text(nodeDomain, learningDomain).
		bytes(nodeAttribute, floatsAttribute("offset", 1, -2)).bytes(nodeAttribute, floatsAttribute("scale", 0.5, 4))
	regressor := sketchNode("y", "LinearRegressor(z)").text(nodeDomain, learningDomain)
	for _, attribute := range attributes {
		regressor = regressor.bytes(nodeAttribute, attribute)
	}
	graph := encoded{}.bytes(graphInput, sketchValue("x", float32Element, []string{"n", "2"})).
		bytes(graphNode, scaler).bytes(graphNode, regressor).bytes(graphOutput, sketchValue("y", float32Element, nil))
	return encoded{}.integer(modelIRVersion, 8).
		bytes(modelOpset, encoded{}.text(opsetDomain, learningDomain).integer(opsetVersion, 1)).bytes(modelGraph, graph)
}

func TestScikitLearnPipeline(t *testing.T) {
	weights, two := floatsAttribute("coefficients", 1, 2, 3, 4), intAttribute("targets", 2)
	m, err := readBytes(pipeline(weights, two, floatsAttribute("intercepts", 10, 20)))
	if err != nil {
		t.Fatal(err)
	}
	if got := chainOf(m).Apply([]float64{3, -1}); !slices.Equal(got, []float64{19, 39}) {
		t.Errorf("got %v", got)
	}
	probit := encodeAttribute("post_transform", stringKind).text(stringKind.field(), "PROBIT")
	for want, file := range map[string]encoded{
		"1 targets":      pipeline(weights),
		"1 intercepts":   pipeline(weights, two, floatsAttribute("intercepts", 10)),
		"post_transform": pipeline(weights, two, probit),
	} {
		if _, err := readBytes(file); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
