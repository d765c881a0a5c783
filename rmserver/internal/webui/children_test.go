//go:build all

package webui_test

import (
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

func TestParentAndChildrenLinkToEachOther(t *testing.T) {
	t.Parallel()
	s := rmtest.Start(t, rmtest.Options{Binary: rmtest.Build(t)})
	parent := submit(t, s, "nightly", command("rmserver run --name extract -- true; rmserver run --name load -- sleep 600"),
		func(s *api.Submission) { s.SubmitsApplications = true })

	b := signedIn(t, s, "/apps/"+parent)
	b.waitForElements(".children a", "load", "extract")
	b.waitForElements(".children .badge", "Running", "Succeeded")
	b.waitFor(`document.querySelector(".children a")?.click() ?? true`)
	b.waitForElements(".facts a.name", parent)
}
