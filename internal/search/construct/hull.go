package construct

// Hull returns the greatest convex line below this one or, for a sign of -1, the least concave one above it.
// It has no more pieces, and stays in any tube whose far edge is convex or concave too.
func (l Line) Hull(sign float64) Line {
	var hull Line
	for i, x := range l.X {
		hull.add(x, l.Y[i])
		for n := hull.Pieces(); n > 1 && sign*hull.slope(n-2) > sign*hull.slope(n-1); n-- {
			hull.X, hull.Y = append(hull.X[:n-1], x), append(hull.Y[:n-1], l.Y[i])
		}
	}
	return hull
}
