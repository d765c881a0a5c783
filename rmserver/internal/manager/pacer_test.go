package manager

import (
	"errors"
	"reflect"
	"testing"
	"testing/synctest"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
)

func sleepMs(ms int64) { time.Sleep(time.Duration(ms) * time.Millisecond) }

// heldBack returns how long a heartbeat was told to wait. It must have been told at
// once, which with a commit held shows that it never reached the loop.
func heldBack[T any](t *testing.T, c *call[T]) int64 {
	t.Helper()
	if !c.returned() {
		t.Fatal("the heartbeat entered the loop")
	}
	refusal, ok := errors.AsType[*api.Error](c.err)
	if !ok || refusal.Code != api.CodeTooEarly {
		t.Fatalf("the heartbeat was not held back: %v", c.err)
	}
	return refusal.RetryAfterMs
}

// crowdIn holds a commit, and returns once it and a heartbeat of each node wait.
func (r *rig) crowdIn(nodes []*node) {
	r.congest(1)
	for _, n := range nodes {
		n.beat()
	}
	synctest.Wait()
}

func TestAdviceFollowsTheBacklogAndNobodyIsLostForFollowingIt(t *testing.T) {
	inBubble(t, func(t *testing.T, r *rig) {
		n := r.join("n")
		time.Sleep(time.Second)
		for _, c := range []struct{ backlog, want int64 }{
			{0, 1000}, {1, 1040}, {100, 5000}, {500, 21_000}, {1000, 30_000}, {3000, 30_000}, {100, 5000}, {0, 1000},
		} {
			r.congest(int(c.backlog))
			if s := r.HeartbeatStatus(); s.Backlog != c.backlog || s.NodeIntervalMs != c.want {
				t.Errorf("behind %d events the status is %+v", c.backlog, s)
			}
			beat := n.beat()
			synctest.Wait()
			r.disk.release()
			advice := beat.result(t).NextHeartbeatMs
			if advice != c.want {
				t.Errorf("behind %d events the advice is %d ms, want %d", c.backlog, advice, c.want)
			}
			sleepMs(advice)
		}
		if lost := r.metrics().LostNodes; lost != 0 {
			t.Errorf("%d nodes are lost", lost)
		}
	})
}

func TestStarvedMasterIsCalledBackBeforeAFedOneAndNeitherFails(t *testing.T) {
	inBubble(t, func(t *testing.T, r *rig) {
		r.relax()
		r.join("n")
		do(r, cluster.SetPolicy(testPolicy)).result(t)
		starved, fed := r.startMaster(), r.startMaster()
		starved.beat(api.Ask{ID: 1, Total: 1, Size: api.Size{MemoryMB: 1 << 20, VCores: 1}}).result(t)
		fed.beat(api.Ask{ID: 1, Total: 1, Size: small}).result(t)
		time.Sleep(time.Second)

		r.congest(1000)
		first := starved.beat()
		synctest.Wait()
		second := fed.beat()
		synctest.Wait()
		r.disk.release()
		// 1000 + 1000 × 10 / √2, and 1000 + 1001 × 10 × √2.
		sooner, later := first.result(t).NextHeartbeatMs, second.result(t).NextHeartbeatMs
		if sooner != 8071 || later != 15_156 {
			t.Fatalf("the starved one is advised %d ms, and the fed one %d", sooner, later)
		}
		sleepMs(sooner)
		if got := starved.beat().result(t).NextHeartbeatMs; got != 1000 {
			t.Errorf("without a backlog the advice is %d ms", got)
		}
		sleepMs(later - sooner)
		fed.beat().result(t)
	})
}

func TestEarlyCallerIsCountedAndHeldBackBeforeTheLoop(t *testing.T) {
	inBubble(t, func(t *testing.T, r *rig) {
		n := r.join("n")
		r.join("punctual")
		m := r.startMaster()
		r.congest(1)
		sleepMs(100)
		heldBack(t, m.beat())
		heldBack(t, m.beat())
		wait := heldBack(t, n.beat())

		want := []api.Offender{{Kind: "master", ID: m.id.String(), HeldBack: 2}, {Kind: "node", ID: "n", HeldBack: 1}}
		if s := r.HeartbeatStatus(); s.HeldBack != 3 || s.Backlog != 1 || !reflect.DeepEqual(s.Offenders, want) {
			t.Errorf("the status is %+v", s)
		}
		r.disk.release()
		sleepMs(wait - 2)
		heldBack(t, n.beat())
		sleepMs(2)
		n.beat().result(t)
		m.beat().result(t)
	})
}

