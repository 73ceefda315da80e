package cli

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/slant-nn/slant"
	"github.com/slant-nn/slant/internal/app/flags"
	"github.com/slant-nn/slant/internal/base/fault"
	"github.com/slant-nn/slant/internal/base/option"
)

// hostPrefix starts the first argument when the Python package runs the command. A scratch folder follows it.
const hostPrefix = "--for-python="

// host is the Python package, which ships with this very program, so what passes between them is not public.
// Standard output is JSON Lines: events, and then the report. The end of standard input stops the work,
// so that a host that is killed leaves nothing running.
type host struct {
	folder string

	sending sync.Mutex
	out     *json.Encoder

	tasks   atomic.Int64
	waiting sync.Map // from a task's number to the channel for its reply
}

// event is one line to the host. It has one field.
type event struct {
	Progress *progressEvent `json:"progress,omitzero"`
	Task     *taskEvent     `json:"task,omitzero"`
	Warning  string         `json:"warning,omitzero"`
	Keyword  string         `json:"unknown_keyword,omitzero"`
	Text     string         `json:"text,omitzero"`
}

type progressEvent struct {
	Stage string  `json:"stage"`
	Done  float64 `json:"done"`
	Loss  float64 `json:"loss"`
	Text  string  `json:"text"`
}

// embed takes the host's argument, if there is one.
func (a *app) embed(ctx context.Context, args []string) (context.Context, []string) {
	if len(args) == 0 || !strings.HasPrefix(args[0], hostPrefix) {
		return ctx, args
	}
	a.host = &host{folder: strings.TrimPrefix(args[0], hostPrefix), out: json.NewEncoder(a.stdout)}
	ctx, stop := context.WithCancel(ctx)
	go func(in io.Reader) {
		defer stop()
		a.host.listen(in)
	}(a.stdin)
	a.stdin = strings.NewReader("")
	return ctx, args[1:]
}

func (h *host) send(e event) {
	h.sending.Lock()
	defer h.sending.Unlock()
	_ = h.out.Encode(map[string]event{"event": e}) // a host that has gone has closed standard input too
}

// keep leaves the host a network that the command has made.
func (h *host) keep(net *slant.Network) error {
	if h == nil {
		return nil
	}
	return net.Save(filepath.Join(h.folder, "made.json"))
}

// flagError words what the parser of flags refused.
func (h *host) flagError(err error) error {
	if unknown, is := errors.AsType[*pflag.NotExistError](err); is {
		h.send(event{Keyword: flags.Keyword(unknown.GetSpecifiedName())})
	}
	if bad, is := errors.AsType[*pflag.InvalidValueError](err); is {
		return fault.Errorf("%s: %w", flags.Named(bad.GetFlag().Name).Set(bad.GetValue()), bad.Unwrap())
	}
	return err
}

// words says a setting as the reader knows it.
func (a *app) words(s option.Setting) string {
	names := flags.Names
	if a.host != nil {
		names = flags.Keywords
	}
	words, _ := names(s)
	return words
}

// inNotes is words as the library's NotesIn takes it.
func (a *app) inNotes(name, value string) string { return a.words(option.Name(name).Set(value)) }

// embeddedCommands are those that only the host has.
func (a *app) embeddedCommands() []*cobra.Command {
	if a.host == nil {
		return nil
	}
	return []*cobra.Command{a.applyCommand(), a.valuesCommand(), a.workCommand(), a.constraintsCommand()}
}
