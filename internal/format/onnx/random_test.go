package onnx

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/slant-nn/slant/internal/compute/oracle"
)

// randomSketch wires a few operators at random, so most of its graphs make no sense.
func randomSketch(r *rand.Rand) string {
	text := "x:" + anyOf(r, "n,2,3", "n,3", "2,3", "1,2,3", "3", "n", "3,3") + " opset/" + anyOf(r, "9", "11", "13", "18") +
		" b:3 c:2,1 w:3,3 e:0 h#0.5 i@1 j@0 k@-1 l@1,2 m@@1 o@1,1,2 p@3,3 q@ s=Shape(x) z=Tanh(x)"
	known := slices.Sorted(maps.Keys(operators))
	known = append(known, "Min", "Max", "Clip", "PRelu", "Where", "Equal", "Pow")
	last := "z"
	for _, name := range []string{"t", "u", "y"}[r.IntN(3):] {
		inputs := []string{anyOf(r, last, last, last, "x", "b", "s", "e", "m")}
		for range oracle.Pick(r, 0, 1, 1, 1, 2, 3, 4) {
			inputs = append(inputs, anyOf(r, append(strings.Fields("x x z b c w e h i i j k l m o p q s"), last, "")...))
		}
		attribute := anyOf(r, "", "", "", "", ";axis=0", ";axis=1", ";axis=-1", ";axis=2", ";axes=[1]", ";keepdims=0", ";to=1")
		text, last = fmt.Sprintf("%s %s=%s(%s%s)", text, name, anyOf(r, known...), strings.Join(inputs, ","), attribute), name
	}
	return text
}

func TestRandomWiringIsReadOrRefused(t *testing.T) {
	r, read, text := rand.New(rand.NewPCG(5, 6)), 0, ""
	defer func() {
		if failure := recover(); failure != nil {
			t.Errorf("%s: %v", text, failure)
		}
	}()
	for range oracle.Trials(5000) {
		text = randomSketch(r)
		file := sketch(float32Element, text)
		if _, err := readBytes(file); err == nil {
			read++
			checkImport(t, file)
		}
	}
	if read < 20 {
		t.Errorf("only %d graphs were read", read)
	}
}
