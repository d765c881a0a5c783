// Package sim runs the real [cluster.Cluster] in a simulated world: a virtual clock,
// a disk, a network, nodes, AMs and clients, all driven by one seed.
//
// For a while everything that can go wrong does (faults.go). After every step the
// cluster is checked against what the disk and the world's own processes say (the files named
// check_*.go). Then the faults stop, and all work must finish.
//
// Nothing here reads a clock, starts a goroutine or ranges over a map for its order,
// so a seed always leads to the same run.
package sim

import (
	"container/heap"
	"fmt"
	"io"
	"math/rand/v2"
	"runtime/debug"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
)

// Times are milliseconds. Those of a run count from its start.
const (
	second = 1000
	// faultsEndMs is when the faults stop.
	faultsEndMs = 40 * second
	// finishWithinMs is how long the work may then take.
	finishWithinMs = 600 * second
)

// Check names one of the things that must always hold.
type Check string

// The checks.
const (
	Accounting   Check = "accounting"
	Launches     Check = "launches"
	Deadlines    Check = "deadlines"
	EndTimes     Check = "end times"
	Waits        Check = "waits"
	Diagnoses    Check = "diagnoses"
	Reservations Check = "reservations"
	Admission    Check = "admission" // of AMs
	Progress     Check = "progress"
	Protocol     Check = "protocol" // a caller got an answer that its requests cannot explain
	Panic        Check = "panic"
)

// ViolationError is a check that failed.
type ViolationError struct {
	Check Check
	At    int64
	Text  string
}

func (v *ViolationError) Error() string {
	return fmt.Sprintf("at %d ms, %s: %s", v.At, v.Check, v.Text)
}

// Tally counts what happened, by name.
type Tally map[string]int

// world is one run.
type world struct {
	random     *rand.Rand
	now        int64 // the true time
	skew       int64 // how far the server's clock is from it
	eventQueue eventQueue
	trace      io.Writer
	tally      Tally

	faultRates faultRates
	disk       *disk
	server     *server // nil while it is down
	nodes      []*node
	// callers counts the clients that have not had their answer.
	callers int

	launches launches
	waits    waitOracle
	// timedOutOnNode holds the applications whose deadline a node has enforced by itself.
	timedOutOnNode map[api.AppID]bool
}

// Run plays one seed. It writes each event to trace, which may be nil. An error is a [*ViolationError].
func Run(seed uint64, trace io.Writer) (tally Tally, err error) {
	w := &world{
		random: rand.New(rand.NewPCG(seed, 0)), //nolint:gosec // it must repeat
		trace:  trace, tally: Tally{}, disk: newDisk(), launches: newLaunches(), waits: newWaitOracle(),
		timedOutOnNode: map[api.AppID]bool{},
	}
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case *ViolationError:
			err = cause
		default:
			err = &ViolationError{Panic, w.now, fmt.Sprintf("%v\n%s", cause, debug.Stack())}
		}
	}()
	w.disk.commit(&record.Batch{Conf: w.firstConf()})
	w.startServer()
	w.addNodes()
	w.addClients()
	w.addFaults()
	for !w.quiescent() {
		next := heap.Pop(&w.eventQueue).(event) // the nodes' heartbeats never run out
		w.now = next.at
		if w.now > faultsEndMs+finishWithinMs {
			w.fail(Progress, "the faults ended long ago, and work is left:\n%s", w.describeLeftovers())
		}
		next.do()
	}
	return w.tally, nil
}

// quiescent reports whether all work has finished, and no more can come.
func (w *world) quiescent() bool {
	if w.now < faultsEndMs+longestDelayMs || w.callers > 0 || len(w.disk.live) > 0 || w.server == nil {
		return false
	}
	for _, n := range w.nodes {
		if len(n.containers) > 0 {
			return false
		}
	}
	return true
}

func (w *world) fail(check Check, format string, args ...any) {
	panic(&ViolationError{check, w.now, fmt.Sprintf(format, args...)})
}

func (w *world) log(format string, args ...any) {
	if w.trace != nil {
		fmt.Fprintf(w.trace, "%7d %s\n", w.now, fmt.Sprintf(format, args...))
	}
}

// note logs and counts something that the run is meant to bring about.
func (w *world) note(what string, about ...any) {
	w.tally[what]++
	w.log("%s %v", what, about)
}

// clock is what the server takes the time to be.
func (w *world) clock() int64 {
	const start = 1_767_225_600_000
	return start + w.now + w.skew
}

func (w *world) chance(p float64) bool { return w.random.Float64() < p }

func (w *world) between(low, high int64) int64 { return low + w.random.Int64N(high-low+1) }

func pick[T any](w *world, values ...T) T { return values[w.random.IntN(len(values))] }

func (w *world) after(ms int64, do func()) {
	w.eventQueue.added++
	heap.Push(&w.eventQueue, event{w.now + max(ms, 0), w.eventQueue.added, do})
}

type event struct {
	at, number int64
	do         func()
}

// eventQueue is a heap of what is to come. Of two events at one time, the older goes first.
type eventQueue struct {
	events []event
	added  int64
}

func (a *eventQueue) Len() int      { return len(a.events) }
func (a *eventQueue) Swap(i, j int) { a.events[i], a.events[j] = a.events[j], a.events[i] }
func (a *eventQueue) Push(e any)    { a.events = append(a.events, e.(event)) }

func (a *eventQueue) Less(i, j int) bool {
	x, y := &a.events[i], &a.events[j]
	return x.at < y.at || x.at == y.at && x.number < y.number
}

func (a *eventQueue) Pop() any {
	last := a.events[len(a.events)-1]
	a.events = a.events[:len(a.events)-1]
	return last
}
