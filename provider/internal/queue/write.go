package queue

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/tfutil"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
	"github.com/yarnform/terraform-provider-yarn/rmserver/retry"
)

// staleBackoff paces a writer whose version another has overtaken.
var staleBackoff = retry.Backoff{Min: 10 * time.Millisecond, Max: 500 * time.Millisecond, Jitter: true}

// writer carries out one [change].
type writer struct {
	conn   *Connection
	change change
	// unlock lets the next writer go. [writer.store] sets it for each round.
	unlock func()
}

func (w writer) read(ctx context.Context) (storedConf, error) {
	conf, err := w.conn.Conf(ctx)
	return splitConf(conf, w.change.after), err
}

// apply carries out the change, and returns the server's warnings about it.
func (w writer) apply(ctx context.Context) (diag.Diagnostics, error) {
	rest, err := w.createFirst(ctx)
	if err != nil {
		return nil, err
	}
	w.change = rest
	return w.store(ctx)
}

// store works until the change is stored, with its additions and removals in one request.
//
// Every round starts from a fresh read and sends the version that it read. So
// a concurrent write costs one more round, and a write whose reply was lost is
// found to be done.
func (w writer) store(ctx context.Context) (diag.Diagnostics, error) {
	var refused api.ConfUpdate
	var refusal error
	defer func() { w.unlock() }()
	defer w.conn.confCache.forget()
	for round := 0; ; round++ {
		w.unlock = w.conn.writeLock.acquire(ctx)
		stored, err := w.read(ctx)
		if err == nil && round == 0 {
			err = w.change.checkAbsent(stored)
		}
		if err != nil {
			return nil, err
		}
		update, err := w.change.update(stored)
		switch {
		case err != nil:
			return nil, err
		case isEmptyUpdate(update):
			return w.warnings(stored.conf, stored.conf), nil
		case refusal != nil && reflect.DeepEqual(update, refused):
			return nil, refusal // a fresh read leads to the same request, so the refusal stands
		}

		done, err := w.advance(ctx, stored, update)
		w.unlock()
		refusal = nil
		switch _, failedCheck := errors.AsType[*checkError](err); {
		case done:
			conf, _ := w.conn.Conf(ctx) // the change is made, even if its warnings cannot be read
			return w.warnings(stored.conf, conf), nil
		case failedCheck:
			return nil, err
		case api.CodeOf(err) == api.CodeStaleVersion:
			if err := retry.Sleep(ctx, staleBackoff.Pause(round)); err != nil {
				return nil, err
			}
		default:
			refused, refusal = update, err
		}
	}
}

// advance takes the next step toward update: stop the queues that it removes,
// wait until they are empty, send it. It reports whether that was the last.
func (w writer) advance(ctx context.Context, stored storedConf, update api.ConfUpdate) (done bool, err error) {
	if err := w.checkNewParentsIdle(ctx, stored, update); err != nil {
		return false, err
	}
	if stops := stopsFor(stored, update); len(stops) > 0 {
		// Nothing is stopped for a change that would be refused in the end.
		if _, err := w.dryRun(ctx, stored, update); err != nil && api.CodeOf(err) != api.CodeQueueInUse {
			return false, err
		}
		return false, w.conn.UpdateConf(ctx, api.ConfUpdate{Update: stops}, stored.conf.Version)
	}
	if waited, err := w.drain(ctx, stored, update.Remove); waited || err != nil {
		return false, err
	}
	err = w.conn.UpdateConf(ctx, update, stored.conf.Version)
	return err == nil, err
}

// stopsFor returns the edits that stop the running queues among those that update removes.
// Hadoop stops no queue while one below it has the state RUNNING, so those are stopped too.
func stopsFor(stored storedConf, update api.ConfUpdate) []api.QueueUpdate {
	var stops []api.QueueUpdate
	for _, top := range update.Remove {
		for _, queue := range stored.tree.Subtree(top) {
			state := strings.TrimSpace(stored.props.Get(queue, queueconf.KeyState))
			if !queueconf.IsStopped(state) && (queue == top || state != "") {
				stops = append(stops, api.QueueUpdate{Path: queue, Params: api.Entries{queueconf.KeyState: string(api.QueueStopped)}})
			}
		}
	}
	return stops
}

// dryRun asks what update would lead to once the queues that it removes are stopped.
func (w writer) dryRun(ctx context.Context, stored storedConf, update api.ConfUpdate) (api.SchedulerConf, error) {
	update.Update = slices.Concat(update.Update, stopsFor(stored, update))
	return w.conn.ValidateConf(ctx, update)
}

// writeDiagnostic reports a failed write. The summary says what could not be done.
func writeDiagnostic(summary string, err error) diag.Diagnostic {
	if refusal, ok := errors.AsType[*checkError](err); ok {
		return diag.NewErrorDiagnostic(refusal.summary, refusal.detail)
	}
	if errors.Is(err, context.DeadlineExceeded) {
		err = fmt.Errorf("the server did not take the change in time (%w); apply again to go on", err)
	}
	return tfutil.APIError(summary, err)
}
