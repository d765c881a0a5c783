//go:build all

package faults

import (
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/rig"
)

// books are what must still hold in every later round.
type books struct {
	jobs       map[string]bool
	containers map[string]bool // that the servers know of
	epochs     map[int64]bool
	conf       map[string]string
	waited     api.Wait
	lastRound  []api.App
}

func newBooks() books {
	return books{jobs: map[string]bool{}, containers: map[string]bool{}, epochs: map[int64]bool{}, conf: map[string]string{}}
}

func (tr *trial) violation(format string, args ...any) {
	tr.t.Helper()
	tr.counts["violations"]++
	tr.t.Errorf(format, args...)
}

// audit waits until all work has ended, and compares what the clients were told
// with what the servers say and with what the processes wrote down.
func (tr *trial) audit(heard []told) {
	ctx, b := tr.t.Context(), &tr.books
	rig.Eventually(tr.t, "every application has ended", func() bool {
		tr.checkAlive()
		live, err := tr.rm.Apps(ctx, api.AppFilter{States: []api.AppState{api.AppAccepted, api.AppRunning}})
		check(tr.t, err)
		return len(live) == 0
	})
	for _, was := range b.lastRound {
		if is := tr.app(was.ID); is.EndReason != was.EndReason || is.FinishedTime != was.FinishedTime {
			tr.violation("%s had ended as %+v, and is now %+v", was.ID, was, is)
		}
	}
	b.lastRound = nil
	runs := tr.runs()
	for _, what := range heard {
		if what.Key != "" {
			b.conf[what.Key] = what.Value
			tr.counts["queue changes"]++
		} else if what.ID != "" {
			tr.auditJob(what, runs)
		}
	}

	for container, pids := range runs {
		if len(pids) != 1 || !b.containers[container] {
			tr.violation("%s ran %d times, and the servers know of it: %t", container, len(pids), b.containers[container])
		}
	}
	tr.counts["containers that ran"] = len(runs)
	conf, err := tr.rm.Conf(ctx)
	check(tr.t, err)
	for key, want := range b.conf {
		if got := conf.Map()[key]; got != want {
			tr.violation("%s is %s, and %s was acknowledged", key, got, want)
		}
	}
	m, err := tr.rm.Metrics(ctx)
	check(tr.t, err)
	if n := int64(len(b.jobs)); m.AppsSubmitted != n || m.AppsCompleted+m.AppsFailed+m.AppsKilled != n || m.ContainersAllocated != 0 {
		tr.violation("the totals are %+v, and %d applications were acknowledged and have ended", m, n)
	}
	root, err := tr.rm.QueueWait(ctx, "root")
	check(tr.t, err)
	if root.AMWaitMs != b.waited.AMWaitMs || root.ContainerWaitMs != b.waited.ContainerWaitMs {
		tr.violation("the queues count the waits %+v, and the applications %+v", root.Wait, b.waited)
	}
}

func (tr *trial) auditJob(job told, runs map[string][]string) {
	ctx, b := tr.t.Context(), &tr.books
	id, _ := api.ParseAppID(job.ID)
	if b.jobs[job.ID] {
		tr.violation("%s was given out twice", job.ID)
	}
	b.jobs[job.ID], b.epochs[id.Cluster] = true, true
	tr.counts["applications"]++
	app := tr.reaches(job.ID, ended) // fails if it is lost
	b.lastRound = append(b.lastRound, app)

	attempts, err := tr.rm.Attempts(ctx, job.ID)
	check(tr.t, err)
	var ran []api.Container
	var waited api.Wait
	for _, attempt := range attempts {
		containers, err := tr.rm.Containers(ctx, job.ID, attempt.ID)
		check(tr.t, err)
		waited.AMWaitMs += firstWait(attempt, containers)
		waited.ContainerWaitMs += laterWaits(job, containers)
		for _, k := range containers {
			b.containers[k.ID] = true
			if pids := runs[k.ID]; len(pids) > 0 {
				ran = append(ran, k)
				if lives(pids[0]) {
					tr.violation("the process of %s outlives its application", k.ID)
				}
			}
		}
	}
	if err := errors.Join(job.checkOutcome(app, ran), job.checkDeadline(app, ran)); err != nil {
		tr.violation("%v\nthe client was told %+v\nthe application is %+v\nthese ran: %+v", err, job, app, ran)
	}
	if job.Kind == expires {
		tr.counts["deadlines enforced"]++
	}

	wait, err := tr.rm.AppWait(ctx, job.ID)
	check(tr.t, err)
	b.waited.AMWaitMs, b.waited.ContainerWaitMs = b.waited.AMWaitMs+wait.AMWaitMs, b.waited.ContainerWaitMs+wait.ContainerWaitMs
	// When a master asked is not on record, so the wait of its workers shows only in the queues' sum.
	if wait.AMWaitMs != waited.AMWaitMs || job.Kind == exits && wait.ContainerWaitMs != waited.ContainerWaitMs {
		tr.violation("%s waited %+v, and its containers' times give %+v", job.ID, wait.Wait, waited)
	}
}

