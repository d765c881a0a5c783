package executor

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/fileutil"
	"github.com/yarnform/terraform-provider-yarn/rmserver/retry"
)

const (
	// supervisorTimeout bounds every wait for a supervisor to start, reply or exit.
	supervisorTimeout = 30 * time.Second
	// pollInterval is the pause between two checks of whether a process has exited.
	pollInterval = 2 * time.Millisecond
	// maxSocketPath is the longest address of a Unix socket on every platform.
	maxSocketPath = 103
)

// Conn is a connection to a supervisor. Send and Receive may run concurrently,
// each in one goroutine at a time. After an error from either, connect again.
type Conn struct {
	socket net.Conn
	out    *json.Encoder
	in     *json.Decoder

	outdated bool
}

// Connect connects to the supervisor of d, and starts one if there is none. It
// returns the status of every container that is not retired.
func (d Dir) Connect() (*Conn, []Status, error) {
	if err := d.create(); err != nil {
		return nil, nil, err
	}
	deadline := time.Now().Add(supervisorTimeout)
	ctx, cancel := context.WithDeadline(context.Background(), deadline)
	defer cancel()
	var err error
	for range retry.Every(pollInterval).Attempts(ctx) {
		var socket net.Conn
		socket, err = d.dial()
		wasRunning := err == nil
		if !wasRunning {
			socket, err = d.startSupervisor()
		}
		if err == nil {
			c := &Conn{socket: socket, out: json.NewEncoder(socket), in: json.NewDecoder(socket)}
			c.out.SetEscapeHTML(false) // which would take six bytes for each < in a file
			var all []Status
			all, err = c.receiveBefore(deadline)
			if err == nil {
				return c, c.readGreeting(all), nil
			}
			_ = c.Close()
		}
		// A supervisor that had its socket or its lock may have been exiting, so try
		// again. The failure of one that was just started is final.
		if !wasRunning && !errors.Is(err, fileutil.ErrLocked) {
			break
		}
	}
	return nil, nil, fmt.Errorf("cannot reach the supervisor of containers: %w; see %s", err, d.path(logName))
}

// readGreeting learns the supervisor's revision from its first message, and returns the containers in that. A
// supervisor without containers sends a status with no id, except that of release 0.1.0, which sends none.
func (c *Conn) readGreeting(statuses []Status) []Status {
	c.outdated = len(statuses) == 0 || statuses[0].Revision < revision
	return slices.DeleteFunc(statuses, func(s Status) bool { return s.ID == "" })
}

// Outdated reports whether the supervisor would ignore a part of a [Launch], such as its isolation.
func (c *Conn) Outdated() bool { return c.outdated }

// Send delivers orders. Once it returns, they are carried out even if the caller dies.
func (c *Conn) Send(orders ...Order) error {
	if c.outdated {
		orders = slices.Clone(orders)
		for i := range orders {
			orders[i].Launch = orders[i].Launch.withoutCachedFiles()
		}
	}
	return c.out.Encode(orders)
}

// withoutCachedFiles returns a launch that has the content of those files in it. If
// one cannot be read it returns nil, and the container ends without a process.
func (l *Launch) withoutCachedFiles() *Launch {
	if l == nil || len(l.CachedFiles) == 0 {
		return l
	}
	out := *l
	out.Files, out.CachedFiles = map[string]string{}, nil
	for name, cached := range l.CachedFiles {
		text, err := os.ReadFile(cached)
		if err != nil {
			return nil
		}
		out.Files[name] = string(text)
	}
	maps.Copy(out.Files, l.Files)
	return &out
}

// Receive waits for containers to change, and returns their latest statuses.
func (c *Conn) Receive() ([]Status, error) {
	var statuses []Status
	err := c.in.Decode(&statuses)
	return statuses, err
}

func (c *Conn) receiveBefore(deadline time.Time) ([]Status, error) {
	_ = c.socket.SetReadDeadline(deadline)
	defer func() { _ = c.socket.SetReadDeadline(time.Time{}) }()
	return c.Receive()
}

