package service

import (
	"slices"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
)

func TestOnlyTheLaterInstancesOfAnApplicationAreHeldBack(t *testing.T) {
	const third, huge = maxWholeInstanceBytes/3 + 1, maxWholeInstanceBytes + 1
	var orders, want []cluster.Order
	for i, c := range []struct {
		app, instance int
		bytes         int64 // 0 for a container that has started
		listed        bool
	}{
		{1, 1, 0, true}, {1, 2, third, true}, {1, 3, third, true}, {1, 4, third, false}, {1, 5, 0, true},
		{2, 1, huge, true}, {2, 2, huge, false},
		{3, 0, huge, true}, {3, 0, huge, true}, // an AM has launched these
	} {
		id := api.ContainerID{Attempt: api.AttemptID{App: api.AppID{Seq: c.app}}, Seq: i}
		order := cluster.Order{ID: id, Instance: c.instance}
		if c.bytes > 0 {
			order.Launch = &record.Launch{StoredRest: record.Content{Size: c.bytes}}
		}
		orders = append(orders, order)
		if c.listed {
			want = append(want, order)
		}
	}
	if got := holdBackInstances(orders); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
