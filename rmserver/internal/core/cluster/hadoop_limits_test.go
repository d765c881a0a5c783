package cluster_test

import (
	"math"
	"strconv"
	"strings"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/scheduler"
)

// hadoopAM is a registered AM of the user ana, on a node with room for seven workers of 64 MB.
type hadoopAM struct {
	*harness
	id         api.AttemptID
	responseID int32
}

func startHadoopAM(t testing.TB) *hadoopAM {
	t.Helper()
	h := withBudgets(t, cluster.Budgets{RecordBytes: 128 * mib})
	must(h, cluster.RegisterNode("n1", api.NodeRegistration{
		Identity: "n1", Size: api.Size{MemoryMB: 512, VCores: 8}, Isolation: api.IsolationOn, Address: "a:1",
	}, forever))
	spec := specOf("ana")
	spec.Master, spec.Launch.Hadoop = true, true
	if err := h.submit(spec); err != nil {
		t.Fatal(err)
	}
	m := &hadoopAM{harness: h, id: api.AttemptID{App: spec.ID, Seq: 1}}
	must(h, cluster.RegisterHadoopMaster(m.id, record.MasterAddress{}))
	return m
}

func (m *hadoopAM) allocate(beat cluster.HadoopHeartbeat) (cluster.HadoopReply, error) {
	beat.ResponseID = m.responseID
	reply, err := apply(m.harness, cluster.HadoopAllocate(m.id, beat, 0))
	if err == nil {
		m.responseID = reply.ResponseID
	}
	return reply, err
}

// rowsOf returns n rows, each for one container in any place unless edit says otherwise.
func rowsOf(n int, edit func(i int, row *cluster.AskRow)) []cluster.AskRow {
	rows := make([]cluster.AskRow, n)
	for i := range rows {
		rows[i] = cluster.AskRow{Size: api.Size{MemoryMB: 64, VCores: 1}, Count: 1}
		edit(i, &rows[i])
	}
	return rows
}

func TestHadoopAMIsServedUpToEachLimitAndRefusedBeyondIt(t *testing.T) {
	for name, c := range map[string]struct {
		limit int
		beat  func(n int) cluster.HadoopHeartbeat
	}{
		"asks": {10_000, func(n int) cluster.HadoopHeartbeat {
			return cluster.HadoopHeartbeat{Rows: rowsOf(n, func(i int, row *cluster.AskRow) { row.RequestID = int64(i) })}
		}},
		"strict asks": {scheduler.MaxStrictAsks, func(n int) cluster.HadoopHeartbeat {
			return cluster.HadoopHeartbeat{Rows: rowsOf(n, func(i int, row *cluster.AskRow) { row.RequestID, row.Strict = int64(i), true })}
		}},
		"hosts": {50_000, func(n int) cluster.HadoopHeartbeat {
			return cluster.HadoopHeartbeat{Rows: rowsOf(n, func(i int, row *cluster.AskRow) { row.Place = strconv.Itoa(i) })}
		}},
		"blacklist": {10_000, func(n int) (beat cluster.HadoopHeartbeat) {
			for i := range n {
				beat.Blacklist = append(beat.Blacklist, strconv.Itoa(i))
			}
			return beat
		}},
		"name": {255, func(n int) cluster.HadoopHeartbeat {
			return cluster.HadoopHeartbeat{Blacklist: []string{strings.Repeat("h", n)}}
		}},
	} {
		t.Run(name, func(t *testing.T) {
			m := startHadoopAM(t)
			before := m.c.Held("ana")
			if _, err := m.allocate(c.beat(c.limit + 1)); err == nil || !strings.Contains(err.Error(), strconv.Itoa(c.limit)) {
				t.Errorf("beyond the limit: %v", err)
			}
			if held := m.c.Held("ana"); held != before {
				t.Errorf("the refusal changed what the user holds from %+v to %+v", before, held)
			}
			if _, err := m.allocate(c.beat(c.limit)); err != nil {
				t.Errorf("at the limit: %v", err)
			}
		})
	}
}

func TestHadoopAMPaysOnlyForWhatItStillWants(t *testing.T) {
	m := startHadoopAM(t)
	var releases []api.ContainerID
	var early cluster.Held
	for round := range 37 {
		rows := rowsOf(2, func(i int, row *cluster.AskRow) { row.RequestID, row.Place = int64(round), []string{"", "a"}[i] })
		reply, err := m.allocate(cluster.HadoopHeartbeat{Rows: rows, Releases: releases, Blacklist: []string{"b"}})
		if err != nil || len(reply.Granted) != 1 || reply.Granted[0].RequestID != int64(round) {
			t.Fatalf("round %d: %+v, %v", round, reply, err)
		}
		releases = []api.ContainerID{reply.Granted[0].ID}
		if round == 3 {
			early = m.c.Held("ana")
		}
	}
	held := m.c.Held("ana")
	if held.RecordBytes != early.RecordBytes {
		t.Errorf("the user's records grew from %d bytes to %d", early.RecordBytes, held.RecordBytes)
	}
	m.restart()
	if recovered := m.c.Held("ana"); recovered != held {
		t.Errorf("the user held %+v, and after a restart %+v", held, recovered)
	}
	must(m.harness, cluster.Kill(m.id.App, "ana", ""))
	if err := m.report("n1", forever, m.dueReports("n1")...); err != nil || m.c.Held("ana") != (cluster.Held{}) {
		t.Errorf("after the end the user holds %+v (%v)", m.c.Held("ana"), err)
	}
}

func TestResponseIDsWrapAround(t *testing.T) {
	m := startHadoopAM(t)
	for _, m.responseID = range []int32{math.MaxInt32 / 2, math.MaxInt32 - 1} { // as after restarts, which may skip ids
		if _, err := m.allocate(cluster.HadoopHeartbeat{}); err != nil {
			t.Fatal(err)
		}
	}
	ask := cluster.HadoopHeartbeat{Rows: rowsOf(1, func(int, *cluster.AskRow) {})}
	for range 2 { // the second is a repeat
		m.responseID = math.MaxInt32
		if reply, err := m.allocate(ask); err != nil || reply.ResponseID != 0 || len(reply.Granted) != 1 {
			t.Fatalf("the last id is answered with %+v, %v", reply, err)
		}
	}
	if reply, err := m.allocate(cluster.HadoopHeartbeat{}); err != nil || reply.ResponseID != 1 || len(reply.Granted) != 0 {
		t.Errorf("the first id is answered with %+v, %v", reply, err)
	}
}