// Close interrupts Send and Receive. Containers keep running.
func (c *Conn) Close() error { return c.socket.Close() }

// dial connects to the socket, through a temporary link if its path is too long for an address.
func (d Dir) dial() (net.Conn, error) {
	path := d.path(socketName)
	if len(path) <= maxSocketPath {
		return net.Dial("unix", path)
	}
	if _, err := os.Lstat(path); err != nil {
		return nil, err
	}
	short, err := os.MkdirTemp("/tmp", "rmserver") // $TMPDIR can be too long itself
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(short) }()
	link := filepath.Join(short, socketName)
	if err := os.Symlink(path, link); err != nil {
		return nil, err
	}
	return net.Dial("unix", link)
}

// startSupervisor hands the new process its lock and its first connection, so
// it is never running without holding the lock.
func (d Dir) startSupervisor() (net.Conn, error) {
	lock, err := fileutil.OpenLocked(d.path(lockName))
	if err != nil {
		return nil, err
	}
	defer func() { _ = lock.Close() }()
	log, err := os.OpenFile(d.path(logName), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	defer func() { _ = log.Close() }()
	parentEnd, childEnd, err := socketPair()
	if err != nil {
		return nil, err
	}
	defer func() { _, _ = parentEnd.Close(), childEnd.Close() }()
	self, err := ownBinary()
	if err != nil {
		return nil, err
	}
	cmd := &exec.Cmd{
		Path: self, Args: []string{supervisorName, string(d)}, Dir: string(d),
		Env:         []string{},
		Stderr:      log,
		ExtraFiles:  []*os.File{lockFD - 3: lock, connFD - 3: childEnd},
		SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	go func() { _ = cmd.Wait() }() // leaves no zombie if it exits before we do
	return net.FileConn(parentEnd)
}

func socketPair() (a, b *os.File, err error) {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	fds, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return nil, nil, os.NewSyscallError("socketpair", err)
	}
	syscall.CloseOnExec(fds[0])
	syscall.CloseOnExec(fds[1])
	return os.NewFile(uintptr(fds[0]), socketName), os.NewFile(uintptr(fds[1]), socketName), nil
}

// KillAll ends every container without a grace period, and waits for that.
func (d Dir) KillAll() error {
	conn, statuses, err := d.Connect()
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close() }()
	deadline := time.Now().Add(supervisorTimeout)
	running := map[string]bool{}
	for {
		for _, s := range statuses {
			if s.HasEnded() {
				delete(running, s.ID)
			} else if !running[s.ID] {
				running[s.ID] = true
				if err := conn.Send(Order{ID: s.ID, Stop: api.StopOrdered}); err != nil {
					return err
				}
			}
		}
		if len(running) == 0 {
			return nil
		}
		statuses, err = conn.receiveBefore(deadline)
		if err != nil {
			return fmt.Errorf("%d containers in %s have not ended: %w", len(running), d, err)
		}
	}
}

// AwaitExit waits for the supervisor to exit, which it does once no agent is connected
// and no container runs.
func (d Dir) AwaitExit() error { return d.awaitExit(supervisorTimeout) }

// KillUntilExit is [Dir.AwaitExit] after [Dir.KillAll]. It also kills what the
// supervisor starts meanwhile, on the last orders of an agent that has died.
func (d Dir) KillUntilExit() (err error) {
	for range supervisorTimeout / time.Second {
		err = d.awaitExit(time.Second)
		if !errors.Is(err, fileutil.ErrLocked) {
			break
		}
		if err := d.KillAll(); err != nil {
			return err
		}
	}
	return err
}

func (d Dir) awaitExit(timeout time.Duration) error {
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	var lock *os.File
	var err error
	for range retry.Every(pollInterval).Attempts(ctx) {
		lock, err = fileutil.OpenLocked(d.path(lockName))
		if !errors.Is(err, fileutil.ErrLocked) {
			break
		}
	}
	if err != nil {
		return fmt.Errorf("waiting for the supervisor of %s to exit: %w", d, err)
	}
	return fileutil.Unlock(lock)
}
