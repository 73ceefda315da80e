package fixedpoint

import (
	"context"

	"github.com/slant-nn/slant/internal/base/fault"
)

func several(context.Context, *Job) error { return fault.Errorf("an integer model takes one input") }
