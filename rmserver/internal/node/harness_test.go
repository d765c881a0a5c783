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
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/rig"
)

const testTimeout = time.Minute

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
		Isolation: Isolation{User: SelfUser, Cgroup: NoCgroup, Waived: true},
	}
}

// harness is a fake server and the data directory of its node.
type harness struct {
	*fakeServer
	cfg     Config
	scratch string // where commands and the test leave files for each other
}

func newHarness(tb testing.TB) *harness {
	h := &harness{fakeServer: newFakeServer(tb), scratch: tb.TempDir()}
	h.cfg = testConfig(h.url, tb.TempDir())
	tb.Cleanup(func() {
		if err := KillAll(h.cfg.DataDir); err != nil {
			tb.Errorf("KillAll: %v", err)
		}
		// This is also where the race detector reports on a supervisor.
		if log, _ := os.ReadFile(h.path("supervisor.log")); len(log) > 0 {
			tb.Errorf("the supervisor logged errors:\n%s", log)
		}
	})
	return h
}

func (h *harness) path(parts ...string) string {
	return filepath.Join(string(containersIn(h.cfg.DataDir)), filepath.Join(parts...))
}

// start runs an agent in this process, and returns a function that stops it.
func (h *harness) start() (stop func()) {
	h.tb.Helper()
	a, err := Open(h.cfg)
	if err != nil {
		h.tb.Fatal(err)
	}
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan error)
	go func() { done <- a.Run(ctx) }()
	stop = sync.OnceFunc(func() {
		cancel()
		if err := <-done; err != nil {
			h.tb.Errorf("Run: %v", err)
		}
	})
	h.tb.Cleanup(stop)
	return stop
}

// spawn runs an agent as a process, and returns a function that ends its whole group with a signal.
func (h *harness) spawn(inherit ...*os.File) (kill func(syscall.Signal)) {
	h.tb.Helper()
	self, err := os.Executable()
	if err != nil {
		h.tb.Fatal(err)
	}
	cmd := exec.Command(self, agentArg, h.url, h.cfg.DataDir)
	cmd.Env = append(os.Environ(), "YARN_TOKEN=secret", "LANG=C")
	cmd.Stderr, cmd.ExtraFiles = os.Stderr, inherit
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		h.tb.Fatal(err)
	}
	kill = func(sig syscall.Signal) {
		if cmd.ProcessState == nil {
			_ = syscall.Kill(-cmd.Process.Pid, sig)
			_ = cmd.Process.Kill() // an agent started in the background ignores SIGINT
			_ = cmd.Wait()
		}
	}
	h.tb.Cleanup(func() { kill(syscall.SIGKILL) })
	return kill
}

// launch gives the command the scratch directory as $S, and a function `await`
// that waits for a file there.
func (h *harness) launch(command string, options ...func(*job)) *job {
	const await = `await() { until [ -e "$S/$1" ]; do sleep 0.02; done; }; `
	scratch := func(j *job) { j.Launch.Environment = api.Entries{"S": h.scratch} }
	return h.fakeServer.launch(await+command, append([]func(*job){scratch}, options...)...)
}

func grace(d time.Duration) func(*job) { return func(j *job) { j.GraceMs = d.Milliseconds() } }

func (h *harness) touch(name string) {
	h.tb.Helper()
	if err := os.WriteFile(filepath.Join(h.scratch, name), nil, 0o600); err != nil {
		h.tb.Fatal(err)
	}
}

// line waits for a command to write a line to a scratch file.
func (h *harness) line(name string) string {
	h.tb.Helper()
	var data []byte
	rig.Eventually(h.tb, "there is a line in "+name, func() bool {
		data, _ = os.ReadFile(filepath.Join(h.scratch, name))
		return strings.HasSuffix(string(data), "\n")
	})
	return strings.TrimSpace(string(data))
}

func (h *harness) pid(name string) int {
	h.tb.Helper()
	pid, err := strconv.Atoi(h.line(name))
	if err != nil || pid <= 1 {
		h.tb.Fatalf("%s holds no pid: %d, %v", name, pid, err)
	}
	return pid
}

func alive(pid int) bool { return syscall.Kill(pid, 0) == nil }

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func wantContains(tb testing.TB, got any, part string) {
	tb.Helper()
	if !strings.Contains(fmt.Sprint(got), part) {
		tb.Errorf("got %q, want it to contain %q", fmt.Sprint(got), part)
	}
}
