// Package rig gives tests real processes to kill and pause, connections to cut, and
// an etcd. All of it is on loopback, and ends with the test.
package rig

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/freeport"
)

// Process is a program that can be killed and started again.
type Process struct {
	Name string
	Args []string // the program first

	tb  testing.TB
	log string

	mu     sync.Mutex
	cmd    *exec.Cmd
	exited chan struct{}
}

// Start runs a program. If the test fails, the end of its output is shown.
func Start(tb testing.TB, name string, args ...string) *Process {
	tb.Helper()
	p := &Process{Name: name, Args: args, tb: tb, log: filepath.Join(tb.TempDir(), "log")}
	if err := p.Start(); err != nil {
		tb.Fatalf("%v; install it, or put it on PATH", err)
	}
	tb.Cleanup(func() {
		p.Kill()
		if text := p.Output(); tb.Failed() && text != "" {
			tb.Logf("the end of the output of %s:\n%s", name, text[max(len(text)-6000, 0):])
		}
	})
	return p
}

// Start runs the program again, once it has ended.
func (p *Process) Start() error {
	log, err := os.OpenFile(p.log, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	cmd, exited := exec.Command(p.Args[0], p.Args[1:]...), make(chan struct{})
	cmd.Stdout, cmd.Stderr = log, log
	Tie(cmd)
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("cannot start %s: %w", p.Name, err)
	}
	go func() {
		_ = cmd.Wait()
		close(exited)
	}()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.cmd, p.exited = cmd, exited
	return nil
}

func (p *Process) current() (*exec.Cmd, chan struct{}) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.cmd, p.exited
}

// Signal does nothing to a process that has ended.
func (p *Process) Signal(s syscall.Signal) {
	cmd, _ := p.current()
	_ = cmd.Process.Signal(s)
}

// Kill returns when the process is gone.
func (p *Process) Kill() {
	p.Signal(syscall.SIGKILL)
	_, exited := p.current()
	<-exited
}

// Exited reports whether the process has ended, and with which code.
func (p *Process) Exited() (code int, exited bool) {
	cmd, done := p.current()
	select {
	case <-done:
		return cmd.ProcessState.ExitCode(), true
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

// Output is all that the program has written, in all its lives.
func (p *Process) Output() string {
	text, _ := os.ReadFile(p.log)
	return string(text)
}

// Discard forgets the output so far.
func (p *Process) Discard() { _ = os.Truncate(p.log, 0) }

// FreeAddress returns one that is still free when a process that was killed comes back.
func FreeAddress(tb testing.TB) string {
	tb.Helper()
	address, err := freeport.Address()
	if err != nil {
		tb.Fatal(err)
	}
	return address
}

// PID returns the id of the process that was started last.
func (p *Process) PID() int {
	cmd, _ := p.current()
	return cmd.Process.Pid
}
