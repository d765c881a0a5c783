package provider_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// A mutation is one random change. It does nothing if it applies to
// nothing. Mutations choose from the test's own records and never from the server's, so
// that a seed gives the same history on any machine. Repeats in a list are weights.
type mutation func(*seededRun)

var (
	configMutations = []mutation{
		(*seededRun).addJob, (*seededRun).addJob, (*seededRun).removeJob,
		(*seededRun).editJobInPlace, (*seededRun).editJobInPlace, (*seededRun).editJobInPlace, (*seededRun).editJobLaunch,
		(*seededRun).respellJob, (*seededRun).respellJob, (*seededRun).assignQueue, (*seededRun).assignQueue,
		(*seededRun).growTree, (*seededRun).pruneTree, (*seededRun).editTree, (*seededRun).editTree, (*seededRun).editTimeoutResource,
	}
	outsideMutations = []mutation{
		(*seededRun).killJob, (*seededRun).moveJob, (*seededRun).moveJob, (*seededRun).prioritizeJob, (*seededRun).moveDeadline,
		(*seededRun).moveDeadline, (*seededRun).changeLimits, (*seededRun).expireJob, (*seededRun).changeQueue, (*seededRun).changeQueue,
		(*seededRun).forgetJobs, (*seededRun).restartServer,
	}
	// treeMutations come after the others, which need the queues that the configuration lists.
	treeMutations = []mutation{(*seededRun).addUnmanagedQueue, (*seededRun).stopQueue, (*seededRun).removeQueue}
	// lateMutations come between a plan and its apply. They leave nothing for the next plan to repair.
	lateMutations = []mutation{(*seededRun).killJob, (*seededRun).expireJob, (*seededRun).forgetJobs, (*seededRun).restartServer}
)

const (
	maxJobs   = 6
	maxQueues = 8
)

// oneOf reports false if there is nothing to choose from.
func oneOf[T any](r *seededRun, from []T) (chosen T, ok bool) {
	if len(from) == 0 {
		return chosen, false
	}
	return from[r.rand.IntN(len(from))], true
}

func (r *seededRun) mutate(mutations []mutation, most int) {
	for range r.rand.IntN(most + 1) {
		m, _ := oneOf(r, mutations)
		m(r)
	}
}

// choose gives one of the attributes a random value and spelling, and describes that.
func (r *seededRun) choose(s choices, attributes []attribute) string {
	a, _ := oneOf(r, attributes)
	value := r.rand.IntN(len(a.values))
	s[a.name] = choice{value, r.rand.IntN(len(a.values[value].spellings))}
	return cmp.Or(s.line(a), "no "+a.name)
}

func (r *seededRun) addJob() {
	if len(r.present()) == maxJobs {
		return
	}
	j := &seededJob{label: fmt.Sprint("job", len(r.jobs)), settings: choices{}, marks: r.NewMarker()}
	r.jobs = append(r.jobs, j)
	r.record("add %s", j.label)
	r.assignQueueTo(j)
	for range 8 {
		r.editJob(j, jobAttributes)
	}
}

func (r *seededRun) removeJob() {
	if j, ok := oneOf(r, r.present()); ok {
		j.removed = true
		r.record("remove %s", j.label)
	}
}

func (r *seededRun) editJobInPlace() { r.editAnyJob(false) }
func (r *seededRun) editJobLaunch()  { r.editAnyJob(true) }

func (r *seededRun) editAnyJob(replaces bool) {
	if j, ok := oneOf(r, r.present()); ok {
		r.editJob(j, slices.DeleteFunc(slices.Clone(jobAttributes), func(a attribute) bool { return a.replaces != replaces }))
	}
}

func (r *seededRun) editJob(j *seededJob, attributes []attribute) {
	r.record("%s: %s", j.label, r.choose(j.settings, attributes))
	if !j.meetsItsWait() {
		delete(j.settings, "wait_for")
		r.record("%s: no wait_for", j.label)
	}
}

func (r *seededRun) respellJob() {
	j, ok := oneOf(r, r.present())
	if !ok {
		return
	}
	for _, a := range jobAttributes {
		j.settings[a.name] = choice{j.settings[a.name].value, r.rand.IntN(len(j.settings.of(a).spellings))}
	}
	j.byLeafName = !j.byLeafName
	r.record("respell %s: %s", j.label, strings.Join(j.settings.lines(jobAttributes), ", "))
}

func (r *seededRun) assignQueue() {
	if j, ok := oneOf(r, r.present()); ok {
		r.assignQueueTo(j)
	}
}

func (r *seededRun) assignQueueTo(j *seededJob) {
	j.queue, _ = oneOf(r, append(r.leaves(), ""))
	r.record("%s: queue %q", j.label, j.queue)
}

// growTree takes its names from a few, so that queues come back, also under another parent.
func (r *seededRun) growTree() {
	parent, _ := oneOf(r, append(r.paths(), api.RootQueue, api.RootQueue))
	name := fmt.Sprint("q", r.rand.IntN(maxQueues))
	taken := slices.ContainsFunc(r.paths(), func(queue string) bool { return strings.HasSuffix(queue, "."+name) })
	if taken || !r.idle(parent) {
		return
	}
	r.queues[parent+"."+name] = choices{}
	r.record("add %s.%s", parent, name)
}

