package manager

import (
	"slices"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
)

func TestLaunchThatWasInAReplyIsNeverHeldBack(t *testing.T) {
	m := &Manager{dispatcher: &dispatcher{nodes: map[string]*nodeMailbox{"n1": {}}}}
	allocatedAt := func(at int, bytes int64) cluster.Order {
		return cluster.Order{ID: api.ContainerID{Seq: at}, Allocated: int64(at), Launch: &record.Launch{StoredRest: record.Content{Size: bytes}}}
	}
	want := func(orders []cluster.Order, want ...int64) {
		t.Helper()
		reply, _ := m.HoldBackLaunches("n1", orders)
		var got []int64
		for _, order := range reply {
			got = append(got, order.Allocated)
		}
		if !slices.Equal(got, want) {
			t.Errorf("the reply has the containers %v, want %v", got, want)
		}
	}
	const third, huge = maxInlineContentBytes/3 + 1, 4 * maxInlineContentBytes
	want([]cluster.Order{allocatedAt(4, third), allocatedAt(3, third), allocatedAt(2, third)}, 2, 3)
	// An AM launches a container that it was granted earlier.
	want([]cluster.Order{allocatedAt(1, huge), allocatedAt(4, third), allocatedAt(3, third)}, 3)
	want([]cluster.Order{allocatedAt(1, huge), allocatedAt(4, third)}, 1)
}
