package httpapi

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"net/http"
	"strings"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/scheduler"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

// Hadoop's report on a queue has some sixty fields, many of them twice. It is built
// as an object here; [api.Queue] has the fields that are worth reading.

func (s *server) getScheduler(*http.Request) (any, error) {
	var report scheduler.QueueReport
	var health scheduler.Health
	var conf *queueconf.Config
	s.Manager.Read(func(c *cluster.Cluster, _ int64) {
		report, health = c.Queues(), c.Health()
		conf, _ = c.Conf()
	})
	root := wireQueue(conf, &report, nil)
	root["type"], root["health"] = "capacityScheduler", wireHealth(health)
	root["queueCapacityVectorInfo"] = capacityVector(conf.Root.Share("").Capacity)
	return object{"scheduler": object{"schedulerInfo": root}}, nil
}

// percent returns a as a percentage of b, to four places.
func percent(a, b float64) float64 {
	if b == 0 {
		return 0
	}
	return math.Round(1e6*a/b) / 1e4
}

func usedBy(sh *scheduler.ShareReport) api.Resource {
	return api.Resource{MemoryMB: sh.Allocated.MemoryMB + sh.Reserved.MemoryMB, VCores: sh.Allocated.VCores + sh.Reserved.VCores}
}

func wireQueue(conf *queueconf.Config, q, parent *scheduler.QueueReport) object {
	_, name := api.SplitQueuePath(q.Conf.Path)
	own, capacity := &q.Shares[0], q.Conf.Share("").Capacity
	out := shareFigures(q, parent, own)
	maps.Copy(out, object{
		"queuePath": q.Conf.Path, "queueName": name, "state": q.State, "queueType": "parent", "creationMethod": "static",
		"numApplications": q.Applications, "maxParallelApps": q.Conf.MaxParallelApps, "queuePriority": q.Conf.Priority,
		"resourcesUsed": usedBy(own), "minEffectiveCapacity": api.Resource(own.Guaranteed), "maxEffectiveCapacity": api.Resource(own.Maximum),
		"allocatedContainers": own.AllocatedContainers, "reservedContainers": own.ReservedContainers, "pendingContainers": own.PendingContainers,
		"maximumAllocation": api.Resource(q.Conf.MaxAllocation), "nodeLabels": append([]string{}, q.Conf.Labels...),
		"mode":               [...]string{api.Percent: "percentage", api.Weight: "weight", api.Absolute: "absolute"}[capacity.Memory.Mode],
		"isAbsoluteResource": capacity.Memory.Mode == api.Absolute, "orderingPolicyInfo": orderingPolicy(q.Conf),
		"headroom": own.Headroom, "pending": own.Pending,

		// rmserver limits no priorities by user, and makes no queues by itself.
		"queueAcls": object{"queueAcl": []object{
			{"accessType": "ADMINISTER_QUEUE", "accessControlList": q.Conf.AdminACL.String()},
			{"accessType": "APPLICATION_MAX_PRIORITY", "accessControlList": "*"},
			{"accessType": "SUBMIT_APP", "accessControlList": q.Conf.SubmitACL.String()},
		}},
		"hideReservationQueues": false, "autoCreateChildQueueEnabled": false, "autoCreationEligibility": "off", "leafQueueTemplate": object{},
		"autoQueueTemplateProperties": object{}, "autoQueueParentTemplateProperties": object{}, "autoQueueLeafTemplateProperties": object{},
	})

	var capacities []object
	var held []usageShape
	for i := range q.Shares {
		sh := &q.Shares[i]
		capacities = append(capacities, partitionCapacities(q, parent, sh))
		held = append(held, usageShape{
			sh.Label, usedBy(sh), api.Resource(sh.Reserved), api.Resource(sh.Pending),
			api.Resource(sh.Masters), api.Resource(sh.AMLimit), api.Resource(sh.UserAMLimit),
		})
	}
	out["capacities"], out["resources"] = object{"queueCapacitiesByPartition": capacities}, usages(held...)
	if q.Conf.IsLeaf() {
		maps.Copy(out, leafFields(conf, q))
		return out
	}
	children := make([]object, len(q.Children))
	for i := range q.Children {
		children[i] = wireQueue(conf, &q.Children[i], q)
	}
	out["queues"] = object{"queue": children}
	return out
}

func orderingPolicy(q *queueconf.Queue) string {
	switch {
	case q.IsLeaf() && q.Fair:
		return "fair"
	case q.IsLeaf():
		return "fifo"
	case q.ByPriority:
		return "priority-utilization"
	}
	return "utilization"
}

