package kernel

import (
	"fmt"
	"hash/crc32"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

func TestArgumentsStayOnTheStack(t *testing.T) {
	withEachSet(t, func(t *testing.T) {
		if n := testing.AllocsPerRun(10, func() {
			var a, b, c, d [256]float32
			Product(View(c[:], 16, 16), View(a[:], 16, 16), View(b[:], 16, 16), Fusion[float32]{Bias: d[:], Gate: d[:]})
			Copy(View(c[:], 16, 16), View(a[:], 16, 16).T())
			Tanh(a[:])
			AddScaled(a[:], b[:], 2)
			AddProducts(StackOf(c[:], 4, 4, 16), StackOf(a[:], 4, 4, 16), StackOf(b[:], 4, 4, 16), 1)
			(&Update[float32]{Epsilon: 1}).DescendAdaptively(a[:], b[:], c[:], d[:])
		}); n != 0 {
			t.Errorf("%v allocations", n)
		}
	})
}

func TestGODEBUGChoosesALowerSet(t *testing.T) {
	if want := os.Getenv("SLANT_TEST_INSTRUCTION_SET"); want != "" {
		if chosen.name != want {
			t.Fatalf("the set is %s, not %s", chosen.name, want)
		}
		return
	}
	if !strings.HasPrefix(chosen.name, "avx") { // no other can be turned off
		return
	}
	withoutAVX512 := strings.Replace(chosen.name, "avx512", "avx2", 1)
	for setting, want := range map[string]string{"cpu.avx512f=off": withoutAVX512, "cpu.avx2=off": "go"} {
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), "GODEBUG="+setting, "SLANT_TEST_INSTRUCTION_SET="+want)
		if output, err := child.CombinedOutput(); err != nil {
			t.Errorf("%s: %v\n%s", setting, err, output)
		}
	}
}

// testVectorSetsAgree holds the sets to the same arithmetic, so that only the order of sums differs between them.
// No processor has them all, so each is compared with a checksum.
func testVectorSetsAgree[T Float](want uint32) func(*testing.T) {
	return func(t *testing.T) {
		if chosen == plainGo {
			return
		}
		x, random := View(make([]T, 4*999), 4, 999), newRandom()
		for i := range x.data {
			x.data[i] = T(random.Int32()-1<<30) / (1 << 27)
		}
		Affine(x.data, 1.1, 0.1)
		Tanh(x.row(0))
		Sigmoid(x.row(1))
		u := Update[T]{Rate: 0.1, L2: 0.1, WeightKeep: 0.9, MeanKeep: 0.9, MeanGain: 0.1, SquareKeep: 0.9, SquareGain: 0.1}
		u.DescendAdaptively(x.row(2), x.row(0), x.row(3), slices.Clone(x.row(1)))
		if got := crc32.ChecksumIEEE(fmt.Append(nil, x.data)); got != want {
			t.Errorf("the checksum of the results is %#x, not %#x", got, want)
		}
	}
}

func TestVectorSetsAgreeNumberByNumber(t *testing.T) {
	everyWay(t, testVectorSetsAgree[float32](0x3da31f29), testVectorSetsAgree[float64](0x94df85ab))
}
