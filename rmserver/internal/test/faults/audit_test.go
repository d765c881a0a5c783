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

// history is what earlier rounds have established, and must still hold.
type history struct {
	jobs       map[string]bool
	containers map[string]bool // that the servers know of
	epochs     map[int64]bool
	conf       map[string]string
	waited     api.Wait
	lastRound  []api.App
}

func newHistory() history {
	return history{jobs: map[string]bool{}, containers: map[string]bool{}, epochs: map[int64]bool{}, conf: map[string]string{}}
}

func (ft *faultTest) violation(format string, args ...any) {
	ft.t.Helper()
	ft.counts["violations"]++
	ft.t.Errorf(format, args...)
}

// audit waits until all work has ended, and compares what was acknowledged to the clients
// with what the servers say and with what the processes wrote down.
func (ft *faultTest) audit(acks []ack) {
	ctx, h := ft.t.Context(), &ft.history
	rig.Eventually(ft.t, "every application has ended", func() bool {
		ft.checkAlive()
		live, err := ft.Client.Apps(ctx, api.AppFilter{States: []api.AppState{api.AppAccepted, api.AppRunning}})
		check(ft.t, err)
		return len(live) == 0
	})
	for _, before := range h.lastRound {
		if now := ft.App(before.ID); now.EndReason != before.EndReason || now.FinishedTime != before.FinishedTime {
			ft.violation("%s had ended as %+v, and is now %+v", before.ID, before, now)
		}
	}
	h.lastRound = nil
	runs := recordedRuns(ft.Cluster)
	for _, a := range acks {
		if a.Key != "" {
			h.conf[a.Key] = a.Value
			ft.counts["queue changes"]++
		} else if a.ID != "" {
			ft.auditJob(a, runs)
		}
	}

	for container, pids := range runs {
		if len(pids) != 1 || !h.containers[container] {
			ft.violation("%s ran %d times, and the servers know of it: %t", container, len(pids), h.containers[container])
		}
	}
	ft.counts["containers that ran"] = len(runs)
	conf, err := ft.Client.Conf(ctx)
	check(ft.t, err)
	for key, want := range h.conf {
		if got := conf.Map()[key]; got != want {
			ft.violation("%s is %s, and %s was acknowledged", key, got, want)
		}
	}
	m, err := ft.Client.Metrics(ctx)
	check(ft.t, err)
	n := int64(len(h.jobs))
	if m.AppsSubmitted != n || m.AppsCompleted+m.AppsFailed+m.AppsKilled != n || m.ContainersAllocated != 0 {
		ft.violation("the totals are %+v, and %d applications were acknowledged and have ended", m, n)
	}
	root, err := ft.Client.QueueWait(ctx, "root")
	check(ft.t, err)
	if root.AMWaitMs != h.waited.AMWaitMs || root.ContainerWaitMs != h.waited.ContainerWaitMs {
		ft.violation("the queues count the waits %+v, and the applications %+v", root.Wait, h.waited)
	}
}

func (ft *faultTest) auditJob(job ack, runs map[string][]string) {
	ctx, h := ft.t.Context(), &ft.history
	id, _ := api.ParseAppID(job.ID)
	if h.jobs[job.ID] {
		ft.violation("%s was given out twice", job.ID)
	}
	h.jobs[job.ID], h.epochs[id.Cluster] = true, true
	ft.counts["applications"]++
	app := ft.AwaitEnd(job.ID) // fails if it is lost
	h.lastRound = append(h.lastRound, app)

	attempts, err := ft.Client.Attempts(ctx, job.ID)
	check(ft.t, err)
	var ran []api.Container
	var waited api.Wait
	for _, attempt := range attempts {
		containers, err := ft.Client.Containers(ctx, job.ID, attempt.ID)
		check(ft.t, err)
		waited.AMWaitMs += firstWait(attempt, containers)
		waited.ContainerWaitMs += laterWaits(job, containers)
		for _, ctr := range containers {
			h.containers[ctr.ID] = true
			if pids := runs[ctr.ID]; len(pids) > 0 {
				ran = append(ran, ctr)
				if stillRuns(pids[0]) {
					ft.violation("the process of %s outlives its application", ctr.ID)
				}
			}
		}
	}
	if err := errors.Join(job.checkOutcome(app, ran), job.checkDeadline(app, ran)); err != nil {
		ft.violation("%v\nthe client had the acknowledgement %+v\nthe application is %+v\nthese ran: %+v", err, job, app, ran)
	}
	if job.Kind == jobExpires {
		ft.counts["deadlines enforced"]++
	}

	wait, err := ft.Client.AppWait(ctx, job.ID)
	check(ft.t, err)
	h.waited.AMWaitMs += wait.AMWaitMs
	h.waited.ContainerWaitMs += wait.ContainerWaitMs
	// The time of an AM's request is not recorded, so its workers' wait is checked only in the queues' sum.
	if wait.AMWaitMs != waited.AMWaitMs || job.Kind == jobExits && wait.ContainerWaitMs != waited.ContainerWaitMs {
		ft.violation("%s waited %+v, and its containers' times give %+v", job.ID, wait.Wait, waited)
	}
}

