//go:build all

package conformance

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/hadoop"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/rig"
)

// The releases write an empty list, a list of one and a number each in their own way.
func TestClientDecodesWhatEachReleaseAnswers(t *testing.T) {
	t.Run("rmserver", func(t *testing.T) { readEverything(t, rmserverSession(t)) })
	for _, version := range hadoop.Versions {
		t.Run(version, func(t *testing.T) { readEverything(t, hadoopSession(t, version)) })
	}
}

func readEverything(t *testing.T, s *session) {
	ctx, c := t.Context(), clientOf(t, s.url, "ann")
	same := func(what string, got []any, want ...any) {
		t.Helper()
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", what, diff)
		}
	}
	s.until("GET /metrics", "clusterMetrics.allocatedMB", "0")
	decoded := job{queue: "root.other", memoryMB: 1024, more: `"priority":2,"application-tags":{"tag":["decoded"]},`}
	s.start("APP", decoded, "ACCEPTED RUNNING")
	s.awaitLaunch("APP")
	id, node, size := s.names["APP"], s.names["NODE"], api.Resource{MemoryMB: 1024, VCores: 1}

	info := result(c.Info(ctx))(t)
	same("info", []any{info.HAState, info.StartedOn > 0, info.HadoopVersion[:2]}, "ACTIVE", true, "3.")
	metrics := result(c.Metrics(ctx))(t)
	same("metrics", []any{metrics.TotalMB, metrics.AllocatedMB, metrics.ActiveNodes}, int64(8192), int64(1024), int64(1))
	same("the largest container", []any{result(c.NewApplication(ctx))(t).Largest}, api.Resource{MemoryMB: 8192, VCores: 4})
	n := only(t, result(c.Nodes(ctx))(t))
	same("the node", []any{n.ID, n.State, n.Total, n.Used, len(n.Labels)},
		node, api.NodeRunning, api.Resource(sharedNode), size, 0)

	same("an empty list", []any{len(result(c.Apps(ctx, api.AppFilter{User: "nobody"}))(t))}, 0)
	filter := api.AppFilter{Tags: []string{"decoded"}, States: []api.AppState{api.AppAccepted, api.AppRunning}}
	listed := only(t, result(c.Apps(ctx, filter))(t))
	for _, app := range []api.App{listed, result(c.App(ctx, id))(t)} {
		lifetime := only(t, app.Timeouts.Timeout)
		same("the application",
			[]any{app.ID, app.User, app.Queue, app.Priority, app.AllocatedMB, lifetime.ExpiryTime, lifetime.RemainingSeconds},
			id, "ann", "root.other", int32(2), int64(1024), api.Unlimited, int64(-1))
	}
	attempt := only(t, result(c.Attempts(ctx, id))(t))
	same("the attempt", []any{attempt.Number, attempt.NodeID, attempt.StartTime > 0}, 1, node, true)
	ctr := only(t, result(c.Containers(ctx, id, attempt.ID))(t))
	same("the container", []any{ctr.ID, ctr.NodeID, ctr.AllocatedMB, ctr.StartedTime > 0},
		attempt.ContainerID, node, int64(1024), true)

	root := result(c.Queues(ctx))(t)
	q := root.Find("root.other")
	if q == nil {
		t.Fatalf("root.other is not in %+v", root)
	}
	same("the queue", []any{q.State, q.Capacity, q.Used, q.Guaranteed.MemoryMB, q.Applications, len(q.Children.Queue)},
		api.QueueRunning, 50.0, size, int64(4096), 1, 0)
	const key = api.ConfPrefix + "root.other.capacity"
	same("the configuration", []any{result(c.Conf(ctx))(t).Map()[key]}, "50")
	validated := result(c.ValidateConf(ctx, api.ConfUpdate{Global: api.Entries{key: "50.0"}}))(t)
	same("a validation", []any{validated.Map()[key]}, "50.0")

	var pass api.Activities
	rig.Eventually(t, "a pass is recorded", func() bool {
		pass = result(c.Activities(ctx, api.ActivityFilter{Node: node}))(t)
		return len(pass.Allocations) > 0
	})
	same("activities", []any{pass.NodeID, pass.Timestamp > 0, pass.Allocations[0].Root.Name}, node, true, "root")

	same("a priority", []any{result(c.SetPriority(ctx, id, 5))(t)}, int32(5))
	const hour = 3600
	inAnHour := api.FormatInstant(time.Now().Add(hour * time.Second))
	set := result(c.SetTimeout(ctx, id, api.TimeoutSetting{Type: api.Lifetime, ExpiryTime: inAnHour}))(t)
	same("a timeout", []any{set.Type, set.RemainingSeconds > 0 && set.RemainingSeconds <= hour}, api.Lifetime, true)
	rig.Eventually(t, "it is killed", func() bool { return result(c.Kill(ctx, id))(t) == api.AppKilled })
	_, err := c.App(ctx, "application_1_0001")
	same("a refusal", []any{api.CodeOf(err)}, api.CodeNotFound)
}

func only[T any](t *testing.T, list []T) T {
	t.Helper()
	if len(list) != 1 {
		t.Fatalf("got %+v, want a list of one", list)
	}
	return list[0]
}
