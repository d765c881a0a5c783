package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/node"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

func TestKillingTheServerAndEachAgentLosesNothingAndRepeatsNothing(t *testing.T) {
	c := nodesStart(t, rmtest.Options{})
	victims := []interface {
		Stop()
		Restart()
	}{c.Server, c.join("n1", 4), c.join("n2", 4), c.join("n3", 4)}

	// These leave one vcore on each node, and run through all that follows.
	long := c.submit(api.Submission{Instances: 3, Size: api.Size{MemoryMB: 64, VCores: 3}},
		`echo ran >>$S/long$YARN_SHELL_ID; echo before; await end; echo after`)
	for i := 1; i <= 3; i++ {
		c.lines(fmt.Sprint("long", i), 1)
	}

	var short []string
	for round, victim := range victims {
		// Three of these end while the victim is dead, and the rest wait or are launched.
		for range 8 {
			short = append(short, c.submit(api.Submission{}, fmt.Sprintf(
				`echo ran >>$S/short%d; echo >>$S/began%[2]d; await go%[2]d; echo >>$S/ended%[2]d; exit %[1]d`, len(short), round)))
		}
		c.lines(fmt.Sprint("began", round), 3)
		victim.Stop()
		c.touch(fmt.Sprint("go", round))
		c.lines(fmt.Sprint("ended", round), 3)
		victim.Restart()
	}
	c.touch("end")

	for n, id := range short {
		if app := c.ended(id); app.ExitCode == nil || *app.ExitCode != n || len(c.lines(fmt.Sprint("short", n), 1)) != 1 {
			t.Errorf("command %d ran %d times and ended as %+v", n, len(c.lines(fmt.Sprint("short", n), 1)), app)
		}
	}
	c.endsAs(long, api.EndSucceeded)
	var nodes []string
	for _, k := range c.containers(long) {
		nodes = append(nodes, k.NodeID)
		if runs, out := c.lines(fmt.Sprint("long", k.Instance), 1), c.log(k.ID, api.Stdout); len(runs) != 1 || out != "before\nafter\n" {
			t.Errorf("instance %d ran %d times and printed %q", k.Instance, len(runs), out)
		}
	}
	if slices.Sort(nodes); !slices.Equal(nodes, []string{"n1", "n2", "n3"}) {
		t.Errorf("the instances ran on %v", nodes)
	}
}

func TestEndDuringAnOutageOfTheServerKeepsItsTime(t *testing.T) {
	for _, remote := range []bool{false, true} {
		t.Run(fmt.Sprint("remote=", remote), func(t *testing.T) {
			c := &nodesCluster{startServed(t, rmtest.Options{NoNode: remote})}
			if remote {
				c.join("n1", 1)
			}
			id := c.submit(api.Submission{}, "echo $$ >$S/pid; await go")
			pid := c.lines("pid", 1)[0]
			c.eventually("its start is reported", func() bool { return c.containers(id)[0].LaunchTime != 0 })
			c.Stop()
			c.touch("go")
			c.eventually("the process ends", func() bool { return !nodesAlive(pid) })
			time.Sleep(time.Second)
			back := time.Now().UnixMilli()
			c.Restart()
			c.endsAs(id, api.EndSucceeded)
			if late := c.containers(id)[0].FinishedTime - back; late >= 0 {
				t.Errorf("the end is dated %d ms after the server came back", late)
			}
		})
	}
}

func TestSilentNodeIsLostAndWhatWasWrittenOffIsKilledWhenItReturns(t *testing.T) {
	c := nodesStart(t, rmtest.Options{NodeTimeout: 3 * time.Second})
	silent := c.join("silent", 2)
	const command = `echo $$ >>$S/$YARN_APPLICATION_ID; await go$$`
	once, retried := c.submit(api.Submission{}, command), c.submit(api.Submission{MaxAttempts: 2}, command)
	writtenOff := []string{c.lines(once, 1)[0], c.lines(retried, 1)[0]}
	c.join("spare", 2)
	silent.Stop()

	if app := c.endsAs(once, api.EndNodeLost); app.ExitCode != nil || !strings.Contains(app.Diagnostics, "silent") {
		t.Errorf("the lost application reads %+v", app)
	}
	c.awaitNode("silent", api.NodeLost)
	second := c.lines(retried, 2)[1]
	if !nodesAlive(writtenOff[0]) || !nodesAlive(writtenOff[1]) {
		t.Fatal("the processes did not outlive their agent")
	}

	silent.Restart()
	c.awaitNode("silent", api.NodeRunning)
	c.eventually("what was written off is killed", func() bool { return !slices.ContainsFunc(writtenOff, nodesAlive) })
	c.touch("go" + second)
	c.endsAs(retried, api.EndSucceeded)
	if ks := c.containers(retried); len(ks) != 2 || ks[0].ExitStatus != api.ExitAborted || ks[1].NodeID != "spare" {
		t.Errorf("the containers are %+v", ks)
	}
}

