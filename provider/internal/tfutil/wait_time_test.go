package tfutil

import (
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

func TestWaitThatCannotBeKnownIsNull(t *testing.T) {
	f := WaitTimesOf(api.Wait{AMWaitMs: -1, BySize: []api.SizeWait{{ContainerWaitMs: -1}}})
	if !f.AMWaitMs.IsNull() || f.ContainerWaitMs.IsNull() || f.BySize[0].AMWaitMs.IsNull() || !f.BySize[0].ContainerWaitMs.IsNull() {
		t.Errorf("got %v, want null for -1 and only for that", f)
	}
}
