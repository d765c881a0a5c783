package store

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
)

// testdata/format-3.txt holds records of the latest format, which every later release must read.
// When a record gains a field, set it in everyField and add it to the file; change nothing that is there.
// testdata/format-2.txt holds records as release 0.1.0 wrote them, and never changes.

// sampleContent is what the records of everyField refer to.
var sampleContent = []string{strings.Repeat("f", 64<<10), "rest", "secrets"}

// everyField returns a live and a finished application and one record of each other kind.
func everyField() (live *record.Batch, finished record.App) {
	size := func(mb int64) record.Size { return record.Size{MemoryMB: mb, VCores: mb / 64} }
	outcome := func(why string) *record.Outcome {
		return &record.Outcome{State: "KILLED", Status: "FAILED", Reason: "LIFETIME", Diagnostics: why}
	}
	launch := record.Launch{
		Command: "sh run.sh", Environment: map[string]string{"A": "b"},
		Files: map[string]string{"run.sh": "echo ü\n"}, Secrets: map[string]string{"C": "d"},
		Resources: map[string]record.Resource{"e": {URL: "file:///e", Type: "FILE", Visibility: "PUBLIC", Size: 1, Timestamp: 2, Pattern: "p"}},
		Staged:    map[string]record.StagedResource{"g": {Path: "h", Content: contentOf(sampleContent[1]), Type: "PATTERN", Pattern: "p"}},
		Expand:    true, Hadoop: true, Credentials: []byte("HDTS"), ShuffleToken: []byte("key"),
		StoredFiles: map[string]record.Content{"f": contentOf(sampleContent[0])},
		StoredRest:  contentOf(sampleContent[1]), StoredSecrets: contentOf(sampleContent[2]),
	}
	locality := record.Locality{Nodes: []string{"n1"}, Racks: []string{"/r1"}}
	waits := []record.Wait{{Size: size(64), AMMs: 1, ContainerMs: 2, AMs: 3, Containers: 4, Since: 5}}
	app := record.App{
		ID: appID(2), User: "alice", Name: "report", Type: "SHELL", Tags: []string{"a", "b"},
		Queue: "root.etl", Priority: 1, Label: "gpu", Size: size(128), Submits: true, MasterLabel: "steady",
		Submitted: 2, Expiry: 3, Launched: 4, WaitingSince: 6, Running: true, Progress: 0.5,
		LifetimeFrom: "root", Timeouts: record.Timeouts{QueueLimitMs: 10, RunLimitMs: 11}, GraceMs: new(int64(12)),
		Managed: map[string][]string{"application": {"lifetime"}},
		Attempts: []record.Attempt{{
			Started: 1, Finished: 2, Containers: 3, Node: "n1", Waits: waits, Outcome: outcome("attempt"), Preempted: true,
			Registered: true, Sequence: 4, LastEvent: 5, SeenEvent: 6,
			Asks: []record.Ask{{
				ID: 1, Total: 2, Granted: 3, Asked: size(100), Size: size(128), Priority: 4, Label: "gpu", Locality: locality,
				Hadoop: &record.HadoopAsk{RequestID: -1, Places: map[string]int{"h1": 2}, Strict: true},
			}},
			Hadoop: true, SentEvent: 7, Blacklist: []string{"h2"},
			Address: record.MasterAddress{Host: "h1", Port: 8, TrackingURL: "http://h1:9"},
		}},
		Instances: record.Instances{Placed: 1, Rerun: []int{2}, Done: 3, Failure: outcome("instance"), FailureOf: 4, ExitCodeOf: 5},
		Outcome:   outcome("application"), ExitCode: new(7),
		Used: size(192), PreemptedUse: size(256), Preempted: size(320), PreemptedWorkers: 8, PreemptedMasters: 9,
	}
	finished = app
	finished.ID, finished.Finished = appID(1), 5

	live = &record.Batch{
		Conf:        &record.Conf{Version: 1, Properties: map[string]string{api.ConfPrefix + "root.queues": "etl"}},
		ConfChanges: []record.ConfChange{{Version: 2, Properties: map[string]string{api.ConfPrefix + "root.etl.state": ""}}},
		Policy:      &record.Policy{StandardMs: 1, MaxMs: 2, MasterRatio: 3.5, NodeRatio: 4.5, MaxScale: 5.5, Automatic: true},
		Totals:      &record.Totals{Submitted: 1, Completed: 2, Failed: 3, Killed: 4, CompletedWithFailure: 5},
		Specs: []*record.Spec{{
			ID: app.ID, User: "alice", Name: "report", Type: "SHELL", Queue: "etl", Priority: new(int32(1)), Tags: app.Tags,
			Launch: launch, Size: size(100),
			Instances: 2, Master: true, MaxAttempts: 3, Label: "gpu", Locality: locality, Lifetime: &record.Limit{At: 4, TotalMs: 5},
			Timeouts: record.Timeouts{QueueLimitMs: 6, RunLimitMs: 7}, GraceMs: new(int64(8)), Schedule: "nightly", Admin: true,
			WithoutUserToken: true, NeedsJava: true,
			MasterLabel: "steady", FailureValidityMs: 9,
			Parent: "container_1767225600000_0001_01_000001", SubmitsAs: &record.Rights{Groups: []string{"etl"}, AnyQueue: true},
		}},
		Apps: []record.App{app},
		Nodes: []record.Node{{
			Name: "n1", Identity: "identity", Session: 1, Size: size(1024), Rack: "/r1", Label: "gpu", Version: "v1",
			Draining: true, Lost: 2, Isolation: "ON", IsolationProblem: "problem", IsolationPending: true,
			Address: "10.0.0.7:8041", AddressProblem: "in use", JavaHome: "/opt/java", JavaProblem: "hidden",
		}},
		QueueWaits: []record.QueueWait{{Path: "root.etl", Waits: waits, Ended: map[string]int64{"FAILED": 6}}},
		UsedIDs:    []record.IDRange{{First: appID(1), LastCluster: 1767225600001, LastSeq: 2}},
		Containers: []record.Container{{
			ID: containerID(2, 3, 4), Node: "n1", Size: size(128), Label: "gpu", Instance: 1, Master: true,
			Ask: 2, Priority: 3, Ordered: true, Launch: &launch,
			Allocated: 4, Started: 5, Finished: 6, PreemptAt: 7, Stop: record.StopEnded, ExitStatus: 8, Diagnostics: "container",
			AllocatedEvent: 9, WarnedEvent: 10, FinishedEvent: 11,
		}},
	}
	template := *live.Specs[0]
	template.ID = api.AppID{}
	live.Schedules = []record.Schedule{{
		Name: "nightly", Cursor: 1, LastTime: 2, LastRun: app.ID.String(), LastProblem: "problem",
		Runs: 3, Skipped: 4, Missed: 5, Refused: 6, RefusedTime: 9, RefusedQueue: "root.etl",
		ScheduleSettings: record.ScheduleSettings{
			Cron: "@daily", TimeZone: "Europe/Paris", IntervalMs: 7, Overlap: "skip", MaxLatenessMs: 8, Paused: true,
			Spec: &template, Groups: []string{"etl"}, UnderACLs: true,
		},
	}}
	live.Staged = []record.StagedFile{{
		StagedPath: record.StagedPath{StagingDir: live.Specs[0].StagingDir(), Name: "lib/h"},
		Content:    contentOf(sampleContent[1]), Modified: 1, Admin: true,
	}}
	live.Tokens = []record.Token{{
		ID: "0123456789ab", Hash: "0123456789abcdef", User: "alice", Groups: []string{"etl"}, Admin: true, Node: "n1", Note: "note",
		Created: 1, CreatedBy: "root", Expiry: 2, Revoked: 3,
	}}
	live.Credentials = []record.Credential{{
		ID: "00112233", User: "alice", Source: "token 0123456789abcdef", Expiry: 1,
		Timeouts: map[api.TimeoutType]record.Limit{api.Lifetime: {At: 2, TotalMs: 3}}, GraceMs: new(int64(4)),
		ClaimTag: "a", ClaimAfter: "application_1767225600000_0001",
	}}
	for i, cause := range []record.StopCause{record.StopReleased, record.StopPreempted} {
		live.Containers = append(live.Containers, record.Container{ID: containerID(2, 3, 5+i), Stop: cause})
	}
	return live, finished
}

