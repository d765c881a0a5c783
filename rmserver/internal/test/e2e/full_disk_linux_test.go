//go:build all

package e2e

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	bolt "go.etcd.io/bbolt"
	"golang.org/x/sys/unix"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/server"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/store"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/minicluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/rig"
	"github.com/yarnform/terraform-provider-yarn/rmserver/retry"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

const diskAdvice = "free some space on it"

// diskFiller takes a small disk's last byte, and whatever is freed later.
type diskFiller struct {
	file *os.File
	stop func()
}

func fillDisk(t *testing.T, disk string) *diskFiller {
	file, err := os.OpenFile(filepath.Join(disk, "filler"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	check(t, err)
	f := &diskFiller{file: file}
	f.takeAll()
	ctx, cancel := context.WithCancel(t.Context())
	var filling sync.WaitGroup
	filling.Go(func() {
		for range retry.Every(2 * time.Millisecond).Attempts(ctx) {
			f.takeAll()
		}
	})
	f.stop = sync.OnceFunc(func() {
		cancel()
		filling.Wait()
		check(t, file.Truncate(0))
		check(t, file.Close())
	})
	t.Cleanup(f.stop)
	return f
}

var fillerBlock = make([]byte, 1<<16)

func (f *diskFiller) takeAll() {
	for err := error(nil); err == nil; {
		_, err = f.file.Write(fillerBlock)
	}
}

// restartAsIs starts a stopped server without deleting its endpoint file first, as Restart does, which frees a block.
func restartAsIs(t *testing.T, s *minicluster.Server) {
	t.Helper()
	check(t, s.Start())
	rig.Eventually(t, "the server is back", func() bool {
		if _, exited := s.Exited(); exited {
			t.Fatal("the server did not start")
		}
		endpoint, _ := os.ReadFile(filepath.Join(s.DataDir, server.EndpointFile))
		return (s.IsActive() || s.IsStandby()) && strings.TrimSpace(string(endpoint)) == s.URL
	})
}

func terminate(s *minicluster.Server) {
	s.Signal(syscall.SIGTERM)
	s.Wait()
}

func TestFullDiskRefusesNewWorkGoesOnWithTheRestAndRecovers(t *testing.T) {
	t.Parallel()
	disk := rig.SmallDisk(t, 61)
	audit := filepath.Join(disk, "audit.log")
	c := minicluster.Start(t, minicluster.Options{Server: rmtest.Options{
		NoNode: true, DataDir: filepath.Join(disk, "data"), MasterTimeout: time.Hour, Flags: []string{"--audit-log", audit},
	}})
	w := acceptWork(t, c, 313)
	filler := fillDisk(t, disk)
	awaitStoreSpace(t, c, api.SpaceCritical)
	w.expectRefusals(diskAdvice)
	if metrics := c.Get("/metrics").Body; !strings.Contains(metrics, `rmserver_store_space{state="CRITICAL"} 1`) {
		t.Error("the metrics do not show the state")
	}
	if !strings.Contains(c.Stderr(), "the store is short of space") {
		t.Error("the log does not show the state")
	}

	for _, stop := range []func(*minicluster.Server){terminate, (*minicluster.Server).Kill} {
		stop(c.Server)
		filler.takeAll()
		restartAsIs(t, c.Server)
		w.expectReads()
	}
	w.expectRefusals(diskAdvice)
	w.expectEndings()
	if d, err := c.Client.Diagnosis(t.Context(), w.next); err != nil || d.Reason != api.ReasonNoStoreSpace {
		t.Errorf("the diagnosis of what waits beside a free node is %+v, %v", d, err)
	}
	if strings.Contains(c.Stderr(), "a commit failed") {
		t.Error("the reserve was not enough")
	}

	filler.stop()
	w.expectRecovery()
	text, err := os.ReadFile(audit)
	check(t, err)
	for line := range bytes.Lines(text) {
		if !json.Valid(line) {
			t.Errorf("the audit log has a broken line: %s", line)
		}
	}
	if kills := bytes.Count(text, []byte(`"application.kill"`)); kills != len(w.waiting)+1 {
		t.Errorf("the audit log has %d kills, want %d", kills, len(w.waiting)+1)
	}
}

func TestServerWithItsOwnNodeStartsOnAFullDisk(t *testing.T) {
	t.Parallel()
	disk := rig.SmallDisk(t, 61)
	c := minicluster.Start(t, minicluster.Options{Server: rmtest.Options{
		DataDir: filepath.Join(disk, "data"), Flags: []string{"--node-work-dir", filepath.Join(disk, "work")},
	}})
	done := c.Submit("true")
	expectEnd(t, c, done, api.EndSucceeded)
	terminate(c.Server)
	filler := fillDisk(t, disk)
	restartAsIs(t, c.Server)
	expectEnd(t, c, done, api.EndSucceeded)
	expectNoSpace(t, "a submission", c.Client.Submit(t.Context(), c.NewJob("true")), diskAdvice)

	filler.stop()
	awaitStoreSpace(t, c, api.SpaceOK)
	expectEnd(t, c, c.Submit("true"), api.EndSucceeded)
}

func TestMasterThatIsRefusedForSpaceIsNotDeclaredLost(t *testing.T) {
	t.Parallel()
	disk := rig.SmallDisk(t, 61)
	const masterTimeout = 5 * time.Second
	c := minicluster.Start(t, minicluster.Options{Server: rmtest.Options{
		NoNode: true, DataDir: filepath.Join(disk, "data"), MasterTimeout: masterTimeout,
	}})
	longestInterval := shortenHeartbeats(t, c)
	c.AddAgent("n1", withVCores(4))
	w := &acceptedWork{t: t, c: c}
	w.startMaster()
	filler := fillDisk(t, disk)
	awaitStoreSpace(t, c, api.SpaceCritical)
	refusedUntil := time.Now().Add(masterTimeout + 2*longestInterval)
	rig.Eventually(t, "the master's timeout has passed", func() bool {
		_, err := w.askForAContainer()
		expectNoSpace(t, "the master's ask", err, diskAdvice)
		return t.Failed() || time.Now().After(refusedUntil)
	})
	filler.stop()
	awaitStoreSpace(t, c, api.SpaceOK)
	_, err := w.askForAContainer()
	check(t, err)
}

// shortenHeartbeats makes a timeout begin soon after a heartbeat, and returns how soon.
func shortenHeartbeats(t *testing.T, c *minicluster.Cluster) time.Duration {
	policy := api.DefaultHeartbeatPolicy()
	policy.StandardMs, policy.MaxMs = 500, 500
	check(t, c.Client.SetHeartbeatPolicy(t.Context(), policy))
	return 500 * time.Millisecond
}

func TestFileThatWouldFillTheDiskIsRefusedAlone(t *testing.T) {
	t.Parallel()
	disk := rig.SmallDisk(t, 7)
	c := minicluster.Start(t, minicluster.Options{Server: rmtest.Options{NoNode: true, DataDir: filepath.Join(disk, "data")}})
	// Together these are twice the disk, so the history has to give way.
	for range 11 {
		_, err := c.Client.Kill(t.Context(), c.Submit("true", withNoise(1_000_003)))
		check(t, err)
	}
	job := c.NewJob("true")
	withNoise(5_500_003)(&job)
	expectNoSpace(t, "a file of the disk's size", c.Client.Submit(t.Context(), job), diskAdvice)
	c.Submit("true", withNoise(1_000_003))
}

// releasePages gives the blocks of some of a store's pages back to the disk, which
// is how a file system that copies on write treats pages that are to be overwritten.
func releasePages(t *testing.T, path string, release func(page int, content []byte) bool) {
	content, err := os.ReadFile(path)
	check(t, err)
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	check(t, err)
	defer file.Close()
	size := os.Getpagesize()
	for page := range len(content) / size {
		if release(page, content[page*size:][:size]) {
			check(t, unix.Fallocate(int(file.Fd()), unix.FALLOC_FL_PUNCH_HOLE|unix.FALLOC_FL_KEEP_SIZE, int64(page*size), int64(size)))
		}
	}
}

// unusedPages returns a test for the pages that a stopped server's store does not use.
func unusedPages(t *testing.T, path string) func(int, []byte) bool {
	db, err := bolt.Open(path, 0o600, &bolt.Options{ReadOnly: true, PreLoadFreelist: true})
	check(t, err)
	defer db.Close()
	used := map[int]bool{}
	check(t, db.View(func(tx *bolt.Tx) error {
		for page := 0; ; page++ {
			info, err := tx.Page(page)
			if info == nil {
				return err
			}
			used[page] = info.Type != "free"
		}
	}))
	return func(page int, _ []byte) bool { return !used[page] }
}

func TestCommitThatFindsNoSpaceLeavesTheServerReadingUntilThereIs(t *testing.T) {
	t.Parallel()
	disk := rig.SmallDisk(t, 61)
	const nodeTimeout = 4 * time.Second
	c := minicluster.Start(t, minicluster.Options{Server: rmtest.Options{
		NoNode: true, DataDir: filepath.Join(disk, "data"), NodeTimeout: nodeTimeout, MasterTimeout: time.Hour,
	}})
	longestInterval := shortenHeartbeats(t, c)
	w := acceptWork(t, c, 313)
	unsent := c.NewJob("true")
	check(t, c.Client.DeleteSchedule(t.Context(), w.schedule.Name)) // so that nothing is written while the reserve is taken away
	filler := fillDisk(t, disk)
	path, zeros := filepath.Join(c.DataDir, store.DBFile), make([]byte, os.Getpagesize())
	releasePages(t, path, func(_ int, content []byte) bool { return bytes.Equal(content, zeros) })
	filler.takeAll()

	var err error
	killed := 0
	for ; err == nil && killed < len(w.waiting); killed++ {
		_, err = c.Client.Kill(t.Context(), w.waiting[killed])
	}
	expectNoSpace(t, "a kill without a reserve", err, diskAdvice)
	expectReadOnly := func() {
		t.Helper()
		awaitStoreSpace(t, c, api.SpaceFull)
		w.expectReads()
		for i, id := range w.waiting[:killed] {
			if ended, acknowledged := c.App(id).State.Ended(), i < killed-1; ended != acknowledged {
				t.Errorf("kill %d of %d: acknowledged %v, but shown %v", i+1, killed, acknowledged, ended)
			}
		}
		_, err := c.Client.NewApplication(t.Context())
		expectNoSpace(t, "a new id", err, diskAdvice)
		expectNoSpace(t, "a submission", c.Client.Submit(t.Context(), unsent), diskAdvice)
		check(t, c.Client.Submit(t.Context(), w.repeated))
	}
	expectReadOnly()
	time.Sleep(nodeTimeout + longestInterval) // no heartbeat is taken meanwhile
	if strings.Contains(c.Stderr(), "node lost") {
		t.Error("the node was declared lost")
	}

	terminate(c.Server)
	releasePages(t, path, unusedPages(t, path))
	filler.takeAll()
	restartAsIs(t, c.Server)
	expectReadOnly()

	filler.stop()
	awaitStoreSpace(t, c, api.SpaceOK)
	w.expectEndings()
	w.expectRecovery()
}

func TestServerOfAPairLivesAndStartsWithItsOwnDiskFull(t *testing.T) {
	t.Parallel()
	disk := rig.SmallDisk(t, 13)
	c := minicluster.Start(t, minicluster.Options{
		Etcd: rig.StartEtcd(t), Server: rmtest.Options{NoNode: true, DataDir: filepath.Join(disk, "data")},
	})
	onFullDisk, other := c.Servers[0], c.Servers[1]
	filler := fillDisk(t, disk)
	var ids []string
	for range 3 {
		ids = append(ids, c.Submit("true", withNoise(300_007)))
	}
	rig.Eventually(t, "it has moved its replica", func() bool { return strings.Contains(onFullDisk.Stderr(), "in memory") })
	expectServersRun(t, c)

	terminate(onFullDisk)
	filler.takeAll()
	restartAsIs(t, onFullDisk)
	ids = append(ids, c.Submit("true", withNoise(300_007)))
	terminate(other)
	ids = append(ids, c.Submit("true", withNoise(300_007)))
	for _, id := range ids {
		sub, err := c.Client.Submission(t.Context(), id)
		if err != nil || len(sub.Launch.Files) != 1 {
			t.Errorf("%s has %d files, %v", id, len(sub.Launch.Files), err)
		}
	}
}
