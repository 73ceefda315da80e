package certificate

import (
	"fmt"
	"math/big"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/slant-nn/slant/internal/compute/oracle"
	"github.com/slant-nn/slant/internal/formula"
)

// Run has a checker read a text, and reports whether it accepts it.
func Run(t testing.TB, extension, text string) (accepted bool, output string) {
	t.Helper()
	c, _, _ := choose(extension)
	if _, err := exec.LookPath(c.command); err != nil {
		t.Skipf("needs %s", c.command)
	}
	path := filepath.Join(t.TempDir(), "proof"+extension)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	command := exec.Command(c.command, path)
	command.Dir = filepath.Dir(path)
	printed, err := command.CombinedOutput()
	if c.name == "Sollya" {
		return strings.TrimSpace(string(printed)) == "confirmed", string(printed)
	}
	return err == nil, string(printed)
}

// everyOperation has each operation on numbers of each sign and order, with the oracle's value where it has one.
func everyOperation(visit func(f *formula.Formula, value string)) {
	for op, arity := range oracle.Arities() {
		for _, numbers := range [][]string{{"0.7", "1.3", "2.1", "5"}, {"-1.3", "-2", "0.2", "5"}, {"2", "2", "1.5", "5"}} {
			call := &oracle.Formula{Op: op}
			for _, number := range numbers[:arity] {
				leaf := &oracle.Formula{Op: strings.TrimPrefix(number, "-")}
				if leaf.Op != number {
					leaf = &oracle.Formula{Args: []*oracle.Formula{leaf}}
				}
				call.Args = append(call.Args, leaf)
			}
			value, status := call.At()
			if f, err := formula.Parse(call.String()); err == nil && status == oracle.Defined {
				near, _ := value.Float64()
				visit(f, fraction(new(big.Rat).SetFloat64(near)))
			}
		}
	}
}

func TestRocqGivesEachOperationTheOraclesValue(t *testing.T) {
	t.Parallel()
	f, count := &rocqFile{}, 0
	f.line("From Coq Require Import Reals. From Interval Require Import Tactic. Open Scope R_scope.")
	everyOperation(func(call *formula.Formula, value string) {
		trial := rocq().printer()
		if trial.formula(call, nil); trial.err != nil {
			if !strings.Contains(call.String(), "erf") && !strings.Contains(call.String(), "gelu") &&
				!strings.Contains(call.String(), "gamma") {
				t.Errorf("%s: %v", call, trial.err)
			}
			return
		}
		count++
		f.define(fmt.Sprint("v", count), nil, func(p *printer) string { return p.formula(call, nil) })
		f.line("Goal Rabs (v%d - %s) <= 1e-12. cbv beta zeta delta [v%[1]d]. "+
			"interval || interval with (i_prec 80) || fail 1 %[3]q. Qed.", count, value, call)
	})
	if accepted, output := Run(t, ".v", f.String()); !accepted || count < 100 {
		t.Errorf("%d operations: %s", count, output)
	}
}

func TestSollyaGivesEachOperationTheOraclesValue(t *testing.T) {
	t.Parallel()
	f, count := &script{}, 0
	f.line("verbosity = 0!; autosimplify = off!;")
	everyOperation(func(call *formula.Formula, value string) {
		trial := sollya().printer()
		if trial.formula(call, nil); trial.err == nil {
			count++
			f.define("v = %s;", func(p *printer) string { return p.formula(call, nil) })
			f.line("if (sup(abs(evaluate(v - %s, [0]))) <= 1e-12) then nop else print(%q);", value, call)
		}
	})
	if accepted, output := Run(t, ".sollya", f.String()+`print("confirmed"); quit;`); !accepted || count < 90 {
		t.Errorf("%d operations: %s", count, output)
	}
}
