package option

// The options of an integer model.
const (
	InputStep  Name = "InputStep"
	OutputStep Name = "OutputStep"
)
