package certificate_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/slant-nn/slant"
	"github.com/slant-nn/slant/internal/compute/oracle"
	"github.com/slant-nn/slant/internal/format/certificate"
)

func compiled(t testing.TB, target slant.Target, options slant.CompileOptions) *slant.Network {
	t.Helper()
	net, _, err := slant.Compile(t.Context(), target, options)
	if err != nil {
		t.Fatal(target, err)
	}
	return net
}

// certify returns the certificate of a network's claim. After an error it checks that there is no file.
func certify(t testing.TB, net *slant.Network, name string, options slant.VerifyOptions) (string, error) {
	t.Helper()
	options.Certificate = filepath.Join(t.TempDir(), name)
	_, err := slant.Verify(t.Context(), net, slant.Target{}, options)
	text, missing := os.ReadFile(options.Certificate)
	if (err == nil) != (missing == nil) {
		t.Fatalf("the error is %v, and of the file %v", err, missing)
	}
	return string(text), err
}

// confirm has the checker accept a certificate, and reject it with the error allowed halved.
func confirm(t *testing.T, net *slant.Network, extension string) {
	t.Helper()
	text, err := certify(t, net, "proof"+extension, slant.VerifyOptions{})
	if err != nil {
		t.Fatal(err)
	}
	if accepted, output := certificate.Run(t, extension, text); !accepted {
		t.Fatalf("a true bound is not confirmed: %s", output)
	}
	halved := regexp.MustCompile(`(?m)^(Definition (tolerance|relative) : R :=|(tolerance|share) =)`).
		ReplaceAllString(text, "$1 1 / 2 *")
	if accepted, output := certificate.Run(t, extension, halved); accepted || strings.Contains(output, "Syntax") {
		t.Errorf("half the tolerance is not rejected: %s", output)
	}
}

func randomCurve(r *rand.Rand) string {
	shapes := []string{
		"sin(K*x)", "exp(-K*x^2)", "sqrt(abs(x) + K)", "tanh(K*x - 1)", "abs(x)^(1 + K/3)", "log(K + x^2)", "max(x^2, K*x)",
		"softplus(K*x)", "x/(K + abs(x))", "atan(K*x)", "cos(pi*x/K)", "hypot(x, K)",
	}
	shape := func() string {
		return strings.ReplaceAll(oracle.Pick(r, shapes...), "K", oracle.Pick(r, "0.7", "1.1", "2"))
	}
	return fmt.Sprintf("2 + sin(2*x) + %s %s %s", shape(), oracle.Pick(r, "+", "*"), shape())
}

func TestCheckersConfirmRandomProblemsAndRejectHalfTheTolerance(t *testing.T) {
	t.Parallel()
	for trial := range oracle.Trials(6) {
		r := rand.New(rand.NewPCG(19, uint64(trial)))
		target := slant.Formula(randomCurve(r), slant.Range{Name: "x", Low: oracle.Pick(r, "0", "-1", "0.1"), High: "pi"})
		options := slant.CompileOptions{Tolerance: 0.03, Precision: oracle.Pick(r, slant.Float64, slant.Float32)}
		extensions := []string{".sollya", ".v"}
		switch trial % 6 {
		case 0:
			extensions = extensions[:1] // Rocq is slow to start, and the case with a side asks more of it
		case 1:
			options.Activation, options.Tolerance = oracle.Pick(r, slant.Tanh, slant.Sigmoid), 0.2
		case 2:
			options.Precision, options.InputStep, options.OutputStep = slant.Int32, []string{"1/300"}, []string{"0.001"}
			options.Side, extensions = oracle.Pick(r, "", slant.Above, slant.Below), extensions[1:]
		case 3:
			options.Side, options.Relative, extensions = oracle.Pick(r, slant.Above, slant.Below), 0.01, extensions[:1]
		case 4:
			options.Side = oracle.Pick(r, slant.Above, slant.Below)
		case 5:
			options.Relative, extensions = 0.01, extensions[:1]
		}
		for _, extension := range extensions {
			t.Run(fmt.Sprint(trial, extension), func(t *testing.T) {
				t.Parallel()
				t.Logf("%v %+v", target, options)
				confirm(t, compiled(t, target, options), extension)
			})
		}
	}
}

func TestRocqConfirmsSeveralInputsAndOutputs(t *testing.T) {
	t.Parallel()
	target := slant.Formula("r = hypot(x, y); r; r*y/8", slant.On("x", -9, 9), slant.On("y", 0, 12))
	product := slant.Formula("x*y", slant.On("x", 0, 1), slant.On("y", 0, 1))
	for net, tolerance := range map[*slant.Network]float64{
		compiled(t, target, slant.CompileOptions{Tolerance: 0.6, Precision: slant.Int32}): 0.6,
		compiled(t, product, slant.CompileOptions{Tolerance: 0.1}):                        0.15,
	} {
		text, err := certify(t, net, "proof.v", slant.VerifyOptions{Tolerance: tolerance})
		if accepted, output := certificate.Run(t, ".v", text); err != nil || !accepted {
			t.Error(err, output)
		}
	}
}

func TestAnIntegerTheoremIsAboutTheBoxThatWasAsked(t *testing.T) {
	t.Parallel()
	options := slant.CompileOptions{Tolerance: 0.02, Precision: slant.Int32}
	options.InputStep, options.OutputStep = []string{"0.01"}, []string{"0.001"}
	net, path := compiled(t, slant.Formula("x^2", slant.On("x", 0, 1)), options), filepath.Join(t.TempDir(), "proof.v")
	_, err := slant.Verify(t.Context(), net, slant.Formula("x^2", slant.On("x", 0.505, 1.2)),
		slant.VerifyOptions{Tolerance: 0.5, Certificate: path})
	text, _ := os.ReadFile(path)
	if err != nil || !strings.Contains(string(text), "Theorem net_bound : forall i, (51 <= i <= 120)%Z") {
		t.Fatal(err, string(text))
	}
}

