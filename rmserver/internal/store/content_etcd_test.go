//go:build all

package store

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/store/etcdlog"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/rig"
)

func joinSharing(t *testing.T, cfg etcdlog.Config, contentRoot string) *Member {
	t.Helper()
	m, err := Join(t.Context(), t.TempDir(), contentRoot, cfg, HistoryLimit{Apps: 10})
	check(t, err)
	t.Cleanup(func() { _ = m.Close() })
	return m
}

// eachPlace runs a test with all content in etcd, and with a shared directory.
func eachPlace(t *testing.T, test func(t *testing.T, e *testEtcd, contentRoot string)) {
	t.Parallel()
	t.Run("in etcd", func(t *testing.T) { test(t, startEtcd(t), "") })
	t.Run("in a directory", func(t *testing.T) { test(t, startEtcd(t), t.TempDir()) })
}

func TestContentSurvivesAFailoverAndARestore(t *testing.T) {
	eachPlace(t, func(t *testing.T, e *testEtcd, contentRoot string) {
		first, standby := lead(t, joinSharing(t, etcdAt(e.Address), contentRoot)), joinSharing(t, etcdAt(e.Address), contentRoot)
		texts := []string{"", "small", textOf("one chunk", chunkBytes), textOf("as large as a request", 16<<20-301)}
		commitWith(t, first, scheduleWith(texts...), texts...)
		catchUpOnce(t, standby)
		check(t, first.Close())
		second := lead(t, standby)
		wantContent(t, second, texts...)
		if contentRoot != "" {
			same(t, "files", len(filesOf(t, second)), 2)
		}
		r, err := second.OpenContent(contentOf(texts[3]).Digest)
		check(t, err)
		defer r.Close()
		part := make([]byte, 1001)
		_, seekErr := r.Seek(3*chunkBytes-500, io.SeekStart)
		_, err = io.ReadFull(r, part)
		check(t, errors.Join(seekErr, err))
		same(t, "a part", string(part), texts[3][3*chunkBytes-500:][:1001])

		// The copy is given the same root, and neither cluster deletes what the other has.
		backup, elsewhere := backupOf(t, second), etcdAt(e.Address+"/restored")
		check(t, restoration(backup).IntoEtcd(t.Context(), contentRoot, elsewhere))
		restored := lead(t, joinSharing(t, elsewhere, contentRoot))
		commit(t, second, scheduleDeletion)
		wantContent(t, second)
		wantContent(t, restored, texts...)
	})
}

func TestEtcdAloneRefusesContentThatNoLaunchHas(t *testing.T) {
	s := lead(t, join(t, etcdAt(startEtcd(t).Address)))
	// JSON decodes each byte of a request that is not UTF-8 as this character.
	u := upload(t, s, strings.Repeat("\ufffd", 16<<20-301))
	defer u.Close()
	_, err := u.Put(strings.NewReader(strings.Repeat("x", maxEtcdBytes+1)))
	wantError(t, err, "64 MiB", "--content-dir")
}

func TestFormerLeaderDeletesNothingThatItsSuccessorNeeds(t *testing.T) {
	e, root := startEtcd(t), t.TempDir()
	former := lead(t, joinSharing(t, etcdAt(e.Address), root))
	kept, again, late := large("kept"), large("stored again"), large("late")
	commitWith(t, former, appWith(0, 1, kept), kept)
	commitWith(t, former, scheduleWith(again), again)
	former.content.stop() // as if it were paused from here on
	commit(t, former, scheduleDeletion)

	e.remove("/rmserver/leader")
	successor := lead(t, joinSharing(t, etcdAt(e.Address), root))
	commitWith(t, successor, appWith(0, 2, again), again)
	if !former.Active() {
		t.Fatal("it has noticed, so only its own check would be tested")
	}
	former.sweep()
	u := upload(t, former, late, kept)
	if err := former.Commit(former.start.Epoch, appWith(0, 3, late), nil); !errors.Is(err, ErrNotActive) {
		t.Errorf("got %v, want the commit refused", err)
	}
	u.Close()
	successor.sweep()
	wantContent(t, successor, kept, again)
}

// standBy returns the error with which a server refuses to be a standby, or nil.
func standBy(t *testing.T, m *Member) error {
	seen := errors.New("seen")
	_, err := m.Campaign(t.Context(), LeaderInfo{Endpoint: "http://standby"}, func(LeaderInfo) error { return seen })
	if err == nil || err.Error() == seen.Error() {
		return nil
	}
	return err
}

func TestServersThatDisagreeAboutTheDirectoryFindOutAtOnce(t *testing.T) {
	cfg, root, copied := etcdAt(startEtcd(t).Address), t.TempDir(), t.TempDir()
	without := lead(t, join(t, cfg))
	commitWith(t, without, appWith(0, 1, large("from before")), large("from before"))
	check(t, standBy(t, join(t, cfg)))
	wantError(t, standBy(t, joinSharing(t, cfg, root)), "http://self has no --content-dir", "stop all servers")
	check(t, without.Close())

	check(t, lead(t, joinSharing(t, cfg, root)).Close())
	check(t, os.CopyFS(copied, os.DirFS(root)))
	with := lead(t, joinSharing(t, cfg, root))
	wantContent(t, with, large("from before"))
	check(t, standBy(t, joinSharing(t, cfg, root)))
	for range 2 { // beside an active server, and then with none
		for _, wrong := range []string{"", t.TempDir(), copied} {
			wantError(t, standBy(t, joinSharing(t, cfg, wrong)), "--content-dir")
		}
		_ = with.Close()
	}
	wantContent(t, lead(t, joinSharing(t, cfg, root)), large("from before"))
}

func TestEtcdOfTheFirstReleaseIsMigrated(t *testing.T) {
	eachPlace(t, func(t *testing.T, e *testEtcd, contentRoot string) {
		archive, err := zip.OpenReader(released + "etcd.zip")
		check(t, err)
		defer archive.Close()
		for _, file := range archive.File {
			value, err := fs.ReadFile(archive, file.Name)
			check(t, err)
			_, err = e.admin.Put(t.Context(), "/"+file.Name, string(value))
			check(t, err)
		}
		// The standby is upgraded first, while the active server is still of 0.1.0.
		_, err = e.admin.Put(t.Context(), "/rmserver/leader", `{"endpoint":"http://old"}`)
		check(t, err)
		m := joinSharing(t, etcdAt(e.Address), contentRoot)
		check(t, standBy(t, m))
		before := launchRecords(t, &Store{db: m.db})
		e.remove("/rmserver/leader")

		s := lead(t, m)
		wantReleasedWorkMigrated(t, s, before)
		check(t, s.Close())
		wantReleasedWorkMigrated(t, lead(t, joinSharing(t, etcdAt(e.Address), contentRoot)), before)
	})
}

func TestMigrationThatDoesNotFitCompactsEtcdAndGoesOn(t *testing.T) {
	const quota = 8 << 20
	e := startEtcd(t, fmt.Sprint("--quota-backend-bytes=", quota))
	old := lead(t, join(t, etcdAt(e.Address)))
	b := largeApp(1, 700_001)
	commit(t, old, b)
	check(t, old.update(func(tb table) error {
		return tb.put(keyStart, StartInfo{Epoch: 1, Secret: "SECRET", Format: migratedFormat})
	}, nil))
	check(t, old.Close())
	// Old values of a key leave too little for a second copy of the file.
	rig.FillEtcdTo(t, e.admin, quota*13/16, func() string { return "/other" })
	wantContent(t, lead(t, join(t, etcdAt(e.Address))), b.Specs[0].Launch.Files["data"])
}
