//go:build all

package queue_test

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/acctest"
	"github.com/yarnform/terraform-provider-yarn/provider/internal/conn"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

// A scenario owns the whole tree of queues, and leaves root.default with everything.
type hadoopScenario struct {
	name string
	// allReleases puts it in the short suite, which runs on every release.
	allReleases bool
	run         func(h *acctest.Harness, c *acctest.HadoopCluster)
}

var hadoopScenarios = []hadoopScenario{
	{"a tree is changed, repaired and imported", true, treeIsChangedRepairedAndImported},
	{"removal drains and spares the neighbours", true, removalDrainsAndSparesNeighbours},
	{"weights", true, weightsAreTakenOrRefusedWithTheRemedy},
	{"data sources", true, dataSourcesReadTheScheduler},
	{"a mapped queue is not removed", false, mappedQueueIsNotRemoved},
	{"a leaf becomes a parent", false, leafBecomesAParent},
	{"single queues and settings", false, singleQueuesAndSettingsAreStored},
	{"auto-created queues", false, autoCreatedQueuesAreNoDrift},
	{"200 queues", false, func(h *acctest.Harness, _ *acctest.HadoopCluster) { refreshReadsTheConfigurationOnce(h) }},
	{"a node joins", false, newNodeIsNoDrift},
}

func TestHadoopManagesQueues(t *testing.T) {
	t.Parallel()
	for _, version := range []string{"3.3.6", "3.4.2", "3.5.0"} {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			c := acctest.StartHadoop(t, acctest.HadoopOptions{Version: version})
			for _, scenario := range slices.Concat(hadoopScenarios, renameScenarios) {
				if !t.Failed() && (scenario.allReleases || version == "3.4.2") {
					t.Run(scenario.name, func(t *testing.T) {
						h := acctest.OnHadoop(t, c)
						before := h.Conf().Map()
						scenario.run(h, c)
						if !maps.Equal(h.Conf().Map(), before) {
							t.Errorf("the scenario left the configuration\n%v\nwant\n%v", h.Conf().Map(), before)
						}
					})
				}
			}
		})
	}
}

// shares is the entries of a tree, from pairs of a path below root and a capacity.
func shares(pairs ...string) string {
	var entries strings.Builder
	for i := 0; i < len(pairs); i += 2 {
		fmt.Fprintf(&entries, "\"root.%s\" = { capacity = %q }\n", pairs[i], pairs[i+1])
	}
	return entries.String()
}

// occupyQueue starts an idle ApplicationMaster in a queue.
func occupyQueue(h *acctest.Harness, name, queue string) string {
	h.T.Helper()
	id := h.SubmitOutside(name, acctest.LongSleep, acctest.MasterIn(queue))
	rmtest.Eventually(h.T, name+" is launched", func() bool { return h.OnlyApp(name).LaunchTime > 0 })
	return id
}

func expectLive(h *acctest.Harness, name string) {
	h.T.Helper()
	if app := h.OnlyApp(name); app.State.Ended() {
		h.T.Errorf("%s has ended: %s", name, app.Diagnostics)
	}
}

