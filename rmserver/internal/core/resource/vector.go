package resource

import "math"

// Vector is a whole amount of each resource.
type Vector [NumTypes]int64

// Infinite is more than any cluster has, yet safe to add to and subtract from.
const Infinite = math.MaxInt64 / 4

// Unlimited returns the vector that is [Infinite] in every resource.
func Unlimited() Vector {
	var v Vector
	for t := range v {
		v[t] = Infinite
	}
	return v
}

// IsZero reports whether v has none of any resource.
func (v Vector) IsZero() bool { return v == Vector{} }

// Add returns v + w.
func (v Vector) Add(w Vector) Vector {
	for t := range v {
		v[t] += w[t]
	}
	return v
}

// Sub returns v - w, which may be negative.
func (v Vector) Sub(w Vector) Vector {
	for t := range v {
		v[t] -= w[t]
	}
	return v
}

// Times returns n × v.
func (v Vector) Times(n int64) Vector {
	for t := range v {
		v[t] *= n
	}
	return v
}

// Accumulate adds n × w to v in place. n may be negative.
func (v *Vector) Accumulate(w Vector, n int) {
	for t := range v {
		v[t] += w[t] * int64(n)
	}
}

// Min returns the smaller amount of each resource.
func (v Vector) Min(w Vector) Vector {
	for t := range v {
		v[t] = min(v[t], w[t])
	}
	return v
}

// Max returns the larger amount of each resource.
func (v Vector) Max(w Vector) Vector {
	for t := range v {
		v[t] = max(v[t], w[t])
	}
	return v
}

// Remaining returns what is left of v after used, and 0 of a resource that is overdrawn.
func (v Vector) Remaining(used Vector) Vector {
	for t := range v {
		v[t] = max(v[t]-used[t], 0)
	}
	return v
}

// FitsIn reports whether v is within limit in every resource.
func (v Vector) FitsIn(limit Vector) bool {
	for t := range v {
		if v[t] > limit[t] {
			return false
		}
	}
	return true
}

// Exceeds returns the first resource of which v has more than limit, and false if there is none.
func (v Vector) Exceeds(limit Vector) (Type, bool) {
	for t := range NumTypes {
		if v[t] > limit[t] {
			return t, true
		}
	}
	return 0, false
}

// Scale returns factor × v, rounded.
func (v Vector) Scale(factor float64, round Rounding) Vector {
	for t := range v {
		v[t] = round(float64(v[t]) * factor)
	}
	return v
}

// RoundUpTo rounds each amount up to a multiple of unit's. No amount may be negative.
func (v Vector) RoundUpTo(unit Vector) Vector {
	for t := range v {
		v[t] = (v[t] + unit[t] - 1) / unit[t] * unit[t]
	}
	return v
}

// RoundTo rounds each amount to a multiple of unit's. It goes through floating point,
// and so suits computed limits; [Vector.RoundUpTo] is exact.
func (v Vector) RoundTo(unit Vector, round Rounding) Vector {
	for t := range v {
		v[t] = round(float64(v[t])/float64(unit[t])) * unit[t]
	}
	return v
}
