package scheduler

import (
	"slices"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// level is how far from the places that it names an ask will go.
type level int

const (
	anywhere level = iota
	onRack
	onNode
)

// locality is how far an ask has come in its delay.
type locality struct {
	places               string // the names, as one comparable value
	level                level
	since, rackAt, anyAt int64
}

// startDelay starts, or restarts, the time in which an ask holds out.
func (s *Scheduler) startDelay(now int64, ask *Ask) {
	named := ask.spec.Locality
	if len(named.Nodes)+len(named.Racks) == 0 {
		return
	}
	ask.places, ask.since = strings.Join(named.Nodes, ",")+" "+strings.Join(named.Racks, ","), now
	s.timeDelay(ask)
	s.relax(now, ask)
}

// retime applies new settings to the delays that are running, at the next pass.
func (s *Scheduler) retime(app *App) {
	for _, ask := range app.asks {
		if ask.level != anywhere {
			s.timeDelay(ask)
			s.delays.Set(ask, ask.since)
		}
	}
}

// timeDelay works out when an ask takes a rack, and when any node.
//
// Hadoop counts missed offers, of which every node makes one a round, and never
// waits for more than a round. Here passes follow events and an idle cluster makes
// no offers, so the count becomes the time that it would have taken.
func (s *Scheduler) timeDelay(ask *Ask) {
	named, conf := ask.spec.Locality, s.conf.Locality
	locations := len(named.Nodes) + len(named.Racks)
	nodes := float64(max(len(ask.share.partition.index.nodes), 1))
	after := func(offers float64) int64 {
		if conf.NodeDelay < 0 {
			return ask.since
		}
		return ask.since + roundUp(float64(conf.Round.Milliseconds())*min(offers/nodes, 1))
	}
	if ask.rackAt = ask.since; len(named.Nodes) > 0 {
		ask.rackAt = after(float64(conf.NodeDelay))
	}
	if conf.RackDelay >= 0 {
		ask.anyAt = after(float64(conf.NodeDelay + conf.RackDelay))
	} else {
		ask.anyAt = max(ask.rackAt, after(float64(ask.count)*min(float64(locations)/nodes, 1)))
	}
}

// relax moves an ask to the level that it has reached by now.
func (s *Scheduler) relax(now int64, ask *Ask) {
	listed := ask.open.class != nil || ask.held.class != nil
	ask.unlist()
	switch {
	case now < ask.rackAt:
		ask.level = onNode
		s.delays.Set(ask, ask.rackAt)
	case now < ask.anyAt:
		ask.level = onRack
		s.delays.Set(ask, ask.anyAt)
	default:
		ask.level = anywhere
		s.delays.Remove(ask)
	}
	if listed {
		ask.list()
	}
}

// placedOn restarts the delay after a placement that shows holding out to be worthwhile.
func (s *Scheduler) placedOn(now int64, ask *Ask, n *Node) {
	if ask.count == 0 || ask.places == "" {
		return
	}
	if near := s.nearness(ask, n); near == onNode || near == onRack && s.conf.Locality.FullReset {
		s.startDelay(now, ask)
	}
}

func (s *Scheduler) nearness(ask *Ask, n *Node) level {
	switch {
	case slices.Contains(ask.spec.Locality.Nodes, n.name):
		return onNode
	case slices.Contains(s.racks(ask), n.spec.Rack):
		return onRack
	}
	return anywhere
}

// racks returns those that the ask names, and those of the nodes that it names
// and could use.
func (s *Scheduler) racks(ask *Ask) []string {
	racks := slices.Clone(ask.spec.Locality.Racks)
	for _, name := range ask.spec.Locality.Nodes {
		if n := s.nodes[name]; n != nil && n.partition == ask.share.partition && !slices.Contains(racks, n.spec.Rack) {
			racks = append(racks, n.spec.Rack)
		}
	}
	return racks
}

// nearestNode returns the open node with room for need that is nearest to the
// ask's places, within the level that the ask has reached, or nil.
func (s *Scheduler) nearestNode(ask *Ask, need api.Size) *Node {
	p := ask.share.partition
	if ask.places == "" {
		return p.index.find(need, need)
	}
	var best *Node
	consider := func(n *Node) {
		if n != nil && n.partition == p && p.index.open(n) && fits(need, n.free()) &&
			(best == nil || n.free().MemoryMB > best.free().MemoryMB) {
			best = n
		}
	}
	for _, name := range ask.spec.Locality.Nodes {
		consider(s.nodes[name])
	}
	if best != nil || ask.level == onNode {
		return best
	}
	for _, rack := range s.racks(ask) {
		for _, n := range p.racks[rack] {
			consider(n)
		}
	}
	if best != nil || ask.level == onRack {
		return best
	}
	return p.index.find(need, need)
}
