package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

var nodesSize = api.Size{MemoryMB: 64, VCores: 1}

// nodesCluster is a server and agents that are all real processes.
type nodesCluster struct{ *served }

func nodesStart(t *testing.T, o rmtest.Options) *nodesCluster {
	t.Helper()
	o.NoNode = true
	return &nodesCluster{startServed(t, o)}
}

func (c *nodesCluster) join(name string, vcores int64) *rmtest.Agent {
	c.t.Helper()
	agent := c.AddNode(rmtest.Node{Name: name, Size: api.Size{MemoryMB: 4096, VCores: vcores}})
	c.awaitNode(name, api.NodeRunning)
	return agent
}

func (c *nodesCluster) awaitNode(name string, state api.NodeState) {
	c.t.Helper()
	c.eventually(name+" is "+string(state), func() bool {
		nodes, err := c.Client.Nodes(c.t.Context())
		c.must(err)
		return slices.ContainsFunc(nodes, func(n api.Node) bool { return n.ID == name && n.State == state })
	})
}

// launch gives the command the directory of traces as $S, and a function `await`
// that waits for a file there.
func (c *nodesCluster) launch(command string) api.Launch {
	return api.Launch{
		Commands:    api.Commands{Command: `await() { until [ -e "$S/$1" ]; do sleep 0.05; done; }; ` + command},
		Environment: api.Entries{"S": c.dir},
	}
}

func (c *nodesCluster) submit(s api.Submission, command string) string {
	c.t.Helper()
	fresh, err := c.Client.NewApplication(c.t.Context())
	c.must(err)
	if s.ID, s.Launch = fresh.ID, c.launch(command); s.Size == (api.Size{}) {
		s.Size = nodesSize
	}
	c.must(c.Client.Submit(c.t.Context(), s))
	return s.ID
}

func (c *nodesCluster) endsAs(id string, reason api.EndReason) api.App {
	c.t.Helper()
	app := c.ended(id)
	if app.EndReason != reason {
		c.t.Fatalf("%s ended as %s (%s), want %s", id, app.EndReason, app.Diagnostics, reason)
	}
	return app
}

// containers returns those of every attempt, oldest first.
func (c *nodesCluster) containers(id string) (all []api.Container) {
	c.t.Helper()
	attempts, err := c.Client.Attempts(c.t.Context(), id)
	c.must(err)
	for _, attempt := range attempts {
		containers, err := c.Client.Containers(c.t.Context(), id, attempt.ID)
		c.must(err)
		all = append(all, containers...)
	}
	return all
}

func (c *nodesCluster) log(containerID, name string) string {
	c.t.Helper()
	chunk, err := c.Client.Log(c.t.Context(), containerID, name, 0, 0)
	c.must(err)
	return string(chunk.Data)
}

func (c *nodesCluster) touch(name string) {
	c.t.Helper()
	c.must(os.WriteFile(filepath.Join(c.dir, name), nil, 0o600))
}

// lines waits for a file of traces to have at least n lines, and returns them all.
func (c *nodesCluster) lines(name string, n int) (lines []string) {
	c.t.Helper()
	c.eventually(name+" has "+strconv.Itoa(n)+" lines", func() bool {
		data, _ := os.ReadFile(filepath.Join(c.dir, name))
		lines = strings.Split(string(data), "\n")
		lines = lines[:len(lines)-1]
		return len(lines) >= n
	})
	return lines
}

func nodesAlive(pid string) bool {
	n, _ := strconv.Atoi(pid)
	return n > 0 && syscall.Kill(n, 0) == nil
}

// nodesLifetime is a deadline d from now.
func nodesLifetime(d time.Duration) api.TimeoutSetting {
	return api.TimeoutSetting{Type: api.Lifetime, ExpiryTime: api.FormatInstant(time.Now().Add(d))}
}
