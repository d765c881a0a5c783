package scheduler

import (
	"slices"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/resource"
)

// walk is one descent of a partition's queue tree in search of a container to
// place. It changes nothing. The branch that decides is the branch that writes
// the step, so a trace cannot contradict the outcome.
type walk struct {
	s *Scheduler
	p *partition
	// exhaustive visits every queue and application, not only the runnable leaves and
	// the first request of each class.
	exhaustive bool
	only       *Node // if set, no other node is considered

	withheld    resource.Vector // kept free for queues that were tried earlier
	withheldFor *share          // the latest of them

	steps   []step
	blocked []blockedLeaf
}

// decision is where a walk ends. Without a node, nothing can be done.
type decision struct {
	request *request
	node    *Node
	reserve bool
}

// blockedLeaf says that a leaf need not be tried again until resources are freed under a share.
type blockedLeaf struct{ leaf, until *share }

func (w *walk) run() decision { return w.visit(w.p.root(), 0, unlimited) }

// visit tries a queue. headroom is what the caps above it leave, less what is withheld.
func (w *walk) visit(sh *share, depth int, headroom resource.Vector) decision {
	ownStep := len(w.steps)
	w.steps = append(w.steps, step{depth: depth, queue: sh.queue.conf.Path})
	if sh.hasCap {
		headroom = headroom.Min(sh.belowCap())
	}

	var d decision
	if sh.queue.conf.IsLeaf() {
		d = w.visitLeaf(sh, depth+1, headroom)
	} else {
		for _, child := range w.children(sh) {
			before := w.withheld
			d = w.visit(child, depth+1, headroom)
			if d.node != nil {
				break
			}
			headroom = headroom.Sub(w.withheld.Sub(before))
		}
	}
	if d.node == nil {
		w.steps[ownStep].refuse(w.queueVerdict(sh))
	}
	return d
}

func (w *walk) children(sh *share) []*share {
	if !w.exhaustive {
		return sh.runnable.items
	}
	byRank := func(a, b *share) int { return a.currentRank().compare(b.currentRank()) }
	return slices.SortedFunc(slices.Values(sh.children), byRank)
}

// queueVerdict sums up a queue in which nothing was placed.
func (w *walk) queueVerdict(sh *share) verdict {
	minimum := w.s.minAllocation
	switch {
	case !sh.accessible:
		return verdict{reason: api.ReasonCannotAccessNode, at: sh}
	case sh.pending.count == 0:
		return verdict{reason: api.ReasonNothingPending}
	case !w.s.need(minimum).FitsIn(sh.belowCap()):
		return verdict{reason: api.ReasonQueueMaxCapacity, short: shortfall(minimum, sh.used(), sh.cap), at: sh}
	}
	return verdict{reason: reasonSeeChildren}
}

// leafVisit is the state of a walk within one leaf.
type leafVisit struct {
	depth    int
	headroom resource.Vector

	// behind is the verdict for all further requests, once one has met a queue's maximum.
	behind verdict
	// blockUntil is the highest share under which freed resources could change a refusal.
	blockUntil *share
	// stayRunnable says that other queues' placements could change a refusal too.
	stayRunnable bool
}

func (w *walk) visitLeaf(sh *share, depth int, headroom resource.Vector) decision {
	visit := leafVisit{depth: depth, headroom: headroom, blockUntil: sh}
	if w.exhaustive {
		return w.visitEveryApp(sh, &visit)
	}
	for _, class := range sh.classes.items {
		if d := w.visitRequest(class.first(), class.requests.len(), &visit); d.node != nil {
			return d
		}
		if visit.behind.reason != "" {
			break
		}
	}
	if !visit.stayRunnable {
		w.blocked = append(w.blocked, blockedLeaf{sh, visit.blockUntil})
	}
	return decision{}
}

// visitEveryApp gives every application of a leaf its step, even one that requests nothing.
func (w *walk) visitEveryApp(sh *share, visit *leafVisit) decision {
	for _, app := range sh.queue.inSchedulingOrder() {
		before := len(w.steps)
		for _, ask := range app.asks {
			for _, r := range []*request{&ask.reserved, &ask.unreserved} {
				if ask.share != sh || r.class == nil {
					continue
				}
				if d := w.visitRequest(r, 1, visit); d.node != nil {
					return d
				}
			}
		}
		if len(w.steps) == before {
			w.steps = append(w.steps, appStep(visit.depth, app, 1, w.notQueuedVerdict(app)))
		}
	}
	return decision{}
}

// notQueuedVerdict says why an application has no request in this partition.
func (w *walk) notQueuedVerdict(app *App) verdict {
	switch {
	case len(app.asks) == 0:
		return verdict{reason: api.ReasonNothingPending}
	case app.heldBy != nil:
		return w.s.heldVerdict(app)
	}
	return verdict{reason: api.ReasonCannotAccessNode}
}

// visitRequest tries one request, which stands for count of them, and writes its step.
func (w *walk) visitRequest(r *request, count int, visit *leafVisit) decision {
	if visit.behind.reason != "" {
		w.steps = append(w.steps, appStep(visit.depth, r.ask.app, count, visit.behind))
		return decision{}
	}
	d, v := w.try(r, visit.headroom)
	w.steps = append(w.steps, appStep(visit.depth, r.ask.app, count, v))
	if d.node == nil {
		w.noteRefusal(r.ask, v, visit)
	}
	return d
}