func TestNewsYieldsToABacklogOfHeartbeatsAndIsNotLost(t *testing.T) {
	inBubble(t, func(t *testing.T, r *rig) {
		n, spec := r.join("n"), r.spec()
		r.submit(spec).result(t)
		ended := api.ContainerReport{ID: n.poll().result(t).Containers[0].ID.String(), StartedAgoMs: new(int64), Ended: true, ExitCode: new(0)}
		m, ask := r.startMaster(), api.Ask{ID: 1, Total: 2, Size: small}
		crowd := r.joinMany(company)
		time.Sleep(time.Second)
		n.beat().result(t)
		m.beat().result(t)

		r.crowdIn(crowd)
		nodeWait, masterWait := heldBack(t, n.beat(ended)), heldBack(t, m.beat(ask))
		// The node waits out its interval. The backlog would add less than that to the master's.
		if nodeWait != 901 || masterWait != (company+1)*10+1 {
			t.Errorf("the node is to wait %d ms, and the master %d", nodeWait, masterWait)
		}
		r.disk.release()
		sleepMs(masterWait)
		if !r.isLive(spec.ID) || r.metrics().ContainersAllocated != 2 {
			t.Fatalf("a refused heartbeat took effect: %+v", r.metrics())
		}

		if events := m.beat(ask).result(t).Events; len(events) != 2 {
			t.Errorf("the ask, sent again, brought %+v", events)
		}
		if n.beat(ended).result(t); r.metrics().AppsCompleted != 1 {
			t.Errorf("after the completion was sent again: %+v", r.metrics())
		}
	})
}

func TestNewsDoesNotYieldToClients(t *testing.T) {
	inBubble(t, func(t *testing.T, r *rig) {
		r.join("n")
		m := r.startMaster()
		r.congest(10 * company)
		beat := m.beat(api.Ask{ID: 1, Total: 1, Size: small})
		synctest.Wait()
		r.disk.release()
		if events := beat.result(t).Events; len(events) != 1 {
			t.Errorf("the ask brought %+v", events)
		}
	})
}

func TestRepeatGetsTheEarlierReplyAndAStaleHeartbeatIsRefused(t *testing.T) {
	inBubble(t, func(t *testing.T, r *rig) {
		n := r.join("n")
		time.Sleep(time.Second)
		n.beat().result(t)
		stale := n.last
		time.Sleep(time.Second)
		earlier := n.beat().result(t)

		r.congest(100)
		if repeat := n.send(n.last); !repeat.returned() || repeat.result(t) != earlier {
			t.Errorf("the repeat got %+v, want %+v", repeat.value, earlier)
		}
		if c := n.send(stale); !c.returned() || api.CodeOf(c.err) != api.CodeStaleHeartbeat {
			t.Errorf("the stale one got %v", c.err)
		}
		if s := r.HeartbeatStatus(); s.HeldBack != 0 {
			t.Errorf("the status is %+v", s)
		}
	})
}

func TestNobodyIsLostForFollowingTheAdviceToARepeat(t *testing.T) {
	for _, after := range []time.Duration{timeout/2 - time.Millisecond, 5 * timeout} {
		inBubble(t, func(t *testing.T, r *rig) {
			r.relax()
			n := r.join("n")
			sleepMs(600_000)
			n.beat().result(t)
			time.Sleep(after)
			sleepMs(n.send(n.last).result(t).NextHeartbeatMs)
			n.beat().result(t)
		})
	}
}

func TestPolicyChangesLiveOnceItIsDurable(t *testing.T) {
	inBubble(t, func(t *testing.T, r *rig) {
		n := r.join("n")
		m := r.startMaster()
		r.disk.hold()
		change := do(r, cluster.SetPolicy(api.HeartbeatPolicy{StandardMs: 250, MaxMs: 500, MasterRatio: 1, NodeRatio: 2, MaxScale: 1}))
		if change.returned() || r.HeartbeatStatus().NodeRatio != 40 {
			t.Errorf("before the commit the status is %+v", r.HeartbeatStatus())
		}
		r.disk.release()
		if change.result(t); r.HeartbeatStatus().NodeRatio != 2 {
			t.Errorf("after the commit the status is %+v", r.HeartbeatStatus())
		}
		time.Sleep(time.Second)
		if node, master := n.beat().result(t).NextHeartbeatMs, m.beat().result(t).NextHeartbeatMs; node != 250 || master != 250 {
			t.Errorf("the node is advised %d ms, and the master %d", node, master)
		}
	})
}

func TestAutomaticModeBlamesThoseWhoQueue(t *testing.T) {
	inBubble(t, func(t *testing.T, r *rig) {
		automatic := testPolicy
		automatic.Automatic = true
		crowd := r.joinMany(100)
		time.Sleep(time.Second)
		r.disk.hold()
		do(r, cluster.SetPolicy(automatic))
		synctest.Wait()
		for _, n := range crowd {
			n.beat()
		}
		synctest.Wait()
		r.disk.release()
		synctest.Wait()
		if s := r.HeartbeatStatus(); s.NodeRatio != 80 || s.MasterRatio != 1 {
			t.Errorf("the status is %+v", s)
		}
	})
}
