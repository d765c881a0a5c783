package node

import (
	"context"
	"sync"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/node/executor"
)

const (
	// firstPollTimeout is how long a new agent waits for the server before it enforces
	// the deadlines that it adopted. The server may have extended one meanwhile.
	firstPollTimeout = 2 * time.Second
	// deadlineJitter is how far a deadline seems to move between two polls, since
	// it arrives as a duration. The supervisor's copy is not updated for less.
	deadlineJitter = 50 * time.Millisecond
	// maxReports keeps a heartbeat well within the server's limit on bodies.
	maxReports = 1000
	// A heartbeat waits reportDelayPerLaunch for each launch that the supervisor has yet to start, up to
	// maxReportDelay. That is a fraction of what those launches take, so the node does not run out of work.
	reportDelayPerLaunch = 300 * time.Microsecond
	maxReportDelay       = 10 * time.Millisecond
)

// reconciler holds each container's desired state, from the server, beside its actual state,
// from the supervisor. Each method updates one of the two, and sends the supervisor the
// orders that close the gap.
type reconciler struct {
	launcher         launcher
	fetcher          *launchFetcher
	isolation        *isolationState
	health           *healthMonitor
	retire           func(id string)
	reportsPending   chan struct{} // signalled when there is something to report
	deadlinesChanged chan struct{} // signalled when a deadline may have changed

	mu         sync.Mutex
	conn       *executor.Conn
	containers map[string]*containerState
	hasWork    bool // the server has answered a poll
}

// containerState tracks a container from when the server or the supervisor first mentions it until it is retired.
type containerState struct {
	// The desired state.
	user       string
	listed     bool             // in the latest work
	launch     *executor.Launch // until the supervisor is known to have it
	stopPolicy executor.StopPolicy
	stop       api.StopCause

	// For a launch that the work only refers to.
	fetching    bool
	cancelFetch func()

	// What has been sent to the present supervisor, and what it has reported.
	known      bool
	sentPolicy executor.StopPolicy
	sentStop   bool
	status     executor.Status

	acknowledged phase // by the server
}

// phase is a stage in a container's life.
type phase int

const (
	pending phase = iota
	started
	ended
)

func (ctr *containerState) phase() phase {
	switch {
	case ctr.status.HasEnded():
		return ended
	case !ctr.status.Started.IsZero():
		return started
	}
	return pending
}

func newReconciler(l launcher, f *launchFetcher, isolation *isolationState, health *healthMonitor, retire func(id string)) *reconciler {
	return &reconciler{
		launcher: l, fetcher: f, isolation: isolation, health: health, retire: retire, containers: map[string]*containerState{},
		reportsPending: make(chan struct{}, 1), deadlinesChanged: make(chan struct{}, 1),
	}
}

func (r *reconciler) supervisorConn() *executor.Conn {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.conn
}

// adopt switches to a new connection, given the status of every container that its supervisor has.
func (r *reconciler) adopt(conn *executor.Conn, statuses []executor.Status) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.conn = conn
	for _, ctr := range r.containers {
		ctr.known, ctr.sentStop = false, false
	}
	for _, s := range statuses {
		r.recordStatus(s).sentPolicy = s.StopPolicy
	}
	r.reconcile()
}

// observe applies statuses from the supervisor.
func (r *reconciler) observe(statuses []executor.Status) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, s := range statuses {
		r.recordStatus(s)
	}
	r.reconcile()
}

func (r *reconciler) recordStatus(s executor.Status) *containerState {
	ctr := r.containers[s.ID]
	if ctr == nil {
		ctr = &containerState{}
		r.containers[s.ID] = ctr
	}
	if !r.hasWork { // until the server answers, the supervisor's copy is the only one
		ctr.stopPolicy, ctr.sentPolicy = s.StopPolicy, s.StopPolicy
		notify(r.deadlinesChanged)
	}
	before := ctr.phase()
	ctr.status, ctr.known, ctr.launch = s, true, nil
	if ctr.phase() > before {
		if before == pending {
			r.health.observeLaunch(s)
		}
		notify(r.reportsPending)
	}
	return ctr
}

// setDesired applies the server's work. Once it returns, the supervisor has been sent
// the deadlines, so they survive a crash of the agent.
func (r *reconciler) setDesired(wanted []api.WantedContainer, now time.Time) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.hasWork = true
	for _, ctr := range r.containers {
		ctr.listed = false
	}
	for _, w := range wanted {
		ctr := r.containers[w.ID]
		if ctr == nil {
			ctr = r.newContainer(w)
			r.containers[w.ID] = ctr
		}
		ctr.listed, ctr.user = true, w.User
		ctr.stopPolicy = executor.StopPolicy{Grace: milliseconds(w.GraceMs)}
		if w.RemainingMs != nil {
			ctr.stopPolicy.Deadline = now.Add(milliseconds(*w.RemainingMs))
		}
		if w.Stop && ctr.stop == "" {
			ctr.stop = api.StopOrdered
		}
		ctr.expire(now)
	}
	notify(r.deadlinesChanged)
	r.reconcile()
}

// expire marks the container to be stopped if its deadline has passed.
func (ctr *containerState) expire(now time.Time) {
	if ctr.stop == "" && !ctr.stopPolicy.Deadline.IsZero() && !ctr.stopPolicy.Deadline.After(now) {
		ctr.stop = api.StopDeadline
	}
}

