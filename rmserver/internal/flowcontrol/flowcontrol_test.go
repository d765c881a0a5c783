package flowcontrol

import (
	"bytes"
	"context"
	"errors"
	"io"
	"log/slog"
	"math/rand/v2"
	"os"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

var (
	ana   = Principal{Account: Account{User, "ana"}}
	bob   = Principal{Account: Account{User, "bob"}}
	admin = Principal{Account: Account{Admin, "root"}}
	node  = Principal{Account: Account{Node, "n1"}}
)

func newController(t *testing.T, cfg Config) *Controller {
	if cfg.SpoolDir == "" {
		cfg.SpoolDir = t.TempDir()
	}
	cfg.Log = slog.New(slog.DiscardHandler)
	c := New(cfg)
	t.Cleanup(func() { _ = c.Close() })
	return c
}

func randomBytes(n int) []byte {
	data := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{byte(n)}).Read(data)
	return data
}

// takeAll acquires until that would mean waiting, or 1,000 times, and releases nothing.
func takeAll(acquire func(context.Context) (func(), error)) (taken int) {
	ended, end := context.WithCancel(context.Background())
	end()
	for ; taken < 1000; taken++ {
		if _, err := acquire(ended); err != nil {
			break
		}
	}
	return taken
}

func TestAnAccountThatTakesAllItCanLeavesOthersTheirShare(t *testing.T) {
	c := newController(t, Config{})
	master := func(seq int) Principal {
		return Principal{Account: ana.Account, Attempt: api.AttemptID{App: api.AppID{Cluster: 1, Seq: seq}, Seq: 1}}
	}
	for i, step := range []struct {
		who  Principal
		cost Cost
		want int
	}{
		{ana, Quick, QuickTurns}, {ana, Costly, CostlyTurns}, {ana, Waits, 1000},
		{master(1), Waits, MasterTurns}, {master(1), Quick, 0}, {master(2), Quick, MasterTurns},
		{Principal{}, Waits, QuickTurns},
		{bob, Quick, QuickTurns}, {bob, Costly, CostlyTurns},
		{admin, Quick, 1000}, {admin, Costly, CostlyTurns}, {node, Quick, 1000},
		{Principal{Account: Account{Admin, "ops"}}, Bulky, 1},
	} {
		got := takeAll(func(ctx context.Context) (func(), error) { return c.AwaitTurn(ctx, step.who, step.cost) })
		if got != step.want {
			t.Errorf("step %d: %v got %d turns, want %d", i, step.who, got, step.want)
		}
	}
	carl := Account{User, "carl"}
	for _, step := range []struct {
		who  Account
		want int
	}{{ana.Account, 3}, {bob.Account, 3}, {carl, 0}, {admin.Account, 3}, {node.Account, 3}} {
		got := takeAll(func(ctx context.Context) (func(), error) { return c.AwaitMemory(ctx, step.who, 5<<20+1) })
		if got != step.want {
			t.Errorf("%v may decode %d bodies, want %d", step.who, got, step.want)
		}
	}
	if _, leaked := c.memory.shares.inUse[carl]; leaked {
		t.Error("an account that got nothing still has a share")
	}
}

func TestCostlyReadWaitsForTheAccountsOwnSlowReaders(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const shareBlocks = 7
		c := newController(t, Config{SpoolBytes: SpoolShares * shareBlocks * BlockBytes})
		unread := c.NewReplyBuffer(ana.Account, Costly)
		_, _ = unread.Write(make([]byte, shareBlocks*BlockBytes))
		got := make(chan error, 2)
		for _, who := range []Principal{ana, bob} {
			go func() {
				_, err := c.AwaitTurn(t.Context(), who, Costly)
				got <- err
			}()
		}
		synctest.Wait()
		if len(got) != 1 {
			t.Errorf("%d have a turn, want only bob", len(got))
		}
		reader, writer := io.Pipe()
		defer reader.Close()
		go func() { _ = unread.Drain(writer) }()
		_, err := io.CopyN(io.Discard, reader, (shareBlocks/2+1)*BlockBytes) // and the rest stays unread
		if err := errors.Join(err, <-got, <-got); err != nil {
			t.Error(err)
		}
	})
}

