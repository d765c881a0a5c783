package node

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client/protocol"
)

const patience = time.Minute

// agentArg makes the test binary run an agent, given a server and a data directory.
const agentArg = "-be-agent"

func TestMain(m *testing.M) {
	if len(os.Args) == 4 && os.Args[1] == agentArg {
		a, err := Open(testConfig(os.Args[2], os.Args[3]))
		if err == nil {
			err = a.Run(context.Background())
		}
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(m.Run())
}

func testConfig(url, dataDir string) Config {
	conn, err := protocol.Connect(protocol.Config{Endpoints: []string{url}})
	if err != nil {
		panic(err)
	}
	return Config{
		Conn: conn, Endpoints: url, DataDir: dataDir, Name: "n1",
		Size: api.Size{MemoryMB: 1024, VCores: 4}, Log: slog.New(slog.DiscardHandler),
		Isolation: Isolation{User: SelfUser, Cgroup: NoCgroup},
	}
}

// rig is a fake server and the data directory of its node.
type rig struct {
	*fakeServer
	cfg     Config
	scratch string // where commands and the test leave files for each other
}

func newRig(tb testing.TB) *rig {
	r := &rig{fakeServer: newFakeServer(tb), scratch: tb.TempDir()}
	r.cfg = testConfig(r.url, tb.TempDir())
	tb.Cleanup(func() {
		if err := KillAll(r.cfg.DataDir); err != nil {
			tb.Errorf("KillAll: %v", err)
		}
		// This is also where the race detector reports on a supervisor.
		if log, _ := os.ReadFile(r.path("supervisor.log")); len(log) > 0 {
			tb.Errorf("the supervisor complained:\n%s", log)
		}
	})
	return r
}

func (r *rig) path(parts ...string) string {
	return filepath.Join(string(containersIn(r.cfg.DataDir)), filepath.Join(parts...))
}

// start runs an agent in this process, and returns what stops it.
func (r *rig) start() (stop func()) {
	r.tb.Helper()
	a, err := Open(r.cfg)
	if err != nil {
		r.tb.Fatal(err)
	}
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan error)
	go func() { done <- a.Run(ctx) }()
	stop = sync.OnceFunc(func() {
		cancel()
		if err := <-done; err != nil {
			r.tb.Errorf("Run: %v", err)
		}
	})
	r.tb.Cleanup(stop)
	return stop
}

// spawn runs an agent as a process, and returns what ends its whole group with a signal.
func (r *rig) spawn(inherit ...*os.File) (kill func(syscall.Signal)) {
	r.tb.Helper()
	self, err := os.Executable()
	if err != nil {
		r.tb.Fatal(err)
	}
	cmd := exec.Command(self, agentArg, r.url, r.cfg.DataDir)
	cmd.Env = append(os.Environ(), "YARN_TOKEN=secret", "LANG=C")
	cmd.Stderr, cmd.ExtraFiles = os.Stderr, inherit
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		r.tb.Fatal(err)
	}
	kill = func(sig syscall.Signal) {
		if cmd.ProcessState == nil {
			_ = syscall.Kill(-cmd.Process.Pid, sig)
			_ = cmd.Process.Kill() // an agent started in the background ignores SIGINT
			_ = cmd.Wait()
		}
	}
	r.tb.Cleanup(func() { kill(syscall.SIGKILL) })
	return kill
}

// launch gives the command the scratch directory as $S, and a function `await`
// that waits for a file there.
func (r *rig) launch(command string, options ...func(*job)) *job {
	const await = `await() { until [ -e "$S/$1" ]; do sleep 0.02; done; }; `
	scratch := func(j *job) { j.Launch.Environment = api.Entries{"S": r.scratch} }
	return r.fakeServer.launch(await+command, append([]func(*job){scratch}, options...)...)
}

func grace(d time.Duration) func(*job) { return func(j *job) { j.GraceMs = d.Milliseconds() } }

func (r *rig) touch(name string) {
	r.tb.Helper()
	if err := os.WriteFile(filepath.Join(r.scratch, name), nil, 0o600); err != nil {
		r.tb.Fatal(err)
	}
}

// line waits for a command to write a line to a scratch file.
func (r *rig) line(name string) string {
	r.tb.Helper()
	var data []byte
	eventually(r.tb, "a line in "+name, func() bool {
		data, _ = os.ReadFile(filepath.Join(r.scratch, name))
		return strings.HasSuffix(string(data), "\n")
	})
	return strings.TrimSpace(string(data))
}

func (r *rig) pid(name string) int {
	r.tb.Helper()
	pid, err := strconv.Atoi(r.line(name))
	if err != nil || pid <= 1 {
		r.tb.Fatalf("%s holds no pid: %d, %v", name, pid, err)
	}
	return pid
}

func alive(pid int) bool { return syscall.Kill(pid, 0) == nil }

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func eventually(tb testing.TB, what string, done func() bool) {
	tb.Helper()
	for limit := time.Now().Add(patience); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(limit) {
			tb.Fatalf("timed out waiting for %s", what)
		}
	}
}

func wantContains(tb testing.TB, got any, part string) {
	tb.Helper()
	if !strings.Contains(fmt.Sprint(got), part) {
		tb.Errorf("got %q, want it to contain %q", fmt.Sprint(got), part)
	}
}
