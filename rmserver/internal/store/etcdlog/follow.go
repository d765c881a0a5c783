package etcdlog

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"time"

	"go.etcd.io/etcd/api/v3/mvccpb"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/yarnform/terraform-provider-yarn/rmserver/retry"
)

// pollInterval is how often a follower reads the log. Unlike a watch, a read
// cannot stall unnoticed, and has nothing to resume after a compaction.
const pollInterval = 100 * time.Millisecond

// Campaign keeps the replica current until this process is elected, and returns its
// term with the replica complete. Meanwhile it repeatedly calls follow with the current
// leader's leaderValue, or "" if no leader is known. It waits out any outage of etcd, and
// returns only an error of ctx, an error of follow, or one that needs an operator.
//
// If etcd is out of space and this process cannot change that, the term is [Term.ReadOnly].
func (l *Log) Campaign(ctx context.Context, leaderValue string, follow func(leader string) error) (*Term, error) {
	failing := false
	for range retry.Every(pollInterval).Attempts(ctx) {
		var term *Term
		leader, err := l.catchUp(ctx)
		if err == nil && leader == "" {
			term, err = l.takeOver(ctx, leaderValue)
		}
		noSpace := errors.Is(err, ErrNoSpace)
		if noSpace {
			cleared := l.clearAlarm(ctx)
			if cleared {
				continue
			}
		}
		switch {
		case term != nil:
			return term, nil
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case noSpace && l.Exists():
			return l.beginReadOnlyTerm(ctx), nil
		case isPermanent(err):
			return nil, err
		case errors.Is(err, rpctypes.ErrCompacted): // the next try reads a later revision
			continue
		case err != nil && !failing:
			l.log.Warn("etcd is not responding; this server remains a standby and keeps trying", "error", err)
		case err == nil && failing:
			l.log.Info("etcd is responding again")
		}
		failing = err != nil
		if err := follow(leader); err != nil {
			return nil, err
		}
	}
	return nil, ctx.Err()
}

// takeOver becomes the leader and completes the replica. It returns a nil term if another process won.
func (l *Log) takeOver(ctx context.Context, leaderValue string) (*Term, error) {
	t, err := l.campaign(ctx, leaderValue)
	if t == nil {
		return nil, err
	}
	stopWatching := context.AfterFunc(ctx, func() { t.end(ErrTermOver) })
	defer stopWatching()
	// No other process can write from here on, so this reads the whole log.
	_, err = l.catchUp(t.ctx)
	if err == nil {
		err = t.deleteUnfinished()
	}
	t.logBytes.Store(l.head.bytes())
	if err == nil && l.entryRefused {
		// The same entry may come first again, and would end each term before that had freed any space.
		l.entryRefused = false
		err = t.watchQuota()
	}
	if err != nil {
		t.Resign()
		return nil, err
	}
	l.scrapedAt = time.Now() // a failover does not wait for the metrics of a member that may be down
	t.measure()
	t.tasks.Go(func() { t.end(t.maintain()) })
	return t, nil
}

// logState is the log at one revision of etcd, and its leader shortly before.
type logState struct {
	revision int64
	head     head
	leader   string
}

func (l *Log) readState(ctx context.Context) (logState, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	leader, err := l.get(ctx, keyLeader)
	if err != nil {
		return logState{}, err
	}
	reply, err := l.get(ctx, keyHead)
	if err != nil {
		return logState{}, err
	}
	s := logState{revision: reply.Header.Revision}
	if len(leader.Kvs) > 0 {
		s.leader = string(leader.Kvs[0].Value)
	}
	if len(reply.Kvs) == 0 {
		return s, l.checkUnwritten(ctx, s.revision)
	}
	kv := reply.Kvs[0]
	err = json.Unmarshal(kv.Value, &s.head)
	s.head.revision = kv.ModRevision
	switch {
	case s.head.Layout > layout:
		return s, permanentErrorf("the store in %s has layout %d, and this rmserver reads up to %d; "+
			"run the newer rmserver that wrote it", l.cfg.URL, s.head.Layout, layout)
	case err != nil || s.head.ID == "" || s.head.Last < max(s.head.Snapshot, 1):
		return s, l.damagedError("the key %s does not describe a log", l.prefix+keyHead)
	case s.head.ID == l.head.ID && s.head.Last < l.head.Last:
		return s, l.damagedError("it has gone back from commit %d to %d", l.head.Last, s.head.Last)
	}
	return s, nil
}

