package cli

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/slant-nn/slant"
)

// taskEvent asks the host to have a task answered.
type taskEvent struct {
	ID   int64  `json:"id"`
	Data []byte `json:"data"`
}

// reply is a line from the host.
type reply struct {
	ID    int64
	Data  []byte
	Error string
}

// listen passes on the host's replies until its end.
func (h *host) listen(in io.Reader) {
	for lines := json.NewDecoder(in); ; {
		var next reply
		if lines.Decode(&next) != nil {
			return
		}
		if waiting, is := h.waiting.LoadAndDelete(next.ID); is {
			waiting.(chan reply) <- next
		}
	}
}

// executor adds the flag by which a host offers its executor. The function returns that, or nil.
func (h *host) executor(command *cobra.Command) func() slant.Executor {
	offered := new(bool)
	if h != nil {
		offered = command.Flags().Bool("executor", false, "")
	}
	return func() slant.Executor {
		if *offered {
			return h.execute
		}
		return nil
	}
}

func (h *host) execute(ctx context.Context, task []byte) ([]byte, error) {
	id, replies := h.tasks.Add(1), make(chan reply, 1)
	h.waiting.Store(id, replies)
	h.send(event{Task: &taskEvent{id, task}})
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case answer := <-replies:
		if answer.Error != "" {
			return nil, errors.New(answer.Error)
		}
		return answer.Data, nil
	}
}

// workCommand answers the file "task" with the file "answer".
func (a *app) workCommand() *cobra.Command {
	command := &cobra.Command{Use: "work MODEL", Args: cobra.ExactArgs(1)}
	command.RunE = func(_ *cobra.Command, args []string) error {
		ctx, net, err := a.startOn(args[0], &workFlags{threads: 1})
		if err != nil {
			return err
		}
		task, err := os.ReadFile(filepath.Join(a.host.folder, "task"))
		if err != nil {
			return err
		}
		answer, err := slant.Work(ctx, net, task)
		if err != nil {
			return err
		}
		return os.WriteFile(filepath.Join(a.host.folder, "answer"), answer, 0o600)
	}
	return command
}
