package cluster_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/calendar"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/refusal"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

const mib = 1 << 20

func withBudgets(t failer, budgets cluster.Budgets) *harness {
	h := newHarness(t)
	h.options.Budgets = budgets
	h.restart()
	return h
}

// specOf has a file of 7 MiB for each digest.
func specOf(user string, digests ...string) *record.Spec {
	spec := &record.Spec{User: user, Admin: user == "admin", Size: record.Size{MemoryMB: 64, VCores: 1}, Instances: 1, MaxAttempts: 1}
	spec.Launch.StoredFiles = map[string]record.Content{}
	for _, digest := range digests {
		spec.Launch.StoredFiles[digest] = record.Content{Digest: digest, Size: 7 * mib}
	}
	return spec
}

func (h *harness) submit(spec *record.Spec) error {
	spec.ID = h.newID()
	return errOf(apply(h, cluster.Submit(spec, nil)))
}

func (h *harness) putSchedule(name string, spec *record.Spec, paused bool) error {
	everySecond, _ := calendar.New("", "", 1000)
	settings := record.ScheduleSettings{IntervalMs: 1000, Overlap: "allow", MaxLatenessMs: 60_000, Paused: paused, Spec: spec}
	return errOf(apply(h, cluster.PutSchedule(name, settings, everySecond)))
}

// refusedFor wants a refusal for the budget, or success for [refusal.None].
func refusedFor(t *testing.T, budget refusal.Subject, err error) {
	t.Helper()
	refused, _ := errors.AsType[*refusal.Error](err)
	if budget == refusal.None && err != nil || budget != refusal.None && (refused == nil || refused.Subject != budget) {
		t.Fatalf("got %v, want a refusal for %q", err, budget)
	}
}

func TestContentCountsOncePerUserWhileAnythingRefersToIt(t *testing.T) {
	h := withBudgets(t, cluster.Budgets{StoredBytes: 15 * mib})
	first := specOf("ana", "a", "b")
	refusedFor(t, refusal.None, h.submit(first))
	refusedFor(t, refusal.None, h.submit(specOf("ana", "a")))
	refusedFor(t, refusal.None, h.putSchedule("s", specOf("ana", "a"), false))
	h.advance(3000, func() {})
	h.restart()

	err := h.submit(specOf("ana", "c"))
	want := "stored bytes: user ana holds 14.03 MiB and this needs 7.00 MiB more, but the budget for a user's stored bytes is 15 MiB; " +
		"wait for applications to end, kill some, or delete schedules"
	if api.CodeOf(err) != api.CodeOverBudget || err.Error() != want {
		t.Errorf("got %v", err)
	}
	refusedFor(t, refusal.StoredBudget, h.putSchedule("t", specOf("ana", "c"), true))
	refusedFor(t, refusal.StoredBudget, h.putSchedule("s", specOf("ana", "c"), true)) // its runs still have the old file
	refusedFor(t, refusal.StoredBudget, h.submit(specOf("bob", "a", "b", "c")))       // another's copy saves nothing
	refusedFor(t, refusal.None, h.submit(specOf("bob", "c", "d")))
	refusedFor(t, refusal.None, h.submit(specOf("admin", "c", "d", "e")))

	must(h, cluster.Kill(first.ID, "ana", ""))
	refusedFor(t, refusal.None, h.putSchedule("t", specOf("ana", "c"), true))
	held, fresh := specOf("ana", "c").Contents(), specOf("ana", "d").Contents()
	refusedFor(t, refusal.None, h.c.CheckContent("ana", fresh, fresh, "t"))
	refusedFor(t, refusal.StoredBudget, h.c.CheckContent("ana", fresh, fresh, ""))
	refusedFor(t, refusal.None, h.c.CheckContent("ana", held, append(fresh, held...), ""))
	err = h.c.CheckContent("eve", fresh, specOf("eve", "d", "e", "f").Contents(), "")
	if !strings.Contains(fmt.Sprint(err), "eve holds 14 MiB and this needs 7 MiB more") {
		t.Errorf("with two concurrent requests: got %v", err)
	}
	refusedFor(t, refusal.None, h.putSchedule("t", specOf("ana", "d"), true))
}

