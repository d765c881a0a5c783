package hadoop

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// Daemon is a long-running process of a cluster. It is not safe for concurrent use.
type Daemon struct {
	name, log string
	command   func() *exec.Cmd

	process *os.Process // nil unless it is meant to run
	exited  chan struct{}
}

// daemon declares a process. The command comes from [Cluster.Command] or [Cluster.Java].
func (c *Cluster) daemon(name string, command func() *exec.Cmd) *Daemon {
	return &Daemon{name: name, log: filepath.Join(c.Dir, name+".log"), command: command}
}

func (c *Cluster) javaDaemon(name, class string, settings []string) *Daemon {
	args := append(c.classListFlags(name), class)
	for _, setting := range settings {
		args = append(args, "-D"+setting)
	}
	return c.daemon(name, func() *exec.Cmd { return c.Java(context.Background(), args...) })
}

// startHelper starts a daemon that is neither a ResourceManager nor a node.
func (c *Cluster) startHelper(name string, args []string) error {
	d := c.daemon(name, func() *exec.Cmd { return c.Command(context.Background(), args[0], args[1:]...) })
	c.helpers = append(c.helpers, d)
	return d.Start()
}

// Start does not wait for the daemon to be ready. See [Cluster.AwaitReady].
func (d *Daemon) Start() error {
	if d.process != nil {
		return fmt.Errorf("%s has been started already", d.name)
	}
	log, err := os.OpenFile(d.log, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	cmd := d.command()
	cmd.Stdout, cmd.Stderr = log, log
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("starting %s: %w", d.name, err)
	}
	exited := make(chan struct{})
	d.process, d.exited = cmd.Process, exited
	go func() {
		defer close(exited)
		_ = cmd.Wait()
	}()
	return nil
}

// PID is that of a daemon that has been started.
func (d *Daemon) PID() int { return d.process.Pid }

// Kill ends the daemon as a crash would. It can be started again.
func (d *Daemon) Kill() {
	if d.process != nil {
		_ = d.process.Kill()
		<-d.exited
		d.process = nil
	}
}

func (d *Daemon) crashed() bool {
	select {
	case <-d.exited:
		return d.process != nil
	default:
		return false
	}
}

func (d *Daemon) tail() []byte {
	text, _ := os.ReadFile(d.log)
	return text[max(len(text)-8192, 0):]
}
