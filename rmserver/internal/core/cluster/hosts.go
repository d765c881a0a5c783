package cluster

import (
	"maps"
	"slices"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/scheduler"
)

// Hadoop's ApplicationMasters know a node by the host in its address. Several nodes may have the same.

// hosts indexes the nodes that are in service. The zero value is empty.
type hosts struct {
	nodes  map[string][]string // the names of each host's nodes, sorted
	byNode map[string]string
}

// host returns "" for a node without an address.
func (n *node) host() string {
	host := n.Address[:max(strings.LastIndexByte(n.Address, ':'), 0)]
	return strings.Trim(host, "[]")
}

// update must follow every change to a node's address or state.
func (h *hosts) update(n *node) {
	if host, listed := h.byNode[n.Name]; listed {
		delete(h.byNode, n.Name)
		h.nodes[host] = slices.DeleteFunc(h.nodes[host], func(name string) bool { return name == n.Name })
		if len(h.nodes[host]) == 0 {
			delete(h.nodes, host)
		}
	}
	host := n.host()
	if host == "" || n.state() != api.NodeRunning {
		return
	}
	if h.nodes == nil {
		h.nodes, h.byNode = map[string][]string{}, map[string]string{}
	}
	i, _ := slices.BinarySearch(h.nodes[host], n.Name)
	h.nodes[host], h.byNode[n.Name] = slices.Insert(h.nodes[host], i, n.Name), host
}

// places returns the names that stand for a node in an ask: its own, its host's and its rack's.
func (n *node) places() []string {
	if host := n.host(); host != "" && host != n.Name {
		return []string{n.Name, host, n.Rack}
	}
	return []string{n.Name, n.Rack}
}

// setPlaces says where an ask wants its containers. It does not prefer a host without a node,
// such as one that only stores the input, since there is no point in waiting for that.
func (c *Cluster) setPlaces(spec *scheduler.AskSpec, ask *record.HadoopAsk) {
	places, preferred := slices.Sorted(maps.Keys(ask.Places)), &spec.Locality
	if ask.Strict {
		spec.Strict, spec.Only = true, places
	}
	for _, name := range places {
		switch {
		case strings.HasPrefix(name, "/"):
			preferred.Racks = append(preferred.Racks, name)
		case c.hosts.nodes[name] != nil:
			preferred.Nodes = append(preferred.Nodes, c.hosts.nodes[name]...)
		case c.nodes[name] != nil:
			preferred.Nodes = append(preferred.Nodes, name)
		}
	}
}