func TestSollyaFollowsKinksAndPowersOfPowers(t *testing.T) {
	t.Parallel()
	confirm(t, compiled(t, slant.Formula("max(1e6*(x - 0.3), 0)/1e6 + ((x - 2)^2)^(-1/2)", slant.On("x", 0, 1)),
		slant.CompileOptions{Tolerance: 1e-3, Relative: 1e-3}), ".sollya")
}

func TestPiecesAreHeldToTheWeights(t *testing.T) {
	t.Parallel()
	net := compiled(t, slant.Formula("x^2", slant.On("x", 0, 1)), slant.CompileOptions{Tolerance: 0.02})
	changes := map[string][2]string{".v": {") * activation", ") * 2 * activation"}, ".sollya": {"[|0x1", "[|0x3"}}
	for extension, change := range changes {
		text, _ := certify(t, net, "proof"+extension, slant.VerifyOptions{})
		changed := strings.Replace(text, change[0], change[1], 1)
		if accepted, _ := certificate.Run(t, extension, changed); accepted || changed == text {
			t.Errorf("%s: another network is accepted", extension)
		}
	}
}

func TestTableWithOddNamesStaysText(t *testing.T) {
	t.Parallel()
	const table = "\"a *) \"\"Qed. (*)\nquit; é\",y\n0,1\n1,1.5\n2.5,1.6\n4,0.2\n7,0.1\n"
	data, err := slant.ReadTable(strings.NewReader(table), slant.TableOptions{})
	if err != nil {
		t.Fatal(err)
	}
	net, _, err := slant.Fit(t.Context(), data, slant.FitOptions{Tolerance: 0.2})
	if err != nil {
		t.Fatal(err)
	}
	for _, extension := range []string{".v", ".sollya"} {
		text, err := certify(t, net, "proof"+extension, slant.VerifyOptions{})
		if accepted, output := certificate.Run(t, extension, text); err != nil || !accepted {
			t.Error(extension, err, output)
		}
	}
}

func TestRefusals(t *testing.T) {
	t.Parallel()
	unit, loose := slant.On("x", 0, 1), slant.CompileOptions{Tolerance: 0.05}
	cut := slant.Target{Formulas: []string{"x^2"}, Domain: []slant.Range{unit}, Where: []string{"x <= 0.5"}}
	long := slant.Formula("x", slant.On("x", 0, 1e7))
	for _, c := range []struct {
		target     slant.Target
		options    slant.CompileOptions
		tolerance  float64
		file, says string
	}{
		{slant.Formula("x^2", unit), loose, 1e-9, "proof.v", "more than the tolerance"},
		{slant.Formula("x^2", unit), loose, 0, "proof.txt", ".sollya"},
		{slant.Formula("x^2", unit), loose, 0, "my-proof.v", "name"},
		{slant.Formula("gelu(x)", unit), loose, 0, "proof.v", "cannot bound gelu; Sollya can check it: write a .sollya"},
		{slant.Formula("if(x < 0.5, x, 0.5)", unit), loose, 0, "proof.sollya", "cannot bound if; Rocq can"},
		{slant.Formula("gamma(x + 1)", unit), loose, 0, "proof.v", "cannot bound gamma"},
		{slant.Formula("solve(y^3 + y = x, y, -1, 2)", unit), loose, 0, "proof.v", "cannot bound solve"},
		{slant.Formula("sin(x)/x", unit), loose, 0, "proof.v", "limit"},
		{slant.Formula("if(x < 0.5, 2, 1/x)", unit), loose, 0, "proof.v", "both branches"},
		{slant.Formula("x^2", unit), slant.CompileOptions{Tolerance: 0.05, Norm: 2}, 0, "proof.v", "norm"},
		{slant.Formula("x^2", unit), slant.CompileOptions{Tolerance: 1e-6, Depth: slant.AnyDepth}, 0, "proof.v", "at each use"},
		{slant.Formula("x^2", unit), slant.CompileOptions{Tolerance: 4e-9}, 0, "proof.sollya", "the limit is 5000"},
		{cut, loose, 0, "p.v", "conditions"},
		{long, slant.CompileOptions{Tolerance: 1, Precision: slant.Int32}, 0, "p.v", "limits"},
	} {
		_, err := certify(t, compiled(t, c.target, c.options), c.file, slant.VerifyOptions{Tolerance: c.tolerance})
		if err == nil || !strings.Contains(err.Error(), c.says) {
			t.Errorf("%v to %s: got %v, want %q", c.target.Formulas, c.file, err, c.says)
		}
	}
}

// BenchmarkCheckers times each checker on sin(x) from 0 to 3.
func BenchmarkCheckers(b *testing.B) {
	for _, pieces := range []int{10, 100, 1000} {
		net := compiled(b, slant.Formula("sin(x)", slant.On("x", 0, 3)), slant.CompileOptions{Pieces: pieces})
		for _, extension := range []string{".v", ".sollya"} {
			b.Run(fmt.Sprint(pieces, extension), func(b *testing.B) {
				text, err := certify(b, net, "proof"+extension, slant.VerifyOptions{})
				for b.Loop() {
					if accepted, output := certificate.Run(b, extension, text); err != nil || !accepted {
						b.Fatal(err, output)
					}
				}
			})
		}
	}
}
