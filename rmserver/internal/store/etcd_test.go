//go:build all

package store

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"testing"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/store/etcdlog"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/rig"
)

// testEtcd is an etcd, and an operator's connection to it.
type testEtcd struct {
	*rig.Etcd
	t     *testing.T
	admin *clientv3.Client
}

func startEtcd(t *testing.T, flags ...string) *testEtcd {
	t.Helper()
	t.Parallel()
	e := &testEtcd{Etcd: rig.StartEtcd(t, flags...), t: t}
	var err error
	e.admin, err = clientv3.New(clientv3.Config{Endpoints: []string{e.Address}, Logger: zap.NewNop()})
	check(t, err)
	t.Cleanup(func() { _ = e.admin.Close() })
	e.keys("/") // waits until it serves
	return e
}

func (e *testEtcd) keys(prefix string) (keys []string) {
	e.t.Helper()
	reply, err := e.admin.Get(e.t.Context(), prefix, clientv3.WithPrefix(), clientv3.WithKeysOnly())
	check(e.t, err)
	for _, kv := range reply.Kvs {
		keys = append(keys, string(kv.Key))
	}
	return keys
}

func (e *testEtcd) remove(key string, opts ...clientv3.OpOption) {
	e.t.Helper()
	_, err := e.admin.Delete(e.t.Context(), key, opts...)
	check(e.t, err)
}

// etcdAt returns a configuration whose lease is too long to expire on a busy machine.
func etcdAt(address string) etcdlog.Config {
	return etcdlog.Config{URL: "etcd://" + address, Lease: 5 * time.Minute, Log: slog.New(slog.DiscardHandler)}
}

func join(t *testing.T, cfg etcdlog.Config) *Member {
	t.Helper()
	m, err := Join(t.Context(), t.TempDir(), "", cfg, HistoryLimit{Apps: 10})
	check(t, err)
	t.Cleanup(func() { _ = m.Close() })
	return m
}

func tryLead(t *testing.T, m *Member) (*Store, error) {
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	s, err := m.Campaign(ctx, LeaderInfo{Endpoint: "http://self"}, func(LeaderInfo) error { return nil })
	if err == nil {
		t.Cleanup(func() { _ = s.Close() })
	}
	return s, err
}

func lead(t *testing.T, m *Member) *Store {
	t.Helper()
	s, err := tryLead(t, m)
	check(t, err)
	return s
}

// catchUpOnce lets a standby catch up, and returns the active server that it saw.
func catchUpOnce(t *testing.T, m *Member) (active LeaderInfo) {
	t.Helper()
	seen := errors.New("seen")
	_, err := m.Campaign(t.Context(), LeaderInfo{}, func(s LeaderInfo) error {
		active = s
		return seen
	})
	if !errors.Is(err, seen) {
		t.Fatalf("got %v, want it to stand by", err)
	}
	return active
}

// largeApp returns a live application with a file that has the given size even when compressed.
func largeApp(seq, size int) *record.Batch {
	noise := make([]byte, size)
	_, _ = rand.Read(noise)
	b := apps(0, seq)
	b.Specs[0].Launch.Files = map[string]string{"data": base64.StdEncoding.EncodeToString(noise)}
	return b
}

func TestEtcdHoldsTheSameRecordsAsBbolt(t *testing.T) {
	e := startEtcd(t)
	local, first := open(t, t.TempDir(), 10), lead(t, join(t, etcdAt(e.Address)))
	standby := join(t, etcdAt(e.Address))
	every, finished := everyField()
	every.Apps = append(every.Apps, finished)
	oddName := &record.Batch{Schedules: []record.Schedule{{Name: "a \"b\"\n\xff"}}}
	for i, b := range []*record.Batch{every, oddName, apps(0, 7, 8), apps(1, downFrom(30)[:20]...), {DeletedNodes: []string{"n1"}}} {
		commitWith(t, local, b, sampleContent...)
		commitWith(t, first, b, sampleContent...)
		if i%2 == 0 {
			same(t, "the active server", catchUpOnce(t, standby).Endpoint, "http://self")
		}
	}
	check(t, first.Close())
	second := lead(t, standby)
	same(t, "a standby's records", records(t, second), records(t, local))
	if was, is := first.StartInfo(), second.StartInfo(); is.Epoch <= was.Epoch || is.Secret != was.Secret {
		t.Errorf("%+v follows %+v, want a higher epoch and the same secret", is, was)
	}
	check(t, second.Close())
	same(t, "a newcomer's records", records(t, lead(t, join(t, etcdAt(e.Address)))), records(t, local))
}

