package executor

import (
	"fmt"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// maxStopPollInterval is the longest pause between two checks of a group that is being stopped.
// Polling is needed because its last process may not be our child, and then causes no SIGCHLD.
const maxStopPollInterval = 20 * time.Millisecond

// process is a program that runs for a container, with all its descendants.
type process struct {
	parent parent
	group  group
	exited <-chan syscall.WaitStatus // of the program itself
	logs   []*capture

	memoryBytes   int64        // its limit, or 0
	killedAtBytes atomic.Int64 // the bytes that it used when the memory monitor killed it
}

// awaitEnd returns when all of p's group has ended and its output is in the logs. It
// records in status how p ended.
func (s *supervisor) awaitEnd(ctr *container, p *process, status *Status) {
	for status.ExitCode == nil && status.StoppedBy == "" {
		select {
		case w := <-p.exited:
			status.ExitCode = new(exitCode(w))
			p.explainFailure(status)
		case <-ctr.ordered:
			if len(p.exited) == 0 { // a shell that has ended by itself was not stopped
				status.StoppedBy, _ = s.desiredState(ctr)
			}
		}
	}
	s.stopGroup(ctr, p, status)
	s.memory.remove(p)

	for _, log := range p.logs {
		if err := log.finish(); err != nil && status.Diagnostics == "" {
			status.Diagnostics = fmt.Sprintf("Some of the container's output was lost: %v.", err)
		}
	}
}

// stopGroup ends what is left of p's group, whether or not the shell is among it: first
// with SIGTERM, and after the grace period with SIGKILL.
func (s *supervisor) stopGroup(ctr *container, p *process, status *Status) {
	var terminatedAt time.Time
	for {
		reaped := p.parent.next()
		if status.ExitCode != nil && p.parent.release(p.group) {
			return
		}
		if terminatedAt.IsZero() {
			terminatedAt = time.Now()
			p.parent.signal(p.group, syscall.SIGTERM, syscall.SIGCONT) // a suspended process could not handle SIGTERM
		}
		_, grace := s.desiredState(ctr)
		pause := min(maxStopPollInterval, time.Millisecond+time.Since(terminatedAt))
		if left := grace - time.Since(terminatedAt); left > 0 && status.StoppedBy != api.StopMemory && status.StoppedBy != api.StopDisk {
			pause = min(pause, left)
		} else {
			p.parent.kill(p.group)
		}
		select {
		case w := <-p.exited:
			status.ExitCode = new(exitCode(w))
		case <-reaped:
		case <-ctr.ordered:
		case <-time.After(pause):
		}
	}
}

// exitCode follows the shell's convention: 128 plus the signal for a process that was killed.
func exitCode(w syscall.WaitStatus) int {
	if w.Signaled() {
		return 128 + int(w.Signal())
	}
	return w.ExitStatus()
}

// explainFailure notes in status if a program that has just failed had reached a limit.
func (p *process) explainFailure(status *Status) {
	if *status.ExitCode == 0 {
		return
	}
	status.Diagnostics = p.group.Cgroup.processLimitDiagnostics()
	if bytes := max(p.killedAtBytes.Load(), p.group.Cgroup.oomKilledAt()); bytes > 0 {
		const mb = 1 << 20
		status.StoppedBy = api.StopMemory
		status.Diagnostics = fmt.Sprintf(
			"The container was killed when it used %d MB of memory, with a limit of %d MB. Ask for more memory.",
			(bytes+mb-1)/mb, p.memoryBytes/mb)
	}
}
