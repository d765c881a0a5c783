package httpapi_test

import (
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

func TestTotalsIncludeWhatADrainingNodeStillHolds(t *testing.T) {
	const held, total = 3 * 1536, 3*1536 + 1000
	s := start(t, rmtest.Options{NoNode: true})
	s.registerNode("busy", 5000)
	s.registerNode("small", 1000)
	id := s.submit(forever, memory(1500), instances(3))
	must(s.Client.SetNodeState(t.Context(), "busy", api.NodeDraining))(t)

	s.get("/metrics").has("clusterMetrics.totalMB", total, "clusterMetrics.allocatedMB", held, "clusterMetrics.availableMB", 1000)
	s.get("//jmx?qry="+beans+"ClusterMetrics").has("beans.0.CapabilityMB", total)
	contains(t, s.get("//metrics").body, `rmserver_queue_memory_bytes{kind="maximum",partition="",queue="root"} 5.880414208e+09`)
	for _, path := range []string{"root", "root.default"} {
		q := s.queue(path)
		equal(t, path, []int64{q.Used.MemoryMB, q.Guaranteed.MemoryMB, q.Maximum.MemoryMB, q.Headroom.MemoryMB}, []int64{held, total, total, 1000})
		equal(t, path+" in percent", []int{int(q.AbsoluteUsedCapacity), int(q.UsedCapacity), int(q.AbsoluteCapacity)}, []int{82, 82, 100})
	}
	equal(t, "the application's percentage", int(decode[float64](s.get("/apps/"+id), "app.clusterUsagePercentage")), 82)
}
