//go:build all

package e2e

import (
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/server"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/minicluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/rig"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

// floodWithSchedules tries to write schedules that fire every second, and whose runs
// end at once. It returns how many were accepted; the others must be over the budget.
func floodWithSchedules(t *testing.T, user *minicluster.Cluster, count int) int {
	t.Helper()
	run := minicluster.Job(user.Dir, "true")
	run.Size.VCores = 999
	run.Timeouts.Timeout = []api.TimeoutSetting{{Type: api.QueueTime, TotalSeconds: new(0.001)}}
	var accepted atomic.Int64
	var writers errgroup.Group
	writers.SetLimit(16)
	for n := range count {
		writers.Go(func() error {
			schedule := api.Schedule{Name: fmt.Sprint("s", n), IntervalMs: 1000, Overlap: api.OverlapAllow, Application: run}
			_, err := user.Client.PutSchedule(t.Context(), schedule)
			if err == nil {
				accepted.Add(1)
			} else if api.CodeOf(err) != api.CodeOverBudget || !strings.Contains(err.Error(), "--user-schedules") {
				return err
			}
			return nil
		})
	}
	check(t, writers.Wait())
	return int(accepted.Load())
}

func TestFloodOfSchedulesIsBoundedAndErasesNobodysOutcome(t *testing.T) {
	c := startCluster(t, rmtest.Options{})
	ana, bob := c.As("ana"), c.As("bob")
	before := bob.Submit("true")
	expectEnd(t, bob, before, api.EndSucceeded)

	if accepted := floodWithSchedules(t, ana, server.DefaultSchedules+137); accepted != server.DefaultSchedules {
		t.Errorf("%d schedules were accepted", accepted)
	}
	rig.Eventually(t, "the runs have filled the history", func() bool {
		metrics, err := c.Client.Metrics(t.Context())
		check(t, err)
		return metrics.AppsKilled > server.DefaultKeepFinished
	})
	expectEnd(t, bob, before, api.EndSucceeded)
	expectEnd(t, bob, bob.Submit("true"), api.EndSucceeded)
}

func TestRunawaySchedulesAreRefusedTheirRunsWhileOthersWork(t *testing.T) {
	const rate = 7
	c := startCluster(t, rmtest.Options{Flags: []string{"--user-runs-per-second", fmt.Sprint(rate)}})
	ana, bob := c.As("ana"), c.As("bob")
	floodWithSchedules(t, ana, 333)
	rig.Eventually(t, "a schedule says why it was refused a run", func() bool {
		schedules, err := ana.Client.Schedules(t.Context())
		check(t, err)
		for _, s := range schedules {
			if s.Status.Refused > 0 && strings.Contains(s.Status.LastProblem, "faster than the budget of 7 a second") {
				return true
			}
		}
		return false
	})
	expectEnd(t, bob, bob.Submit("true"), api.EndSucceeded)
	check(t, ana.Client.DeleteSchedule(t.Context(), "s0"))
}
