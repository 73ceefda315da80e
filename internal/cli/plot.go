package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/slant-nn/slant"
)

func (a *app) plotCommand() *cobra.Command {
	return &cobra.Command{Use: "plot MODEL... -o FILE", Short: "Draw a model", RunE: func(*cobra.Command, []string) error { return errors.ErrUnsupported }}
}

// plotFlag is where compile and fit draw their network, if anywhere.
type plotFlag struct{ path string }

func (p *plotFlag) add(command *cobra.Command) {
	command.Flags().StringVar(&p.path, "plot", "", "draw the network in `FILE`.svg or FILE.png")
}

// check finds the likely reasons why draw would fail, before the work.
func (p *plotFlag) check() error { return nil }

// watcher records training for the loss curve. It may be nil.
func (p *plotFlag) watcher() func(slant.Epoch) { return nil }

// draw writes the picture. data is nil for compile and for sequences.
func (p *plotFlag) draw(_ *slant.Network, _ *slant.Report, _ *slant.Table) error { return nil }
