package format

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/slant-nn/slant/internal/base/fault"
	"github.com/slant-nn/slant/internal/base/option"
	"github.com/slant-nn/slant/internal/base/words"
	"github.com/slant-nn/slant/internal/format/emit"
)

// ErrNeedsIntegers refuses a floating-point network for a format that holds only integer models.
var ErrNeedsIntegers = errors.New("this format holds only integer models")

// CheckPrecision refuses a format that holds no integer model, or no other.
func (f Format) CheckPrecision(integers bool) error {
	switch {
	case integers && !f.Integers:
		return fault.Errorf("a %s file cannot hold an integer model: write %s, or build it with %s", f.Extension,
			Extensions(func(f Format) bool { return f.Integers }), option.Precision.Set("float32"))
	case !integers && f.OnlyIntegers:
		return fault.Errorf("%w: build it with %s", ErrNeedsIntegers, option.Precision.Set("int32"))
	}
	return nil
}

// integerFunction is what C and Verilog are written from.
func (e *export) integerFunction(inputs, outputs []string) (*emit.Function, error) {
	program := e.model.Network.Program()
	switch {
	case e.Claim == nil:
		return nil, fault.Errorf("this integer model has no claim, so nothing shows that its code cannot overflow: " +
			"build it again")
	case e.options.Domain != nil:
		return nil, fault.Errorf("an integer model holds its inputs to the ranges that it was built for: "+
			"leave out %s, or build it again", option.Domain)
	}
	about := e.about(func(i int) string { return inputs[i] }, func(i int) string { return outputs[i] })
	about = append(about, "", "The whole numbers stand for multiples of a step:")
	for i, input := range program.Inputs {
		about = append(about, fmt.Sprintf("  %-7s step %s, from %d to %d", inputs[i], input.Step, input.Low, input.High))
	}
	for i, output := range program.Outputs {
		about = append(about, fmt.Sprintf("  %-7s step %s", outputs[i], output.Step))
	}
	return &emit.Function{Program: program, Name: cmp.Or(e.options.Name, "net"), About: about}, nil
}

func indexed(array string, count int) (names []string) {
	for i := range count {
		names = append(names, fmt.Sprintf("%s[%d]", array, i))
	}
	return names
}

func (e *export) c(_ context.Context, w io.Writer) error {
	net := e.model.Network
	if net.Program() == nil {
		return e.code(w, emit.C, "net")
	}
	f, err := e.integerFunction(indexed("in", net.Inputs()), indexed("out", net.Outputs()))
	if err != nil {
		return err
	}
	f.Header = e.format.Extension == ".h"
	return emit.C(w, f)
}

func (e *export) verilog(_ context.Context, w io.Writer) error {
	net, names := e.model.Network, e.model.Inputs
	if len(names) == 0 {
		names = words.Numbered("x", net.Inputs())
	}
	ports := emit.VerilogPorts(names, net.Outputs())
	f, err := e.integerFunction(ports, words.Numbered("out", net.Outputs()))
	if err != nil {
		return err
	}
	for i, port := range ports {
		if port != names[i] {
			e.Notes = append(e.Notes, fault.Textf("the port of the input %q is called %s", words.Shorten(names[i]), port))
		}
	}
	return emit.Verilog(w, f, ports)
}
