package cluster

import (
	"fmt"
	"slices"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
)

// A plain command has no master; the code in this file stands in for one. An
// instance that has succeeded never runs again. One that was preempted, or never
// reached its node, always does. One that failed or was lost runs again in the next
// attempt, if there is one, while the others carry on.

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

func (a *app) rerun(instance int) {
	i, _ := slices.BinarySearch(a.Instances.Rerun, instance)
	a.Instances.Rerun = slices.Insert(a.Instances.Rerun, i, instance)
}

func (c *Cluster) instanceEnded(now int64, k *container, e exit) {
	a := k.app
	var failed *record.Outcome
	if e.code == nil || *e.code != 0 {
		who := "The command"
		if a.spec.Instances > 1 {
			who = fmt.Sprintf("Instance %d", k.Instance)
		}
		failed = e.verdict(who, k)
	}
	mayRetry := k.ID.Attempt.Seq < len(a.Attempts) || a.hasAttemptLeft()

	switch {
	case a.Outcome != nil:
		a.noteExitCode(k.Instance, e.code)
		// The news may be late: the server was down, or the deadline fell in between.
		if e.stoppedBy == "" && e.code != nil && k.Finished <= a.deadline && (failed == nil || !mayRetry) {
			a.instanceDone(k.Instance, failed)
		} else if e.stoppedBy == "" && e.code != nil && a.byTimeout() && a.spec.Instances == 1 {
			late := *a.Outcome
			late.Diagnostics += fmt.Sprintf(" It was not stopped in time: its command ran to its own end at %s, with exit code %d.", instant(k.Finished), *e.code)
			a.Outcome = &late
		}
	case k.preempted(e) || e.recalled:
		a.rerun(k.Instance)
		c.askForOwn(now, a)
	case failed != nil && mayRetry:
		a.rerun(k.Instance)
		if k.ID.Attempt.Seq == len(a.Attempts) {
			c.closeAttempt(now, a, failed)
			c.beginAttempt(now, a)
		} else {
			c.askForOwn(now, a)
		}
	default:
		a.noteExitCode(k.Instance, e.code)
		if a.instanceDone(k.Instance, failed); a.Instances.Done == a.spec.Instances {
			c.end(now, a, a.instancesOutcome())
		}
	}
}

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
// ran and failed is FINISHED with the status FAILED, as under a master.
func (a *app) instancesOutcome() *record.Outcome {
	failed := a.Instances.Failure
	switch {
	case failed == nil:
		return outcome(api.AppFinished, api.StatusSucceeded, api.EndSucceeded, "")
	case a.Instances.ExitCodeOf == a.Instances.FailureOf:
		return outcome(api.AppFinished, api.StatusFailed, api.EndReason(failed.Reason), failed.Diagnostics)
	}
	return failed
}

// settleInstances has the last word on a plain command's outcome.
func (a *app) settleInstances() {
	in := &a.Instances
	if a.byTimeout() && in.Done == a.spec.Instances {
		a.Outcome = a.instancesOutcome() // it had finished in time after all
		a.attempt().Outcome = a.Outcome
	}
	if in.Failure != nil && in.ExitCodeOf == 0 {
		a.ExitCode = nil // the others' 0 would read as success
	}
}
