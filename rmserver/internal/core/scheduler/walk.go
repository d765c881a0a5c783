package scheduler

import (
	"slices"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// walk is one descent of a partition's queue tree in search of a container to
// place. It changes nothing. The branch that decides is the branch that writes
// the step, so a trace cannot contradict the outcome.
type walk struct {
	s *Scheduler
	p *partition
	// exhaustive visits every queue and application, not only the awake leaves and
	// the first of each class.
	exhaustive bool
	only       *Node // if set, no other node is considered

	withheld api.Size // kept free for queues that were tried earlier
	holder   *share   // the latest of them

	steps []step
	naps  []nap
}

// decision is where a descent ends. Without a node, nothing can be done.
type decision struct {
	want    *want
	node    *Node
	reserve bool
}

// nap says that a leaf need not be tried again until room is freed under a share.
type nap struct{ leaf, until *share }

func (w *walk) descend() decision { return w.visit(w.p.root(), 0, unbounded) }

// visit offers a queue the room that the caps above it leave, less what is withheld.
func (w *walk) visit(sh *share, depth int, room api.Size) decision {
	mine := len(w.steps)
	w.steps = append(w.steps, step{depth: depth, queue: sh.queue.conf.Path})
	room = least(room, sub(sh.cap, sh.used()))

	var d decision
	if sh.queue.conf.IsLeaf() {
		d = w.visitLeaf(sh, depth+1, room)
	} else {
		for _, child := range w.children(sh) {
			before := w.withheld
			if d = w.visit(child, depth+1, room); d.node != nil {
				break
			}
			room = sub(room, sub(w.withheld, before))
		}
	}
	if d.node == nil {
		w.steps[mine].refuse(w.queueVerdict(sh))
	}
	return d
}

func (w *walk) children(sh *share) []*share {
	if !w.exhaustive {
		return sh.awake.items
	}
	return slices.SortedFunc(slices.Values(sh.children), func(a, b *share) int { return a.currentRank().compare(b.currentRank()) })
}

// queueVerdict sums up a queue in which nothing was placed.
func (w *walk) queueVerdict(sh *share) verdict {
	smallest := w.s.conf.MinAllocation
	switch {
	case !sh.accessible:
		return verdict{reason: api.ReasonCannotAccessNode, at: sh}
	case sh.pending.count == 0:
		return verdict{reason: api.ReasonNothingPending}
	case !fits(w.s.need(smallest), sub(sh.cap, sh.used())):
		return verdict{reason: api.ReasonQueueMaxCapacity, short: shortfall(smallest, sh.used(), sh.cap), at: sh}
	}
	return verdict{reason: reasonBelow}
}

// turn is what a leaf's refusals add up to.
type turn struct {
	ended    verdict // set once an ask has ended the turn
	until    *share  // the highest share under which freed room could change a refusal
	restless bool    // other queues' placements could change the outcome too
}

func (w *walk) visitLeaf(sh *share, depth int, room api.Size) decision {
	t := turn{until: sh}
	if w.exhaustive {
		return w.visitAll(sh, depth, room, &t)
	}
	for _, c := range sh.classes.items {
		if d := w.offer(c.wants.items[0], c.wants.len(), depth, room, &t); d.node != nil {
			return d
		}
		if t.ended.reason != "" {
			break
		}
	}
	if !t.restless {
		w.naps = append(w.naps, nap{sh, t.until})
	}
	return decision{}
}

// visitAll gives every application of a leaf its step, whatever it wants.
func (w *walk) visitAll(sh *share, depth int, room api.Size, t *turn) decision {
	for _, app := range slices.SortedFunc(slices.Values(sh.queue.apps.items), compareApps) {
		before := len(w.steps)
		for _, ask := range app.asks {
			for _, wt := range []*want{&ask.held, &ask.open} {
				if ask.share != sh || wt.class == nil {
					continue
				}
				if d := w.offer(wt, 1, depth, room, t); d.node != nil {
					return d
				}
			}
		}
		if len(w.steps) == before {
			w.steps = append(w.steps, appStep(depth, app, 1, w.notInLine(app)))
		}
	}
	return decision{}
}

// notInLine says why an application wants nothing of the partition at hand.
func (w *walk) notInLine(app *App) verdict {
	switch {
	case len(app.asks) == 0:
		return verdict{reason: api.ReasonNothingPending}
	case app.heldBy != nil:
		return w.s.heldVerdict(app)
	}
	return verdict{reason: api.ReasonCannotAccessNode}
}

// offer tries one want, which stands for count of them, and writes its step.
func (w *walk) offer(wt *want, count, depth int, room api.Size, t *turn) decision {
	if t.ended.reason != "" {
		w.steps = append(w.steps, appStep(depth, wt.ask.app, count, t.ended))
		return decision{}
	}
	d, v := w.try(wt, room)
	w.steps = append(w.steps, appStep(depth, wt.ask.app, count, v))
	if d.node == nil {
		w.note(wt.ask, v, t)
	}
	return d
}

// try is the whole of the decision about one want.
func (w *walk) try(wt *want, room api.Size) (decision, verdict) {
	ask := wt.ask
	sh, size, need := ask.share, ask.spec.Size, w.s.need(ask.spec.Size)
	if v, refused := w.s.impossible(ask); refused {
		return decision{}, v
	}
	// A reservation is already counted, so trading it passes every limit.
	if !wt.reserved() {
		if v, refused := w.s.overLimit(ask); refused {
			return decision{}, v
		}
		if !fits(need, room) {
			return decision{}, w.withheldVerdict(size, room, sh.parent)
		}
	}

	n, v := w.nodeWithRoom(ask, need)
	switch {
	case n != nil && !fits(need, sub(w.p.free, w.withheld)):
		return decision{}, w.withheldVerdict(size, sub(w.p.free, w.withheld), nil)
	case n != nil:
		return decision{want: wt, node: n}, verdict{}
	case wt.reserved() || ask.level != anywhere || w.only != nil: // one node cannot show that none has room
		return decision{}, v
	}
	if n = w.p.index.find(api.Size{}, need); n != nil {
		return decision{want: wt, node: n, reserve: true}, verdict{}
	}
	return decision{}, v
}

// withheldVerdict reports that only left remains of the room under the nearest
// cap at or above under, or on the nodes if there is none.
func (w *walk) withheldVerdict(size, left api.Size, under *share) verdict {
	memoryShort := size.MemoryMB > left.MemoryMB
	v := verdict{reason: api.ReasonRoomWithheld, at: w.holder}
	limit := w.p.total
	for ; under != nil; under = under.parent {
		if memoryShort && under.cap.MemoryMB != vast || !memoryShort && under.cap.VCores != vast {
			limit = under.cap
			break
		}
	}
	v.short = numbers(memoryShort, size, sub(limit, atLeastZero(left)), limit)
	return v
}

// nodeWithRoom returns the node to place on, or why there is none.
func (w *walk) nodeWithRoom(ask *Ask, need api.Size) (*Node, verdict) {
	n, size := w.only, ask.spec.Size
	if n == nil {
		if n = w.s.nearestNode(ask, need); n != nil {
			return n, verdict{}
		}
		if ask.level != anywhere && w.p.index.find(need, need) != nil {
			return nil, verdict{reason: api.ReasonLocalityDelay}
		}
		return nil, verdict{reason: api.ReasonClusterFull}
	}
	switch {
	case !fits(need, n.spec.Size):
		return nil, verdict{reason: api.ReasonNodeTooSmall, short: shortfall(size, api.Size{}, n.spec.Size)}
	case !fits(need, n.free()):
		return nil, verdict{reason: api.ReasonNodeTooFull, short: shortfall(size, n.used, n.spec.Size)}
	case n.reservation != nil:
		return nil, verdict{reason: api.ReasonNodeReserved}
	case !w.p.index.open(n): // the ask is from before the smallest container was raised
		return nil, verdict{reason: api.ReasonNodeTooFull, short: shortfall(w.s.conf.MinAllocation, n.used, n.spec.Size)}
	case w.s.nearness(ask, n) < ask.level:
		return nil, verdict{reason: api.ReasonLocalityDelay}
	}
	return n, verdict{}
}

// note adds a refusal to the leaf's turn.
func (w *walk) note(ask *Ask, v verdict, t *turn) {
	sh, until := ask.share, w.p.root()
	switch {
	case v.forGood, v.reason == api.ReasonUserLimit:
		return
	case v.reason == api.ReasonAMLimit:
		// What others take can lower a fluid limit, and what they free can raise it.
		if !v.fluid {
			return
		}
	case v.reason == api.ReasonQueueMaxCapacity:
		// The room that is left must not go to smaller asks, in this queue or a later
		// one, or this ask would never see enough of it.
		t.ended = verdict{reason: api.ReasonBehindEarlier, short: v.short, at: v.at}
		for until = v.at; until.underCap; { // room freed under any cap above adds to what is left
			until = until.parent
		}
		if left := sh.headroom(); fits(w.s.need(w.s.conf.MinAllocation), left) {
			w.withheld, w.holder, t.restless = add(w.withheld, least(left, ask.spec.Size)), v.at, true
		}
		// Once the AM share holds it instead, it no longer ends the turn.
		t.restless = t.restless || ask.spec.Master && sh.masters != (api.Size{})
	default:
		// Under a shared cap, a sibling's placement can turn this into the case above.
		t.restless = t.restless || sh.underCap || v.reason == api.ReasonRoomWithheld
	}
	if until.queue.index < t.until.queue.index {
		t.until = until
	}
}
