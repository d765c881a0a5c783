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

// queueHeartbeats holds a commit, and returns once it and a heartbeat of each node wait.
func (h *harness) queueHeartbeats(nodes []*node) {
	h.buildBacklog(1)
	for _, n := range nodes {
		n.beat()
	}
	synctest.Wait()
}

func TestAdviceFollowsTheBacklogAndNobodyIsLostForFollowingIt(t *testing.T) {
	inBubble(t, func(t *testing.T, h *harness) {
		n := h.join("n")
		time.Sleep(time.Second)
		for _, c := range []struct{ backlog, want int64 }{
			{0, 1000}, {1, 1040}, {100, 5000}, {500, 21_000}, {1000, 30_000}, {3000, 30_000}, {100, 5000}, {0, 1000},
		} {
			h.buildBacklog(int(c.backlog))
			if s := h.HeartbeatStatus(); s.Backlog != c.backlog || s.NodeIntervalMs != c.want {
				t.Errorf("behind %d events the status is %+v", c.backlog, s)
			}
			beat := n.beat()
			synctest.Wait()
			h.store.release()
			advice := beat.result(t).NextHeartbeatMs
			if advice != c.want {
				t.Errorf("behind %d events the advice is %d ms, want %d", c.backlog, advice, c.want)
			}
			sleepMs(advice)
		}
		if lost := h.metrics().LostNodes; lost != 0 {
			t.Errorf("%d nodes are lost", lost)
		}
	})
}

func TestStarvedAMGetsAShorterIntervalThanASatisfiedOneAndNeitherFails(t *testing.T) {
	inBubble(t, func(t *testing.T, h *harness) {
		h.useLongInterval()
		h.join("n")
		do(h, cluster.SetPolicy(testPolicy)).result(t)
		starved, satisfied := h.startMaster(), h.startMaster()
		starved.beat(api.Ask{ID: 1, Total: 1, Size: api.Size{MemoryMB: 1 << 20, VCores: 1}}).result(t)
		satisfied.beat(api.Ask{ID: 1, Total: 1, Size: small}).result(t)
		time.Sleep(time.Second)

		h.buildBacklog(1000)
		first := starved.beat()
		synctest.Wait()
		second := satisfied.beat()
		synctest.Wait()
		h.store.release()
		// 1000 + 1000 × 10 / √2, and 1000 + 1001 × 10 × √2.
		sooner, later := first.result(t).NextHeartbeatMs, second.result(t).NextHeartbeatMs
		if sooner != 8071 || later != 15_156 {
			t.Fatalf("the starved one is advised %d ms, and the satisfied one %d", sooner, later)
		}
		sleepMs(sooner)
		if got := starved.beat().result(t).NextHeartbeatMs; got != 1000 {
			t.Errorf("without a backlog the advice is %d ms", got)
		}
		sleepMs(later - sooner)
		satisfied.beat().result(t)
	})
}

func TestEarlyCallerIsCountedAndHeldBackBeforeTheLoop(t *testing.T) {
	inBubble(t, func(t *testing.T, h *harness) {
		n := h.join("n")
		h.join("punctual")
		m := h.startMaster()
		h.buildBacklog(1)
		sleepMs(100)
		heldBack(t, m.beat())
		heldBack(t, m.beat())
		wait := heldBack(t, n.beat())

		want := []api.Offender{{Kind: "master", ID: m.id.String(), HeldBack: 2}, {Kind: "node", ID: "n", HeldBack: 1}}
		if s := h.HeartbeatStatus(); s.HeldBack != 3 || s.Backlog != 1 || !reflect.DeepEqual(s.Offenders, want) {
			t.Errorf("the status is %+v", s)
		}
		h.store.release()
		sleepMs(wait - 2)
		heldBack(t, n.beat())
		sleepMs(2)
		n.beat().result(t)
		m.beat().result(t)
	})
}

