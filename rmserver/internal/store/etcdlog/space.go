package etcdlog

import (
	"fmt"
	"time"
)

// measureInterval is how often a leader asks etcd for its size.
const measureInterval = 500 * time.Millisecond

// Space is how far a log is from filling etcd.
type Space struct {
	Quota int64
	// Free is what remains of the quota once the next snapshot is written too. The log shrinks only through that.
	Free int64
	// Advice gives the cause and the remedy, for when Free is too little.
	Advice string
}

// measurement is etcd's usage, and the size of the log at that time.
type measurement struct {
	usage
	logBytes         int64
	compactionDenied bool
}

// Space goes by the last measurement, and by what has been appended since. It never waits.
func (t *Term) Space() Space {
	m, logBytes := t.measured.Load(), t.logBytes.Load()
	s := Space{Quota: m.quota, Free: t.unusedBytes() - logBytes}
	switch {
	case t.readOnly:
		s.Free, s.Advice = 0, "etcd has raised its alarm NOSPACE; "+alarmRemedy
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

// unusedBytes estimates how much of the quota is unused.
func (t *Term) unusedBytes() int64 {
	m := t.measured.Load()
	return m.quota - m.inUse - max(t.logBytes.Load()-m.logBytes, 0)
}

// fits reports whether that many bytes can be written at no risk of the alarm.
func (t *Term) fits(bytes int64) bool { return bytes <= t.unusedBytes()-t.measured.Load().quota/16 }

// measure asks etcd for its size. If etcd does not say, the last answer stands.
func (t *Term) measure() usage {
	logBytes := t.logBytes.Load()
	u, err := t.log.measure(t.ctx)
	if err != nil {
		return t.measured.Load().usage
	}
	t.measured.Store(&measurement{u, logBytes, t.log.compactionDenied})
	return u
}

// watchQuota frees space before it runs short. It fails if the alarm has been raised all the same.
func (t *Term) watchQuota() error {
	l, u := t.log, t.measure()
	if u.alarm {
		return fmt.Errorf("%w: %s has raised its alarm NOSPACE", ErrNoSpace, l.cfg.URL)
	}
	if t.Space().Free < u.quota*3/8 {
		l.compact(t.ctx, u.revision)
		if err := t.snapshotIfSmaller(); err != nil {
			return err
		}
		_ = l.probe(t.ctx) // etcd updates its sizes only as it writes
		u = t.measure()
	}
	if u.fragmented() {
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
	if int64(size) > h.bytes()-saving || !t.fits(int64(size)) {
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
