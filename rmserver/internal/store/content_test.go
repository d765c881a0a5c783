package store

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/iotest"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/blob"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/rig"
)

func contentOf(text string) record.Content {
	sum := sha256.Sum256([]byte(text))
	return record.Content{Digest: hex.EncodeToString(sum[:]), Size: int64(len(text))}
}

// textOf returns a text of the given size in which no two chunks are alike.
func textOf(name string, size int) string {
	var text strings.Builder
	for line := 0; text.Len() < size; line++ {
		fmt.Fprintf(&text, "%s %d %s\n", name, line, strings.Repeat(".", 200))
	}
	return text.String()[:size]
}

// large returns the smallest text that becomes a file.
func large(name string) string { return textOf(name, maxTableBytes+1) }

func upload(t *testing.T, s *Store, texts ...string) *Upload {
	t.Helper()
	u := s.NewUpload()
	for _, text := range texts {
		content, err := u.Put(strings.NewReader(text))
		check(t, err)
		same(t, "the reference", content, contentOf(text))
	}
	return u
}

// commitWith commits records together with the content that they refer to.
func commitWith(t *testing.T, s *Store, b *record.Batch, texts ...string) {
	t.Helper()
	u := upload(t, s, texts...)
	defer u.Close()
	commit(t, s, b)
}

func launchWith(texts ...string) record.Launch {
	launch := record.Launch{StoredFiles: map[string]record.Content{}}
	for i, text := range texts {
		launch.StoredFiles[fmt.Sprint(i)] = contentOf(text)
	}
	return launch
}

// appWith returns an application whose files have the texts.
func appWith(finished int64, seq int, texts ...string) *record.Batch {
	b := apps(finished, seq)
	b.Specs[0].Launch = launchWith(texts...)
	return b
}

func scheduleWith(texts ...string) *record.Batch {
	settings := record.ScheduleSettings{Spec: &record.Spec{Launch: launchWith(texts...)}}
	return &record.Batch{Schedules: []record.Schedule{{Name: "s", ScheduleSettings: settings}}}
}

var scheduleDeletion = &record.Batch{DeletedSchedules: []string{"s"}}

var fileName = regexp.MustCompile(`,"file":"[^"]+"`)

func withoutFileNames(lines []string, instead string) []string {
	for i := range lines {
		lines[i] = fileName.ReplaceAllString(lines[i], instead)
	}
	return lines
}

// filesOf lists the store's directory, without the markers.
func filesOf(t *testing.T, s *Store) []blob.File {
	t.Helper()
	if s.content.dir == "" {
		return nil
	}
	files, err := s.content.dir.Files()
	check(t, err)
	return slices.DeleteFunc(files, func(f blob.File) bool {
		epoch, _ := f.Epoch()
		return f == blob.Marker(epoch)
	})
}

// wantContent checks that the store has these texts, each once, and no other content in its table or its directory.
func wantContent(t *testing.T, s *Store, texts ...string) {
	t.Helper()
	var files, chunks int
	for _, text := range texts {
		r, err := s.OpenContent(contentOf(text).Digest)
		check(t, err)
		got, err := io.ReadAll(r)
		check(t, errors.Join(err, r.Close()))
		same(t, "what was read", contentOf(string(got)), contentOf(text))
		if _, inFile := r.(*os.File); inFile {
			files++
		} else {
			chunks += (len(text) + chunkBytes - 1) / chunkBytes
		}
	}
	count := func(prefix string) int {
		return len(slices.DeleteFunc(raw(t, s), func(line string) bool { return !strings.HasPrefix(line, prefix) }))
	}
	same(t, "entries", count(prefixContent), len(texts))
	same(t, "chunks", count(prefixChunk), chunks)
	rig.Eventually(t, fmt.Sprintf("the directory has %d files", files), func() bool { return len(filesOf(t, s)) == files })
}

