package metrics

import (
	"slices"
	"sort"
	"sync"
	"time"
)

const (
	// SampleInterval is the time between two samples of a [Trend].
	SampleInterval = 5 * time.Second
	// TrendSpan is how far a [Trend] reaches back.
	TrendSpan = 24 * time.Hour

	maxSamples = int(TrendSpan / SampleInterval)
	maxPoints  = 360 // of one read
)

// Sample is the cluster at one time.
type Sample struct {
	Time int64 `json:"time"`
	// The percentiles are those of the root queue, and -1 if nothing has waited lately.
	P50Ms             int64 `json:"p50Ms"`
	P95Ms             int64 `json:"p95Ms"`
	P99Ms             int64 `json:"p99Ms"`
	WaitingApps       int64 `json:"waitingApps"`
	PendingContainers int64 `json:"pendingContainers"`
	Backlog           int64 `json:"backlog"`
	NodeIntervalMs    int64 `json:"nodeIntervalMs"`
	MasterIntervalMs  int64 `json:"masterIntervalMs"`
}

// peak takes the greater of each value, so that no spike is lost in a long view.
func peak(a, b Sample) Sample {
	return Sample{
		Time:              max(a.Time, b.Time),
		P50Ms:             max(a.P50Ms, b.P50Ms),
		P95Ms:             max(a.P95Ms, b.P95Ms),
		P99Ms:             max(a.P99Ms, b.P99Ms),
		WaitingApps:       max(a.WaitingApps, b.WaitingApps),
		PendingContainers: max(a.PendingContainers, b.PendingContainers),
		Backlog:           max(a.Backlog, b.Backlog),
		NodeIntervalMs:    max(a.NodeIntervalMs, b.NodeIntervalMs),
		MasterIntervalMs:  max(a.MasterIntervalMs, b.MasterIntervalMs),
	}
}

// Trend keeps a day of samples, so that a chart shows the past as soon as it is opened.
// It lives in memory only. The zero value is empty, and it is safe for concurrent use.
type Trend struct {
	mu      sync.Mutex
	samples []Sample // oldest first
}

// Add appends a sample. If the clock was set back, the samples that lie in the future are dropped.
func (t *Trend) Add(sample Sample) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.samples = append(t.samples[:t.firstAtOrAfter(sample.Time)], sample)
	t.samples = slices.Delete(t.samples, 0, max(len(t.samples)-maxSamples, 0))
}

func (t *Trend) firstAtOrAfter(timestamp int64) int {
	return sort.Search(len(t.samples), func(i int) bool { return t.samples[i].Time >= timestamp })
}

// Read returns the span before now as a few hundred points at most, oldest first,
// and the time that each point covers.
func (t *Trend) Read(now int64, span time.Duration) (points []Sample, step time.Duration) {
	t.mu.Lock()
	defer t.mu.Unlock()
	samples := t.samples[t.firstAtOrAfter(now-span.Milliseconds()):]
	step = SampleInterval * time.Duration(max((len(samples)+maxPoints-1)/maxPoints, 1))
	points = []Sample{}
	for _, sample := range samples {
		// Steps are aligned to the epoch, so the past looks the same in every read.
		if last := len(points) - 1; last >= 0 && points[last].Time/step.Milliseconds() == sample.Time/step.Milliseconds() {
			points[last] = peak(points[last], sample)
		} else {
			points = append(points, sample)
		}
	}
	return points, step
}
