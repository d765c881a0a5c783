package etcdlog

import (
	"context"
	"fmt"

	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/yarnform/terraform-provider-yarn/rmserver/retry"
)

// Under the alarm NOSPACE nobody can be elected, because that takes a lease and a put. Nobody can
// change the log either. So every process whose replica is complete may serve reads, in a read-only term.

// beginReadOnlyTerm returns a term that lasts until etcd takes writes again.
func (l *Log) beginReadOnlyTerm(ctx context.Context) *Term {
	t := l.newTerm(ctx)
	t.readOnly = true
	t.tasks.Go(func() {
		for retry.Sleep(t.ctx, measureInterval) == nil {
			if l.clearAlarm(t.ctx) {
				t.end(fmt.Errorf("%w: etcd takes writes again, so there is an election", ErrTermOver))
			}
		}
	})
	return t
}

// ReadOnly reports whether the term is one in which nothing can be appended, for lack of space.
func (t *Term) ReadOnly() bool { return t.readOnly }

// checkUnchanged asks etcd whether the log is as it was when the term began, and ends the term unless it is.
func (t *Term) checkUnchanged() bool {
	l := t.log
	ctx, cancel := context.WithTimeout(t.ctx, l.cfg.Lease)
	defer cancel()
	reply, err := l.get(ctx, keyHead, clientv3.WithKeysOnly())
	switch {
	case err != nil:
		t.end(fmt.Errorf("%w: etcd is not responding: %w", ErrTermOver, err))
	case len(reply.Kvs) == 0 || reply.Kvs[0].ModRevision != l.head.revision:
		t.end(fmt.Errorf("%w: another has been elected", ErrTermOver))
	}
	return t.ctx.Err() == nil
}
