package node

import (
	"errors"
	"fmt"
	"maps"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/node/executor"
)

// newContainer returns the state of a container that the server mentions first. If its launch must be
// fetched, the supervisor hears of it only when that is done, or when it is to stop. The caller holds r.mu.
func (r *reconciler) newContainer(w api.WantedContainer) *containerState {
	if end, refused := r.isolation.refusal(w); refused {
		return r.recordStatus(end)
	}
	w.Expand = w.Expand && !r.conn.Outdated() // which has no <LOG_DIR>
	launch, err := r.launcher.launch(w)
	if err != nil {
		return r.recordStatus(failedLaunch(w.ID, err))
	}
	ctr := &containerState{launch: launch, fetching: w.FetchLaunch}
	if w.FetchLaunch {
		ctr.cancelFetch = r.fetcher.start(w, func(fetched fetchedLaunch, err error) { r.fetched(ctr, w, fetched, err) })
	}
	return ctr
}

// fetched applies the result of a fetch.
func (r *reconciler) fetched(ctr *containerState, w api.WantedContainer, fetched fetchedLaunch, err error) {
	var launch *executor.Launch
	var launchErr error
	if err == nil {
		w.Launch = &fetched.Launch
		launch, launchErr = r.launcher.launch(w)
		maps.Copy(fetched.cachedFiles, launch.CachedFiles)
		launch.CachedFiles, launch.SharedResources = fetched.cachedFiles, fetched.sharedResources
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if !ctr.fetching {
		return
	}
	ctr.fetching, ctr.launch = false, launch
	switch {
	case err != nil:
		r.recordStatus(executor.Status{
			ID: w.ID, Ended: time.Now(), StoppedBy: fetchFailureCause(err),
			Diagnostics: fmt.Sprintf("The node could not fetch the launch: %v.", err),
		})
	case launchErr != nil:
		r.recordStatus(failedLaunch(w.ID, launchErr))
	case launch.AppDir && r.conn.Outdated():
		end := failedLaunch(w.ID, errors.New("it runs Hadoop's jobs once the containers from before its upgrade have ended"))
		end.StoppedBy = api.StopNodeFault
		r.recordStatus(end)
	}
	r.reconcile()
}

func failedLaunch(id string, err error) executor.Status {
	return executor.Status{ID: id, Ended: time.Now(), Diagnostics: fmt.Sprintf("The node could not start the container: %v.", err)}
}

// settleFetch ends the container's fetch, and frees what that holds, once nothing needs it. The
// supervisor needs a launch's files until the process has started.
func (ctr *containerState) settleFetch() {
	stoppedEarly := ctr.fetching && ctr.stop != ""
	if stoppedEarly || ctr.phase() > pending {
		ctr.endFetch()
	}
}

func (ctr *containerState) endFetch() {
	if ctr.cancelFetch != nil {
		ctr.cancelFetch()
	}
	ctr.fetching, ctr.cancelFetch = false, nil
}

// endFetches ends every fetch and waits for that. The next agent starts them again.
func (r *reconciler) endFetches() {
	r.mu.Lock()
	for id, ctr := range r.containers {
		if ctr.fetching {
			delete(r.containers, id) // or it would be ordered without its launch
		}
		ctr.endFetch()
	}
	r.mu.Unlock()
	r.fetcher.tasks.Wait()
}