// checkUnwritten fails if a log that has no head once had one.
func (l *Log) checkUnwritten(ctx context.Context, revision int64) error {
	// Only the first entry is written before head exists, so a later one shows that head was deleted.
	later, err := l.get(ctx, entries.from(2),
		clientv3.WithRange(l.prefix+entries.end()), clientv3.WithRev(revision), clientv3.WithCountOnly())
	if err == nil && (l.Exists() || later.Count > 0) {
		return l.damagedError("the key %s is missing", l.prefix+keyHead)
	}
	return err
}

// resultOf returns the key that one operation of a transaction read, or nil.
func resultOf(reply *clientv3.TxnResponse, op int) *mvccpb.KeyValue {
	if kvs := reply.Responses[op].GetResponseRange().Kvs; len(kvs) > 0 {
		return kvs[0]
	}
	return nil
}

// catchUp brings the replica up to date, and returns the leader.
func (l *Log) catchUp(ctx context.Context) (string, error) {
	s, err := l.readState(ctx)
	if err != nil {
		return "", err
	}
	if s.head.ID != l.head.ID || l.applied < s.head.Snapshot {
		l.applied = -1
	}
	l.head = s.head
	if l.applied < 0 {
		if err := l.replica.Clear(); err != nil {
			return "", permanentError{err}
		}
		if err := l.apply(ctx, s.revision, snapshots, max(s.head.Snapshot, 1), s.head.Snapshot); err != nil {
			return "", err
		}
		l.applied = s.head.Snapshot
	}
	if err := l.apply(ctx, s.revision, entries, l.applied+1, s.head.Last); err != nil {
		return "", err
	}
	l.applied = s.head.Last
	return s.leader, nil
}

func (l *Log) apply(ctx context.Context, revision int64, of series, first, last int64) error {
	if first > last {
		return nil
	}
	r := &partReader{log: l, ctx: ctx, revision: revision, series: of, n: first, last: last}
	err := l.replica.Apply(r)
	switch {
	case r.err != nil:
		return r.err
	case err != nil:
		return permanentErrorf("cannot copy %s from %s: %w", l.prefix+string(of), l.cfg.URL, err)
	}
	return nil
}

// partReader joins the parts of a run of entries, or of a snapshot, and fails if one is missing.
type partReader struct {
	log      *Log
	ctx      context.Context
	revision int64
	series   series
	n, last  int64

	part int
	page []*mvccpb.KeyValue
	rest []byte
	err  error
}

func (r *partReader) Read(p []byte) (int, error) {
	for len(r.rest) == 0 {
		if r.n > r.last {
			return 0, io.EOF
		}
		r.err = r.advance()
		if r.err != nil {
			return 0, r.err
		}
	}
	n := copy(p, r.rest)
	r.rest = r.rest[n:]
	return n, nil
}

func (r *partReader) advance() error {
	l := r.log
	key := l.prefix + r.series.part(r.n, r.part, false)
	if len(r.page) == 0 {
		if err := r.fetch(); err != nil {
			return err
		}
	}
	switch {
	case len(r.page) > 0 && string(r.page[0].Key) == key:
		r.part++
	case len(r.page) > 0 && string(r.page[0].Key) == l.prefix+r.series.part(r.n, r.part, true):
		r.n, r.part = r.n+1, 0
	default:
		return l.damagedError("the key %s is missing", key)
	}
	r.rest, r.page = r.page[0].Value, r.page[1:]
	return nil
}

func (r *partReader) fetch() error {
	pageSize := int64(128)
	if r.series == snapshots || r.part > 0 { // these parts are full, and 0.1.0 wrote larger ones
		pageSize = 32
	}
	ctx, cancel := context.WithTimeout(r.ctx, 3*requestTimeout)
	defer cancel()
	reply, err := r.log.get(ctx, r.series.part(r.n, r.part, false),
		clientv3.WithRange(r.log.prefix+r.series.from(r.last+1)), clientv3.WithRev(r.revision), clientv3.WithLimit(pageSize))
	if err == nil {
		r.page = reply.Kvs
	}
	return err
}
