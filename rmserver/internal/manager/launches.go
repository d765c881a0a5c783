package manager

import (
	"cmp"
	"slices"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
)

// maxInlineContentBytes bounds the content in one reply to an agent that does not
// fetch it, unless a single launch has more.
const maxInlineContentBytes = 4 << 20

// PendingLaunch returns the order of a container that a node is to start and has not yet started.
func (m *Manager) PendingLaunch(node string, id api.ContainerID) (cluster.Order, error) {
	d := m.dispatcher
	d.mu.Lock()
	defer d.mu.Unlock()
	box := d.nodes[node]
	if box == nil {
		return cluster.Order{}, cluster.NotRegistered(node)
	}
	for _, order := range box.work.Containers {
		if order.ID == id && order.Launch != nil {
			return order, nil
		}
	}
	return cluster.Order{}, api.Errorf(api.CodeNotFound, "", "%v is not waiting to start on node %s", id, node)
}

// HoldBackLaunches returns as many of a node's orders as one reply can carry with their content inline,
// and the size of that content. The others follow in a later reply, since each start changes the node's work.
//
// An order is left out whole, because an agent reports a container without a launch as ended.
// But an agent also stops a container that leaves its list. So those of the previous reply
// come first, and then the oldest, which after a restart of the server are the same.
func (m *Manager) HoldBackLaunches(node string, orders []cluster.Order) (reply []cluster.Order, total int64) {
	d := m.dispatcher
	d.mu.Lock()
	defer d.mu.Unlock()
	box := cmp.Or(d.nodes[node], &nodeMailbox{}) // the node may have been lost since its poll
	var large []cluster.Order
	for _, order := range orders {
		if contentBytes(order) == 0 || box.inlined[order.ID] {
			reply = append(reply, order)
		} else {
			large = append(large, order)
		}
	}
	slices.SortStableFunc(large, func(a, b cluster.Order) int { return cmp.Compare(a.Allocated, b.Allocated) })

	for _, order := range reply {
		total += contentBytes(order)
	}
	for _, order := range large {
		if total > 0 && total+contentBytes(order) > maxInlineContentBytes {
			break
		}
		total += contentBytes(order)
		reply = append(reply, order)
	}

	box.inlined = map[api.ContainerID]bool{}
	for _, order := range reply {
		if contentBytes(order) > 0 {
			box.inlined[order.ID] = true
		}
	}
	return reply, total
}

func contentBytes(order cluster.Order) int64 {
	if order.Launch == nil {
		return 0
	}
	return order.Launch.StoredBytes()
}
