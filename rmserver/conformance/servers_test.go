//go:build all

package conformance

import (
	"context"
	"fmt"
	"maps"
	"os"
	"testing"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/hadoop"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

// Both kinds of shared server have one node of this size, and these settings.
var (
	sharedNode = api.Size{MemoryMB: 8192, VCores: 32}
	sharedSite = map[string]string{
		"yarn.cluster.max-application-priority":    "10",
		"yarn.scheduler.minimum-allocation-mb":     "128",
		"yarn.scheduler.maximum-allocation-mb":     "8192",
		"yarn.scheduler.maximum-allocation-vcores": "4",
	}
	sharedQueues = schedulerKeys(map[string]string{
		"resource-calculator":         "org.apache.hadoop.yarn.util.resource.DominantResourceCalculator",
		"maximum-am-resource-percent": "1",
		"root.queues":                 "default,other",
		"root.default.capacity":       "50",
		"root.other.capacity":         "50",
	})
)

var sharedHadoops = map[string]*hadoop.Cluster{}

func TestMain(m *testing.M) {
	// Hadoop writes deadlines in its own zone, and rmserver in UTC.
	_ = os.Setenv("TZ", "UTC")
	code := m.Run()
	for _, cluster := range sharedHadoops {
		if err := cluster.Stop(); err != nil {
			fmt.Fprintln(os.Stderr, err)
			code = 1
		}
	}
	os.Exit(code)
}

// sharedHadoop returns a release that is started once for all tests, which therefore
// do not run in parallel. Each ends its applications and undoes its settings.
func sharedHadoop(t *testing.T, version string) *hadoop.Cluster {
	t.Helper()
	if sharedHadoops[version] == nil {
		// Otherwise, for its first ten seconds, it would accept containers that are too large for its node.
		site := map[string]string{"yarn.resourcemanager.work-preserving-recovery.scheduling-wait-ms": "0"}
		maps.Copy(site, sharedSite)
		sharedHadoops[version] = result(hadoop.Start(t.Context(), hadoop.Options{
			Version: version, YarnSite: site, Scheduler: sharedQueues,
			NodeMemoryMB: int(sharedNode.MemoryMB), NodeVCores: int(sharedNode.VCores),
		}))(t)
	}
	return sharedHadoops[version]
}

// sharedRmserver returns a server that is set up as [sharedHadoop] is, and likewise
// trusts user.name. It starts so fast that each test has its own.
func sharedRmserver(t *testing.T) *rmtest.Server {
	t.Helper()
	s := rmtest.Start(t, rmtest.Options{SimpleAuth: true, NodeSize: sharedNode})
	configure(t, s.Client, sharedSite, sharedQueues)
	return s
}

func schedulerKeys(short map[string]string) map[string]string {
	keys := map[string]string{}
	for key, value := range short {
		keys[api.ConfPrefix+key] = value
	}
	return keys
}

// configure sets keys, by their full names, in one request.
func configure(t *testing.T, c *client.Client, keys ...map[string]string) {
	t.Helper()
	all := api.Entries{}
	for _, some := range keys {
		maps.Copy(all, some)
	}
	check(t, c.UpdateConf(context.WithoutCancel(t.Context()), api.ConfUpdate{Global: all}, 0))
}

func clientOf(t *testing.T, url, user string) *client.Client {
	t.Helper()
	return result(client.New(client.Config{Endpoints: []string{url}, User: user}))(t)
}

// result is called as result(f())(t), and ends the test if f failed.
func result[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		check(t, err)
		return value
	}
}

// waitTimeout is long enough that only a hang reaches it, even on a busy machine.
const waitTimeout = 3 * time.Minute
