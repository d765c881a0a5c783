package executor

import (
	"os"
	"os/signal"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
)

// reaper starts and waits for all children of this process, and knows which container each
// descendant belongs to. On Linux this process is a subreaper and adopts orphans, so every
// process of a container descends from either its shell or an orphan that carries its mark.
type reaper struct {
	reaped atomic.Pointer[chan struct{}]

	// mu is held across every fork and every wait. So while it is held, every child is
	// accounted for and none disappears.
	mu      sync.Mutex
	waiting map[int]chan<- syscall.WaitStatus
	groups  map[mark]int // the process group id of every group that is not yet released
}

func newReaper() *reaper {
	r := &reaper{waiting: map[int]chan<- syscall.WaitStatus{}, groups: map[mark]int{}}
	r.reaped.Store(new(make(chan struct{})))
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGCHLD)
	go func() {
		for range signals {
			r.reap()
		}
	}()
	return r
}

// spawn starts the first process of g and sets g.ID. The caller must later call [reaper.release].
func (r *reaper) spawn(g *group, path string, args []string, attr *syscall.ProcAttr) (<-chan syscall.WaitStatus, error) {
	attr.Sys.Setpgid = true
	closeCgroup, err := g.Cgroup.placeChild(attr.Sys)
	if err != nil {
		return nil, err
	}
	defer closeCgroup()
	r.mu.Lock()
	defer r.mu.Unlock()
	g.ID, err = forkMarked(g.Mark, path, args, attr)
	if err != nil {
		return nil, err
	}
	exited := make(chan syscall.WaitStatus, 1)
	r.waiting[g.ID] = exited
	r.groups[g.Mark] = g.ID
	return exited, nil
}

// next returns a channel that is closed when children have next been reaped.
func (r *reaper) next() <-chan struct{} { return *r.reaped.Load() }

func (r *reaper) reap() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for {
		var status syscall.WaitStatus
		pid, _ := syscall.Wait4(-1, &status, syscall.WNOHANG, nil)
		if pid <= 0 {
			break
		}
		if exited, ok := r.waiting[pid]; ok {
			exited <- status
			delete(r.waiting, pid)
		}
	}
	close(*r.reaped.Swap(new(make(chan struct{}))))
}

// orphans returns the processes that have lost their parent, by the mark of their
// group. Zombies count: one may have forked just before it ended.
func (r *reaper) orphans() map[mark][]int {
	r.mu.Lock()
	defer r.mu.Unlock()
	found := map[mark][]int{}
	for _, pid := range adopted() {
		if r.waiting[pid] == nil && !cannotSignal(pid) {
			owner := r.owner(pid)
			found[owner] = append(found[owner], pid)
		}
	}
	return found
}

func (r *reaper) owner(pid int) mark {
	if m := markOf(pid); r.groups[m] != 0 {
		return m
	}
	id, _ := syscall.Getpgid(pid)
	for m, group := range r.groups {
		if group == id {
			return m
		}
	}
	return unmarked
}

// first returns the process that g began with, unless it has been reaped.
func (r *reaper) first(g group) []int {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.waiting[g.ID] == nil {
		return nil
	}
	return []int{g.ID}
}

// signal sends signals to every process of g, once to each.
func (r *reaper) signal(g group, signals ...syscall.Signal) {
	send := func(pid int) {
		for _, sig := range signals {
			_ = syscall.Kill(pid, sig)
		}
	}
	send(-g.ID)
	// A process can move from the first process's tree to the orphans, but never back.
	// So reading them in this order misses none.
	children := newChildLister()
	pids := children.withDescendants(r.first(g)...)
	pids = append(pids, children.withDescendants(r.orphans()[g.Mark]...)...)
	slices.Sort(pids)
	for _, pid := range slices.Compact(pids) {
		if id, err := syscall.Getpgid(pid); err == nil && id != g.ID {
			send(pid)
		}
	}
}

func (r *reaper) kill(g group) {
	g.Cgroup.kill()
	r.signal(g, syscall.SIGKILL)
}

// release forgets g if it has no process left, and reports whether it did. The
// first process must have been reaped.
func (r *reaper) release(g group) bool {
	orphans := r.orphans()
	if len(orphans[g.Mark]) > 0 || g.Cgroup.populated() {
		return false
	}
	// An orphan that has lost its mark could belong to any container, so it is killed when any one ends.
	if adoptsOrphans && len(orphans[unmarked]) > 0 {
		killUntilGone(func() []int { return newChildLister().withDescendants(r.orphans()[unmarked]...) })
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.groups, g.Mark)
	return true
}
