package cluster_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/refusal"
)

// withStaging returns a harness that stores staged files too, and a directory of ana's under a fresh id.
func withStaging(t failer, budgets cluster.Budgets) (*harness, record.StagingDir) {
	h := withBudgets(t, budgets)
	h.flushed = func(out cluster.Output) {
		drop := func(p record.StagedPath) {
			h.stored.Staged = slices.DeleteFunc(h.stored.Staged, func(f record.StagedFile) bool { return f.StagedPath == p })
		}
		for _, p := range out.Records.DeletedStaged {
			drop(p)
		}
		for _, file := range out.Records.Staged {
			drop(file.StagedPath)
			h.stored.Staged = append(h.stored.Staged, file)
		}
	}
	return h, record.StagingDir{App: h.newID(), User: "ana"}
}

func inDir(dir record.StagingDir, name string) record.StagedPath {
	return record.StagedPath{StagingDir: dir, Name: name}
}

// stage writes a file of 7 MiB, or a directory if the digest is empty.
func (h *harness) stage(dir record.StagingDir, name, digest string, overwrite bool) error {
	file := record.StagedFile{StagedPath: inDir(dir, name), Admin: dir.User == "admin"}
	if digest != "" {
		file.Content = record.Content{Digest: digest, Size: 7 * mib}
	}
	return errOf(apply(h, cluster.Stage(file, overwrite)))
}

// submitStaged submits an application whose launch has the file job.jar with the given digest.
func (h *harness) submitStaged(dir record.StagingDir, digest string) error {
	spec := specOf(dir.User)
	spec.ID = dir.App
	spec.Launch.Staged = map[string]record.StagedResource{
		"job.jar": {Path: "job.jar", Content: record.Content{Digest: digest, Size: 7 * mib}},
	}
	return errOf(apply(h, cluster.Submit(spec, nil)))
}

// wantStaged compares what is stored in a directory, as NAME or NAME=DIGEST.
func wantStaged(t *testing.T, h *harness, dir record.StagingDir, want string) {
	t.Helper()
	var got []string
	for _, file := range h.stored.Staged {
		if file.StagingDir == dir {
			got = append(got, strings.TrimSuffix(file.Name+"="+file.Content.Digest, "="))
		}
	}
	slices.Sort(got)
	if strings.Join(got, " ") != want {
		t.Fatalf("the store has %q, want %q", got, want)
	}
}

func refusedSaying(t *testing.T, words string, err error) {
	t.Helper()
	if !strings.Contains(fmt.Sprint(err), words) {
		t.Fatalf("got %v, want a refusal with %q", err, words)
	}
}

func TestStagedFilesGoWithTheirApplicationAndLeaveNoContentInItsHistory(t *testing.T) {
	h, dir := withStaging(t, cluster.Budgets{})
	refusedFor(t, refusal.None, h.stage(dir, "job.jar", "a", false))
	refusedFor(t, refusal.None, h.submitStaged(dir, "a"))
	refusedFor(t, refusal.None, h.stage(dir, "history/1", "b", false))
	h.advance(3*cluster.UnsubmittedStagingLifetime.Milliseconds(), func() {})
	h.restart()
	wantStaged(t, h, dir, ". history history/1=b job.jar=a")

	must(h, cluster.Kill(dir.App, "ana", ""))
	wantStaged(t, h, dir, "")
	if contents := h.specs[dir.App].Contents(); len(contents) > 0 {
		t.Errorf("the finished application still refers to %v", contents)
	}
	refusedSaying(t, "has ended", h.stage(dir, "late", "c", false))
}

func TestUnsubmittedFilesGoAnHourAfterTheLastChange(t *testing.T) {
	h, dir := withStaging(t, cluster.Budgets{})
	guessed := record.StagingDir{App: h.newID(), User: "eve"}
	anas := record.StagingDir{App: guessed.App, User: "ana"}
	hour := cluster.UnsubmittedStagingLifetime.Milliseconds()
	refusedFor(t, refusal.None, h.stage(dir, "z", "a", false))
	refusedFor(t, refusal.None, h.stage(guessed, "job.jar", "evil", false))
	refusedFor(t, refusal.None, h.stage(anas, "job.jar", "a", false))
	refusedFor(t, refusal.None, h.submitStaged(anas, "a"))
	h.advance(777, func() {})
	refusedFor(t, refusal.None, h.stage(dir, "b", "b", false))
	h.restart()

	h.advance(hour-1, func() {})
	wantStaged(t, h, dir, ". b=b z=a")
	wantStaged(t, h, guessed, "")
	h.advance(1, func() {})
	wantStaged(t, h, dir, "")
	wantStaged(t, h, anas, ". job.jar=a")
}

func TestStagedContentCountsOnceAgainstTheBudget(t *testing.T) {
	h, dir := withStaging(t, cluster.Budgets{StoredBytes: 15 * mib})
	next := record.StagingDir{App: h.newID(), User: "ana"}
	refusedFor(t, refusal.None, h.stage(dir, "job.jar", "a", false))
	refusedFor(t, refusal.None, h.stage(dir, "lib", "b", false))
	refusedFor(t, refusal.None, h.submitStaged(dir, "a"))
	refusedFor(t, refusal.None, h.stage(next, "job.jar", "a", false))
	h.restart()
	refusedFor(t, refusal.StoredBudget, h.stage(next, "x/lib", "c", false))
	wantStaged(t, h, next, ". job.jar=a")
	refusedFor(t, refusal.None, h.stage(dir, "lib", "d", true))

	must(h, cluster.Kill(dir.App, "ana", ""))
	refusedFor(t, refusal.None, h.stage(next, "lib", "c", false))
	for _, digest := range []string{"a", "b", "c"} {
		refusedFor(t, refusal.None, h.stage(record.StagingDir{App: next.App, User: "admin"}, digest, digest, false))
	}
}