func firstWait(attempt api.Attempt, containers []api.Container) int64 {
	if len(containers) == 0 {
		return attempt.FinishedTime - attempt.StartTime
	}
	return containers[0].StartedTime - attempt.StartTime
}

// laterWaits sums the waits of a plain command's other containers, which are asked
// for when the first is placed, or when one is taken back from a node that is away.
func laterWaits(job told, containers []api.Container) (sum int64) {
	for i, k := range containers {
		if sum += k.StartedTime; i == 0 {
			sum -= int64(job.Instances) * k.StartedTime
		}
		if k.LaunchTime == 0 {
			sum -= k.FinishedTime
		}
	}
	return sum
}

// lives reports whether a process is one of the fault test's sleepers, and still sleeps.
func lives(pid string) bool {
	if n, _ := strconv.Atoi(pid); syscall.Kill(n, 0) != nil {
		return false
	}
	command, err := exec.Command("ps", "-o", "args=", "-p", pid).Output() // the id may be another's by now
	return errors.Is(err, exec.ErrNotFound) || strings.TrimSpace(string(command)) == "sleep 600"
}

func (job told) checkOutcome(app api.App, ran []api.Container) error {
	want := map[string]api.EndReason{
		exits: api.EndSucceeded, mastered: api.EndSucceeded, expires: api.EndLifetime, killed: api.EndKilled, waits: api.EndKilled,
	}[job.Kind]
	if job.Code != 0 {
		want = api.EndFailed
	}
	var instances []int
	for _, k := range ran {
		instances = append(instances, k.Instance)
	}
	slices.Sort(instances)
	least, most := 0, 1
	switch job.Kind {
	case exits:
		least, most = job.Instances, job.Instances
	case mastered:
		least, most = 3, 3
	case waits:
		most = 0
	}
	switch {
	case app.EndReason != want:
		return fmt.Errorf("it should have ended as %s", want)
	case app.Queue != job.Queue || app.Priority != job.Priority:
		return errors.New("a move or a priority was lost")
	case len(ran) < least || len(ran) > most:
		return fmt.Errorf("%d to %d processes should have run", least, most)
	case job.Kind == exits && (app.ExitCode == nil || *app.ExitCode != job.Code):
		return errors.New("its exit code was lost")
	case job.Kind == exits && len(slices.Compact(instances)) != job.Instances:
		return errors.New("an instance ran twice")
	}
	return nil
}

func (job told) checkDeadline(app api.App, ran []api.Container) error {
	if job.Expiry == "" && job.LifetimeMs == 0 {
		return nil
	}
	stored := app.Timeouts.Of(api.Lifetime).ExpiryTime
	at, err := api.ParseInstant(stored)
	if err != nil || stored != job.Expiry && at.UnixMilli() != app.StartedTime+job.LifetimeMs {
		return errors.New("its deadline was lost or moved")
	}
	const nodeClockSlackMs = 100
	if job.Kind == expires && app.FinishedTime < at.UnixMilli()-nodeClockSlackMs {
		return errors.New("it was ended before its deadline")
	}
	if len(ran) > 0 && ran[0].StartedTime > max(at.UnixMilli(), job.ExpirySet) {
		return errors.New("it was placed after its deadline")
	}
	return nil
}
