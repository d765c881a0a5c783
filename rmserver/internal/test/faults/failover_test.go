//go:build all

package faults

import (
	"bufio"
	"fmt"
	"net"
	"net/http"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/rig"
)

// longLease keeps the roles as they are, however loaded the machine is.
const longLease = "--lease=5m"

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
	c := newCluster(t, "etcd").serve("--no-node", longLease)
	active, standby := c.roles()
	id := c.submit("true")
	reply := func(s *server, path string) string {
		status, header, body := get(s.url() + path)
		return fmt.Sprintf("%d <%s> refresh=%s %s", status, header.Get("Location"), header.Get("Refresh"), body)
	}
	for _, path := range []string{"/ws/v1/cluster/apps?user=a%20b&limit=1", "/ws/v1/cluster/schedules/a%2Fb", "/cluster", "//elsewhere"} {
		wantText(t, reply(standby, path), "307 <"+active.url()+path+"> refresh= ")
	}
	wantText(t, reply(standby, "/ws/v1/cluster/info"), "200 <>", `"haState":"STANDBY"`, string(api.FeaturePlainCommands))
	wantText(t, reply(active, "/ws/v1/cluster/info"), "200 <>", `"haState":"ACTIVE"`, `"rmStateStoreName":"etcd"`)
	wantText(t, reply(standby, "/isActive"), "405 <>", "I am not Active!")
	wantText(t, reply(active, "/isActive"), "200 <>", "I am Active!")
	_, output := c.rmserver("application", "-status", id, "--server", standby.url()+","+active.url(), "--token-file", c.tokenFile())
	wantText(t, output, id, "ACCEPTED")

	_, output = c.rmserver("serve", "--no-node", "--listen=127.0.0.1:0", "--data-dir", t.TempDir(), "--store", "etcd://"+c.etcd.Address)
	wantText(t, output, "another token", active.url(), "copy its token file")

	// A server that is told to stop hands over at once, whatever the lease.
	standby.Signal(syscall.SIGSTOP)
	if active.Signal(syscall.SIGTERM); active.Wait() != 0 {
		t.Error("the active server did not stop cleanly")
	}
	standby.Signal(syscall.SIGCONT)
	rig.Eventually(t, "the standby is active", func() bool { return standby.answers(http.StatusOK) })

	// Its own lease outlives a server that is killed, and is no place to send anyone.
	standby.Kill()
	check(t, standby.Start())
	rig.Eventually(t, "it is back", func() bool { return standby.answers(http.StatusMethodNotAllowed) })
	wantText(t, reply(standby, "/ws/v1/cluster/apps"), "307 <> refresh=1")
}

func TestPausedLeaderWakesAsAStandby(t *testing.T) {
	t.Parallel()
	c := newCluster(t, "etcd").serve("--no-node").addAgents(1)
	id := c.submit(untilReleased)
	c.reaches(id, running)
	former, next := c.roles()
	former.Signal(syscall.SIGSTOP)
	rig.Eventually(t, "the standby is active", func() bool { return next.answers(http.StatusOK) })

	// These lie in its sockets as it wakes.
	var asked []net.Conn
	for _, request := range []string{"PUT /ws/v1/cluster/apps/" + id + "/state", "GET /ws/v1/cluster/apps/" + id} {
		conn, err := net.Dial("tcp", former.address)
		check(t, err)
		defer conn.Close()
		const body = `{"state":"KILLED"}`
		_, err = fmt.Fprintf(conn, "%s HTTP/1.1\r\nHost: %s\r\nAuthorization: Bearer %s\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s",
			request, former.address, token, len(body), body)
		check(t, err)
		asked = append(asked, conn)
	}
	// The agent leaves the silent server by itself.
	if app := c.reaches(c.submit("true"), ended); app.EndReason != api.EndSucceeded {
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
	c.release()
	if app := c.reaches(id, ended); app.EndReason != api.EndSucceeded || len(c.runs()) != 1 {
		t.Errorf("got %+v after the runs %v", app, c.runs())
	}
}

func TestEmbeddedNodesAndMastersFollowAFailover(t *testing.T) {
	t.Parallel()
	c := newCluster(t, "etcd").serve("--node-memory-mb=1024", "--node-vcores=3")
	c.awaitNodes(2)
	active, _ := c.roles()
	_, err := c.rm.SetNodeState(t.Context(), strings.ReplaceAll(active.Name, " ", ""), api.NodeDraining)
	check(t, err)

	fresh, err := c.rm.NewApplication(t.Context())
	check(t, err)
	sub := submission(fresh.ID, trace+`exec "$SELF" as-master`, c.dir)
	sub.Master, sub.Launch.Environment["SELF"], sub.Launch.Environment["WORK"] = true, self(t), strings.TrimPrefix(untilReleased, trace)
	check(t, c.rm.Submit(t.Context(), sub))
	rig.Eventually(t, "the master and its workers run", func() bool { return len(c.runs()) == 3 })
	active.Kill()
	c.release()
	if app := c.reaches(fresh.ID, ended); app.EndReason != api.EndSucceeded || len(c.runs()) != 3 {
		t.Errorf("got %+v after the runs %v", app, c.runs())
	}
}

func TestClusterMovesFromBboltToEtcdAndBack(t *testing.T) {
	t.Parallel()
	old := newCluster(t, "bbolt").serve("--no-node").addAgents(1)
	done, live := old.submit("exit 3"), old.submit(untilReleased)
	old.reaches(done, ended)
	old.reaches(live, running)
	must := func(args ...string) {
		t.Helper()
		if code, output := old.rmserver(args...); code != 0 {
			t.Fatal(output)
		}
	}
	backup := filepath.Join(t.TempDir(), "backup")
	must("backup", backup, "--data-dir", old.servers[0].dataDir)
	old.servers[0].Kill()

	c := newCluster(t, "etcd")
	c.servers[0].address, c.servers[0].dataDir, c.dir = old.servers[0].address, old.servers[0].dataDir, old.dir
	c.connect()
	must("restore", backup, "--store", "etcd://"+c.etcd.Address)
	c.serve("--no-node", longLease)
	outcomes := func(c *cluster) string { return fmt.Sprint(c.app(done).EndReason, " ", c.app(live).EndReason) }
	wantText(t, outcomes(c), "FAILED UNKNOWN")

	must("backup", backup, "--server", strings.Join(c.urls(), ","), "--token-file", c.tokenFile())
	back := newCluster(t, "bbolt")
	must("restore", backup, "--data-dir", back.servers[0].dataDir)
	wantText(t, outcomes(back.serve("--no-node")), "FAILED UNKNOWN")
}
