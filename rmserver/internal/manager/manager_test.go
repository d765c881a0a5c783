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
	inBubble(t, func(t *testing.T, r *rig) {
		n, spec := r.join("n"), r.spec()
		r.disk.hold()
		reply, launch := r.submit(spec), n.poll()
		if reply.returned() || launch.returned() || r.isLive(spec.ID) {
			t.Fatalf("before the commit: replied %v, launched %v, readable %v", reply.returned(), launch.returned(), r.isLive(spec.ID))
		}
		// Even a refusal would tell of it.
		repeat := r.submit(spec)
		if repeat.returned() {
			t.Fatalf("a repeat was answered before the commit: %v", repeat.err)
		}

		r.disk.release()
		if !reply.returned() || !launch.returned() || !r.isLive(spec.ID) {
			t.Fatalf("after the commit: replied %v, launched %v, readable %v", reply.returned(), launch.returned(), r.isLive(spec.ID))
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
	inBubble(t, func(t *testing.T, r *rig) {
		r.join("n")
		m := r.startMaster()
		r.disk.hold()
		reply, poll := m.beat(api.Ask{ID: 1, Total: 1, Size: small}), m.poll(0)
		if reply.returned() || poll.returned() {
			t.Fatalf("before the commit: replied %v, polled %v", reply.returned(), poll.returned())
		}
		r.disk.release()
		for _, c := range []*call[api.MasterReply]{reply, poll} {
			if events := c.result(t).Events; len(events) != 1 || events[0].Kind != api.EventAllocated {
				t.Errorf("the events are %+v", events)
			}
		}
	})
}

func TestBatchGathersWhileAnotherIsInFlight(t *testing.T) {
	inBubble(t, func(t *testing.T, r *rig) {
		r.disk.take()
		r.disk.hold()
		first := r.submit(r.spec())
		synctest.Wait()
		var later []*call[cluster.None]
		var lastID api.AppID
		for range 10 {
			spec := r.spec()
			later, lastID = append(later, r.submit(spec)), spec.ID
		}
		synctest.Wait()

		r.disk.hold() // the next one
		if !first.returned() || slices.ContainsFunc(later, (*call[cluster.None]).returned) || r.isLive(lastID) {
			t.Fatal("the first commit must reveal the first submission, and no other")
		}
		began := time.Now()
		r.disk.release()
		for _, c := range later {
			c.result(t)
		}
		if commits := r.disk.take(); len(commits) != 2 || len(commits[0].Specs) != 1 || len(commits[1].Specs) != 10 {
			t.Errorf("want a commit of 1 and one of 10, got %+v", commits)
		}
		if waited := time.Since(began); waited != 0 {
			t.Errorf("the batch was kept waiting for %s", waited)
		}
	})
}

// This runs on the real clock, because synctest cannot wait for a goroutine at a mutex.
func TestBlockedReaderHoldsUpNoWriteOrLaunch(t *testing.T) {
	r := newRig(t, &heldStore{}, (*Manager).Run)
	reading, finish := make(chan struct{}), make(chan struct{})
	unblock := sync.OnceFunc(func() { close(finish) })
	defer unblock()
	go r.Read(func(*cluster.Cluster, int64) {
		close(reading)
		<-finish
	})
	<-reading

	n, spec := r.join("n"), r.spec()
	if terms := begin(func() (Terms, error) { return r.Terms(), nil }).result(t); terms.Largest.MemoryMB != 8192 {
		t.Errorf("the terms are %+v", terms)
	}
	r.submit(spec).result(t)
	if orders := n.poll().result(t).Containers; len(orders) != 1 {
		t.Errorf("the node's work is %+v", orders)
	}
	unblock()
	if !r.isLive(spec.ID) {
		t.Error("the next reader missed the submission")
	}
}

func TestReadSeesEveryAcknowledgedWrite(t *testing.T) {
	r := newRig(t, &heldStore{}, (*Manager).Run)
	var writers sync.WaitGroup
	for range 8 {
		writers.Go(func() {
			for range 200 {
				spec := r.spec()
				if _, err := Do(r.Manager, cluster.Submit(spec, nil)); err != nil || !r.isLive(spec.ID) {
					t.Errorf("%v is not there after its submission: %v", spec.ID, err)
				}
				if _, err := Do(r.Manager, cluster.Kill(spec.ID, "ann", "")); err != nil || r.isLive(spec.ID) {
					t.Errorf("%v is still there after it was killed: %v", spec.ID, err)
				}
			}
		})
	}
	writers.Wait()
}

func TestIdleHeartbeatsWriteNothing(t *testing.T) {
	inBubble(t, func(t *testing.T, r *rig) {
		n := r.join("n")
		m := r.startMaster()
		r.disk.take()
		for range 100 {
			time.Sleep(time.Second)
			n.beat().result(t)
			m.beat().result(t)
		}
		if commits := r.disk.take(); len(commits) != 0 {
			t.Errorf("%d commits, the first of them %+v", len(commits), commits[0])
		}
	})
}

func TestFailedCommitStopsTheLoop(t *testing.T) {
	inBubble(t, func(t *testing.T, r *rig) {
		n, spec, full := r.join("n"), r.spec(), errors.New("no space left")
		r.disk.hold()
		launch, inFlight := n.poll(), r.submit(spec)
		synctest.Wait()
		gathered := r.submit(r.spec())
		synctest.Wait()
		r.disk.fail(full)

		if !r.ended.returned() || !errors.Is(r.ended.err, full) {
			t.Fatalf("the loop gave %v", r.ended.err)
		}
		for name, c := range map[string]*call[cluster.None]{"in flight": inFlight, "gathered": gathered, "later": r.submit(r.spec())} {
			if !c.returned() || !errors.Is(c.err, ErrStopping) {
				t.Errorf("the submission that was %s got %v", name, c.err)
			}
		}
		if launch.returned() || r.isLive(spec.ID) {
			t.Errorf("what was not written is launched (%v) or readable (%v)", launch.returned(), r.isLive(spec.ID))
		}
	})
}

func TestStartFailsIfTheStoreCannotBeWritten(t *testing.T) {
	full := errors.New("no space left")
	if _, err := New(&heldStore{failure: full}, 1, cluster.Options{}, slog.New(slog.DiscardHandler)); !errors.Is(err, full) {
		t.Errorf("got %v", err)
	}
}

func TestStopWaitsForTheCommitInFlight(t *testing.T) {
	inBubble(t, func(t *testing.T, r *rig) {
		r.congest(1)
		if r.stop(); r.ended.returned() {
			t.Fatal("the loop returned while the store was in use")
		}
		r.disk.release()
		r.ended.result(t)
	})
}

func TestDeadlineFiresOnTheTimer(t *testing.T) {
	inBubble(t, func(t *testing.T, r *rig) {
		const lifetime = 2345 * time.Millisecond
		n, spec, submitted := r.join("n"), r.spec(), time.Now()
		spec.Lifetime = &record.Limit{TotalMs: lifetime.Milliseconds()}
		r.submit(spec).result(t)
		n.poll().result(t)

		orders := n.poll().result(t).Containers
		if after := time.Since(submitted); len(orders) != 1 || !orders[0].Stop || after != lifetime {
			t.Errorf("after %s the node's work is %+v", after, orders)
		}
	})
}

func TestDeadlineThatPassedDuringAnOutageIsEnforcedAtTheStart(t *testing.T) {
	inBubble(t, func(t *testing.T, r *rig) {
		spec := r.spec()
		spec.Lifetime = &record.Limit{TotalMs: 1000}
		r.disk.take()
		r.submit(spec).result(t)
		r.stop()
		time.Sleep(time.Hour)

		notRun := func(*Manager, context.Context) error { return nil }
		next := newRig(t, &heldStore{stored: *r.disk.take()[0]}, notRun)
		if apps := next.disk.take()[0].Apps; next.isLive(spec.ID) || len(apps) != 1 || apps[0].Outcome.Reason != string(api.EndLifetime) {
			t.Errorf("the start stored %+v", apps)
		}
	})
}
