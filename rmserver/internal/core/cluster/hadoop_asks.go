package cluster

import (
	"cmp"
	"maps"
	"slices"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/scheduler"
)

// AskRow is one of Hadoop's resource requests. The rows with the same priority, request id and size make one
// ask: the row for any place says how many containers it wants, and those for hosts and racks say where.
type AskRow struct {
	Priority  int32
	RequestID int64
	Size      api.Size
	Place     string // a host, a rack, or empty for any
	// Count is how many more containers the ApplicationMaster (AM) wants there. It replaces the last count.
	Count int
	// Strict rules out the place, except for the narrower ones that have rows of their own.
	Strict bool
	Label  *string // of the row for any place; nil takes the application's
}

type askKey struct {
	priority  int32
	requestID int64
	size      record.Size
}

func (r *AskRow) key() askKey {
	// As on Hadoop, a size of 0 asks for the least.
	size := api.Size{MemoryMB: max(r.Size.MemoryMB, 1), VCores: max(r.Size.VCores, 1)}
	return askKey{r.Priority, r.RequestID, record.SizeFromWire(size)}
}

// demand is what an attempt asks for once a heartbeat has been applied.
type demand struct {
	asks      []record.Ask // by id
	changed   []int        // indexes into asks, in the order of the rows
	blacklist []string
}

// planDemand works out and checks what a heartbeat would make of an attempt's asks. seen is the last event that the AM has received.
func (c *Cluster) planDemand(a *app, beat *HadoopHeartbeat, seen int64) (demand, error) {
	if err := cmp.Or(checkHadoopHeartbeat(beat), a.checkWorkers(beat.Releases...)); err != nil {
		return demand{}, err
	}
	attempt := a.attempt()
	d := demand{asks: attempt.Asks, blacklist: editBlacklist(attempt.Blacklist, beat)}
	if len(beat.Rows) > 0 {
		d.applyRows(a, beat.Rows, c.sched, c.unseenGrants(a, seen))
	}
	return d, c.checkDemand(a, &d, len(beat.Releases), seen)
}

func editBlacklist(list []string, beat *HadoopHeartbeat) []string {
	if len(beat.Blacklist)+len(beat.Unblacklist) == 0 {
		return list
	}
	names := map[string]bool{}
	for _, name := range slices.Concat(list, beat.Blacklist) {
		names[name] = true
	}
	for _, name := range beat.Unblacklist {
		delete(names, name)
	}
	return slices.Sorted(maps.Keys(names))
}

// askPlace is the row of an ask for one place, or for any if that is empty.
type askPlace struct {
	ask   int64
	place string
}

// unseenGrants counts the containers that the AM could not yet take off its counts. Hadoop
// grants those a second time; here an ask that crosses a grant on the wire never gets too many.
func (c *Cluster) unseenGrants(a *app, seen int64) map[askPlace]int {
	counts := map[askPlace]int{}
	for _, e := range EventsAfter(a.events, seen) {
		if e.Kind != api.EventAllocated {
			continue
		}
		counts[askPlace{ask: e.AskID}]++ // fault point: count-unseen-grants
		if n := c.nodes[e.NodeID]; n != nil {
			for _, place := range n.places() {
				counts[askPlace{e.AskID, place}]++
			}
		}
	}
	return counts
}

func (d *demand) applyRows(a *app, rows []AskRow, sched *scheduler.Scheduler, unseen map[askPlace]int) {
	// An ask that wants nothing more is forgotten, so an AM may use any number of request
	// ids over time. The last one stays, so that no id is given out twice.
	var lastID int64
	if len(d.asks) > 0 {
		lastID = d.asks[len(d.asks)-1].ID
	}
	d.asks = slices.DeleteFunc(slices.Clone(d.asks), func(ask record.Ask) bool {
		return ask.ID != lastID && ask.Total <= ask.Granted && len(ask.Hadoop.Places) == 0 && unseen[askPlace{ask: ask.ID}] == 0
	})
	index := make(map[askKey]int, len(d.asks))
	for i, ask := range d.asks {
		index[askKey{ask.Priority, ask.RequestID(), ask.Asked}] = i
	}

	copied := map[int]bool{}
	for _, row := range rows {
		key := row.key()
		i, known := index[key]
		if !known && row.Count == 0 {
			continue
		}
		if !known {
			lastID++
			i, index[key] = len(d.asks), len(d.asks)
			d.asks = append(d.asks, record.Ask{
				ID: lastID, Asked: key.size, Size: record.SizeOf(sched.RoundUp(key.size.Vector())), Priority: row.Priority,
				Label: a.Label, Hadoop: &record.HadoopAsk{RequestID: row.RequestID},
			})
		}
		ask := &d.asks[i]
		if !copied[i] {
			copied[i], ask.Hadoop = true, ask.Hadoop.Clone()
			d.changed = append(d.changed, i)
		}
		wanted := max(row.Count-unseen[askPlace{ask.ID, row.Place}], 0)
		switch {
		case row.Place == "":
			ask.Total, ask.Label, ask.Hadoop.Strict = ask.Granted+wanted, *cmp.Or(row.Label, &a.Label), row.Strict
		case row.Strict:
			ask.Hadoop.SetPlace(row.Place, 0)
		default:
			ask.Hadoop.SetPlace(row.Place, wanted)
		}
	}
}

func (c *Cluster) applyDemand(now int64, a *app, d demand) {
	attempt := a.attempt()
	sameBlacklist := slices.Equal(d.blacklist, attempt.Blacklist)
	if sameBlacklist && len(d.changed) == 0 {
		return
	}
	a.chargeAM(demandCost(attempt.Asks, attempt.Blacklist), -1)
	attempt.Asks, attempt.Blacklist = d.asks, d.blacklist
	a.chargeAM(demandCost(attempt.Asks, attempt.Blacklist), 1)
	c.sched.SetBlacklist(a.sched, attempt.Blacklist)
	c.sched.SetAsks(a.sched, func() {
		for _, i := range d.changed {
			c.syncAMAsk(now, a, &attempt.Asks[i])
		}
	})
	c.saveApp(a)
}

// countGrant takes a container off the counts of the places that it is in, as the AM will.
// It reports whether one of them has all its containers by that.
func (a *app) countGrant(ask *record.Ask, n *node) (placeServed bool) {
	if ask.Hadoop == nil || len(ask.Hadoop.Places) == 0 {
		return false
	}
	ask.Hadoop = ask.Hadoop.Clone()
	for _, place := range n.places() {
		wanted := ask.Hadoop.Places[place]
		ask.Hadoop.SetPlace(place, wanted-1)
		if wanted == 1 {
			a.chargeAM(cost{recordBytes: listBytes([]string{place})}, -1)
			placeServed = true
		}
	}
	return placeServed
}
