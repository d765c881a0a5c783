package application_test

import (
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/acctest"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

func TestDiagnosisTellsAReservationFromAContainer(t *testing.T) {
	h := acctest.New(t, rmtest.Options{NodeSize: api.Size{MemoryMB: 1024, VCores: 8}})
	h.SubmitOutside("runs", acctest.LongSleep, acctest.WithMemory(640))
	h.AwaitAppState("runs", api.AppRunning)
	h.SubmitOutside("large", acctest.LongSleep, acctest.WithMemory(896))
	const kind = "yarn_application_diagnosis"
	h.Run(resource.TestStep{
		Config: dataBlock(kind, "small", h.SubmitOutside("small", acctest.LongSleep)),
		Check: acctest.HasAttributes("data."+kind+".small",
			"blockers.0.name", "large", "blockers.0.memory_mb", "896", "blockers.0.reserved_memory_mb", "896", "blockers.0.reserved_vcores", "1",
			"blockers.1.name", "runs", "blockers.1.memory_mb", "640", "blockers.1.reserved_memory_mb", "0"),
	})
}