func TestLargeChangeInEtcdIsAllOrNothing(t *testing.T) {
	e := startEtcd(t)
	link := rig.NewLink(t, e.Address)
	first := lead(t, join(t, etcdAt(link.Address)))
	commit(t, first, apps(0, 1))
	before := records(t, first)

	large := largeApp(2, 3<<20) // twice the bytes, and many times the operations, of one transaction
	for seq := range 1000 {
		large.Containers = append(large.Containers, record.Container{ID: containerID(2, 1, seq+2)})
	}
	const entry = "/rmserver/log/0000000000000000003/"
	link.CutAfter(2 << 20)
	failed := make(chan error)
	go func() { failed <- first.Commit(first.StartInfo().Epoch, large, nil) }()
	rig.Eventually(t, "some parts are written", func() bool { return len(e.keys(entry)) >= 2 })

	e.remove("/rmserver/leader") // as the end of its lease would
	second := lead(t, join(t, etcdAt(e.Address)))
	same(t, "the records after half a commit", records(t, second), before)
	link.Heal()
	if err := <-failed; !errors.Is(err, ErrNotActive) {
		t.Errorf("got %v, want the rest of the commit refused", err)
	}
	same(t, "what is left of it", e.keys(entry), []string{entry + "000000.last"})

	commit(t, second, large)
	want := records(t, second)
	check(t, second.Close())
	if got := records(t, lead(t, join(t, etcdAt(e.Address)))); len(got) < 1000 || !slices.Equal(got, want) {
		t.Errorf("got %d records after the whole commit, want the same %d", len(got), len(want))
	}
}

func TestFormerLeaderCannotWriteThoughItBelievesItLeads(t *testing.T) {
	e := startEtcd(t)
	m := join(t, etcdAt(e.Address))
	former := lead(t, m)
	e.remove("/rmserver/leader")
	if !former.Active() {
		t.Fatal("it has noticed, so only its own check would be tested")
	}
	// Nobody has written since, so only the condition on the leader key can refuse this.
	if err := former.Commit(former.StartInfo().Epoch, apps(0, 1), nil); !errors.Is(err, ErrNotActive) {
		t.Errorf("got %v, want the commit refused", err)
	}
	if _, err := former.Load(); err == nil {
		t.Error("it still serves reads")
	}
	check(t, former.Close())
	same(t, "the records in its next term", records(t, lead(t, m)), []string{})
}

func TestCommitOutlastsACutConnectionAndIsMadeOnce(t *testing.T) {
	e := startEtcd(t)
	link := rig.NewLink(t, e.Address)
	s := lead(t, join(t, etcdAt(link.Address)))
	// The stalled request times out, and then reaches etcd together with its retry.
	for seq, breakIt := range []func(){link.Stall, link.Cut} {
		breakIt()
		time.AfterFunc(800*time.Millisecond, link.Heal)
		commit(t, s, apps(1, seq+1))
	}
	check(t, s.Close())
	same(t, "entries", len(e.keys("/rmserver/log/")), 3)
	same(t, "history", history(t, lead(t, join(t, etcdAt(e.Address)))), []int{2, 1})
}

func TestLeaderCutOffFromEtcdStopsServingBeforeAnotherIsElected(t *testing.T) {
	e := startEtcd(t)
	link := rig.NewLink(t, e.Address)
	brief := etcdAt(link.Address)
	brief.Lease = 3 * time.Second
	first, standby := lead(t, join(t, brief)), join(t, etcdAt(e.Address))
	link.Stall()
	lead(t, standby)
	if first.Active() {
		t.Error("two servers are active")
	}
	<-first.Done()
	if !errors.Is(first.Err(), ErrNotActive) {
		t.Errorf("got %v", first.Err())
	}
}

func TestEtcdDoesNotFill(t *testing.T) {
	e := startEtcd(t)
	s, late := lead(t, join(t, etcdAt(e.Address))), join(t, etcdAt(e.Address))
	commit(t, s, apps(1, 2))
	catchUpOnce(t, late)
	const rounds, eachMiB = 5, 5
	for range rounds {
		before := e.keys("/rmserver/snapshot/")
		for range eachMiB * 4 {
			commit(t, s, largeApp(1, 1<<18))
		}
		rig.Eventually(t, "a snapshot replaces the log", func() bool { return !slices.Equal(e.keys("/rmserver/snapshot/"), before) })
	}
	rig.Eventually(t, "etcd has forgotten most of what was written", func() bool {
		commit(t, s, apps(0, 3)) // etcd measures itself as it commits
		status, err := e.admin.Status(t.Context(), e.Address)
		check(t, err)
		return status.DbSizeInUse < rounds*eachMiB<<20/2
	})
	want := records(t, s)
	check(t, s.Close())
	if !slices.Equal(records(t, lead(t, late)), want) {
		t.Error("a standby that fell behind the log has other records")
	}
}

