package hadoop

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client/internal/rest"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client/internal/transport"
)

// Conf waits for a change that this back end has under way, whose steps must not be seen.
func (b *Backend) Conf(ctx context.Context) (api.SchedulerConf, error) {
	b.confMu.RLock()
	defer b.confMu.RUnlock()
	return b.readConf(ctx)
}

// readConf reads the version first, so that a change between the two reads makes the result stale rather than seem new.
func (b *Backend) readConf(ctx context.Context) (api.SchedulerConf, error) {
	version, err := transport.Get[struct {
		VersionID     json.Number
		ConfigVersion struct{ VersionID json.Number } // from 3.5
	}](ctx, b.conn, rest.ConfRoute+"/version", nil, "")
	if err != nil && api.CodeOf(err) != api.CodeNoRoute { // a gateway may not pass it
		return api.SchedulerConf{}, explainConfRefusal(err, api.ConfUpdate{})
	}
	conf, err := b.rest.Conf(ctx)
	conf.Version, _ = (version.VersionID + version.ConfigVersion.VersionID).Int64() // none is 0
	return conf, explainConfRefusal(err, api.ConfUpdate{})
}

// confChange is one [api.ConfUpdate] on its way to Hadoop.
type confChange struct {
	backend       *Backend
	update        api.ConfUpdate
	before, after confKeys
	// closing holds the queues that go or become parents, which must be stopped and empty.
	closing []string
}

// newConfChange refuses what rmserver refuses and Hadoop would take, to the harm of its applications.
func (b *Backend) newConfChange(ctx context.Context, conf api.SchedulerConf, u api.ConfUpdate) (*confChange, error) {
	h := &confChange{backend: b, update: u, before: confKeysOf(conf), closing: slices.Clone(u.Remove)}
	var err error
	if h.after, err = h.before.with(u); err != nil {
		return nil, err
	}
	edited := maps.Clone(h.before)
	for _, update := range u.Update {
		edited.edit(update)
	}
	for _, queue := range u.Remove {
		if !h.before.stopped(queue) && !edited.stopped(queue) {
			return nil, api.Errorf(api.CodeQueueInUse, "remove-queue",
				"%s is running, so it cannot be removed; set its state to STOPPED, first or in the same request", queue)
		}
	}
	for _, queue := range h.before.tree(api.RootQueue) {
		if !h.before.isParent(queue) && h.after.isParent(queue) {
			h.closing = append(h.closing, queue)
		}
	}
	return h, h.checkIdle(ctx)
}

func (h *confChange) checkIdle(ctx context.Context) error {
	if len(h.closing) == 0 {
		return nil
	}
	root, err := h.backend.Queues(ctx)
	for _, queue := range h.closing {
		if q := root.Find(queue); q != nil && q.Applications > 0 {
			return api.Errorf(api.CodeQueueInUse, "", "the queue %s cannot be removed or become a parent while it holds applications; "+
				"stop it and wait, or move or kill them", queue)
		}
	}
	return err
}

// ValidateConf does without Hadoop's own dry run, which compares the change
// with capacity-scheduler.xml and so refuses sound ones once the store has moved on.
func (b *Backend) ValidateConf(ctx context.Context, u api.ConfUpdate) (api.SchedulerConf, error) {
	conf, err := b.Conf(ctx)
	if err != nil {
		return api.SchedulerConf{}, err
	}
	h, err := b.newConfChange(ctx, conf, u)
	if h != nil {
		if fault := b.checkShares(ctx, h.before, h.after); fault != nil {
			err = fault // which no wait cures
		}
	}
	if err != nil {
		return api.SchedulerConf{}, err
	}
	outcome := api.SchedulerConf{Version: conf.Version, Warnings: confWarnings(h.before, h.after)}
	for _, name := range slices.Sorted(maps.Keys(h.after)) {
		outcome.Properties = append(outcome.Properties, api.Property{Name: name, Value: h.after[name]})
	}
	return outcome, nil
}

// UpdateConf checks the version and the change, which Hadoop does not, and then applies it.
func (b *Backend) UpdateConf(ctx context.Context, u api.ConfUpdate, version int64) error {
	b.confMu.Lock()
	defer b.confMu.Unlock()
	conf, err := b.readConf(ctx)
	if err != nil {
		return err
	}
	if version > 0 && conf.Version != version {
		return api.Errorf(api.CodeStaleVersion, "", "the configuration has gone from version %d to %d; read it again", version, conf.Version)
	}
	h, err := b.newConfChange(ctx, conf, u)
	if err == nil {
		err = b.checkShares(ctx, h.before, h.after)
	}
	if err != nil {
		return err
	}
	// A change takes up to three requests, and an interrupt must not leave queues stopped between them.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 3*time.Minute)
	defer cancel()
	return h.apply(ctx)
}

