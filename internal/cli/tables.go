package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/slant-nn/slant/internal/table"
)

// tableFlags make the choices that a table cannot make for itself.
type tableFlags struct {
	dropBad bool
	decimal string
}

func (t *tableFlags) add(command *cobra.Command) {
	command.Flags().BoolVar(&t.dropBad, "drop-bad-rows", false, "skip rows with a bad or empty cell, and say how many")
	choiceFlag(command, &t.decimal, "decimal", "the decimal `MARK`, point or comma, where the table leaves it in doubt", "", "point", "comma")
}

func (t *tableFlags) options() (table.Options, error) {
	mark, known := map[string]byte{"": 0, "point": '.', ".": '.', "comma": ',', ",": ','}[t.decimal]
	if !known {
		return table.Options{}, fmt.Errorf("unknown decimal mark %q: use point or comma", t.decimal)
	}
	return table.Options{DropBad: t.dropBad, Decimal: mark}, nil
}

// withTableAdvice names the flag that gets past an error in a table, if one does.
func withTableAdvice(err error) error {
	if errors.Is(err, table.ErrAmbiguous) {
		return fmt.Errorf("%w; say --decimal point or --decimal comma", err)
	}
	if _, inRow := errors.AsType[*table.RowError](err); inRow {
		return fmt.Errorf("%w; --drop-bad-rows skips such rows", err)
	}
	return err
}
