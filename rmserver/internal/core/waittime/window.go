package waittime

import (
	"maps"
	"math/bits"
	"slices"
)

const (
	slotMs = 60_000
	slots  = 16 // fifteen whole minutes, and the one that is running
)

// WindowStart returns the earliest time that a [Window] covers at now.
func WindowStart(now int64) int64 { return (now/slotMs - slots + 1) * slotMs }

// Histogram counts waits. It keeps seven significant bits of each, so a wait
// under 128 ms is exact and a longer one is low by less than 1.6%.
type Histogram map[int64]int64

// Add counts one wait.
func (h Histogram) Add(waitMs int64) {
	waitMs = max(waitMs, 0)
	drop := max(bits.Len64(uint64(waitMs))-7, 0)
	h[waitMs>>drop<<drop]++
}

// Count returns the number of waits.
func (h Histogram) Count() (n int64) {
	for _, count := range h {
		n += count
	}
	return n
}

// Percentile returns the least wait that p percent of all do not exceed, or -1 if there are none.
func (h Histogram) Percentile(p int64) int64 {
	rank := (h.Count()*p + 99) / 100
	for _, wait := range slices.Sorted(maps.Keys(h)) {
		rank -= h[wait]
		if rank <= 0 {
			return wait
		}
	}
	return -1
}

// Window remembers the waits that ended recently, in bounded memory. The zero value is empty.
type Window [slots]struct {
	minute int64
	waits  Histogram
}

// Add counts a wait that ended at now.
func (w *Window) Add(now, waitMs int64) {
	minute := now / slotMs
	slot := &w[minute%slots]
	if slot.minute != minute || slot.waits == nil {
		slot.minute, slot.waits = minute, Histogram{}
	}
	slot.waits.Add(waitMs)
}

// MergeInto adds to h the waits that ended since [WindowStart].
func (w *Window) MergeInto(h Histogram, now int64) {
	for _, slot := range w {
		if slot.minute*slotMs >= WindowStart(now) {
			for wait, count := range slot.waits {
				h[wait] += count
			}
		}
	}
}
