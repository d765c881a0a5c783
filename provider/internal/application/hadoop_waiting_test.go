//go:build all

package application_test

import (
	"regexp"
	"strconv"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/acctest"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

var positiveNumber = regexp.MustCompile(`^[1-9]\d*$`)

func TestHadoopExplainsEachWait(t *testing.T) {
	t.Parallel()
	h := onJobsHadoop(t)
	explainEachWait(h)

	// Only an ApplicationMaster that has started can ask for more than its user may have.
	id := h.SubmitOutside("wide", acctest.LongSleep, acctest.WithMemory(512), func(s *api.Submission) {
		s.Queue = "personal"
		s.Instances = 4
	})
	rmtest.Eventually(t, "it has all that it may", func() bool { return h.OnlyApp("wide").AllocatedMB == 1024 })
	h.Run(resource.TestStep{
		Config: dataBlock("yarn_application_diagnosis", "why", id),
		Check: acctest.HasAttributes("data.yarn_application_diagnosis.why", "reason", "USER_LIMIT", "asked", "512", "used", "1024",
			"limit", "512", "setting", api.ConfPrefix+"root.personal.user-limit-factor", "blockers.0.application_id", id),
	})
}

// explainEachWait fills the queues of [jobsHadoopOptions] that have a limit.
func explainEachWait(h *acctest.Harness) {
	holder := func(queue string, mb int64) string {
		id := h.SubmitOutside(queue, acctest.LongSleep, acctest.MasterIn(queue), acctest.WithMemory(mb))
		rmtest.Eventually(h.T, queue+" is full", func() bool { return h.OnlyApp(queue).LaunchTime > 0 })
		return id
	}
	const kind, wait = "yarn_application_diagnosis", "yarn_application_wait_time"
	masters, serial := holder("masters", 256), holder("serial", 256)
	h.SubmitOutside("ahead", acctest.LongSleep, acctest.MasterIn("masters"))
	waiter := h.SubmitOutside("waiter", acctest.LongSleep, acctest.MasterIn("masters"))
	second := h.SubmitOutside("second", acctest.LongSleep, acctest.MasterIn("serial"))
	fat := h.SubmitOutside("fat", acctest.LongSleep, acctest.MasterIn("narrow"), acctest.WithMemory(2048))
	h.AwaitQueueApps("root.masters", 3)
	h.AwaitQueueApps("root.serial", 2)
	h.AwaitQueueApps("root.narrow", 1)
	launched := h.OnlyApp("serial")
	h.Run(resource.TestStep{
		Config: dataBlock(kind, "masters", waiter) + dataBlock(kind, "holder", serial) +
			dataBlock(kind, "serial", second) + dataBlock(kind, "narrow", fat) +
			dataBlock(wait, "launched", serial) + dataBlock(wait, "waiter", waiter) + logsBlock("waiter", waiter),
		Check: resource.ComposeAggregateTestCheckFunc(
			acctest.HasAttributes("data."+kind+".masters", "reason", "AM_LIMIT", "queue", "root.masters", "asked", "256",
				"used", "256", "limit", "128", "position", "2", "setting", api.ConfPrefix+"root.masters.maximum-am-resource-percent",
				"blockers.#", "1", "blockers.0.application_id", masters),
			acctest.HasAttributes("data."+kind+".serial", "reason", "MAX_PARALLEL_APPS", "resource", "applications", "used", "1",
				"limit", "1", "waiting_helps", "true", "blockers.0.application_id", serial),
			acctest.HasAttributes("data."+kind+".narrow", "reason", "QUEUE_MAX_CAPACITY", "asked", "2048", "limit", "1024",
				"waiting_helps", "false"),
			acctest.HasAttributes("data."+kind+".holder", "queue", "root.serial", "reason", "", "position", "", "blockers.#", "0"),
			acctest.HasAttributes("data."+wait+".launched", "am_wait_ms", strconv.FormatInt(launched.LaunchTime-launched.StartedTime, 10),
				"container_wait_ms", "", "by_size.#", "", "attempts.#", "1"),
			resource.TestMatchResourceAttr("data."+wait+".waiter", "am_wait_ms", positiveNumber),
			acctest.HasAttributes("data.yarn_application_logs.waiter", "containers.#", "0")),
	})
}