func TestContentIsStoredOnceAndGoesWithItsLastReference(t *testing.T) {
	s := open(t, t.TempDir(), 1)
	commitWith(t, s, appWith(0, 1, large("shared"), large("shared"), "own"), large("shared"), large("shared"), "own")
	commitWith(t, s, appWith(0, 2, large("shared")), large("shared"))
	commitWith(t, s, scheduleWith(large("shared"), large("first")), large("shared"), large("first"))
	wantContent(t, s, large("shared"), "own", large("first"))

	commitWith(t, s, scheduleWith(large("second")), large("second"))
	commit(t, s, &record.Batch{Apps: apps(1, 1).Apps})
	wantContent(t, s, large("shared"), "own", large("second")) // the history refers to it too
	commit(t, s, &record.Batch{Apps: apps(1, 2).Apps})
	wantContent(t, s, large("shared"), large("second"))
	commit(t, s, apps(1, 3))
	commit(t, s, scheduleDeletion)
	wantContent(t, s)
	if _, err := s.OpenContent(contentOf(large("shared")).Digest); !errors.Is(err, ErrNoContent) {
		t.Errorf("opening what is gone gave %v", err)
	}
	if i := slices.IndexFunc(raw(t, s), func(line string) bool { return strings.HasPrefix(line, prefixReferences) }); i >= 0 {
		t.Errorf("%s is left", raw(t, s)[i])
	}
}

func TestContentPassesFromADeletedScheduleToItsLastRun(t *testing.T) {
	s := open(t, t.TempDir(), 10)
	commitWith(t, s, scheduleWith(large("file")), large("file"))
	b := appWith(0, 1, large("file"))
	b.DeletedSchedules = scheduleDeletion.DeletedSchedules
	commit(t, s, b)
	wantContent(t, s, large("file"))
}

func TestContainerHoldsContentUntilItHasNoLaunch(t *testing.T) {
	s := open(t, t.TempDir(), 10)
	b := apps(0, 1)
	b.Containers[0].Launch = new(launchWith(large("file")))
	commitWith(t, s, b, large("file"))
	wantContent(t, s, large("file"))
	commit(t, s, apps(0, 1))
	wantContent(t, s)
}

func TestUploadThatNoRecordAdoptsLeavesNothing(t *testing.T) {
	s := open(t, t.TempDir(), 10)
	commitWith(t, s, appWith(0, 1, large("stored")), large("stored"))
	u := upload(t, s, large("refused"), large("stored"))
	if _, err := s.OpenContent(contentOf(large("refused")).Digest); !errors.Is(err, ErrNoContent) {
		t.Errorf("content could be opened before its commit: %v", err)
	}
	broken := errors.New("broken")
	if _, err := u.Put(io.MultiReader(strings.NewReader(large("half")), iotest.ErrReader(broken))); !errors.Is(err, broken) {
		t.Errorf("a reader that failed gave %v", err)
	}
	u.Close()
	wantContent(t, s, large("stored"))

	before := raw(t, s)
	wantError(t, s.Commit(s.start.Epoch, appWith(0, 2, large("refused")), nil), "no upload holds")
	same(t, "records", raw(t, s), before)
}

// Deleting the copy takes time, which would tell the user that another has the same file.
func TestClosingAnUploadLeavesItsCopyToTheCollector(t *testing.T) {
	s := open(t, t.TempDir(), 10)
	commitWith(t, s, appWith(0, 1, large("file")), large("file"))
	s.content.stop()
	commitWith(t, s, appWith(0, 2, large("file")), large("file"))
	same(t, "files", len(filesOf(t, s)), 2)
	s.deleteGarbage()
	wantContent(t, s, large("file"))
}

func TestUploadOutlivesTheRecordThatAdoptedIt(t *testing.T) {
	s := open(t, t.TempDir(), 10)
	first, second := upload(t, s, large("file")), upload(t, s, large("file"))
	commit(t, s, scheduleWith(large("file"))) // adopts the file of first
	second.Close()
	commit(t, s, scheduleDeletion)
	s.deleteGarbage()
	commit(t, s, appWith(0, 1, large("file")))
	first.Close()
	wantContent(t, s, large("file"))
}

func TestSameContentIsAddedAndDroppedConcurrently(t *testing.T) {
	s := open(t, t.TempDir(), 10)
	var writers sync.WaitGroup
	for seq := range 4 {
		writers.Go(func() {
			for range 15 {
				commitWith(t, s, appWith(0, seq+1, large("file")), large("file"))
				launch, err := blob.LoadLaunch(launchWith(large("file")), s.OpenContent)
				if err != nil || launch.Files["0"] != large("file") {
					t.Errorf("read %d bytes while a record refers to them: %v", len(launch.Files["0"]), err)
				}
				commit(t, s, apps(0, seq+1))
			}
		})
	}
	writers.Wait()
	wantContent(t, s)
}

