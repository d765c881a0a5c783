package scheduler

import (
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// At the end of a history, all that can end does. Exactly those who were told that waiting
// helps must by then be past what they waited for, and nothing may stay reserved.
func TestWaitingHelpsExactlyWhenTheDiagnosisSaysSo(t *testing.T) {
	seen := map[string]int{}
	rapid.Check(t, func(t *rapid.T) {
		w := runHistory(t, func(*world, map[string]string, []op) {})
		type promise struct {
			api.Diagnosis
			v     verdict
			ask   *Ask
			count int
		}
		var promises []promise
		for _, app := range w.apps {
			if len(app.asks) > 0 {
				f := w.s.Diagnose(app)
				promises = append(promises, promise{f.Explain(), f.v, f.ask, f.ask.count})
			}
		}
		preemptedBefore := w.preempted
		w.runToTheEnd()
		for _, p := range promises {
			seen[fmt.Sprint(p.Reason, " ", p.WaitingHelps)]++
			// Preemption may end an AM for one request, and so help another that was not promised it.
			served := p.ask.count < p.count
			if served && !p.WaitingHelps && w.preempted == preemptedBefore {
				t.Fatalf("%v was served after the diagnosis %+v", p.ask.app.id, p.Diagnosis)
			}
			// A place under max-parallel-apps may go to an earlier application that then
			// never ends, and a deadlocked AM that was to be preempted may be spared.
			if served || !p.WaitingHelps || p.Reason == api.ReasonMaxParallelApps || p.Reason == api.ReasonAMDeadlock {
				continue
			}
			last := w.s.Diagnose(p.ask.app)
			if last.v.reason == p.v.reason && last.v.at == p.v.at && last.v.perUser == p.v.perUser && !limitMayRise(last) {
				t.Fatalf("%v still waits for the same reason, after the diagnosis %+v", p.ask.app.id, p.Diagnosis)
			}
		}
		uncertain := slices.ContainsFunc(w.apps, func(app *App) bool { return limitMayRise(w.s.Diagnose(app)) })
		for _, app := range w.apps {
			if d := w.s.Diagnose(app).Explain(); d.WaitingHelps && !uncertain {
				t.Fatalf("%v waits forever, with the diagnosis %+v", app.id, d)
			}
		}
		for _, n := range w.s.reserved.items {
			t.Fatalf("node %s stays reserved for %v", n.name, n.reservation.app.id)
		}
	})
	t.Log(seen)
	for _, want := range []string{"AM_DEADLOCK false", "NO_ROOM_FOR_WORKERS true", "NO_ISOLATION false", "NO_ISOLATION true"} {
		if seen[want] == 0 {
			t.Errorf("no history led to %s, so the generator no longer covers it", want)
		}
	}
}

// limitMayRise is true of a user's AM limit while other users have requests. A diagnosis cannot know that they always will.
func limitMayRise(f Finding) bool { return f.v.perUser && f.ask.share.users.requesting > 1 }

// runToTheEnd ends every container but an AM's, and every application that asks for nothing more, until only waiters are left.
func (w *world) runToTheEnd() {
	const quietRounds = 4
	for quiet := 0; quiet < quietRounds; quiet++ {
		w.apply(op{do: func(w *world) {
			w.now += outOfTurnIntervalMs
			for _, c := range slices.Clone(w.containers) {
				if !c.Master {
					w.release(c)
					quiet = 0
				}
			}
			for _, app := range slices.Clone(w.apps) {
				if len(app.asks) == 0 {
					w.remove(app)
					quiet = 0
				}
			}
		}})
	}
}

// checkAMs checks what is counted of the AMs, and that the deadlocks are those that a search from scratch finds.
func (w *world) checkAMs() {
	marked := func() (ids []api.AppID) {
		for _, c := range w.containers {
			if c.deadlocked {
				ids = append(ids, c.app.id)
			}
		}
		return ids
	}
	kept := marked()
	w.s.findDeadlocks()
	if found := marked(); !slices.Equal(kept, found) || len(found) != w.s.ams.deadlocked {
		w.t.Fatalf("%v are taken to be deadlocked, and %v are", kept, found)
	}
	for _, n := range w.s.nodes {
		var held amUsage
		for _, c := range w.containers {
			if c.Master && c.Node == n {
				held.add(c, 1)
			}
		}
		if held != n.ams {
			w.t.Fatalf("node %s counts %v of AMs, and holds %v", n.name, n.ams, held)
		}
		if ask := n.reservation; ask != nil && ask.app.am != nil && ask.app.am.Node == n {
			if !w.s.need(ask.spec.Size.Add(ask.app.am.Size)).FitsIn(n.spec.Size) {
				w.t.Fatalf("node %s is reserved for what can never fit beside the AM of %v", n.name, ask.app.id)
			}
		}
	}
}
