package resource

import "math"

// Fractional is a [Vector] before rounding: 40% of 2 vcores is still a guarantee.
type Fractional [NumTypes]float64

// Fractional returns v in floating point.
func (v Vector) Fractional() Fractional {
	var f Fractional
	for t := range v {
		f[t] = float64(v[t])
	}
	return f
}

// Round returns f in whole amounts.
func (f Fractional) Round(round Rounding) Vector {
	var v Vector
	for t := range f {
		v[t] = round(f[t])
	}
	return v
}

// Epsilon absorbs the error of floating point, so that 30% of 10 rounds to 3 in either direction.
const Epsilon = 1e-6

// Rounding turns an amount into a whole one.
type Rounding func(float64) int64

// Floor rounds down, to at most [Infinite].
func Floor(x float64) int64 { return int64(min(math.Floor(x+Epsilon), Infinite)) }

// Ceil rounds up, to at most [Infinite].
func Ceil(x float64) int64 { return int64(min(math.Ceil(x-Epsilon), Infinite)) }

// Nearest rounds to the nearest whole amount.
func Nearest(x float64) int64 { return int64(math.Round(x)) }
