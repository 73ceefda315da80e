// Table prints the voltage of a type K thermocouple at each degree from 0 to 1372 °C, to the microvolt, as CSV.
package main

import (
	"fmt"
	"math"
)

// millivolts is the ITS-90 reference function, with the coefficients of NIST Monograph 175.
func millivolts(celsius float64) float64 {
	sum := 0.0
	for _, coefficient := range []float64{
		-0.121047212750e-25, 0.971511471520e-22, -0.320207200030e-18, 0.560750590590e-15, -0.560728448890e-12,
		0.318409457190e-09, -0.994575928740e-07, 0.185587700320e-04, 0.389212049750e-01, -0.176004136860e-01,
	} {
		sum = sum*celsius + coefficient
	}
	off := celsius - 126.9686
	return sum + 0.1185976*math.Exp(-0.1183432e-3*off*off)
}

func main() {
	fmt.Println("millivolts,celsius")
	for celsius := range 1373 {
		fmt.Printf("%.3f,%d\n", math.Abs(millivolts(float64(celsius))), celsius)
	}
}
