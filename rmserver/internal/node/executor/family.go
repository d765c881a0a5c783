package executor

import (
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
)

// parent starts the processes of containers and adopts their orphans. It is
// the supervisor's own [reaper], or the init process of a sandbox.
type parent interface {
	// spawn starts the first process of g and sets g.ID. The caller must later call release.
	spawn(g *group, path string, args []string, attr *syscall.ProcAttr) (<-chan syscall.WaitStatus, error)
	// release reports whether g has no process left, and then forgets it. The first process must have ended.
	release(g group) bool

	next() <-chan struct{}
	first(g group) []int
	orphans() map[mark][]int
	signal(g group, signals ...syscall.Signal)
	kill(g group)
}

// family knows which container each descendant of a [parent] belongs to. On Linux every
// process of a container descends from either its shell or an orphan that carries its mark.
type family struct {
	adopted func() []int // lists children of the parent, among them all the orphans
	reaped  atomic.Pointer[chan struct{}]

	mu      sync.Mutex
	waiting map[int]chan<- syscall.WaitStatus
	groups  map[mark]int // the process group id of every group that is not yet released
}

func newFamily(adopted func() []int) *family {
	f := &family{adopted: adopted, waiting: map[int]chan<- syscall.WaitStatus{}, groups: map[mark]int{}}
	f.reaped.Store(new(make(chan struct{})))
	return f
}

// expectExit returns the channel that [family.noteExit] sends to. The caller of either holds f.mu.
func (f *family) expectExit(pid int) <-chan syscall.WaitStatus {
	exited := make(chan syscall.WaitStatus, 1)
	f.waiting[pid] = exited
	return exited
}

func (f *family) noteExit(pid int, status syscall.WaitStatus) {
	if exited, ok := f.waiting[pid]; ok {
		exited <- status
		delete(f.waiting, pid)
	}
}

// next returns a channel that is closed when children have next been reaped.
func (f *family) next() <-chan struct{} { return *f.reaped.Load() }

func (f *family) wake() { close(*f.reaped.Swap(new(make(chan struct{})))) }

// orphans returns the processes that have lost their parent, by the mark of their
// group. Zombies count: one may have forked just before it ended.
func (f *family) orphans() map[mark][]int {
	f.mu.Lock()
	defer f.mu.Unlock()
	found := map[mark][]int{}
	for _, pid := range f.adopted() {
		if f.waiting[pid] == nil && !cannotSignal(pid) {
			owner := f.owner(pid)
			found[owner] = append(found[owner], pid)
		}
	}
	return found
}

func (f *family) owner(pid int) mark {
	if m := markOf(pid); f.groups[m] != 0 {
		return m
	}
	id, _ := syscall.Getpgid(pid)
	for m, group := range f.groups {
		if group == id {
			return m
		}
	}
	return unmarked
}

// first returns the process that g began with, unless it has been reaped.
func (f *family) first(g group) []int {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.waiting[g.ID] == nil {
		return nil
	}
	return []int{g.ID}
}

// signal sends signals to every process of g, once to each.
func (f *family) signal(g group, signals ...syscall.Signal) {
	send := func(pid int) {
		for _, sig := range signals {
			_ = syscall.Kill(pid, sig)
		}
	}
	send(-g.ID)
	// A process can move from the first process's tree to the orphans, but never back.
	// So reading them in this order misses none.
	children := newChildLister()
	pids := children.withDescendants(f.first(g)...)
	pids = append(pids, children.withDescendants(f.orphans()[g.Mark]...)...)
	slices.Sort(pids)
	for _, pid := range slices.Compact(pids) {
		if id, err := syscall.Getpgid(pid); err == nil && id != g.ID {
			send(pid)
		}
	}
}

func (f *family) kill(g group) {
	g.Cgroup.kill()
	f.signal(g, syscall.SIGKILL)
}

// census finds the processes of many containers, and reads each parent's orphans once.
type census struct {
	children childLister
	orphans  map[parent]map[mark][]int
}

func newCensus() census { return census{newChildLister(), map[parent]map[mark][]int{}} }

func (c census) pidsOf(p *process) []int {
	if c.orphans[p.parent] == nil {
		c.orphans[p.parent] = p.parent.orphans()
	}
	return c.children.withDescendants(append(p.parent.first(p.group), c.orphans[p.parent][p.group.Mark]...)...)
}
