package manager

import (
	"slices"
	"testing"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
)

// useLongInterval sets a standard interval that outlasts the test, for callers that join afterwards.
func (h *harness) useLongInterval() {
	do(h, cluster.SetPolicy(api.HeartbeatPolicy{StandardMs: 600_000, MaxMs: 600_000, MaxScale: 1})).result(h.t)
}

func TestIdlePollTimesOut(t *testing.T) {
	inBubble(t, func(t *testing.T, h *harness) {
		h.useLongInterval()
		n := h.join("n")
		m := h.startMaster()
		had := n.poll().result(t).Version
		work, events := n.poll(), m.poll(0)
		time.Sleep(longPollTimeout - time.Millisecond)
		if work.returned() || events.returned() {
			t.Fatal("a poll returned early")
		}
		time.Sleep(time.Millisecond)
		if !work.returned() || !events.returned() {
			t.Fatal("a poll goes on")
		}
		if got := work.result(t); got.Version != had || len(got.Containers) != 1 {
			t.Errorf("the node got %+v, and had version %s", got, had)
		}
		if got := events.result(t); len(got.Events) != 0 || got.NextHeartbeatMs != 600_000-longPollTimeout.Milliseconds() {
			t.Errorf("the AM got %+v", got)
		}
	})
}

func TestPollWithAForeignVersionIsAnsweredAtOnce(t *testing.T) {
	inBubble(t, func(t *testing.T, h *harness) {
		n := h.join("n")
		present := n.version
		for _, version := range []string{"", "nonsense", "1-1", present + "0"} {
			n.version = version
			if poll := n.poll(); !poll.returned() || poll.result(t).Version != present {
				t.Fatalf("with version %q the poll got %+v", version, poll.value)
			}
		}
	})
}

func TestPollsFailWhenTheirCallersStopHeartbeating(t *testing.T) {
	inBubble(t, func(t *testing.T, h *harness) {
		n := h.join("n")
		m := h.startMaster()
		n.poll().result(t)
		work, events := n.poll(), m.poll(0)
		time.Sleep(time.Second + timeout)
		if !work.returned() || api.CodeOf(work.err) != api.CodeNotRegistered {
			t.Errorf("the node got %v", work.err)
		}
		if !events.returned() || api.CodeOf(events.err) != api.CodeAttemptOver {
			t.Errorf("the AM got %v", events.err)
		}
		if left := len(h.dispatcher.nodes) + len(h.amEvents.attempts) + len(h.pacer.callers); left != 0 {
			t.Errorf("%d entries outlive their callers", left)
		}
	})
}

func TestNodeConfirmsItsWorkByPollingAgain(t *testing.T) {
	inBubble(t, func(t *testing.T, h *harness) {
		h.join("idle")
		h.join("polling").poll()
		if got := h.UnconfirmedNodes(t.Context(), []string{"idle", "polling"}); !slices.Equal(got, []string{"idle"}) {
			t.Errorf("got %q", got)
		}
	})
}

func TestLogRequestIsSentAgainIfItsPollWasLost(t *testing.T) {
	inBubble(t, func(t *testing.T, h *harness) {
		h.useLongInterval()
		n := h.join("n")
		fetch := func() *call[api.LogReply] {
			return goCall(func() (api.LogReply, error) { return h.FetchLog(t.Context(), "n", api.LogRequest{Name: "stdout"}) })
		}
		answered := fetch()
		n.poll().result(t)
		again := n.poll().result(t).LogRequests
		if len(again) != 1 {
			t.Fatalf("the second poll got %+v", again)
		}
		h.DeliverLogReply("n", again[0].ID, api.LogReply{Missing: "pruned"})
		if got := answered.result(t); got.Missing != "pruned" {
			t.Errorf("got %+v", got)
		}

		ignored := fetch()
		<-ignored.done
		if api.CodeOf(ignored.err) != api.CodeNodeUnreachable {
			t.Errorf("without an answer, got %v", ignored.err)
		}
	})
}
