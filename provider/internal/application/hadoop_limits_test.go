//go:build all

package application_test

import (
	"fmt"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/acctest"
)

func TestHadoopMoveIsHeldToTheLimitsOfItsTarget(t *testing.T) {
	t.Parallel()
	moveToCapped(onJobsHadoop(t))
}

func TestHadoopMoveDoesNotShrinkACommandThatHasNotStarted(t *testing.T) {
	t.Parallel()
	h := onJobsHadoop(t)
	config := func(queue string) string {
		return acctest.Job("unstarted", acctest.LongSleep, fmt.Sprintf("queue = %q", queue), `memory_mb = 2048`, acctest.Lifetime("1h"))
	}
	h.Run(
		resource.TestStep{Config: config("cramped")}, // where not even its master fits
		resource.TestStep{
			Config:      config("capped"),
			ExpectError: acctest.Phrases("container of 2048 MB is larger than the 1024 that queue root.capped allows"),
		},
	)
}

func TestHadoopSizeIsNotRoundedUpPastTheQueuesLargest(t *testing.T) {
	t.Parallel()
	h := onJobsHadoop(t)
	h.Run(resource.TestStep{
		Config:      acctest.IdleMaster("rounded", `queue = "uneven"`, `memory_mb = 1499`),
		ExpectError: acctest.Phrases("1499 MB rounds up to 1536, which is larger than the 1500", "ask for at most 1408"),
	})
	h.ExpectRuns("rounded", 0)
}