func TestLaunchCannotReferToContentThatIsNoLongerStaged(t *testing.T) {
	h, dir := withStaging(t, cluster.Budgets{})
	refusedFor(t, refusal.None, h.stage(dir, "job.jar", "a", false))
	refusedFor(t, refusal.None, h.stage(dir, "job.jar", "b", true))
	refusedSaying(t, "changed or deleted", h.submitStaged(dir, "a"))
	must(h, cluster.DeleteStaged(inDir(dir, "."), true))
	refusedSaying(t, "changed or deleted", h.submitStaged(dir, "b"))
}

func TestStagedNamesBehaveAsOnHDFS(t *testing.T) {
	h, dir := withStaging(t, cluster.Budgets{})
	refusedFor(t, refusal.None, h.stage(dir, "lib/x/a", "a", false))
	refusedFor(t, refusal.None, h.stage(dir, "lib2", "b", false))
	refusedFor(t, refusal.None, h.stage(dir, "lib", "", false))
	refusedFor(t, refusal.None, h.stage(dir, "empty", "", false))
	refusedSaying(t, "staged already", h.stage(dir, "lib2", "c", false))
	refusedSaying(t, "staged already", h.stage(dir, "lib2", "", true))
	refusedSaying(t, "staged already", h.stage(dir, "lib", "c", true))
	refusedSaying(t, `"lib2" is a file`, h.stage(dir, "lib2/x/y", "c", true))
	refusedSaying(t, "not empty", errOf(apply(h, cluster.DeleteStaged(inDir(dir, "lib"), false))))
	refusedSaying(t, "shorten it",
		errOf(apply(h, cluster.RenameStaged(inDir(dir, "lib"), strings.Repeat("n", 256)))))

	for _, names := range []string{"missing new", "lib lib2", "lib lib/x", "lib2 missing/new", "lib lib2/new", ". empty"} {
		from, to, _ := strings.Cut(names, " ")
		if must(h, cluster.RenameStaged(inDir(dir, from), to)) {
			t.Errorf("%s was renamed to %s", from, to)
		}
	}
	must(h, cluster.RenameStaged(inDir(dir, "lib"), "empty"))
	must(h, cluster.RenameStaged(inDir(dir, "lib2"), "empty/lib2"))
	wantStaged(t, h, dir, ". empty empty/lib empty/lib/x empty/lib/x/a=a empty/lib2=b")
	if !must(h, cluster.DeleteStaged(inDir(dir, "empty/lib"), true)) || must(h, cluster.DeleteStaged(inDir(dir, "empty/lib"), true)) {
		t.Error("only the first deletion should find the directory")
	}
	wantStaged(t, h, dir, ". empty empty/lib2=b")
}

func TestRunningApplicationStagesWhileSpaceIsLow(t *testing.T) {
	h, dir := withStaging(t, cluster.Budgets{})
	refusedFor(t, refusal.None, h.stage(dir, "job.jar", "a", false))
	refusedFor(t, refusal.None, h.submitStaged(dir, "a"))
	must(h, cluster.SetSpace(api.StoreSpace{State: api.SpaceLow}))
	refusedFor(t, refusal.None, h.stage(dir, "COMMIT_STARTED", "b", false))
	refusedSaying(t, "space", h.stage(record.StagingDir{App: h.newID(), User: "ana"}, "job.jar", "a", false))
}

func TestStagingDirectoryHasALimitOnItsFiles(t *testing.T) {
	h, dir := withStaging(t, cluster.Budgets{})
	h.flushed = func(cluster.Output) {}
	for i := range cluster.MaxStagedFiles - 2 { // the directory itself is one
		refusedFor(t, refusal.None, h.stage(dir, fmt.Sprint(i), "a", false))
	}
	refusedSaying(t, "at most 10000", h.stage(dir, "two/more", "a", false))
	refusedFor(t, refusal.None, h.stage(dir, "last", "a", false))
	refusedFor(t, refusal.None, h.stage(dir, "last", "b", true))
	refusedSaying(t, "at most 10000", h.stage(dir, "more", "a", false))
}

// MapReduce marks its commit with files and writes its history, and fails the job if it cannot.
func TestRunningJobStagesALittleThoughItsUserIsOverTheBudget(t *testing.T) {
	m := startHadoopAM(t)
	dir := record.StagingDir{App: m.id.App, User: "ana"}
	stage := func(dir record.StagingDir, name string) error {
		file := record.StagedFile{StagedPath: inDir(dir, name), Content: record.Content{Digest: name, Size: 1_500_000}}
		return errOf(apply(m.harness, cluster.Stage(file, false)))
	}
	m.options.Budgets = cluster.Budgets{StoredBytes: 1}
	m.restart()
	m.now++
	if err := errors.Join(stage(dir, "a"), stage(dir, "b")); err != nil {
		t.Fatal(err)
	}
	must(m.harness, cluster.RenameStaged(inDir(dir, "a"), "done"))
	refusedSaying(t, "budget", stage(dir, "c"))
	refusedSaying(t, "budget", stage(record.StagingDir{App: m.newID(), User: "ana"}, "unsubmitted"))
}
