package scheduler

// gate enforces max-parallel-apps for one queue or one user. An application
// passes every gate on its way at once, or waits at the first that is full, where
// no pass sees it.
type gate struct {
	limit, admitted int
	queue           *queue // nil for a user's gate
	held            ordered[*App]
}

func newGate(limit int, q *queue) gate {
	return gate{limit: limit, queue: q, held: ordered[*App]{cmp: byArrival}}
}

func (g *gate) full() bool { return g.admitted >= g.limit }

// gates returns those that app must pass: its queue's, upward, then its user's.
func (s *Scheduler) gates(app *App) []*gate {
	gates := make([]*gate, 0, 4)
	for q := app.queue; q != nil; q = q.parent {
		gates = append(gates, &q.gate)
	}
	g := s.userGates[app.user]
	if g == nil {
		g = new(newGate(s.userParallel(app.user), nil))
		s.userGates[app.user] = g
	}
	return append(gates, g)
}

func (s *Scheduler) userParallel(user string) int {
	if limit, ok := s.conf.MaxParallelByUser[user]; ok {
		return limit
	}
	return s.conf.MaxParallelPerUser
}

// enter admits app, or holds it. One that was admitted before is never held again.
func (s *Scheduler) enter(app *App) {
	gates := s.gates(app)
	for _, g := range gates {
		if !app.admitted && g.full() {
			app.heldBy = g
			g.held.insert(app)
			return
		}
	}
	app.admitted, app.heldBy = true, nil
	for _, g := range gates {
		g.admitted++
	}
}

// leave undoes enter, and returns the gates that may now let someone in.
func (s *Scheduler) leave(app *App) []*gate {
	gates := s.gates(app)
	if app.heldBy != nil {
		app.heldBy.held.remove(app)
		app.heldBy = nil
	} else {
		for _, g := range gates {
			g.admitted--
		}
	}
	if g := gates[len(gates)-1]; g.admitted == 0 && g.held.len() == 0 {
		delete(s.userGates, app.user)
	}
	return gates
}

// letIn offers the room at some gates to those who wait there, in order of arrival.
func (s *Scheduler) letIn(gates []*gate) {
	for {
		var next *App
		for _, g := range gates {
			if g.held.len() > 0 && !g.full() && (next == nil || byArrival(g.held.items[0], next) < 0) {
				next = g.held.items[0]
			}
		}
		if next == nil {
			return
		}
		next.heldBy.held.remove(next)
		s.enter(next) // or it waits on at another gate
		for _, ask := range next.asks {
			ask.list()
		}
	}
}
