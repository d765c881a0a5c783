//go:build all

package webui_test

import (
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp/kb"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

// These are the five jobs of examples/stuck, and one more that is moved.
func TestStuckJobsAreFoundUnderstoodAndFixed(t *testing.T) {
	t.Parallel()
	s := rmtest.Start(t, rmtest.Options{NodeSize: api.Size{MemoryMB: 1024, VCores: 8}})
	addQueues(t, s, "root.batch capacity=1w", "root.serial capacity=1w max-parallel-apps=1",
		"root.capped capacity=1w maximum-capacity=[memory=256]")
	holder := submit(t, s, "holder", inQueue("serial"))
	waitForState(t, s, holder, api.AppRunning)
	finally := command("echo finally")
	gpu := submit(t, s, "wants-gpu", label("gpu"), finally)
	submit(t, s, "too-large", memory(2048), finally)
	submit(t, s, "second-turn", inQueue("serial"), finally)
	submit(t, s, "third-turn", inQueue("serial"), finally)
	submit(t, s, "over-cap", inQueue("capped"), memory(512), finally)

	b := signedIn(t, s, "/")
	find := func(name string, words ...string) {
		t.Helper()
		b.activate("Overview")
		b.activateIn(".waiters", name)
		b.waitForText(words...)
	}
	fixed := func() {
		t.Helper()
		b.waitForElements("h1 .badge", "Succeeded")
		b.waitForElements(".log", "finally\n")
	}

	b.activate("Applications")
	b.activate("Waiting")
	b.waitForElements(".reason strong", "Queue max capacity", "Max parallel apps", "Max parallel apps", "Too large for any node",
		"No matching label")

	find("third-turn", "may run 1 application at a time", "Number 2 in line")
	b.activate("Raise its priority")
	b.confirm("Set priority")
	b.waitForText("The priority is 1.", "Number 1 in line")
	b.activate("Move to another queue")
	b.confirm("Move")
	fixed()

	find("second-turn", "Why it waits: Max parallel apps", "holder")
	b.activate("Change max-parallel-apps")
	b.confirm("Change")
	fixed()

	find("over-cap", "Waiting will not help", "more than the maximum of queue root.capped")
	b.activate("Change maximum-capacity")
	b.fill("value0", "plenty"+kb.Enter)
	b.waitForText("is not a capacity")
	b.press(kb.Escape)
	b.waitFor(`!document.querySelector("dialog")`)
	b.activate("Change maximum-capacity")
	b.confirm("Change")
	b.waitForText("maximum-capacity is [memory=512].")
	fixed()
	b.expected = []string{"400"}

	find("wants-gpu", `no node has that label`)
	b.activate("Submit it again, changed")
	b.confirm("Submit")
	fixed()
	if original := waitForState(t, s, gpu, api.AppKilled); !strings.Contains(original.Diagnostics, "submitted again as application_") {
		t.Errorf("the original does not name its copy: %s", original.Diagnostics)
	}

	find("too-large", "the largest node that it could use has 1024 MB")
	b.activate("Submit it again, changed")
	b.confirm("Submit")

	// The copy asks for the whole node, as the last of the five does.
	b.waitForText("Why it waits: Cluster full", "node local is reserved for it")
	b.activateIn(".blockers", "Kill")
	b.fill("diagnostics", "It was in the way.")
	b.confirm("Kill")
	fixed()
	if killed := waitForState(t, s, holder, api.AppKilled); !strings.HasSuffix(killed.Diagnostics, "It was in the way.") {
		t.Errorf("the blocker's diagnostics lack the note: %s", killed.Diagnostics)
	}
	b.activate("Overview")
	b.waitForText("Nothing is waiting")
}

func TestDrainedNodeAndUserLimitAreFixed(t *testing.T) {
	t.Parallel()
	s := rmtest.Start(t, rmtest.Options{})
	addQueues(t, s, "root.etl capacity=25 user-limit-factor=1")
	b := signedIn(t, s, "/")
	b.activate("Drain")
	b.confirm("Drain")
	b.waitForText("Drained", "0 of 1 in service")
	id := submit(t, s, "report", inQueue("etl"), memory(3072))
	b.activate("report")
	b.waitForText("Why it waits: No nodes")
	b.waitForText("Node local is drained.")
	b.activate("Return local")
	b.confirm("Return")
	waitForState(t, s, id, api.AppRunning)

	submit(t, s, "second", inQueue("etl"), memory(1024))
	b.activate("Overview")
	b.activate("second")
	b.waitForText("Why it waits: User limit")
	b.activate("Change user-limit-factor")
	b.waitForText("It is 1.")
	setByAnother := api.ConfUpdate{Global: api.Entries{api.ConfPrefix + "root.etl.user-limit-factor": "1.1"}}
	conf, err := s.Client.Conf(t.Context())
	check(t, err)
	check(t, s.Client.UpdateConf(t.Context(), setByAnother, conf.Version))
	b.activateIn("dialog", "Change")
	b.waitForText(`Someone has just set user-limit-factor to "1.1"`)
	b.confirm("Change")
	b.waitForElements("h1 .badge", "Running")
}

func TestChangedSettingShowsTheServersWarning(t *testing.T) {
	t.Parallel()
	b := signedIn(t, rmtest.Start(t, rmtest.Options{}), "/apps")
	onAParent := api.ConfPrefix + "root.user-limit-factor"
	evaluate[bool](b, script(`!!import("./actions/setting.js").then((m) => m.changeSettings([{ key: %s, value: "2" }]))`, onAParent))
	b.waitForText("It is not set")
	b.confirm("Change")
	b.waitForText("Warning: " + onAParent + ": has no effect")
}

func TestDeadlinesCountDownAndAreExtended(t *testing.T) {
	t.Parallel()
	s := rmtest.Start(t, rmtest.Options{})
	id := submit(t, s, "report", timeout(api.Lifetime, time.Hour), timeout(api.RunTime, 30*time.Minute),
		timeout(api.QueueTime, 10*time.Minute))
	started := waitForState(t, s, id, api.AppRunning).StartedTime
	b := signedIn(t, s, "/apps/"+id)
	b.waitForText("it started in time", "30m in all")
	const timer, warning = `document.querySelector("[role=timer]").textContent`, "the next apply will undo an extension"
	first := evaluate[string](b, timer)
	if !strings.HasPrefix(first, "0:5") {
		t.Errorf("an hour's countdown reads %s", first)
	}
	b.waitFor(script(timer+" < %s", first))

	// A browser whose clock is a day ahead counts down by the server's.
	evaluate[int](b, `((real) => (Date.now = () => real() + 86400000, 0))(Date.now)`)
	check(t, s.Client.SetManaged(t.Context(), id, api.Managed{By: "yarn_application", Settings: []string{"LIFETIME"}}))
	b.waitForText(warning)
	b.waitFor(timer + `.startsWith("0:5")`)

	b.activateIn("[data-key=LIFETIME]", "Extend")
	b.waitFor(script(`document.querySelector("dialog").innerText.includes(%s)`, warning))
	b.fill("more", "90"+kb.Enter)
	b.waitForText(`"90" is not a length of time`)
	b.fill("more", "1h30m")
	b.confirm("Extend")
	b.waitForText("2h 30m in all")
	expiry, _ := waitForState(t, s, id, api.AppRunning).Timeouts.Of(api.Lifetime).Expiry()
	if got := expiry.Sub(time.UnixMilli(started)); got != 150*time.Minute {
		t.Errorf("the lifetime is %v, want 2h30m", got)
	}

	b.activateIn("[data-key=RUN_TIME]", "Extend")
	b.waitForElements("dialog .note.wait")
	b.fill("unlimited", " ")
	b.confirm("Extend")
	b.waitForElements(".deadline h3", "Lifetime", "Queue timeout")

	b.activate("Kill")
	b.confirm("Kill")
	b.waitForElements("h1 .badge", "Killed")
	b.waitForElements("main button")
}