// try makes the whole decision about one request.
func (w *walk) try(r *request, headroom resource.Vector) (decision, verdict) {
	ask := r.ask
	size, need := ask.spec.Size, w.s.need(ask.spec.Size)
	if v, refused := w.s.futile(ask); refused {
		return decision{}, v
	}
	// A reservation already counts against the limits, so trading it for a container passes them.
	if !r.isReserved() {
		if v, refused := w.s.overLimit(ask); refused {
			return decision{}, v
		}
		if !need.FitsIn(headroom) {
			return decision{}, w.withheldVerdict(size, headroom, ask.share.parent)
		}
	}
	if v, refused := w.s.crowdsOutWorkers(ask, r.isReserved()); refused {
		return decision{}, v
	}

	n, v := w.chooseNode(ask, need)
	if n != nil {
		if left := w.p.free.Sub(w.withheld); !need.FitsIn(left) {
			return decision{}, w.withheldVerdict(size, left, nil)
		}
		return decision{request: r, node: n}, verdict{}
	}
	// A node is reserved only if the ask fits nowhere, and a walk over one node cannot know that.
	if r.isReserved() || w.only != nil {
		return decision{}, v
	}
	if largeEnough := w.s.nodeToReserve(ask); largeEnough != nil {
		return decision{request: r, node: largeEnough, reserve: true}, verdict{}
	}
	return decision{}, v
}

// withheldVerdict refuses size because only left is not withheld. The limit that it reports
// is the nearest cap at or above from, or the partition's size if there is none.
func (w *walk) withheldVerdict(size, left resource.Vector, from *share) verdict {
	t, limit := lacking(size, left), w.p.total
	for sh := from; sh != nil; sh = sh.parent {
		if sh.cap[t] != resource.Infinite {
			limit = sh.cap
			break
		}
	}
	used := limit.Sub(left.Max(resource.Vector{}))
	return verdict{reason: api.ReasonRoomWithheld, short: shortfallOf(t, size, used, limit), at: w.withheldFor}
}

// chooseNode returns the node to place on, or why there is none.
func (w *walk) chooseNode(ask *Ask, need resource.Vector) (*Node, verdict) {
	if w.only != nil {
		if v := w.nodeVerdict(ask, need, w.only); v.reason != "" {
			return nil, v
		}
		return w.only, verdict{}
	}
	if n := w.s.nearestNode(ask); n != nil {
		return n, verdict{}
	}
	if ask.level != offSwitch && ask.freeNode() != nil {
		return nil, verdict{reason: api.ReasonLocalityDelay}
	}
	if ask.excludesFreeNode() {
		return nil, nodesExcluded
	}
	return nil, verdict{reason: api.ReasonClusterFull}
}

func (w *walk) nodeVerdict(ask *Ask, need resource.Vector, n *Node) verdict {
	switch size := ask.spec.Size; {
	case !ask.allows(n):
		return nodesExcluded
	case !ask.mayUse(n):
		return lackingNodeVerdict(ask, n)
	case !need.FitsIn(n.spec.Size):
		return verdict{reason: api.ReasonNodeTooSmall, short: shortfall(size, resource.Vector{}, n.spec.Size)}
	case !need.FitsIn(n.free):
		return verdict{reason: api.ReasonNodeTooFull, short: shortfall(size, n.used, n.spec.Size)}
	case n.reservation != nil:
		return verdict{reason: api.ReasonNodeReserved}
	case !w.p.index.available(n): // the minimum allocation was raised after the ask was made
		return verdict{reason: api.ReasonNodeTooFull, short: shortfall(w.s.minAllocation, n.used, n.spec.Size)}
	case w.s.localityOf(ask, n) < ask.level:
		return verdict{reason: api.ReasonLocalityDelay}
	}
	return verdict{}
}

// noteRefusal works out what a refusal means for the rest of the leaf, and what could lift it.
func (w *walk) noteRefusal(ask *Ask, v verdict, visit *leafVisit) {
	sh, until := ask.share, w.p.root()
	switch {
	case v.permanent, v.reason == api.ReasonUserLimit:
		return
	case v.reason == api.ReasonAMLimit:
		// What other queues take can only lower such a limit, but what they free can raise it.
		if !v.dependsOnOthers {
			return
		}
	case v.reason == api.ReasonQueueMaxCapacity:
		// The headroom that is left must not go to smaller asks, in this queue or a later
		// one, or there would never be enough for this ask.
		visit.behind = verdict{reason: api.ReasonBehindEarlier, short: v.short, at: v.at}
		// Resources freed under any cap above add to that headroom.
		until = v.at
		for until.underCap {
			until = until.parent
		}
		if left := sh.headroom(); w.s.need(w.s.minAllocation).FitsIn(left) {
			w.withheld = w.withheld.Add(left.Min(ask.spec.Size))
			w.withheldFor = v.at
			visit.stayRunnable = true
		}
		// The AM limit may come to refuse this ask first, and that would let those behind it through.
		if ask.spec.Master && !sh.amUsed.IsZero() {
			visit.stayRunnable = true
		}
	case v.reason == api.ReasonNoRoomForWorkers:
		// It depends on what other AMs ask for, and on which node has most free.
		visit.stayRunnable = true
	case sh.underCap, v.reason == api.ReasonRoomWithheld:
		// Under a shared cap, a sibling's placement can turn this into the case above.
		visit.stayRunnable = true
	}
	if until.queue.index < visit.blockUntil.queue.index {
		visit.blockUntil = until
	}
}