// shareFigures are the percentages of a queue in one partition.
func shareFigures(q, parent *scheduler.QueueReport, sh *scheduler.ShareReport) object {
	above := sh
	for i := 0; parent != nil && i < len(parent.Shares); i++ {
		if parent.Shares[i].Label == sh.Label {
			above = &parent.Shares[i]
		}
	}
	out := object{
		"capacity": percent(sh.GuaranteedPart, above.GuaranteedPart), "maxCapacity": percent(sh.MaximumPart, above.MaximumPart),
		"usedCapacity": percent(sh.UsedPart, sh.GuaranteedPart), "absoluteUsedCapacity": percent(sh.UsedPart, 1),
		"absoluteCapacity": percent(sh.GuaranteedPart, 1), "absoluteMaxCapacity": percent(sh.MaximumPart, 1),
		"weight": -1, "normalizedWeight": 0,
	}
	if a := q.Conf.Share(sh.Label).Capacity.Memory; a.Mode == api.Weight && parent != nil {
		total := 0.0
		for _, sibling := range parent.Conf.Children {
			if b := sibling.Share(sh.Label).Capacity.Memory; b.Mode == api.Weight {
				total += b.Value
			}
		}
		out["weight"], out["normalizedWeight"] = a.Value, percent(a.Value, total)/100
	}
	return out
}

func partitionCapacities(q, parent *scheduler.QueueReport, sh *scheduler.ShareReport) object {
	absolute := func(c api.Capacity) (r api.Resource) {
		if c.Memory.Mode == api.Absolute {
			r.MemoryMB = int64(c.Memory.Value)
		}
		if c.VCores.Mode == api.Absolute {
			r.VCores = int64(c.VCores.Value)
		}
		return r
	}
	configured := q.Conf.Share(sh.Label)
	out := shareFigures(q, parent, sh)
	maps.Copy(out, object{
		"partitionName": sh.Label, "queueCapacityVectorInfo": capacityVector(configured.Capacity),
		"maxAMLimitPercentage":  percent(configured.AMFraction, 1),
		"configuredMinResource": absolute(configured.Capacity), "configuredMaxResource": absolute(configured.Maximum),
		"effectiveMinResource": api.Resource(sh.Guaranteed), "effectiveMaxResource": api.Resource(sh.Maximum),
	})
	return out
}

func capacityVector(c api.Capacity) object {
	// Java writes every float with a point.
	spell := func(a api.Amount) string {
		number := strings.TrimRight(a.String(), "%w")
		unit := strings.TrimPrefix(a.String(), number)
		if !strings.Contains(number, ".") {
			number += ".0"
		}
		return number + unit
	}
	return object{
		"configuredCapacityVector": fmt.Sprintf("[memory-mb=%s,vcores=%s]", spell(c.Memory), spell(c.VCores)),
		"capacityVectorEntries": []object{
			{"resourceName": "memory-mb", "resourceValue": spell(c.Memory)}, {"resourceName": "vcores", "resourceValue": spell(c.VCores)},
		},
	}
}

func leafFields(conf *queueconf.Config, q *scheduler.QueueReport) object {
	own := &q.Shares[0]
	seconds := func(d time.Duration) int64 { return cmp.Or(int64(d.Seconds()), -1) }
	users := object{}
	var list []object
	for _, u := range own.Users {
		list = append(list, object{
			"username": u.Name, "userWeight": u.Weight, "isActive": u.Active,
			"numActiveApplications": u.Admitted, "numPendingApplications": u.Held,
			"resourcesUsed": api.Resource(u.Used), "AMResourceUsed": api.Resource(u.Masters), "userResourceLimit": api.Resource(u.Limit),
			"resources": usages(usageShape{Used: api.Resource(u.Used), AMUsed: api.Resource(u.Masters), UserAMLimit: api.Resource(own.UserAMLimit)}),
		})
		users["user"] = list
	}
	return object{
		"type": "capacitySchedulerLeafQueueInfo", "queueType": "leaf", "isAutoCreatedLeafQueue": false, "users": users,
		"numActiveApplications": q.Admitted, "numPendingApplications": q.Applications - q.Admitted, "numContainers": own.AllocatedContainers,
		"maxApplications": q.MaxApplications, "maxApplicationsPerUser": q.MaxApplicationsPerUser,
		"userLimit": q.Conf.MinUserLimitPercent, "userLimitFactor": q.Conf.UserLimitFactor, "defaultPriority": q.Conf.DefaultPriority,
		"configuredMaxAMResourceLimit": q.Conf.Share("").AMFraction, "AMResourceLimit": api.Resource(own.AMLimit),
		"usedAMResource": api.Resource(own.Masters), "userAMResourceLimit": api.Resource(own.UserAMLimit),
		"preemptionDisabled": q.Conf.PreemptionDisabled || !conf.Preemption.Enabled, "intraQueuePreemptionDisabled": true,
		"maxApplicationLifetime": seconds(q.Conf.MaxLifetime), "defaultApplicationLifetime": seconds(q.Conf.DefaultLifetime),
	}
}