func TestLargeRecordsUseUpTheBudgetSooner(t *testing.T) {
	long := strings.Repeat("x", 250)
	texts := func(n int) []string { return strings.Fields(strings.Repeat(long+" ", n)) }
	for name, c := range map[string]struct {
		change func(*record.Spec)
		fit    int
	}{
		"plain":    {func(*record.Spec) {}, 256},
		"name":     {func(s *record.Spec) { s.Name = strings.Repeat(long, 4) }, 205},
		"tags":     {func(s *record.Spec) { s.Tags = texts(100) }, 34},
		"locality": {func(s *record.Spec) { s.Locality.Nodes = texts(1000) }, 3},
		"command":  {func(s *record.Spec) { s.Launch.Command = strings.Repeat(long, 16) }, 129},
	} {
		h, fit := withBudgets(t, cluster.Budgets{RecordBytes: mib}), 0
		for ; fit < 300; fit++ {
			spec := specOf("ana")
			c.change(spec)
			if err := h.submit(spec); err != nil {
				refusedFor(t, refusal.RecordBudget, err)
				break
			}
		}
		if fit != c.fit {
			t.Errorf("%s: %d applications fit, want %d", name, fit, c.fit)
		}
	}
}

func TestUserOverALoweredBudgetLosesNothingAndCanShrink(t *testing.T) {
	h := newHarness(t)
	app := specOf("ana", "a")
	refusedFor(t, refusal.None, h.submit(app))
	for _, name := range []string{"r", "s", "t"} {
		refusedFor(t, refusal.None, h.putSchedule(name, specOf("ana", name, "shared"), false))
	}
	h.options.Budgets = cluster.Budgets{StoredBytes: mib, RecordBytes: 5000, Schedules: 1}
	h.restart()
	h.advance(1000, func() {})

	if s, _ := h.c.Schedule("s"); s.Refused != 1 || !strings.Contains(s.LastProblem, "the budget for a user's records is 5 KiB") {
		t.Errorf("the schedule's status is %+v", s)
	}
	if len(h.c.Schedules()) != 3 || h.c.Record(app.ID) == nil {
		t.Error("something was lost")
	}
	refusedFor(t, refusal.ScheduleBudget, h.putSchedule("u", specOf("ana"), true))
	refusedFor(t, refusal.None, h.putSchedule("r", specOf("ana", "r", "shared"), true))
	refusedFor(t, refusal.None, h.putSchedule("s", specOf("ana"), true))
	must(h, cluster.Kill(app.ID, "ana", ""))
	for _, name := range []string{"r", "s", "t"} {
		must(h, cluster.DeleteSchedule(name))
	}
	refusedFor(t, refusal.None, h.submit(specOf("ana")))
}

func TestRunsOfSchedulesAndSubmissionsShareTheRate(t *testing.T) {
	h := withBudgets(t, cluster.Budgets{RunsPerSecond: 3})
	for range 3 * 60 {
		refusedFor(t, refusal.None, h.submit(specOf("ana")))
	}
	refused, _ := errors.AsType[*refusal.Error](h.submit(specOf("ana")))
	if refused == nil || refused.Code != api.CodeRateLimited || refused.RetryAfterMs != 334 {
		t.Fatalf("got %+v", refused)
	}
	refusedFor(t, refusal.None, h.submit(specOf("bob")))
	h.now += refused.RetryAfterMs - 1
	refusedFor(t, refusal.RunBudget, h.submit(specOf("ana")))
	h.now++
	refusedFor(t, refusal.None, h.submit(specOf("ana")))

	for i := range 7 {
		refusedFor(t, refusal.None, h.putSchedule(fmt.Sprint("s", i), specOf("ana"), false))
	}
	h.advance(10_666, func() {})
	var runs, refusals int64
	for _, s := range h.c.Schedules() {
		runs, refusals = runs+s.Runs, refusals+s.Refused
	}
	last, _ := h.c.Schedule("s6")
	if runs != 32 || refusals != 7*11-32 || !strings.Contains(last.LastProblem, "faster than the budget of 3 a second") {
		t.Errorf("%d runs and %d refusals in 11 seconds, and the last problem is %q", runs, refusals, last.LastProblem)
	}

	h.now -= 3_600_000
	refusedFor(t, refusal.None, h.submit(specOf("ana"))) // a clock that is set back locks nobody out
}

func TestOneUserCannotFillAQueue(t *testing.T) {
	h := newHarness(t)
	props := queueconf.Default()
	props[api.ConfPrefix+queueconf.KeyMaxApplications] = "73"
	conf, err := queueconf.Parse(props)
	refusedFor(t, refusal.None, err)
	must(h, cluster.Configure(conf, 1))
	for _, c := range []struct {
		user string
		fit  int
	}{{"ana", 66}, {"bob", 4}, {"eve", 2}, {"admin", 1}} {
		for range c.fit {
			refusedFor(t, refusal.None, h.submit(specOf(c.user)))
		}
		if err := h.submit(specOf(c.user)); api.CodeOf(err) != api.CodeQueueFull {
			t.Fatalf("%s: got %v", c.user, err)
		}
	}
}

