package metrics

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// Bean is a [ClusterBean] or a [QueueBean].
type Bean interface{ objectName() string }

// BeanHeader is what every bean begins with.
type BeanHeader struct {
	Name        string `json:"name"`
	ModelerType string `json:"modelerType"`
	Context     string `json:"tag.Context"`
}

func (h BeanHeader) objectName() string { return h.Name }

func newBeanHeader(modelerType string) BeanHeader {
	return BeanHeader{Name: "Hadoop:service=ResourceManager,name=" + modelerType, ModelerType: modelerType, Context: "yarn"}
}

// ClusterBean is Hadoop's ClusterMetrics. A field's name is that of its JMX attribute.
type ClusterBean struct {
	BeanHeader
	NumActiveNMs, NumLostNMs                    int64
	NumDecommissioningNMs, NumDecommissionedNMs int64
	CapabilityMB, CapabilityVirtualCores        int64
	SchedulerEventQueueSize                     int64
}

// QueueBean is Hadoop's QueueMetrics for the unlabelled nodes, with the wait times
// and end reasons added. A field's name is that of its JMX attribute.
type QueueBean struct {
	BeanHeader
	Queue string `json:"tag.Queue"`

	AppsPending, AppsRunning                                   int64
	AllocatedContainers, PendingContainers, ReservedContainers int

	AllocatedMB, AllocatedVCores             int64
	PendingMB, PendingVCores                 int64
	ReservedMB, ReservedVCores               int64
	AvailableMB, AvailableVCores             int64
	GuaranteedMB, GuaranteedVCores           int64
	MaxCapacityMB, MaxCapacityVCores         int64
	AMResourceLimitMB, AMResourceLimitVCores int64
	UsedAMResourceMB, UsedAMResourceVCores   int64

	// In beans these are fractions, not percentages.
	GuaranteedAbsoluteCapacity, MaxAbsoluteCapacity float64
	AbsoluteUsedCapacity, UsedCapacity              float64

	AMContainerWaitTimeMs, ContainerWaitTimeMs int64
	WaitTimeBySize                             []api.SizeWait
	AMWaitWindowSeconds, AMWaitCount           int64
	AMWaitP50Ms, AMWaitP95Ms, AMWaitP99Ms      int64
	OldestWaiterMs                             int64
	WaitersByReason                            map[api.Reason]int64

	AppsEndedByReason map[api.EndReason]int64
}

// Beans returns the beans whose names match a JMX pattern. An empty pattern matches all.
func (s *Snapshot) Beans(pattern string) ([]Bean, error) {
	const maxPatternBytes = 4096
	if len(pattern) > maxPatternBytes {
		return nil, api.Errorf(api.CodeInvalid, "qry", "has %d bytes; shorten it to %d", len(pattern), maxPatternBytes)
	}
	beans := []Bean{s.clusterBean()}
	for i := range s.Queues {
		beans = append(beans, s.Queues[i].bean())
	}
	matches := objectNameMatcher(pattern)
	return slices.DeleteFunc(beans, func(b Bean) bool { return !matches(b.objectName()) }), nil
}

func (s *Snapshot) clusterBean() *ClusterBean {
	return &ClusterBean{
		BeanHeader:   newBeanHeader("ClusterMetrics"),
		NumActiveNMs: s.Cluster.ActiveNodes, NumLostNMs: s.Cluster.LostNodes,
		NumDecommissioningNMs: s.Cluster.DecommissioningNodes, NumDecommissionedNMs: s.Cluster.DecommissionedNodes,
		CapabilityMB: s.Cluster.TotalMB, CapabilityVirtualCores: s.Cluster.TotalVCores,
		SchedulerEventQueueSize: s.Heartbeat.Backlog,
	}
}

func (q *Queue) bean() *QueueBean {
	levels := strings.Split(q.Wait.Path, ".")
	for depth, name := range levels {
		levels[depth] = fmt.Sprintf("q%d=%s", depth, name)
	}
	p := &q.Partitions[0]
	return &QueueBean{
		BeanHeader: newBeanHeader("QueueMetrics," + strings.Join(levels, ",")),
		Queue:      q.Wait.Path,

		AppsPending: q.PendingApps, AppsRunning: q.RunningApps,
		AllocatedMB: p.Allocated.MemoryMB, AllocatedVCores: p.Allocated.VCores, AllocatedContainers: p.AllocatedContainers,
		PendingMB: p.Pending.MemoryMB, PendingVCores: p.Pending.VCores, PendingContainers: p.PendingContainers,
		ReservedMB: p.Reserved.MemoryMB, ReservedVCores: p.Reserved.VCores, ReservedContainers: p.ReservedContainers,
		AvailableMB: p.Headroom.MemoryMB, AvailableVCores: p.Headroom.VCores,
		GuaranteedMB: p.Guaranteed.MemoryMB, GuaranteedVCores: p.Guaranteed.VCores,
		MaxCapacityMB: p.Maximum.MemoryMB, MaxCapacityVCores: p.Maximum.VCores,
		AMResourceLimitMB: p.AMLimit.MemoryMB, AMResourceLimitVCores: p.AMLimit.VCores,
		UsedAMResourceMB: p.AMUsed.MemoryMB, UsedAMResourceVCores: p.AMUsed.VCores,

		GuaranteedAbsoluteCapacity: p.GuaranteedFraction, MaxAbsoluteCapacity: p.MaximumFraction,
		AbsoluteUsedCapacity: p.UsedFraction, UsedCapacity: Percent(p.UsedFraction, p.GuaranteedFraction) / 100,

		AMContainerWaitTimeMs: q.Wait.AMWaitMs, ContainerWaitTimeMs: q.Wait.ContainerWaitMs, WaitTimeBySize: q.Wait.BySize,
		AMWaitWindowSeconds: q.Wait.WindowSeconds, AMWaitCount: q.Wait.Count,
		AMWaitP50Ms: q.Wait.P50Ms, AMWaitP95Ms: q.Wait.P95Ms, AMWaitP99Ms: q.Wait.P99Ms,
		OldestWaiterMs: q.oldestWaitMs(), WaitersByReason: q.Wait.Waiters,

		AppsEndedByReason: q.Ended,
	}
}

// objectNameMatcher matches names as JMX does: * and ? are wildcards, the properties
// may come in any order, and a lone * among them allows others.
func objectNameMatcher(pattern string) func(name string) bool {
	if pattern == "" {
		pattern = "*:*"
	}
	domainPattern, propertyPatterns, _ := strings.Cut(pattern, ":")
	wantedDomain := compileGlob(domainPattern)
	allowsOthers := false
	var wanted []*regexp.Regexp
	for property := range strings.SplitSeq(propertyPatterns, ",") {
		if property == "*" {
			allowsOthers = true
		} else {
			wanted = append(wanted, compileGlob(property))
		}
	}
	return func(name string) bool {
		domain, list, _ := strings.Cut(name, ":")
		properties := strings.Split(list, ",")
		missing := func(w *regexp.Regexp) bool { return !slices.ContainsFunc(properties, w.MatchString) }
		return wantedDomain.MatchString(domain) &&
			(allowsOthers || len(wanted) == len(properties)) &&
			!slices.ContainsFunc(wanted, missing)
	}
}

func compileGlob(glob string) *regexp.Regexp {
	quoted := regexp.QuoteMeta(strings.ToValidUTF8(glob, "?"))
	return regexp.MustCompile("^" + strings.NewReplacer(`\*`, ".*", `\?`, ".").Replace(quoted) + "$")
}
