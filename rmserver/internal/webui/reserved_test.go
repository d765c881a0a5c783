//go:build all

package webui_test

import (
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

func TestBlockerThatWaitsIsShownAsAReservation(t *testing.T) {
	t.Parallel()
	s := rmtest.Start(t, rmtest.Options{NodeSize: api.Size{MemoryMB: 1024, VCores: 8}})
	waitForState(t, s, submit(t, s, "runs", memory(640)), api.AppRunning)
	submit(t, s, "large", memory(896))
	submit(t, s, "small", memory(128))

	b := signedIn(t, s, "/")
	b.activateIn(".waiters", "small")
	b.waitForText("nothing yet (896 MB, 1 vcore reserved)", "640 MB, 1 vcore")
}
