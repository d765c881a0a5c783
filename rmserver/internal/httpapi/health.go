package httpapi

import (
	"cmp"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/scheduler"
)

func wireHealth(h scheduler.Health) object {
	const none = "N/A"
	latest := func(name string, o scheduler.Operation) object {
		container := none
		if o.Container != (api.ContainerID{}) {
			container = o.Container.String()
		}
		return object{"operation": name, "nodeId": cmp.Or(o.Node, none), "containerId": container, "queue": cmp.Or(o.Queue, none)}
	}
	count := func(name string, o scheduler.Operation) object {
		return object{"operation": name, "count": o.Count, "resources": api.Resource(o.Total)}
	}
	return object{
		"lastrun": h.LastRun,
		"operationsInfo": []object{
			latest("last-allocation", h.Allocation), latest("last-release", h.Release),
			latest("last-preemption", h.Preemption), latest("last-reservation", h.Reservation),
		},
		"lastRunDetails": []object{count("releases", h.Release), count("allocations", h.Allocation), count("reservations", h.Reservation)},
	}
}
