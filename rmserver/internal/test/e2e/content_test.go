package e2e

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/store"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/minicluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/rig"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

// textOf returns size bytes that repeat the word.
func textOf(word string, size int) string { return strings.Repeat(word, size/len(word)+1)[:size] }

func withData(text string) func(*api.Submission) {
	return func(s *api.Submission) { s.Launch.Files = api.Entries{"data": text} }
}

// contentFiles returns the sizes of the files in a directory for content, in order.
func contentFiles(dir string) (sizes []int) {
	paths, _ := filepath.Glob(filepath.Join(dir, "*", "*"))
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil && info.Size() > 0 {
			sizes = append(sizes, int(info.Size()))
		}
	}
	slices.Sort(sizes)
	return sizes
}

func awaitContent(t *testing.T, c *minicluster.Cluster, sizes ...int) {
	t.Helper()
	rig.Eventually(t, fmt.Sprint("the stored files have the sizes ", sizes), func() bool {
		return slices.Equal(contentFiles(filepath.Join(c.DataDir, store.ContentDir)), sizes)
	})
}

// wantNotInRecords checks that a text has never been written to the records, from which a server fills its memory.
func wantNotInRecords(t *testing.T, c *minicluster.Cluster, text string) {
	t.Helper()
	records, err := os.ReadFile(filepath.Join(c.DataDir, store.DBFile))
	check(t, err)
	if bytes.Contains(records, []byte(text)) {
		t.Errorf("%s holds %q", store.DBFile, text)
	}
}

func TestFilesOfWaitingApplicationsAreStoredOnceAndOutsideTheRecords(t *testing.T) {
	c := startCluster(t, rmtest.Options{NoNode: true, KeepFinished: 1})
	ana, bob := c.As("ana"), c.As("bob")
	shared, own := textOf("shared ", 150_001), textOf("own ", 70_003)
	var ids []string
	for range 5 {
		ids = append(ids, ana.Submit("true", withData(shared)))
	}
	job := bob.NewJob("true")
	job.Launch.Files = api.Entries{"elsewhere": shared, "own": own, "small": "text"}
	check(t, bob.Client.Submit(t.Context(), job))
	refused := ana.NewJob("true")
	refused.Queue, refused.Launch.Files = "absent", api.Entries{"data": textOf("refused ", 90_001)}
	if err := ana.Client.Submit(t.Context(), refused); err == nil {
		t.Error("a queue that does not exist took an application")
	}
	awaitContent(t, c, len(own), len(shared))
	wantNotInRecords(t, c, "shared shared")

	c.Restart()
	got, err := bob.Client.Submission(t.Context(), job.ID)
	if err != nil || !maps.Equal(got.Launch.Files, job.Launch.Files) {
		t.Errorf("the submission came back with other files (%v)", err)
	}
	check(t, bob.Client.Submit(t.Context(), job))
	if err := ana.Client.Submit(t.Context(), job); api.CodeOf(err) != api.CodeConflict {
		t.Errorf("another user's repeat gave %v", err)
	}
	job.Launch.Files["own"] = "x" + own[1:]
	if err := bob.Client.Submit(t.Context(), job); api.CodeOf(err) != api.CodeConflict {
		t.Errorf("a repeat with one other byte gave %v", err)
	}

	for _, id := range append(ids, job.ID, ana.Submit("true"), bob.Submit("true"), bob.Submit("true")) {
		_, err := c.Client.Kill(t.Context(), id)
		check(t, err)
	}
	awaitContent(t, c)
}

func TestRunsOfAScheduleShareItsContent(t *testing.T) {
	c := startCluster(t, rmtest.Options{})
	ana, data := c.As("ana"), textOf("data ", 400_003)
	job := minicluster.Job(c.Dir, `echo $(wc -c <data) ${#LARGE} ${#SECRET} $YARN_SCHEDULED_TIME; rm data`)
	job.Launch.Files, job.Launch.Environment["LARGE"] = api.Entries{"data": data}, textOf("variable ", 70_001)
	job.Launch.Secrets = api.Entries{"SECRET": textOf("secret ", 80_001)}
	put, err := ana.Client.PutSchedule(t.Context(), api.Schedule{Name: "tick", IntervalMs: 1000, Application: job})
	check(t, err)
	stored := contentFiles(filepath.Join(c.DataDir, store.ContentDir))

	var runs []api.App
	rig.Eventually(t, "two runs have finished", func() bool {
		runs, err = c.Client.Apps(t.Context(), api.AppFilter{States: []api.AppState{api.AppFinished, api.AppFailed}})
		check(t, err)
		return len(runs) >= 2
	})
	for _, run := range runs {
		if out := c.Log(c.Containers(run.ID)[0].ID, "stdout"); !strings.HasPrefix(out, "400003 70001 80001 2") {
			t.Errorf("%s wrote %q: %s", run.ID, out, run.Diagnostics)
		}
	}
	if len(stored) != 3 {
		t.Fatalf("the schedule stored files of %v bytes", stored)
	}
	awaitContent(t, c, stored...)
	wantNotInRecords(t, c, "data data")

	read, err := ana.Client.Schedule(t.Context(), "tick")
	check(t, err)
	listed, err := ana.Client.Schedules(t.Context())
	check(t, err)
	for _, s := range append(listed, put, read) {
		launch := s.Application.Launch
		if launch.Files["data"] != data || !maps.Equal(launch.Environment, job.Launch.Environment) ||
			launch.Commands != job.Launch.Commands || launch.Secrets != nil || !s.Status.HasSecrets {
			t.Errorf("the schedule came back as %.200v", fmt.Sprint(s))
		}
	}
	other, err := c.As("bob").Client.Schedule(t.Context(), "tick")
	if err != nil || !other.Status.Redacted || other.Application.Launch.Files != nil {
		t.Errorf("another user read %.200v, %v", fmt.Sprint(other), err)
	}

	check(t, ana.Client.DeleteSchedule(t.Context(), "tick"))
	awaitContent(t, c, stored[0], stored[2]) // the history keeps all but the secrets
}

