package application_test

import (
	"fmt"
	"strconv"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/terraform"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/acctest"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

func dataBlock(kind, label, id string) string {
	return fmt.Sprintf("data %q %q { application_id = %q }\n", kind, label, id)
}

func TestApplicationDataSourceShowsUnknownAsNull(t *testing.T) {
	h := acctest.New(t, rmtest.Options{})
	live := h.SubmitOutside("live", acctest.LongSleep, func(s *api.Submission) {
		s.Type, s.Tags.Tag, s.Priority = "ETL", []string{"B", "a"}, new(int32(3))
		s.GraceSeconds, s.Timeouts.Timeout = new(0.5), []api.TimeoutSetting{{Type: api.RunTime, TotalSeconds: new(5400.0)}}
	})
	failed, waiting := h.SubmitOutside("failed", "exit 4"), h.SubmitOutside("waiting", acctest.LongSleep, acctest.WithMemory(1<<20))
	h.SetLifetimeOutside("live", time.Hour)
	h.AwaitAppState("live", api.AppRunning)
	h.AwaitAppState("failed", api.AppFinished)
	h.Run(
		resource.TestStep{
			Config: dataBlock("yarn_application", "live", live) + dataBlock("yarn_application", "failed", failed) +
				dataBlock("yarn_application", "waiting", waiting),
			Check: resource.ComposeAggregateTestCheckFunc(
				acctest.HasAttributes("data.yarn_application.live", "name", "live", "type", "ETL", "user", h.OnlyApp("live").User,
					"queue", "root.default", "priority", "3", "tags.#", "2", "tags.1", "b", "state", "RUNNING", "final_status", "",
					"end_reason", "", "exit_code", "", "finish_time", "", "submit_time", h.ExpiryAfter("live", 0),
					"expiry_time", h.ExpiryAfter("live", time.Hour), "allocated_memory_mb", "256", "allocated_vcores", "1",
					"running_containers", "1", "run_timeout", "1h30m", "queue_timeout", "", "grace_period", "500ms",
					"lifetime_source", "", "adoption_key", "", "problem", ""),
				resource.TestCheckResourceAttrSet("data.yarn_application.live", "remaining_seconds"),
				acctest.HasAttributes("data.yarn_application.failed", "state", "FINISHED", "final_status", "FAILED",
					"end_reason", "FAILED", "exit_code", "4", "diagnostics", h.OnlyApp("failed").Diagnostics, "tags.#", "0",
					"allocated_memory_mb", "", "running_containers", "", "remaining_seconds", ""),
				acctest.HasAttributes("data.yarn_application.waiting", "state", "ACCEPTED", "launch_time", "", "expiry_time", "",
					"remaining_seconds", "", "node_label", "")),
		},
	)
}

func TestDiagnosisNamesTheShortResourceAndItsHolder(t *testing.T) {
	h := acctest.New(t, rmtest.Options{NodeSize: api.Size{MemoryMB: 1024, VCores: 8}})
	holder := h.SubmitOutside("holder", acctest.LongSleep, acctest.WithMemory(1024))
	h.SetLifetimeOutside("holder", time.Hour)
	h.AwaitAppState("holder", api.AppRunning)
	h.SubmitOutside("first", acctest.LongSleep)
	last, huge := h.SubmitOutside("last", acctest.LongSleep), h.SubmitOutside("huge", acctest.LongSleep, acctest.WithMemory(4096))
	const kind = "yarn_application_diagnosis"
	h.Run(resource.TestStep{
		Config: dataBlock(kind, "last", last) + dataBlock(kind, "huge", huge) + dataBlock(kind, "holder", holder),
		Check: resource.ComposeAggregateTestCheckFunc(
			acctest.HasAttributes("data."+kind+".last", "reason", "CLUSTER_FULL", "resource", "memory_mb", "asked", "256",
				"used", "1024", "limit", "1024", "waiting_helps", "true", "position", "2", "blockers.#", "1",
				"blockers.0.application_id", holder, "blockers.0.name", "holder", "blockers.0.user", h.OnlyApp("holder").User,
				"blockers.0.queue", "root.default", "blockers.0.memory_mb", "1024", "blockers.0.vcores", "1",
				"blockers.0.expiry_time", h.ExpiryAfter("holder", time.Hour)),
			acctest.HasAttributes("data."+kind+".huge", "reason", "TOO_LARGE_FOR_ANY_NODE", "resource", "memory_mb", "asked", "4096",
				"waiting_helps", "false"),
			acctest.HasAttributes("data."+kind+".last", "remedies.#", "4", "remedies.1.kind", "KILL", "remedies.1.starts", "true",
				"remedies.1.application_ids.0", holder, "remedies.2.kind", "PRIORITY", "remedies.2.priority", "1", "remedies.2.queue", ""),
			acctest.HasAttributes("data."+kind+".huge", "remedies.1.kind", "RESUBMIT", "remedies.1.memory_mb", "1024",
				"remedies.1.vcores", "1", "remedies.1.node_label", "", "remedies.1.starts", "false", "remedies.1.next_reason", "CLUSTER_FULL"),
			resource.TestCheckResourceAttrSet("data."+kind+".huge", "remedy"),
			acctest.HasAttributes("data."+kind+".holder", "queue", "root.default", "reason", "", "asked", "", "position", "",
				"waiting_helps", "", "remedies.#", "0", "blockers.#", "0")),
	})
}

func TestFullAMShareIsExplainedByTheWaitAndTheDataSource(t *testing.T) {
	h := acctest.New(t, rmtest.Options{NodeSize: api.Size{MemoryMB: 10240, VCores: 100}, MasterTimeout: 10 * time.Minute})
	asMaster := func(s *api.Submission) { s.Master = true }
	h.SubmitOutside("holder", acctest.LongSleep, asMaster, acctest.WithMemory(1024))
	rmtest.Eventually(t, "the share is taken", func() bool { return h.OnlyApp("holder").RunningContainers == 1 })
	const setting = "yarn.scheduler.capacity.root.default.maximum-am-resource-percent"
	h.Run(
		resource.TestStep{
			Config:      acctest.Job("short_timeout", acctest.LongSleep, `master {}`, `wait_for = "running"`, `timeouts { create = "2s" }`),
			ExpectError: acctest.Phrases("Timed out waiting"),
		},
		resource.TestStep{
			PreConfig: func() {
				h.ExpectDiagnostic("apply error", h.OnlyApp("short_timeout").ID, "was not running within 2s", "AM_LIMIT",
					"queue: root.default", "memory_mb (asked 256, used 1024, limit 1024)", "remedy: Set "+setting+" to 0.12.", "has killed the application")
				h.ExpectEnd("short_timeout", api.EndKilled)
			},
			Config: acctest.Job("waiting", acctest.LongSleep, `master {}`) +
				`data "yarn_application_diagnosis" "why" { application_id = yarn_application.waiting.id }`,
			Check: acctest.HasAttributes("data.yarn_application_diagnosis.why", "reason", "AM_LIMIT", "queue", "root.default",
				"asked", "256", "used", "1024", "limit", "1024", "setting", setting, "remedies.0.settings."+setting, "0.12"),
		},
	)
}

func TestFirstDiagnosisOfAClusterWithoutNodesSaysSo(t *testing.T) {
	h := acctest.New(t, rmtest.Options{NoNode: true})
	h.Run(resource.TestStep{
		Config: acctest.Job("early", "true") + `data "yarn_application_diagnosis" "why" { application_id = yarn_application.early.id }`,
		Check: resource.ComposeTestCheckFunc(
			acctest.HasAttributes("yarn_application.early", "state", "ACCEPTED"),
			acctest.HasAttributes("data.yarn_application_diagnosis.why", "reason", "NO_NODES", "waiting_helps", "false")),
	})
}

func TestWaitTimeCountsWhatStillWaits(t *testing.T) {
	h := acctest.New(t, rmtest.Options{NodeSize: api.Size{MemoryMB: 256, VCores: 8}})
	wide := h.SubmitOutside("wide", acctest.LongSleep, func(s *api.Submission) { s.Instances = 4 }) // one runs and three wait
	h.AwaitAppState("wide", api.AppRunning)
	stuck := h.SubmitOutside("stuck", acctest.LongSleep)
	rmtest.Eventually(t, "both have waited a while", func() bool { return h.OnlyApp("stuck").ElapsedMs >= 500 })
	earliest := time.Now().UnixMilli()

	const kind = "yarn_application_wait_time"
	h.Run(resource.TestStep{
		Config: dataBlock(kind, "wide", wide) + dataBlock(kind, "stuck", stuck),
		Check: resource.ComposeAggregateTestCheckFunc(
			acctest.HasAttributes("data."+kind+".stuck", "container_wait_ms", "0", "attempts.#", "1", "by_size.#", "1",
				"by_size.0.memory_mb", "256", "by_size.0.vcores", "1"),
			acctest.AfterApply(func(s *terraform.State) {
				// The read came between earliest and now, and the wait began between submission and launch.
				expect := func(name, attribute string, containers int64) {
					app, attributes := h.OnlyApp(name), acctest.StateAttributes(s, "data."+kind+"."+name)
					least := containers * (earliest - max(app.StartedTime, app.LaunchTime) - 1)
					most := containers * (time.Now().UnixMilli() - app.StartedTime + 1)
					for _, key := range []string{
						attribute, "attempts.0." + attribute, "by_size.0." + attribute, "attempts.0.by_size.0." + attribute,
					} {
						if got, err := strconv.ParseInt(attributes[key], 10, 64); err != nil || got < least || got > most {
							t.Errorf("%s of %s is %q, want %d to %d", key, name, attributes[key], least, most)
						}
					}
				}
				expect("stuck", "am_wait_ms", 1)
				expect("wide", "container_wait_ms", 3)
			})),
	})
}
