package manager

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
)

func TestSubmissionIsNotRevealedBeforeItsCommit(t *testing.T) {
	inBubble(t, func(t *testing.T, h *harness) {
		n, spec := h.join("n"), h.spec()
		h.store.hold()
		reply, launch := h.submit(spec), n.poll()
		if reply.returned() || launch.returned() || h.isLive(spec.ID) {
			t.Fatalf("before the commit: replied %v, launched %v, readable %v",
				reply.returned(), launch.returned(), h.isLive(spec.ID))
		}
		// Even the refusal of a repeat would reveal the submission.
		repeat := h.submit(spec)
		if repeat.returned() {
			t.Fatalf("a repeat was answered before the commit: %v", repeat.err)
		}

		h.store.release()
		if !reply.returned() || !launch.returned() || !h.isLive(spec.ID) {
			t.Fatalf("after the commit: replied %v, launched %v, readable %v", reply.returned(), launch.returned(), h.isLive(spec.ID))
		}
		if orders := launch.result(t).Containers; len(orders) != 1 || orders[0].Launch == nil {
			t.Errorf("the node's work is %+v", orders)
		}
		if !repeat.returned() || !errors.Is(repeat.err, cluster.ErrIDUsed) {
			t.Errorf("the repeat got %v", repeat.err)
		}
	})
}

func TestGrantIsNotRevealedBeforeItsCommit(t *testing.T) {
	inBubble(t, func(t *testing.T, h *harness) {
		h.join("n")
		m := h.startMaster()
		h.store.hold()
		reply, poll := m.beat(api.Ask{ID: 1, Total: 1, Size: small}), m.poll(0)
		if reply.returned() || poll.returned() {
			t.Fatalf("before the commit: replied %v, polled %v", reply.returned(), poll.returned())
		}
		h.store.release()
		for _, c := range []*call[api.MasterReply]{reply, poll} {
			if events := c.result(t).Events; len(events) != 1 || events[0].Kind != api.EventAllocated {
				t.Errorf("the events are %+v", events)
			}
		}
	})
}

func TestBatchAccumulatesWhileAnotherIsInFlight(t *testing.T) {
	inBubble(t, func(t *testing.T, h *harness) {
		h.store.take()
		h.store.hold()
		first := h.submit(h.spec())
		synctest.Wait()
		var later []*call[cluster.None]
		var lastID api.AppID
		for range 10 {
			spec := h.spec()
			later, lastID = append(later, h.submit(spec)), spec.ID
		}
		synctest.Wait()

		h.store.hold() // the next one
		if !first.returned() || slices.ContainsFunc(later, (*call[cluster.None]).returned) || h.isLive(lastID) {
			t.Fatal("the first commit must reveal the first submission, and no other")
		}
		began := time.Now()
		h.store.release()
		for _, c := range later {
			c.result(t)
		}
		if commits := h.store.take(); len(commits) != 2 || len(commits[0].Specs) != 1 || len(commits[1].Specs) != 10 {
			t.Errorf("want a commit of 1 and one of 10, got %+v", commits)
		}
		if waited := time.Since(began); waited != 0 {
			t.Errorf("the batch was kept waiting for %s", waited)
		}
	})
}

// This runs on the real clock, because synctest cannot wait for a goroutine at a mutex.
func TestBlockedReaderDelaysNoWriteOrLaunch(t *testing.T) {
	h := newHarness(t, &fakeStore{}, (*Manager).Run)
	reading, finish := make(chan struct{}), make(chan struct{})
	unblock := sync.OnceFunc(func() { close(finish) })
	defer unblock()
	go h.Read(func(*cluster.Cluster, int64) {
		close(reading)
		<-finish
	})
	<-reading

	n, spec := h.join("n"), h.spec()
	snapshot := goCall(func() (AdmissionSnapshot, error) { return h.AdmissionSnapshot(), nil }).result(t)
	if snapshot.LargestContainer.ForUsers.MemoryMB != 8192 {
		t.Errorf("the snapshot is %+v", snapshot)
	}
	h.submit(spec).result(t)
	if orders := n.poll().result(t).Containers; len(orders) != 1 {
		t.Errorf("the node's work is %+v", orders)
	}
	unblock()
	if !h.isLive(spec.ID) {
		t.Error("the next reader missed the submission")
	}
}

