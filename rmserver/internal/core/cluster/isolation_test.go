package cluster_test

import (
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/calendar"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
)

func TestMigratedWorkWithoutAUsersTokenIsAnAdministratorsAsIfSubmittedToday(t *testing.T) {
	for _, c := range []struct {
		user       string
		simpleAuth bool
		placed     int
	}{{"root", false, 2}, {"ana", false, 0}, {"ana", true, 2}} {
		h := newHarness(t)
		size := record.Size{MemoryMB: 512, VCores: 1}
		spec := record.Spec{User: c.user, Size: size, Instances: 1, MaxAttempts: 1, WithoutUserToken: true}
		settings := record.ScheduleSettings{IntervalMs: 60_000, Overlap: "skip", MaxLatenessMs: 60_000, Spec: new(spec)}
		cal, err := calendar.New("", "", settings.IntervalMs)
		if err != nil {
			t.Fatal(err)
		}
		must(h, cluster.PutSchedule("tick", settings, cal))
		spec.ID = h.newID()
		must(h, cluster.Submit(&spec, nil))

		h.options.ServerUser, h.options.SimpleAuth = "root", c.simpleAuth
		h.restart()
		must(h, cluster.RegisterNode("old", api.NodeRegistration{Size: api.Size{MemoryMB: 4096, VCores: 4}}, forever))
		h.advance(60_000, func() {})
		if len(h.apps) != 2 || len(h.work["old"]) != c.placed {
			t.Errorf("%+v: of %d applications, a node without isolation has %+v", c, len(h.apps), h.work["old"])
		}
	}
}

func TestLargestContainerIsThatOfTheNodesWhichTheCallerMayUse(t *testing.T) {
	h := newHarness(t)
	small, large := api.Size{MemoryMB: 3000, VCores: 3}, api.Size{MemoryMB: 7000, VCores: 5}
	must(h, cluster.RegisterNode("small", api.NodeRegistration{Size: small, Isolation: api.IsolationWaived}, forever))
	must(h, cluster.RegisterNode("large", api.NodeRegistration{Size: large}, forever))
	roundedDown := cluster.Largest{ForUsers: api.Size{MemoryMB: 2944, VCores: 3}, ForAdmins: api.Size{MemoryMB: 6976, VCores: 5}}
	if got, want := h.c.LargestContainer(), roundedDown; got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
