package relax

import (
	"math"

	"github.com/slant-nn/slant/internal/formula/interval"
)

// Piece is the runs of a network whose inputs and sums all lie in their ranges.
type Piece struct {
	Ranges []interval.Interval // by unit, so the box comes first
	Cuts   []int32             // the units past the inputs whose ranges were cut

	measures []measure // by unit; nil until every run is known to be finite. Pieces share them.
}

type measure struct {
	slack float64
	size  float64 // bounds the value
}

// Reset makes the piece every run from a box. It keeps its memory.
func (p *Piece) Reset(n *Network, box []interval.Interval) {
	p.Ranges, p.Cuts, p.measures = append(p.Ranges[:0], box[:n.Inputs()]...), p.Cuts[:0], nil
	for len(p.Ranges) < n.Units {
		p.Ranges = append(p.Ranges, interval.Entire())
	}
}

// Copy makes the piece the same as another.
func (p *Piece) Copy(of *Piece) {
	p.Ranges, p.Cuts, p.measures = append(p.Ranges[:0], of.Ranges...), append(p.Cuts[:0], of.Cuts...), of.measures
}

// Split keeps the runs in which a unit's sum is at most a number, and gives upper those where it is at least that.
// It does nothing and reports false unless that divides the runs: a sum that may be NaN is on neither side.
func (p *Piece) Split(n *Network, upper *Piece, unit int, at float64) bool {
	if r := p.Ranges[unit]; !(r.Lo < at && at < r.Hi) || unit >= n.Inputs() && p.measures == nil {
		return false
	}
	if unit >= n.Inputs() {
		p.Cuts = append(p.Cuts, int32(unit))
	}
	upper.Copy(p)
	p.Ranges[unit].Hi, upper.Ranges[unit].Lo = at, at
	return true
}

// Clip narrows a box to where a plane is at most 0, and reports whether anything is left.
// The plane was made for the box whole, which holds this one.
func (p *Plane) Clip(box, whole []interval.Interval) bool {
	for i, slope := range p.Slopes {
		if !(math.Abs(slope)*(whole[i].Hi-whole[i].Lo) > -p.floor) {
			continue
		}
		reach := interval.Next(max(-p.floor, 0) / math.Abs(slope))
		if slope > 0 {
			box[i].Hi = min(box[i].Hi, interval.AddUp(whole[i].Lo, reach))
		} else if slope < 0 {
			box[i].Lo = max(box[i].Lo, interval.AddDown(whole[i].Hi, -reach))
		}
		if box[i].Lo > box[i].Hi {
			return false
		}
	}
	return true
}
