package manager

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/calendar"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
)

func TestScheduleFiresOncePerCommitHoweverSlowThatIs(t *testing.T) {
	inBubble(t, func(t *testing.T, h *harness) {
		settings := record.ScheduleSettings{
			IntervalMs: 1000, Overlap: string(api.OverlapAllow), MaxLatenessMs: api.DefaultMaxLatenessMs, Spec: h.spec(),
		}
		everySecond, err := calendar.New("", "", settings.IntervalMs)
		if err != nil {
			t.Fatal(err)
		}
		do(h, cluster.PutSchedule("tick", settings, everySecond)).result(t)
		h.store.take()

		h.store.hold()
		time.Sleep(17500 * time.Millisecond)
		h.store.release()
		synctest.Wait()
		commits := h.store.take()
		if len(commits) != 2 {
			t.Fatalf("%d commits, want the slow one and one that catches up", len(commits))
		}
		for i, batch := range commits {
			if len(batch.Specs) != 1 {
				t.Errorf("commit %d has %d runs", i, len(batch.Specs))
			}
		}
	})
}
