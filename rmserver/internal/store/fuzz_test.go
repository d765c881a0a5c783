package store

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/scheduler"
)

var fuzzOptions = cluster.Options{NodeTimeout: time.Minute, MasterTimeout: time.Minute}

func scratchStore(f *testing.F) *Store {
	db, err := openScratch(filepath.Join(f.TempDir(), scratchFile))
	check(f, err)
	f.Cleanup(func() { _ = db.Close() })
	return &Store{db: db, keep: HistoryLimit{Apps: 10}}
}

// busyRecords returns the records of a busy cluster: a plain command, an AM with its asks, and an ended application.
func busyRecords(f *testing.F, s *Store) []string {
	now, size := noon.UnixMilli(), api.Size{MemoryMB: 1024, VCores: 1}
	c, err := cluster.New(now, &record.Batch{}, fuzzOptions)
	do := func(_ any, e error) { err = errors.Join(err, e) }
	node := api.NodeRegistration{Identity: "n1", Size: api.Size{MemoryMB: 4096, VCores: 8}, Isolation: api.IsolationOn}
	do(cluster.Apply(c, now, cluster.RegisterNode("n1", node, 0)))
	for seq := 1; seq <= 3; seq++ {
		do(cluster.Apply(c, now, cluster.Submit(&record.Spec{
			ID: appID(seq), User: "ana", Size: record.SizeFromWire(size), Instances: seq, MaxAttempts: 2, Master: seq == 1,
			Lifetime: &record.Limit{TotalMs: 90_000},
		}, nil)))
		if attempt := (api.AttemptID{App: appID(1), Seq: 1}); seq == 1 {
			do(cluster.Apply(c, now, cluster.RegisterMaster(attempt, 0)))
			allocate := api.Allocate{Sequence: 1, Asks: []api.Ask{{ID: 1, Total: 2, Size: size}}}
			do(cluster.Apply(c, now, cluster.Allocate(attempt, allocate, cluster.LaunchRecords(allocate), 0)))
		}
	}
	do(cluster.Apply(c, now, cluster.Kill(appID(3), "ana", "")))
	do(nil, s.Commit(0, new(c.Flush().Records), nil))
	check(f, err)
	return raw(f, s)
}

// One record of a valid store is replaced. The server must either refuse to start or run without a panic.
func FuzzStoredRecord(f *testing.F) {
	s := scratchStore(f)
	valid := busyRecords(f, s)
	for _, line := range valid {
		key, value, _ := strings.Cut(line, " ")
		f.Add(key, value)
	}
	f.Add(prefixSchedule+"a", `{"intervalMs":60000,"overlap":"skip","cursor":1767268800000,`+
		`"spec":{"user":"ana","size":{"mb":64,"vcores":1},"instances":1,"maxAttempts":1}}`)
	f.Fuzz(func(t *testing.T, key, value string) {
		if key == "" || len(key) > 200 || strings.Contains(key, " ") {
			return
		}
		check(t, fileReplica{s.db}.Clear())
		putRaw(t, s, append(valid, key+" "+value)...)
		for _, err := range s.Scan(Filter{}) {
			if err != nil { // a damaged record may be refused, but must not cause a panic
				break
			}
		}
		stored, err := s.Load()
		if err != nil {
			return
		}
		now := noon.UnixMilli()
		c, err := cluster.New(now, stored, fuzzOptions)
		if err != nil {
			return
		}
		lastSeq := 100
		newID := func(int) api.AppID {
			lastSeq++
			return appID(lastSeq)
		}
		for range 4 {
			_, _ = cluster.Apply(c, now, cluster.Tick(newID))
			apps, _ := c.Apps(now, api.AppID{}, func(*record.App) bool { return true }, 10)
			for _, app := range apps {
				c.Diagnose(app.ID)
			}
			c.Activities(now, scheduler.Filter{})
			c.QueueWaits(now, api.RootQueue)
			c.Flush()
			now += 50_000
		}
	})
}

// Whatever can be decoded from a backup or from etcd survives a round trip through the encoder.
func FuzzStream(f *testing.F) {
	f.Add([]byte("\"conf\" {\"version\":1}\n\"live/\\u00fc\"\n"))
	read := func(stream io.Reader) (changes []change, err error) {
		d, err := newDecoder(stream)
		for err == nil {
			var c change
			c, err = d.next()
			if err == nil {
				changes = append(changes, c)
			}
		}
		return changes, err
	}
	f.Fuzz(func(t *testing.T, lines []byte) {
		var zipped, written bytes.Buffer
		first := newEncoder(&zipped, gzip.Header{})
		_, _ = first.zip.Write(lines)
		check(t, first.finish())
		changes, err := read(&zipped)
		if !errors.Is(err, io.EOF) {
			return
		}
		second := newEncoder(&written, gzip.Header{})
		for _, c := range changes {
			check(t, second.write(string(c.key), c.value))
		}
		check(t, second.finish())
		equal := func(a, b change) bool { return bytes.Equal(a.key, b.key) && bytes.Equal(a.value, b.value) }
		if again, _ := read(&written); !slices.EqualFunc(changes, again, equal) {
			t.Errorf("%q is read as %q, and again as %q", lines, changes, again)
		}
	})
}
