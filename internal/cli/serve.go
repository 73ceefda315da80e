package cli

import (
	"errors"

	"github.com/spf13/cobra"
)

func (a *app) serveCommand() *cobra.Command {
	return &cobra.Command{Use: "serve", Short: "Open a live page", RunE: func(*cobra.Command, []string) error { return errors.ErrUnsupported }}
}
