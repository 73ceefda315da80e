// Package lp writes a network as a mixed-integer linear program, in CPLEX LP format.
// It is trusted: every point of the box must stay feasible, with the outputs that the header promises.
package lp

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/slant-nn/slant/internal/interval"
	"github.com/slant-nn/slant/internal/model"
	"github.com/slant-nn/slant/internal/network"
	"github.com/slant-nn/slant/internal/ranges"
)

// Write writes a valid model on a box of its inputs. The lines of about go into the header as a comment.
// Nothing is written if the format cannot hold the model.
func Write(ctx context.Context, w io.Writer, m *model.Model, box []interval.Interval, about []string) error {
	p, err := formulate(ctx, m, box)
	if err != nil {
		return err
	}
	return p.write(ctx, w, about)
}

func formulate(ctx context.Context, m *model.Model, box []interval.Interval) (*program, error) {
	if err := m.NeedPlain("an LP file"); err != nil {
		return nil, err
	}
	if err := ranges.CheckBox(box, m.Network.Inputs()); err != nil {
		return nil, err
	}
	bits := m.Claim != nil && m.Claim.Scope == model.ScopeBits
	p := newProgram(m, box, bits)
	if err := p.addConditions(m.Claim); err != nil {
		return nil, err
	}
	if bits && isLogic(m.Network) {
		return p, p.addLogic(ctx, m.Network)
	}
	graph, err := ranges.Prove(ctx, m.Network, box)
	if curved := new(ranges.NotLinear); errors.As(err, &curved) {
		limit := "An LP file holds only those"
		if curved.Activation == network.Step {
			limit = "An LP file has no strict inequality, so it holds steps only in a network of logic"
		}
		return nil, fmt.Errorf("%w. %s: compile or fit again with the activation relu", err, limit)
	} else if err != nil {
		return nil, err
	}
	return p, p.addGraph(ctx, graph)
}
