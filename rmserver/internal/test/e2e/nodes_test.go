package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/rig"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

func withVCores(n int64) api.Size { return api.Size{MemoryMB: 4096, VCores: n} }

func TestKillingTheServerAndEachAgentLosesNothingAndRepeatsNothing(t *testing.T) {
	c := startCluster(t, rmtest.Options{NoNode: true})
	victims := []interface {
		Stop()
		Restart()
	}{c.Server, c.AddAgent("n1", withVCores(4)), c.AddAgent("n2", withVCores(4)), c.AddAgent("n3", withVCores(4))}

	// These leave one vcore on each node, and run through all that follows.
	long := c.Submit(`echo ran >>$DIR/long$YARN_SHELL_ID; echo before; await end; echo after`, func(s *api.Submission) {
		s.Instances, s.Size.VCores = 3, 3
	})
	for i := 1; i <= 3; i++ {
		c.AwaitLines(fmt.Sprint("long", i), 1)
	}

	var short []string
	for round, victim := range victims {
		// Three of these end while the victim is dead, and the rest wait or are launched.
		for range 8 {
			const command = `echo ran >>$DIR/short%d; echo >>$DIR/began%[2]d; await go%[2]d; echo >>$DIR/ended%[2]d; exit %[1]d`
			short = append(short, c.Submit(fmt.Sprintf(command, len(short), round)))
		}
		c.AwaitLines(fmt.Sprint("began", round), 3)
		victim.Stop()
		c.Touch(fmt.Sprint("go", round))
		c.AwaitLines(fmt.Sprint("ended", round), 3)
		victim.Restart()
	}
	c.Touch("end")

	for n, id := range short {
		app := c.AwaitEnd(id)
		if runs := len(c.Lines(fmt.Sprint("short", n))); app.ExitCode == nil || *app.ExitCode != n || runs != 1 {
			t.Errorf("command %d ran %d times and ended as %+v", n, runs, app)
		}
	}
	expectEnd(t, c, long, api.EndSucceeded)
	var nodes []string
	for _, ctr := range c.Containers(long) {
		nodes = append(nodes, ctr.NodeID)
		runs, out := c.Lines(fmt.Sprint("long", ctr.Instance)), c.Log(ctr.ID, api.Stdout)
		if len(runs) != 1 || out != "before\nafter\n" {
			t.Errorf("instance %d ran %d times and printed %q", ctr.Instance, len(runs), out)
		}
	}
	slices.Sort(nodes)
	if !slices.Equal(nodes, []string{"n1", "n2", "n3"}) {
		t.Errorf("the instances ran on %v", nodes)
	}
}

func TestEndDuringAnOutageKeepsItsTime(t *testing.T) {
	// A node reports how long ago a container ended, so the recorded end is late by the
	// report's time in transit. The outage must be longer than that for the two to differ.
	const outage = time.Second
	for _, down := range []string{"server with its node", "server", "agent"} {
		t.Run(down, func(t *testing.T) {
			remote := down != "server with its node"
			c := startCluster(t, rmtest.Options{NoNode: remote})
			stop, restart := c.Stop, c.Restart
			if remote {
				agent := c.AddAgent("n1", withVCores(1))
				if down == "agent" {
					stop, restart = agent.Stop, agent.Restart
				}
			}
			id := c.Submit("echo $$ >$DIR/pid; await go")
			pid := c.AwaitLines("pid", 1)[0]
			rig.Eventually(t, "its start is reported", func() bool { return c.Containers(id)[0].LaunchTime != 0 })
			stop()
			c.Touch("go")
			rig.Eventually(t, "the process ends", func() bool { return !alive(pid) })
			time.Sleep(outage)
			back := time.Now().UnixMilli()
			restart()
			expectEnd(t, c, id, api.EndSucceeded)
			app, ended := c.App(id), c.Containers(id)[0].FinishedTime
			if ended >= back {
				t.Errorf("the end is dated %d ms after the outage", ended-back)
			}
			attempts, err := c.Client.Attempts(t.Context(), id)
			check(t, err)
			if app.FinishedTime != ended || attempts[0].FinishedTime != ended || app.ElapsedMs != ended-app.StartedTime {
				t.Errorf("the container ended at %d, the attempt is %+v, and the application %+v", ended, attempts[0], app)
			}
		})
	}
}

