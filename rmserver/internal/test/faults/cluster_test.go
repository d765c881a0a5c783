//go:build all

package faults

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/node"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/rig"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

const (
	token = "the-token-of-this-test"
	// lease is the shortest there is.
	lease = 2 * time.Second
)

// cluster is rmserver's processes. Those that it starts reach each other through links.
type cluster struct {
	tb     testing.TB
	binary string
	dir    string // where jobs leave their traces; $DIR to them

	etcd    *rig.Etcd // nil for bbolt
	servers []*server
	agents  []*agent
	// rm reaches the servers directly.
	rm *client.Client
}

type server struct {
	*rig.Process
	address, dataDir string
	toEtcd           *rig.Link
}

func (s *server) url() string { return "http://" + s.address }

type agent struct {
	*rig.Process
	toServers []*rig.Link
}

// newCluster chooses the addresses of one server for bbolt, or starts etcd and chooses two.
func newCluster(tb testing.TB, store string) *cluster {
	tb.Helper()
	c := &cluster{tb: tb, binary: rmtest.Build(tb), dir: tb.TempDir()}
	count := 1
	if store == "etcd" {
		c.etcd, count = rig.StartEtcd(tb), 2
	}
	for range count {
		s := &server{address: rig.FreeAddress(tb), dataDir: c.nodeDirectory("node")}
		check(tb, os.WriteFile(filepath.Join(s.dataDir, "token"), []byte(token), 0o600))
		c.servers = append(c.servers, s)
	}
	c.connect()
	return c
}

func (c *cluster) connect() {
	var err error
	c.rm, err = client.New(client.Config{Endpoints: c.urls(), Token: token, FailoverTimeout: 2 * time.Minute})
	check(c.tb, err)
}

// nodeDirectory returns a new directory. The containers of a node at sub within it end with the test.
func (c *cluster) nodeDirectory(sub string) string {
	dir := c.tb.TempDir()
	c.tb.Cleanup(func() { check(c.tb, node.KillAll(filepath.Join(dir, sub))) })
	return dir
}

func (c *cluster) urls() (urls []string) {
	for _, s := range c.servers {
		urls = append(urls, s.url())
	}
	return urls
}

func (c *cluster) tokenFile() string { return filepath.Join(c.servers[0].dataDir, "token") }

// serve starts the servers, and returns when they are ready.
func (c *cluster) serve(flags ...string) *cluster {
	c.tb.Helper()
	for i, s := range c.servers {
		args := []string{c.binary, "serve", "--listen", s.address, "--data-dir", s.dataDir, "--grace=1s", fmt.Sprint("--node-name=server", i+1)}
		if c.etcd != nil {
			s.toEtcd = rig.NewLink(c.tb, c.etcd.Address)
			args = append(args, "--store", "etcd://"+s.toEtcd.Address, "--lease", lease.String(), "--peer", c.servers[1-i].url())
		}
		_ = os.Remove(filepath.Join(s.dataDir, "endpoint"))
		s.Process = rig.Start(c.tb, fmt.Sprint("server ", i+1), append(args, flags...)...)
	}
	for _, s := range c.servers {
		rig.Eventually(c.tb, s.Name+" is ready", func() bool {
			if _, exited := s.Exited(); exited {
				c.tb.Fatalf("%s did not start", s.Name)
			}
			_, err := os.Stat(filepath.Join(s.dataDir, "endpoint"))
			return err == nil
		})
	}
	return c
}

// links returns a way of its own to each server, and their addresses as --server takes them.
func (c *cluster) links() (links []*rig.Link, endpoints string) {
	var urls []string
	for _, s := range c.servers {
		link := rig.NewLink(c.tb, s.address)
		links, urls = append(links, link), append(urls, "http://"+link.Address)
	}
	return links, strings.Join(urls, ",")
}

func (c *cluster) addAgents(count int) *cluster {
	c.tb.Helper()
	for i := range count {
		links, endpoints := c.links()
		name := fmt.Sprint("agent", i+1)
		c.agents = append(c.agents, &agent{toServers: links, Process: rig.Start(c.tb, name, c.binary, "node",
			"--server", endpoints, "--token-file", c.tokenFile(), "--data-dir", c.nodeDirectory(""), "--name", name, "--memory-mb=2048", "--vcores=3")})
	}
	c.awaitNodes(count)
	return c
}

