package cluster

import (
	"fmt"
	"slices"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
)

// A plain command has no ApplicationMaster; the code in this file does that job. An instance
// that has succeeded or failed never runs again. One that was preempted, or that its
// node never received or could not start, always does. One that was lost with its node runs
// again in the next attempt, if there is one, while the others carry on.

// unplaced counts the instances that need a container.
func (a *app) unplaced() int { return a.spec.Instances - a.Instances.Placed + len(a.Instances.Rerun) }

func (a *app) nextInstance() int {
	in := &a.Instances
	if len(in.Rerun) == 0 {
		in.Placed++
		return in.Placed
	}
	next := in.Rerun[0]
	in.Rerun = in.Rerun[1:]
	return next
}

func (c *Cluster) rerun(ctr *container) {
	in := &ctr.app.Instances
	i, _ := slices.BinarySearch(in.Rerun, ctr.Instance)
	in.Rerun = slices.Insert(in.Rerun, i, ctr.Instance)
	c.orphanChildrenOf(ctr)
}

// getsAnotherAttempt reports whether an instance runs again in the attempt after that of its container.
func (ctr *container) getsAnotherAttempt(e exit) bool {
	if !ctr.lostWithNode(e) { // fault point: retry-only-lost
		return false
	}
	return ctr.ID.Attempt.Seq < len(ctr.app.Attempts) || ctr.app.hasAttemptLeft(ctr.Finished)
}

func (c *Cluster) instanceEnded(now int64, ctr *container, e exit) {
	a := ctr.app
	var failed *record.Outcome
	if e.code == nil || *e.code != 0 {
		who := "The command"
		if a.spec.Instances > 1 {
			who = fmt.Sprintf("Instance %d", ctr.Instance)
		}
		failed = e.failure(who, ctr)
	}

	switch {
	case a.Outcome != nil:
		a.noteExitCode(ctr.Instance, e.code)
		if ctr.endedByItself(e) && ctr.Finished <= a.deadline {
			a.instanceDone(ctr.Instance, failed) // only the report is late, so the result counts
		} else if a.endedByTimeout() {
			a.noteOverrun(ctr, e)
		}
	case ctr.costsNoAttempt(e):
		c.rerun(ctr)
		c.syncImplicitAsk(now, a)
	case failed != nil && ctr.getsAnotherAttempt(e):
		c.rerun(ctr)
		if ctr.ID.Attempt.Seq == len(a.Attempts) {
			c.closeAttempt(now, ctr.Finished, a, failed)
			c.beginAttempt(now, a)
		} else {
			c.syncImplicitAsk(now, a)
		}
	default:
		a.noteExitCode(ctr.Instance, e.code)
		a.instanceDone(ctr.Instance, failed)
		if a.Instances.Done == a.spec.Instances {
			c.endAsOf(now, a.lastExit, a, a.instancesOutcome())
		}
	}
}

// noteOverrun adds to the outcome of a timeout if the only instance ran past it to its own end.
func (a *app) noteOverrun(ctr *container, e exit) {
	if a.spec.Instances > 1 || e.stoppedBy != "" || e.code == nil {
		return
	}
	outcome := *a.Outcome
	outcome.Diagnostics += fmt.Sprintf(" It was not stopped in time: its command ran to its own end at %s, with exit code %d.",
		timestamp(ctr.Finished), *e.code)
	a.Outcome = &outcome
}

// noteExitCode keeps the code of the lowest-numbered instance that gave one other than 0, or else 0.
func (a *app) noteExitCode(instance int, code *int) {
	switch in := &a.Instances; {
	case code == nil:
	case *code != 0 && (in.ExitCodeOf == 0 || instance < in.ExitCodeOf):
		a.ExitCode, in.ExitCodeOf = code, instance
	case a.ExitCode == nil:
		a.ExitCode = code
	}
}

func (a *app) instanceDone(instance int, failed *record.Outcome) {
	in := &a.Instances
	in.Done++
	a.Progress = float64(in.Done) / float64(a.spec.Instances)
	if failed != nil && (in.Failure == nil || instance < in.FailureOf) {
		in.Failure, in.FailureOf = failed, instance
	}
}

// instancesOutcome is the outcome once every instance is done. A command that
// ran and failed is FINISHED with the status FAILED, as under an AM.
func (a *app) instancesOutcome() *record.Outcome {
	failed := a.Instances.Failure
	switch {
	case failed == nil:
		return newOutcome(api.AppFinished, api.StatusSucceeded, api.EndSucceeded, "")
	case a.Instances.ExitCodeOf == a.Instances.FailureOf:
		return newOutcome(api.AppFinished, api.StatusFailed, api.EndReason(failed.Reason), failed.Diagnostics)
	}
	return failed
}

// finalizeInstances corrects a plain command's outcome and exit code once all its containers have been reported.
func (a *app) finalizeInstances() {
	in := &a.Instances
	if a.endedByTimeout() && in.Done == a.spec.Instances {
		a.replaceTimeout(a.lastExit, a.instancesOutcome())
	}
	if in.Failure != nil && in.ExitCodeOf == 0 {
		a.ExitCode = nil // the failed instance gave no code, and the others' 0 would read as success
	}
}
