package store

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	bolt "go.etcd.io/bbolt"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
)

var noon = time.UnixMilli(1767268800000)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func same[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func open(t *testing.T, dir string, keep int) *Store {
	t.Helper()
	s, err := Open(dir, noon, HistoryLimit{Apps: int64(keep)})
	check(t, err)
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func commit(t *testing.T, s *Store, b *record.Batch) {
	t.Helper()
	check(t, s.Commit(s.StartInfo().Epoch, b, nil))
}

// raw returns every key and value, a pair to a line.
func raw(t testing.TB, s *Store) (lines []string) {
	t.Helper()
	check(t, s.view(func(tb table) error {
		return tb.b.ForEach(func(k, v []byte) error {
			lines = append(lines, string(k)+" "+string(v))
			return nil
		})
	}))
	return lines
}

func putRaw(t *testing.T, s *Store, lines ...string) {
	t.Helper()
	check(t, s.db.Update(func(tx *bolt.Tx) error {
		for _, line := range lines {
			key, value, _ := strings.Cut(line, " ")
			check(t, tx.Bucket([]byte("records")).Put([]byte(key), []byte(value)))
		}
		return nil
	}))
}

func appID(seq int) api.AppID { return api.AppID{Cluster: 1767225600000, Seq: seq} }

func containerID(app, attempt, seq int) api.ContainerID {
	return api.ContainerID{Attempt: api.AttemptID{App: appID(app), Seq: attempt}, Seq: seq}
}

// apps returns applications, each with its submission and a container.
func apps(finished int64, seqs ...int) *record.Batch {
	b := &record.Batch{}
	for _, seq := range seqs {
		b.Apps = append(b.Apps, record.App{ID: appID(seq), Finished: finished})
		b.Specs = append(b.Specs, &record.Spec{ID: appID(seq)})
		b.Containers = append(b.Containers, record.Container{ID: containerID(seq, 1, 1)})
	}
	return b
}

func history(t *testing.T, s *Store) (seqs []int) {
	t.Helper()
	for r, err := range s.Scan(Filter{}) {
		check(t, err)
		seqs = append(seqs, r.ID.Seq)
	}
	return seqs
}

func downFrom(n int) (seqs []int) {
	for ; n > 0; n-- {
		seqs = append(seqs, n)
	}
	return seqs
}

func TestEpochRisesAtEveryStartWhateverTheClockSays(t *testing.T) {
	dir := t.TempDir()
	var starts []StartInfo
	for _, now := range []time.Time{noon, noon, noon.Add(-time.Hour), noon.Add(time.Second)} {
		s, err := Open(dir, now, HistoryLimit{Apps: 1})
		check(t, err)
		if err := s.Commit(s.StartInfo().Epoch-1, apps(1, 1), nil); err == nil || len(history(t, s)) > 0 {
			t.Error("an earlier epoch could write")
		}
		starts = append(starts, s.StartInfo())
		check(t, s.Close())
	}
	at, secret, contentDir := noon.UnixMilli(), starts[0].Secret, starts[0].ContentDir
	same(t, "starts", starts, []StartInfo{
		{at, secret, record.Format, contentDir},
		{at + 1, secret, record.Format, contentDir},
		{at + 2, secret, record.Format, contentDir},
		{at + 1000, secret, record.Format, contentDir},
	})
	if secret == open(t, t.TempDir(), 1).StartInfo().Secret {
		t.Error("two stores have the same secret")
	}
}

func TestFinishedApplicationIsNotLoaded(t *testing.T) {
	s := open(t, t.TempDir(), 10)
	commit(t, s, apps(0, 1, 2))
	commit(t, s, &record.Batch{Apps: apps(5, 1).Apps})
	loaded, err := s.Load()
	check(t, err)
	same(t, "what is live", loaded, apps(0, 2))
	for seq, want := range map[int]*record.App{1: {ID: appID(1), Finished: 5}, 2: nil, 3: nil} {
		got, err := s.FinishedApp(appID(seq))
		check(t, err)
		same(t, "the finished record", got, want)
	}
}

func TestDeletionsAreAppliedBeforeWrites(t *testing.T) {
	s := open(t, t.TempDir(), 10)
	kept := record.Batch{
		Nodes:      []record.Node{{Name: "a"}},
		QueueWaits: []record.QueueWait{{Path: "root"}},
		UsedIDs:    []record.IDRange{{First: appID(1)}},
	}
	commit(t, s, &record.Batch{
		Nodes:      []record.Node{{Name: "b"}},
		QueueWaits: []record.QueueWait{{Path: "root.b"}},
		UsedIDs:    []record.IDRange{{First: appID(2)}},
	})
	b := kept
	b.DeletedNodes, b.DeletedQueues, b.DeletedIDs = []string{"a", "b"}, []string{"root", "root.b"}, []api.AppID{appID(1), appID(2)}
	commit(t, s, &b)
	loaded, err := s.Load()
	check(t, err)
	same(t, "records", *loaded, kept)
}

func TestConfChangesAreLoadedInTheOrderOfTheirVersions(t *testing.T) {
	s := open(t, t.TempDir(), 10)
	commit(t, s, &record.Batch{Conf: &record.Conf{Version: 8}})
	putRaw(t, s, "confchange/0000000000000000010 {}", "confchange/0000000000000000009 {}")
	loaded, err := s.Load()
	check(t, err)
	want := &record.Batch{Conf: &record.Conf{Version: 8}, ConfChanges: []record.ConfChange{{Version: 9}, {Version: 10}}}
	same(t, "what is loaded", loaded, want)
}

func TestFailedCommitWritesNothing(t *testing.T) {
	s := open(t, t.TempDir(), 10)
	before, b := raw(t, s), apps(1, 1, 2)
	b.Nodes = []record.Node{{Name: strings.Repeat("n", bolt.MaxKeySize)}}
	if err := s.Commit(s.StartInfo().Epoch, b, nil); err == nil {
		t.Error("a key that is too long was stored")
	}
	same(t, "records", raw(t, s), before)
}

func TestReadReturnsACommitOnlyOnceItIsPublished(t *testing.T) {
	s := open(t, t.TempDir(), 10)
	var published atomic.Bool
	read := make(chan struct{})
	check(t, s.Commit(s.StartInfo().Epoch, apps(1, 1), func() {
		go func() {
			defer close(read)
			if r, err := s.FinishedApp(appID(1)); r == nil || !published.Load() {
				t.Errorf("read %v, %v; published: %v", r, err, published.Load())
			}
		}()
		select {
		case <-read:
		case <-time.After(100 * time.Millisecond): // the chance to return too early
		}
		published.Store(true)
	}))
	<-read
}

func TestContainersAreReadByAttemptInOrder(t *testing.T) {
	s := open(t, t.TempDir(), 10)
	want := []record.Container{{ID: containerID(1, 1, 2)}, {ID: containerID(1, 1, 10)}}
	stored := []record.Container{want[1], {ID: containerID(1, 10, 1)}, {ID: containerID(10, 1, 1)}, want[0]}
	commit(t, s, &record.Batch{Containers: stored})
	var got []record.Container
	for ctr, err := range s.Containers(want[0].ID.Attempt) {
		check(t, err)
		got = append(got, *ctr)
	}
	same(t, "containers", got, want)
	for id, want := range map[api.ContainerID]*record.Container{want[1].ID: &want[1], containerID(1, 1, 1): nil} {
		got, err := s.Container(id)
		check(t, err)
		same(t, id.String(), got, want)
	}
}

func TestHistoryIsPagedNewestFirst(t *testing.T) {
	s := open(t, t.TempDir(), 2000)
	commit(t, s, apps(0, 5000))
	for _, n := range []int{0, 1, 15, 16, 17, 48, 1100} { // around the ends of pages
		commit(t, s, apps(1, downFrom(n)[:n-len(history(t, s))]...))
		same(t, "history", history(t, s), downFrom(n))
	}
}

func TestHistoryCanBeReadWhileItIsPruned(t *testing.T) {
	s := open(t, t.TempDir(), 40)
	commit(t, s, apps(1, downFrom(40)...)) // so the highest ids finished first
	var got []int
	for r, err := range s.Scan(Filter{}) {
		check(t, err)
		got = append(got, r.ID.Seq)
		if len(got) == 16 {
			commit(t, s, apps(1, downFrom(120)[:20]...))
		}
	}
	same(t, "history", got, append(downFrom(40)[:16], downFrom(20)...))
}

func TestPruningDeletesEveryRecordOfTheOldestFinishedApplicationOnly(t *testing.T) {
	s := open(t, t.TempDir(), 2)
	commit(t, s, apps(0, 1))
	for _, seq := range []int{4, 2, 3} {
		b := apps(1, seq)
		b.Containers = append(b.Containers,
			record.Container{ID: containerID(seq, 1, 2)}, record.Container{ID: containerID(seq, 2, 1)})
		commit(t, s, b)
	}
	same(t, "history", history(t, s), []int{3, 2})
	for seq, want := range map[int]int{1: 3, 2: 6, 3: 6, 4: 0} {
		others := func(line string) bool { return !strings.Contains(line, appKey(appID(seq))) }
		same(t, "the number of records of "+appID(seq).String(), len(slices.DeleteFunc(raw(t, s), others)), want)
	}
}

func TestLoweredLimitIsReachedOverSeveralCommits(t *testing.T) {
	dir := t.TempDir()
	s := open(t, dir, 2000)
	commit(t, s, apps(1, downFrom(1500)...))
	check(t, s.Close())
	s = open(t, dir, 1)
	commit(t, s, apps(1, 1501))
	same(t, "length", len(history(t, s)), 500)
	commit(t, s, apps(1, 1502))
	same(t, "history", history(t, s), []int{1502})
}

func TestDamagedRecordIsAnErrorThatNamesIt(t *testing.T) {
	s := open(t, t.TempDir(), 10)
	commit(t, s, apps(1, 1, 2))
	putRaw(t, s, "conf {", "done/"+appKey(appID(1))+" []")
	_, loadErr := s.Load()
	_, finishedErr := s.FinishedApp(appID(1))
	var historyErr error
	for _, err := range s.Scan(Filter{}) {
		historyErr = err
	}
	for key, err := range map[string]error{"record conf": loadErr, "record done/": finishedErr, appKey(appID(1)): historyErr} {
		wantError(t, err, key, "damaged")
	}
}

func TestNewerStoreIsLeftAloneEvenWithoutItsFormatFile(t *testing.T) {
	dir := t.TempDir()
	s := open(t, dir, 1)
	putRaw(t, s, `start {"epoch":1,"secret":"s","format":99}`)
	check(t, s.Close())
	check(t, os.Remove(filepath.Join(dir, formatFile)))
	contents := func() []byte {
		data, err := os.ReadFile(filepath.Join(dir, DBFile))
		check(t, err)
		return data
	}
	before := contents()
	_, err := Open(dir, noon, HistoryLimit{Apps: 1})
	if err == nil || !strings.Contains(err.Error(), "has format 99") || !bytes.Equal(contents(), before) {
		t.Errorf("got %v, want a refusal that changes nothing", err)
	}
}
