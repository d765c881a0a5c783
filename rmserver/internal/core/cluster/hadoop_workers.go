package cluster

import (
	"cmp"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/refusal"
)

// StartWorker has a node start a container that a Hadoop ApplicationMaster (AM) was granted.
// It changes nothing if the container has been started, or has ended.
func StartWorker(id api.ContainerID, launch record.Launch) Command[None] {
	return func(c *Cluster, _ int64) (None, error) {
		a, err := c.appOfHadoopAM(id.Attempt)
		if err != nil {
			return None{}, err
		}
		if err := a.checkWorkers(id); err != nil {
			return None{}, err
		}
		ctr := a.container(id)
		if ctr == nil || ctr.Ordered {
			return None{}, nil
		}
		if err := cmp.Or(c.checkStaged(a.spec, &launch), a.checkAllowance(launchCost(&launch))); err != nil {
			return None{}, err
		}
		c.orderLaunch(ctr, launch)
		return None{}, nil
	}
}

// StopWorker stops a container that a Hadoop AM was granted. It changes nothing if the container has ended.
func StopWorker(id api.ContainerID) Command[None] {
	return func(c *Cluster, now int64) (None, error) {
		if c.unregisteredApp(id.Attempt) != nil {
			return None{}, nil // all are being stopped
		}
		a, err := c.appOfHadoopAM(id.Attempt)
		if err != nil {
			return None{}, err
		}
		if err := a.checkWorkers(id); err != nil {
			return None{}, err
		}
		c.stopWorkers(now, a, []api.ContainerID{id}, record.StopByMaster)
		return None{}, nil
	}
}

func (a *app) checkWorkers(ids ...api.ContainerID) error {
	for _, id := range ids {
		if !a.wasGranted(id) {
			return refusal.Errorf(api.CodeInvalid, refusal.None,
				"%v was not granted to %v; name a container from a reply to allocate", id, a.attemptID())
		}
	}
	return nil
}

func (c *Cluster) stopWorkers(now int64, a *app, ids []api.ContainerID, cause record.StopCause) {
	for _, id := range ids {
		if ctr := a.container(id); ctr != nil {
			c.stop(now, ctr, cause)
		}
	}
}

// awaitsHadoopAM reports whether the container was granted to a Hadoop AM that has not started it.
func (ctr *container) awaitsHadoopAM() bool { return ctr.app.attempt().Hadoop && !ctr.Ordered }

// expectLaunch starts the time in which a Hadoop AM must start a container. Other AMs may keep theirs unused.
func (c *Cluster) expectLaunch(now int64, ctr *container) {
	if ctr.awaitsHadoopAM() {
		c.launchChecks.Set(ctr, now+c.opts.HadoopTimeout.Milliseconds())
	}
}

// stoppedForHadoopAM reports whether a container ended because its Hadoop AM gave it up, or never used it.
func (ctr *container) stoppedForHadoopAM(e exit) bool {
	byOrder := e.stoppedBy == api.StopOrdered || e.code == nil
	return ctr.app.attempt().Hadoop && byOrder && ctr.Stop != "" && ctr.Stop != record.StopEnded
}

// hadoopExit returns the status of such a container. Frameworks would take the exit code of the signal for a failure.
func (c *Cluster) hadoopExit(cause record.StopCause) (status int, diagnostics string) {
	switch cause {
	case record.StopByMaster:
		return api.ExitStopped, "Stopped by its ApplicationMaster."
	case record.StopUnused:
		return api.ExitAborted, "Expired: its ApplicationMaster did not start it within " + api.FormatDuration(c.opts.HadoopTimeout) + "."
	default:
		return api.ExitAborted, "Released by its ApplicationMaster."
	}
}