func treeIsChangedRepairedAndImported(h *acctest.Harness, c *acctest.HadoopCluster) {
	const rest = `
		"root.etl.a" = { capacity = "33.33%", max_lifetime = "1h", ordering_policy = "fair" }
		"root.etl.b" = { capacity = "66.67%", submit_acl = { groups = ["etl"] }, admin_acl = {} }`
	w := h.NewWorkspace(acctest.TreeBlock("all", shares("default", "70%", "etl", "30%")+rest,
		`mappings = [{ user = "ana", queue = "root.etl.a" }]`))
	w.Run("apply -auto-approve")
	occupyQueue(h, "bystander", "root.default")

	version := h.Conf().Version
	w.Configure(acctest.TreeBlock("all", shares("default", "50%", "etl", "30%", "ml", "20%")+rest,
		`mappings = [{ user = "ana", queue = "root.etl.a" }]`))
	w.Run("apply -auto-approve", "1 changed")
	stored := map[string]string{
		"queues": "default,etl,ml", "default.capacity": "50", "ml.capacity": "20", "etl.capacity": "30", "etl.queues": "a,b",
		"etl.a.capacity": "33.33", "etl.a.maximum-application-lifetime": "3600", "etl.a.ordering-policy": "fair",
		"etl.b.capacity": "66.67", "etl.b.acl_submit_applications": " etl", "etl.b.acl_administer_queue": " ",
	}
	h.ExpectQueues(stored)
	if h.Conf().Version != version+1 {
		h.T.Errorf("the version went from %d to %d, want one write", version, h.Conf().Version)
	}

	h.EditQueue("root.etl.a", api.Entries{"maximum-application-lifetime": "60", "state": "STOPPED"})
	w.Run("apply -auto-approve", `max_lifetime`, `"1m" -> "1h"`, "1 changed")
	h.ExpectQueues(stored)
	occupyQueue(h, "restarted", "root.etl.a")
	h.KillOutside("restarted")
	w.RunQuietly("plan", "No changes")

	adopted := h.NewWorkspace(acctest.RunQueueImport(h.T, rmtest.Build(h.T), c.URL))
	adopted.Run("plan", "2 to import, 0 to add, 0 to change, 0 to destroy")

	w.Run("destroy -auto-approve")
	expectLive(h, "bystander")
}

func removalDrainsAndSparesNeighbours(h *acctest.Harness, _ *acctest.HadoopCluster) {
	neighbours := shares("default", "40%", "a", "30%", "a_b", "30%") +
		`"root.a_b.x" = { capacity = "100%", max_lifetime = "1h" }` + "\n"
	with, without := neighbours+shares("a.b", "50%", "a.c", "50%"), neighbours+shares("a.c", "100%")
	w := h.NewWorkspace(acctest.TreeBlock("all", with))
	w.Run("apply -auto-approve")
	id := occupyQueue(h, "straggler", "root.a.b")

	w.Configure(acctest.TreeBlock("all", without, `timeouts { update = "3s" }`))
	var out string
	var err error
	rmtest.Eventually(h.T, "an apply gets as far as the drain", func() bool { // a busy Hadoop may need the 3s to stop the queue
		out, err = w.Try("apply -auto-approve")
		return !strings.Contains(out, "did not take the change in time")
	})
	want := acctest.Phrases("still holds applications", id, "Error:", "has not drained", id, "None was killed")
	if err == nil || !want.MatchString(out) {
		h.T.Fatalf("apply: %v; want failure with %s in:\n%s", err, want, out)
	}
	expectLive(h, "straggler")
	h.KillOutside("straggler")
	w.Configure(acctest.TreeBlock("all", without))
	w.Run("apply -auto-approve")
	h.ExpectQueues(map[string]string{
		"queues": "default,a,a_b", "default.capacity": "40", "a.capacity": "30", "a.queues": "c", "a.c.capacity": "100",
		"a_b.capacity": "30", "a_b.queues": "x", "a_b.x.capacity": "100", "a_b.x.maximum-application-lifetime": "3600",
	})

	// A queue of the same name must not start out stopped.
	w.Configure(acctest.TreeBlock("all", with))
	w.Run("apply -auto-approve")
	occupyQueue(h, "successor", "root.a.b")
	h.KillOutside("successor")
	w.RunQuietly("plan", "No changes")
	w.Run("destroy -auto-approve")
}