func TestDrainedNodeFinishesItsWorkAndTakesNoMore(t *testing.T) {
	c := nodesStart(t, rmtest.Options{})
	agent := c.join("n1", 4)
	running := c.submit(api.Submission{}, "echo >$S/running; await go")
	c.lines("running", 1)
	if state, err := c.Client.SetNodeState(t.Context(), "n1", api.NodeDraining); err != nil || state != api.NodeDraining {
		t.Fatalf("draining gave %s, %v", state, err)
	}
	waiting := c.submit(api.Submission{}, "true")
	c.touch("go")
	c.endsAs(running, api.EndSucceeded)
	c.awaitNode("n1", api.NodeDrained)

	agent.Restart() // as for an upgrade
	c.log(c.containers(running)[0].ID, api.Stdout)
	if ks := c.containers(waiting); len(ks) > 0 {
		t.Fatalf("a drained node was given %+v", ks)
	}
	if _, err := c.Client.SetNodeState(t.Context(), "n1", api.NodeRunning); err != nil {
		t.Fatal(err)
	}
	c.endsAs(waiting, api.EndSucceeded)
}

// joinThroughLink starts an agent whose connections to the server can be cut.
func (c *nodesCluster) joinThroughLink(name string) (setCut func(bool)) {
	target, err := url.Parse(c.URL)
	c.must(err)
	var cut atomic.Bool
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) }
	link := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if cut.Load() {
			panic(http.ErrAbortHandler)
		}
		proxy.ServeHTTP(w, r)
	}))
	c.t.Cleanup(link.Close)

	dir := c.t.TempDir()
	agent := exec.Command(rmtest.Build(c.t), "node", "--server", link.URL, "--data-dir", dir, "--name", name, "--container-user", node.SelfUser)
	agent.Env = append(os.Environ(), "YARN_TOKEN="+c.Token)
	c.must(agent.Start())
	c.t.Cleanup(func() {
		_ = agent.Process.Kill()
		_ = agent.Wait()
		c.must(node.KillAll(dir))
	})
	c.awaitNode(name, api.NodeRunning)
	return func(now bool) {
		cut.Store(now)
		link.CloseClientConnections()
	}
}

func TestCutOffAgentEnforcesTheDeadlineThatItKnows(t *testing.T) {
	c := nodesStart(t, rmtest.Options{})
	setCut := c.joinThroughLink("far-away")
	id := c.submit(api.Submission{Timeouts: api.TimeoutSettings{Timeout: []api.TimeoutSetting{nodesLifetime(time.Hour)}}},
		"echo $$ >$S/pid; await never")
	pid := c.lines("pid", 1)[0]
	set := func(d time.Duration) (warning string) {
		timeout, err := c.Client.SetTimeout(t.Context(), id, nodesLifetime(d))
		c.must(err)
		return timeout.Warning
	}

	set(4 * time.Second)
	if warning := set(5 * time.Second); warning != "" {
		t.Fatalf("an extension that the node heard of gave the warning %q", warning)
	}
	setCut(true)
	if warning := set(time.Hour); !strings.Contains(warning, "far-away") {
		t.Errorf("an extension that the node cannot hear of gave the warning %q", warning)
	}
	c.eventually("the agent stops the container", func() bool { return !nodesAlive(pid) })
	setCut(false)
	if app := c.endsAs(id, api.EndLifetime); !strings.Contains(app.Diagnostics, "far-away") {
		t.Errorf("the diagnostics are %q", app.Diagnostics)
	}
}

