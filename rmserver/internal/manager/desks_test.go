package manager

import (
	"slices"
	"testing"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
)

// relax sets a standard interval that outlasts the test, for callers that join afterwards.
func (r *rig) relax() {
	do(r, cluster.SetPolicy(api.HeartbeatPolicy{StandardMs: 600_000, MaxMs: 600_000, MaxScale: 1})).result(r.t)
}

func TestPollWithNothingToSayEndsInTime(t *testing.T) {
	inBubble(t, func(t *testing.T, r *rig) {
		r.relax()
		n := r.join("n")
		m := r.startMaster()
		had := n.poll().result(t).Version
		work, events := n.poll(), m.poll(0)
		time.Sleep(longPoll - time.Millisecond)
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
		if got := events.result(t); len(got.Events) != 0 || got.NextHeartbeatMs != 600_000-longPoll.Milliseconds() {
			t.Errorf("the master got %+v", got)
		}
	})
}

func TestPollWithAForeignVersionIsAnsweredAtOnce(t *testing.T) {
	inBubble(t, func(t *testing.T, r *rig) {
		n := r.join("n")
		present := n.version
		for _, version := range []string{"", "nonsense", "1-1", present + "0"} {
			n.version = version
			if poll := n.poll(); !poll.returned() || poll.result(t).Version != present {
				t.Fatalf("with version %q the poll got %+v", version, poll.value)
			}
		}
	})
}

func TestSilentCallersAreToldAtTheirDesks(t *testing.T) {
	inBubble(t, func(t *testing.T, r *rig) {
		n := r.join("n")
		m := r.startMaster()
		n.poll().result(t)
		work, events := n.poll(), m.poll(0)
		time.Sleep(time.Second + timeout)
		if !work.returned() || api.CodeOf(work.err) != api.CodeNotRegistered {
			t.Errorf("the node got %v", work.err)
		}
		if !events.returned() || api.CodeOf(events.err) != api.CodeAttemptOver {
			t.Errorf("the master got %v", events.err)
		}
		if left := len(r.work.nodes) + len(r.feeds.attempts) + len(r.pacer.callers); left != 0 {
			t.Errorf("%d entries outlive their callers", left)
		}
	})
}

func TestNodeConfirmsItsWorkByPollingAgain(t *testing.T) {
	inBubble(t, func(t *testing.T, r *rig) {
		r.join("deaf")
		r.join("keen").poll()
		if got := r.Unconfirmed(t.Context(), []string{"deaf", "keen"}); !slices.Equal(got, []string{"deaf"}) {
			t.Errorf("got %q", got)
		}
	})
}

func TestLogRequestIsSentAgainIfItsPollWasLost(t *testing.T) {
	inBubble(t, func(t *testing.T, r *rig) {
		r.relax()
		n := r.join("n")
		fetch := func() *call[api.LogReply] {
			return begin(func() (api.LogReply, error) { return r.FetchLog(t.Context(), "n", api.LogRequest{Name: "stdout"}) })
		}
		answered := fetch()
		n.poll().result(t)
		again := n.poll().result(t).LogRequests
		if len(again) != 1 {
			t.Fatalf("the second poll got %+v", again)
		}
		r.AnswerLog("n", again[0].ID, api.LogReply{Missing: "pruned"})
		if got := answered.result(t); got.Missing != "pruned" {
			t.Errorf("got %+v", got)
		}

		ignored := fetch()
		if <-ignored.done; api.CodeOf(ignored.err) != api.CodeNodeUnreachable {
			t.Errorf("without an answer, got %v", ignored.err)
		}
	})
}
