package executor

import (
	"os"
	"os/signal"
	"syscall"
)

// reaper starts and waits for all children of this process, which on Linux adopts their orphans. The family's
// mutex is held across every fork and every wait. So while it is held, every child is accounted for and none disappears.
type reaper struct{ *family }

func newReaper(adopted func() []int) *reaper { return &reaper{newFamily(adopted)} }

// reapOnSignal reaps from now on, whenever a child ends.
func (r *reaper) reapOnSignal() {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGCHLD)
	go func() {
		for range signals {
			r.reap()
		}
	}()
}

// forkFunc starts a child that belongs to no container.
type forkFunc func(path string, args []string, attr *syscall.ProcAttr) (pid int, exited <-chan syscall.WaitStatus, err error)

// fork is a [forkFunc].
func (r *reaper) fork(path string, args []string, attr *syscall.ProcAttr) (int, <-chan syscall.WaitStatus, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	pid, err := syscall.ForkExec(path, args, attr)
	if err != nil {
		return 0, nil, err
	}
	return pid, r.expectExit(pid), nil
}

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
	r.groups[g.Mark] = g.ID
	return r.expectExit(g.ID), nil
}

func (r *reaper) reap() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for {
		var status syscall.WaitStatus
		pid, _ := syscall.Wait4(-1, &status, syscall.WNOHANG, nil)
		if pid <= 0 {
			break
		}
		r.noteExit(pid, status)
	}
	r.wake()
}

func (r *reaper) release(g group) bool {
	orphans := r.orphans()
	if len(orphans[g.Mark]) > 0 || g.Cgroup.populated() {
		return false
	}
	// An orphan that has lost its mark could belong to any container, so it is killed when any one ends.
	if adoptsOrphans && len(orphans[unmarked]) > 0 {
		killUntilGone(func() []int {
			r.reap()
			return newChildLister().withDescendants(r.orphans()[unmarked]...)
		})
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.groups, g.Mark)
	return true
}
