package surface

import (
	"fmt"
	"os"
	"strconv"
	"strings"
)

var tunes = func() map[string]float64 {
	m := map[string]float64{}
	for _, kv := range strings.Fields(os.Getenv("TUNE")) {
		k, v, _ := strings.Cut(kv, "=")
		m[k], _ = strconv.ParseFloat(v, 64)
	}
	return m
}()
var stats [4]int

func tune(name string, v float64) float64 {
	if x, ok := tunes[name]; ok {
		return x
	}
	return v
}
func debugf(f string, a ...any) {
	if tunes["v"] > 0 {
		fmt.Printf(f+" %v\n", append(a, stats)...)
	}
}
