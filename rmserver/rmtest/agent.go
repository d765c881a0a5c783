package rmtest

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/node"
)

// Node describes a further node.
type Node struct {
	Name        string
	Size        api.Size // with the default of [Options.NodeSize]
	Rack, Label string
	// Endpoints are the URLs that its agent calls. The default is the server's own.
	Endpoints []string
}

// Agent is a running `rmserver node`.
type Agent struct {
	server *Server
	node   string

	daemon
}

// AddNode returns when the node has joined.
func (s *Server) AddNode(n Node) *Agent {
	s.tb.Helper()
	dir := filepath.Join(s.tb.TempDir(), "node")
	args := append([]string{
		"node", "--server", cmp.Or(strings.Join(n.Endpoints, ","), s.URL), "--token-file", s.TokenFile, "--data-dir", dir,
		"--name", n.Name, "--rack", cmp.Or(n.Rack, api.DefaultRack), "--label", n.Label,
	}, nodeFlags("--", n.Size)...)
	launched := time.Now()
	a := &Agent{server: s, node: n.Name, daemon: launchDaemon(s.tb, s.binary, dir, args)}
	a.awaitJoined(launched)
	return a
}

// Restart stops the agent if it runs, and starts it on the same data. If the
// server runs, it returns when the node has joined.
func (a *Agent) Restart() {
	a.tb.Helper()
	a.Stop()
	launched := time.Now()
	a.relaunch()
	a.awaitJoined(launched)
}

func (a *Agent) awaitJoined(since time.Time) {
	a.tb.Helper()
	a.awaitReady(func() bool {
		if !a.server.running() {
			return true
		}
		nodes, _ := a.server.Client.Nodes(a.tb.Context())
		return slices.ContainsFunc(nodes, func(n api.Node) bool {
			return n.ID == a.node && n.State != api.NodeLost && n.LastHealthUpdate > since.UnixMilli()
		})
	})
}

// nodeFlags suit both commands: serve has the flags of node, after the prefix "--node-".
func nodeFlags(prefix string, size api.Size) []string {
	return []string{
		prefix + "container-user", node.SelfUser, prefix + "container-env", "PATH",
		prefix + "memory-mb", strconv.FormatInt(cmp.Or(size.MemoryMB, 8192), 10),
		prefix + "vcores", strconv.FormatInt(cmp.Or(size.VCores, 16), 10),
	}
}
