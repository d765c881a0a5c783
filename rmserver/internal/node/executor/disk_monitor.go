package executor

import (
	"cmp"
	"fmt"
	"maps"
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

	mu       sync.Mutex
	watched  map[*container]*diskWatch
	running  bool      // watchFileSystems
	lastFull time.Time // when a file system was last seen full
}

// diskWatch is a container that may hold files, from before its launch until its end.
type diskWatch struct {
	ctr      *container
	id, user string
	sandbox  sandboxDir // empty if it is not isolated
	budget   disk.Usage
	began    time.Time
	atStart  []disk.FileSystem // as [Dir.FileSystems] lists them

	process atomic.Pointer[process]     // while it has any
	verdict atomic.Pointer[diskVerdict] // once it is to be stopped
	timer   *time.Timer                 // for the next check of its budget; guarded by the monitor's mutex
}

// diskVerdict is why and when a container was stopped.
type diskVerdict struct {
	diagnostics string
	at          time.Time
}

// watch starts to watch a container that is about to be launched. It fails if the node has too little space for that.
func (m *diskMonitor) watch(ctr *container, o Order, box *appSandbox) error {
	w := &diskWatch{ctr: ctr, id: o.ID, user: o.User, budget: cmp.Or(o.Launch.Disk, disk.Unlimited), began: time.Now()}
	if box != nil {
		w.sandbox = box.dir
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
func (m *diskMonitor) kill(w *diskWatch, format string, args ...any) {
	if !w.verdict.CompareAndSwap(nil, &diskVerdict{fmt.Sprintf(format, args...), time.Now()}) {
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
	m.checkAtEnd(w)
	if verdict := w.verdict.Load(); verdict != nil {
		m.freeFiles(w)
		status.stoppedForDisk(verdict.diagnostics)
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.lastFull.After(w.began) {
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

// stoppedForDisk makes the disk the cause of the end, unless the server or a deadline had stopped the container.
func (s *Status) stoppedForDisk(diagnostics string) {
	if s.StoppedBy == api.StopOrdered || s.StoppedBy == api.StopDeadline {
		return
	}
	s.StoppedBy, s.Diagnostics = api.StopDisk, diagnostics
	if s.ExitCode != nil && *s.ExitCode == 0 { // it ignored its failed writes, and 0 would read as success
		s.ExitCode = nil
	}
}

// sawFullDisk explains the failure of a container during whose life something else filled the disk.
func (s *Status) sawFullDisk() {
	switch {
	case s.StoppedBy != "":
	case s.Started.IsZero() && mentionsFullDisk(s.Diagnostics):
		s.StoppedBy = api.StopNodeFault
	case s.ExitCode != nil && *s.ExitCode != 0:
		s.Diagnostics = cmp.Or(s.Diagnostics, "The node's disk was full for a time while the container ran.")
	}
}

// measure returns what a container holds on each device: its logs, its working directory, and the deleted
// files that it keeps open. It stops counting past the budget. hidden is as in [disk.Tree].
func (m *diskMonitor) measure(w *diskWatch) (held map[disk.Device]disk.Usage, hidden bool) {
	trees := []disk.Tree{disk.Measure(m.dir.path(liveName, w.id), w.budget)}
	if w.sandbox != "" {
		trees = append(trees, disk.MeasureIn(w.sandbox.shared(), m.entriesOf(w), w.budget))
	} else if outer, ok := m.dir.externalDir(liveName, w.id); ok {
		trees = append(trees, disk.Measure(outer, w.budget))
	}
	held = map[disk.Device]disk.Usage{}
	for _, tree := range trees {
		held[tree.Device] = held[tree.Device].Plus(tree.Usage)
		hidden = hidden || tree.Hidden
	}
	if p := w.process.Load(); p != nil {
		pids := newCensus().pidsOf(p)
		for device, usage := range held {
			held[device] = usage.Plus(disk.HeldOpen(pids, device))
		}
	}
	return held, hidden
}

// entriesOf selects what a container answers for among the working directories of its sandbox. Containers that
// run as the agent's user can put files beside those. These count against the sandbox's first container.
func (m *diskMonitor) entriesOf(w *diskWatch) disk.Selection {
	anySibling := func(is func(*diskWatch) bool) bool {
		return slices.ContainsFunc(m.list(), func(other *diskWatch) bool { return other.sandbox == w.sandbox && is(other) })
	}
	isFirst := !anySibling(func(other *diskWatch) bool { return other.id < w.id })
	return func(name string) bool {
		return name == w.id || isFirst && !anySibling(func(other *diskWatch) bool { return other.id == name })
	}
}
