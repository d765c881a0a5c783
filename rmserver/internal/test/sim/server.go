package sim

import (
	"slices"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
)

// adviceMs is the interval that every node and AM is advised.
const adviceMs = 4 * second

var options = cluster.Options{NodeTimeout: 10 * time.Second, MasterTimeout: 10 * time.Second, HadoopTimeout: 15 * time.Second}

// server is one run of the process. It stands in for package manager, and keeps the
// same rules: commands gather while a commit is in flight, and nothing is revealed
// before its commit.
type server struct {
	w       *world
	cluster *cluster.Cluster
	epoch   int64
	lastID  int
	// outageEnd is when it started, until its first step is stored.
	outageEnd int64

	inbox []request
	// inFlight is the step that is being committed.
	inFlight  *step
	timer     int64 // only the timer with this number is still set
	mailboxes map[string]*mailbox
}

// request applies a command, and returns what answers it.
type request func(now int64) (answer func())

// step is some commands, and all that they changed.
type step struct {
	now     int64
	output  cluster.Output
	answers []func()
	resized bool // a command changed which nodes take containers
}

func (w *world) startServer() {
	w.disk.epoch = max(w.clock(), w.disk.epoch+1)
	c, err := cluster.New(w.clock(), w.disk.load(), options)
	if err != nil {
		w.fail(Accounting, "the server cannot start: %v", err)
	}
	w.log("server starts")
	w.server = &server{w: w, cluster: c, epoch: w.disk.epoch, outageEnd: w.clock(), mailboxes: map[string]*mailbox{}}
	w.server.tick()
}

// crash leaves a commit in flight either whole or undone, and tells nobody which.
func (s *server) crash() {
	w := s.w
	if s.inFlight != nil && w.chance(0.5) {
		w.note("unacknowledged commit")
		s.store(s.inFlight)
	}
	w.server = nil
	w.after(pick[int64](w, 10, 2*second, 12*second), w.startServer)
}

func (s *server) newID() api.AppID {
	s.lastID++
	return api.AppID{Cluster: s.epoch, Seq: s.lastID}
}

func submit[Reply any](s *server, what any, command cluster.Command[Reply], answer func(Reply, error)) {
	s.inbox = append(s.inbox, func(now int64) func() {
		reply, err := cluster.Apply(s.cluster, now, command)
		s.w.log("apply %+v: %v", what, err)
		return func() { answer(reply, err) }
	})
	s.nextStep()
}

func (s *server) tick() {
	submit(s, "tick", cluster.Tick(func(int) api.AppID { return s.newID() }), func(cluster.None, error) {})
}

// nextStep takes the next step, unless one is being committed.
func (s *server) nextStep() {
	w := s.w
	if s.inFlight != nil || len(s.inbox) == 0 {
		return
	}
	st := &step{now: w.clock()}
	for _, apply := range s.inbox {
		before := s.cluster.Metrics().ActiveNodes
		st.answers = append(st.answers, apply(st.now))
		st.resized = st.resized || s.cluster.Metrics().ActiveNodes != before
	}
	st.output, s.inbox, s.inFlight = s.cluster.Flush(), nil, st
	latency := int64(0)
	if !st.output.Records.Empty() {
		latency = pick[int64](w, 1, 1, 1, 2, 20, 300)
	}
	w.after(latency, func() {
		switch {
		case w.server != s:
		case latency > 0 && w.chance(w.faultRates.commitFailure):
			w.note("failed commit")
			s.crash()
		default:
			s.commit(st)
		}
	})
}

func (s *server) commit(st *step) {
	s.store(st)
	s.inFlight = nil
	for _, work := range st.output.Work {
		s.publish(work)
	}
	for _, answer := range st.answers {
		answer()
	}
	s.w.checkOrders(s)
	s.setTimer()
	s.nextStep()
}

// store makes a step durable. The cluster is then as the disk says, and both are checked.
func (s *server) store(st *step) {
	w, records := s.w, &st.output.Records
	w.tally["step"]++
	w.checkChanges(st.now, records)
	w.waits.advance(st.now, s.outageEnd)
	s.outageEnd = 0
	w.checkIsolation(records)
	admitted := w.newAMs(st)
	w.disk.commit(records)
	pending := w.disk.pending()
	w.waits.setPending(pending)

	w.checkAccounting(s.cluster, st.now)
	w.checkEndTimes(st.now, records)
	w.checkDeadlines(s.cluster, st.now)
	w.checkWaits(s.cluster, st.now, records)
	w.checkReservations(s.cluster, pending)
	w.checkAdmission(s.cluster, admitted)
	w.checkDiagnoses(s.cluster, pending)
}

// setTimer sets the timer for the next tick.
func (s *server) setTimer() {
	const far = 3600 * second
	s.timer++
	timer := s.timer
	if wait := s.cluster.Next() - s.w.clock(); wait < far {
		s.w.after(wait, func() {
			if s.w.server == s && s.timer == timer {
				s.tick()
			}
		})
	}
}

// mailbox is where a node collects its work.
type mailbox struct {
	work      cluster.Work
	version   version
	polls     []func()
	collected []cluster.Order // the latest work that may have reached the node
	awayIn    int64           // the session in which it was found away
}

type version struct{ epoch, number int64 }

// delivery is the answer to a poll.
type delivery struct {
	version version
	orders  []cluster.Order
	sent    int64 // by the server's clock
}

const (
	longPollMs    = 8 * second
	uncollectedMs = 3 * second
)

func (s *server) publish(work cluster.Work) {
	box := s.mailboxes[work.Node]
	if box == nil {
		box = &mailbox{collected: work.Containers, version: version{epoch: s.epoch}}
		s.mailboxes[work.Node] = box
	}
	box.work = work
	box.version.number++
	polls := box.polls
	box.polls = nil
	for _, answer := range polls {
		answer()
	}
	if box.hasUncollectedLaunch() {
		s.w.after(uncollectedMs, func() {
			if s.w.server == s && box.hasUncollectedLaunch() && !box.closed() {
				s.w.note("node away", work.Node)
				box.awayIn = box.work.Session
				command := cluster.NodeAway(work.Node, box.work.Session, box.collected)
				submit(s, "away "+work.Node, command, func(cluster.None, error) {})
			}
		})
	}
}

func (box *mailbox) closed() bool { return box.work.Lost || box.awayIn == box.work.Session }

func (box *mailbox) hasUncollectedLaunch() bool {
	return slices.ContainsFunc(box.work.Containers, func(o cluster.Order) bool {
		return o.Launch != nil && !slices.ContainsFunc(box.collected, func(had cluster.Order) bool { return had.ID == o.ID })
	})
}

// poll answers when the node's work differs from the version that it has.
func (s *server) poll(node string, has version, answer func(delivery, error)) {
	box, answered := s.mailboxes[node], false
	respond := func() {
		switch {
		case answered || s.w.server != s:
		case box == nil || box.closed():
			answer(delivery{}, cluster.NotRegistered(node))
		default:
			box.collected = box.work.Containers
			answer(delivery{box.version, box.work.Containers, s.w.clock()}, nil)
		}
		answered = true
	}
	if box == nil || box.closed() || box.version != has {
		respond()
		return
	}
	box.polls = append(box.polls, respond)
	s.w.after(longPollMs, respond)
}
