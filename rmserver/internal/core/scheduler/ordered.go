package scheduler

import "slices"

// ordered is a sorted set. An item must be removed before anything changes that
// cmp looks at. A slice beats a tree here: most items leave at the front and
// arrive at the back, and a rank is one search.
type ordered[T comparable] struct {
	items []T
	cmp   func(a, b T) int
}

func (o *ordered[T]) len() int { return len(o.items) }

// rank returns how many items come before x.
func (o *ordered[T]) rank(x T) int {
	i, _ := slices.BinarySearchFunc(o.items, x, o.cmp)
	return i
}

func (o *ordered[T]) insert(x T) {
	if n := len(o.items); n == 0 || o.cmp(o.items[n-1], x) < 0 {
		o.items = append(o.items, x)
		return
	}
	o.items = slices.Insert(o.items, o.rank(x), x)
}

func (o *ordered[T]) remove(x T) {
	i := len(o.items) - 1
	switch x {
	case o.items[i]:
	case o.items[0]:
		i = 0
	default:
		i = o.rank(x)
	}
	if o.items[i] != x {
		panic("scheduler: an item changed its place while it was in an ordered set")
	}
	// Closing the gap from the front moves fewer items but gives up capacity, which pays only in a long slice.
	const short = 32
	if len(o.items) < short || i >= len(o.items)/2 {
		o.items = slices.Delete(o.items, i, i+1)
		return
	}
	copy(o.items[1:], o.items[:i])
	clear(o.items[:1])
	o.items = o.items[1:]
}
