package e2e

import (
	"bytes"
	"context"
	"debug/buildinfo"
	"debug/elf"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

// serveProcess is one run of the binary that is expected to end.
type serveProcess struct {
	t      *testing.T
	cmd    *exec.Cmd
	output bytes.Buffer
}

// launchServe runs rmserver serve without a node, after the shell has run prelude.
func launchServe(t *testing.T, prelude, dataDir string, flags ...string) *serveProcess {
	t.Helper()
	args := []string{"-c", prelude + `exec "$@"`, "sh", rmtest.Build(t), "serve", "--no-node", "--log-level=warn", "--listen=127.0.0.1:0", "--data-dir", dataDir}
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	p := &serveProcess{t: t, cmd: exec.CommandContext(ctx, "sh", append(args, flags...)...)}
	p.cmd.Stdout, p.cmd.Stderr = &p.output, &p.output
	t.Cleanup(func() {
		cancel()
		_ = p.cmd.Wait()
	})
	if err := p.cmd.Start(); err != nil {
		t.Fatal(err)
	}
	return p
}

func (p *serveProcess) endsWithOneLine(code int, words ...string) {
	p.t.Helper()
	_ = p.cmd.Wait()
	text := p.output.String()
	missing := func(word string) bool { return !strings.Contains(text, word) }
	if got := p.cmd.ProcessState.ExitCode(); got != code || strings.Count(text, "\n") != 1 || !strings.HasPrefix(text, "rmserver: ") || slices.ContainsFunc(words, missing) {
		p.t.Errorf("got exit code %d and %q, want %d and one line with %q", got, text, code, words)
	}
}

func TestSecondServerOnTheSameDataIsRefusedAndDisturbsNothing(t *testing.T) {
	s := startServed(t, rmtest.Options{})
	launchServe(t, "", s.DataDir, "--listen", strings.TrimPrefix(s.URL, "http://")).endsWithOneLine(1, "another rmserver", s.DataDir, "--data-dir")
	if endpoint, _ := os.ReadFile(filepath.Join(s.DataDir, "endpoint")); string(endpoint) != s.URL+"\n" {
		t.Errorf("the endpoint file holds %q", endpoint)
	}
	if app := s.ended(s.submit("true")); app.EndReason != api.EndSucceeded {
		t.Errorf("got %+v", app)
	}
}

func TestPortInUseGivesOneLineAndLeavesNoStaleEndpoint(t *testing.T) {
	s := startServed(t, rmtest.Options{NoNode: true})
	s.Stop()
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	s.must(err)
	defer taken.Close()
	launchServe(t, "", s.DataDir, "--listen", taken.Addr().String()).endsWithOneLine(1, taken.Addr().String(), "in use", "--listen")
	if _, err := os.Stat(filepath.Join(s.DataDir, "endpoint")); err == nil {
		t.Error("the endpoint file of the server that crashed is still there")
	}
}

func TestUnusableDataDirectoryGivesOneLineAndIsKept(t *testing.T) {
	becomes := func(text string) func([]byte) []byte { return func([]byte) []byte { return []byte(text) } }
	page := os.Getpagesize()
	for name, c := range map[string]struct {
		file   string
		change func([]byte) []byte
		words  []string
	}{
		"newer format":   {"format", becomes("99\n"), []string{"format 99", "newer rmserver"}},
		"foreign format": {"format", becomes("ext4"), []string{"format number", "--data-dir"}},
		"short token":    {"token", becomes("1234"), []string{"token", "delete the file"}},
		"empty store":    {"state.db", becomes(""), []string{"state.db", "restore it"}},
		"foreign store":  {"state.db", becomes(strings.Repeat("text", page)), []string{"state.db", "restore it"}},
		"cut store":      {"state.db", func(db []byte) []byte { return db[:2*page] }, []string{"state.db", "restore it"}},
		"zeroed pages":   {"state.db", func(db []byte) []byte { clear(db[2*page:]); return db }, []string{"damaged", "restore it"}},
		"damaged records": {
			"state.db", func(db []byte) []byte { return bytes.ReplaceAll(db, []byte(`"user":`), []byte(`"user";`)) }, []string{"damaged", "restore it"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := startServed(t, rmtest.Options{NoNode: true})
			s.submit("true")
			s.Stop()
			path := filepath.Join(s.DataDir, c.file)
			good, err := os.ReadFile(path)
			s.must(err)
			good = good[:min(len(good), 256*page)] // the rest of the store is a hole
			s.must(os.WriteFile(path, c.change(slices.Clone(good)), 0o600))
			launchServe(t, "", s.DataDir).endsWithOneLine(1, c.words...)

			s.must(os.WriteFile(path, good, 0o600))
			s.Restart()
			if apps, err := s.Client.Apps(t.Context(), api.AppFilter{}); len(apps) != 1 || err != nil {
				t.Errorf("after the repair: got %v, %v; want the one application", apps, err)
			}
		})
	}
}

func TestBadFlagGivesOneLineAndExitCodeTwo(t *testing.T) {
	t.Parallel()
	launchServe(t, "", t.TempDir(), "--grace", "10").endsWithOneLine(2, "--grace", "no unit", "rmserver serve --help")
}

func TestFailedCommitStopsTheServerAndAcknowledgesNothing(t *testing.T) {
	s := startServed(t, rmtest.Options{NoNode: true})
	kept := s.submit("true")
	s.Stop()

	// The limit on the size of a file, 1 or 2 MiB by the shell, stands in for a full disk.
	endpointFile := filepath.Join(s.DataDir, "endpoint")
	s.must(os.Remove(endpointFile))
	limited := launchServe(t, "ulimit -f 2048; ", s.DataDir)
	var endpoint []byte
	s.eventually("it is ready", func() bool { endpoint, _ = os.ReadFile(endpointFile); return len(endpoint) > 0 })
	rm, err := client.New(client.Config{Endpoints: []string{string(endpoint)}, Token: s.Token, Retries: -1})
	s.must(err)
	fresh, err := rm.NewApplication(t.Context())
	s.must(err)
	large := s.submission(fresh.ID, "true")
	large.Launch.Files = api.Entries{"data": strings.Repeat("x", 3<<20)}
	if err := rm.Submit(t.Context(), large); api.CodeOf(err) != api.CodeUnavailable {
		t.Errorf("got %v, want %s", err, api.CodeUnavailable)
	}
	limited.endsWithOneLine(1, "cannot write to the store", "file too large", "start again")

	s.Restart()
	if apps, err := s.Client.Apps(t.Context(), api.AppFilter{}); len(apps) != 1 || apps[0].ID != kept {
		t.Errorf("got %v, %v; want only %s", apps, err, kept)
	}
	s.must(s.Client.Submit(t.Context(), large))
}

func TestSIGTERMStopsTheServerAndNotItsContainers(t *testing.T) {
	s := startServed(t, rmtest.Options{})
	id, release := s.gated("0")
	s.must(syscall.Kill(s.PID(), syscall.SIGTERM))
	s.eventually("it has shut down", func() bool {
		_, err := os.Stat(filepath.Join(s.DataDir, "endpoint"))
		return err != nil
	})
	s.Restart()
	release()
	if app := s.ended(id); app.EndReason != api.EndSucceeded {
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
