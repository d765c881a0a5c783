package scheduler

// parallelLimit enforces max-parallel-apps for one queue or one user. An application
// is admitted by all of its limits at once, or is held by the first that is full.
// No pass sees an application that is held.
type parallelLimit struct {
	max, admitted int
	queue         *queue // nil for a user's limit
	held          ordered[*App]
}

func newParallelLimit(maximum int, q *queue) parallelLimit {
	return parallelLimit{max: maximum, queue: q, held: ordered[*App]{cmp: byFIFO}}
}

func (l *parallelLimit) full() bool { return l.admitted >= l.max }

// parallelLimits returns those that app must pass: its queue's, upward, then its user's.
func (s *Scheduler) parallelLimits(app *App) []*parallelLimit {
	limits := make([]*parallelLimit, 0, 4)
	for q := app.queue; q != nil; q = q.parent {
		limits = append(limits, &q.parallel)
	}
	ofUser := s.userParallel[app.user]
	if ofUser == nil {
		ofUser = new(newParallelLimit(s.maxParallelOf(app.user), nil))
		s.userParallel[app.user] = ofUser
	}
	return append(limits, ofUser)
}

func (s *Scheduler) maxParallelOf(user string) int {
	if maximum, ok := s.conf.MaxParallelByUser[user]; ok {
		return maximum
	}
	return s.conf.MaxParallelPerUser
}

// admitOrHold never holds an application that was admitted before.
func (s *Scheduler) admitOrHold(app *App) {
	limits := s.parallelLimits(app)
	for _, l := range limits {
		if !app.admitted && l.full() {
			app.heldBy = l
			l.held.insert(app)
			return
		}
	}
	app.admitted, app.heldBy = true, nil
	for _, l := range limits {
		l.admitted++
	}
}

// leaveLimits undoes admitOrHold, and returns the limits that may now admit another application.
func (s *Scheduler) leaveLimits(app *App) []*parallelLimit {
	limits := s.parallelLimits(app)
	if app.heldBy != nil {
		app.heldBy.held.remove(app)
		app.heldBy = nil
	} else {
		for _, l := range limits {
			l.admitted--
		}
	}
	if ofUser := limits[len(limits)-1]; ofUser.admitted == 0 && ofUser.held.len() == 0 {
		delete(s.userParallel, app.user)
	}
	return limits
}

// admitHeld retries, in FIFO order, the applications that are held by limits which are no longer full.
func (s *Scheduler) admitHeld(limits []*parallelLimit) {
	for {
		var next *App
		for _, l := range limits {
			if l.held.len() > 0 && !l.full() && (next == nil || byFIFO(l.held.items[0], next) < 0) {
				next = l.held.items[0]
			}
		}
		if next == nil {
			return
		}
		next.heldBy.held.remove(next)
		s.admitOrHold(next) // another of its limits may hold it instead
		for _, ask := range next.asks {
			ask.enqueue()
		}
	}
}

// refreshParallelLimits applies a new configuration to the users' limits, and admits whoever now may run.
func (s *Scheduler) refreshParallelLimits() {
	var holding []*parallelLimit // in any order, since admitHeld goes by FIFO
	for user, l := range s.userParallel {
		l.max = s.maxParallelOf(user)
		if l.held.len() > 0 {
			holding = append(holding, l)
		}
	}
	for _, q := range s.queues {
		if q.parallel.held.len() > 0 {
			holding = append(holding, &q.parallel)
		}
	}
	s.admitHeld(holding)
}
