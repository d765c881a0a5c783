package store

import (
	"errors"
	"fmt"
	"slices"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
)

// Commit stores a batch on behalf of the server that started with epoch.
//
// publish, unless nil, is called once the batch is durable and before any read returns
// a part of it. The caller updates its in-memory state there, so that no reader sees that
// state lag behind the store. publish must not use the store.
func (s *Store) Commit(epoch int64, batch *record.Batch, publish func()) error {
	// The stored epoch need not be read: the directory's lock, or fencing in etcd, keeps it from changing.
	if current := s.StartInfo().Epoch; epoch != current {
		return fmt.Errorf("a server of epoch %d may not write to a store of epoch %d", epoch, current)
	}
	limit := s.historyLimit()
	err := s.updateWithHistory(func(t table, history *historyTotals) error {
		return errors.Join(t.writeContainers(batch), t.writeCluster(batch), t.writeStaged(batch), t.writeApps(batch, history, limit))
	}, publish)
	if s.term == nil && errors.Is(err, ErrNoSpace) {
		s.full.Store(true)
	}
	return err
}

func (t table) writeCluster(b *record.Batch) error {
	var errs []error
	do := func(err error) { errs = append(errs, err) }
	for _, name := range b.DeletedNodes {
		do(t.delete(prefixNode + name))
	}
	for _, path := range b.DeletedQueues {
		do(t.delete(prefixQueueWait + path))
	}
	for _, name := range b.DeletedSchedules {
		do(t.delete(prefixSchedule + name))
	}
	for _, id := range b.DeletedTokens {
		do(t.delete(prefixToken + id))
	}
	for _, id := range b.DeletedCredentials {
		do(t.delete(prefixCredential + id))
	}
	for _, id := range b.DeletedIDs {
		do(t.delete(prefixUsedIDs + appKey(id)))
	}
	if b.Conf != nil {
		do(t.deleteAll(prefixConfChange))
		do(t.put(keyConf, b.Conf))
	}
	if b.Policy != nil {
		do(t.put(keyPolicy, b.Policy))
	}
	if b.Totals != nil {
		do(t.put(keyTotals, b.Totals))
	}
	for _, r := range b.Nodes {
		do(t.put(prefixNode+r.Name, r))
	}
	for _, r := range b.QueueWaits {
		do(t.put(prefixQueueWait+r.Path, r))
	}
	for _, r := range b.Schedules {
		do(t.put(prefixSchedule+r.Name, r))
	}
	for _, r := range b.Tokens {
		do(t.put(prefixToken+r.ID, r))
	}
	for _, r := range b.Credentials {
		do(t.put(prefixCredential+r.ID, r))
	}
	for _, r := range b.UsedIDs {
		do(t.put(prefixUsedIDs+appKey(r.First), r))
	}
	return errors.Join(errs...)
}

// writeContainers flushes them, so that the history can measure and prune those of an application by their prefix.
func (t table) writeContainers(b *record.Batch) error {
	var errs []error
	for i := range b.Containers {
		errs = append(errs, t.put(containerKey(b.Containers[i].ID), &b.Containers[i]))
	}
	for _, id := range b.DeletedContainers {
		errs = append(errs, t.delete(containerKey(id)))
	}
	return errors.Join(errors.Join(errs...), t.flush())
}

func (t table) writeApps(b *record.Batch, history *historyTotals, limit HistoryLimit) error {
	var errs []error
	do := func(err error) { errs = append(errs, err) }
	for _, r := range slices.Concat(b.Specs, b.Scrubbed) {
		do(t.put(prefixSpec+appKey(r.ID), r))
	}
	finished := 0
	for i := range b.Apps {
		r, key := &b.Apps[i], appKey(b.Apps[i].ID)
		if r.Finished == 0 {
			do(t.put(prefixLive+key, r))
			continue
		}
		do(t.delete(prefixLive + key))
		do(t.put(prefixDone+key, r))
		do(history.add(t, r))
		finished++
	}
	if finished+len(b.Containers) > 0 {
		do(history.prune(t, limit, finished+maxExtraPrunedApps, len(b.Containers)+maxExtraPrunedContainers))
	}
	return errors.Join(errs...)
}
