package e2e

import (
	"bytes"
	"debug/buildinfo"
	"debug/elf"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/minicluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/rig"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

// serveArgs run a server without a node, which logs only warnings.
func serveArgs(dataDir string, flags ...string) []string {
	return append([]string{"serve", "--no-node", "--log-level=warn", "--listen=127.0.0.1:0", "--data-dir", dataDir}, flags...)
}

func launchServe(t *testing.T, dataDir string, flags ...string) *rig.Process {
	t.Helper()
	return rmtest.Launch(t, rmtest.Build(t), serveArgs(dataDir, flags...)...)
}

// expectFailure waits for p to exit with code, having printed one line that has all the words.
func expectFailure(t *testing.T, p *rig.Process, code int, words ...string) {
	t.Helper()
	got := p.Wait()
	text := p.Output()
	isOneLine := strings.Count(text, "\n") == 1 && strings.HasPrefix(text, "rmserver: ")
	missing := func(word string) bool { return !strings.Contains(text, word) }
	if got != code || !isOneLine || slices.ContainsFunc(words, missing) {
		t.Errorf("got exit code %d and %q, want %d and one line with %q", got, text, code, words)
	}
}

func TestSecondServerOnTheSameDataIsRefusedAndDisturbsNothing(t *testing.T) {
	c := startCluster(t, rmtest.Options{})
	expectFailure(t, launchServe(t, c.DataDir, "--listen", c.Address), 1, "another rmserver", c.DataDir, "--data-dir")
	if endpoint, _ := os.ReadFile(filepath.Join(c.DataDir, "endpoint")); string(endpoint) != c.URL+"\n" {
		t.Errorf("the endpoint file holds %q", endpoint)
	}
	if app := c.AwaitEnd(c.Submit("true")); app.EndReason != api.EndSucceeded {
		t.Errorf("got %+v", app)
	}
}

func TestPortInUseGivesOneLineAndLeavesNoStaleEndpoint(t *testing.T) {
	c := startCluster(t, rmtest.Options{NoNode: true})
	c.Stop()
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	defer taken.Close()
	address := taken.Addr().String()
	expectFailure(t, launchServe(t, c.DataDir, "--listen", address), 1, address, "in use", "--listen")
	if _, err := os.Stat(filepath.Join(c.DataDir, "endpoint")); err == nil {
		t.Error("the endpoint file of the server that crashed is still there")
	}
}

func TestUnusableDataDirectoryGivesOneLineAndIsKept(t *testing.T) {
	becomes := func(text string) func([]byte) []byte { return func([]byte) []byte { return []byte(text) } }
	page := os.Getpagesize()
	truncated := func(db []byte) []byte { return db[:2*page] }
	zeroed := func(db []byte) []byte {
		clear(db[2*page:])
		return db
	}
	garbled := func(db []byte) []byte { return bytes.ReplaceAll(db, []byte(`"user":`), []byte(`"user";`)) }
	for name, damage := range map[string]struct {
		file   string
		change func([]byte) []byte
		words  []string
	}{
		"newer format":    {"format", becomes("99\n"), []string{"format 99", "newer rmserver"}},
		"foreign format":  {"format", becomes("ext4"), []string{"format number", "--data-dir"}},
		"short token":     {"token", becomes("1234"), []string{"token", "delete the file"}},
		"empty store":     {"state.db", becomes(""), []string{"state.db", "restore it"}},
		"foreign store":   {"state.db", becomes(strings.Repeat("text", page)), []string{"state.db", "restore it"}},
		"truncated store": {"state.db", truncated, []string{"state.db", "restore it"}},
		"zeroed pages":    {"state.db", zeroed, []string{"damaged", "restore it"}},
		"damaged records": {"state.db", garbled, []string{"damaged", "restore it"}},
	} {
		t.Run(name, func(t *testing.T) {
			c := startCluster(t, rmtest.Options{NoNode: true})
			c.Submit("true")
			c.Stop()
			path := filepath.Join(c.DataDir, damage.file)
			good, err := os.ReadFile(path)
			check(t, err)
			good = good[:min(len(good), 256*page)] // the rest of the store is a hole
			check(t, os.WriteFile(path, damage.change(slices.Clone(good)), 0o600))
			expectFailure(t, launchServe(t, c.DataDir), 1, damage.words...)

			check(t, os.WriteFile(path, good, 0o600))
			c.Restart()
			if apps, err := c.Client.Apps(t.Context(), api.AppFilter{}); len(apps) != 1 || err != nil {
				t.Errorf("after the repair: got %v, %v; want the one application", apps, err)
			}
		})
	}
}

func TestBadFlagGivesOneLineAndExitCodeTwo(t *testing.T) {
	t.Parallel()
	expectFailure(t, launchServe(t, t.TempDir(), "--grace", "10"), 2, "--grace", "no unit", "rmserver serve --help")
}

func TestFailedCommitStopsTheServerAndAcknowledgesNothing(t *testing.T) {
	c := startCluster(t, rmtest.Options{NoNode: true})
	c.Submit("true")
	acknowledged := 1
	c.Stop()

	// The limit on the size of a file, 1 or 2 MiB by the shell, stands in for a broken disk.
	endpointFile := filepath.Join(c.DataDir, "endpoint")
	check(t, os.Remove(endpointFile))
	withLimit := []string{"sh", "-c", `ulimit -f 2048; exec "$@"`, "sh", rmtest.Build(t)}
	limited := rig.Start(t, "rmserver serve", slices.Concat(withLimit, serveArgs(c.DataDir), []string{"--audit-log", os.DevNull})...)
	var endpoint []byte
	rig.Eventually(t, "it is ready", func() bool {
		endpoint, _ = os.ReadFile(endpointFile)
		return len(endpoint) > 0
	})
	rm, err := client.New(client.Config{Endpoints: []string{string(endpoint)}, Token: c.Token, Retries: -1})
	check(t, err)
	// Files of this size are kept in the store's own file, which so grows until a commit fails.
	var refused api.Submission
	for n := 0; err == nil && n < 100; n++ {
		fresh, idErr := rm.NewApplication(t.Context())
		check(t, idErr)
		refused = minicluster.Job(c.Dir, "true")
		refused.ID = fresh.ID
		refused.Launch.Files = api.Entries{"data": fresh.ID + strings.Repeat("x", 50_000)}
		err = rm.Submit(t.Context(), refused)
		if err == nil {
			acknowledged++
		}
	}
	if api.CodeOf(err) != api.CodeUnavailable {
		t.Fatalf("got %v, want %s", err, api.CodeUnavailable)
	}
	expectFailure(t, limited, 1, "cannot write to the store", "file too large", "restart")

	c.Restart()
	if apps, err := c.Client.Apps(t.Context(), api.AppFilter{}); len(apps) != acknowledged {
		t.Errorf("got %d applications, %v; want the %d that were acknowledged", len(apps), err, acknowledged)
	}
	check(t, c.Client.Submit(t.Context(), refused))
}

func TestSIGTERMStopsTheServerAndNotItsContainers(t *testing.T) {
	c := startCluster(t, rmtest.Options{})
	id, release := startBlockedJob(t, c, 0)
	c.Signal(syscall.SIGTERM)
	rig.Eventually(t, "it has shut down", func() bool {
		_, err := os.Stat(filepath.Join(c.DataDir, "endpoint"))
		return err != nil
	})
	c.Restart()
	release()
	if app := c.AwaitEnd(id); app.EndReason != api.EndSucceeded {
		t.Errorf("got %+v", app)
	}
}

func TestBinaryIsStatic(t *testing.T) {
	path := rmtest.Build(t)
	info, err := buildinfo.ReadFile(path)
	if err != nil || !slices.Contains(info.Settings, debug.BuildSetting{Key: "CGO_ENABLED", Value: "0"}) {
		t.Fatalf("got %v, %v; want a build without cgo", info, err)
	}
	if runtime.GOOS != "linux" { // macOS links every program to its system library
		return
	}
	binary, err := elf.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer binary.Close()
	if slices.ContainsFunc(binary.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP || p.Type == elf.PT_DYNAMIC }) {
		t.Error("the binary needs a dynamic linker")
	}
}
