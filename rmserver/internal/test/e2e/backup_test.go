package e2e

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/cli"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

// operate runs a command of the CLI, and returns what it printed.
func operate(t *testing.T, wantCode int, args ...string) string {
	t.Helper()
	var output bytes.Buffer
	if code := cli.Run(t.Context(), "test", args, &output, &output); code != wantCode {
		t.Fatalf("rmserver %q: got exit code %d and %q, want %d", args, code, output.String(), wantCode)
	}
	return output.String()
}

func TestRestoreRunsNothingTwice(t *testing.T) {
	s := startServed(t, rmtest.Options{NodeSize: api.Size{VCores: 2}})
	ctx := t.Context()
	done := s.ended(s.submit("exit 3")).ID
	endsSince, release := s.gated("0")
	stillRuns := s.submit(`echo $$ >"$DIR/pid"; exec sleep 300`)
	runsSince := s.submit(`echo ran >>"$DIR/runs"`)
	unused, err := s.Client.NewApplication(ctx)
	s.must(err)
	backup := filepath.Join(t.TempDir(), "backup")
	operate(t, 0, "backup", backup, "--server", s.URL, "--token-file", s.TokenFile)
	if info, err := os.Stat(backup); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("got %v, %v; want a private file", info, err)
	}

	release()
	s.ended(runsSince)
	submittedSince := s.submission(unused.ID, `echo ran >>"$DIR/runs"`)
	s.must(s.Client.Submit(ctx, submittedSince))
	s.ended(unused.ID)
	s.eventually("it has started", func() bool { return len(s.words("pid")) > 0 })
	s.Restart() // so the node has seen an epoch that the backup has not
	before, err := s.Client.Info(ctx)
	s.must(err)
	s.Stop()

	s.must(os.Remove(filepath.Join(s.DataDir, "state.db")))
	var result struct {
		Epoch          int64
		EndedAsUnknown []string
	}
	s.must(json.Unmarshal([]byte(operate(t, 0, "restore", backup, "--data-dir", s.DataDir, "--json")), &result))
	slices.Sort(result.EndedAsUnknown)
	live := []string{endsSince, stillRuns, runsSince}
	if result.Epoch <= before.ID || !slices.Equal(result.EndedAsUnknown, live) {
		t.Errorf("got %+v, want an epoch above %d and %v", result, before.ID, live)
	}
	s.Restart()
	for _, id := range live {
		if app := s.app(id); app.EndReason != api.EndUnknown || app.ExitCode != nil || !strings.Contains(app.Diagnostics, "backup") {
			t.Errorf("got %+v, want it ended as unknown", app)
		}
	}
	if app := s.app(done); app.ExitCode == nil || *app.ExitCode != 3 {
		t.Errorf("what had finished is now %+v", app)
	}
	if err := s.Client.Submit(ctx, submittedSince); api.CodeOf(err) != api.CodeIDExpired {
		t.Errorf("a repeated submission got %v, want %s", err, api.CodeIDExpired)
	}
	pid, err := strconv.Atoi(s.words("pid")[0])
	s.must(err)
	s.eventually("the node has stopped what nobody knows of", func() bool { return syscall.Kill(pid, 0) != nil })
	if app := s.ended(s.submit("true")); app.EndReason != api.EndSucceeded || len(s.words("runs")) != 2 {
		t.Errorf("a new job ended as %+v, and the two old ones ran %d times", app, len(s.words("runs")))
	}
}

func TestBackupFindsTheServerOfADataDirectoryRunningOrNot(t *testing.T) {
	s := startServed(t, rmtest.Options{NoNode: true})
	s.submit("true")
	backup := filepath.Join(t.TempDir(), "backup")
	live := operate(t, 0, "backup", backup, "--data-dir", s.DataDir)
	s.Stop()
	if stopped := operate(t, 0, "backup", backup, "--data-dir", s.DataDir); stopped != live {
		t.Errorf("got %q, and %q while it ran", stopped, live)
	}
}

func TestMistakenBackupOrRestoreChangesNothing(t *testing.T) {
	s := startServed(t, rmtest.Options{NoNode: true})
	dir := t.TempDir()
	backup, userToken := filepath.Join(dir, "backup"), filepath.Join(dir, "token")
	operate(t, 0, "backup", backup, "--data-dir", s.DataDir)
	good, err := os.ReadFile(backup)
	s.must(err)
	secret, _, err := s.Client.CreateToken(t.Context(), api.Token{User: "ana"})
	s.must(err)
	s.must(os.WriteFile(userToken, []byte(secret), 0o600))
	for _, c := range []struct {
		code int
		want string
		args []string
	}{
		{2, "one FILE", []string{"backup"}},
		{4, "administrator", []string{"backup", backup, "--server", s.URL, "--token-file", userToken}},
		{1, "is not a backup", []string{"backup", filepath.Join(s.DataDir, "state.db"), "--data-dir", s.DataDir}},
		{1, "holds no store", []string{"backup", backup, "--data-dir", dir}},
		{2, "either --data-dir", []string{"restore", backup}},
		{2, "is for a store in etcd", []string{"restore", backup, "--data-dir", dir, "--etcd-user", "me"}},
		{2, "not an etcd", []string{"restore", backup, "--store", "zookeeper://a"}},
		{1, "another rmserver", []string{"restore", backup, "--data-dir", s.DataDir}},
		{1, "not a backup", []string{"restore", userToken, "--data-dir", dir}},
		{2, "is for a store in etcd", []string{"serve", "--data-dir", dir, "--lease", "3s"}},
		{2, "--peer", []string{"serve", "--data-dir", dir, "--store", "etcd://127.0.0.1:1", "--peer", "rm2:8088"}},
		{2, "--advertise", []string{"serve", "--data-dir", dir, "--store", "etcd://127.0.0.1:1", "--advertise", "rm1"}},
	} {
		if got := operate(t, c.code, c.args...); !strings.Contains(got, c.want) {
			t.Errorf("%q: got %q, want %q", c.args, got, c.want)
		}
	}
	left, _ := os.ReadDir(dir)
	if now, _ := os.ReadFile(backup); !bytes.Equal(now, good) || len(left) != 2 {
		t.Errorf("the backup has changed, or more than it and the token is left: %v", left)
	}
}