func weightsAreTakenOrRefusedWithTheRemedy(h *acctest.Harness, c *acctest.HadoopCluster) {
	w := h.NewWorkspace(acctest.TreeBlock("all", shares("default", "50%", "etl", "30%")))
	w.Fail("plan", "total 80%", "Hadoop requires 100%")
	w.Configure(acctest.TreeBlock("all", shares("default", "1w", "etl", "3w")))
	if c.Version == "3.3.6" {
		w.Fail("plan", "is a weight, and Hadoop 3.3.6 has none", "percentages that total 100")
		return
	}
	w.Run("apply -auto-approve")
	w.RunQuietly("plan", "No changes")
	w.Configure(acctest.TreeBlock("all", shares("default", "50%", "etl", "3w")))
	w.Fail("plan", "Capacities mix modes", queueconf.KeyLegacyMode)
	w.Configure("")
	w.Run("apply -auto-approve", "1 destroyed")

	w.Configure(acctest.QueueBlock("lone", `capacity = "1w"`))
	w.Fail("apply -auto-approve", "does not let siblings mix", "yarn_queue_tree")
}

func dataSourcesReadTheScheduler(h *acctest.Harness, _ *acctest.HadoopCluster) {
	w := h.NewWorkspace(acctest.TreeBlock("all", shares("default", "75%")+
		`"root.narrow" = { capacity = "25%", max_capacity = "25%", max_lifetime = "1h" }`))
	w.Run("apply -auto-approve")
	occupyQueue(h, "holder", "root.narrow")
	waiter := h.SubmitOutside("waiter", acctest.LongSleep, acctest.MasterIn("root.narrow"), acctest.WithMemory(1920))
	h.AwaitQueueApps("root.narrow", 2)
	w.Write("read.tf", `
		data "yarn_scheduler_activities" "narrow" { queue = "narrow" }
		data "yarn_queue" "narrow" { path = "root.narrow" }
		data "yarn_queue_wait_time" "all" { queue = "root" }
		data "yarn_cluster" "this" {}
		data "yarn_nodes" "all" {}
		locals {
			queue = data.yarn_queue.narrow
			wait  = data.yarn_queue_wait_time.all
		}
		output "facts" {
			value = jsonencode([
				local.queue.maximum.memory_mb, local.queue.used.memory_mb, local.queue.applications,
				local.queue.max_lifetime, local.queue.headroom,
				local.wait.oldest_waiter.application_id, local.wait.am_wait_ms, length(data.yarn_nodes.all.nodes),
			])
		}
		output "tree" { value = data.yarn_scheduler_activities.narrow.tree }`)
	// The AM share holds the waiter back, where a pass does not show it.
	w.Run("apply -auto-approve")
	h.ExpectText(w.Run("output -raw facts"), `[2048,256,2,"1h",null,"`+waiter+`",null,1]`)
	h.ExpectNoText("the pass", w.Run("output -raw tree"), "REJECTED")
	h.KillOutside("holder")
	h.KillOutside("waiter")
	h.AwaitQueueApps("root.narrow", 0)

	// The first ApplicationMaster is admitted whatever the share, and then meets the maximum.
	fat := h.SubmitOutside("fat", acctest.LongSleep, acctest.MasterIn("root.narrow"), acctest.WithMemory(4096))
	h.AwaitQueueApps("root.narrow", 1)
	w.Run("apply -auto-approve")
	h.ExpectText(w.Run("output -raw tree"), "root.narrow", fat, "REJECTED QUEUE_MAX_CAPACITY")
	h.KillOutside("fat")
	w.Write("read.tf", "")
	w.Run("destroy -auto-approve")
}

