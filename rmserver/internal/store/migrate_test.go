package store

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	bolt "go.etcd.io/bbolt"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/blob"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
)

const released = "testdata/0.1.0/"

func releasedDirectory(t *testing.T) string {
	t.Helper()
	archive, err := zip.OpenReader(released + "data.zip")
	check(t, err)
	defer archive.Close()
	dir := t.TempDir()
	check(t, os.CopyFS(dir, archive))
	return dir
}

// inFile runs f on the file of a data directory, without migrating it.
func inFile(t *testing.T, dir string, f func(*Store)) {
	t.Helper()
	db, err := bolt.Open(filepath.Join(dir, DBFile), 0o600, nil)
	check(t, err)
	defer db.Close()
	f(&Store{db: db})
}

// format2Directory returns a data directory of release 0.1.0 with the given records.
func format2Directory(t *testing.T, lines ...string) string {
	t.Helper()
	dir := t.TempDir()
	check(t, os.WriteFile(filepath.Join(dir, formatFile), []byte("2\n"), 0o600))
	inFile(t, dir, func(s *Store) {
		check(t, fileReplica{s.db}.Clear())
		putRaw(t, s, append(lines, `start {"epoch":1,"secret":"SECRET","format":2}`)...)
	})
	return dir
}

// launchRecords returns the digest of every record with a launch, by key, as it is with the launch wholly inline.
func launchRecords(t *testing.T, s *Store) map[string]record.Content {
	t.Helper()
	digests := map[string]record.Content{}
	for _, line := range raw(t, s) {
		key, value, _ := strings.Cut(line, " ")
		if !holdsReferrer(key) {
			continue
		}
		var r struct {
			Launch *record.Launch
			Spec   *record.Spec
		}
		check(t, json.Unmarshal([]byte(value), &r))
		launch := r.Launch
		if r.Spec != nil {
			launch = &r.Spec.Launch
			r.Spec.Admin, r.Spec.WithoutUserToken = false, false // which the migration works out
		}
		if launch == nil {
			continue
		}
		whole, err := blob.LoadLaunch(*launch, s.OpenContent)
		check(t, err)
		*launch = whole
		text, err := json.Marshal(r)
		check(t, err)
		digests[key] = contentOf(string(text))
	}
	return digests
}

// wantReleasedWorkMigrated checks a store that had the work of testdata/0.1.0.
func wantReleasedWorkMigrated(t *testing.T, s *Store, before map[string]record.Content) {
	t.Helper()
	same(t, "the records with a launch", len(before), 8)
	same(t, "the launches", launchRecords(t, s), before)
	var references []int64
	for _, line := range raw(t, s) {
		if !strings.HasPrefix(line, prefixChunk) && len(line) > 2000 || strings.HasPrefix(line, keyMigration) {
			t.Errorf("%.100s is left, with %d bytes", line, len(line))
		}
	}
	check(t, s.view(func(tb table) error {
		return scan(tb, prefixContent, func(_ string, entry contentEntry) error {
			references = append(references, entry.References)
			return nil
		})
	}))
	slices.Sort(references)
	// The AM's file; the secrets, which the finished application has lost; the large file; the rest.
	same(t, "the references", references, []int64{1, 4, 5, 5})
	same(t, "the format", s.StartInfo().Format, record.Format)
}

func TestDataDirectoryOfTheFirstReleaseIsMigrated(t *testing.T) {
	dir := releasedDirectory(t)
	var before map[string]record.Content
	inFile(t, dir, func(s *Store) { before = launchRecords(t, s) })
	var backup bytes.Buffer
	check(t, BackupDirectory(dir, &backup)) // as the guide advises before an upgrade

	s := open(t, dir, 10)
	wantReleasedWorkMigrated(t, s, before)
	wantLatestFormat(t, s, dir)
	same(t, "files", len(filesOf(t, s)), 3)
	check(t, s.view(func(tb table) error {
		if size := tb.b.Tx().Size(); size > 300_000 {
			t.Errorf("the file still has %d bytes of pages", size)
		}
		return nil
	}))

	ofRelease, err := os.ReadFile(released + "backup.gz")
	check(t, err)
	for _, backup := range [][]byte{ofRelease, backup.Bytes()} {
		dir := t.TempDir()
		check(t, restoration(backup).IntoDirectory(dir))
		wantReleasedWorkMigrated(t, open(t, dir, 10), before)
	}
}

