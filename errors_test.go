package slant_test

import (
	"context"
	"errors"
	"go/ast"
	"go/parser"
	"go/token"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/slant-nn/slant"
)

func TestErrorsHaveAKindAnOptionAndAdvice(t *testing.T) {
	compile := func(ctx context.Context, formula string, options slant.CompileOptions) error {
		_, _, err := slant.Compile(ctx, slant.Formula(formula, slant.On("x", 0, 2)), options)
		return err
	}
	_, verified := slant.Verify(t.Context(), slant.NotGate(), slant.Target{Formulas: []string{"a"}}, slant.VerifyOptions{})
	_, exported := slant.NotGate().Export(t.Context(), io.Discard, ".onnx", slant.ExportOptions{Clamp: true})
	_, loaded := slant.Load("absent.json")
	stopped, stop := context.WithCancel(t.Context())
	stop()
	for _, c := range []struct {
		err             error
		kind            slant.Verdict
		option, advised string
	}{
		{compile(t.Context(), "x", slant.CompileOptions{Tolerance: -1}), "", "Tolerance", ""},
		{compile(t.Context(), "x", slant.CompileOptions{Activation: "y"}), "", "Activation", ""},
		{compile(t.Context(), "log(x)", slant.CompileOptions{}), "", "Formulas", ""},
		{compile(t.Context(), "floor(x)", slant.CompileOptions{}), slant.Impossible, "", "Norm=2"},
		{compile(t.Context(), "sin(x)", slant.CompileOptions{Tolerance: 1e-9, Precision: slant.Float32}),
			slant.Unknown, "", "Precision=float64"},
		{compile(stopped, "sin(x)", slant.CompileOptions{}), slant.Unknown, "", ""},
		{verified, slant.Refuted, "", ""},
		{exported, "", "Clamp", ""},
		{loaded, "", "", ""},
	} {
		e, is := errors.AsType[*slant.Error](c.err)
		advises := func(a slant.Advice) bool {
			return a.Option+"="+a.Value == c.advised && strings.Contains(e.Error(), a.Text)
		}
		if !is || e.Kind != c.kind || e.Option != c.option || c.advised != "" && !slices.ContainsFunc(e.Advice, advises) {
			t.Errorf("%v is %#v", c.err, e)
		}
	}
	if err := compile(stopped, "sin(x)", slant.CompileOptions{}); !errors.Is(err, context.Canceled) {
		t.Errorf("%v has lost its cause", err)
	}
}

func TestTheLibraryTakesTheVerdictProvedOnlyFromAProof(t *testing.T) {
	paths, _ := filepath.Glob("*.go")
	var uses []string
	for _, path := range slices.DeleteFunc(paths, func(path string) bool { return strings.HasSuffix(path, "_test.go") }) {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		ast.Inspect(file, func(node ast.Node) bool {
			if pair, is := node.(*ast.KeyValueExpr); is { // a map's key only reads a verdict
				pair.Key = &ast.BasicLit{}
			}
			if name, is := node.(*ast.Ident); is && name.Name == "Proved" {
				uses = append(uses, path)
			}
			_, ofAnother := node.(*ast.SelectorExpr)
			return !ofAnother
		})
	}
	if len(uses) != 1 {
		t.Errorf("beside its declaration, Proved stands in %v", uses)
	}
}

func TestAnUndefinedFormulaIsReportedAsParsed(t *testing.T) {
	_, report, _ := slant.Compile(t.Context(), slant.Formula("log( x )", slant.On("x", -1, 1)), slant.CompileOptions{})
	if !slices.Equal(report.Formulas, []string{"log(x)"}) || report.Scope != "domain" || report.Tolerance == nil {
		t.Errorf("%+v", report)
	}
}
