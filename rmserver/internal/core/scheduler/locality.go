package scheduler

import (
	"slices"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/resource"
)

// localityLevel is how close a node is to the locations that an ask names. An ask
// starts by accepting only the closest level, and relaxes with time.
type localityLevel int

const (
	offSwitch localityLevel = iota // any node
	rackLocal
	nodeLocal
)

// locality is the state of an ask's delay scheduling.
type locality struct {
	locations string        // the named nodes and racks, as one comparable value
	level     localityLevel // the lowest that it accepts now
	holdsOut  bool          // it counts against [MaxHoldingOut]

	delayStart, rackLocalAt, offSwitchAt int64
}

// startDelay starts, or restarts, the time in which an ask waits for its locations.
func (s *Scheduler) startDelay(now int64, ask *Ask) {
	named := ask.spec.Locality
	if len(named.Nodes)+len(named.Racks) == 0 {
		return
	}
	mayHoldOut := s.mayHoldOut(ask)
	if mayHoldOut || !ask.spec.Master {
		ask.locations = strings.Join(named.Nodes, ",") + " " + strings.Join(named.Racks, ",")
	}
	if mayHoldOut {
		ask.delayStart = now
		s.computeDelay(ask)
		s.relaxLocality(now, ask)
	}
}

// decidingLocations returns the ask's locations if they can decide whether it is placed, and not only where.
// For an AM they always can, because the room that it leaves for workers depends on its node.
func (a *Ask) decidingLocations() string {
	if a.level == offSwitch && !a.spec.Master {
		return ""
	}
	return a.locations
}

// recomputeDelays applies new settings to the delays that are running. They take effect at the next pass.
func (s *Scheduler) recomputeDelays(app *App) {
	for _, ask := range app.asks {
		if ask.level != offSwitch {
			s.computeDelay(ask)
			s.localityDelays.Set(ask, ask.delayStart)
		}
	}
}

// computeDelay works out when an ask accepts a node of the same rack, and when any node.
//
// Hadoop counts missed scheduling opportunities. Each node gives one in a round of
// heartbeats, and no ask waits for more than a round. Here passes follow events and an
// idle cluster has none, so the count is converted to the time that it would have taken.
func (s *Scheduler) computeDelay(ask *Ask) {
	named, conf := ask.spec.Locality, s.conf.Locality
	locations := len(named.Nodes) + len(named.Racks)
	nodes := float64(max(len(ask.share.partition.index.nodes), 1))
	after := func(opportunities float64) int64 {
		if conf.NodeDelay < 0 {
			return ask.delayStart
		}
		return ask.delayStart + resource.Ceil(float64(conf.Round.Milliseconds())*min(opportunities/nodes, 1))
	}
	ask.rackLocalAt = ask.delayStart
	if len(named.Nodes) > 0 {
		ask.rackLocalAt = after(float64(conf.NodeDelay))
	}
	if conf.RackDelay >= 0 {
		ask.offSwitchAt = after(float64(conf.NodeDelay + conf.RackDelay))
	} else {
		ask.offSwitchAt = max(ask.rackLocalAt, after(float64(ask.count)*min(float64(locations)/nodes, 1)))
	}
}

// relaxLocality moves an ask to the level that it has reached by now.
func (s *Scheduler) relaxLocality(now int64, ask *Ask) {
	queued := ask.unreserved.class != nil || ask.reserved.class != nil
	ask.dequeue()
	switch {
	case now < ask.rackLocalAt:
		ask.level = nodeLocal
		s.localityDelays.Set(ask, ask.rackLocalAt)
	case now < ask.offSwitchAt:
		ask.level = rackLocal
		s.localityDelays.Set(ask, ask.offSwitchAt)
	default:
		ask.level = offSwitch
		s.localityDelays.Remove(ask)
	}
	s.setHoldsOut(ask, ask.decidingLocations() != "")
	if queued {
		ask.enqueue()
	}
}

// restartDelayIfLocal follows a placement on n. A local one shows that waiting is worthwhile.
func (s *Scheduler) restartDelayIfLocal(now int64, ask *Ask, n *Node) {
	if ask.count == 0 || ask.locations == "" {
		return
	}
	if level := s.localityOf(ask, n); level == nodeLocal || level == rackLocal && s.conf.Locality.FullReset {
		s.startDelay(now, ask)
	}
}

func (s *Scheduler) localityOf(ask *Ask, n *Node) localityLevel {
	switch {
	case slices.Contains(ask.spec.Locality.Nodes, n.name):
		return nodeLocal
	case slices.Contains(s.racks(ask), n.spec.Rack):
		return rackLocal
	}
	return offSwitch
}

// racks returns those that the ask names, and those of the nodes that it names
// and could use.
func (s *Scheduler) racks(ask *Ask) []string {
	racks := slices.Clone(ask.spec.Locality.Racks)
	for _, name := range ask.spec.Locality.Nodes {
		if n := s.nodes[name]; n != nil && ask.mayUse(n) && !slices.Contains(racks, n.spec.Rack) {
			racks = append(racks, n.spec.Rack)
		}
	}
	return racks
}

// nearestNode returns the available node that takes an ask and is closest to
// its locations. It returns nil if there is none at a level that the ask accepts now.
func (s *Scheduler) nearestNode(ask *Ask) *Node {
	free := ask.freeNode()
	if free == nil || ask.locations == "" {
		return free
	}
	p, need := ask.share.partition, ask.need()
	var best *Node
	consider := func(n *Node) {
		usable := n != nil && ask.mayUse(n) && p.index.available(n) && need.FitsIn(n.free)
		if usable && (best == nil || n.free[resource.Memory] > best.free[resource.Memory]) {
			best = n
		}
	}
	for _, name := range ask.spec.Locality.Nodes {
		consider(s.nodes[name])
	}
	if best != nil || ask.level == nodeLocal {
		return best
	}
	for _, rack := range s.racks(ask) {
		for _, n := range p.racks[rack] {
			consider(n)
		}
	}
	if best != nil || ask.level == rackLocal {
		return best
	}
	return free
}