func mappedQueueIsNotRemoved(h *acctest.Harness, _ *acctest.HadoopCluster) {
	const rule = `{"type":"user","matches":"ana","policy":"custom","customPlacement":"root.etl"}`
	w := h.NewWorkspace(acctest.TreeBlock("all", shares("default", "50%", "etl", "50%")))
	w.Run("apply -auto-approve")
	theirs := api.Entries{queueconf.KeyMappingFormat: "json", queueconf.KeyJSONMappings: `{"rules":[` + rule + `]}`,
		api.ConfPrefix + "root.default.user-settings-of-a-plugin": " odd, "}
	h.EditConf(api.ConfUpdate{Global: theirs})
	before := h.Conf()

	w.Configure(acctest.TreeBlock("all", shares("default", "100%")))
	w.Fail("apply -auto-approve", "still names the queue", "root.etl", "customPlacement", queueconf.KeyJSONMappings)
	if after := h.Conf(); after.Version != before.Version {
		h.T.Errorf("the refused removal wrote %v", after.Map())
	}

	w.Configure(acctest.TreeBlock("all", shares("default", "20%", "etl", "80%")))
	w.Run("apply -auto-approve")
	want := before.Map()
	want[acctest.QueueKey("root.default", "capacity")], want[acctest.QueueKey("root.etl", "capacity")] = "20", "80"
	h.ExpectStored("", want)

	for key := range theirs {
		theirs[key] = ""
	}
	h.EditConf(api.ConfUpdate{Global: theirs})
	w.Run("destroy -auto-approve")
}

func leafBecomesAParent(h *acctest.Harness, _ *acctest.HadoopCluster) {
	start := shares("default", "50%", "team", "50%", "team.busy", "50%")
	w := h.NewWorkspace(acctest.TreeBlock("all", start+shares("team.idle", "50%")))
	w.Run("apply -auto-approve")
	id := occupyQueue(h, "tenant", "root.team.busy")

	grown := start + shares("team.idle", "25%", "team.new", "25%", "team.idle.a", "100%")
	w.Configure(acctest.TreeBlock("all", grown))
	w.Run("apply -auto-approve")
	occupyQueue(h, "successor", "root.team.idle.a")
	w.RunQuietly("plan", "No changes")

	w.Configure(acctest.TreeBlock("all", grown+shares("team.busy.x", "100%")))
	w.Fail("apply -auto-approve", "cannot have children", "root.team.busy", id)
	expectLive(h, "tenant")
	h.KillOutside("tenant")
	h.KillOutside("successor")
	w.Run("destroy -auto-approve")
}

// useWeightsUnderRoot lets single queues stand beside root.default, until undo is called.
func useWeightsUnderRoot(h *acctest.Harness) (undo func()) {
	h.EditQueue("root.default", api.Entries{"capacity": "1w"})
	return func() { h.EditQueue("root.default", api.Entries{"capacity": "100"}) }
}

func singleQueuesAndSettingsAreStored(h *acctest.Harness, _ *acctest.HadoopCluster) {
	undo := useWeightsUnderRoot(h)
	w := h.NewWorkspace(acctest.QueueBlock("team", `capacity = "2w"`) + acctest.QueueBlock("Etl", `
		parent                       = yarn_queue.team.path
		capacity                     = "1w"
		max_capacity                 = "80%"
		state                        = "STOPPED"
		priority                     = 2
		ordering_policy              = "fair"
		size_based_weight            = true
		default_application_priority = 3
		min_user_limit_percent       = 25
		user_limit_factor            = -1
		user_weights                 = { "ana.silva" = 2 }
		max_am_fraction              = 0.3
		max_applications             = 500
		max_parallel_apps            = 4
		disable_preemption           = false
		max_lifetime                 = "unlimited"
		default_lifetime             = "1h"`) + `
		resource "yarn_scheduler_settings" "this" {
			max_am_fraction           = 1
			max_applications          = 2000
			max_parallel_apps_by_user = { ana = 2 }
		}`)
	w.Run("apply -auto-approve", "3 added")
	h.EditConf(api.ConfUpdate{Global: api.Entries{api.ConfPrefix + "maximum-applications": "5"}})
	w.Run("apply -auto-approve", "max_applications", "5 -> 2000", "0 added, 1 changed")
	w.RunQuietly("plan", "No changes")
	root, err := h.Client.Queues(h.T.Context())
	h.Must(err)
	q := root.Find("root.team.Etl")
	if q == nil || q.State != api.QueueStopped || q.DefaultLifetimeSeconds != 3600 || q.AbsoluteMaxCapacity != 80 {
		h.T.Errorf("the scheduler has the queue as %+v", q)
	}

	w.Write("more.tf", `resource "yarn_scheduler_settings" "more" { preemption_enabled = true }`)
	w.Fail("plan", conn.NotSupported, "yarn-site.xml")
	w.Write("more.tf", "")
	w.Run("destroy -auto-approve", "3 destroyed")
	undo()
	h.EditConf(api.ConfUpdate{Global: api.Entries{api.ConfPrefix + "maximum-am-resource-percent": "1"}})
}

