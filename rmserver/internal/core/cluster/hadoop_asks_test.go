package cluster_test

import (
	"strconv"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
)

// One heartbeat may be granted thousands of containers, and the loop does nothing else meanwhile.
func BenchmarkGrantsToAnAskWithManyPlaces(b *testing.B) {
	const grants = 200
	rows := rowsOf(50_000, func(i int, row *cluster.AskRow) { row.Place, row.Count = strconv.Itoa(i), grants })
	rows[0].Place, rows[1].Place = "", api.DefaultRack
	for b.Loop() {
		m := startHadoopAM(b)
		must(m.harness, cluster.RegisterNode("n2", api.NodeRegistration{
			Identity: "n2", Size: api.Size{MemoryMB: 64 * grants, VCores: grants}, Isolation: api.IsolationOn, Address: "b:1",
		}, forever))
		if reply, err := m.allocate(cluster.HadoopHeartbeat{Rows: rows}); err != nil || len(reply.Granted) != grants {
			b.Fatalf("%d containers were granted (%v)", len(reply.Granted), err)
		}
	}
}
