package fixedpoint

import (
	"context"
	"math"
	"slices"

	"github.com/slant-nn/slant/internal/model/integer"
)

const (
	// mostListed is the size of a range up to which a curve is checked at every point.
	mostListed = 1 << 21
	// quickToList is the size at which that can be done for many curves.
	quickToList = 1 << 17
)

// Tube asks for a whole function of a whole number.
type Tube struct {
	integer.Range
	At    func(x int64) (low, high float64) // bound the result; either may be infinite
	Marks []int64                           // rising; a search that samples must not miss these
	Sign  int64                             // 1 if the result may not fall, -1 if it may not rise
	Wide  bool                              // products may have 64 bits
	Hasty bool                              // try only the likeliest forms

	caution float64 // the share of its width that is kept clear where it is only sampled, beyond the usual
}

// band is a tube whose bounds are within 32 bits, and listed if they are few enough.
type band struct {
	Tube
	list [][2]float64
}

// newBand lists up to so many points. It returns nil if one has no whole result, or the context ends.
func newBand(ctx context.Context, t Tube, most int64) *band {
	b := &band{Tube: t}
	if t.High-t.Low >= most {
		return b
	}
	list := make([][2]float64, t.High-t.Low+1)
	for i := range list {
		if list[i][0], list[i][1] = b.at(t.Low + int64(i)); isEmpty(list[i][0], list[i][1]) || i%1024 == 0 && ctx.Err() != nil {
			return nil
		}
	}
	// A monotone result is held by the bounds before it on one side, and by those after it on the other.
	for i, j := 1, len(list)-2; t.Sign != 0 && j >= 0; i, j = i+1, j-1 {
		if t.Sign > 0 {
			list[i][0], list[j][1] = max(list[i][0], list[i-1][0]), min(list[j][1], list[j+1][1])
		} else {
			list[i][1], list[j][0] = min(list[i][1], list[i-1][1]), max(list[j][0], list[j+1][0])
		}
	}
	if b.list = list; slices.ContainsFunc(list, func(ends [2]float64) bool { return isEmpty(ends[0], ends[1]) }) {
		return nil
	}
	return b
}

// folded is newBand for a fold. Each of its points costs two of the band's, so it is listed only where that is cheap.
func (b *band) folded(ctx context.Context, f fold) *band {
	if b.list == nil {
		return newBand(ctx, f.tube(b), quickToList)
	}
	return newBand(ctx, f.tube(b), mostListed)
}

func isEmpty(low, high float64) bool { return !(math.Ceil(low) <= high) }

func (b *band) at(x int64) (low, high float64) {
	if b.list != nil {
		ends := &b.list[x-b.Low]
		return ends[0], ends[1]
	}
	low, high = b.At(x)
	return max(low, math.MinInt32), min(high, math.MaxInt32)
}

func (b *band) middle(x int64) float64 {
	low, high := b.at(x)
	return (low + high) / 2
}

// marksIn returns those from first to last, and how many to step over so as to take at most so many.
func (b *band) marksIn(first, last int64, most int) (marks []int64, stride int) {
	from, _ := slices.BinarySearch(b.Marks, first)
	to, _ := slices.BinarySearch(b.Marks, last+1)
	return b.Marks[from:to], 1 + (to-from)/most
}
