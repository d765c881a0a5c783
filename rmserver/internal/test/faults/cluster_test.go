//go:build all

package faults

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/minicluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/rig"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

// startCluster starts one server on bbolt if etcd is nil, and otherwise two on etcd.
func startCluster(t *testing.T, etcd *rig.Etcd, o rmtest.Options) *minicluster.Cluster {
	t.Helper()
	return minicluster.Start(t, minicluster.Options{Server: o, Etcd: etcd, FailoverTimeout: failoverTimeout})
}

// failoverTimeout lets a client outlast any fault.
const failoverTimeout = 2 * time.Minute

func addAgents(c *minicluster.Cluster, count int) {
	for i := range count {
		c.AddLinkedAgent(fmt.Sprint("agent", i+1), api.Size{MemoryMB: 2048, VCores: 3})
	}
}

// Parts of the jobs' commands.
const (
	// recordRun begins a command, and has it record its container and its process for [recordedRuns].
	recordRun = `echo "$CONTAINER_ID $$" >>"$DIR/runs"; `
	// awaitRelease waits for [release], for five minutes at most.
	awaitRelease = `n=0; until [ -e "$DIR/go" ] || [ $((n += 1)) -gt 3000 ]; do sleep 0.1; done`
)

func release(c *minicluster.Cluster) { c.Touch("go") }

// recordedRuns returns the ids of the processes that each container has had.
func recordedRuns(c *minicluster.Cluster) map[string][]string {
	runs := map[string][]string{}
	for _, line := range c.Lines("runs") {
		container, pid, _ := strings.Cut(line, " ")
		runs[container] = append(runs[container], pid)
	}
	return runs
}