// apply stops the closing queues, makes the change, and takes out the states that were only for Hadoop's sake.
func (h *confChange) apply(ctx context.Context) error {
	stopped := maps.Clone(h.before)
	for _, top := range h.closing {
		for _, queue := range h.before.tree(top) {
			// Hadoop refuses a queue that is said to run below a stopped one.
			if name := queueKey(queue, keyState); !h.before.stopped(top) && (queue == top || stopped[name] != "") {
				stopped[name] = string(api.QueueStopped)
			}
		}
	}
	if !maps.Equal(stopped, h.before) {
		err := h.backend.putConf(ctx, api.ConfUpdate{}, h.before, stopped)
		if err == nil {
			err = h.checkIdle(ctx) // again, now that nothing can arrive
		}
		if err != nil {
			return h.undo(ctx, stopped, err)
		}
	}
	restarted := withRestarts(h.after, stopped)
	if err := h.backend.putConf(ctx, h.update, stopped, restarted); err != nil {
		return h.undo(ctx, stopped, err)
	}
	if maps.Equal(restarted, h.after) {
		return nil
	}
	return h.backend.putConf(ctx, api.ConfUpdate{}, restarted, h.after)
}

// withRestarts says RUNNING of each queue that want lets run and one of the earlier
// configurations stops. Hadoop keeps a queue stopped when its state is merely taken out.
func withRestarts(want confKeys, earlier ...confKeys) confKeys {
	keys := maps.Clone(want)
	for _, queue := range want.tree(api.RootQueue) {
		name := queueKey(queue, keyState)
		if keys[name] == "" && !want.stopped(queue) && slices.ContainsFunc(earlier, func(k confKeys) bool { return k.has(queue) && k.stopped(queue) }) {
			keys[name] = string(api.QueueRunning)
		}
	}
	return keys
}

// undo puts the scheduler back as it was, and returns cause. Hadoop may have put part of
// a refused change in force, and a queue that it added so would make it refuse all others.
func (h *confChange) undo(ctx context.Context, stopped confKeys, cause error) error {
	if api.CodeOf(cause) != api.CodeInvalid && maps.Equal(stopped, h.before) {
		return cause
	}
	if err := h.restore(ctx, stopped); err != nil {
		return fmt.Errorf("%w; the state of the queues could not be put back either, so check it: %s", cause, err.Error())
	}
	return cause
}

func (h *confChange) restore(ctx context.Context, stopped confKeys) error {
	conf, confErr := h.backend.readConf(ctx)
	root, err := h.backend.Queues(ctx)
	if err = errors.Join(confErr, err); err != nil {
		return err
	}
	now := confKeysOf(conf)
	want := maps.Clone(now)
	for _, name := range stopped.differences(h.before) {
		if now[name] == stopped[name] {
			want.set(name, h.before[name])
		}
	}
	passing := withRestarts(want, now, h.after)
	for _, add := range h.update.Add {
		if !now.has(add.Path) && root.Find(add.Path) != nil {
			passing[queueKey(add.Path, keyState)] = string(api.QueueStopped)
		}
	}
	if maps.Equal(passing, now) && maps.Equal(want, now) {
		return nil // Hadoop's own undoing has sufficed
	}
	if err := h.backend.putConf(ctx, api.ConfUpdate{}, now, passing); err != nil || maps.Equal(passing, want) {
		return err
	}
	return h.backend.putConf(ctx, api.ConfUpdate{}, passing, want)
}

// putConf sends one request, which removes and adds the queues that shape does.
func (b *Backend) putConf(ctx context.Context, shape api.ConfUpdate, from, to confKeys) error {
	body, err := newConfRequest(shape, from, to)
	if err != nil {
		return err
	}
	if _, _, err = b.conn.Send(ctx, transport.Request{Method: http.MethodPut, Path: rest.ConfRoute, Body: body}); api.CodeOf(err) == "" {
		return err
	}
	// When a reply is lost, it is the repeat that Hadoop refuses.
	if conf, unread := b.readConf(ctx); unread == nil && !maps.Equal(from, to) {
		now := confKeysOf(conf)
		if !slices.ContainsFunc(from.differences(to), func(name string) bool { return now[name] != to[name] }) {
			return nil
		}
	}
	return explainConfRefusal(err, shape)
}