func TestReadSeesEveryAcknowledgedWrite(t *testing.T) {
	h := newHarness(t, &fakeStore{}, (*Manager).Run)
	var writers sync.WaitGroup
	for range 8 {
		writers.Go(func() {
			for range 200 {
				spec := h.spec()
				if _, err := Do(h.Manager, cluster.Submit(spec, nil)); err != nil || !h.isLive(spec.ID) {
					t.Errorf("%v is not there after its submission: %v", spec.ID, err)
				}
				if _, err := Do(h.Manager, cluster.Kill(spec.ID, "ann", "")); err != nil || h.isLive(spec.ID) {
					t.Errorf("%v is still there after it was killed: %v", spec.ID, err)
				}
			}
		})
	}
	writers.Wait()
}

func TestIdleHeartbeatsWriteNothing(t *testing.T) {
	inBubble(t, func(t *testing.T, h *harness) {
		n := h.join("n")
		m := h.startMaster()
		h.store.take()
		for range 100 {
			time.Sleep(time.Second)
			n.beat().result(t)
			m.beat().result(t)
		}
		if commits := h.store.take(); len(commits) != 0 {
			t.Errorf("%d commits, the first of them %+v", len(commits), commits[0])
		}
	})
}

func TestFailedCommitStopsTheLoop(t *testing.T) {
	inBubble(t, func(t *testing.T, h *harness) {
		n, spec, full := h.join("n"), h.spec(), errors.New("no space left")
		h.store.hold()
		launch, inFlight := n.poll(), h.submit(spec)
		synctest.Wait()
		pending := h.submit(h.spec())
		synctest.Wait()
		h.store.fail(full)

		if !h.ended.returned() || !errors.Is(h.ended.err, full) {
			t.Fatalf("the loop gave %v", h.ended.err)
		}
		for name, c := range map[string]*call[cluster.None]{"in flight": inFlight, "pending": pending, "later": h.submit(h.spec())} {
			if !c.returned() || !errors.Is(c.err, ErrStopping) {
				t.Errorf("the submission that was %s got %v", name, c.err)
			}
		}
		if launch.returned() || h.isLive(spec.ID) {
			t.Errorf("what was not written is launched (%v) or readable (%v)", launch.returned(), h.isLive(spec.ID))
		}
	})
}

func TestStartFailsIfTheStoreCannotBeWritten(t *testing.T) {
	full := errors.New("no space left")
	if _, err := New(&fakeStore{failure: full}, 1, cluster.Options{}, slog.New(slog.DiscardHandler)); !errors.Is(err, full) {
		t.Errorf("got %v", err)
	}
}

func TestStopWaitsForTheCommitInFlight(t *testing.T) {
	inBubble(t, func(t *testing.T, h *harness) {
		h.buildBacklog(1)
		h.stop()
		if h.ended.returned() {
			t.Fatal("the loop returned while the store was in use")
		}
		h.store.release()
		h.ended.result(t)
	})
}

func TestDeadlineFiresOnTheTimer(t *testing.T) {
	inBubble(t, func(t *testing.T, h *harness) {
		const lifetime = 2345 * time.Millisecond
		n, spec, submitted := h.join("n"), h.spec(), time.Now()
		spec.Lifetime = &record.Limit{TotalMs: lifetime.Milliseconds()}
		h.submit(spec).result(t)
		n.poll().result(t)

		orders := n.poll().result(t).Containers
		if after := time.Since(submitted); len(orders) != 1 || !orders[0].Stop || after != lifetime {
			t.Errorf("after %s the node's work is %+v", after, orders)
		}
	})
}

func TestDeadlineThatPassedDuringAnOutageIsEnforcedAtTheStart(t *testing.T) {
	inBubble(t, func(t *testing.T, h *harness) {
		spec := h.spec()
		spec.Lifetime = &record.Limit{TotalMs: 1000}
		h.store.take()
		h.submit(spec).result(t)
		h.stop()
		time.Sleep(time.Hour)

		notRun := func(*Manager, context.Context) error { return nil }
		next := newHarness(t, &fakeStore{stored: *h.store.take()[0]}, notRun)
		apps := next.store.take()[0].Apps
		if next.isLive(spec.ID) || len(apps) != 1 || apps[0].Outcome.Reason != string(api.EndLifetime) {
			t.Errorf("the start stored %+v", apps)
		}
	})
}