func TestUpdatesWaitBehindABacklogOfHeartbeatsAndAreNotLost(t *testing.T) {
	inBubble(t, func(t *testing.T, h *harness) {
		n, spec := h.join("n"), h.spec()
		h.submit(spec).result(t)
		id := n.poll().result(t).Containers[0].ID
		ended := api.ContainerReport{ID: id.String(), StartedAgoMs: new(int64), Ended: true, ExitCode: new(0)}
		m, ask := h.startMaster(), api.Ask{ID: 1, Total: 2, Size: small}
		nodes := h.joinMany(backlogThreshold)
		time.Sleep(time.Second)
		n.beat().result(t)
		m.beat().result(t)

		h.queueHeartbeats(nodes)
		nodeWait, masterWait := heldBack(t, n.beat(ended)), heldBack(t, m.beat(ask))
		// The node waits out its interval. The backlog would add less than that to the AM's.
		if nodeWait != 901 || masterWait != (backlogThreshold+1)*10+1 {
			t.Errorf("the node is to wait %d ms, and the AM %d", nodeWait, masterWait)
		}
		h.store.release()
		sleepMs(masterWait)
		if !h.isLive(spec.ID) || h.metrics().ContainersAllocated != 2 {
			t.Fatalf("a refused heartbeat took effect: %+v", h.metrics())
		}

		if events := m.beat(ask).result(t).Events; len(events) != 2 {
			t.Errorf("the ask, sent again, brought %+v", events)
		}
		n.beat(ended).result(t)
		if h.metrics().AppsCompleted != 1 {
			t.Errorf("after the completion was sent again: %+v", h.metrics())
		}
	})
}

func TestUpdatesDoNotWaitBehindClients(t *testing.T) {
	inBubble(t, func(t *testing.T, h *harness) {
		h.join("n")
		m := h.startMaster()
		h.buildBacklog(10 * backlogThreshold)
		beat := m.beat(api.Ask{ID: 1, Total: 1, Size: small})
		synctest.Wait()
		h.store.release()
		if events := beat.result(t).Events; len(events) != 1 {
			t.Errorf("the ask brought %+v", events)
		}
	})
}

func TestRepeatGetsTheEarlierReplyAndAStaleHeartbeatIsRefused(t *testing.T) {
	inBubble(t, func(t *testing.T, h *harness) {
		n := h.join("n")
		time.Sleep(time.Second)
		n.beat().result(t)
		stale := n.last
		time.Sleep(time.Second)
		earlier := n.beat().result(t)

		h.buildBacklog(100)
		if repeat := n.send(n.last); !repeat.returned() || !reflect.DeepEqual(repeat.result(t), earlier) {
			t.Errorf("the repeat got %+v, want %+v", repeat.value, earlier)
		}
		if c := n.send(stale); !c.returned() || api.CodeOf(c.err) != api.CodeStaleHeartbeat {
			t.Errorf("the stale one got %v", c.err)
		}
		if s := h.HeartbeatStatus(); s.HeldBack != 0 {
			t.Errorf("the status is %+v", s)
		}
	})
}

func TestNobodyIsLostForFollowingTheAdviceToARepeat(t *testing.T) {
	for _, after := range []time.Duration{timeout/2 - time.Millisecond, 5 * timeout} {
		inBubble(t, func(t *testing.T, h *harness) {
			h.useLongInterval()
			n := h.join("n")
			sleepMs(600_000)
			n.beat().result(t)
			time.Sleep(after)
			sleepMs(n.send(n.last).result(t).NextHeartbeatMs)
			n.beat().result(t)
		})
	}
}

func TestPolicyChangesLiveOnceItIsDurable(t *testing.T) {
	inBubble(t, func(t *testing.T, h *harness) {
		n := h.join("n")
		m := h.startMaster()
		h.store.hold()
		policy := api.HeartbeatPolicy{StandardMs: 250, MaxMs: 500, MasterRatio: 1, NodeRatio: 2, MaxScale: 1}
		change := do(h, cluster.SetPolicy(policy))
		if change.returned() || h.HeartbeatStatus().NodeRatio != 40 {
			t.Errorf("before the commit the status is %+v", h.HeartbeatStatus())
		}
		h.store.release()
		change.result(t)
		if h.HeartbeatStatus().NodeRatio != 2 {
			t.Errorf("after the commit the status is %+v", h.HeartbeatStatus())
		}
		time.Sleep(time.Second)
		if node, master := n.beat().result(t).NextHeartbeatMs, m.beat().result(t).NextHeartbeatMs; node != 250 || master != 250 {
			t.Errorf("the node is advised %d ms, and the AM %d", node, master)
		}
	})
}

func TestAutomaticModeSlowsTheKindThatCausesTheBacklog(t *testing.T) {
	inBubble(t, func(t *testing.T, h *harness) {
		automatic := testPolicy
		automatic.Automatic = true
		nodes := h.joinMany(100)
		time.Sleep(time.Second)
		h.store.hold()
		do(h, cluster.SetPolicy(automatic))
		synctest.Wait()
		for _, n := range nodes {
			n.beat()
		}
		synctest.Wait()
		h.store.release()
		synctest.Wait()
		if s := h.HeartbeatStatus(); s.NodeRatio != 80 || s.MasterRatio != 1 {
			t.Errorf("the status is %+v", s)
		}
	})
}
