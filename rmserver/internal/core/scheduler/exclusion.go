package scheduler

import (
	"fmt"
	"slices"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// A Hadoop ApplicationMaster (AM) can exclude nodes in two ways: by a blacklist, which holds for all its
// asks, and by making an ask strict. Unlike a preferred location, neither is relaxed with time.

// Places is a sorted list of the names of nodes, hosts and racks.
type Places []string

func (p Places) has(name string) bool {
	_, found := slices.BinarySearch(p, name)
	return found && name != ""
}

func (p Places) covers(n *Node) bool {
	return p.has(n.name) || p.has(n.spec.Host) || p.has(n.spec.Rack)
}

// String names the first few.
func (p Places) String() string {
	const shown = 3
	switch {
	case len(p) == 0:
		return "no place"
	case len(p) > shown:
		return fmt.Sprintf("%s and %d more", strings.Join(p[:shown], ", "), len(p)-shown)
	}
	return strings.Join(p, ", ")
}

// SetBlacklist keeps an application's further containers out of some places. It does not copy the list.
func (s *Scheduler) SetBlacklist(app *App, blacklist Places) {
	if slices.Equal(app.blacklist, blacklist) {
		return
	}
	app.edit(func() {
		app.blacklist = blacklist
		for _, ask := range app.asks {
			ask.dequeue()
			s.unreserveExcluded(ask)
		}
	})
	s.ams.stale = s.ams.stale || app.amWaits
}

func (s *Scheduler) unreserveExcluded(ask *Ask) {
	for _, n := range slices.Clone(ask.reservations) {
		if !ask.allows(n) {
			s.unreserve(n)
		}
	}
}

// exclusionKey is equal for two asks only if they exclude the same nodes.
type exclusionKey struct {
	blacklistOf *App
	strict      *Ask
}

func (a *Ask) exclusionKey() (key exclusionKey) {
	if len(a.app.blacklist) > 0 {
		key.blacklistOf = a.app
	}
	if a.spec.Strict {
		key.strict = a
	}
	return key
}

func (a *Ask) excludesAny() bool { return a.exclusionKey() != exclusionKey{} }

// allows reports whether the AM lets the ask's containers go to a node.
func (a *Ask) allows(n *Node) bool {
	return !a.excludesAny() || !a.app.blacklist.covers(n) && (!a.spec.Strict || a.spec.Only.covers(n))
}

// excludesFreeNode reports whether a node that the ask excludes could take it now.
func (a *Ask) excludesFreeNode() bool {
	if !a.excludesAny() {
		return false
	}
	excluded := func(n *Node) bool { return !a.allows(n) }
	return a.share.partition.index.find(&nodeQuery{free: a.need(), features: a.app.needs, accept: excluded}) != nil
}

var nodesExcluded = verdict{reason: api.ReasonNodesExcluded}

func (f Finding) explainExclusion() string {
	var rules []string
	if f.ask.spec.Strict {
		rules = append(rules, fmt.Sprintf("insists on %v", f.ask.spec.Only))
	}
	if blacklist := f.ask.app.blacklist; len(blacklist) > 0 {
		rules = append(rules, fmt.Sprintf("has blacklisted %v", blacklist))
	}
	others := "That leaves no node with that much free."
	if f.v.permanent {
		others = "That leaves no node that could take it; the ApplicationMaster's log may say why it does so."
	}
	return fmt.Sprintf("The application asks for %v, but its ApplicationMaster %s. %s", f.ask.spec.Size, strings.Join(rules, " and "), others)
}
