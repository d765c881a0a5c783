package server

import (
	"context"
	"errors"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/store"
	"github.com/yarnform/terraform-provider-yarn/rmserver/retry"
)

// restartInterval is how often a server tries to write to a local store that is full.
const restartInterval = time.Second

// activateLocal loads the local store. The leadership is read-only if the store cannot take its first commit.
func (f *failoverController) activateLocal(ctx context.Context) error {
	_, err := f.becomeActive(ctx, f.localStore)
	if errors.Is(err, store.ErrNoSpace) {
		_, err = f.becomeActive(ctx, f.localStore)
	}
	return err
}

// runLocal serves from the local store. After a commit that failed for space, the cluster in memory is ahead of the
// store. So the server loads the store again, as after a restart, and callers repeat what was not acknowledged.
func (f *failoverController) runLocal(ctx context.Context) error {
	for {
		err := f.leadership.Load().run(ctx)
		if errors.Is(err, store.ErrNoSpace) {
			f.cfg.Log.Error("a commit failed, so the server loads its store again; no acknowledged write was lost", "error", err)
			err = f.localStore.Restart(time.Now())
		}
		if ctx.Err() != nil {
			return nil //nolint:nilerr // it was asked to stop
		}
		if err != nil && !errors.Is(err, store.ErrNoSpace) {
			return err
		}
		if err := f.activateLocal(ctx); err != nil {
			return err
		}
	}
}

// awaitSpace returns when a read-only leadership is over.
func (l *leadership) awaitSpace() error {
	if l.store.Done() != nil { // a store in etcd is lost when there is space, and there is an election
		<-l.ctx.Done()
		return nil
	}
	for retry.Sleep(l.ctx, restartInterval) == nil {
		if err := l.store.Restart(time.Now()); !errors.Is(err, store.ErrNoSpace) {
			return err
		}
	}
	return nil
}