func goldenRecords(t *testing.T, format int) []string {
	t.Helper()
	text, err := os.ReadFile(fmt.Sprintf("testdata/format-%d.txt", format))
	check(t, err)
	return strings.Split(strings.TrimSpace(string(text)), "\n")
}

func TestLatestFormatIsWrittenAsItWas(t *testing.T) {
	dir := t.TempDir()
	s := open(t, dir, 10)
	b, finished := everyField()
	b.Apps = append(b.Apps, finished)
	commitWith(t, s, b, sampleContent...)
	got := withoutFileNames(raw(t, s), `,"file":"FILE"`)
	for i := range got {
		got[i] = strings.NewReplacer(s.StartInfo().Secret, "SECRET", s.StartInfo().ContentDir, "DIR").Replace(got[i])
	}
	isConfChange := func(line string) bool { return strings.HasPrefix(line, prefixConfChange) } // read, but never written
	same(t, "records", got, slices.DeleteFunc(goldenRecords(t, record.Format), isConfChange))
	wantLatestFormat(t, s, dir)
	same(t, "the store's file", s.db.Path(), filepath.Join(dir, "state.db"))
}

// wantLatestFormat checks both places where a release looks for the format of a store.
func wantLatestFormat(t *testing.T, s *Store, dir string) {
	t.Helper()
	file, err := os.ReadFile(filepath.Join(dir, "format"))
	check(t, err)
	same(t, "the format file", string(file), "3\n")
	same(t, "the format of the start", s.StartInfo().Format, 3)
}

