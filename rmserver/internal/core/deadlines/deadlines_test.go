package deadlines

import (
	"slices"
	"testing"
)

func TestDeadlinesExpireInOrder(t *testing.T) {
	var d Heap[string]
	if d.Next() != Never {
		t.Fatalf("an empty set has the deadline %d", d.Next())
	}
	d.Set("late", 30)
	d.Set("first of two", 20)
	d.Set("second of two", 20)
	d.Set("extended", 5)
	d.Set("shortened", 99)
	d.Set("removed", 1)
	d.Set("extended", 40)
	d.Set("shortened", 10)
	d.Remove("removed")
	d.Remove("unknown")

	for _, step := range []struct {
		now, next int64
		want      []string
	}{
		{9, 10, nil},
		{20, 30, []string{"shortened", "first of two", "second of two"}},
		{20, 30, nil},
		{100, Never, []string{"late", "extended"}},
	} {
		if got := slices.Collect(d.Expired(step.now)); !slices.Equal(got, step.want) || d.Next() != step.next {
			t.Errorf("at %d: expired %q, next %d; want %q, %d", step.now, got, d.Next(), step.want, step.next)
		}
	}
}

func TestTheLoopMayChangeDeadlines(t *testing.T) {
	var d Heap[string]
	d.Set("a", 1)
	d.Set("b", 2)
	var got []string
	for key := range d.Expired(5) {
		got = append(got, key)
		d.Remove("b")
		d.Set(key, 6)
	}
	if !slices.Equal(got, []string{"a"}) || d.Next() != 6 {
		t.Errorf("expired %q, next %d", got, d.Next())
	}
}
