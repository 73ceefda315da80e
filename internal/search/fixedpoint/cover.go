package fixedpoint

import (
	"context"
	"math"
)

// cover returns pieces for the whole band, or nil if it takes more than so many.
func (f *fitter) cover(ctx context.Context, most int) []piece {
	switch {
	case f.High-f.Low > math.MaxInt32 && (f.layout >= even || f.grain > 0):
		return nil
	case f.layout == nodes:
		return f.joined(ctx, most)
	case f.layout == even:
		return f.evenly(ctx, most)
	}
	var pieces []piece
	for first, guess := f.Low, int64(1); first <= f.High; {
		p, found := f.longest(first, guess, lastOf(pieces))
		if pieces = append(pieces, p); !found || len(pieces) > most || ctx.Err() != nil {
			return nil
		}
		first, guess = p.last+1, max((p.last+1-first)>>f.grain, 1)
	}
	return pieces
}

func lastOf(pieces []piece) *piece {
	if len(pieces) == 0 {
		return nil
	}
	return &pieces[len(pieces)-1]
}

// longest returns about the longest piece from a point, given a guess at its length in grains.
func (f *fitter) longest(first, guess int64, before *piece) (best piece, found bool) {
	all, fineness := min(f.High-first, math.MaxInt32-1<<f.grain)>>f.grain+1, int64(24)
	if f.thorough {
		fineness = 200
	}
	fits := func(grains int64) bool {
		p, ok := f.fit(first, min(first+grains<<f.grain-1, f.High), before)
		if ok {
			best, found = p, true
		}
		return ok
	}
	// A line can fit a long stretch though rounding keeps it from a short one.
	if before == nil && fits(all) {
		return best, true
	}
	good, bad := int64(0), all+1
	for try, growth := min(guess, all), 1.15; bad-good > 1+good/fineness; growth *= growth {
		if fits(try) {
			good = try
		} else {
			bad = try
		}
		switch growth = min(growth, 8); {
		case bad > all:
			try = min(int64(float64(good)*growth)+1, all)
		case good == 0:
			try = max(int64(float64(bad)/growth), 1)
		default:
			try = (good + bad) / 2
		}
	}
	if good < all && all-good <= good/fineness {
		fits(all)
	}
	return best, found
}

func (f *fitter) evenly(ctx context.Context, most int) (pieces []piece) {
	if (f.High-f.Low)>>f.shift >= int64(most) {
		return nil
	}
	for first := f.Low; first <= f.High; first += 1 << f.shift {
		p, ok := f.fit(first, min(first+1<<f.shift-1, f.High), lastOf(pieces))
		if pieces = append(pieces, p); !ok || len(pieces)%256 == 0 && ctx.Err() != nil {
			return nil
		}
	}
	return pieces
}

// joined moves the ends of separate lines until they meet.
func (f *fitter) joined(ctx context.Context, most int) []piece {
	pieces := f.evenly(ctx, most)
	if pieces == nil {
		return nil
	}
	ends := []int64{pieces[0].c[0]}
	for i, p := range pieces {
		end := p.c[0] + p.c[1]
		if i+1 < len(pieces) {
			end = (end + pieces[i+1].c[0]) >> 1
		}
		ends = append(ends, end)
	}
	for i := range pieces {
		p, points := &pieces[i], int64(64)
		if p.c[0], p.c[1] = ends[i], ends[i+1]-ends[i]; f.thorough {
			points = 2048
		}
		if f.thorough && f.list != nil {
			points = mostListed
		}
		low, high := f.constants(p, points)
		if p.c[0] < low || p.c[0] > high || f.overflows(p) || p.c[1]*f.Sign < 0 || ends[i+1] != int64(int32(ends[i+1])) {
			return nil
		}
	}
	return pieces
}
