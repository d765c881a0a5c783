package etcdlog

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"
)

const (
	// A snapshot is due once the entries are as large as the last snapshot, and at least
	// minLogBytes. So snapshots at most double what is written.
	minLogBytes = 4 << 20
	// entryOverhead is about what etcd spends on an entry's key and its copy of head.
	entryOverhead = 400
	// maxSnapshotAge bounds how long something that was deleted stays in the log.
	maxSnapshotAge = time.Hour
)

// Append adds an entry. The caller must then put it into the replica, and call [Term.Applied], before
// it appends another. Append waits for etcd as long as the term lasts, and an error ends the term.
func (t *Term) Append(entry []byte) error {
	if t.readOnly {
		return ErrNoSpace
	}
	// A small entry is always tried, since it may be what frees space.
	if m := t.measured.Load(); len(entry) > requestBytes && int64(len(entry)) > m.quota-m.quota/8-m.inUse {
		t.log.entryRefused = true
		return t.fail(fmt.Errorf("%w: a commit of %d bytes does not fit: %s", ErrNoSpace, len(entry), t.Space().Advice))
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	l := t.log
	next := l.head
	next.Last++
	next.LogBytes += int64(len(entry)) + entryOverhead
	w := &partWriter{term: t, series: entries, n: next.Last}
	if _, err := w.Write(entry); err != nil {
		return t.fail(err)
	}
	t.written.Add(w.total + entryOverhead)
	return t.fail(t.moveHead(next, w.lastParts()...))
}

// Applied reports that the last entry is in the replica, or with an error that it is not, which ends the term.
func (t *Term) Applied(err error) {
	if err != nil {
		t.end(err)
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.log.applied = t.log.head.Last
	select {
	case t.appended <- struct{}{}:
	default:
	}
}

// position returns the log's head, and the last entry that is in the replica.
func (t *Term) position() (h head, applied int64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.log.head, t.log.applied
}

// moveHead writes head together with ops. The caller holds t.mu. The transaction compares
// head as well as the leader key, so a request that timed out and arrives late changes nothing.
func (t *Term) moveHead(next head, ops ...clientv3.Op) error {
	l, key := t.log, t.log.prefix+keyHead
	if next.ID == "" {
		next.Layout, next.ID, next.SnapshotTime = layout, rand.Text(), now()
	}
	text, err := json.Marshal(next)
	if err != nil {
		return err
	}
	headUnchanged := clientv3.Compare(clientv3.ModRevision(key), "=", l.head.revision)
	reply, err := l.transact(t.ctx,
		[]clientv3.Cmp{t.isLeader(), headUnchanged},
		append(ops, clientv3.OpPut(key, string(text))),
		[]clientv3.Op{clientv3.OpGet(l.prefix + keyLeader), clientv3.OpGet(key)})
	if err != nil {
		return err
	}
	next.revision = reply.Header.Revision
	if !reply.Succeeded {
		leader, stored := resultOf(reply, 0), resultOf(reply, 1)
		if leader == nil || leader.CreateRevision != t.revision || stored == nil || string(stored.Value) != string(text) {
			return errFenced
		}
		next.revision = stored.ModRevision // an earlier request succeeded, but its response was lost
	}
	l.head = next
	t.logBytes.Store(next.bytes())
	return nil
}

// partWriter stores an entry or a snapshot, except for its last parts, which go with head.
type partWriter struct {
	term   *Term
	series series
	n      int64

	part    int
	pending []byte
	total   int64
}

func (w *partWriter) Write(p []byte) (int, error) {
	w.pending = append(w.pending, p...)
	w.total += int64(len(p))
	for len(w.pending) > requestBytes {
		if err := w.term.fencedTxn(w.term.ctx, w.takeParts(requestBytes/partBytes)...); err != nil {
			return 0, err
		}
	}
	return len(p), nil
}

// takeParts returns the puts of the next full parts.
func (w *partWriter) takeParts(count int) (puts []clientv3.Op) {
	for range count {
		puts = append(puts, clientv3.OpPut(w.term.log.prefix+w.series.part(w.n, w.part, false), string(w.pending[:partBytes])))
		w.pending = w.pending[partBytes:]
		w.part++
	}
	return puts
}

func (w *partWriter) lastParts() []clientv3.Op {
	puts := w.takeParts(max(len(w.pending)-1, 0) / partBytes)
	return append(puts, clientv3.OpPut(w.term.log.prefix+w.series.part(w.n, w.part, true), string(w.pending)))
}

// deleteUnfinished deletes the parts of any entry or snapshot that an earlier leader did not finish.
func (t *Term) deleteUnfinished() error {
	l := t.log
	return t.fencedTxn(t.ctx,
		l.deleteRange(entries.from(l.head.Last+1), entries.end()),
		l.deleteRange(snapshots.from(l.head.Snapshot+1), snapshots.end()))
}

func (h head) snapshotDue() bool {
	return h.LogBytes >= max(h.SnapshotBytes, minLogBytes) || now()-h.SnapshotTime >= maxSnapshotAge.Milliseconds()
}

// maintain takes snapshots, compacts etcd and watches its quota until the term ends, or returns why it could not.
func (t *Term) maintain() error {
	measurements := time.NewTicker(measureInterval)
	defer measurements.Stop()
	compactTo := t.revision
	for {
		select {
		case <-t.ctx.Done():
			return nil
		case <-t.appended:
		case <-measurements.C:
			if err := t.watchQuota(); err != nil {
				return err
			}
		}
		h, applied := t.position()
		if applied <= h.Snapshot || !h.snapshotDue() || !t.snapshotFits(h.bytes()) {
			continue
		}
		revision, err := t.snapshot(applied, h.LogBytes)
		if err != nil {
			return err
		}
		// Compacting only up to the previous snapshot lets followers and other users of etcd finish their reads.
		t.log.compact(t.ctx, compactTo)
		compactTo = revision
		t.measure()
	}
}

// snapshot replaces the entries up to n, which are in the replica and make up
// about logBytes. It returns the revision of etcd at which it did.
func (t *Term) snapshot(n, logBytes int64) (int64, error) {
	l, w := t.log, &partWriter{term: t, series: snapshots, n: n}
	if err := l.replica.Dump(w); err != nil {
		return 0, err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	next := l.head
	next.Snapshot, next.Last = n, max(next.Last, n)
	next.SnapshotTime, next.SnapshotBytes, next.LogBytes = now(), w.total, next.LogBytes-logBytes
	err := t.moveHead(next, append(w.lastParts(),
		l.deleteRange(entries.from(0), entries.from(n+1)),
		l.deleteRange(snapshots.from(0), snapshots.from(n)))...)
	t.written.Add(w.total)
	return l.head.revision, err
}

// Seed creates the log from the replica's present state. It fails if the log exists.
func (l *Log) Seed(ctx context.Context, leaderValue string) error {
	errExists := permanentErrorf("%s holds a cluster already, and it was left as it is; "+
		"stop its servers, and choose another prefix or delete the keys under %s", l.cfg.URL, l.prefix)
	if l.Exists() {
		return errExists
	}
	t, err := l.campaign(ctx, leaderValue)
	if t == nil {
		return cmp.Or(err, errExists)
	}
	defer t.Resign()
	defer context.AfterFunc(ctx, func() { t.end(ctx.Err()) })()
	if s, err := l.readState(t.ctx); err != nil || s.head.revision != 0 {
		return cmp.Or(err, errExists)
	}
	err = t.deleteUnfinished()
	if err == nil {
		_, err = t.snapshot(1, 0)
	}
	return t.fail(err)
}