func autoCreatedQueuesAreNoDrift(h *acctest.Harness, _ *acctest.HadoopCluster) {
	tree := func(share string) string {
		return acctest.TreeBlock("all", shares("default", share)+
			`"root.users" = { capacity = "1w", properties = { "auto-queue-creation-v2.enabled" = "true" } }`,
			`mappings = [{ user = "%user", queue = "root.users.%user" }]`)
	}
	w := h.NewWorkspace(tree("1w"))
	w.Run("apply -auto-approve")
	occupyQueue(h, "mine", "")
	if got, want := h.OnlyApp("mine").Queue, "root.users."+h.HadoopUser; got != want {
		h.T.Fatalf("the application is in %s, want %s", got, want)
	}
	w.RunQuietly("plan", "No changes")
	w.Configure(tree("2w"))
	w.Run("apply -auto-approve", "1 changed")
	expectLive(h, "mine")
	h.KillOutside("mine")
	w.Run("destroy -auto-approve")
}

func TestRefreshOfManyQueuesReadsTheConfigurationOnce(t *testing.T) {
	refreshReadsTheConfigurationOnce(acctest.New(t, rmtest.Options{NoNode: true}))
}

func refreshReadsTheConfigurationOnce(h *acctest.Harness) {
	const count = 200
	defer useWeightsUnderRoot(h)()
	var add, remove api.ConfUpdate
	for i := range count {
		queue := fmt.Sprint("root.q", i)
		add.Add = append(add.Add, api.QueueUpdate{Path: queue, Params: api.Entries{"capacity": "1w", "state": "STOPPED"}})
		remove.Remove = append(remove.Remove, queue)
	}
	h.EditConf(add)
	defer h.EditConf(remove)
	var reads atomic.Int64
	h.Intercept(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if strings.HasSuffix(r.URL.Path, "/scheduler-conf") {
			reads.Add(1)
		}
		server.ServeHTTP(w, r)
	})
	w := h.NewWorkspace(fmt.Sprintf(`
		import {
			for_each = range(%d)
			to       = yarn_queue.q[each.key]
			id       = "root.q${each.key}"
		}
		resource "yarn_queue" "q" {
			count    = %[1]d
			name     = "q${count.index}"
			capacity = "1w"
			state    = "STOPPED"
		}`, count))
	w.Run("apply -auto-approve", "200 imported, 0 added, 0 changed")
	reads.Store(0)
	w.RunQuietly("plan", "No changes")
	if reads.Load() != 1 {
		h.T.Errorf("a plan read the configuration %d times, want once", reads.Load())
	}
}

func newNodeIsNoDrift(h *acctest.Harness, c *acctest.HadoopCluster) {
	w := h.NewWorkspace(acctest.TreeBlock("all", shares("default", "1w", "etl", "3w", "etl.a", "33.33%", "etl.b", "66.67%")))
	w.Run("apply -auto-approve")
	c.Control(h.T, "add-node", 0)
	w.RunQuietly("plan", "No changes")

	w.Configure(acctest.TreeBlock("all", shares("default", "[memory=20480,vcores=40]", "etl", "[memory=4096,vcores=4]")))
	w.Run("apply -auto-approve")
	c.Control(h.T, "add-node", 0)
	w.RunQuietly("plan", "No changes")
	w.Run("destroy -auto-approve")
}