// master drives the ApplicationMaster of a user.
type master struct {
	*harness
	id api.AttemptID
}

func startMaster(t *testing.T, budgets cluster.Budgets) master {
	h := withBudgets(t, budgets)
	node := api.NodeRegistration{Size: api.Size{MemoryMB: 1 << 30, VCores: 501}, Isolation: api.IsolationOn}
	must(h, cluster.RegisterNode("n", node, forever))
	spec := specOf("ana")
	spec.Master = true
	refusedFor(t, refusal.None, h.submit(spec))
	m := master{h, api.AttemptID{App: spec.ID, Seq: 1}}
	must(h, cluster.RegisterMaster(m.id, forever))
	return m
}

func (m master) send(beat api.Allocate) error {
	m.sequence++
	beat.Sequence = m.sequence
	return errOf(apply(m.harness, cluster.Allocate(m.id, beat, cluster.LaunchRecords(beat), forever)))
}

// releaseAll releases the 500 containers that the AM holds, and so gets the next 500.
func (m master) releaseAll(acknowledge bool) error {
	attempt := m.apps[m.id.App].Attempts[0]
	beat := api.Allocate{Asks: []api.Ask{{ID: 1, Total: 1_000_000, Size: api.Size{MemoryMB: 64, VCores: 1}}}}
	if acknowledge {
		beat.Seen = attempt.LastEvent
	}
	for seq := max(attempt.Containers-499, 2); seq <= attempt.Containers; seq++ {
		beat.Releases = append(beat.Releases, api.ContainerID{Attempt: m.id, Seq: seq}.String())
	}
	return m.send(beat)
}

func TestMasterCannotGetRoundTheBudgets(t *testing.T) {
	budgets := cluster.Budgets{StoredBytes: 6 * mib, RecordBytes: 5 * mib}
	t.Run("by launches", func(t *testing.T) {
		m := startMaster(t, budgets)
		refusedFor(t, refusal.None, m.releaseAll(true))
		launch := func(seq int) error {
			l := api.Launch{Files: api.Entries{"f": strings.Repeat("x", 2*mib)}}
			return m.send(api.Allocate{Launches: []api.ContainerLaunch{{ContainerID: api.ContainerID{Attempt: m.id, Seq: seq}.String(), Launch: l}}})
		}
		refusedFor(t, refusal.None, errors.Join(launch(2), launch(3), launch(3)))
		refusedFor(t, refusal.RecordBudget, launch(4))
		refusedFor(t, refusal.None, m.report("n", forever, m.dueReports("n")...))
		refusedFor(t, refusal.None, launch(4))
	})
	t.Run("by asks", func(t *testing.T) {
		m := startMaster(t, budgets)
		var err error
		for round := 0; err == nil && round < 9; round++ {
			var beat api.Allocate
			for i := range 1000 {
				beat.Asks = append(beat.Asks, api.Ask{ID: int64(round*1000 + i), Size: api.Size{MemoryMB: 64, VCores: 1}})
			}
			err = m.send(beat)
		}
		refusedFor(t, refusal.RecordBudget, err)
	})
	t.Run("by events", func(t *testing.T) {
		m := startMaster(t, cluster.Budgets{RecordBytes: 5 * mib})
		var err error
		for round := 0; err == nil && round < 30; round++ {
			err = m.releaseAll(false)
		}
		refusedFor(t, refusal.RecordBudget, err)
		refusedFor(t, refusal.None, m.releaseAll(true))
	})
}

func TestMasterOfAUserOverBudgetGoesOn(t *testing.T) {
	m := startMaster(t, cluster.Budgets{})
	m.options.Budgets = cluster.Budgets{StoredBytes: 1, RecordBytes: 1}
	m.restart()
	launch := api.ContainerLaunch{ContainerID: api.ContainerID{Attempt: m.id, Seq: 2}.String()}
	launch.Launch.Commands.Command = "work"
	refusedFor(t, refusal.None, m.releaseAll(true))
	refusedFor(t, refusal.None, m.send(api.Allocate{Launches: []api.ContainerLaunch{launch}}))
	refusedFor(t, refusal.None, m.releaseAll(true))
}

