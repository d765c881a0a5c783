package httpapi_test

import (
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

// checkWaitReason checks that the diagnosis and the report agree on the reason.
func (s *testServer) checkWaitReason(id string, reason api.Reason) api.Diagnosis {
	s.t.Helper()
	d, app := must(s.Client.Diagnosis(s.t.Context(), id))(s.t), s.app(id)
	equal(s.t, "reasons", []api.Reason{d.Reason, app.WaitReason}, []api.Reason{reason, reason})
	if reason == "" {
		equal(s.t, "diagnostics", app.Diagnostics, "")
	} else {
		contains(s.t, app.Diagnostics, string(reason)+": "+d.Message)
	}
	return d
}

func TestDiagnosisGivesNumbersSettingPositionAndBlockers(t *testing.T) {
	s, holder, blocked := startWithCappedQueue(t)
	last := s.submit(forever, inQueue("etl"), memory(1536))
	equal(t, "position of the last", s.checkWaitReason(last, api.ReasonQueueMaxCapacity).Position, 2)

	d := s.checkWaitReason(blocked, api.ReasonQueueMaxCapacity)
	contains(t, d.Message, "1536 MB", "1024 MB", "2048 MB")
	contains(t, d.Remedy, d.Setting)
	equal(t, "diagnostics", s.app(blocked).Diagnostics, "QUEUE_MAX_CAPACITY: "+d.Message+" Raise "+d.Setting+".")
	equal(t, "diagnosis", d, api.Diagnosis{
		ApplicationID: blocked, Queue: "root.etl", Reason: api.ReasonQueueMaxCapacity, Message: d.Message,
		Remedy: d.Remedy, Remedies: d.Remedies,
		Shortfall: &api.Shortfall{Resource: api.ResourceMemory, Asked: 1536, Used: 1024, Limit: 2048},
		Setting:   api.ConfPrefix + "root.etl.maximum-capacity", WaitingHelps: true, Position: 1,
		Blockers: []api.Blocker{{
			ApplicationID: holder, User: "alice", Queue: "root.etl", Held: api.Size{MemoryMB: 1024, VCores: 1},
			ExpiryTime: s.app(holder).Timeouts.Of(api.Lifetime).ExpiryTime,
		}},
	})

	s.configure(d.Remedies[0].ConfUpdate())
	contains(t, s.checkWaitReason(blocked, "").Message, "waits for no container")
	s.checkWaitReason(last, api.ReasonQueueMaxCapacity) // it rose by no more than was needed
}

func TestDiagnosisFollowsTheNodes(t *testing.T) {
	s := start(t, rmtest.Options{NoNode: true})
	id := s.submit(forever, memory(2048))
	labelled := s.submit(forever, func(sub *api.Submission) { sub.NodeLabel = "gpu" })
	equal(t, "waiting helps", s.checkWaitReason(id, api.ReasonNoNodes).WaitingHelps, false)
	s.registerNode("n1", 1024)
	equal(t, "waiting helps", s.checkWaitReason(id, api.ReasonTooLarge).WaitingHelps, false)
	s.checkWaitReason(labelled, api.ReasonNoMatchingLabel)
	s.registerNode("n2", 2048)
	s.checkWaitReason(id, "")
}

func TestLiftingTheNamedLimitPlacesTheApplication(t *testing.T) {
	for _, c := range []struct {
		reason api.Reason
		limit  string
		kind   option
	}{
		{api.ReasonMaxParallelApps, "max-parallel-apps=1", instances(1)},
		{api.ReasonAMLimit, "maximum-am-resource-percent=0.1", asMaster},
		{api.ReasonUserLimit, "user-limit-factor=0.1", instances(1)},
	} {
		t.Run(string(c.reason), func(t *testing.T) {
			s := start(t, rmtest.Options{NoNode: true})
			s.registerNode("n1", 4096)
			s.configure(updating("root.default", c.limit))
			holder, id := s.submit(forever, memory(1024), c.kind), s.submit(forever, memory(1024), c.kind)
			d := s.checkWaitReason(id, c.reason)
			s.get("/apps/"+id+"/diagnosis").has("diagnosis.blockers.0.applicationId", holder)
			s.get("/scheduler/app-activities/"+id).has("appActivities.allocations.0.reason", c.reason)
			s.configure(d.Remedies[0].ConfUpdate())
			s.checkWaitReason(id, "")
		})
	}
}
