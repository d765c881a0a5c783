package application_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/acctest"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

func TestMoveIsHeldToTheLimitsOfItsTarget(t *testing.T) {
	h := acctest.New(t, rmtest.Options{})
	h.AddQueue("root.capped", api.Entries{"capacity": "1w", "maximum-application-lifetime": "7200", "maximum-allocation-mb": "1024"})
	moveToCapped(h)
}

// moveToCapped needs a queue root.capped that allows 2h and 1024 MB.
func moveToCapped(h *acctest.Harness) {
	job := func(name, queue, lifetime string, memoryMB int) string {
		return acctest.IdleMaster(name, fmt.Sprintf("queue = %q\nmemory_mb = %d", queue, memoryMB), acctest.Lifetime(lifetime))
	}
	config := func(queue, lifetime string) string {
		return job("long", queue, lifetime, 1000) + job("large", "default", "1h", 2048)
	}
	h.Run(
		resource.TestStep{Config: config("default", "9h")},
		resource.TestStep{
			Config:      job("long", "capped", "9h", 1000) + job("large", "capped", "1h", 2048),
			ExpectError: acctest.Phrases("Cannot change"),
		},
		resource.TestStep{
			Config: config("capped", "2h"),
			Check: resource.ComposeTestCheckFunc(
				acctest.HasAttributes("yarn_application.long", "effective_queue", "root.capped"),
				acctest.HasAttributes("yarn_application.large", "effective_queue", "root.default"),
				acctest.OnServer(func() { h.ExpectLifetime("long", 2*time.Hour) })),
		},
		// The queue that it leaves would not allow the longer lifetime.
		resource.TestStep{Config: config("default", "5h"), Check: acctest.OnServer(func() { h.ExpectLifetime("long", 5*time.Hour) })},
	)
	h.ExpectDiagnostic("plan warning", "The lifetime is 9h, and queue root.capped allows 2h", "The move will be refused")
	h.ExpectDiagnostic("apply error", "a lifetime of 9h, which is more than the 2h that queue root.capped allows")
	h.ExpectDiagnostic("apply error", "container of 2048 MB is larger than the 1024 that queue root.capped allows")
	h.ExpectRuns("long", 1)
}
