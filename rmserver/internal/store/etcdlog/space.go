package etcdlog

import (
	"fmt"
	"time"
)

// measureInterval is how often a leader asks etcd for its size.
const measureInterval = 500 * time.Millisecond

// Space is how far a log is from filling etcd.
type Space struct {
	Quota, Unused int64
	// NextSnapshot is the most that the next snapshot needs. The log shrinks only through that.
	NextSnapshot int64
	// Advice gives the cause and the remedy, for when too little is unused.
	Advice string
}

// measurement is etcd's usage, and how much of what the term has written is sure to be in it.
type measurement struct {
	usage
	written          int64
	compactionDenied bool
}

// sizeDelay is how long a write may take to show in etcd's sizes, which it updates in batches.
const sizeDelay = 250 * time.Millisecond

// writtenSample is how much a term had written at some time.
type writtenSample struct {
	written int64
	at      time.Time
}

// Space goes by the last measurement, and by what has been appended since. It never waits.
func (t *Term) Space() Space {
	m := t.measured.Load()
	s := Space{Quota: m.quota, Unused: t.unusedBytes(), NextSnapshot: t.logBytes.Load()}
	switch {
	case t.readOnly:
		s.Unused, s.Advice = 0, "etcd has raised its alarm NOSPACE; "+alarmRemedy
		return s
	case m.compactionDenied:
		s.Advice = "it lets only root compact; give the server's etcd user the role root, or give etcd --auto-compaction-retention"
	case t.log.cfg.NoCompact:
		s.Advice = "compaction is left to it; shorten its --auto-compaction-retention, or raise its --quota-backend-bytes"
	default:
		s.Advice = "end applications that are not needed, or raise its --quota-backend-bytes"
	}
	s.Advice = fmt.Sprintf("etcd is near its quota of %d MiB; %s", m.quota>>20, s.Advice)
	return s
}

// unusedBytes estimates how much can be written before etcd's file reaches the quota. The
// free pages inside the file count by half, since a write may find no run of them that is long enough.
func (t *Term) unusedBytes() int64 {
	m := t.measured.Load()
	return m.quota - m.file + (m.file-m.inUse)/2 - (t.written.Load() - m.written)
}

// leftAfterSnapshot is what stays unused once the next snapshot is written.
func (t *Term) leftAfterSnapshot() int64 { return t.unusedBytes() - t.logBytes.Load() }

// snapshotFits reports whether a snapshot of that size leaves space for the commits that end work.
func (t *Term) snapshotFits(bytes int64) bool {
	return bytes <= t.unusedBytes()-t.measured.Load().quota/8
}

// measure asks etcd for its size. If etcd does not say, the last answer stands.
func (t *Term) measure() usage {
	counted := t.measured.Load().written
	if time.Since(t.sample.at) >= sizeDelay {
		counted = t.sample.written
		t.sample = writtenSample{t.written.Load(), time.Now()}
	}
	u, err := t.log.measure(t.ctx)
	if err != nil {
		return t.measured.Load().usage
	}
	t.measured.Store(&measurement{u, counted, t.log.compactionDenied})
	return u
}

// watchQuota frees space before it runs short. It fails if the alarm has been raised all the same.
func (t *Term) watchQuota() error {
	l, u := t.log, t.measure()
	if u.alarm {
		return fmt.Errorf("%w: %s has raised its alarm NOSPACE", ErrNoSpace, l.cfg.URL)
	}
	if t.leftAfterSnapshot() < u.quota*3/8 {
		l.compact(t.ctx, u.revision)
		if err := t.snapshotIfSmaller(); err != nil {
			return err
		}
		_ = l.probe(t.ctx) // etcd updates its sizes only as it writes
		u = t.measure()
	}
	if u.fragmented() && (u.file > u.quota*3/4 || t.leftAfterSnapshot() < u.quota/3) {
		l.defragment(t.ctx)
	}
	return nil
}

// snapshotIfSmaller takes a snapshot before it is due, if that fits and makes the log much smaller.
func (t *Term) snapshotIfSmaller() error {
	h, applied := t.position()
	saving := t.measured.Load().quota / 32
	if applied <= h.Snapshot || h.bytes() < saving || time.Now().Before(t.nextTrial) {
		return nil
	}
	// Finding the size costs as much as a snapshot, so it gets a tenth of the time at most.
	began := time.Now()
	var size byteCounter
	if err := t.log.replica.Dump(&size); err != nil {
		return err
	}
	t.nextTrial = time.Now().Add(10 * time.Since(began))
	if int64(size) > h.bytes()-saving || !t.snapshotFits(int64(size)) {
		return nil
	}
	revision, err := t.snapshot(applied, h.LogBytes)
	if err == nil {
		t.log.compact(t.ctx, revision)
	}
	return err
}

type byteCounter int64

func (n *byteCounter) Write(p []byte) (int, error) {
	*n += byteCounter(len(p))
	return len(p), nil
}
