// Package option names the library's options, so that a message can mention one without knowing its reader.
// The command says each as a flag, and the page as a control.
package option

import (
	"fmt"
	"strconv"
)

// Name is a field of the library's options, or of its Target.
type Name string

// The options that messages mention.
const (
	Activation   Name = "Activation"
	Architecture Name = "Architecture"
	Arithmetic   Name = "Arithmetic"
	Certificate  Name = "Certificate"
	Assertions   Name = "Assertions"
	Batch        Name = "Batch"
	Clamp        Name = "Clamp"
	Classify     Name = "Classify"
	Copies       Name = "Copies"
	Data         Name = "Data"
	DecimalMark  Name = "DecimalMark"
	Depth        Name = "Depth"
	Domain       Name = "Domain"
	DropBadRows  Name = "DropBadRows"
	DropWhere    Name = "DropWhere"
	Encoding     Name = "Encoding"
	Epochs       Name = "Epochs"
	Formulas     Name = "Formulas"
	Formulation  Name = "Formulation"
	FunctionName Name = "Name"
	Grid         Name = "Grid"
	Hidden       Name = "Hidden"
	Ignore       Name = "Ignore"
	InputStep    Name = "InputStep"
	Keep         Name = "Keep"
	Labels       Name = "Labels"
	Lookup       Name = "Lookup"
	Method       Name = "Method"
	Monotone     Name = "Monotone"
	Norm         Name = "Norm"
	Optimizer    Name = "Optimizer"
	OutputStep   Name = "OutputStep"
	Package      Name = "Package"
	Pieces       Name = "Pieces"
	Precision    Name = "Precision"
	RandomStart  Name = "RandomStart"
	Rate         Name = "Rate"
	Relative     Name = "Relative"
	Seed         Name = "Seed"
	Shape        Name = "Shape"
	Sheet        Name = "Sheet"
	Side         Name = "Side"
	Sigma        Name = "Sigma"
	Skip         Name = "Skip"
	Switch       Name = "Switch"
	Slopes       Name = "Slopes"
	Targets      Name = "Targets"
	Test         Name = "Test"
	Through      Name = "Through"
	Tolerance    Name = "Tolerance"
	Units        Name = "Units"
	Validation   Name = "Validation"
	Weight       Name = "Weight"
	Where        Name = "Where"
	Within       Name = "Within"

	SolverTolerance Name = "SolverTolerance"

	// Deadline is that of the context.
	Deadline Name = "deadline"
)

// Setting is an option, with a value or with "" for none in particular.
type Setting struct {
	Name  Name
	Value string
}

// Set returns the option at a value.
func (n Name) Set(value string) Setting { return Setting{n, value} }

// Names gives a reader's words for an option or a setting, and reports whether the reader has it to set.
type Names func(Setting) (words string, offered bool)

// InGo gives the words of the library's own users.
func InGo(s Setting) (words string, offered bool) {
	if s.Value == "" {
		return string(s.Name), true
	}
	if _, err := strconv.ParseFloat(s.Value, 64); err == nil {
		return fmt.Sprintf("%s = %s", s.Name, s.Value), true
	}
	return fmt.Sprintf("%s = %q", s.Name, s.Value), true
}
