package executor

import (
	"maps"
	"os"
	"os/signal"
	"runtime"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/node/isolation"
)

// initMain is the main function of the first process of a pid namespace. It serves one sandbox
// after another. When it exits, which it does with the supervisor, the kernel kills all the other processes.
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
	requests := make(chan receivedRequest)
	go receiveRequests(conn, requests)
	for request := range requests {
		s := &sandboxThread{
			conn: conn, children: newReaper(childrenOfInit),
			running: map[group]<-chan syscall.WaitStatus{}, ending: map[group]bool{},
		}
		left := make(chan bool)
		go func() {
			runtime.LockOSThread() // so the thread ends with the goroutine, and the sandbox with the thread
			left <- s.enter(request.Enter) && s.serve(requests, childEnded)
		}()
		if !<-left {
			break
		}
		_ = conn.send(initEvent{}, nil)
	}
	return nil
}

// receivedRequest is a request with its descriptors.
type receivedRequest struct {
	initRequest
	fds []int
}

func receiveRequests(conn *initConn, requests chan<- receivedRequest) {
	defer close(requests)
	for {
		var request receivedRequest
		attachment, err := conn.receive(&request.initRequest)
		if err != nil {
			return
		}
		if attachment != nil {
			request.fds, _ = unix.ParseUnixRights(attachment)
		}
		requests <- request
	}
}

// childrenOfInit is for a [sandboxThread]. Orphans go to the main thread.
func childrenOfInit() []int {
	if !listsChildren() {
		return adopted()
	}
	return append(childrenOfThread(1, 1), childrenOfThread(1, unix.Gettid())...)
}

// sandboxThread starts and reaps an application's processes, and tells the supervisor. It is
// the only thread of init inside the sandbox's mounts and restrictions, so all its methods run there.
type sandboxThread struct {
	conn     *initConn
	children *reaper
	running  map[group]<-chan syscall.WaitStatus // the groups whose first process runs
	ending   map[group]bool                      // those that still have other processes
}

func (s *sandboxThread) enter(request *enterRequest) bool {
	failure := failureOf(request.Policy.Enter(request.Work))
	return s.conn.send(initEvent{Failure: failure}, nil) == nil && failure == nil
}

// serve reports whether it was told to leave, and no process is left that the next application could meet.
func (s *sandboxThread) serve(requests <-chan receivedRequest, childEnded <-chan os.Signal) bool {
	for {
		var poll <-chan time.Time
		if len(s.ending) > 0 {
			poll = time.After(maxStopPollInterval)
		}
		select {
		case request := <-requests:
			if request.Spawn == nil {
				return request.Leave && len(childrenOfInit()) == 0
			}
			s.spawn(request.Spawn, request.fds)
		case <-childEnded:
			s.reportEnds()
		case <-poll:
			s.reportEnds()
		}
	}
}

func (s *sandboxThread) spawn(request *spawnRequest, fds []int) {
	attr := &syscall.ProcAttr{Dir: request.Dir, Env: request.Env, Sys: &syscall.SysProcAttr{Credential: request.Credential}}
	for i, fd := range fds {
		defer func() { _ = unix.Close(fd) }()
		if request.InCgroup && i == len(fds)-1 {
			attr.Sys.UseCgroupFD, attr.Sys.CgroupFD = true, fd
		} else {
			attr.Files = append(attr.Files, uintptr(fd))
		}
	}
	if request.Path != shell { // the fetcher
		isolation.Shield(attr.Sys)
	}
	g := group{Mark: request.Mark}
	exited, err := s.children.spawn(&g, request.Path, request.Args, attr)
	if err != nil {
		failure := failureOf(err)
		if os.Geteuid() != 0 {
			failure.Errno = 0 // the application can lower our limits, and must not make the node seem broken that way
		}
		_ = s.conn.send(initEvent{Mark: g.Mark, Failure: failure}, nil)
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
func (s *sandboxThread) reportEnds() {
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
