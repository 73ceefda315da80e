package prove

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/gob"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"sync"

	"github.com/slant-nn/slant/internal/base/fault"
	"github.com/slant-nn/slant/internal/model"
	"github.com/slant-nn/slant/internal/model/arithmetic"
	"github.com/slant-nn/slant/internal/model/network"
	"github.com/slant-nn/slant/internal/prove/prover"
)

// Executor has [Work] called on a task, anywhere, and returns the answer. It is called concurrently.
// It may lose, mix up or damage them, but is trusted to forge none.
type Executor func(ctx context.Context, task []byte) (answer []byte, err error)

// attempts is how often a task is sent before it counts as lost.
const attempts = 3

// sharing is one proof's use of an executor.
type sharing struct {
	executor Executor

	mutex sync.Mutex
	used  bool
	lost  error
}

// order is a task with all that a worker needs but the network.
type order struct {
	Subject    [sha256.Size]byte
	Spec       Spec
	Arithmetic arithmetic.Kind
	Task       prover.Task
}

// subject identifies what a task is about: the version of Slant, the network, and the box as it was read.
func (p *Problem) subject(net *network.Graph) (digest [sha256.Size]byte) {
	hash := sha256.New()
	if info, known := debug.ReadBuildInfo(); known {
		for _, module := range append(slices.Clone(info.Deps), &info.Main) {
			if module.Path == "github.com/slant-nn/slant" {
				fmt.Fprintln(hash, module.Version)
			}
		}
	}
	fmt.Fprintf(hash, "%#v %#v %#v", p.geometry.Box, net.Precision, net.InputWidths)
	for _, node := range net.Nodes {
		fmt.Fprintf(hash, "%#v %v", node.Operator, node.Operands)
	}
	return [sha256.Size]byte(hash.Sum(nil))
}

// seal ties a message to the one that it answers, if any, and shows damage.
func seal(answered, message []byte) []byte {
	digest := sha256.Sum256(slices.Concat(answered, message))
	return slices.Concat(digest[:], message)
}

func pack(answered []byte, value any) ([]byte, error) {
	var message bytes.Buffer
	err := gob.NewEncoder(&message).Encode(value)
	return seal(answered, message.Bytes()), err
}

func unpack(answered, sealed []byte, value any) error {
	if len(sealed) < sha256.Size || !bytes.Equal(sealed, seal(answered, sealed[sha256.Size:])) {
		return errors.New("what arrived is damaged, or belongs to another task")
	}
	return gob.NewDecoder(bytes.NewReader(sealed[sha256.Size:])).Decode(value)
}

// delegating returns options under which the boxes of this problem and network go to its executor, if it has one.
func (p *Problem) delegating(net *network.Graph, limits prover.Options) prover.Options {
	if p.sharing == nil {
		return limits
	}
	subject := p.subject(net)
	limits.Delegate = func(ctx context.Context, task prover.Task) (answer prover.Answer, err error) {
		err = p.sharing.ask(ctx, order{subject, p.spec, limits.Arithmetic, task}, &answer)
		return answer, err
	}
	return limits
}

func (s *sharing) ask(ctx context.Context, order, answer any) error {
	task, err := pack(nil, order)
	if err != nil {
		return err
	}
	for attempt := 0; attempt < attempts && ctx.Err() == nil; attempt++ {
		var reply []byte
		if reply, err = s.executor(ctx, task); err == nil {
			err = unpack(task, reply, answer)
		}
		if err == nil {
			break
		}
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.used = true; ctx.Err() != nil {
		return ctx.Err()
	}
	if err != nil {
		s.lost = err
	}
	return err
}

// Shared runs a proof under options that send its boxes to an executor, unless that is nil.
func Shared(executor Executor, options Options, proof func(Options) (Finding, error)) (Finding, error) {
	if executor == nil {
		return proof(options)
	}
	s := &sharing{executor: executor}
	options.sharing = s
	found, err := proof(options)
	s.mutex.Lock()
	defer s.mutex.Unlock()
	switch {
	case s.lost != nil && fault.KindOf(err) != fault.Refuted:
		found.Proof, err = nil, fault.Unknown.Errorf("a part of the proof was lost %d times: %w", attempts, s.lost)
	case !s.used && err == nil:
		found.Notes = append(found.Notes, fault.Textf(
			"the proof ran here: only boxes of several inputs, in the max norm, are shared"))
	}
	return found, err
}

// Work answers a task of a shared proof, given the valid model that the proof is about.
func Work(ctx context.Context, m *model.Model, task []byte) ([]byte, error) {
	var o order
	if err := unpack(nil, task, &o); err != nil {
		return nil, err
	}
	net, err := m.GraphFor("a proof")
	if err != nil {
		return nil, err
	}
	p, err := readFor(ctx, net, o.Spec)
	if err != nil {
		return nil, err
	}
	if p.subject(net) != o.Subject {
		return nil, errors.New("the task is about another network, or comes from another version of Slant")
	}
	dense, err := net.Densified()
	if err != nil {
		return nil, err
	}
	answer, err := prover.Work(ctx, &p.geometry, dense, &o.Task, prover.Options{Arithmetic: o.Arithmetic})
	if err != nil {
		return nil, err
	}
	return pack(task, answer)
}