// reconcile sends the orders that are due, and retires the containers whose end the
// server has acknowledged. The caller holds r.mu.
func (r *reconciler) reconcile() {
	var orders []executor.Order
	for id, ctr := range r.containers {
		// Versions of the work arrive in order, and a container that has left it never
		// returns. So no later version can ask for an unwanted container's launch.
		unwanted := r.hasWork && !ctr.listed
		if unwanted && ctr.stop == "" {
			ctr.stop = api.StopOrdered
		}
		ctr.settleFetch()
		if ctr.status.HasEnded() {
			if unwanted && ctr.acknowledged == ended {
				delete(r.containers, id)
				r.retire(id)
			}
			continue
		}
		if ctr.fetching {
			continue
		}
		if !ctr.known || (ctr.stop != "" && !ctr.sentStop) || policiesDiffer(ctr.stopPolicy, ctr.sentPolicy) {
			orders = append(orders, executor.Order{
				ID: id, User: ctr.user, Launch: ctr.launch, StopPolicy: ctr.stopPolicy, Stop: ctr.stop,
			})
			ctr.known, ctr.sentPolicy, ctr.sentStop = true, ctr.stopPolicy, ctr.stop != ""
		}
	}
	r.send(orders)
}

// forget tells the supervisor that containers have been retired.
func (r *reconciler) forget(ids []string) {
	orders := make([]executor.Order, len(ids))
	for i, id := range ids {
		orders[i] = executor.Order{ID: id, Forget: true}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.send(orders)
}

func (r *reconciler) send(orders []executor.Order) {
	if len(orders) > 0 && r.conn.Send(orders...) != nil {
		_ = r.conn.Close() // adopt sends them again, on the next connection
	}
}

func policiesDiffer(a, b executor.StopPolicy) bool {
	return a.Grace != b.Grace || a.Deadline.Sub(b.Deadline).Abs() > deadlineJitter
}

// enforceDeadlines stops containers on time, with or without a server.
func (r *reconciler) enforceDeadlines(ctx context.Context) {
	holdUntil := time.Now().Add(firstPollTimeout)
	for {
		var due <-chan time.Time
		if next := r.expire(time.Now(), holdUntil); !next.IsZero() {
			due = time.After(time.Until(next))
		}
		select {
		case <-ctx.Done():
			return
		case <-r.deadlinesChanged:
		case <-due:
		}
	}
}

// expire stops the containers whose deadline has passed, and returns when to check
// again: the zero time if no deadline is left.
func (r *reconciler) expire(now, holdUntil time.Time) (next time.Time) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.hasWork && now.Before(holdUntil) {
		return holdUntil
	}
	for _, ctr := range r.containers {
		ctr.expire(now)
		if d := ctr.stopPolicy.Deadline; ctr.stop == "" && !d.IsZero() && (next.IsZero() || d.Before(next)) {
			next = d
		}
	}
	r.reconcile()
	return next
}

// signalPendingReports signals reportsPending if a report is unacknowledged, as after a session that ended
// with a heartbeat in flight.
func (r *reconciler) signalPendingReports() {
	if len(r.unacknowledged()) > 0 {
		notify(r.reportsPending)
	}
}

// reportDelay is how long to gather more reports. Each heartbeat costs the server a commit and a new version of
// the work, so a node that is busy launching gets more done if it sends fewer.
func (r *reconciler) reportDelay() (delay time.Duration) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, ctr := range r.containers {
		if ctr.known && ctr.phase() == pending {
			delay += reportDelayPerLaunch
		}
	}
	return min(delay, maxReportDelay)
}

// unacknowledged returns the reports that the next heartbeat should carry.
func (r *reconciler) unacknowledged() []api.ContainerReport {
	r.mu.Lock()
	defer r.mu.Unlock()
	select {
	case <-r.reportsPending: // these reports cover whatever was signalled
	default:
	}
	var reports []api.ContainerReport
	for _, ctr := range r.containers {
		if ctr.phase() <= ctr.acknowledged {
			continue
		}
		if len(reports) == maxReports {
			notify(r.reportsPending)
			break
		}
		reports = append(reports, reportOf(ctr.status))
	}
	return reports
}

// reportOf gives times as ages, so the node's clock need not agree with the server's.
func reportOf(s executor.Status) api.ContainerReport {
	age := func(t time.Time) int64 { return max(time.Since(t).Milliseconds(), 0) }
	report := api.ContainerReport{ID: s.ID}
	if !s.Started.IsZero() {
		report.StartedAgoMs = new(age(s.Started))
	}
	if s.HasEnded() {
		report.Ended, report.EndedAgoMs = true, age(s.Ended)
		report.ExitCode, report.StoppedBy, report.Diagnostics = s.ExitCode, s.StoppedBy, s.Diagnostics
	}
	return report
}

// acknowledge notes that the server has stored the reports.
func (r *reconciler) acknowledge(reports []api.ContainerReport) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, report := range reports {
		ctr := r.containers[report.ID]
		ctr.acknowledged = started
		if report.Ended {
			ctr.acknowledged = ended
		}
	}
	r.reconcile()
}

// milliseconds converts a duration from the wire without overflow.
func milliseconds(ms int64) time.Duration {
	return time.Duration(min(max(ms, 0), 2*api.MaxDuration.Milliseconds())) * time.Millisecond
}

// notify signals a channel of capacity 1, unless a signal is already pending.
func notify(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
