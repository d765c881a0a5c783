package executor

import (
	"context"
	"errors"
	"math/rand/v2"
	"os"
	"slices"
	"syscall"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/retry"
)

// killTimeout bounds the wait for a leftover process to die of SIGKILL. One that is
// blocked on a dead network mount never does.
const killTimeout = time.Second

// group identifies all the processes of a container. Most stay in its process
// group, and the others are found by their mark or their cgroup. A later supervisor
// needs Session and Boot too, because ids are reused, and start again at every boot.
type group struct {
	ID      int    `json:"id"`      // of the process group; 0 until there is one
	Session int    `json:"session"` // the pid of the supervisor
	Boot    string `json:"boot"`
	Mark    mark   `json:"mark,omitempty"`
	Cgroup  cgroup `json:"cgroup,omitempty"`
}

// mark is a number that all descendants of a process inherit, even across setsid
// and a double fork. Where it is stored depends on the system: see [forkMarked].
type mark int64

const unmarked mark = 0

func newGroup() group {
	const least = 1 << 40
	return group{Session: os.Getpid(), Boot: bootID(), Mark: least + rand.N[mark](1<<52)}
}

// killSurvivors kills the processes of g that outlived their supervisor. g must be of this boot.
func (g group) killSurvivors() {
	g.Cgroup.kill()
	killUntilGone(func() (pids []int) {
		for _, p := range allProcesses() {
			inGroup := g.ID > 1 && p.group == g.ID && p.session == g.Session
			if !p.zombie && (inGroup || g.Mark != unmarked && markOf(p.pid) == g.Mark) {
				pids = append(pids, p.pid)
			}
		}
		return pids
	})
}

// killUntilGone kills the processes that find returns, until it returns none or [killTimeout] passes.
func killUntilGone(find func() []int) {
	ctx, cancel := context.WithTimeout(context.Background(), killTimeout)
	defer cancel()
	for range retry.Every(pollInterval).Attempts(ctx) {
		pids := find()
		if len(pids) == 0 {
			return
		}
		for _, pid := range pids {
			_ = syscall.Kill(pid, syscall.SIGKILL)
		}
	}
}

// processInfo is one line of the system's table of processes.
type processInfo struct {
	pid, parent, group, session int
	zombie                      bool
}

// childLister returns the children of a process.
type childLister func(pid int) []int

// childrenFromTable answers from a table that was read once.
func childrenFromTable(table []processInfo) childLister {
	children := map[int][]int{}
	for _, p := range table {
		children[p.parent] = append(children[p.parent], p.pid)
	}
	return func(pid int) []int { return children[pid] }
}

// withDescendants returns roots and all their descendants.
func (children childLister) withDescendants(roots ...int) []int {
	all := slices.Clone(roots)
	for i := 0; i < len(all); i++ {
		all = append(all, children(all[i])...)
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// cannotSignal reports whether a process has become another user's, for instance through sudo.
func cannotSignal(pid int) bool { return errors.Is(syscall.Kill(pid, 0), syscall.EPERM) }