func TestStartDeletesWhatACrashLeftAndNothingElse(t *testing.T) {
	dir := t.TempDir()
	s := open(t, dir, 10)
	commitWith(t, s, appWith(0, 1, large("committed")), large("committed"))
	upload(t, s, large("written, but not committed"))
	check(t, os.WriteFile(s.content.dir.Path(blob.File(fmt.Sprint(s.start.Epoch, "-HALF"))), []byte("ha"), 0o600))
	check(t, s.Close())

	s = open(t, dir, 10)
	wantContent(t, s, large("committed"))

	staged := upload(t, s, large("staged"))
	defer staged.Close()
	_, _, err := s.content.dir.Write(s.start.Epoch+1, strings.NewReader("of a successor"))
	check(t, err)
	check(t, os.WriteFile(s.content.dir.Path("notes.txt"), nil, 0o600))
	s.sweep()
	same(t, "files", len(filesOf(t, s)), 4)
}

func TestBackupHasContentThatIsDroppedWhileItIsWritten(t *testing.T) {
	s := open(t, t.TempDir(), 10)
	texts := []string{"", "small", textOf("one chunk", chunkBytes), textOf("several", 2*chunkBytes+17)}
	commitWith(t, s, scheduleWith(texts...), texts...)
	var backup bytes.Buffer
	check(t, s.Backup(writerFunc(func(p []byte) (int, error) {
		commit(t, s, scheduleDeletion)
		s.deleteGarbage()
		return backup.Write(p)
	})))
	wantContent(t, s)

	dir := t.TempDir()
	check(t, restoration(backup.Bytes()).IntoDirectory(dir))
	var ofStopped bytes.Buffer
	check(t, BackupDirectory(dir, &ofStopped))
	wantContent(t, open(t, dir, 10), texts...)

	dir = t.TempDir()
	check(t, restoration(ofStopped.Bytes()).IntoDirectory(dir))
	s = open(t, dir, 10)
	wantContent(t, s, texts...)
	commit(t, s, scheduleDeletion)
	wantContent(t, s)
}

func TestBackupWithDamagedContentRestoresNothing(t *testing.T) {
	s := open(t, t.TempDir(), 10)
	commitWith(t, s, scheduleWith(large("one"), large("two")), large("one"), large("two"))
	good := backupOf(t, s)
	rewritten := func(edit func(c change) []byte) []byte {
		d, err := newDecoder(bytes.NewReader(good))
		check(t, err)
		var out bytes.Buffer
		e := newEncoder(&out, d.header)
		for c, err := d.next(); err == nil; c, err = d.next() {
			if value := edit(c); value != nil {
				check(t, e.write(string(c.key), value))
			}
		}
		check(t, e.finish())
		return out.Bytes()
	}
	withChunk := func(value []byte) []byte {
		return rewritten(func(c change) []byte {
			if string(c.key) == chunkKey(contentOf(large("two")).Digest, 0) {
				return value
			}
			return c.value
		})
	}
	for _, bad := range [][]byte{withChunk(nil), withChunk([]byte(`"AAAA"`)), good[:len(good)-9], good[:len(good)-1]} {
		dir := t.TempDir()
		wantError(t, restoration(bad).IntoDirectory(dir), "cannot restore", "damaged")
		if left, _ := os.ReadDir(dir); len(left) > 0 {
			t.Errorf("it left %v", left)
		}
	}
}

func TestDamagedOrMissingContentIsReported(t *testing.T) {
	dir := t.TempDir()
	s := open(t, dir, 10)
	commitWith(t, s, scheduleWith(large("file")), large("file"))
	path := s.content.dir.Path(filesOf(t, s)[0])
	check(t, os.WriteFile(path, []byte(large("fill")), 0o600))
	wantError(t, s.Backup(io.Discard), path, "damaged")
	_, err := blob.LoadLaunch(launchWith(large("file")), s.OpenContent)
	wantError(t, err, "damaged")

	check(t, os.RemoveAll(filepath.Join(dir, ContentDir)))
	wantError(t, s.Backup(io.Discard), path)
	_, err = s.OpenContent(contentOf(large("file")).Digest)
	wantError(t, err, path)
	check(t, s.Close())
	_, err = Open(dir, noon, HistoryLimit{Apps: 10})
	wantError(t, err, "are missing", filepath.Dir(path))
}
