package store

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	bolt "go.etcd.io/bbolt"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
)

func openWithin(t *testing.T, dir string, limit HistoryLimit) *Store {
	t.Helper()
	s, err := Open(dir, noon, limit)
	check(t, err)
	t.Cleanup(func() { _ = s.Close() })
	return s
}

// finishAs commits a finished application of a user, whose files have the texts.
func finishAs(t *testing.T, s *Store, user string, seq int, texts ...string) {
	t.Helper()
	b := appWith(int64(seq), seq, texts...)
	b.Apps[0].User = user
	commitWith(t, s, b, texts...)
}

func keysUnder(t *testing.T, s *Store, prefix string) int {
	t.Helper()
	return len(slices.DeleteFunc(raw(t, s), func(line string) bool { return !strings.HasPrefix(line, prefix) }))
}

func TestUserWithMostFinishedApplicationsLosesFirst(t *testing.T) {
	dir, limit := t.TempDir(), HistoryLimit{Apps: 7}
	s := openWithin(t, dir, limit)
	finishAs(t, s, "bob", 1)
	finishAs(t, s, "bob", 2)
	finishAs(t, s, "bob/eve", 3)
	for seq := 4; seq <= 23; seq++ {
		if seq == 13 {
			check(t, s.Close())
			s = openWithin(t, dir, limit)
		}
		finishAs(t, s, "ana", seq)
	}
	same(t, "after ana's flood", history(t, s), []int{23, 22, 21, 20, 3, 2, 1})
	finishAs(t, s, "bob", 24)
	finishAs(t, s, "bob", 25)
	same(t, "once bob has as many", history(t, s), []int{25, 24, 23, 22, 21, 3, 2})
}

func TestAmongEqualUsersTheOldestOutcomeGoes(t *testing.T) {
	s := openWithin(t, t.TempDir(), HistoryLimit{Apps: 3})
	for seq := 1; seq <= 5; seq++ {
		finishAs(t, s, fmt.Sprint("user", 9-seq), seq)
	}
	same(t, "history", history(t, s), []int{5, 4, 3})
	same(t, "users", keysUnder(t, s, prefixHistoryUser), 3)
}

func TestUserWithMostBytesLosesFirstAndSharedContentCountsOnce(t *testing.T) {
	s := openWithin(t, t.TempDir(), HistoryLimit{Bytes: 100_000})
	shared := textOf("shared", 21_000)
	for seq := 1; seq <= 9; seq++ {
		finishAs(t, s, "bob", seq, shared)
	}
	for seq := 10; seq <= 14; seq++ {
		finishAs(t, s, "ana", seq, textOf(fmt.Sprint(seq), 31_000))
	}
	same(t, "history", history(t, s), append([]int{14, 13}, downFrom(9)...))
	same(t, "stored contents", keysUnder(t, s, prefixContent), 3)

	finishAs(t, s, "ana", 15, textOf("huge", 170_000))
	same(t, "with an application larger than the limit", history(t, s), append([]int{15}, downFrom(9)...))
	finishAs(t, s, "bob", 16, shared)
	same(t, "after the next", history(t, s), append([]int{16}, downFrom(9)...))
	same(t, "stored contents", keysUnder(t, s, prefixContent), 1)
	same(t, "counted contents", keysUnder(t, s, prefixHistoryContent), 1)
}

func TestContainersCountAndArePrunedOverSeveralCommits(t *testing.T) {
	s := openWithin(t, t.TempDir(), HistoryLimit{Bytes: 50_000})
	finishAs(t, s, "bob", 1)
	sweep := &record.Batch{}
	for seq := range maxExtraPrunedContainers + 1234 {
		sweep.Containers = append(sweep.Containers, record.Container{ID: containerID(2, 1, seq+1)})
	}
	commit(t, s, sweep)
	finishAs(t, s, "ana", 2)
	finishAs(t, s, "bob", 3)
	same(t, "containers after one commit", keysUnder(t, s, prefixContainer), 2+1233)
	check(t, s.PruneHistory())
	same(t, "containers", keysUnder(t, s, prefixContainer), 2)
	same(t, "history", history(t, s), []int{3, 1})
}

func TestFailedCommitLeavesTheHistoryTotalsAsTheyWere(t *testing.T) {
	s := openWithin(t, t.TempDir(), HistoryLimit{Apps: 3})
	commit(t, s, apps(1, 1, 2))
	failing := apps(1, 3, 4, 5)
	failing.Nodes = []record.Node{{Name: strings.Repeat("n", bolt.MaxKeySize)}}
	if s.Commit(s.StartInfo().Epoch, failing, nil) == nil {
		t.Fatal("a key that is too long was stored")
	}
	commit(t, s, apps(1, 6, 7))
	same(t, "history", history(t, s), []int{7, 6, 2})
}

