package queue

import (
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

func TestAWarningGivesNoSumOfWhatHiddenApplicationsHold(t *testing.T) {
	apps := []api.App{{AllocatedMB: 1536, AllocatedVCores: 3}, {Hidden: true, AllocatedMB: -1, AllocatedVCores: -1}}
	const want = "This affects 2 applications, which hold an amount that Hadoop's ACLs hide"
	if got := describeHolding(apps); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
