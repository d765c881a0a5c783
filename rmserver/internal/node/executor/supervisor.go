package executor

import (
	"encoding/json"
	"errors"
	"io/fs"
	"log"
	"net"
	"os"
	"sync"
	"syscall"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// supervisor is the state of the supervising process.
type supervisor struct {
	dir       Dir
	children  *reaper
	sandboxes *sandboxPool
	memory    *memoryMonitor
	disks     *diskMonitor
	finished  chan struct{} // closed when no agent is connected and no container runs
	appDirs   sync.Mutex    // lets one launch at a time prepare its application's directory

	mu          sync.Mutex // never held across I/O
	containers  map[string]*container
	subscribers map[*subscriber]bool
	running     int // containers that have not ended
	exiting     bool
}

// container is an entry of the supervisor's table. The supervisor's mutex guards the fields.
type container struct {
	status  Status
	stop    api.StopCause
	ordered chan struct{} // signalled by every order
}

// subscriber holds the statuses that have not yet been sent on one connection, so that
// a stalled agent blocks no container.
type subscriber struct {
	changed map[string]Status
	wake    chan struct{}
}

// supervise serves the first connection and any later ones, until there is nothing to do.
func supervise(dir Dir, first *os.File) error {
	conn, err := net.FileConn(first)
	if err := errors.Join(err, first.Close()); err != nil {
		return err
	}
	if err := becomeSupervisor(); err != nil {
		return err
	}
	// The name is relative to the working directory, so dir may be of any length.
	if err := os.Remove(socketName); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: socketName, Net: "unix"})
	if err != nil {
		return err
	}
	// The socket stays for the next supervisor to remove, which frees the inode that it needs on a full disk.
	listener.SetUnlinkOnClose(false)
	defer func() { _ = listener.Close() }()

	children := newReaper(adopted)
	children.reapOnSignal()
	s := &supervisor{
		dir: dir, children: children, sandboxes: newSandboxPool(dir, children.fork), finished: make(chan struct{}),
		memory:     &memoryMonitor{watched: map[*process]bool{}},
		containers: map[string]*container{}, subscribers: map[*subscriber]bool{},
	}
	s.disks = &diskMonitor{dir: dir, stop: s.stop, watched: map[*container]*diskWatch{}}
	if err := s.recoverContainers(); err != nil {
		return err
	}
	s.attach(conn)
	go s.accept(listener)
	<-s.finished
	s.sandboxes.close()
	return nil
}

// recoverContainers loads the containers that earlier supervisors left in the directory.
func (s *supervisor) recoverContainers() error {
	entries, err := os.ReadDir(s.dir.path(liveName))
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if _, err := api.ParseContainerID(entry.Name()); err != nil {
			continue
		}
		r := s.dir.read(entry.Name())
		if !r.HasEnded() {
			r = s.endOrphaned(r)
		} else if r.endedByShutdown() {
			r.ExitCode, r.Diagnostics = nil, "The node's machine shut down while the container ran."
		}
		s.containers[r.ID] = &container{status: r.Status}
	}
	if err := s.dir.removeSandboxDirs(); err != nil {
		log.Printf("cannot clean up after an earlier supervisor: %v", err)
	}
	return nil
}

// endedByShutdown reports whether a container was terminated or killed, without an order, in
// an earlier boot. An orderly shutdown stops the agent and then signals every process, and the supervisor
// records that as it would a failure of the command.
func (r record) endedByShutdown() bool {
	if r.Group.Boot == bootID() || r.StoppedBy != "" || r.ExitCode == nil {
		return false
	}
	signal := syscall.Signal(*r.ExitCode - 128)
	return signal == syscall.SIGTERM || signal == syscall.SIGKILL
}

// endOrphaned ends a container whose supervisor died. Its output can no longer be
// captured, nor its exit code collected, so it is not left running.
func (s *supervisor) endOrphaned(r record) record {
	if r.Group.Boot == bootID() {
		r.Group.killSurvivors()
	}
	switch {
	case r.Started.IsZero():
		r.StoppedBy = api.StopInterrupted
		r.Diagnostics = "The node stopped while it was launching the container. " +
			"There is no trace of a process, and it is not launched a second time."
	case r.Group.Boot != bootID():
		r.Diagnostics = "The node's machine restarted while the container ran, so its exit code is lost."
	default:
		r.Diagnostics = "The process " + supervisorName + " was killed while the container ran, " +
			"so the container was ended and its exit code is lost."
	}
	return s.finish(r)
}

// store writes r. If it cannot, agents still receive the status as long as this process runs.
func (s *supervisor) store(r record) {
	if err := s.dir.write(r); err != nil && !errors.Is(err, fs.ErrNotExist) {
		log.Printf("cannot record the status of %s: %v", r.ID, err)
	}
}

