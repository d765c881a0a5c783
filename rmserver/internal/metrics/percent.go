package metrics

import "math"

// Percent returns part as a percentage of whole, to four decimal places, and 0 if whole is 0.
func Percent(part, whole float64) float64 {
	if whole == 0 {
		return 0
	}
	return math.Round(1e6*part/whole) / 1e4
}
