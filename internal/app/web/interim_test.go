package web

import (
	"slices"
	"strconv"
	"testing"

	"github.com/slant-nn/slant"
)

func TestProvenNetworksComeAsTheSearchGoes(t *testing.T) {
	s := NewSite(t)
	changes := Changes{"formula": "sin(2*x)*exp(y)", "ranges": On("x=-1:1", "y=-1:1"), "tol": "0.1"}
	cards := s.Cards("network", changes)
	var units []int
	for i, c := range cards {
		count, _ := strconv.Atoi(c.Facts[0].Value)
		units = append(units, -count)
		if last := i == len(cards)-1; c.Live == last || (c.Command != "") != last || c.Verdict != slant.Proved ||
			provenError(t, c) > 0.1 || len(c.Pictures) == 0 {
			t.Errorf("card %d of %d: %s, live %t, facts %v, command %q", i+1, len(cards), c.Verdict, c.Live, c.Facts, c.Command)
		}
	}
	if len(cards) < 2 || !slices.IsSorted(units) {
		t.Errorf("the sizes, negated, are %v", units)
	}
	// An export searches unwatched.
	other := NewSite(t)
	other.File("export", changes)
	if again := other.Cards("network", changes); len(again) != 1 || again[0].Mark != cards[len(cards)-1].Mark {
		t.Error("watching the search changed its result")
	}
}
