// Package rig gives tests processes to kill and pause, connections to cut, an etcd,
// and a way to wait for a condition. All of it is on loopback, and ends with the test.
package rig

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"sync/atomic"
	"syscall"
	"testing"
)

// Process is a program that can be killed and started again. If the test fails, the
// end of its output is logged.
type Process struct {
	Name string
	Args []string // the program first; a change applies from the next start

	tb             testing.TB
	stdout, stderr *os.File
	launch         func(*Process) (*run, error)
	current        atomic.Pointer[run]
}

// run is a Process from one start to its exit.
type run struct {
	pid    int
	signal func(syscall.Signal)
	wait   func() (code int)

	exited chan struct{}
	code   int // set before exited is closed
}

// Start runs a program. The first of args names it.
func Start(tb testing.TB, name string, args ...string) *Process {
	tb.Helper()
	return StartAs(tb, nil, name, args...)
}

// StartAs is [Start] under an account, or under the test's own if that is nil.
func StartAs(tb testing.TB, account *Account, name string, args ...string) *Process {
	tb.Helper()
	return start(tb, name, args, func(p *Process) (*run, error) {
		cmd := exec.Command(p.Args[0], p.Args[1:]...)
		cmd.Stdout, cmd.Stderr = p.stdout, p.stderr
		cmd.SysProcAttr = &syscall.SysProcAttr{}
		killWithParent(cmd.SysProcAttr)
		account.apply(cmd)
		if err := cmd.Start(); err != nil {
			return nil, err
		}
		return &run{
			pid:    cmd.Process.Pid,
			signal: func(s syscall.Signal) { _ = cmd.Process.Signal(s) },
			wait: func() int {
				_ = cmd.Wait()
				return cmd.ProcessState.ExitCode()
			},
		}, nil
	})
}

// StartFunc runs a program's main function in a goroutine, where the race detector sees
// it. Any signal cancels its context, and its PID is 0.
func StartFunc(tb testing.TB, name string, main func(ctx context.Context, stdout, stderr io.Writer) (code int)) *Process {
	tb.Helper()
	return start(tb, name, nil, func(p *Process) (*run, error) {
		ctx, cancel := context.WithCancel(context.Background())
		return &run{
			signal: func(syscall.Signal) { cancel() },
			wait: func() int {
				defer cancel()
				return main(ctx, p.stdout, p.stderr)
			},
		}, nil
	})
}

func start(tb testing.TB, name string, args []string, launch func(*Process) (*run, error)) *Process {
	tb.Helper()
	p := &Process{Name: name, Args: args, tb: tb, stdout: outputFile(tb), stderr: outputFile(tb), launch: launch}
	if err := p.Start(); err != nil {
		tb.Fatalf("%v; install it, or put it on PATH", err)
	}
	tb.Cleanup(func() {
		p.Kill()
		if text := p.Output(); tb.Failed() && text != "" {
			tb.Logf("the end of the output of %s:\n%s", p.Name, text[max(len(text)-6000, 0):])
		}
	})
	return p
}

func outputFile(tb testing.TB) *os.File {
	tb.Helper()
	f, err := os.OpenFile(filepath.Join(tb.TempDir(), "output"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { _ = f.Close() })
	return f
}

// Start runs the program again, once it has ended.
func (p *Process) Start() error {
	r, err := p.launch(p)
	if err != nil {
		return fmt.Errorf("cannot start %s: %w", p.Name, err)
	}
	r.exited = make(chan struct{})
	go func() {
		defer close(r.exited)
		r.code = r.wait()
	}()
	p.current.Store(r)
	return nil
}

// PID returns the id of the process that was started last.
func (p *Process) PID() int { return p.current.Load().pid }

// Signal does nothing to a process that has ended.
func (p *Process) Signal(s syscall.Signal) { p.current.Load().signal(s) }

// Kill returns when the process is gone.
func (p *Process) Kill() {
	r := p.current.Load()
	r.signal(syscall.SIGKILL)
	<-r.exited
}

// Exited reports whether the process has ended, and with which code.
func (p *Process) Exited() (code int, exited bool) {
	r := p.current.Load()
	select {
	case <-r.exited:
		return r.code, true
	default:
		return 0, false
	}
}

// Wait returns the exit code.
func (p *Process) Wait() (code int) {
	p.tb.Helper()
	Eventually(p.tb, p.Name+" ends", func() (exited bool) {
		code, exited = p.Exited()
		return exited
	})
	return code
}

// Stdout returns what the program has written to standard output, in all its runs.
func (p *Process) Stdout() string { return contents(p.stdout) }

// Stderr returns what the program has written to standard error, in all its runs.
func (p *Process) Stderr() string { return contents(p.stderr) }

// Output returns Stdout followed by Stderr.
func (p *Process) Output() string { return p.Stdout() + p.Stderr() }

// Discard forgets the output so far.
func (p *Process) Discard() {
	_ = p.stdout.Truncate(0)
	_ = p.stderr.Truncate(0)
}

func contents(f *os.File) string {
	text, _ := os.ReadFile(f.Name())
	return string(text)
}
