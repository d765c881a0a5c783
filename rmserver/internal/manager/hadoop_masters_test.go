package manager

import (
	"reflect"
	"testing"
	"testing/synctest"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
)

// startHadoopMaster needs a node to have joined.
func (h *harness) startHadoopMaster() *master {
	h.t.Helper()
	spec := h.spec()
	spec.Master = true
	h.submit(spec).result(h.t)
	id := api.AttemptID{App: spec.ID, Seq: 1}
	do(h, cluster.RegisterHadoopMaster(id, record.MasterAddress{})).result(h.t)
	return &master{harness: h, id: id}
}

func (m *master) hadoopBeat(rows ...cluster.AskRow) *call[cluster.HadoopReply] {
	beat := cluster.HadoopHeartbeat{ResponseID: int32(m.sequence), Rows: rows}
	m.sequence++
	return goCall(func() (cluster.HadoopReply, error) { return m.HadoopAllocate(m.t.Context(), m.id, beat) })
}

func TestHadoopAMIsAnsweredAtOnceAndStoresNothingWhileIdle(t *testing.T) {
	inBubble(t, func(t *testing.T, h *harness) {
		h.join("n")
		m := h.startHadoopMaster()
		h.store.take()
		for range 100 {
			if beat := m.hadoopBeat(); !beat.returned() || beat.err != nil {
				t.Fatalf("a heartbeat without a backlog was held or refused: %v", beat.err)
			}
		}
		if commits := h.store.take(); len(commits) > 0 {
			t.Errorf("idle heartbeats made %d commits", len(commits))
		}
	})
}

func TestHadoopAMsReplyIsHeldBehindABacklogUnlessItHasNews(t *testing.T) {
	inBubble(t, func(t *testing.T, h *harness) {
		nodes := h.joinMany(backlogThreshold + 4)
		time.Sleep(time.Second)
		idle, asking := h.startHadoopMaster(), h.startHadoopMaster()
		h.queueHeartbeats(nodes)
		held := idle.hadoopBeat()
		synctest.Wait()
		served := asking.hadoopBeat(cluster.AskRow{Size: small, Count: 3})
		synctest.Wait()
		h.store.release()
		if !served.returned() || len(served.value.Granted) != 3 {
			t.Errorf("the reply with containers was held, or is %+v, %v", served.value, served.err)
		}

		sleepMs(369) // 37 events were ahead of it, at 10 ms each
		if held.returned() {
			t.Errorf("the reply came early: %v", held.err)
		}
		sleepMs(1)
		if !held.returned() || held.err != nil {
			t.Errorf("the reply is still held, or failed: %v", held.err)
		}
		want := []api.Offender{{Kind: "master", ID: idle.id.String(), HeldBack: 1}}
		if s := h.HeartbeatStatus(); s.Backlog != 0 || !reflect.DeepEqual(s.Offenders, want) {
			t.Errorf("the status is %+v", s)
		}
	})
}