func TestLogsOfARemoteContainerAreReadThroughTheServer(t *testing.T) {
	c := nodesStart(t, rmtest.Options{})
	agent := c.join("n1", 1)
	id := c.submit(api.Submission{}, `printf 'one\377'; echo warning >&2; echo >$S/ready; await go; head -c 6000000 /dev/zero; printf last`)
	c.lines("ready", 1)
	k := c.containers(id)[0].ID
	c.eventually("the output so far is there", func() bool { return c.log(k, api.Stdout) == "one\xff" && c.log(k, api.Stderr) == "warning\n" })

	c.touch("go")
	c.endsAs(id, api.EndSucceeded)
	const size = 4 + 6_000_000 + 4
	if tail, err := c.Client.Log(t.Context(), k, api.Stdout, -4, 0); err != nil || string(tail.Data) != "last" || tail.Offset != size-4 || tail.Size != size {
		t.Errorf("the end of the log is %+v, %v", tail, err)
	}
	if n := len(c.log(k, api.Stdout)); n != 4<<20 {
		t.Errorf("a read without a limit gave %d bytes", n)
	}
	agent.Stop()
	if _, err := c.Client.Log(t.Context(), k, api.Stdout, 0, 0); api.CodeOf(err) != api.CodeNodeUnreachable {
		t.Errorf("the log on a dead node gave %v", err)
	}
}

func TestMasterThatDiesOrGoesSilentGetsANewAttemptAndLosesItsToken(t *testing.T) {
	c := nodesStart(t, rmtest.Options{MasterTimeout: 5 * time.Second})
	c.join("n1", 4)
	// The process only hands over its credentials, and the test speaks for it.
	id := c.submit(api.Submission{Master: true, MaxAttempts: 3},
		`echo $YARN_ATTEMPT_ID $YARN_ATTEMPT_TOKEN $YARN_ENDPOINTS $$ >>$S/masters; await exit$$`)
	type master struct {
		*client.Client
		attempt api.AttemptID
		pid     string
	}
	register := func(n int) master {
		fields := strings.Fields(c.lines("masters", n)[n-1])
		attempt, err := api.ParseAttemptID(fields[0])
		c.must(err)
		own, err := client.New(client.Config{Token: fields[1], Endpoints: fields[2:3]})
		c.must(err)
		_, err = own.RegisterMaster(t.Context(), attempt)
		c.must(err)
		return master{own, attempt, fields[3]}
	}

	dies := register(1)
	_, err := dies.Allocate(t.Context(), dies.attempt, api.Allocate{Sequence: 1, Asks: []api.Ask{{ID: 1, Total: 1, Size: nodesSize}}})
	c.must(err)
	granted, err := dies.MasterEvents(t.Context(), dies.attempt, 0)
	c.must(err)
	_, err = dies.Allocate(t.Context(), dies.attempt, api.Allocate{Sequence: 2, Launches: []api.ContainerLaunch{{
		ContainerID: granted.Events[0].ContainerID, Launch: c.launch("echo $$ >$S/worker; await never"),
	}}})
	c.must(err)
	worker := c.lines("worker", 1)[0]
	c.touch("exit" + dies.pid)

	silent := register(2)
	if nodesAlive(worker) {
		t.Error("the first attempt's worker runs beside the second attempt")
	}
	last := register(3)
	if nodesAlive(silent.pid) {
		t.Error("the silent master runs beside its successor")
	}

	for _, old := range []master{dies, silent} {
		if _, err := old.Allocate(t.Context(), old.attempt, api.Allocate{Sequence: 9}); api.CodeOf(err) != api.CodeAttemptOver {
			t.Errorf("a heartbeat of %s gave %v", old.attempt, err)
		}
		if err := old.UnregisterMaster(t.Context(), last.attempt, api.Unregister{FinalStatus: api.StatusFailed}); !nodesDenied(err) {
			t.Errorf("the token of %s, used for %s, gave %v", old.attempt, last.attempt, err)
		}
	}
	if _, err := last.Kill(t.Context(), id); !nodesDenied(err) {
		t.Errorf("a master's token, used to kill, gave %v", err)
	}
	c.must(last.UnregisterMaster(t.Context(), last.attempt, api.Unregister{FinalStatus: api.StatusSucceeded}))
	c.touch("exit" + last.pid)
	c.endsAs(id, api.EndSucceeded)

	attempts, err := c.Client.Attempts(t.Context(), id)
	c.must(err)
	if len(attempts) != 3 || !strings.Contains(attempts[0].Diagnostics, "not unregistered") || !strings.Contains(attempts[1].Diagnostics, "silent") {
		t.Errorf("the attempts are %+v", attempts)
	}
}

func nodesDenied(err error) bool {
	return api.CodeOf(err) == api.CodeUnauthenticated || api.CodeOf(err) == api.CodeForbidden
}