func TestUnresponsiveNodeIsLostAndItsContainersAreKilledWhenItReturns(t *testing.T) {
	c := startCluster(t, rmtest.Options{NoNode: true, NodeTimeout: 3 * time.Second})
	unresponsive := c.AddAgent("unresponsive", withVCores(2))
	const command = `echo $$ >>$DIR/$YARN_APPLICATION_ID; await go$$`
	once := c.Submit(command)
	retried := c.Submit(command, func(s *api.Submission) { s.MaxAttempts = 2 })
	lostPIDs := []string{c.AwaitLines(once, 1)[0], c.AwaitLines(retried, 1)[0]}
	c.AddAgent("spare", withVCores(2))
	unresponsive.Stop()

	if app := expectEnd(t, c, once, api.EndNodeLost); app.ExitCode != nil || !strings.Contains(app.Diagnostics, "unresponsive") {
		t.Errorf("the lost application reads %+v", app)
	}
	c.AwaitNode("unresponsive", api.NodeLost)
	second := c.AwaitLines(retried, 2)[1]
	if !alive(lostPIDs[0]) || !alive(lostPIDs[1]) {
		t.Fatal("the processes did not outlive their agent")
	}

	unresponsive.Restart()
	c.AwaitNode("unresponsive", api.NodeRunning)
	rig.Eventually(t, "the lost containers are killed", func() bool { return !slices.ContainsFunc(lostPIDs, alive) })
	c.Touch("go" + second)
	expectEnd(t, c, retried, api.EndSucceeded)
	containers := c.Containers(retried)
	if len(containers) != 2 || containers[0].ExitStatus != api.ExitAborted || containers[1].NodeID != "spare" {
		t.Errorf("the containers are %+v", containers)
	}
}

func TestJobsAvoidANodeWhoseAgentHasDisconnected(t *testing.T) {
	c := startCluster(t, rmtest.Options{NodeSize: api.Size{MemoryMB: 1024}})
	large := c.AddLinkedAgent("large", api.Size{MemoryMB: 8192})
	// ranOn returns the nodes of the containers of a job that has succeeded at its first attempt.
	ranOn := func() (nodes []string) {
		t.Helper()
		id := c.Submit("true")
		expectEnd(t, c, id, api.EndSucceeded)
		if attempts, err := c.Client.Attempts(t.Context(), id); err != nil || len(attempts) != 1 {
			t.Fatalf("got the attempts %+v, %v; want one", attempts, err)
		}
		for _, ctr := range c.Containers(id) {
			nodes = append(nodes, ctr.NodeID)
		}
		return nodes
	}
	if nodes := ranOn(); nodes[0] != "large" {
		t.Fatalf("the job ran on %v, and not on the node with the most free resources", nodes)
	}

	large.Stop()
	// Until then the server could send a launch into the agent's last poll, and count it as delivered.
	rig.Eventually(t, "the server has seen the agent leave", func() bool { return large.ToServers[0].Connections() == 0 })
	if nodes := ranOn(); nodes[len(nodes)-1] != "local" {
		t.Errorf("with its agent gone, the job ran on %v", nodes)
	}
	if m, err := c.Client.Metrics(t.Context()); err != nil || m.UnhealthyNodes != 1 || m.LostNodes != 0 {
		t.Errorf("got %+v, %v", m, err)
	}

	large.Restart()
	if nodes := ranOn(); nodes[0] != "large" {
		t.Errorf("with its agent back, the job ran on %v", nodes)
	}
}

