package executor

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/node/disk"
)

// diskMonitor stops a container that passes its disk budget, or that fills a file system of the node.
// It walks a container's files only once that has run for a second, or when a file system is nearly full.
// So a short container costs it a statfs of each file system at its start and at its end.
type diskMonitor struct {
	dir  Dir
	stop func(*container, api.StopCause)

	// Each of these lets one goroutine at a time walk trees: for a budget, and to find who filled a file system.
	budgetWalk, culpritWalk sync.Mutex

	mu            sync.Mutex
	watched       map[*container]*diskWatch
	running       bool      // watchFileSystems
	lastExhausted time.Time // when a file system was last seen so full that writes fail
}

// diskWatch is a container that may hold files, from before its launch until its end.
type diskWatch struct {
	ctr      *container
	id, user string
	sandbox  sandboxDir // empty if it is not isolated
	appDir   sandboxDir // empty if it has none
	logDir   bool
	budget   disk.Usage
	began    time.Time
	writer   disk.Writer
	atStart  []disk.FileSystem // as [Dir.FileSystems] lists them

	process  atomic.Pointer[process]     // while it has any
	measured atomic.Pointer[diskUsage]   // at the last walk
	verdict  atomic.Pointer[diskVerdict] // once it is to be stopped
	timer    *time.Timer                 // for the next check of its budget; guarded by the monitor's mutex
}

// diskVerdict is why and when a container was stopped.
type diskVerdict struct {
	diagnostics string
	at          time.Time
	elsewhere   []disk.WrittenFile // that it filled the disk with
}

// watch starts to watch a container that is about to be launched. It fails if the node has too little space for that.
func (m *diskMonitor) watch(ctr *container, o Order, at place) error {
	w := &diskWatch{
		ctr: ctr, id: o.ID, user: o.User, budget: cmp.Or(o.Launch.Disk, disk.Unlimited), began: time.Now(),
		appDir: at.appDir, logDir: o.Launch.LogDir, writer: disk.Writer{UID: os.Geteuid(), Began: disk.Now()},
	}
	if account := o.Launch.Sandbox.Account; account != nil {
		w.writer.UID = int(account.UID)
	}
	if at.box != nil {
		w.sandbox = at.box.dir
	}
	for _, path := range m.dir.FileSystems(o.Launch.Sandbox) {
		f, err := disk.Check(path)
		if err != nil {
			return nodeFaultError{err}
		}
		if f.Level <= disk.Short {
			return nodeFaultError{fmt.Errorf("it is short of disk: %s", f.Shortage())}
		}
		w.atStart = append(w.atStart, f)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.watched[ctr] = w
	w.timer = time.AfterFunc(minBudgetInterval, func() { m.checkBudget(w) })
	if !m.running {
		m.running = true
		go m.watchFileSystems()
	}
	return nil
}

// FileSystems returns a directory on each file system that containers write to. The last holds their working directories.
func (d Dir) FileSystems(s Sandbox) []string {
	if s.WorkDir == "" {
		return []string{string(d)}
	}
	return []string{string(d), s.WorkDir}
}

func (m *diskMonitor) watchOf(ctr *container) *diskWatch {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.watched[ctr]
}

func (m *diskMonitor) list() []*diskWatch {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Collect(maps.Values(m.watched))
}

// started tells the monitor where a container's processes are.
func (m *diskMonitor) started(ctr *container, p *process) { m.watchOf(ctr).process.Store(p) }

// kill stops a container without a grace period, unless that has been done.
func (m *diskMonitor) kill(w *diskWatch, diagnostics string, elsewhere []disk.WrittenFile) {
	if !w.verdict.CompareAndSwap(nil, &diskVerdict{diagnostics, time.Now(), elsewhere}) {
		return
	}
	if p := w.process.Load(); p != nil {
		p.parent.kill(p.group)
	}
	m.stop(w.ctr, api.StopDisk) // which ends a launch that is under way
}

// settle is for a container that has no process left. If it passed its
// budget or filled the disk, its files are freed and status says so.
func (m *diskMonitor) settle(ctr *container, status *Status) {
	w := m.watchOf(ctr)
	if w == nil {
		return
	}
	w.process.Store(nil)
	if w.appDir != "" && w.measured.Load() == nil { // or short containers could fill it without limit
		m.checkBudget(w)
	}
	m.checkAtEnd(w)
	m.mu.Lock()
	writesFailed := m.lastExhausted.After(w.began)
	m.mu.Unlock()
	if verdict := w.verdict.Load(); verdict != nil {
		m.freeFiles(w, verdict.elsewhere)
		status.stoppedForDisk(verdict.diagnostics, writesFailed)
	} else if writesFailed {
		status.sawFullDisk()
	}
}

// forget ends the watch of a container, once its working directory has left its sandbox.
func (m *diskMonitor) forget(ctr *container) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if w := m.watched[ctr]; w != nil {
		w.timer.Stop()
		delete(m.watched, ctr)
	}
}

// stoppedForDisk makes the disk the cause of the end, unless the server or a deadline had stopped
// the container, or it had succeeded before the disk refused any write.
func (s *Status) stoppedForDisk(diagnostics string, writesFailed bool) {
	exitedWithZero := s.ExitCode != nil && *s.ExitCode == 0
	switch {
	case s.StoppedBy == api.StopOrdered, s.StoppedBy == api.StopDeadline:
	case s.StoppedBy == "" && exitedWithZero && !writesFailed:
		s.Diagnostics = cmp.Or(s.Diagnostics, "Its working directory was deleted, because it took too much of the node's disk.")
	default:
		s.StoppedBy, s.Diagnostics = api.StopDisk, diagnostics
		if exitedWithZero { // which would read as success
			s.ExitCode = nil
		}
	}
}

// sawFullDisk explains the failure of a container during whose life something else filled the disk.
func (s *Status) sawFullDisk() {
	switch {
	case s.StoppedBy != "":
	case s.Started.IsZero() && mentionsFullDisk(s.Diagnostics):
		// The text becomes the node's health report, which every user reads. The fetcher's would show them an address.
		s.StoppedBy, s.Diagnostics = api.StopNodeFault, "The node could not start the container: its disk was full."
	case s.ExitCode != nil && *s.ExitCode != 0:
		s.Diagnostics = cmp.Or(s.Diagnostics, "The node's disk was full for a time while the container ran.")
	}
}