func TestEtcdThatWasFullOpensWholeOnceItsQuotaIsRaised(t *testing.T) {
	e := startEtcd(t, "--quota-backend-bytes=2000000")
	s := lead(t, join(t, etcdAt(e.Address)))
	var err error
	acknowledged := 0
	for ; err == nil && acknowledged < 200; acknowledged++ {
		err = s.Commit(s.StartInfo().Epoch, largeApp(acknowledged+1, 1<<18), nil)
	}
	if !errors.Is(err, ErrNoSpace) {
		t.Fatalf("got %v", err)
	}
	check(t, s.Close())

	e.Kill()
	e.Args[len(e.Args)-1] = "--quota-backend-bytes=200000000"
	check(t, e.Start())
	live, err := lead(t, join(t, etcdAt(e.Address))).Load()
	check(t, err)
	// etcd may apply the very write that it refuses for lack of space.
	if n := len(live.Apps); n < acknowledged-1 || n > acknowledged || len(live.Specs) != n || len(live.Containers) != n {
		t.Errorf("got %d applications, want the %d that were acknowledged", n, acknowledged-1)
	}
}

func TestDamageInEtcdIsReportedAndLeftAlone(t *testing.T) {
	e := startEtcd(t)
	entry := func(n int) string { return fmt.Sprintf("log/%019d/000000.last", n) }
	for i, c := range []struct{ key, becomes, want string }{
		{entry(2), "", "log/0000000000000000002/000000 is missing"},
		{entry(3), "", "log/0000000000000000003/000000 is missing"},
		{entry(2), "noise and more noise", "damaged"},
		{"head", "", "head is missing"},
		{"head", "{}", "does not describe a log"},
		{"head", `{"layout":2}`, "newer rmserver"},
		{"", "", "holds no cluster, though"},
	} {
		prefix, dir := fmt.Sprintf("/case%d/", i), t.TempDir()
		cfg := etcdAt(e.Address + prefix)
		m, err := Join(t.Context(), dir, "", cfg, HistoryLimit{Apps: 10})
		check(t, err)
		s := lead(t, m)
		commit(t, s, apps(0, 1))
		commit(t, s, apps(0, 2))
		check(t, errors.Join(s.Close(), m.Close()))
		if c.becomes == "" {
			e.remove(prefix+c.key, clientv3.WithPrefix())
		} else {
			_, err := e.admin.Put(t.Context(), prefix+c.key, c.becomes)
			check(t, err)
		}

		before := e.keys(prefix)
		m, err = Join(t.Context(), dir, "", cfg, HistoryLimit{Apps: 10})
		if err == nil {
			_, err = tryLead(t, m)
			check(t, m.Close())
		}
		wantError(t, err, c.want, cfg.URL)
		same(t, "keys", e.keys(prefix), before)
	}
}

func TestDataDirectoryDoesNotChangeItsStoreUnnoticed(t *testing.T) {
	e := startEtcd(t)
	dir := t.TempDir()
	s := open(t, dir, 10)
	commit(t, s, apps(1, 1))
	var backup bytes.Buffer
	check(t, errors.Join(s.Backup(&backup), s.Close()))
	_, err := Join(t.Context(), dir, "", etcdAt(e.Address), HistoryLimit{Apps: 10})
	wantError(t, err, "holds no cluster", "rmserver restore")

	check(t, restoration(backup.Bytes()).IntoEtcd(t.Context(), "", etcdAt(e.Address)))
	wantError(t, restoration(backup.Bytes()).IntoEtcd(t.Context(), "", etcdAt(e.Address)), "holds a cluster already")
	m, err := Join(t.Context(), dir, "", etcdAt(e.Address), HistoryLimit{Apps: 10})
	check(t, err)
	s = lead(t, m)
	same(t, "history", history(t, s), []int{1})
	check(t, errors.Join(s.Close(), m.Close()))
	_, err = Open(dir, noon, HistoryLimit{Apps: 10})
	wantError(t, err, "--store etcd://"+e.Address)
}
