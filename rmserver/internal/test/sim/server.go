package sim

import (
	"slices"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
)

// adviceMs is the interval that every node and master is advised.
const adviceMs = 4 * second

var options = cluster.Options{NodeTimeout: 10 * time.Second, MasterTimeout: 10 * time.Second}

// server is one life of the process. It stands in for package manager, and keeps the
// same rules: commands gather while a commit is in flight, and nothing is revealed
// before its commit.
type server struct {
	w       *world
	cluster *cluster.Cluster
	epoch   int64
	lastID  int

	inbox []request
	// inFlight is the step that is being committed.
	inFlight *step
	timer    int64 // the number of the one that counts
	trays    map[string]*tray
}

// request applies a command, and returns what answers it.
type request func(now int64) (answer func())

// step is some commands, and all that they changed.
type step struct {
	now     int64
	output  cluster.Output
	answers []func()
}

func (w *world) startServer() {
	w.disk.epoch = max(w.clock(), w.disk.epoch+1)
	c, err := cluster.New(w.clock(), w.disk.load(), options)
	if err != nil {
		w.fail(Books, "the server cannot start: %v", err)
	}
	w.log("server starts")
	w.server = &server{w: w, cluster: c, epoch: w.disk.epoch, trays: map[string]*tray{}}
	w.server.tick()
}

// die leaves a commit in flight either whole or undone, and tells nobody which.
func (s *server) die() {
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
	s.work()
}

func (s *server) tick() {
	submit(s, "tick", cluster.Tick(func(int) api.AppID { return s.newID() }), func(cluster.None, error) {})
}

// work takes the next step, unless one is being committed.
func (s *server) work() {
	w := s.w
	if s.inFlight != nil || len(s.inbox) == 0 {
		return
	}
	st := &step{now: w.clock()}
	for _, apply := range s.inbox {
		st.answers = append(st.answers, apply(st.now))
	}
	st.output, s.inbox, s.inFlight = s.cluster.Flush(), nil, st
	latency := int64(0)
	if !st.output.Records.Empty() {
		latency = pick[int64](w, 1, 1, 1, 2, 20, 300)
	}
	w.after(latency, func() {
		switch {
		case w.server != s:
		case latency > 0 && w.chance(w.weather.commitFailure):
			w.note("failed commit")
			s.die()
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
	s.arm()
	s.work()
}

// store makes a step durable. The cluster is then as the disk says, and both are checked.
func (s *server) store(st *step) {
	w, records := s.w, &st.output.Records
	w.tally["step"]++
	w.checkChanges(st.now, records)
	w.waits.advance(st.now)
	w.disk.commit(records)
	pending := w.disk.pending()
	w.waits.setPending(pending)

	w.checkBooks(s.cluster, st.now)
	w.checkDeadlines(s.cluster, st.now)
	w.checkWaits(s.cluster, st.now, records)
	w.checkDiagnoses(s.cluster, pending)
}

// arm sets the timer for the next tick.
func (s *server) arm() {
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

// tray is where a node collects its work.
type tray struct {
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
	t := s.trays[work.Node]
	if t == nil {
		t = &tray{collected: work.Containers, version: version{epoch: s.epoch}}
		s.trays[work.Node] = t
	}
	t.work = work
	t.version.number++
	polls := t.polls
	t.polls = nil
	for _, answer := range polls {
		answer()
	}
	if t.owesLaunch() {
		s.w.after(uncollectedMs, func() {
			if s.w.server == s && t.owesLaunch() && !t.closed() {
				s.w.note("node away", work.Node)
				t.awayIn = t.work.Session
				submit(s, "away "+work.Node, cluster.NodeAway(work.Node, t.work.Session, t.collected), func(cluster.None, error) {})
			}
		})
	}
}

func (t *tray) closed() bool { return t.work.Gone || t.awayIn == t.work.Session }

func (t *tray) owesLaunch() bool {
	return slices.ContainsFunc(t.work.Containers, func(o cluster.Order) bool {
		return o.Launch != nil && !slices.ContainsFunc(t.collected, func(had cluster.Order) bool { return had.ID == o.ID })
	})
}

// poll answers when the node's work is another than it has.
func (s *server) poll(node string, has version, answer func(delivery, error)) {
	t, answered := s.trays[node], false
	hand := func() {
		switch {
		case answered || s.w.server != s:
		case t == nil || t.closed():
			answer(delivery{}, cluster.NotRegistered(node))
		default:
			t.collected = t.work.Containers
			answer(delivery{t.version, t.work.Containers, s.w.clock()}, nil)
		}
		answered = true
	}
	if t == nil || t.closed() || t.version != has {
		hand()
		return
	}
	t.polls = append(t.polls, hand)
	s.w.after(longPollMs, hand)
}