func (c *cluster) awaitNodes(count int) {
	c.tb.Helper()
	rig.Eventually(c.tb, "the nodes have joined", func() bool {
		nodes, err := c.rm.Nodes(c.tb.Context())
		check(c.tb, err)
		return len(slices.DeleteFunc(nodes, func(n api.Node) bool { return n.State != api.NodeRunning })) == count
	})
}

// get asks one server, and follows no redirect. The status is 0 if there is no answer.
func get(url string) (status int, header http.Header, body string) {
	req, _ := http.NewRequest(http.MethodGet, url, nil)
	req.Header.Set("Authorization", "Bearer "+token)
	direct := http.Client{Timeout: 5 * time.Second, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	reply, err := direct.Do(req)
	if err != nil {
		return 0, nil, ""
	}
	defer reply.Body.Close()
	text, _ := io.ReadAll(reply.Body)
	return reply.StatusCode, reply.Header, string(text)
}

func (s *server) answers(status int) bool {
	got, _, _ := get(s.url() + "/isActive")
	return got == status
}

// roles waits until one server is active. The standby is nil for bbolt.
func (c *cluster) roles() (active, standby *server) {
	c.tb.Helper()
	var i int
	rig.Eventually(c.tb, "a server is active", func() bool {
		i = slices.IndexFunc(c.servers, func(s *server) bool { return s.answers(http.StatusOK) })
		return i >= 0
	})
	if len(c.servers) == 1 {
		return c.servers[0], nil
	}
	return c.servers[i], c.servers[1-i]
}

// rmserver runs a command of the CLI to its end.
func (c *cluster) rmserver(args ...string) (code int, output string) {
	c.tb.Helper()
	p := rig.Start(c.tb, "rmserver "+args[0], append([]string{c.binary}, args...)...)
	return p.Wait(), p.Output()
}

func submission(id, command, dir string) api.Submission {
	return api.Submission{
		ID: id, Size: api.Size{MemoryMB: 128, VCores: 1},
		Launch: api.Launch{Commands: api.Commands{Command: command}, Environment: api.Entries{"DIR": dir}},
	}
}

func (c *cluster) submit(command string) string {
	c.tb.Helper()
	fresh, err := c.rm.NewApplication(c.tb.Context())
	check(c.tb, err)
	check(c.tb, c.rm.Submit(c.tb.Context(), submission(fresh.ID, command, c.dir)))
	return fresh.ID
}

func (c *cluster) app(id string) api.App {
	c.tb.Helper()
	app, err := c.rm.App(c.tb.Context(), id)
	check(c.tb, err)
	return app
}

func (c *cluster) reaches(id string, done func(api.App) bool) (app api.App) {
	c.tb.Helper()
	rig.Eventually(c.tb, id+" moves on", func() bool { app = c.app(id); return done(app) })
	return app
}

func running(app api.App) bool { return app.State == api.AppRunning }

func ended(app api.App) bool { return app.State.Ended() }

// trace begins a command, and has it note its container and its process.
const trace = `echo "$CONTAINER_ID $$" >>"$DIR/runs"; `

// untilReleased is a command that ends when [cluster.release] is called.
const untilReleased = trace + `n=0; until [ -e "$DIR/go" ] || [ $((n += 1)) -gt 3000 ]; do sleep 0.1; done`

func (c *cluster) release() { check(c.tb, os.WriteFile(filepath.Join(c.dir, "go"), nil, 0o600)) }

// runs returns the ids of the processes that each container has had.
func (c *cluster) runs() map[string][]string {
	text, _ := os.ReadFile(filepath.Join(c.dir, "runs"))
	runs := map[string][]string{}
	for line := range strings.Lines(string(text)) {
		container, pid, _ := strings.Cut(strings.TrimSpace(line), " ")
		runs[container] = append(runs[container], pid)
	}
	return runs
}
