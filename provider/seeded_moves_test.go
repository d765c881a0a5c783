package provider_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// A move is one random change, which does nothing if there is nothing that it
// fits. Moves choose from the test's own records and never from the server's, so
// that a seed gives the same history on any machine. Repeats in a list are weights.
type move func(*seededRun)

var (
	configMoves = []move{
		(*seededRun).addJob, (*seededRun).addJob, (*seededRun).removeJob,
		(*seededRun).editJobInPlace, (*seededRun).editJobInPlace, (*seededRun).editJobInPlace, (*seededRun).editJobLaunch,
		(*seededRun).respellJob, (*seededRun).respellJob, (*seededRun).assignQueue, (*seededRun).assignQueue,
		(*seededRun).growTree, (*seededRun).pruneTree, (*seededRun).editTree, (*seededRun).editTree, (*seededRun).editGuard,
	}
	outsideMoves = []move{
		(*seededRun).killJob, (*seededRun).moveJob, (*seededRun).moveJob, (*seededRun).prioritizeJob, (*seededRun).moveDeadline,
		(*seededRun).moveDeadline, (*seededRun).changeLimits, (*seededRun).expireJob, (*seededRun).changeQueue, (*seededRun).changeQueue,
		(*seededRun).forgetJobs, (*seededRun).restartServer,
	}
	// treeMoves come after the others, which need the queues that the configuration lists.
	treeMoves = []move{(*seededRun).addStrangeQueue, (*seededRun).stopQueue, (*seededRun).removeQueue}
	// lateMoves come between a plan and its apply. They leave nothing for the next plan to repair.
	lateMoves = []move{(*seededRun).killJob, (*seededRun).expireJob, (*seededRun).forgetJobs, (*seededRun).restartServer}
)

const (
	mostJobs   = 6
	mostQueues = 8
)

// oneOf reports false if there is nothing to choose from.
func oneOf[T any](r *seededRun, from []T) (chosen T, ok bool) {
	if len(from) == 0 {
		return chosen, false
	}
	return from[r.rand.IntN(len(from))], true
}

func (r *seededRun) play(moves []move, most int) {
	for range r.rand.IntN(most + 1) {
		m, _ := oneOf(r, moves)
		m(r)
	}
}

// turn gives one of the knobs a random value and spelling, and describes that.
func (r *seededRun) turn(s knobSettings, knobs []knob) string {
	k, _ := oneOf(r, knobs)
	value := r.rand.IntN(len(k.values))
	s[k.name] = knobPosition{value, r.rand.IntN(len(k.values[value].spellings))}
	return cmp.Or(s.line(k), "no "+k.name)
}

func (r *seededRun) addJob() {
	if len(r.present()) == mostJobs {
		return
	}
	j := &seededJob{label: fmt.Sprint("job", len(r.jobs)), settings: knobSettings{}, marks: r.NewMarker()}
	r.jobs = append(r.jobs, j)
	r.note("add %s", j.label)
	r.assignQueueTo(j)
	for range 8 {
		r.editJob(j, jobKnobs)
	}
}

func (r *seededRun) removeJob() {
	if j, ok := oneOf(r, r.present()); ok {
		j.removed = true
		r.note("remove %s", j.label)
	}
}

func (r *seededRun) editJobInPlace() { r.editAnyJob(false) }
func (r *seededRun) editJobLaunch()  { r.editAnyJob(true) }

func (r *seededRun) editAnyJob(replaces bool) {
	if j, ok := oneOf(r, r.present()); ok {
		r.editJob(j, slices.DeleteFunc(slices.Clone(jobKnobs), func(k knob) bool { return k.replaces != replaces }))
	}
}

func (r *seededRun) editJob(j *seededJob, knobs []knob) {
	r.note("%s: %s", j.label, r.turn(j.settings, knobs))
	if !j.meetsItsWait() {
		delete(j.settings, "wait_for")
		r.note("%s: no wait_for", j.label)
	}
}

func (r *seededRun) respellJob() {
	j, ok := oneOf(r, r.present())
	if !ok {
		return
	}
	for _, k := range jobKnobs {
		j.settings[k.name] = knobPosition{j.settings[k.name].value, r.rand.IntN(len(j.settings.of(k).spellings))}
	}
	j.byLeafName = !j.byLeafName
	r.note("respell %s: %s", j.label, strings.Join(j.settings.lines(jobKnobs), ", "))
}

func (r *seededRun) assignQueue() {
	if j, ok := oneOf(r, r.present()); ok {
		r.assignQueueTo(j)
	}
}

func (r *seededRun) assignQueueTo(j *seededJob) {
	j.queue, _ = oneOf(r, append(r.leaves(), ""))
	r.note("%s: queue %q", j.label, j.queue)
}