// goldenDirectory returns a data directory with the golden records.
func goldenDirectory(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	s := open(t, dir, 10)
	putRaw(t, s, goldenRecords(t, record.Format)...)
	check(t, os.Mkdir(filepath.Join(dir, ContentDir, "DIR"), 0o700))
	check(t, s.Close())
	return dir
}

func TestReleasedFormatIsRead(t *testing.T) {
	dir := goldenDirectory(t)
	s := open(t, dir, 1)
	wantLatestFormat(t, s, dir)
	same(t, "secret", s.StartInfo().Secret, "SECRET")
	live, finished := everyField()
	loaded, err := s.Load()
	check(t, err)
	same(t, "what is live", loaded, live)
	done, err := s.FinishedApp(finished.ID)
	check(t, err)
	same(t, "the finished application", done, &finished)

	commit(t, s, apps(1, 3))
	same(t, "the history after pruning", history(t, s), []int{3})
}

func TestStoredConfChangesAreKeptUntilAWholeConfIsWritten(t *testing.T) {
	s := open(t, goldenDirectory(t), 10)
	commit(t, s, apps(0, 7))
	loaded, err := s.Load()
	check(t, err)
	conf, err := loaded.Conf.With(loaded.ConfChanges)
	check(t, err)
	same(t, "the stored version", loaded.Conf.Version, 1)
	same(t, "the version after the stored change", conf.Version, 2)

	whole := &record.Conf{Version: 3, Properties: map[string]string{api.ConfPrefix + "root.queues": "etl,web"}}
	commit(t, s, &record.Batch{Conf: whole})
	loaded, err = s.Load()
	check(t, err)
	same(t, "the configuration", loaded.Conf, whole)
	same(t, "its changes", loaded.ConfChanges, nil)
}

func TestFormat1IsRefusedAndLeftUnchanged(t *testing.T) {
	refusal := []string{"has format 1", "rmserver 0.1.0"}
	dir := t.TempDir()
	s := open(t, dir, 10)
	putRaw(t, s, `start {"epoch":1,"secret":"s","format":1}`)
	backup := backupOf(t, s)
	check(t, s.Close())
	before, err := os.ReadFile(filepath.Join(dir, DBFile))
	check(t, err)

	check(t, os.WriteFile(filepath.Join(dir, formatFile), []byte("1\n"), 0o600))
	_, err = Open(dir, noon, HistoryLimit{Apps: 10})
	wantError(t, err, refusal...)
	wantError(t, BackupDirectory(dir, io.Discard), refusal...)

	check(t, os.Remove(filepath.Join(dir, formatFile)))
	_, err = Open(dir, noon, HistoryLimit{Apps: 10})
	wantError(t, err, refusal...)
	if after, err := os.ReadFile(filepath.Join(dir, DBFile)); !bytes.Equal(after, before) {
		t.Errorf("the store has changed (%v)", err)
	}

	target := t.TempDir()
	wantError(t, restoration(backup).IntoDirectory(target), refusal...)
	if left, _ := os.ReadDir(target); len(left) > 0 {
		t.Errorf("the refused restore left %v", left)
	}
}

func TestSampleSetsEveryField(t *testing.T) {
	b, finished := everyField()
	b.Apps = []record.App{finished}
	notStored := func(path string) bool {
		return strings.HasPrefix(path, ".Deleted") || path == ".Scrubbed" || path == ".Schedules.ScheduleSettings.Spec.ID"
	}
	unset := slices.DeleteFunc(unsetFields("", reflect.ValueOf(b)), notStored)
	same(t, "fields that are not set", strings.Join(unset, " "), "")
}

// unsetFields looks at the first element of each list.
func unsetFields(path string, v reflect.Value) (unset []string) {
	switch {
	case v.IsZero():
		return []string{path}
	case v.Kind() == reflect.Pointer:
		return unsetFields(path, v.Elem())
	case v.Kind() == reflect.Slice:
		return unsetFields(path, v.Index(0))
	case v.Kind() == reflect.Struct:
		for field, value := range v.Fields() {
			unset = append(unset, unsetFields(fmt.Sprint(path, ".", field.Name), value)...)
		}
	}
	return unset
}
