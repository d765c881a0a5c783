package cluster_test

import (
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/terraform"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/acctest"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

func TestDataSourcesShowALargeRequestHoldingItsNode(t *testing.T) {
	h := acctest.New(t, rmtest.Options{NodeSize: api.Size{MemoryMB: 4096, VCores: 8}})
	h.AddNode(rmtest.Node{Name: "a-gpu", Size: api.Size{MemoryMB: 1024, VCores: 2}, Rack: "/r1", Label: "gpu"})
	h.AddQueue("root.etl", api.Entries{"capacity": "3w", "maximum-application-lifetime": "3600"})
	release := h.NewMarker()
	small := h.SubmitOutside("small", release.Await(), acctest.InQueue("root.etl"), acctest.WithMemory(1024))
	h.AwaitAppState("small", api.AppRunning)
	large := h.SubmitOutside("large", acctest.LongSleep, acctest.InQueue("root.etl"), acctest.WithMemory(4096))
	later := h.SubmitOutside("later", acctest.LongSleep, acctest.InQueue("root.etl"),
		acctest.WithMemory(1024)) // would fit, but for the reservation

	activities := `
		data "yarn_scheduler_activities" "local" { node = "local" }
		data "yarn_scheduler_activities" "large" { application_id = "` + large + `" }
		output "placements" {
			value = join(" ", [
				for r in data.yarn_scheduler_activities.local.rows : "${r.outcome}:${r.queue}:${r.application_id}"
				if r.pass == "recent" && r.application_id != null && r.state == "ACCEPTED"
			])
		}
		output "refused" {
			value = join(" ", [
				for r in data.yarn_scheduler_activities.local.rows : "${r.application_id}:${r.reason}:${r.resource}:${r.asked}:${r.used}:${r.limit}:${r.count}"
				if r.pass == "now" && r.outcome == "RESERVED" && r.application_id != null
			])
		}
		output "filtered" { value = join(" ", distinct(compact(data.yarn_scheduler_activities.large.rows[*].application_id))) }
		`
	reserved := "ALLOCATED:root.etl:" + small + " RESERVED:root.etl:" + large
	h.Run(
		resource.TestStep{
			Config: activities + `
				data "yarn_cluster" "this" {}
				data "yarn_nodes" "all" {}
				data "yarn_queue" "root" { path = "root" }
				data "yarn_queue" "etl" { path = "root.etl" }`,
			Check: resource.ComposeAggregateTestCheckFunc(
				resource.TestCheckOutput("placements", reserved),
				resource.TestCheckOutput("refused", large+":NODE_TOO_FULL:memory_mb:4096:1024:4096:1"),
				resource.TestCheckOutput("filtered", large),
				acctest.HasAttributes("data.yarn_scheduler_activities.local", "available.memory_mb", "3072", "available.vcores", "7",
					"diagnostic", ""),
				resource.TestCheckResourceAttrSet("data.yarn_scheduler_activities.large", "node"),
				resource.TestMatchResourceAttr("data.yarn_scheduler_activities.local", "tree",
					acctest.Phrases("RESERVED on local for "+large+" in root.etl", "Now on local, with 3072 MB and 7 vcores free", large,
						"NODE_TOO_FULL")),
				acctest.HasAttributes("data.yarn_cluster.this", "ha_state", "ACTIVE", "nodes.active", "2",
					"total.memory_mb", "5120", "total.vcores", "10", "allocated.memory_mb", "1024", "reserved.memory_mb", "4096",
					"applications.submitted", "3", "applications.running", "1", "applications.pending", "2", "containers.reserved", "1",
					"applications.completed_with_failure", "0"),
				resource.TestCheckTypeSetElemAttr("data.yarn_cluster.this", "features.*", string(api.FeatureDiagnosis)),
				acctest.HasAttributes("data.yarn_nodes.all", "nodes.#", "2",
					"nodes.0.id", "a-gpu", "nodes.0.label", "gpu", "nodes.0.rack", "/r1", "nodes.0.total.vcores", "2",
					"nodes.0.reserved_for", "", "nodes.1.id", "local", "nodes.1.label", "", "nodes.1.containers", "1",
					"nodes.1.available.memory_mb", "3072", "nodes.1.reserved_for", large,
					"nodes.1.isolation", "WAIVED", "nodes.1.isolation_problem", ""),
				acctest.HasAttributes("data.yarn_queue.root", "children.#", "2", "children.1", "root.etl", "max_lifetime", ""),
				acctest.HasAttributes("data.yarn_queue.etl", "name", "etl", "state", "RUNNING", "children.#", "0", "applications", "3",
					"guaranteed.memory_mb", "3072", "guaranteed_percent", "75", "maximum.memory_mb", "4096",
					"used.memory_mb", "5120", "headroom.memory_mb", "0", "containers.reserved", "1", "max_lifetime", "1h",
					"default_lifetime", "1h")),
		},
		resource.TestStep{
			PreConfig: func() {
				release.Set()
				h.AwaitAppState("large", api.AppRunning)
			},
			Config: activities,
			Check:  resource.TestMatchOutput("placements", acctest.Phrases(reserved, "ALLOCATED_FROM_RESERVED:root.etl:"+large)),
		})
	if app := h.OnlyApp("later"); app.State != api.AppAccepted {
		t.Errorf("%s is %s, want it still behind the large one", later, app.State)
	}
}

func TestQueueWaitCountsWhatStillWaits(t *testing.T) {
	h := acctest.New(t, rmtest.Options{NodeSize: api.Size{MemoryMB: 1024, VCores: 8}})
	h.AddQueues(nil)
	start := time.Now()
	// One instance of the first fits and three wait. The second never starts.
	oldest := h.SubmitOutside("wide", acctest.LongSleep, acctest.InQueue("root.a"), acctest.WithMemory(1024),
		func(s *api.Submission) { s.Instances = 4 })
	h.SubmitOutside("huge", acctest.LongSleep, acctest.InQueue("root.a"), acctest.WithMemory(2048))
	submitted := time.Now()

	var least int64
	h.Run(resource.TestStep{
		PreConfig: func() {
			rmtest.Eventually(t, "there is a wait to speak of", func() bool { return time.Since(submitted) > 200*time.Millisecond })
			least = time.Since(submitted).Milliseconds() - 2 // the server counts in whole milliseconds
		},
		Config: `
			data "yarn_queue_wait_time" "a" { queue = "a" }
			data "yarn_queue_wait_time" "root" { queue = "root" }
			data "yarn_queue_wait_time" "idle" { queue = "root.b" }`,
		Check: resource.ComposeAggregateTestCheckFunc(
			acctest.HasAttributes("data.yarn_queue_wait_time.a", "path", "root.a", "window_count", "2",
				"oldest_waiter.application_id", oldest, "waiters_by_reason.CLUSTER_FULL", "1",
				"waiters_by_reason.TOO_LARGE_FOR_ANY_NODE", "1", "by_size.#", "2", "by_size.1.memory_mb", "2048"),
			acctest.HasAttributes("data.yarn_queue_wait_time.idle", "window_count", "0", "am_wait_ms", "0",
				"p50_ms", "", "p95_ms", "", "p99_ms", "", "oldest_waiter.wait_ms", "", "waiters_by_reason.%", "0"),
			acctest.AfterApply(func(s *terraform.State) {
				most := time.Since(start).Milliseconds() + 2
				for _, name := range []string{"a", "root"} {
					attributes := acctest.StateAttributes(s, "data.yarn_queue_wait_time."+name)
					for attribute, waiters := range map[string]int64{
						"am_wait_ms": 1, "container_wait_ms": 3, "oldest_waiter.wait_ms": 1, "p95_ms": 1,
					} {
						if got, _ := strconv.ParseInt(attributes[attribute], 10, 64); got < waiters*least || got > waiters*most {
							t.Errorf("%s of %s is %q, want %d to %d", attribute, name, attributes[attribute], waiters*least, waiters*most)
						}
					}
				}
			})),
	})
}

// A real backlog cannot be held still for a read, so the proxy supplies the figures of one.
func TestClusterShowsABacklogAndItsOffenders(t *testing.T) {
	h := acctest.New(t, rmtest.Options{NoNode: true})
	h.Intercept(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if !strings.HasSuffix(r.URL.Path, "/heartbeat") {
			server.ServeHTTP(w, r)
			return
		}
		h.EditReply(w, r, server, func(reply map[string]any) {
			reply["heartbeat"] = api.HeartbeatStatus{
				Backlog: 100, MasterRatio: 12.5, NodeRatio: 40, MasterIntervalMs: 2250, NodeIntervalMs: 5000,
				HeldBack: 9, Offenders: []api.Offender{{Kind: "node", ID: "n7", HeldBack: 8}},
			}
		})
	})
	h.Run(resource.TestStep{
		Config: `
			data "yarn_cluster" "this" {}
			data "yarn_nodes" "none" {}
			data "yarn_scheduler_activities" "none" {}`,
		Check: resource.ComposeAggregateTestCheckFunc(
			acctest.HasAttributes("data.yarn_cluster.this", "backlog", "100", "heartbeat.master_ratio", "12.5",
				"heartbeat.node_ratio", "40", "heartbeat.master_interval_ms", "2250", "heartbeat.node_interval_ms", "5000",
				"heartbeat.held_back", "9", "heartbeat.offenders.0.kind", "node", "heartbeat.offenders.0.id", "n7",
				"heartbeat.offenders.0.held_back", "8"),
			acctest.HasAttributes("data.yarn_nodes.none", "nodes.#", "0"),
			acctest.HasAttributes("data.yarn_scheduler_activities.none", "rows.#", "0", "node", "", "available.memory_mb", ""),
			resource.TestCheckResourceAttrSet("data.yarn_scheduler_activities.none", "diagnostic")),
	})
}

func TestDataSourcesNameWhatDoesNotExist(t *testing.T) {
	h := acctest.New(t, rmtest.Options{})
	h.ExpectRefusals("read",
		acctest.Refused("data yarn_queue", `path = "root.gone"`, `no queue "root.gone"`, "depends_on"),
		acctest.Refused("data yarn_queue_wait_time", `queue = "lost"`, "yarn_queue_wait_time", "lost"),
		acctest.Refused("data yarn_scheduler_activities", `queue = "root.astray"`, "yarn_scheduler_activities", "root.astray"))
}
