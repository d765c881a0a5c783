package minicluster

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/rig"
)

const awaitFunction = `await() { until [ -e "$DIR/$1" ]; do sleep 0.05; done; }; `

// Job returns a small submission without an id. The command finds dir in $DIR, and can
// wait for a file there with the shell function `await NAME`. See [Cluster.Touch].
func Job(dir, command string) api.Submission {
	return api.Submission{
		Size: api.Size{MemoryMB: 128, VCores: 1},
		Launch: api.Launch{
			Commands:    api.Commands{Command: awaitFunction + command},
			Environment: api.Entries{"DIR": dir},
		},
	}
}

// NewJob returns a [Job] for this cluster, with a new id.
func (c *Cluster) NewJob(command string) api.Submission {
	c.tb.Helper()
	fresh, err := c.Client.NewApplication(c.tb.Context())
	c.check(err)
	job := Job(c.Dir, command)
	job.ID = fresh.ID
	return job
}

// Submit submits a new [Job] after the edits, and returns its id.
func (c *Cluster) Submit(command string, edits ...func(*api.Submission)) string {
	c.tb.Helper()
	job := c.NewJob(command)
	for _, edit := range edits {
		edit(&job)
	}
	c.check(c.Client.Submit(c.tb.Context(), job))
	return job.ID
}

// App returns an application's report.
func (c *Cluster) App(id string) api.App {
	c.tb.Helper()
	app, err := c.Client.App(c.tb.Context(), id)
	c.check(err)
	return app
}

// AwaitRunning returns when an application is RUNNING.
func (c *Cluster) AwaitRunning(id string) {
	c.tb.Helper()
	rig.Eventually(c.tb, id+" runs", func() bool { return c.App(id).State == api.AppRunning })
}

// AwaitEnd returns an application's report once it has ended.
func (c *Cluster) AwaitEnd(id string) (app api.App) {
	c.tb.Helper()
	rig.Eventually(c.tb, id+" ends", func() bool {
		app = c.App(id)
		return app.State.Ended()
	})
	return app
}

// Containers returns those of every attempt of an application, oldest first.
func (c *Cluster) Containers(id string) (all []api.Container) {
	c.tb.Helper()
	attempts, err := c.Client.Attempts(c.tb.Context(), id)
	c.check(err)
	for _, attempt := range attempts {
		containers, err := c.Client.Containers(c.tb.Context(), id, attempt.ID)
		c.check(err)
		all = append(all, containers...)
	}
	return all
}

// Log returns a container's log from its start, as far as one request gives it.
func (c *Cluster) Log(containerID, name string) string {
	c.tb.Helper()
	chunk, err := c.Client.Log(c.tb.Context(), containerID, name, 0, 0)
	c.check(err)
	return string(chunk.Data)
}

// Touch creates a file in Dir.
func (c *Cluster) Touch(name string) {
	c.tb.Helper()
	c.check(os.WriteFile(filepath.Join(c.Dir, name), nil, 0o600))
}

// Lines returns the complete lines that jobs have written to a file in Dir, which need not exist.
func (c *Cluster) Lines(name string) []string {
	text, _ := os.ReadFile(filepath.Join(c.Dir, name))
	lines := strings.Split(string(text), "\n")
	return lines[:len(lines)-1]
}

// AwaitLines returns [Cluster.Lines] once there are at least n.
func (c *Cluster) AwaitLines(name string, n int) (lines []string) {
	c.tb.Helper()
	rig.Eventually(c.tb, fmt.Sprintf("%s has %d lines", name, n), func() bool {
		lines = c.Lines(name)
		return len(lines) >= n
	})
	return lines
}