// growTree takes its names from a few, so that queues come back, also under another parent.
func (r *seededRun) growTree() {
	parent, _ := oneOf(r, append(r.paths(), api.RootQueue, api.RootQueue))
	name := fmt.Sprint("q", r.rand.IntN(mostQueues))
	taken := slices.ContainsFunc(r.paths(), func(queue string) bool { return strings.HasSuffix(queue, "."+name) })
	if taken || !r.idle(parent) {
		return
	}
	r.queues[parent+"."+name] = knobSettings{}
	r.note("add %s.%s", parent, name)
}

func (r *seededRun) pruneTree() {
	top, _ := oneOf(r, r.paths())
	doomed := slices.DeleteFunc(r.paths(), func(queue string) bool { return queue != top && !strings.HasPrefix(queue, top+".") })
	if slices.ContainsFunc(doomed, func(queue string) bool { return !r.idle(queue) }) {
		return
	}
	for _, queue := range doomed {
		delete(r.queues, queue)
	}
	r.note("remove %s", strings.Join(doomed, ", "))
}

func (r *seededRun) editTree() {
	queue, _ := oneOf(r, r.paths())
	r.note("%s: %s", queue, r.turn(r.queues[queue], queueKnobs))
}

func (r *seededRun) editGuard() {
	if r.guard != nil && r.rand.IntN(4) == 0 {
		r.guard = nil
		r.note("remove the guard")
		return
	}
	r.guard = knobSettings{}
	r.note("guard: %s", r.turn(r.guard, guardKnobs))
}

// endJob ends a job behind Terraform's back, unless the apply is about to wait for it.
func (r *seededRun) endJob(how string, end func(id string) error) {
	j, ok := oneOf(r, r.live())
	if !ok || j.applied["wait_for"].value != j.settings["wait_for"].value {
		return
	}
	r.note("outside: %s %s", how, j.label)
	r.Must(end(j.id))
	r.awaitEnd(j.id)
	j.livesIn = ""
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
		j.livesIn, _ = oneOf(r, r.leaves())
		r.note("outside: move %s to %s", j.label, j.livesIn)
		_, err := r.Client.Move(r.T.Context(), j.id, j.livesIn)
		r.Must(err)
	}
}

func (r *seededRun) prioritizeJob() {
	if j, ok := oneOf(r, r.live()); ok {
		priority := r.rand.Int32N(8)
		r.note("outside: give %s the priority %d", j.label, priority)
		_, err := r.Client.SetPriority(r.T.Context(), j.id, priority)
		r.Must(err)
	}
}

func (r *seededRun) moveDeadline() {
	j, _ := oneOf(r, append(r.live(), &seededJob{label: "the guarded job", id: r.guarded}))
	lifetime, _ := oneOf(r, []time.Duration{0, 2 * time.Hour, 3*time.Hour + 1234*time.Millisecond})
	r.note("outside: give %s the lifetime %v", j.label, lifetime)
	r.Must(r.setLifetime(j.id, lifetime))
}

func (r *seededRun) changeLimits() {
	if j, ok := oneOf(r, r.live()); ok {
		clock, _ := oneOf(r, []api.TimeoutType{api.QueueTime, api.RunTime})
		r.note("outside: give %s a %s of 5000s and a grace period of 1.5s", j.label, clock)
		_, err := r.Client.SetTimeout(r.T.Context(), j.id, api.TimeoutSetting{Type: clock, TotalSeconds: new(5000.0)})
		r.Must(err)
		r.Must(r.Client.SetGrace(r.T.Context(), j.id, new(1.5)))
	}
}

func (r *seededRun) changeQueue() {
	queue, _ := oneOf(r, r.paths())
	k, _ := oneOf(r, queueKnobs)
	value, _ := oneOf(r, k.values)
	r.note("outside: set %s of %s to %q", k.key, queue, value.onServer)
	r.EditQueue(queue, api.Entries{k.key: value.onServer})
}

func (r *seededRun) addStrangeQueue() {
	r.note("outside: add root.strange")
	r.AddQueue("root.strange", api.Entries{"capacity": "1w"})
}

// stopQueue spares the queue that [seededRun.forgetJobs] submits to.
func (r *seededRun) stopQueue() {
	if queue, _ := oneOf(r, r.leaves()); queue != defaultQueue {
		r.note("outside: stop %s", queue)
		r.EditQueue(queue, api.Entries{"state": "STOPPED"})
	}
}

func (r *seededRun) removeQueue() {
	if queue, _ := oneOf(r, r.leaves()); r.idle(queue) {
		r.note("outside: remove %s", queue)
		r.EditQueue(queue, api.Entries{"state": "STOPPED"})
		r.EditConf(api.ConfUpdate{Remove: []string{queue}})
	}
}

// forgetJobs fills the server's history with applications that are too large to start.
func (r *seededRun) forgetJobs() {
	r.note("outside: forget the jobs that have ended")
	for range seededHistory {
		r.Must(r.kill(r.SubmitOutside("filler", "true", func(s *api.Submission) { s.Size.MemoryMB = 2 * seededNode.MemoryMB })))
	}
}

func (r *seededRun) restartServer() {
	r.note("outside: kill and restart the server")
	r.Restart()
}
