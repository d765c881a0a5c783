package store

import (
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/store/etcdlog"
)

func TestSpaceStateIsLeftLaterThanItIsEntered(t *testing.T) {
	state := api.SpaceOK
	for _, step := range []struct {
		spare int64
		want  api.SpaceState
	}{
		{1000, api.SpaceOK}, {999, api.SpaceLow}, {1499, api.SpaceLow}, {500, api.SpaceLow},
		{499, api.SpaceCritical}, {-7, api.SpaceCritical}, {749, api.SpaceCritical},
		{750, api.SpaceLow}, {1500, api.SpaceOK}, {1001, api.SpaceOK},
	} {
		state = room{spare: step.spare, margin: 1000}.stateAfter(state)
		if state != step.want {
			t.Fatalf("with %d bytes to spare it is %s, want %s", step.spare, state, step.want)
		}
	}
}

// Otherwise applications that fill the log with their files would wait for space that only their end can free.
func TestLargeLogInEtcdStopsNewWorkButNotContainers(t *testing.T) {
	r := etcdRoom(etcdlog.Space{Quota: 64 << 20, Unused: 30 << 20, NextSnapshot: 29 << 20})
	same(t, "the state", r.stateAfter(api.SpaceCritical), api.SpaceLow)
}
