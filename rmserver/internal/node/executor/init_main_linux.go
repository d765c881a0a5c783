package executor

import (
	"maps"
	"os"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/node/isolation"
)

// sandboxInit is the state of a sandbox's first process. It starts and reaps the application's processes,
// and tells the supervisor. When it exits, which it does with the supervisor, the kernel kills them all.
//
// Only its main thread is inside the sandbox's mounts and restrictions, so its methods all run there.
type sandboxInit struct {
	conn     *initConn
	children *reaper
	running  map[group]<-chan syscall.WaitStatus // the groups whose first process runs
	ending   map[group]bool                      // those that still have other processes
}

// initMain is the main function of a sandbox's first process. Go runs it on the main thread, like every init function.
func initMain() error {
	// The application may signal this process, but should not end it with a stray pkill.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGABRT, syscall.SIGTERM)
	childEnded := make(chan os.Signal, 1)
	signal.Notify(childEnded, syscall.SIGCHLD)
	setProcessName(initName)
	conn, err := newInitConn(os.NewFile(initFD, initName))
	if err != nil {
		return err
	}
	var request enterRequest
	if _, err := conn.receive(&request); err != nil {
		return nil //nolint:nilerr // a spare that was not needed
	}
	failure := failureOf(request.Policy.Enter(request.Work))
	if err := conn.send(initEvent{Failure: failure}, nil); err != nil || failure != nil {
		return err
	}
	s := &sandboxInit{
		conn: conn, children: newReaper(func() []int { return childrenOfMainThread(1) }),
		running: map[group]<-chan syscall.WaitStatus{}, ending: map[group]bool{},
	}
	s.serve(childEnded)
	return nil
}

// receivedSpawn is a request with its descriptors.
type receivedSpawn struct {
	spawnRequest
	fds []int
}

// serve returns when the supervisor has closed the connection.
func (s *sandboxInit) serve(childEnded <-chan os.Signal) {
	requests := make(chan receivedSpawn)
	go receiveSpawns(s.conn, requests)
	for {
		var poll <-chan time.Time
		if len(s.ending) > 0 {
			poll = time.After(maxStopPollInterval)
		}
		select {
		case request, open := <-requests:
			if !open {
				return
			}
			s.spawn(request)
		case <-childEnded:
			s.reportEnds()
		case <-poll:
			s.reportEnds()
		}
	}
}

func receiveSpawns(conn *initConn, requests chan<- receivedSpawn) {
	defer close(requests)
	for {
		var request receivedSpawn
		attachment, err := conn.receive(&request.spawnRequest)
		if err != nil || attachment == nil {
			return
		}
		request.fds, _ = unix.ParseUnixRights(attachment)
		requests <- request
	}
}

func (s *sandboxInit) spawn(request receivedSpawn) {
	attr := &syscall.ProcAttr{Dir: request.Dir, Env: request.Env, Sys: &syscall.SysProcAttr{Credential: request.Credential}}
	for i, fd := range request.fds {
		defer func() { _ = unix.Close(fd) }()
		if request.InCgroup && i == len(request.fds)-1 {
			attr.Sys.UseCgroupFD, attr.Sys.CgroupFD = true, fd
		} else {
			attr.Files = append(attr.Files, uintptr(fd))
		}
	}
	if request.Path != shell {
		isolation.Shield(attr.Sys)
	}
	g := group{Mark: request.Mark}
	exited, err := s.children.spawn(&g, request.Path, request.Args, attr)
	if err != nil {
		_ = s.conn.send(initEvent{Mark: g.Mark, Failure: failureOf(err)}, nil)
		return
	}
	s.running[g] = exited
	// The process is not reaped yet, so the kernel can tell the supervisor what its id is outside.
	id := unix.UnixCredentials(&unix.Ucred{Pid: int32(g.ID), Uid: uint32(os.Getuid()), Gid: uint32(os.Getgid())})
	if s.conn.send(initEvent{Mark: g.Mark}, id) != nil {
		_ = s.conn.socket.Close() // a process that the supervisor cannot stop must not run
	}
}

// reportEnds reaps the children that have ended, and reports the groups that this has changed.
func (s *sandboxInit) reportEnds() {
	s.children.reap()
	maps.DeleteFunc(s.ending, func(g group, _ bool) bool {
		return s.children.release(g) && s.conn.send(initEvent{Mark: g.Mark, Released: true}, nil) == nil
	})
	for g, exited := range s.running {
		if len(exited) == 0 {
			continue
		}
		event := initEvent{Mark: g.Mark, Exited: new(<-exited), Released: s.children.release(g)}
		delete(s.running, g)
		if !event.Released {
			s.ending[g] = true
		}
		_ = s.conn.send(event, nil)
	}
}
