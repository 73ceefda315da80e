package slant

import (
	"context"

	"github.com/slant-nn/slant/internal/prove"
)

// Executor has [Work] called on a task, in any process or on any machine, and returns its answer.
// It is called from up to 1,024 goroutines at once, and should return soon after the context ends.
// A task that fails, or whose answer is damaged or is another task's, is sent twice more; then the verdict is [Unknown].
type Executor = func(ctx context.Context, task []byte) (answer []byte, err error)

// Work answers a task of [VerifyOptions.Executor], in about a second of one thread.
// It refuses one that is about another network, or comes from another version of Slant.
func Work(ctx context.Context, net *Network, task []byte) (answer []byte, err error) {
	answer, err = prove.Work(ctx, net.model, task)
	return answer, typed(err)
}