func TestLongLivedMasterKeepsOnlyItsLatestEndedContainers(t *testing.T) {
	m := startMaster(t, cluster.Budgets{})
	for range 23 {
		refusedFor(t, refusal.None, m.releaseAll(false))
	}
	m.restart()
	if len(m.containers) != 1+23*500 || len(m.feeds[m.id]) != 45*500 {
		t.Fatalf("%d containers and %d events are left, though the AM has acknowledged nothing", len(m.containers), len(m.feeds[m.id]))
	}
	refusedFor(t, refusal.None, m.releaseAll(true))
	ids := m.containerIDs()
	if len(ids) != 1+10_000+500 || ids[0].Seq != 1 || ids[1].Seq != 1502 {
		t.Errorf("%d containers are left, from %v and %v", len(ids), ids[0], ids[1])
	}
}

func sizedAsks(from, n int) (asks []api.Ask) {
	for i := from; i < from+n; i++ {
		asks = append(asks, api.Ask{ID: int64(i), Total: 1, Size: api.Size{MemoryMB: int64(i+1) * 1024, VCores: 502}})
	}
	return asks
}

func TestUserWaitsForABoundedNumberOfSizes(t *testing.T) {
	m := startMaster(t, cluster.Budgets{})
	overBudget := func(err error) {
		t.Helper()
		if api.CodeOf(err) != api.CodeOverBudget || !strings.Contains(err.Error(), "more than 1000 different sizes") {
			t.Fatalf("got %v", err)
		}
	}
	submit := func(user string, size api.Size, master bool) error {
		spec := specOf(user)
		spec.Size, spec.Master = record.SizeFromWire(size), master
		return m.submit(spec)
	}
	refusedFor(t, refusal.None, submit("ana", api.Size{MemoryMB: 64, VCores: 1}, true))
	second := master{m.harness, api.AttemptID{App: m.appIDs()[1], Seq: 1}}
	must(m.harness, cluster.RegisterMaster(second.id, forever))

	held, next := sizedAsks(0, 1000), sizedAsks(1000, 1)
	refusedFor(t, refusal.None, m.send(api.Allocate{Asks: held}))
	m.restart()
	overBudget(m.send(api.Allocate{Asks: next}))
	overBudget(submit("ana", next[0].Size, false))
	refusedFor(t, refusal.None, submit("ana", held[7].Size, false))
	refusedFor(t, refusal.None, submit("bob", next[0].Size, false))
	refusedFor(t, refusal.None, m.send(api.Allocate{Asks: held})) // a repeat

	next[0].Total = 0
	refusedFor(t, refusal.None, m.send(api.Allocate{Asks: next}))
	next[0].Total = 1
	overBudget(m.send(api.Allocate{Asks: next}))
	held[0].Total = 0
	refusedFor(t, refusal.None, m.send(api.Allocate{Asks: held[:1]}))
	refusedFor(t, refusal.None, m.send(api.Allocate{Asks: next}))

	refusedFor(t, refusal.None, second.send(api.Allocate{Asks: sizedAsks(2000, 10)}))
	overBudget(second.send(api.Allocate{Asks: sizedAsks(2010, 1)}))
}

func TestUserWaitsForABoundedNumberOfLabelsThatNoNodeHas(t *testing.T) {
	h := newHarness(t)
	submit := func(user, label string) error {
		spec := specOf(user)
		spec.Label = label
		return h.submit(spec)
	}
	refusedFor(t, refusal.None, submit("ana", ""))
	for i := range 100 {
		refusedFor(t, refusal.None, submit("ana", fmt.Sprint("l", i)))
	}
	if err := submit("ana", "gpu"); api.CodeOf(err) != api.CodeOverBudget || !strings.Contains(err.Error(), `no node has "gpu"`) {
		t.Fatalf("got %v", err)
	}
	refusedFor(t, refusal.None, errors.Join(submit("ana", "l7"), submit("bob", "gpu")))
	must(h, cluster.RegisterNode("n", api.NodeRegistration{Size: api.Size{MemoryMB: 1024, VCores: 1}, Label: "gpu"}, forever))
	refusedFor(t, refusal.None, submit("ana", "gpu"))
}

func TestAccountsAreWhatTheStoreHolds(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		h := newHistory(t, "false") // a restart drops the warning of a preemption that was called off
		for range steps(t) {
			drawStep(t, h)(h)
		}
		before := h.c.Held("alice")
		h.restart()
		if after := h.c.Held("alice"); after != before {
			t.Fatalf("the user held %+v, and %+v after a restart", before, after)
		}
		for id, a := range h.apps {
			if a.Finished == 0 {
				must(h.harness, cluster.Kill(id, "alice", ""))
			}
		}
		h.advance(200_000, func() {})
		if left := h.c.Held("alice"); left != (cluster.Held{}) {
			t.Fatalf("the user holds %+v with nothing live", left)
		}
	})
}