func (s *supervisor) accept(listener net.Listener) {
	for {
		conn, err := listener.Accept()
		switch {
		case err == nil:
			s.attach(conn)
		case errors.Is(err, net.ErrClosed):
			return
		default:
			time.Sleep(100 * time.Millisecond) // probably out of descriptors, which a container's end will free
		}
	}
}

// attach starts to serve conn. The first message on it has the status of every container.
func (s *supervisor) attach(conn net.Conn) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.exiting {
		_ = conn.Close()
		return
	}
	sub := &subscriber{changed: map[string]Status{}, wake: make(chan struct{}, 1)}
	for id, ctr := range s.containers {
		sub.changed[id] = ctr.status
	}
	if len(sub.changed) == 0 {
		sub.changed[""] = Status{} // carries the revision
	}
	notify(sub.wake)
	s.subscribers[sub] = true
	go s.sendStatuses(conn, sub)
	go s.receiveOrders(conn, sub)
}

func (s *supervisor) sendStatuses(conn net.Conn, sub *subscriber) {
	out := json.NewEncoder(conn)
	for range sub.wake {
		s.mu.Lock()
		statuses := make([]Status, 0, len(sub.changed))
		for _, status := range sub.changed {
			status.Revision = revision
			statuses = append(statuses, status)
		}
		clear(sub.changed)
		s.mu.Unlock()
		if out.Encode(statuses) != nil {
			return // receiveOrders still applies the orders that the agent has sent
		}
	}
}

func (s *supervisor) receiveOrders(conn net.Conn, sub *subscriber) {
	in := json.NewDecoder(conn)
	for {
		var orders []Order
		if in.Decode(&orders) != nil {
			break
		}
		var added []newContainer
		for _, o := range orders {
			if ctr := s.applyOrder(o); ctr != nil {
				added = append(added, newContainer{ctr, o})
			}
		}
		if len(added) > 0 {
			go s.runAll(added)
		}
	}
	_ = conn.Close()
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.subscribers, sub)
	close(sub.wake)
	s.exitIfIdle()
}

// applyOrder returns the container if this is its first order. The caller must then run it.
func (s *supervisor) applyOrder(o Order) (added *container) {
	if _, err := api.ParseContainerID(o.ID); err != nil {
		log.Printf("ignoring an order: %v", err) // the id becomes part of a path
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	ctr := s.containers[o.ID]
	switch {
	case o.Forget:
		if ctr != nil && ctr.status.HasEnded() {
			delete(s.containers, o.ID)
		}
	case ctr == nil:
		ctr = &container{status: Status{ID: o.ID, StopPolicy: o.StopPolicy}, stop: o.Stop, ordered: make(chan struct{}, 1)}
		ctr.status.Isolated = o.isolated()
		s.containers[o.ID] = ctr
		s.running++
		return ctr
	case ctr.status.HasEnded():
		s.broadcast(ctr)
	default:
		ctr.status.StopPolicy = o.StopPolicy
		if ctr.stop == "" {
			ctr.stop = o.Stop
		}
		notify(ctr.ordered)
		s.broadcast(ctr)
	}
	return nil
}

// stop stops a container as an order would.
func (s *supervisor) stop(ctr *container, cause api.StopCause) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if ctr.stop == "" {
		ctr.stop = cause
	}
	notify(ctr.ordered)
}

// desiredState returns what the orders so far ask of ctr. stop is empty if it should keep running.
func (s *supervisor) desiredState(ctr *container) (stop api.StopCause, grace time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return ctr.stop, ctr.status.StopPolicy.Grace
}

// publish updates the status of ctr, and sends it to the connected agents.
func (s *supervisor) publish(ctr *container, status Status) {
	s.mu.Lock()
	defer s.mu.Unlock()
	status.StopPolicy = ctr.status.StopPolicy
	ctr.status = status
	s.broadcast(ctr)
	if status.HasEnded() {
		s.running--
		s.exitIfIdle()
	}
}

// broadcast queues the status of ctr for every connection. The caller holds s.mu.
func (s *supervisor) broadcast(ctr *container) {
	for sub := range s.subscribers {
		sub.changed[ctr.status.ID] = ctr.status
		notify(sub.wake)
	}
}

func (s *supervisor) exitIfIdle() {
	if s.running == 0 && len(s.subscribers) == 0 {
		s.exiting = true
		close(s.finished)
	}
}

// notify signals a channel of capacity 1, unless a signal is already pending.
func notify(ch chan<- struct{}) {
	select {
	case ch <- struct{}{}:
	default:
	}
}
