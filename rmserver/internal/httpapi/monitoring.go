package httpapi

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/scheduler"
)

// figures is all that monitoring shows, read at one moment.
type figures struct {
	cluster   api.ClusterMetrics
	heartbeat api.HeartbeatStatus
	queues    []queueFigures // parents first
}

type queueFigures struct {
	wait api.QueueWait
	apps cluster.AppCount
	// shares are by partition, the unlabelled one first.
	shares []scheduler.ShareReport
}

func (s *server) figures() figures {
	f := figures{heartbeat: s.Manager.HeartbeatStatus()}
	var waits []api.QueueWait
	var report scheduler.QueueReport
	var counts map[string]cluster.AppCount
	s.Manager.Read(func(c *cluster.Cluster, now int64) {
		f.cluster, waits, report, counts = c.Metrics(), c.QueueWaits(now, api.RootQueue), c.Queues(), c.AppCounts()
	})
	var visit func(q *scheduler.QueueReport) cluster.AppCount
	visit = func(q *scheduler.QueueReport) cluster.AppCount {
		i, apps := len(f.queues), counts[q.Conf.Path]
		f.queues = append(f.queues, queueFigures{wait: waits[i], shares: q.Shares})
		for c := range q.Children {
			below := visit(&q.Children[c])
			apps.Pending, apps.Running = apps.Pending+below.Pending, apps.Running+below.Running
		}
		f.queues[i].apps = apps
		return apps
	}
	visit(&report)
	return f
}

const beanPrefix = "Hadoop:service=ResourceManager,name="

// jmx serves Hadoop's QueueMetrics and ClusterMetrics beans, with the wait times added.
func (s *server) jmx(r *http.Request) (any, error) {
	q := queryOf(r)
	const maxPattern = 4096
	if n := len(q.Get("qry")); n > maxPattern {
		return nil, invalid("qry", "has %d bytes; shorten it to %d", n, maxPattern)
	}
	selects := beanPattern(q.Get("qry"))
	f := s.figures()
	beans := []object{{
		"name": beanPrefix + "ClusterMetrics", "modelerType": "ClusterMetrics", "tag.Context": "yarn",
		"NumActiveNMs": f.cluster.ActiveNodes, "NumLostNMs": f.cluster.LostNodes,
		"NumDecommissioningNMs": f.cluster.DecommissioningNodes, "NumDecommissionedNMs": f.cluster.DecommissionedNodes,
		"CapabilityMB": f.cluster.TotalMB, "CapabilityVirtualCores": f.cluster.TotalVCores, "SchedulerEventQueueSize": f.heartbeat.Backlog,
	}}
	for _, queue := range f.queues {
		beans = append(beans, queueBean(queue))
	}
	return object{"beans": slices.DeleteFunc(beans, func(b object) bool { return !selects(fmt.Sprint(b["name"])) })}, q.err
}

func queueBean(q queueFigures) object {
	steps := strings.Split(q.wait.Path, ".")
	for depth, name := range steps {
		steps[depth] = fmt.Sprintf("q%d=%s", depth, name)
	}
	model, own := "QueueMetrics,"+strings.Join(steps, ","), q.shares[0]
	return object{
		"name": beanPrefix + model, "modelerType": model, "tag.Queue": q.wait.Path, "tag.Context": "yarn",
		"AppsPending": q.apps.Pending, "AppsRunning": q.apps.Running,
		"AllocatedMB": own.Allocated.MemoryMB, "AllocatedVCores": own.Allocated.VCores, "AllocatedContainers": own.AllocatedContainers,
		"PendingMB": own.Pending.MemoryMB, "PendingVCores": own.Pending.VCores, "PendingContainers": own.PendingContainers,
		"ReservedMB": own.Reserved.MemoryMB, "ReservedVCores": own.Reserved.VCores, "ReservedContainers": own.ReservedContainers,
		"AvailableMB": own.Headroom.MemoryMB, "AvailableVCores": own.Headroom.VCores,
		"GuaranteedMB": own.Guaranteed.MemoryMB, "GuaranteedVCores": own.Guaranteed.VCores,
		"MaxCapacityMB": own.Maximum.MemoryMB, "MaxCapacityVCores": own.Maximum.VCores,
		"AMResourceLimitMB": own.AMLimit.MemoryMB, "AMResourceLimitVCores": own.AMLimit.VCores,
		"UsedAMResourceMB": own.Masters.MemoryMB, "UsedAMResourceVCores": own.Masters.VCores,
		// In beans these are fractions, not percentages.
		"GuaranteedAbsoluteCapacity": own.GuaranteedPart, "MaxAbsoluteCapacity": own.MaximumPart,
		"AbsoluteUsedCapacity": own.UsedPart, "UsedCapacity": percent(own.UsedPart, own.GuaranteedPart) / 100,

		"AMContainerWaitTimeMs": q.wait.AMWaitMs, "ContainerWaitTimeMs": q.wait.ContainerWaitMs, "WaitTimeBySize": q.wait.BySize,
		"AMWaitWindowSeconds": q.wait.WindowSeconds, "AMWaitCount": q.wait.Count,
		"AMWaitP50Ms": q.wait.P50Ms, "AMWaitP95Ms": q.wait.P95Ms, "AMWaitP99Ms": q.wait.P99Ms,
		"OldestWaiterMs": q.oldestMs(), "WaitersByReason": q.wait.Waiters,
	}
}

// oldestMs is 0 when nothing waits.
func (q queueFigures) oldestMs() int64 {
	if q.wait.Oldest == nil {
		return 0
	}
	return q.wait.Oldest.WaitMs
}

// beanPattern matches names as JMX does: * and ? are wildcards, the properties
// may come in any order, and a lone * among them allows others.
func beanPattern(pattern string) func(name string) bool {
	if pattern == "" {
		pattern = "*:*"
	}
	glob := func(text string) *regexp.Regexp {
		quoted := regexp.QuoteMeta(strings.ToValidUTF8(text, "?"))
		return regexp.MustCompile("^" + strings.NewReplacer(`\*`, ".*", `\?`, ".").Replace(quoted) + "$")
	}
	domainText, propertyText, _ := strings.Cut(pattern, ":")
	domain, open := glob(domainText), false
	var wanted []*regexp.Regexp
	for property := range strings.SplitSeq(propertyText, ",") {
		if property == "*" {
			open = true
		} else {
			wanted = append(wanted, glob(property))
		}
	}
	return func(name string) bool {
		in, list, _ := strings.Cut(name, ":")
		properties := strings.Split(list, ",")
		missing := func(w *regexp.Regexp) bool { return !slices.ContainsFunc(properties, w.MatchString) }
		return domain.MatchString(in) && (open || len(wanted) == len(properties)) && !slices.ContainsFunc(wanted, missing)
	}
}