func TestEveryFieldOfFormat2IsRead(t *testing.T) {
	golden := goldenRecords(t, 2)
	s := open(t, format2Directory(t, golden...), 10)
	live, err := s.Load()
	check(t, err)
	finished, err := s.FinishedApp(appID(1))
	check(t, err)
	same(t, "the stored changes of the configuration", len(live.ConfChanges), 1)

	// What was read is whole if writing it gives the same lines again.
	rewritten := open(t, t.TempDir(), 10)
	live.Apps = append(live.Apps, *finished)
	commit(t, rewritten, live)
	got := raw(t, rewritten)
	for _, line := range golden {
		key, _, _ := strings.Cut(line, " ")
		isBookkeeping := slices.ContainsFunc([]string{"start", "confchange/", "ended/", "history"}, func(prefix string) bool {
			return strings.HasPrefix(key, prefix)
		})
		if !isBookkeeping && !slices.Contains(got, line) {
			t.Errorf("%s has changed", key)
		}
	}
	same(t, "the history", history(t, s), []int{1})
}

// withStep adds a step to the migration, right after that for the specs.
func withStep(t *testing.T, step migrationStep) {
	steps := migrationSteps
	migrationSteps = slices.Insert(slices.Clone(steps), 1, step)
	t.Cleanup(func() { migrationSteps = steps })
}

func TestMigrationGoesOnAfterACrash(t *testing.T) {
	const count = maxTransactionChanges + 201
	var lines []string
	for seq := range count {
		spec := record.Spec{User: "ana"}
		if seq%400 == 0 {
			spec.Launch.Files = map[string]string{"shared": large("shared"), "own": large(fmt.Sprint(seq))}
		}
		text, err := json.Marshal(spec)
		check(t, err)
		lines = append(lines, prefixSpec+appKey(appID(seq))+" "+string(text))
	}
	dir, crashed := format2Directory(t, lines...), t.TempDir()
	var before map[string]record.Content
	inFile(t, dir, func(s *Store) { before = launchRecords(t, s) })

	// The crash comes in the second transaction, after the file of the last spec has been written.
	crash := errors.New("crash")
	withStep(t, migrationStep{prefixSpec, func(tb table, _ *Upload, _ string, _ []byte) error {
		var calls int
		check(t, tb.get("calls", &calls))
		if calls == 7 && crash != nil {
			check(t, os.CopyFS(crashed, os.DirFS(dir)))
			return crash
		}
		return tb.put("calls", calls+1)
	}})
	if _, err := Open(dir, noon, HistoryLimit{Apps: 10}); !errors.Is(err, crash) {
		t.Fatalf("got %v", err)
	}
	crash = nil
	format, err := os.ReadFile(filepath.Join(crashed, formatFile))
	check(t, err)
	same(t, "the format, by which 0.1.0 refuses the directory", string(format), "3\n")

	s := open(t, crashed, 10)
	same(t, "the launches", launchRecords(t, s), before)
	wantContent(t, s, large("shared"), large("0"), large("400"), large("800"), large("1200"))
	if want := fmt.Sprint("calls ", count); !slices.Contains(raw(t, s), want) {
		t.Errorf("the step did not take effect once for each of %d records", count)
	}
}

func TestMigrationHoldsFewLargeRecordsAtATime(t *testing.T) {
	spec := `{"user":"ana","name":"` + strings.Repeat("x", maxTransactionBytes/2+1) + `"}`
	var lines []string
	for seq := range 3 {
		lines = append(lines, "large/"+fmt.Sprint(seq)+" "+spec)
	}
	perTransaction := map[int]int{}
	withStep(t, migrationStep{"large/", func(tb table, _ *Upload, _ string, _ []byte) error {
		perTransaction[tb.b.Tx().ID()]++
		return nil
	}})
	open(t, format2Directory(t, lines...), 10)
	same(t, "transactions", len(perTransaction), 2)
}
