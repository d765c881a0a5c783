package store

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
)

// records returns every record except the start record, which changes at each failover. It leaves
// out where content is kept, which differs between stores.
func records(t *testing.T, s *Store) []string {
	t.Helper()
	return slices.DeleteFunc(withoutFileNames(raw(t, s), ""), func(line string) bool {
		return strings.HasPrefix(line, keyStart+" ") || strings.HasPrefix(line, prefixChunk)
	})
}

func wantError(t *testing.T, err error, words ...string) {
	t.Helper()
	for _, word := range words {
		if err == nil || !strings.Contains(err.Error(), word) {
			t.Fatalf("got %v, want an error with %q", err, word)
		}
	}
}

// restoration restores a backup without changing any record.
func restoration(backup []byte) Restore {
	return Restore{Backup: bytes.NewReader(backup), Reconcile: func(*record.Batch, time.Time, int64) (*record.Batch, error) {
		return &record.Batch{}, nil
	}}
}

func backupOf(t *testing.T, s *Store) []byte {
	t.Helper()
	var backup bytes.Buffer
	check(t, s.Backup(&backup))
	return backup.Bytes()
}

func TestRestoreBringsEveryRecordBackUnderAHigherEpoch(t *testing.T) {
	s, err := Open(t.TempDir(), time.Now().Add(time.Hour), HistoryLimit{Apps: 10}) // by a clock that was ahead
	check(t, err)
	defer s.Close()
	every, finished := everyField()
	every.Apps = append(every.Apps, finished)
	commitWith(t, s, every, sampleContent...)
	dir := t.TempDir()
	check(t, restoration(backupOf(t, s)).IntoDirectory(dir))
	restored := open(t, dir, 10)
	same(t, "records", records(t, restored), records(t, s))
	// The restore raises the epoch once, and opening the store raises it again.
	same(t, "the epoch", restored.StartInfo().Epoch, s.StartInfo().Epoch+2)
	same(t, "the secret", restored.StartInfo().Secret, s.StartInfo().Secret)
	wantContent(t, restored, sampleContent...)
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

func TestBackupIsConsistentAndBlocksNoCommit(t *testing.T) {
	s := open(t, t.TempDir(), 10)
	commit(t, s, apps(0, 1))
	want := records(t, s)
	var backup bytes.Buffer
	check(t, s.Backup(writerFunc(func(p []byte) (int, error) {
		commit(t, s, apps(1, 1, 2))
		return backup.Write(p)
	})))
	dir := t.TempDir()
	check(t, restoration(backup.Bytes()).IntoDirectory(dir))
	same(t, "records", records(t, open(t, dir, 10)), want)
}

func TestDamagedBackupRestoresNothing(t *testing.T) {
	s := open(t, t.TempDir(), 10)
	commit(t, s, apps(1, 1, 2, 3))
	good := backupOf(t, s)
	flipped := slices.Clone(good)
	flipped[len(good)-20] ^= 1
	var snapshot bytes.Buffer
	check(t, fileReplica{s.db}.Dump(&snapshot))
	for _, bad := range [][]byte{
		nil, []byte("some text that is no backup"), snapshot.Bytes(), good[:len(good)/2], good[:len(good)-1], flipped,
	} {
		dir := t.TempDir()
		wantError(t, restoration(bad).IntoDirectory(dir), "cannot restore")
		if left, _ := os.ReadDir(dir); len(left) > 0 {
			t.Errorf("it left %v", left)
		}
		if _, err := CheckBackup(bytes.NewReader(bad)); err == nil {
			t.Errorf("%q passed for a backup", bad)
		}
	}
}

func TestRestoreReplacesNothingAndBackupCopiesNoDamage(t *testing.T) {
	dir := t.TempDir()
	s := open(t, dir, 10)
	backup := backupOf(t, s)
	if err := restoration(backup).IntoDirectory(dir); !errors.Is(err, ErrInUse) {
		t.Errorf("got %v beside a server", err)
	}
	putRaw(t, s, "conf {")
	check(t, s.Close())
	wantError(t, BackupDirectory(dir, io.Discard), "record conf is damaged")
	wantError(t, restoration(backup).IntoDirectory(dir), "state.db exists", "move it away")

	check(t, os.Rename(filepath.Join(dir, DBFile), filepath.Join(dir, "damaged.db")))
	check(t, restoration(backup).IntoDirectory(dir))
	check(t, BackupDirectory(dir, io.Discard))
	wantError(t, BackupDirectory(t.TempDir(), io.Discard), "holds no store")
}

func TestStoreThatLostItsRecordsIsNotTakenForANewOne(t *testing.T) {
	dir := t.TempDir()
	s := open(t, dir, 10)
	check(t, errors.Join(fileReplica{s.db}.Clear(), s.Close()))
	_, err := Open(dir, noon, HistoryLimit{Apps: 10})
	wantError(t, err, "damaged", "left as it is")
}
