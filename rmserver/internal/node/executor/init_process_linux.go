package executor

import (
	"errors"
	"fmt"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/node/isolation"
)

// resumeInterval is how often a process that is slow to start is sent SIGCONT.
const resumeInterval = time.Second

var errSandboxEnded = errors.New("the process " + initName + " has ended")

// initProcess is the supervisor's handle on a process that runs [initMain]. Its process ids are the supervisor's. Signals go
// to the application's processes directly, so stopping them does not depend on a process that they can reach.
type initProcess struct {
	*family
	conn     *initConn
	pid      int
	exited   <-chan syscall.WaitStatus
	starting map[mark]chan<- spawnResult // guarded by the family's mutex, and nil once init has ended
	ended    chan struct{}
}

type spawnResult struct {
	pid    int
	exited <-chan syscall.WaitStatus
	err    error
}

// startInit starts an init process that is in no sandbox yet.
func startInit(fork forkFunc) (sandboxParent, error) {
	self, err := ownBinary()
	if err != nil {
		return nil, err
	}
	parentEnd, childEnd, err := socketPair()
	if err != nil {
		return nil, err
	}
	defer func() { _ = childEnd.Close() }()
	_ = unix.SetsockoptInt(int(parentEnd.Fd()), unix.SOL_SOCKET, unix.SO_PASSCRED, 1) // receiveEvents notices a failure
	p := &initProcess{starting: map[mark]chan<- spawnResult{}, ended: make(chan struct{})}
	p.conn, err = newInitConn(parentEnd)
	if err != nil {
		return nil, err
	}
	p.pid, p.exited, err = fork(self, []string{initName}, &syscall.ProcAttr{
		Dir: "/", Env: []string{"GOMAXPROCS=1"}, Files: []uintptr{0, 1, 2, initFD: childEnd.Fd()}, Sys: isolation.Namespaces(),
	})
	if err != nil {
		return nil, errors.Join(fmt.Errorf("creating namespaces: %w", err), p.conn.socket.Close())
	}
	p.family = newFamily(func() []int { return newChildLister()(p.pid) })
	go p.receiveEvents()
	return p, nil
}

func (p *initProcess) enter(policy isolation.Policy, work string) error {
	return p.call(unmarked, initRequest{Enter: &enterRequest{policy, work}}, nil).err
}

func (p *initProcess) leave() error { return p.call(unmarked, initRequest{Leave: true}, nil).err }

func (p *initProcess) spawn(g *group, path string, args []string, attr *syscall.ProcAttr) (<-chan syscall.WaitStatus, error) {
	closeCgroup, err := g.Cgroup.placeChild(attr.Sys)
	if err != nil {
		return nil, err
	}
	defer closeCgroup()
	var fds []int
	for _, fd := range attr.Files {
		fds = append(fds, int(fd))
	}
	if attr.Sys.UseCgroupFD {
		fds = append(fds, attr.Sys.CgroupFD)
	}
	result := p.call(g.Mark, initRequest{Spawn: &spawnRequest{
		Mark: g.Mark, Path: path, Dir: attr.Dir, Args: args, Env: attr.Env,
		Credential: attr.Sys.Credential, InCgroup: attr.Sys.UseCgroupFD,
	}}, unix.UnixRights(fds...))
	g.ID = result.pid
	return result.exited, result.err
}

// call sends a request, and waits for the first event with the mark.
func (p *initProcess) call(m mark, request initRequest, attachment []byte) spawnResult {
	answer := make(chan spawnResult, 1)
	p.mu.Lock()
	if p.starting != nil {
		p.starting[m] = answer
	}
	p.mu.Unlock()
	if err := p.conn.send(request, attachment); err != nil {
		p.mu.Lock()
		defer p.mu.Unlock()
		delete(p.starting, m)
		return spawnResult{err: fmt.Errorf("calling %s: %w", initName, err)}
	}
	for {
		select {
		case result := <-answer:
			return result
		case <-p.ended:
			if len(answer) == 0 {
				return spawnResult{err: errSandboxEnded}
			}
		case <-time.After(resumeInterval):
			p.resume(m)
		}
	}
}

// resume continues a new process that the application suspended between fork and exec. Init waits for that exec.
func (p *initProcess) resume(m mark) {
	for _, pid := range p.adopted() {
		if markOf(pid) == m {
			_ = syscall.Kill(pid, syscall.SIGCONT)
		}
	}
}

func (p *initProcess) release(g group) bool {
	p.mu.Lock()
	_, running := p.groups[g.Mark]
	p.mu.Unlock()
	return !running && !g.Cgroup.populated()
}

func (p *initProcess) hasEnded() bool {
	select {
	case <-p.ended:
		return true
	default:
		return false
	}
}

func (p *initProcess) close() {
	_ = p.conn.socket.Close()
	<-p.ended
}

// receiveEvents runs until init has ended, and then ends the groups that were left.
func (p *initProcess) receiveEvents() {
	for {
		var event initEvent
		attachment, err := p.conn.receive(&event)
		if err != nil || attachment == nil {
			break
		}
		sender, err := unix.ParseUnixCredentials(attachment)
		if err != nil {
			break
		}
		p.apply(event, int(sender.Pid))
	}
	_ = p.conn.socket.Close()
	<-p.exited // the kernel ends init last

	p.mu.Lock()
	defer p.mu.Unlock()
	for pid := range p.waiting {
		p.noteExit(pid, syscall.WaitStatus(syscall.SIGKILL))
	}
	clear(p.groups)
	p.starting = nil
	p.wake()
	close(p.ended)
}

func (p *initProcess) apply(event initEvent, pid int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if answer, ok := p.starting[event.Mark]; ok {
		delete(p.starting, event.Mark)
		switch {
		case event.Failure != nil:
			answer <- spawnResult{err: event.Failure}
		case event.Mark == unmarked:
			answer <- spawnResult{}
		default:
			p.groups[event.Mark] = pid
			answer <- spawnResult{pid: pid, exited: p.expectExit(pid)}
		}
		return
	}
	if event.Exited != nil {
		p.noteExit(p.groups[event.Mark], *event.Exited)
	}
	if event.Released {
		delete(p.groups, event.Mark)
	}
	p.wake()
}
