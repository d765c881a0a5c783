package manager

import (
	"fmt"
	"log/slog"
	"maps"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

func (s *fakeStore) setSpace(state api.SpaceState) {
	s.space.Store(&api.StoreSpace{State: state, Report: "make room"})
}

func wantNoSpace[T any](t *testing.T, what string, c *call[T]) {
	t.Helper()
	if !c.returned() || api.CodeOf(c.err) != api.CodeNoSpace || !strings.Contains(c.err.Error(), "make room") {
		t.Errorf("%s gave %v", what, c.err)
	}
}

func TestAcceptedWorkGetsContainersUntilSpaceIsCritical(t *testing.T) {
	inBubble(t, func(t *testing.T, h *harness) {
		waiting := h.spec()
		h.submit(waiting).result(t)
		h.store.setSpace(api.SpaceCritical)
		h.join("n")
		var why api.Diagnosis
		h.Read(func(c *cluster.Cluster, now int64) {
			why, _ = c.Diagnose(waiting.ID)
			why.AddRemedies(c.Remedies(now, cluster.Actor{}, waiting.ID)()...)
		})
		if why.Reason != api.ReasonNoStoreSpace || !strings.Contains(why.Remedy, "make room") {
			t.Errorf("beside a free node, the diagnosis is %+v", why)
		}

		// No command comes, so the loop has to notice by itself.
		h.store.setSpace(api.SpaceLow)
		time.Sleep(time.Second)
		synctest.Wait()
		if n := h.metrics().ContainersAllocated; n != 1 {
			t.Errorf("%d containers are allocated", n)
		}
		wantNoSpace(t, "a submission", h.submit(h.spec()))
		h.store.setSpace(api.SpaceOK)
		h.submit(h.spec()).result(t)
	})
}

func TestQueuesCanBeStoppedAndRemovedButNotAddedWhileSpaceIsLow(t *testing.T) {
	inBubble(t, func(t *testing.T, h *harness) {
		configure := func(version int64, queues, stateOfDefault string) *call[cluster.None] {
			properties := maps.Clone(queueconf.Default())
			properties["yarn.scheduler.capacity.root.queues"] = queues
			properties["yarn.scheduler.capacity.root.default.state"] = stateOfDefault
			for name := range strings.SplitSeq(queues, ",") {
				properties[fmt.Sprintf("yarn.scheduler.capacity.root.%s.capacity", name)] = "1w"
			}
			conf, err := queueconf.Parse(properties)
			if err != nil {
				t.Fatal(err)
			}
			return do(h, cluster.Configure(conf, version))
		}
		configure(1, "default,etl", "RUNNING").result(t)
		h.store.setSpace(api.SpaceLow)
		wantNoSpace(t, "a new queue", configure(2, "default,etl,more", "RUNNING"))
		configure(2, "default", "STOPPED").result(t)
	})
}

func TestReadOnlyManagerShowsNoDeadlineThatItCannotStore(t *testing.T) {
	inBubble(t, func(t *testing.T, h *harness) {
		spec := h.spec()
		h.store.take()
		h.submit(spec).result(t)
		full := &fakeStore{stored: *h.store.take()[0]}
		full.stored.Apps[0].Expiry = now() - 1
		full.setSpace(api.SpaceFull)
		m, err := NewReadOnly(full, h.Epoch(), cluster.Options{}, slog.New(slog.DiscardHandler))
		if err != nil {
			t.Fatal(err)
		}
		var app *record.App
		m.Read(func(c *cluster.Cluster, _ int64) { app = c.Record(spec.ID) })
		if app == nil || app.Outcome != nil || len(full.take()) > 0 {
			t.Errorf("the application is %+v", app)
		}
		wantNoSpace(t, "a kill", do(&harness{Manager: m}, cluster.Kill(spec.ID, "ana", "")))
	})
}

func TestReadOnlyManagerSendsItsWorkToANodeThatPolledItsPredecessor(t *testing.T) {
	inBubble(t, func(t *testing.T, h *harness) {
		full := &fakeStore{stored: record.Batch{Nodes: []record.Node{{Name: "n", Identity: "id"}}}}
		full.setSpace(api.SpaceFull)
		m, err := NewReadOnly(full, h.Epoch(), cluster.Options{}, slog.New(slog.DiscardHandler))
		if err != nil {
			t.Fatal(err)
		}
		// Both managers have one epoch, and the predecessor's first version may be older than what is stored.
		began := time.Now()
		_, err = m.AwaitWork(t.Context(), "n", "id", fmt.Sprint(h.Epoch(), "-1"))
		if err != nil || time.Since(began) > 0 {
			t.Errorf("after %v the poll gave %v", time.Since(began), err)
		}
	})
}
