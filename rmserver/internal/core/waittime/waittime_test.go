package waittime

import (
	"math"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
)

func size(mb int64) record.Size { return record.Size{MemoryMB: mb, VCores: 1} }

func TestAMeterStaysBoundedAndExact(t *testing.T) {
	var m Meter
	for mb := range int64(100) {
		m = m.Add(0, Pending{Size: size(mb + 1), Containers: 1})
	}
	for mb := range int64(100) {
		m = m.Add(10, Pending{Size: size(mb + 1), Containers: -1})
	}
	w := Sum(99, m)
	if len(m) != maxSizes+1 || w.ContainerWaitMs != 1000 || w.BySize[0].Size.MemoryMB != 0 || w.BySize[0].ContainerWaitMs != 360 {
		t.Errorf("%d sizes, %d ms in all, and the first is %+v", len(m), w.ContainerWaitMs, w.BySize[0])
	}
}

func TestAClockSetBackTakesNoWaitAway(t *testing.T) {
	m := Meter{}.Add(100, Pending{Size: size(64), AMs: 1}).Add(150, Pending{Size: size(64), Containers: 1})
	if w := Sum(20, m); w.AMWaitMs != 50 || w.ContainerWaitMs != 0 {
		t.Errorf("got %+v", w)
	}
}

func TestPercentiles(t *testing.T) {
	h := Histogram{}
	if got := h.Percentile(50); got != -1 {
		t.Errorf("of nothing: %d", got)
	}
	for ms := range int64(99) {
		h.Add(ms + 1)
	}
	h.Add(1_000_000)
	p50, p99, top := h.Percentile(50), h.Percentile(99), h.Percentile(100)
	if p50 != 50 || p99 != 99 || top > 1_000_000 || top < 984_000 {
		t.Errorf("p50 %d, p99 %d, p100 %d", p50, p99, top)
	}
}

func TestAWindowForgets(t *testing.T) {
	const minute = 60_000
	var w Window
	w.Add(0, 1)
	w.Add(10*minute, 2)
	count := func(now int64) int64 {
		h := Histogram{}
		w.MergeInto(h, now)
		return h.Count()
	}
	if before, after := count(16*minute-1), count(16*minute); before != 2 || after != 1 {
		t.Errorf("%d waits just before the first leaves, and %d after", before, after)
	}
	w.Add(16*minute, 3) // in the slot of the first
	if got := count(16 * minute); got != 2 {
		t.Errorf("%d waits after a slot was used again", got)
	}
}

func TestAWaitTooLongToCountNeverTurnsNegative(t *testing.T) {
	const day = 24 * 3600 * 1000
	m := Meter{}.Add(0, Pending{Size: size(64), Containers: 999_900_000_000}).Add(0, Pending{Size: size(128), Containers: 3})
	m = m.Add(2*day, Pending{Size: size(64), Containers: -1})
	if w := Sum(3*day, m); w.ContainerWaitMs != math.MaxInt64 || w.BySize[1].ContainerWaitMs != 9*day {
		t.Errorf("got %+v", w)
	}
}
