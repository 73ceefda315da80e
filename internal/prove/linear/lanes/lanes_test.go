package lanes

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"
)

// exact is a sum of products, with the sum of their sizes.
type exact struct {
	sum   big.Float
	size  float64
	terms int
}

func (e *exact) add(a, b float64) {
	product := new(big.Float).SetPrec(106).Mul(big.NewFloat(a), big.NewFloat(b))
	e.sum.SetPrec(1000).Add(&e.sum, product)
	e.size, e.terms = e.size+math.Abs(a*b), e.terms+1
}

func (e *exact) check(t *testing.T, got float64) {
	t.Helper()
	if off, _ := new(big.Float).Sub(&e.sum, big.NewFloat(got)).Float64(); math.Abs(off) > float64(e.terms)*0x1p-53*e.size {
		t.Fatalf("%v is off by %v in %d terms of size %v", got, off, e.terms, e.size)
	}
}

func randomVectors(r *rand.Rand, n int) []Vector {
	v := make([]Vector, n)
	for i := range Flat(v) {
		Flat(v)[i] = math.Ldexp(r.NormFloat64(), r.IntN(20)-10) * float64(min(r.IntN(6), 1))
	}
	return v
}

func inEverySet(t *testing.T, test func(t *testing.T, r *rand.Rand)) {
	defer func(was routines) { chosen = was }(chosen)
	for _, chosen = range supported() {
		t.Run(chosen.name, func(t *testing.T) { test(t, rand.New(rand.NewPCG(1, 2))) })
	}
}

func TestProductKeepsToTheContract(t *testing.T) {
	inEverySet(t, func(t *testing.T, r *rand.Rand) {
		const side = 24
		weights := Flat(randomVectors(r, side*side/Count))
		pick := func(n int) (list []int32) {
			for _, i := range r.Perm(side)[:n] {
				list = append(list, int32(i))
			}
			return list
		}
		for n := range 2 * side {
			rows, cols, strides := pick(n/2), pick(r.IntN(side)), [][2]int{{side, 1}, {1, side}}[n%2]
			before, src := randomVectors(r, len(rows)+1), randomVectors(r, len(cols))
			dst := slices.Clone(before)
			if Product(dst, src, weights, rows, cols, strides[0], strides[1]); dst[len(rows)] != before[len(rows)] {
				t.Fatal("it wrote past the end")
			}
			for i := range len(rows) * Count {
				var want exact
				want.add(1, Flat(before)[i])
				for c, col := range cols {
					want.add(weights[int(rows[i/Count])*strides[0]+int(col)*strides[1]], src[c][i%Count])
				}
				want.check(t, Flat(dst)[i])
			}
		}
	})
}

func TestSubstituteAndAddScaledKeepToTheContract(t *testing.T) {
	inEverySet(t, func(t *testing.T, r *rand.Rand) {
		for n := range 20 {
			src, dst, lines, start := randomVectors(r, n), randomVectors(r, n), make([]Lines, n), randomVectors(r, 1)[0]
			for k, v := range dst {
				lines[k] = Lines{{v[0], v[1]}, {v[2], v[3]}}
			}
			sum := start
			Substitute(dst, src, lines, &sum)
			scaled := slices.Clone(dst)
			AddScaled(scaled, src, 0.3)
			for lane := range Count {
				var total exact
				total.add(1, start[lane])
				for k, v := range src {
					line := lines[k][0]
					if v[lane] < 0 {
						line = lines[k][1]
					}
					var slope exact
					total.add(v[lane], line.Offset)
					slope.add(v[lane], line.Slope)
					slope.check(t, dst[k][lane])
					slope.add(v[lane], 0.3)
					slope.check(t, scaled[k][lane])
				}
				total.check(t, sum[lane])
			}
		}
	})
}

func TestWhatIsNotFiniteStaysSo(t *testing.T) {
	inEverySet(t, func(t *testing.T, _ *rand.Rand) {
		nan, inf := math.NaN(), math.Inf(1)
		src := []Vector{{nan, -nan, inf, -inf, inf, -inf, nan, -nan}}
		var sum Vector
		dst := make([]Vector, 3)
		Substitute(dst, src, []Lines{{}}, &sum)
		Product(dst[1:], src, []float64{0}, []int32{0}, []int32{0}, 1, 1)
		AddScaled(dst[2:], src, 0)
		for i, x := range slices.Concat(Flat(dst), sum[:]) {
			if math.Abs(x) <= math.MaxFloat64 {
				t.Errorf("result %d is %v", i, x)
			}
		}
	})
}