func (r *seededRun) pruneTree() {
	top, _ := oneOf(r, r.paths())
	subtree := slices.DeleteFunc(r.paths(), func(queue string) bool { return queue != top && !strings.HasPrefix(queue, top+".") })
	if slices.ContainsFunc(subtree, func(queue string) bool { return !r.idle(queue) }) {
		return
	}
	for _, queue := range subtree {
		delete(r.queues, queue)
	}
	r.record("remove %s", strings.Join(subtree, ", "))
}

func (r *seededRun) editTree() {
	queue, _ := oneOf(r, r.paths())
	r.record("%s: %s", queue, r.choose(r.queues[queue], queueAttributes))
}

func (r *seededRun) editTimeoutResource() {
	if r.timeoutResource != nil && r.rand.IntN(4) == 0 {
		r.timeoutResource = nil
		r.record("remove the timeout resource")
		return
	}
	r.timeoutResource = choices{}
	r.record("timeout resource: %s", r.choose(r.timeoutResource, timeoutResourceAttributes))
}

// endJob ends a job behind Terraform's back, unless the apply is about to wait for it.
func (r *seededRun) endJob(how string, end func(id string) error) {
	j, ok := oneOf(r, r.live())
	if !ok || j.applied["wait_for"].value != j.settings["wait_for"].value {
		return
	}
	r.record("outside: %s %s", how, j.label)
	r.Must(end(j.id))
	r.awaitEnd(j.id)
	j.liveIn = ""
}

func (r *seededRun) killJob() { r.endJob("kill", r.kill) }

func (r *seededRun) expireJob() {
	r.endJob("expire", func(id string) error { return r.setLifetime(id, time.Millisecond) })
}

func (r *seededRun) kill(id string) error {
	_, err := r.Client.Kill(r.T.Context(), id)
	return err
}

func (r *seededRun) setLifetime(id string, lifetime time.Duration) error {
	setting := api.TimeoutSetting{Type: api.Lifetime, ExpiryTime: api.Unlimited}
	if lifetime > 0 {
		setting = api.TimeoutSetting{Type: api.Lifetime, TotalSeconds: new(lifetime.Seconds())}
	}
	_, err := r.Client.SetTimeout(r.T.Context(), id, setting)
	return err
}

func (r *seededRun) moveJob() {
	if j, ok := oneOf(r, r.live()); ok {
		j.liveIn, _ = oneOf(r, r.leaves())
		r.record("outside: move %s to %s", j.label, j.liveIn)
		_, err := r.Client.Move(r.T.Context(), j.id, j.liveIn)
		r.Must(err)
	}
}

func (r *seededRun) prioritizeJob() {
	if j, ok := oneOf(r, r.live()); ok {
		priority := r.rand.Int32N(8)
		r.record("outside: give %s the priority %d", j.label, priority)
		_, err := r.Client.SetPriority(r.T.Context(), j.id, priority)
		r.Must(err)
	}
}

func (r *seededRun) moveDeadline() {
	j, _ := oneOf(r, append(r.live(), &seededJob{label: "their job", id: r.theirID}))
	lifetime, _ := oneOf(r, []time.Duration{0, 2 * time.Hour, 3*time.Hour + 1234*time.Millisecond})
	r.record("outside: give %s the lifetime %v", j.label, lifetime)
	r.Must(r.setLifetime(j.id, lifetime))
}

func (r *seededRun) changeLimits() {
	if j, ok := oneOf(r, r.live()); ok {
		kind, _ := oneOf(r, []api.TimeoutType{api.QueueTime, api.RunTime})
		r.record("outside: give %s a %s of 5000s and a grace period of 1.5s", j.label, kind)
		_, err := r.Client.SetTimeout(r.T.Context(), j.id, api.TimeoutSetting{Type: kind, TotalSeconds: new(5000.0)})
		r.Must(err)
		r.Must(r.Client.SetGrace(r.T.Context(), j.id, new(1.5)))
	}
}

func (r *seededRun) changeQueue() {
	queue, _ := oneOf(r, r.paths())
	a, _ := oneOf(r, queueAttributes)
	value, _ := oneOf(r, a.values)
	r.record("outside: set %s of %s to %q", a.key, queue, value.onServer)
	r.EditQueue(queue, api.Entries{a.key: value.onServer})
}

func (r *seededRun) addUnmanagedQueue() {
	r.record("outside: add root.unmanaged")
	r.AddQueue("root.unmanaged", api.Entries{"capacity": "1w"})
}

// stopQueue spares the queue that [seededRun.forgetJobs] submits to.
func (r *seededRun) stopQueue() {
	if queue, _ := oneOf(r, r.leaves()); queue != defaultQueue {
		r.record("outside: stop %s", queue)
		r.EditQueue(queue, api.Entries{"state": "STOPPED"})
	}
}

func (r *seededRun) removeQueue() {
	if queue, _ := oneOf(r, r.leaves()); r.idle(queue) {
		r.record("outside: remove %s", queue)
		r.EditQueue(queue, api.Entries{"state": "STOPPED"})
		r.EditConf(api.ConfUpdate{Remove: []string{queue}})
	}
}

// forgetJobs fills the server's history with applications that are too large to start.
func (r *seededRun) forgetJobs() {
	r.record("outside: forget the jobs that have ended")
	for range seededHistory {
		r.Must(r.kill(r.SubmitOutside("filler", "true", func(s *api.Submission) { s.Size.MemoryMB = 2 * seededNode.MemoryMB })))
	}
}

func (r *seededRun) restartServer() {
	r.record("outside: kill and restart the server")
	r.Restart()
}
