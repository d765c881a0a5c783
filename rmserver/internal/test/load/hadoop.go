package load

import (
	"bufio"
	"bytes"
	"context"
	_ "embed"
	"fmt"
	"io"
	"os/exec"
	"sync"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/hadoop"
)

//go:embed Fleet.java
var fleetSource string

// hadoopFleet sends commands to Fleet.java.
type hadoopFleet struct {
	cmd       *exec.Cmd
	commands  io.Writer
	responses *bufio.Scanner
	log       bytes.Buffer
	closed    sync.Once
}

// OnHadoop returns when the nodes have joined a cluster, which should have been started with NoNodes.
func OnHadoop(ctx context.Context, cluster *hadoop.Cluster, nodes Nodes) (Fleet, error) {
	program, err := cluster.Program(ctx, "Fleet", fleetSource)
	if err != nil {
		return nil, err
	}
	f := &hadoopFleet{cmd: cluster.Command(ctx, program[0], program[1:]...)}
	f.cmd.Stderr = &f.log
	f.commands, err = f.cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	responses, err := f.cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	f.responses = bufio.NewScanner(responses)
	if err := f.cmd.Start(); err != nil {
		return nil, err
	}
	if err := f.send("nodes", nodes.Count, nodes.Size.MemoryMB, nodes.Size.VCores, nodes.Heartbeat.Milliseconds()); err != nil {
		return nil, err
	}
	return f, nil
}

func (f *hadoopFleet) send(words ...any) error {
	if _, err := fmt.Fprintln(f.commands, words...); err == nil {
		for f.responses.Scan() {
			if f.responses.Text() == "done" { // Java prints its own warnings there too
				return nil
			}
		}
	}
	f.Close()
	return fmt.Errorf("the simulated nodes ended (%v) during the command %v:\n%s", f.cmd.ProcessState, words, f.log.Bytes())
}

func (f *hadoopFleet) AwaitMaster(app string) error { return f.send("master", app) }
func (f *hadoopFleet) AwaitGranted(total int) error { return f.send("granted", total) }
func (f *hadoopFleet) Settle() error                { return f.send("settle") }

func (f *hadoopFleet) Ask(a Ask) error {
	return f.send("ask", a.App, a.Count, a.Size.MemoryMB, a.Size.VCores)
}

func (f *hadoopFleet) Close() {
	f.closed.Do(func() {
		_ = f.cmd.Process.Kill()
		_ = f.cmd.Wait()
	})
}
