package formula

// ParseTarget is Scope.Target without definitions.
func ParseTarget(text string, where []*Formula, inputs ...string) (*Formula, error) {
	s, err := NewScope(inputs)
	if err != nil {
		return nil, err
	}
	return s.Target(text, where)
}
