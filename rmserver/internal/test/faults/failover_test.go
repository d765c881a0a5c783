//go:build all

package faults

import (
	"bufio"
	"fmt"
	"net"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/minicluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/rig"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

// withLongLease keeps the active server active, however loaded the machine is.
var withLongLease = rmtest.Options{NoNode: true, Flags: []string{"--lease=5m"}}

func wantText(t *testing.T, text string, words ...string) {
	t.Helper()
	for _, word := range words {
		if !strings.Contains(text, word) {
			t.Errorf("got %q, want it to have %q", text, word)
		}
	}
}

func TestStandbyRedirectsAsHadoopsDoes(t *testing.T) {
	t.Parallel()
	c := startCluster(t, rig.StartEtcd(t), withLongLease)
	active, standby := c.AwaitActive()
	id := c.Submit("true")
	reply := func(s *minicluster.Server, path string) string {
		r := s.Get(path)
		return fmt.Sprintf("%d <%s> refresh=%s %s", r.Status, r.Header.Get("Location"), r.Header.Get("Refresh"), r.Body)
	}
	for _, path := range []string{
		"/ws/v1/cluster/apps?user=a%20b&limit=1", "/ws/v1/cluster/schedules/a%2Fb", "/cluster", "//elsewhere",
	} {
		wantText(t, reply(standby, path), "307 <"+active.URL+path+"> refresh= ")
	}
	wantText(t, reply(standby, "/ws/v1/cluster/info"), "200 <>", `"haState":"STANDBY"`, string(api.FeaturePlainCommands))
	wantText(t, reply(active, "/ws/v1/cluster/info"), "200 <>", `"haState":"ACTIVE"`, `"rmStateStoreName":"etcd"`)
	wantText(t, reply(standby, "/isActive"), "405 <>", "I am not Active!")
	wantText(t, reply(active, "/isActive"), "200 <>", "I am Active!")
	output := rmtest.MustRun(t, "application", "-status", id, "--server", standby.URL+","+active.URL, "--token-file", c.TokenFile)
	wantText(t, output, id, "ACCEPTED")

	third := rmtest.Run(t, "serve", "--no-node", "--listen=127.0.0.1:0", "--data-dir", t.TempDir(),
		"--store", "etcd://"+c.Etcd.Address)
	wantText(t, third.Stderr, "another token", active.URL, "copy its token file")

	// A server that is told to stop hands over at once, whatever the lease.
	standby.Signal(syscall.SIGSTOP)
	active.Signal(syscall.SIGTERM)
	if active.Wait() != 0 {
		t.Error("the active server did not stop cleanly")
	}
	standby.Signal(syscall.SIGCONT)
	rig.Eventually(t, "the standby is active", standby.IsActive)

	// A server that is killed and restarted finds its own old lease, and must not redirect to itself.
	standby.Kill()
	check(t, standby.Start())
	rig.Eventually(t, "it is back", standby.IsStandby)
	wantText(t, reply(standby, "/ws/v1/cluster/apps"), "307 <> refresh=1")
}

func TestPausedLeaderWakesAsAStandby(t *testing.T) {
	t.Parallel()
	c := startCluster(t, rig.StartEtcd(t), rmtest.Options{NoNode: true})
	addAgents(c, 1)
	id := c.Submit(recordRun + awaitRelease)
	c.AwaitRunning(id)
	former, next := c.AwaitActive()
	former.Signal(syscall.SIGSTOP)
	rig.Eventually(t, "the standby is active", next.IsActive)

	// These requests are waiting in its sockets when it wakes.
	var asked []net.Conn
	for _, request := range []string{"PUT /ws/v1/cluster/apps/" + id + "/state", "GET /ws/v1/cluster/apps/" + id} {
		conn, err := net.Dial("tcp", former.Address)
		check(t, err)
		defer conn.Close()
		const body = `{"state":"KILLED"}`
		_, err = fmt.Fprintf(conn, "%s HTTP/1.1\r\nHost: %s\r\nAuthorization: Bearer %s\r\n"+
			"Content-Type: application/json\r\nContent-Length: %d\r\n\r\n%s",
			request, former.Address, c.Token, len(body), body)
		check(t, err)
		asked = append(asked, conn)
	}
	// The agent fails over by itself from the server that does not respond.
	if app := c.AwaitEnd(c.Submit("true")); app.EndReason != api.EndSucceeded {
		t.Errorf("while the former leader was paused: got %+v", app)
	}
	former.Signal(syscall.SIGCONT)
	for _, conn := range asked {
		status, err := bufio.NewReader(conn).ReadString('\n')
		check(t, err)
		wantText(t, status, "307")
	}

	// And it can lead again.
	next.Kill()
	release(c)
	if app := c.AwaitEnd(id); app.EndReason != api.EndSucceeded || len(recordedRuns(c)) != 1 {
		t.Errorf("got %+v after the runs %v", app, recordedRuns(c))
	}
}

func TestEmbeddedNodesAndAMsFollowAFailover(t *testing.T) {
	t.Parallel()
	c := startCluster(t, rig.StartEtcd(t), rmtest.Options{NodeSize: api.Size{MemoryMB: 1024, VCores: 3}})
	for _, s := range c.Servers {
		c.AwaitNode(s.Name, api.NodeRunning)
	}
	active, _ := c.AwaitActive()
	_, err := c.Client.SetNodeState(t.Context(), active.Name, api.NodeDraining)
	check(t, err)

	id := c.Submit(recordRun+`exec "$SELF" as-master`, func(s *api.Submission) {
		s.Master = true
		s.Launch.Environment["SELF"] = testBinary(t)
		s.Launch.Environment["WORK"] = awaitRelease
	})
	rig.Eventually(t, "the AM and its workers run", func() bool { return len(recordedRuns(c)) == 3 })
	active.Kill()
	release(c)
	if app := c.AwaitEnd(id); app.EndReason != api.EndSucceeded || len(recordedRuns(c)) != 3 {
		t.Errorf("got %+v after the runs %v", app, recordedRuns(c))
	}
}

func TestClusterMovesFromBboltToEtcdAndBack(t *testing.T) {
	t.Parallel()
	old := startCluster(t, nil, rmtest.Options{NoNode: true})
	addAgents(old, 1)
	done, live := old.Submit("exit 3"), old.Submit(recordRun+awaitRelease)
	old.AwaitEnd(done)
	old.AwaitRunning(live)
	backup := filepath.Join(t.TempDir(), "backup")
	rmtest.MustRun(t, "backup", backup, "--data-dir", old.DataDir)
	old.Kill()

	etcd := rig.StartEtcd(t)
	rmtest.MustRun(t, "restore", backup, "--store", "etcd://"+etcd.Address)
	inPlace := minicluster.Options{Server: withLongLease, Address: old.Address, Etcd: etcd, FailoverTimeout: failoverTimeout}
	inPlace.Server.DataDir = old.DataDir
	c := minicluster.Start(t, inPlace)
	outcomes := func(c *minicluster.Cluster) string {
		return fmt.Sprint(c.App(done).EndReason, " ", c.App(live).EndReason)
	}
	wantText(t, outcomes(c), "FAILED UNKNOWN")

	dataDir := t.TempDir()
	rmtest.MustRun(t, "backup", backup, "--server", strings.Join(c.URLs(), ","), "--token-file", c.TokenFile)
	rmtest.MustRun(t, "restore", backup, "--data-dir", dataDir)
	wantText(t, outcomes(startCluster(t, nil, rmtest.Options{NoNode: true, DataDir: dataDir})), "FAILED UNKNOWN")
}