func TestDrainedNodeFinishesItsWorkAndTakesNoMore(t *testing.T) {
	c := startCluster(t, rmtest.Options{NoNode: true})
	agent := c.AddAgent("n1", withVCores(4))
	running := c.Submit("echo >$DIR/running; await go")
	c.AwaitLines("running", 1)
	if state, err := c.Client.SetNodeState(t.Context(), "n1", api.NodeDraining); err != nil || state != api.NodeDraining {
		t.Fatalf("draining gave %s, %v", state, err)
	}
	waiting := c.Submit("true")
	c.Touch("go")
	expectEnd(t, c, running, api.EndSucceeded)
	c.AwaitNode("n1", api.NodeDrained)

	agent.Restart() // as for an upgrade
	c.Log(c.Containers(running)[0].ID, api.Stdout)
	if containers := c.Containers(waiting); len(containers) > 0 {
		t.Fatalf("a drained node was given %+v", containers)
	}
	if _, err := c.Client.SetNodeState(t.Context(), "n1", api.NodeRunning); err != nil {
		t.Fatal(err)
	}
	expectEnd(t, c, waiting, api.EndSucceeded)
}

func TestDisconnectedAgentEnforcesTheDeadlineThatItKnows(t *testing.T) {
	c := startCluster(t, rmtest.Options{NoNode: true})
	link := c.AddLinkedAgent("far-away", withVCores(1)).ToServers[0]
	id := c.Submit("echo $$ >$DIR/pid; await never", func(s *api.Submission) {
		s.Timeouts.Timeout = []api.TimeoutSetting{lifetimeUntil(time.Now().Add(time.Hour))}
	})
	pid := c.AwaitLines("pid", 1)[0]
	set := func(d time.Duration) (warning string) {
		timeout, err := c.Client.SetTimeout(t.Context(), id, lifetimeUntil(time.Now().Add(d)))
		check(t, err)
		return timeout.Warning
	}

	set(4 * time.Second)
	if warning := set(5 * time.Second); warning != "" {
		t.Fatalf("an extension that the node heard of gave the warning %q", warning)
	}
	link.Cut()
	if warning := set(time.Hour); !strings.Contains(warning, "far-away") {
		t.Errorf("an extension that the node cannot hear of gave the warning %q", warning)
	}
	rig.Eventually(t, "the agent stops the container", func() bool { return !alive(pid) })
	link.Heal()
	if app := expectEnd(t, c, id, api.EndLifetime); !strings.Contains(app.Diagnostics, "far-away") {
		t.Errorf("the diagnostics are %q", app.Diagnostics)
	}
}

func TestLogsOfARemoteContainerAreReadThroughTheServer(t *testing.T) {
	c := startCluster(t, rmtest.Options{NoNode: true})
	agent := c.AddAgent("n1", withVCores(1))
	id := c.Submit(`printf 'one\377'; echo warning >&2; echo >$DIR/ready; await go; head -c 6000000 /dev/zero; printf last`)
	c.AwaitLines("ready", 1)
	ctr := c.Containers(id)[0].ID
	rig.Eventually(t, "the output so far is there", func() bool {
		return c.Log(ctr, api.Stdout) == "one\xff" && c.Log(ctr, api.Stderr) == "warning\n"
	})

	c.Touch("go")
	expectEnd(t, c, id, api.EndSucceeded)
	const size = 4 + 6_000_000 + 4
	tail, err := c.Client.Log(t.Context(), ctr, api.Stdout, -4, 0)
	if err != nil || string(tail.Data) != "last" || tail.Offset != size-4 || tail.Size != size {
		t.Errorf("the end of the log is %+v, %v", tail, err)
	}
	if n := len(c.Log(ctr, api.Stdout)); n != 4<<20 {
		t.Errorf("a read without a limit gave %d bytes", n)
	}
	agent.Stop()
	if _, err := c.Client.Log(t.Context(), ctr, api.Stdout, 0, 0); api.CodeOf(err) != api.CodeNodeUnreachable {
		t.Errorf("the log on a dead node gave %v", err)
	}
}
