package resource

import "testing"

func TestArithmeticWorksOnEachResource(t *testing.T) {
	a, b := Vector{Memory: 1000, VCores: 2}, Vector{Memory: 300, VCores: 5}
	unit := Vector{Memory: 128, VCores: 1}
	accumulated := a
	accumulated.Accumulate(b, -2)
	for name, c := range map[string]struct{ got, want Vector }{
		"Add":        {a.Add(b), Vector{1300, 7}},
		"Sub":        {a.Sub(b), Vector{700, -3}},
		"Times":      {a.Times(3), Vector{3000, 6}},
		"Accumulate": {accumulated, Vector{400, -8}},
		"Min":        {a.Min(b), Vector{300, 2}},
		"Max":        {a.Max(b), Vector{1000, 5}},
		"Remaining":  {a.Remaining(b), Vector{700, 0}},
		"Scale":      {a.Scale(0.3, Ceil), Vector{300, 1}},
		"RoundUpTo":  {a.RoundUpTo(unit), Vector{1024, 2}},
		"RoundTo":    {a.RoundTo(unit, Floor), Vector{896, 2}},
		"the wire":   {FromSize(a.Size()), a},
	} {
		if c.got != c.want {
			t.Errorf("%s: got %v, want %v", name, c.got, c.want)
		}
	}
}

func TestEachResourceCanExceedALimit(t *testing.T) {
	limit := Unlimited()
	if _, over := limit.Exceeds(limit); over || !limit.FitsIn(limit) {
		t.Error("a vector does not fit in itself")
	}
	for want := range NumTypes {
		v := limit
		v[want]++
		if got, over := v.Exceeds(limit); !over || got != want || v.FitsIn(limit) {
			t.Errorf("with too much %s, Exceeds gave %d, %v", want.Name(), got, over)
		}
		if want.Name() == "" || want.Unit() == "" {
			t.Errorf("resource %d lacks its name or its unit", want)
		}
	}
}