func firstWait(attempt api.Attempt, containers []api.Container) int64 {
	if len(containers) == 0 {
		return attempt.FinishedTime - attempt.StartTime
	}
	return containers[0].StartedTime - attempt.StartTime
}

// laterWaits sums the waits of a plain command's other containers, which are asked
// for when the first is placed, or when one is taken back from a node that has disconnected.
func laterWaits(job ack, containers []api.Container) (sum int64) {
	for i, ctr := range containers {
		sum += ctr.StartedTime
		if i == 0 {
			sum -= int64(job.Instances) * ctr.StartedTime
		}
		if ctr.LaunchTime == 0 {
			sum -= ctr.FinishedTime
		}
	}
	return sum
}

// stillRuns reports whether a process is one of the fault test's sleep commands, and still runs.
func stillRuns(pid string) bool {
	if n, _ := strconv.Atoi(pid); syscall.Kill(n, 0) != nil {
		return false
	}
	command, err := exec.Command("ps", "-o", "args=", "-p", pid).Output() // the id may be another's by now
	return errors.Is(err, exec.ErrNotFound) || strings.TrimSpace(string(command)) == "sleep 600"
}

func (job ack) checkOutcome(app api.App, ran []api.Container) error {
	want := map[string]api.EndReason{
		jobExits: api.EndSucceeded, jobWithAM: api.EndSucceeded, jobExpires: api.EndLifetime,
		jobKilled: api.EndKilled, jobWaits: api.EndKilled,
	}[job.Kind]
	if job.Code != 0 {
		want = api.EndFailed
	}
	var instances []int
	for _, ctr := range ran {
		instances = append(instances, ctr.Instance)
	}
	slices.Sort(instances)
	least, most := 0, 1
	switch job.Kind {
	case jobExits:
		least, most = job.Instances, job.Instances
	case jobWithAM:
		least, most = 3, 3
	case jobWaits:
		most = 0
	}
	switch {
	case app.EndReason != want:
		return fmt.Errorf("it should have ended as %s", want)
	case app.Queue != job.Queue || app.Priority != job.Priority:
		return errors.New("a move or a priority was lost")
	case len(ran) < least || len(ran) > most:
		return fmt.Errorf("%d to %d processes should have run", least, most)
	case job.Kind == jobExits && (app.ExitCode == nil || *app.ExitCode != job.Code):
		return errors.New("its exit code was lost")
	case job.Kind == jobExits && len(slices.Compact(instances)) != job.Instances:
		return errors.New("an instance ran twice")
	}
	return nil
}

func (job ack) checkDeadline(app api.App, ran []api.Container) error {
	if job.Expiry == "" && job.LifetimeMs == 0 {
		return nil
	}
	stored := app.Timeouts.Of(api.Lifetime).ExpiryTime
	at, err := api.ParseInstant(stored)
	if err != nil || stored != job.Expiry && at.UnixMilli() != app.StartedTime+job.LifetimeMs {
		return errors.New("its deadline was lost or moved")
	}
	const nodeClockSlackMs = 100
	if job.Kind == jobExpires && app.FinishedTime < at.UnixMilli()-nodeClockSlackMs {
		return errors.New("it was ended before its deadline")
	}
	if len(ran) > 0 && ran[0].StartedTime > max(at.UnixMilli(), job.ExpirySet) {
		return errors.New("it was placed after its deadline")
	}
	return nil
}