func TestLargeSecretsGoWithTheirApplicationAndCannotBeGuessed(t *testing.T) {
	c := startCluster(t, rmtest.Options{NoNode: true})
	job := c.NewJob("true")
	job.Launch.Secrets = api.Entries{"SECRET": textOf("right ", 100_003)}
	check(t, c.Client.Submit(t.Context(), job))
	if stored := contentFiles(filepath.Join(c.DataDir, store.ContentDir)); len(stored) != 1 {
		t.Fatalf("it stored files of %v bytes", stored)
	}
	for _, guess := range []string{"wrong", textOf("wrong ", 100_003)} {
		job.Launch.Secrets["SECRET"] = guess
		check(t, c.Client.Submit(t.Context(), job))
	}
	got, err := c.Client.Submission(t.Context(), job.ID)
	if err != nil || got.Launch.Secrets != nil {
		t.Errorf("the submission has %d secrets (%v)", len(got.Launch.Secrets), err)
	}
	_, err = c.Client.Kill(t.Context(), job.ID)
	check(t, err)
	awaitContent(t, c)
	wantNotInRecords(t, c, "right right")
}

func TestLaunchOfAnAMIsContentUntilItHasStarted(t *testing.T) {
	c := startCluster(t, rmtest.Options{NoNode: true})
	agent := c.AddAgent("n1", withVCores(2))
	c.Submit(`echo $YARN_ATTEMPT_ID $YARN_ATTEMPT_TOKEN >>$DIR/master; await never`, func(s *api.Submission) { s.Master = true })
	fields := strings.Fields(c.AwaitLines("master", 1)[0])
	attempt, err := api.ParseAttemptID(fields[0])
	check(t, err)
	master, err := client.New(client.Config{Token: fields[1], Endpoints: c.URLs()})
	check(t, err)
	_, err = master.RegisterMaster(t.Context(), attempt)
	check(t, err)
	worker, data := minicluster.Job(c.Dir, `cp data $DIR/copy; echo ran >>$DIR/worker; await never`), textOf("worker ", 200_003)
	withData(data)(&worker)
	granted, err := master.Allocate(t.Context(), attempt, api.Allocate{Sequence: 1, Asks: []api.Ask{{ID: 1, Total: 1, Size: worker.Size}}})
	check(t, err)

	agent.Stop()
	_, err = master.Allocate(t.Context(), attempt, api.Allocate{
		Sequence: 2, Launches: []api.ContainerLaunch{{ContainerID: granted.Events[0].ContainerID, Launch: worker.Launch}},
	})
	check(t, err)
	c.Restart()
	awaitContent(t, c, len(data))
	wantNotInRecords(t, c, "worker worker")

	agent.Restart()
	c.AwaitLines("worker", 1)
	if got, err := os.ReadFile(filepath.Join(c.Dir, "copy")); sha256.Sum256(got) != sha256.Sum256([]byte(data)) {
		t.Errorf("the worker had %d other bytes (%v)", len(got), err)
	}
	awaitContent(t, c)
}

// See the README beside the data for what it holds.
func TestWorkThatWaitedInTheFirstReleaseRuns(t *testing.T) {
	archive, err := zip.OpenReader("../../store/testdata/0.1.0/data.zip")
	check(t, err)
	defer archive.Close()
	dir := t.TempDir()
	check(t, os.CopyFS(dir, archive))
	c := startCluster(t, rmtest.Options{DataDir: dir})
	apps, err := c.Client.Apps(t.Context(), api.AppFilter{})
	check(t, err)
	apps = slices.DeleteFunc(apps, func(app api.App) bool { return app.Name != "waiting" && app.Name != "tick" })
	if len(apps) != 3 {
		t.Fatalf("found %+v", apps)
	}
	for _, app := range apps {
		expectEnd(t, c, app.ID, api.EndSucceeded)
		if out := c.Log(c.Containers(app.ID)[0].ID, "stdout"); out != "613256 small 503 53 421\n" {
			t.Errorf("%s wrote %q", app.Name, out)
		}
		if app.Name == "waiting" {
			repeat, err := c.Client.Submission(t.Context(), app.ID)
			check(t, err)
			check(t, c.As("ana").Client.Submit(t.Context(), repeat))
		}
	}
}