func TestContainerIsDeletedEvenByTheCommitThatWritesIt(t *testing.T) {
	s := open(t, t.TempDir(), 10)
	b := apps(0, 1, 2)
	b.DeletedContainers = []api.ContainerID{containerID(1, 1, 1)}
	commit(t, s, b)
	loaded, err := s.Load()
	check(t, err)
	same(t, "containers", loaded.Containers, b.Containers[1:])
}

func TestHistoryOfFormat2IsIndexedByUserInItsOrder(t *testing.T) {
	dir := t.TempDir()
	s := open(t, dir, 1)
	const count = 2345 // several transactions of the migration
	lines := []string{`start {"epoch":1,"secret":"s","format":2}`, fmt.Sprintf(`history {"first":70,"next":%d}`, 70+count)}
	for i := range count {
		user, key := "ana", appKey(appID(count-i)) // the highest ids finished first
		if i < 3 {
			user = "bob"
		}
		lines = append(lines, fmt.Sprintf(`done/%s {"user":%q,"finished":%d}`, key, user, i+1), fmt.Sprintf(`ended/%019d %q`, 70+i, key))
	}
	slices.Sort(lines)
	putRaw(t, s, lines...)
	check(t, s.Close())

	s = openWithin(t, dir, HistoryLimit{Apps: 6})
	same(t, "length after the migration", len(history(t, s)), count)
	same(t, "entries of format 2", keysUnder(t, s, prefixEnded)+keysUnder(t, s, keyEndedRange+" "), 0)
	for range 3 {
		check(t, s.PruneHistory())
	}
	same(t, "history", history(t, s), []int{count, count - 1, count - 2, 3, 2, 1})
}

func TestHistoryOfFormat2IsNotPrunedForItsSize(t *testing.T) {
	var lines []string
	for seq := 1; seq <= 3; seq++ {
		key := appKey(appID(seq))
		lines = append(lines,
			fmt.Sprintf(`done/%s {"user":"ana","finished":%d}`, key, seq),
			fmt.Sprintf(`spec/%s {"user":"ana","launch":{"files":{"f":%q}}}`, key, large(key)),
			fmt.Sprintf(`%s {"diagnostics":%q}`, containerKey(containerID(seq, 1, 1)), textOf(key, 21_000)),
			fmt.Sprintf(`%s {}`, containerKey(containerID(seq, 1, 2))),
			fmt.Sprintf(`ended/%019d %q`, seq, key))
	}
	s := openWithin(t, format2Directory(t, lines...), HistoryLimit{Apps: 5, Bytes: 20_000})
	finishAs(t, s, "ana", 4)
	finishAs(t, s, "bob", 5)
	same(t, "history", history(t, s), downFrom(5))
	wantContent(t, s, large(appKey(appID(1))), large(appKey(appID(2))), large(appKey(appID(3))))

	// What was not counted is not subtracted either, also when an application is pruned in parts.
	before := s.historyTotals.bytes
	check(t, s.updateWithHistory(func(tb table, h *historyTotals) error { return h.prune(tb, HistoryLimit{Apps: 1}, 1, 1) }, nil))
	same(t, "bytes", s.historyTotals.bytes, before)

	finishAs(t, s, "bob", 6)
	same(t, "past the number of applications", history(t, s), []int{6, 5, 4, 3, 2})
	wantContent(t, s, large(appKey(appID(2))), large(appKey(appID(3))))
}

// BenchmarkCommitByBatchSize ends as many applications as it prunes. The time for each should not grow with the batch.
func BenchmarkCommitByBatchSize(b *testing.B) {
	for _, size := range []int{1000, 4000, 16_000, 64_000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			s, err := Open(b.TempDir(), noon, HistoryLimit{Apps: int64(size)})
			check(b, err)
			defer s.Close()
			seq := 0
			commitNext := func() {
				batch := &record.Batch{}
				for range size {
					seq++
					batch.Apps = append(batch.Apps, record.App{ID: appID(seq), Finished: 1})
					batch.Specs = append(batch.Specs, &record.Spec{ID: appID(seq)})
				}
				check(b, s.Commit(s.StartInfo().Epoch, batch, nil))
			}
			commitNext()
			for b.Loop() {
				commitNext()
			}
			b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*size), "µs/app")
		})
	}
}
