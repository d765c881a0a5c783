// Package minicluster assembles a cluster of real rmserver processes for a test that
// kills, pauses or disconnects them: one server on bbolt or two on etcd, and node agents.
// Its methods fail the test on any error, and everything ends with the test.
package minicluster

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/server"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/rig"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

// Lease is that of servers on etcd, unless a flag sets another. It is the shortest that they accept.
const Lease = 2 * time.Second

// Options describe a cluster. The zero value is one server on bbolt, with its embedded node.
type Options struct {
	// Server applies to each server, but its DataDir only to the first. Its Binary is ignored.
	Server rmtest.Options
	// Address is where the first server listens. The default is a free one.
	Address string
	// Etcd, if set, is the store of an active server and a standby. They and their
	// embedded nodes are named server1 and server2.
	Etcd *rig.Etcd
	// FailoverTimeout is that of [Cluster.Client].
	FailoverTimeout time.Duration
}

// Cluster is running servers and agents.
type Cluster struct {
	*Server // the first of Servers

	Servers []*Server
	Agents  []*Agent
	Etcd    *rig.Etcd
	// Client reaches every server directly.
	Client *client.Client
	// Dir is where jobs write the files that a test reads. They know it as $DIR.
	Dir string

	tb              testing.TB
	failoverTimeout time.Duration
}

// Agent is a node agent.
type Agent struct {
	*rmtest.Agent
	ToServers []*rig.Link // empty unless it is from [Cluster.AddLinkedAgent]
}

// Start returns a cluster whose servers are ready.
func Start(tb testing.TB, o Options) *Cluster {
	tb.Helper()
	c := &Cluster{Etcd: o.Etcd, Dir: tb.TempDir(), tb: tb, failoverTimeout: o.FailoverTimeout}
	if o.Server.Account != nil {
		c.Dir = rig.PublicDir(tb)
	}
	o.Server.Binary = rmtest.Build(tb)
	first := cmp.Or(o.Address, rig.FreeAddress(tb))
	if o.Etcd == nil {
		c.addServer(o.Server, first)
	} else {
		second := rig.FreeAddress(tb)
		c.addPeer(o.Server, first, second)
		o.Server.DataDir = tb.TempDir()
		c.check(os.WriteFile(filepath.Join(o.Server.DataDir, server.TokenFile), []byte(c.Servers[0].Token), 0o600))
		c.addPeer(o.Server, second, first)
	}
	c.Server = c.Servers[0]

	c.Client = c.newClient(c.Token)
	return c
}

// As returns the cluster as an ordinary user sees it: its Client, and so its methods, use a new token of theirs.
func (c *Cluster) As(user string) *Cluster {
	c.tb.Helper()
	theirs := *c
	theirs.Client = c.newClient(c.UserToken(user))
	return &theirs
}

func (c *Cluster) newClient(token string) *client.Client {
	c.tb.Helper()
	rm, err := client.New(client.Config{Endpoints: c.URLs(), Token: token, CAFile: c.CAFile, FailoverTimeout: c.failoverTimeout})
	c.check(err)
	return rm
}

func (c *Cluster) addServer(o rmtest.Options, address string, flags ...string) *Server {
	c.tb.Helper()
	o.Flags = slices.Concat([]string{"--listen", address}, flags, o.Flags)
	s := &Server{Server: rmtest.Start(c.tb, o), Address: address}
	c.Servers = append(c.Servers, s)
	return s
}

func (c *Cluster) addPeer(o rmtest.Options, address, peer string) {
	c.tb.Helper()
	name := fmt.Sprint("server", len(c.Servers)+1)
	toEtcd := rig.NewLink(c.tb, c.Etcd.Address)
	s := c.addServer(o, address,
		"--store", "etcd://"+toEtcd.Address, "--lease", Lease.String(), "--peer", "http://"+peer, "--node-name", name)
	s.Name, s.ToEtcd = name, toEtcd
}

// URLs returns those of all servers.
func (c *Cluster) URLs() (urls []string) {
	for _, s := range c.Servers {
		urls = append(urls, s.URL)
	}
	return urls
}

// NewLinks returns a new link to each server, and the URLs that lead through them.
func (c *Cluster) NewLinks() (links []*rig.Link, urls []string) {
	c.tb.Helper()
	for _, s := range c.Servers {
		link := rig.NewLink(c.tb, s.Address)
		links = append(links, link)
		urls = append(urls, "http://"+link.Address)
	}
	return links, urls
}

// AddAgent returns when the agent's node is RUNNING.
func (c *Cluster) AddAgent(name string, size api.Size) *Agent {
	c.tb.Helper()
	return c.addAgent(rmtest.Node{Name: name, Size: size, Endpoints: c.URLs()}, nil)
}

// AddAgentWith is [Cluster.AddAgent] for an agent with flags, an account or a data directory of its own.
func (c *Cluster) AddAgentWith(n rmtest.Node) *Agent {
	c.tb.Helper()
	n.Endpoints = c.URLs()
	return c.addAgent(n, nil)
}

// AddLinkedAgent is [Cluster.AddAgent] for an agent whose connections can be cut or stalled.
func (c *Cluster) AddLinkedAgent(name string, size api.Size) *Agent {
	c.tb.Helper()
	links, urls := c.NewLinks()
	return c.addAgent(rmtest.Node{Name: name, Size: size, Endpoints: urls}, links)
}

func (c *Cluster) addAgent(n rmtest.Node, links []*rig.Link) *Agent {
	c.tb.Helper()
	a := &Agent{Agent: c.AddNode(n), ToServers: links}
	a.Name = n.Name
	c.Agents = append(c.Agents, a)
	c.AwaitNode(n.Name, api.NodeRunning)
	return a
}

// AwaitNode returns when a node is in the state.
func (c *Cluster) AwaitNode(name string, state api.NodeState) {
	c.tb.Helper()
	rig.Eventually(c.tb, name+" is "+string(state), func() bool {
		nodes, err := c.Client.Nodes(c.tb.Context())
		c.check(err)
		return slices.ContainsFunc(nodes, func(n api.Node) bool { return n.ID == name && n.State == state })
	})
}

// AwaitActive returns when one server is active. The standby is nil on bbolt.
func (c *Cluster) AwaitActive() (active, standby *Server) {
	c.tb.Helper()
	var i int
	rig.Eventually(c.tb, "a server is active", func() bool {
		i = slices.IndexFunc(c.Servers, (*Server).IsActive)
		return i >= 0
	})
	if len(c.Servers) == 1 {
		return c.Servers[0], nil
	}
	return c.Servers[i], c.Servers[1-i]
}

func (c *Cluster) check(err error) {
	c.tb.Helper()
	if err != nil {
		c.tb.Fatal(err)
	}
}
