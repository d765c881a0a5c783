package etcdlog

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/yarnform/terraform-provider-yarn/rmserver/retry"
)

// ErrTermOver means that this process is no longer the leader. A write that fails
// with it has taken effect either completely or not at all.
var ErrTermOver = errors.New("this server is no longer the active one")

// Term is one period as the leader. It is safe for concurrent use.
type Term struct {
	log      *Log
	lease    clientv3.LeaseID
	revision int64 // at which the leader key was created
	expiry   atomic.Pointer[time.Time]

	ctx   context.Context
	end   context.CancelCauseFunc
	tasks sync.WaitGroup

	mu       sync.Mutex    // held while the log's head is read or moved
	appended chan struct{} // signalled by each entry

	readOnly  bool
	measured  atomic.Pointer[measurement]
	logBytes  atomic.Int64 // the bytes of the log's head, for those who cannot wait for mu
	written   atomic.Int64 // all that this term has put into etcd
	sample    writtenSample
	nextTrial time.Time // see [Term.snapshotIfSmaller]
}

func (l *Log) newTerm(ctx context.Context) *Term {
	lifetime, end := context.WithCancelCause(context.WithoutCancel(ctx))
	t := &Term{log: l, ctx: lifetime, end: end, appended: make(chan struct{}, 1)}
	t.measured.Store(&measurement{usage: usage{quota: defaultQuota}})
	return t
}

// campaign tries once to become the leader. It returns a nil term if there already is one.
func (l *Log) campaign(ctx context.Context, leaderValue string) (*Term, error) {
	t := l.newTerm(ctx)
	ctx, cancel := context.WithTimeout(ctx, l.cfg.Lease)
	defer cancel()
	var ttl time.Duration
	err := l.retryRequest(ctx, func(ctx context.Context) error {
		requestedAt := time.Now()
		lease, err := l.client.Grant(ctx, int64(l.cfg.Lease/time.Second))
		if err == nil {
			t.lease, ttl = lease.ID, time.Duration(lease.TTL)*time.Second
			t.extend(requestedAt, ttl)
		}
		return err
	})
	if err != nil {
		t.end(err)
		return nil, err
	}
	key := l.prefix + keyLeader
	reply, err := l.transact(ctx, []clientv3.Cmp{clientv3.Compare(clientv3.CreateRevision(key), "=", 0)},
		[]clientv3.Op{clientv3.OpPut(key, leaderValue, clientv3.WithLease(t.lease)), clientv3.OpGet(key)},
		[]clientv3.Op{clientv3.OpGet(key)})
	if err == nil {
		// The key may be ours from an earlier request whose response was lost.
		if kv := resultOf(reply, len(reply.Responses)-1); kv != nil && kv.Lease == int64(t.lease) {
			t.revision = kv.CreateRevision
			t.tasks.Go(func() { t.end(t.renew(ttl)) })
			return t, nil
		}
	}
	t.Resign()
	return nil, err
}

// extend moves the local expiry of the lease. It counts from when the request was sent, less
// a margin of 2%, so that the lease expires here before it does in etcd.
func (t *Term) extend(requestedAt time.Time, ttl time.Duration) {
	t.expiry.Store(new(requestedAt.Add(ttl - ttl/50)))
}

// renew keeps the lease alive until the term ends, or returns why it could not.
func (t *Term) renew(ttl time.Duration) error {
	for retry.Sleep(t.ctx, ttl/5) == nil {
		ctx, cancel := context.WithDeadline(t.ctx, *t.expiry.Load())
		var requestedAt time.Time
		err := t.log.retryRequest(ctx, func(ctx context.Context) error {
			requestedAt = time.Now()
			_, err := t.log.client.KeepAliveOnce(ctx, t.lease)
			return err
		})
		// A renewal alone proves nothing: a lease outlives the deletion of its key, and a
		// member of etcd that is partitioned from the others may still renew it.
		if err == nil {
			err = t.fencedTxn(ctx)
		}
		cancel()
		if isPermanent(err) || errors.Is(err, ErrTermOver) {
			return err
		} else if err != nil {
			return fmt.Errorf("%w: its lease was not renewed in time: %w", ErrTermOver, err)
		}
		t.extend(requestedAt, ttl)
	}
	return nil
}

func (t *Term) isLeader() clientv3.Cmp {
	return clientv3.Compare(clientv3.CreateRevision(t.log.prefix+keyLeader), "=", t.revision)
}

var errFenced = fmt.Errorf("%w: etcd no longer names it as the leader", ErrTermOver)

// fencedTxn runs idempotent operations, provided that this process is still the leader.
func (t *Term) fencedTxn(ctx context.Context, ops ...clientv3.Op) error {
	reply, err := t.log.transact(ctx, []clientv3.Cmp{t.isLeader()}, ops, nil)
	if err == nil && !reply.Succeeded {
		return errFenced
	}
	return err
}

// Held reports whether it is certain that no other process has written. A leader reads only the
// clock, so one that wakes from a pause knows at once. A read-only term has no lease, and asks etcd.
func (t *Term) Held() bool {
	if t.readOnly {
		return t.checkUnchanged()
	}
	return t.ctx.Err() == nil && time.Now().Before(*t.expiry.Load())
}

// Done is closed when the term is over.
func (t *Term) Done() <-chan struct{} { return t.ctx.Done() }

// Err says why the term is over: [ErrTermOver], [ErrNoSpace], or a fault that needs an operator.
func (t *Term) Err() error { return context.Cause(t.ctx) }

// fail ends the term with err, unless that is nil, and returns the first error that ended it.
func (t *Term) fail(err error) error {
	if err == nil {
		return nil
	}
	t.end(err)
	return t.Err()
}

// Resign ends the term, and lets another take over without waiting for the lease.
func (t *Term) Resign() {
	t.end(ErrTermOver)
	t.tasks.Wait()
	if t.readOnly {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(t.ctx), time.Second)
	defer cancel()
	_, _ = t.log.client.Revoke(ctx, t.lease) // on failure, it expires
}
