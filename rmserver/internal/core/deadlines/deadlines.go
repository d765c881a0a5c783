// Package deadlines tracks when things must end (YARN-3813).
//
// Deadlines are timestamps, in milliseconds since the epoch, rather than
// durations: setting one again, or loading it after a restart, cannot give
// anything extra time.
//
// The package reads no clock and kills nothing. Its owner sleeps until
// [Heap.Next], then acts on what [Heap.Expired] yields.
package deadlines

import (
	"container/heap"
	"iter"
	"math"
)

// Never is later than every deadline.
const Never = math.MaxInt64

// Heap holds at most one deadline for each key. The zero value is empty.
// It is not safe for concurrent use.
type Heap[K comparable] struct {
	byKey map[K]*deadline[K]
	heap  deadlineHeap[K]
	sets  uint64
}

type deadline[K any] struct {
	key   K
	at    int64
	order uint64 // breaks ties, so that a replay expires keys in the same order
	index int
}

// Set gives key a deadline, in place of any that it had.
func (d *Heap[K]) Set(key K, at int64) {
	d.sets++
	if e, ok := d.byKey[key]; ok {
		e.at, e.order = at, d.sets
		heap.Fix(&d.heap, e.index)
		return
	}
	if d.byKey == nil {
		d.byKey = map[K]*deadline[K]{}
	}
	e := &deadline[K]{key: key, at: at, order: d.sets}
	d.byKey[key] = e
	heap.Push(&d.heap, e)
}

// Remove takes away key's deadline, if it has one.
func (d *Heap[K]) Remove(key K) {
	if e, ok := d.byKey[key]; ok {
		heap.Remove(&d.heap, e.index)
		delete(d.byKey, key)
	}
}

// Next returns the earliest deadline, or [Never].
func (d *Heap[K]) Next() int64 {
	if len(d.heap) == 0 {
		return Never
	}
	return d.heap[0].at
}

// Expired removes and yields each key whose deadline is at or before now,
// earliest first. The loop's body may set and remove deadlines.
func (d *Heap[K]) Expired(now int64) iter.Seq[K] {
	return func(yield func(K) bool) {
		for len(d.heap) > 0 && d.heap[0].at <= now {
			key := d.heap[0].key
			d.Remove(key)
			if !yield(key) {
				return
			}
		}
	}
}

type deadlineHeap[K any] []*deadline[K]

func (h *deadlineHeap[K]) Len() int { return len(*h) }

func (h *deadlineHeap[K]) Less(i, j int) bool {
	a, b := (*h)[i], (*h)[j]
	return a.at < b.at || a.at == b.at && a.order < b.order
}

func (h *deadlineHeap[K]) Swap(i, j int) {
	s := *h
	s[i], s[j] = s[j], s[i]
	s[i].index, s[j].index = i, j
}

func (h *deadlineHeap[K]) Push(x any) {
	e, _ := x.(*deadline[K])
	e.index = len(*h)
	*h = append(*h, e)
}

func (h *deadlineHeap[K]) Pop() any {
	last := len(*h) - 1
	e := (*h)[last]
	(*h)[last] = nil
	*h = (*h)[:last]
	return e
}
