package metrics

import (
	"slices"
	"testing"
	"time"
)

func TestTrendKeepsADayAndDownsamplesWithoutLosingSpikes(t *testing.T) {
	var s Trend
	const spike = maxSamples + 7
	var now int64
	for i := range maxSamples + 100 {
		now = int64(i) * SampleInterval.Milliseconds()
		sample := Sample{Time: now, P95Ms: -1}
		if i == spike {
			sample.Backlog = 900
		}
		s.Add(sample)
	}
	if len(s.samples) != maxSamples {
		t.Errorf("%d samples are kept, want %d", len(s.samples), maxSamples)
	}
	for span, wantStep := range map[time.Duration]time.Duration{15 * time.Minute: SampleInterval, TrendSpan: 4 * time.Minute} {
		points, step := s.Read(now, span)
		if step != wantStep || len(points) > maxPoints+1 || points[0].Time < now-span.Milliseconds() ||
			points[len(points)-1].Time != now {
			t.Errorf("%v: %d points, %v apart, from %d to %d", span, len(points), step, points[0].Time, points[len(points)-1].Time)
		}
		if !slices.ContainsFunc(points, func(p Sample) bool { return p.Backlog == 900 && p.P95Ms == -1 }) {
			t.Errorf("%v: the spike is lost", span)
		}
	}
}

func TestTrendStaysInOrderWhenTheClockIsSetBack(t *testing.T) {
	var s Trend
	for _, at := range []int64{10_000, 20_000, 30_000, 15_000} {
		s.Add(Sample{Time: at})
	}
	if got, _ := s.Read(15_000, time.Hour); !slices.Equal(got, []Sample{{Time: 10_000}, {Time: 15_000}}) {
		t.Errorf("got %v", got)
	}
}
