package rmtest

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/node"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/rig"
)

// Node describes a further node.
type Node struct {
	Name        string
	Size        api.Size // with the default of [Options.NodeSize]
	Rack, Label string
	// Endpoints are the URLs that its agent calls. The default is the server's own.
	Endpoints []string
	// DataDir is its data directory. The default is a new one.
	DataDir string
	// Flags are further ones for `rmserver node`.
	Flags []string
	// Account is as in [Options]. The agent then joins with a token of its own.
	Account *rig.Account
}

// Agent is a running `rmserver node`.
type Agent struct {
	DataDir, TokenFile string

	server *Server
	node   string

	daemon
}

// AddNode returns when the node has joined.
func (s *Server) AddNode(n Node) *Agent {
	s.tb.Helper()
	parent := parentDir(s.tb, n.Account)
	a := &Agent{server: s, node: n.Name, DataDir: cmp.Or(n.DataDir, filepath.Join(parent, "node")), TokenFile: s.TokenFile}
	if n.Account != nil {
		a.TokenFile = n.Account.WriteFile(filepath.Join(parent, "token"), s.createToken(api.Token{Node: n.Name}))
	}
	args := slices.Concat([]string{
		"node", "--server", cmp.Or(strings.Join(n.Endpoints, ","), s.URL), "--token-file", a.TokenFile, "--data-dir", a.DataDir,
		"--name", n.Name, "--rack", cmp.Or(n.Rack, api.DefaultRack), "--label", n.Label,
	}, nodeFlags("--", n.Size, n.Account), n.Flags)
	if s.CAFile != "" {
		own := filepath.Join(parent, "ca.pem") // the agent may be on another machine
		if err := os.Link(s.CAFile, own); err != nil {
			s.tb.Fatal(err)
		}
		args = append(args, "--ca-file", own)
	}
	launched := time.Now()
	a.daemon = launchDaemon(s.tb, n.Account, s.binary, a.DataDir, args)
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
func nodeFlags(prefix string, size api.Size, account *rig.Account) []string {
	flags := []string{
		prefix + "memory-mb", strconv.FormatInt(cmp.Or(size.MemoryMB, 8192), 10),
		prefix + "vcores", strconv.FormatInt(cmp.Or(size.VCores, 16), 10),
	}
	if account == nil {
		flags = append(flags, prefix+"container-user", node.SelfUser, prefix+"container-env", "PATH", "--no-isolation")
	}
	return flags
}
