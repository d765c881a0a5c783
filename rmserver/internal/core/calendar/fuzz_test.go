package calendar

import "testing"

func FuzzCalendarMovesOn(f *testing.F) {
	f.Add("*/5 * * * *", "Europe/Paris", uint32(0))
	f.Add("30 2 * 3 SUN", "America/New_York", uint32(100_000))
	f.Add("@daily", "Australia/Lord_Howe", uint32(7))
	f.Fuzz(func(t *testing.T, expression, zone string, minutes uint32) {
		c, err := New(expression, zone, 0)
		if err != nil {
			return
		}
		from := 1_767_225_600_000 + int64(minutes%10_000_000)*60_000
		if next := c.After(from); next <= from {
			t.Errorf("%q in %q comes after %d at %d", expression, zone, from, next)
		}
	})
}
