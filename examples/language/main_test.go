package main

import "testing"

func TestItCountsFurtherThanItWasTaught(t *testing.T) {
	net, _, err := learn(t.Context(), 12, 0)
	if err != nil {
		t.Fatal(err)
	}
	if right := rightUpTo(net, 100); right < 15 {
		t.Errorf("it is right only up to n = %d", right)
	}
}
