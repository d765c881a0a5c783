package e2e

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/rig"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

func TestRestoreRunsNothingTwice(t *testing.T) {
	c := startCluster(t, rmtest.Options{NodeSize: api.Size{VCores: 2}})
	ctx := t.Context()
	done := c.AwaitEnd(c.Submit("exit 3")).ID
	endsLater, release := startBlockedJob(t, c, 0)
	stillRuns := c.Submit(`echo $$ >"$DIR/pid"; exec sleep 300`)
	runsLater := c.Submit(`echo ran >>"$DIR/runs"`)
	submittedLater := c.NewJob(`echo ran >>"$DIR/runs"`)
	backup := filepath.Join(t.TempDir(), "backup")
	rmtest.MustRun(t, "backup", backup, "--server", c.URL, "--token-file", c.TokenFile)
	if info, err := os.Stat(backup); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("got %v, %v; want a private file", info, err)
	}

	release()
	c.AwaitEnd(runsLater)
	check(t, c.Client.Submit(ctx, submittedLater))
	c.AwaitEnd(submittedLater.ID)
	pid := c.AwaitLines("pid", 1)[0]
	c.Restart() // so the node has seen an epoch that the backup has not
	before, err := c.Client.Info(ctx)
	check(t, err)
	c.Stop()

	check(t, os.Remove(filepath.Join(c.DataDir, "state.db")))
	var result struct {
		Epoch          int64
		EndedAsUnknown []string
	}
	check(t, json.Unmarshal([]byte(rmtest.MustRun(t, "restore", backup, "--data-dir", c.DataDir, "--json")), &result))
	slices.Sort(result.EndedAsUnknown)
	live := []string{endsLater, stillRuns, runsLater}
	if result.Epoch <= before.ID || !slices.Equal(result.EndedAsUnknown, live) {
		t.Errorf("got %+v, want an epoch above %d and %v", result, before.ID, live)
	}
	c.Restart()
	for _, id := range live {
		if app := c.App(id); app.EndReason != api.EndUnknown || app.ExitCode != nil || !strings.Contains(app.Diagnostics, "backup") {
			t.Errorf("got %+v, want it ended as unknown", app)
		}
	}
	if app := c.App(done); app.ExitCode == nil || *app.ExitCode != 3 {
		t.Errorf("what had finished is now %+v", app)
	}
	if err := c.Client.Submit(ctx, submittedLater); api.CodeOf(err) != api.CodeIDExpired {
		t.Errorf("a repeated submission got %v, want %s", err, api.CodeIDExpired)
	}
	rig.Eventually(t, "the node has stopped the container that the server does not know", func() bool { return !alive(pid) })
	if app := c.AwaitEnd(c.Submit("true")); app.EndReason != api.EndSucceeded || len(c.Lines("runs")) != 2 {
		t.Errorf("a new job ended as %+v, and the two old ones ran %d times", app, len(c.Lines("runs")))
	}
}

func TestBackupFindsTheServerOfADataDirectoryRunningOrNot(t *testing.T) {
	c := startCluster(t, rmtest.Options{NoNode: true})
	c.Submit("true")
	backup := filepath.Join(t.TempDir(), "backup")
	live := rmtest.Run(t, "backup", backup, "--data-dir", c.DataDir)
	c.Stop()
	if stopped := rmtest.Run(t, "backup", backup, "--data-dir", c.DataDir); live.Code != 0 || stopped != live {
		t.Errorf("got %+v, and %+v while it ran", stopped, live)
	}
}

func TestMistakenBackupOrRestoreChangesNothing(t *testing.T) {
	c := startCluster(t, rmtest.Options{NoNode: true})
	dir := t.TempDir()
	backup, userToken := filepath.Join(dir, "backup"), filepath.Join(dir, "token")
	rmtest.MustRun(t, "backup", backup, "--data-dir", c.DataDir)
	good, err := os.ReadFile(backup)
	check(t, err)
	secret, _, err := c.Client.CreateToken(t.Context(), api.Token{User: "ana"})
	check(t, err)
	check(t, os.WriteFile(userToken, []byte(secret), 0o600))
	for _, mistake := range []struct {
		code int
		want string
		args []string
	}{
		{2, "one FILE", []string{"backup"}},
		{4, "administrator", []string{"backup", backup, "--server", c.URL, "--token-file", userToken}},
		{1, "is not a backup", []string{"backup", filepath.Join(c.DataDir, "state.db"), "--data-dir", c.DataDir}},
		{1, "holds no store", []string{"backup", backup, "--data-dir", dir}},
		{2, "either --data-dir", []string{"restore", backup}},
		{2, "is for a store in etcd", []string{"restore", backup, "--data-dir", dir, "--etcd-user", "me"}},
		{2, "not an etcd", []string{"restore", backup, "--store", "zookeeper://a"}},
		{1, "another rmserver", []string{"restore", backup, "--data-dir", c.DataDir}},
		{1, "not a backup", []string{"restore", userToken, "--data-dir", dir}},
		{2, "is for a store in etcd", []string{"serve", "--data-dir", dir, "--lease", "3s"}},
		{2, "--peer", []string{"serve", "--data-dir", dir, "--store", "etcd://127.0.0.1:1", "--peer", "rm2:8088"}},
		{2, "--advertise", []string{"serve", "--data-dir", dir, "--store", "etcd://127.0.0.1:1", "--advertise", "rm1"}},
	} {
		if got := rmtest.Run(t, mistake.args...); got.Code != mistake.code || !strings.Contains(got.Stderr, mistake.want) {
			t.Errorf("%q: got %+v, want exit code %d and %q", mistake.args, got, mistake.code, mistake.want)
		}
	}
	left, _ := os.ReadDir(dir)
	if now, _ := os.ReadFile(backup); !bytes.Equal(now, good) || len(left) != 2 {
		t.Errorf("the backup has changed, or more than it and the token is left: %v", left)
	}
}