func TestUnreadBackupDoesNotHoldUpItsAdministratorsLists(t *testing.T) {
	const shareBlocks = 7
	c := newController(t, Config{SpoolBytes: SpoolShares * shareBlocks * BlockBytes})
	_, _ = c.NewReplyBuffer(admin.Account, Backup).Write(make([]byte, shareBlocks*BlockBytes))
	turns := takeAll(func(ctx context.Context) (func(), error) { return c.AwaitTurn(ctx, admin, Costly) })
	if turns != CostlyTurns {
		t.Errorf("the administrator got %d turns", turns)
	}
}

func TestPacerDelaysOnlyTheUserWhoIsOverdrawn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := NewPacer(7 * time.Second)
		pay := func(who Principal, cost, want time.Duration) {
			t.Helper()
			began := time.Now()
			p.Pay(who.Account, cost)
			if waited := time.Since(began); waited != want {
				t.Errorf("%v paid %v and waited %v, want %v", who, cost, waited, want)
			}
		}
		pay(ana, 5*time.Second, 0)
		pay(ana, 5*time.Second, 3*time.Second)
		pay(bob, 7*time.Second, 0)
		pay(admin, time.Hour, 0)
		pay(ana, time.Second, time.Second)
		time.Sleep(time.Hour) // which saves up no more than the burst
		pay(ana, 9*time.Second, 2*time.Second)
	})
}

func TestBuffersThatShareTheSpoolKeepTheirOwnBytes(t *testing.T) {
	dir := t.TempDir()
	c := newController(t, Config{SpoolDir: dir})
	sizes := []int{0, 1, BlockBytes, BlockBytes + 1, 3 * BlockBytes, 171_013}
	var buffers []*Buffer
	for range sizes {
		buffers = append(buffers, c.NewReplyBuffer(ana.Account, Costly))
	}
	const piece = 9_973
	for at := 0; at < 171_013; at += piece {
		for i, size := range sizes {
			if _, err := buffers[i].Write(randomBytes(size)[min(at, size):min(at+piece, size)]); err != nil {
				t.Fatal(err)
			}
		}
	}
	if entries, _ := os.ReadDir(dir); len(entries) > 0 {
		t.Errorf("the spool has the name %s", entries[0].Name())
	}
	for i, b := range buffers {
		if sizes[i] < 2*BlockBytes { // it reads byte by byte
			if err := iotest.TestReader(io.NewSectionReader(b, 0, b.Size()), randomBytes(sizes[i])); err != nil {
				t.Errorf("%d bytes: %.200v", sizes[i], err)
			}
		}
		var sent bytes.Buffer
		inMemory := len(b.tail)
		err := b.Drain(&sent)
		if err != nil || !bytes.Equal(sent.Bytes(), randomBytes(sizes[i])) || inMemory > BlockBytes {
			t.Errorf("of %d bytes, %d came back and %d were in memory: %v", sizes[i], sent.Len(), inMemory, err)
		}
	}
	if info, err := c.spool.file.Stat(); err != nil || info.Size() != 0 {
		t.Errorf("the spool is not emptied: %v", err)
	}
}

func TestSpoolIsBoundedForEachAccountAndInAll(t *testing.T) {
	const shareBlocks = 3
	c := newController(t, Config{SpoolBytes: SpoolShares * shareBlocks * BlockBytes})
	for i := range SpoolShares + 1 {
		want := (shareBlocks + 1) * BlockBytes // the last block is in memory
		if i == SpoolShares {
			want = BlockBytes
		}
		n, err := c.NewRequestBuffer(Account{User, string(rune('a' + i))}).Write(make([]byte, 200_001))
		if n != want || !errors.Is(err, ErrSpoolFull) {
			t.Errorf("user %d wrote %d bytes with the error %v, want %d", i, n, err, want)
		}
	}
}

func TestLogLimitSaysHowManyLinesItOmitted(t *testing.T) {
	var limit LogLimit[string]
	now, allowed := time.Now(), 0
	for range LogLinesPerMinute + 17 {
		if _, ok := limit.Allow("ana", now); ok {
			allowed++
		}
	}
	_, other := limit.Allow("bob", now)
	omitted, later := limit.Allow("ana", now.Add(time.Minute))
	if allowed != LogLinesPerMinute || !other || !later || omitted.String() != "earlier_lines_omitted=17" {
		t.Errorf("allowed %d, another's %v, a later one %v with %v", allowed, other, later, omitted)
	}
}
