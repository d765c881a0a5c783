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
	if epoch != s.start.Epoch {
		return fmt.Errorf("a server of epoch %d may not write to a store of epoch %d", epoch, s.start.Epoch)
	}
	write := func(t table) error { return errors.Join(t.writeCluster(batch), t.writeApps(batch, s.keepFinished)) }
	return s.update(write, publish)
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
	for _, r := range b.UsedIDs {
		do(t.put(prefixUsedIDs+appKey(r.First), r))
	}
	return errors.Join(errs...)
}

func (t table) writeApps(b *record.Batch, keepFinished int64) error {
	var errs []error
	do := func(err error) { errs = append(errs, err) }
	for _, r := range slices.Concat(b.Specs, b.Scrubbed) {
		do(t.put(prefixSpec+appKey(r.ID), r))
	}
	for i := range b.Containers {
		do(t.put(containerKey(b.Containers[i].ID), &b.Containers[i]))
	}
	var finished []string
	for i := range b.Apps {
		r, key := &b.Apps[i], appKey(b.Apps[i].ID)
		if r.Finished == 0 {
			do(t.put(prefixLive+key, r))
			continue
		}
		do(t.delete(prefixLive + key))
		do(t.put(prefixDone+key, r))
		finished = append(finished, key)
	}
	if len(finished) > 0 {
		do(t.addToHistory(finished, keepFinished))
	}
	return errors.Join(errs...)
}

// historyRange is the half-open range of the sequence numbers under prefixEnded.
type historyRange struct {
	First int64 `json:"first"`
	Next  int64 `json:"next"`
}

// addToHistory appends finished applications to the history, and prunes it to the latest keep.
func (t table) addToHistory(finished []string, keep int64) error {
	var r historyRange
	if err := t.get(keyHistory, &r); err != nil {
		return err
	}
	for _, key := range finished {
		if err := t.put(endedKey(r.Next), key); err != nil {
			return err
		}
		r.Next++
	}
	// After the limit was lowered, the excess is pruned over several commits, so that none is slow.
	const maxExtraPruned = 1000
	excess := r.Next - r.First - keep
	for range min(excess, int64(len(finished))+maxExtraPruned) {
		if err := t.pruneApp(r.First); err != nil {
			return err
		}
		r.First++
	}
	return t.put(keyHistory, r)
}

// pruneApp deletes every record of the finished application with sequence number n.
func (t table) pruneApp(n int64) error {
	var key string
	if err := t.get(endedKey(n), &key); err != nil {
		return err
	}
	return errors.Join(
		t.delete(endedKey(n)),
		t.delete(prefixDone+key),
		t.delete(prefixSpec+key),
		t.deleteAll(prefixContainer+key+"/"),
	)
}
