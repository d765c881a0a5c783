package rpc_test

import (
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/rpc/hadooppb"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

func TestSubmissionTakesHadoopsDefaultsAndTheMastersRequest(t *testing.T) {
	t.Parallel()
	s := rmtest.Start(t, rmtest.Options{NoNode: true})
	ana := newYarnClient(t, s, "ana")
	least := api.Submission{
		Name: "N/A", Type: "YARN", Size: api.Size{MemoryMB: 131, VCores: 1}, MaxAttempts: 2, Instances: 1, Master: true,
	}
	whole := api.Submission{
		Name: "report", Type: "MAPREDUCE", Queue: "default", Priority: new(int32(0)), Tags: api.Tags{Tag: []string{"a", "b"}},
		Size: api.Size{MemoryMB: 1537, VCores: 3}, MaxAttempts: api.MaxAttempts, Instances: 1, Master: true,
		Locality: api.Locality{Nodes: []string{"h1"}, Racks: []string{"/r1"}},
		Timeouts: api.TimeoutSettings{Timeout: []api.TimeoutSetting{{Type: api.Lifetime, TotalSeconds: new(4321.0)}}},
	}
	for want, edit := range map[*api.Submission]func(*submissionContext){
		&least: func(*submissionContext) {},
		&whole: func(c *submissionContext) {
			c.ApplicationName, c.ApplicationType, c.Queue = "report", "MAPREDUCE", "default"
			c.Priority, c.ApplicationTags, c.MaxAppAttempts = &hadooppb.Priority{}, []string{"B", "a"}, 1000
			c.ApplicationTimeouts = []hadooppb.ApplicationTimeoutMap{{ApplicationTimeoutType: 1, Timeout: 4321}}
			c.AMContainerResourceRequest = []hadooppb.ResourceRequest{
				{ResourceName: "h1"}, {ResourceName: "/r1"}, {ResourceName: "*", Capability: hadooppb.Resource{Memory: 1537, VirtualCores: 3}},
			}
		},
	} {
		request := ana.newSubmission(edit)
		for range 2 { // a client repeats it after a failover
			ana.call("submitApplication", request, nil)
		}
		want.ID = request.ApplicationSubmissionContext.ApplicationID.API().String()
		got, err := s.Client.Submission(t.Context(), want.ID)
		want.Launch, want.OverRPC = got.Launch, true
		if err != nil || !reflect.DeepEqual(&got, want) || got.Launch.Commands.Command != "sleep 600" {
			t.Errorf("got %+v and the error %v, want %+v", got, err, want)
		}
	}
}

func TestSubmissionThatWouldNotBeHonouredIsRefused(t *testing.T) {
	t.Parallel()
	s := rmtest.Start(t, rmtest.Options{NoNode: true})
	ana := newYarnClient(t, s, "ana")
	for text, edit := range map[string]func(*submissionContext){
		"spark.yarn.unmanagedAM.enabled": func(c *submissionContext) { c.UnmanagedAM, c.AMContainerSpec.Command = true, nil },
		"reservation-id":                 func(c *submissionContext) { c.ReservationID = &hadooppb.ReservationID{} },
		"yarn.io/gpu": func(c *submissionContext) {
			c.Resource.ResourceValueMap = []hadooppb.ResourceInformation{{Key: "memory-mb", Value: 131}, {Key: "yarn.io/gpu", Value: 1}}
		},
		"relax its locality": func(c *submissionContext) {
			c.AMContainerResourceRequest = []hadooppb.ResourceRequest{{ResourceName: "h1"}, {ResourceName: "*", RelaxLocality: new(false)}}
		},
		"is not a timeout": func(c *submissionContext) {
			c.ApplicationTimeouts = []hadooppb.ApplicationTimeoutMap{{ApplicationTimeoutType: 1}}
		},
		"the command is empty": func(c *submissionContext) { c.AMContainerSpec.Command = nil },
		"getNewApplication":    func(c *submissionContext) { c.ApplicationID.ID += 100_000 },
	} {
		ana.wantException("submitApplication", ana.newSubmission(edit), "YarnException", text)
	}
	if apps, err := s.Client.Apps(t.Context(), api.AppFilter{}); len(apps) > 0 || err != nil {
		t.Errorf("got the applications %+v and the error %v", apps, err)
	}
}

func TestLifetimeComesWithTheSubmissionAndCanBeMoved(t *testing.T) {
	t.Parallel()
	s := rmtest.Start(t, rmtest.Options{NoNode: true})
	configureQueues(t, s, api.Entries{"root.default.maximum-application-lifetime": "9000"})
	ana := newYarnClient(t, s, "ana")
	id := ana.submit(func(c *submissionContext) {
		c.ApplicationTimeouts = []hadooppb.ApplicationTimeoutMap{{ApplicationTimeoutType: 1, Timeout: 1234}}
	})
	submitted := time.UnixMilli(ana.report(id).SubmitTime)
	wantLifetime := func(want time.Duration) {
		t.Helper()
		if got := ana.report(id).AppTimeouts[0].ApplicationTimeout.ExpireTime; got != api.FormatInstant(submitted.Add(want)) {
			t.Errorf("it was submitted at %v and expires at %s, want a lifetime of %v", submitted, got, want)
		}
	}
	update := func(lifetime time.Duration) *hadooppb.UpdateApplicationTimeoutsRequest {
		text := submitted.Add(lifetime).In(time.FixedZone("", 19800)).Format("2006-01-02T15:04:05.000-0700")
		return &hadooppb.UpdateApplicationTimeoutsRequest{
			ApplicationID: id, ApplicationTimeouts: []hadooppb.ApplicationUpdateTimeoutMap{{ApplicationTimeoutType: 1, ExpireTime: text}},
		}
	}
	wantLifetime(1234 * time.Second)

	var response hadooppb.UpdateApplicationTimeoutsResponse
	request := update(4321007 * time.Millisecond)
	ana.call("updateApplicationTimeouts", request, &response)
	if !reflect.DeepEqual(response.ApplicationTimeouts, request.ApplicationTimeouts) {
		t.Errorf("got %+v, which Hadoop's CLI would take for another deadline than %+v", response, request)
	}
	ana.wantException("updateApplicationTimeouts", update(9001*time.Second), "YarnException", "maximum-application-lifetime")
	ana.wantException("updateApplicationTimeouts", &hadooppb.UpdateApplicationTimeoutsRequest{ApplicationID: id}, "YarnException", "give one")
	wantLifetime(4321007 * time.Millisecond)

	rmtest.Eventually(t, "a millisecond has passed", func() bool { return time.Since(submitted) > 2*time.Millisecond })
	ana.call("updateApplicationTimeouts", update(time.Millisecond), nil)
	if report := ana.report(id); report.YarnApplicationState.API() != api.AppKilled || !strings.Contains(report.Diagnostics, "lifetime") {
		t.Errorf("after its deadline the report is %+v", report)
	}
}

func TestFailedAttemptCountsOnlyWithinTheValidityInterval(t *testing.T) {
	t.Parallel()
	ana := newYarnClient(t, rmtest.Start(t, rmtest.Options{NoNode: true}), "ana")
	for intervalMs, want := range map[int64]api.AppState{-1: api.AppFailed, 3_600_000: api.AppFailed, 3: api.AppAccepted} {
		id := ana.submit(func(c *submissionContext) { c.AttemptFailuresValidityInterval = intervalMs })
		for _, attempt := range []int32{1, 1, 2} { // the repeat changes nothing
			ana.call("failApplicationAttempt", attemptRequest(id, attempt), nil)
			failed := time.Now()
			rmtest.Eventually(t, "the short interval has passed", func() bool { return time.Since(failed) > 5*time.Millisecond })
		}
		if got := ana.report(id).YarnApplicationState.API(); got != want {
			t.Errorf("with an interval of %d ms, two failures leave it %s, want %s", intervalMs, got, want)
		}
	}
}

func TestMasterCanHaveANodeLabelOfItsOwn(t *testing.T) {
	t.Parallel()
	s := rmtest.Start(t, rmtest.Options{NoNode: true})
	configureQueues(t, s, api.Entries{
		"root.accessible-node-labels.steady.capacity": "100", "root.default.accessible-node-labels.steady.capacity": "100",
		"root.accessible-node-labels.spot.capacity": "100", "root.default.accessible-node-labels.spot.capacity": "100",
	})
	ana := newYarnClient(t, s, "ana")
	for _, label := range []string{"", "spot", "steady"} {
		s.AddNode(rmtest.Node{Name: "node-" + label, Label: label})
	}
	for _, c := range []struct{ app, master, wantApp, wantMaster, wantNode string }{
		{"", "", "<Not set>", "<DEFAULT_PARTITION>", "node-"},
		{"spot", "", "spot", "spot", "node-spot"},
		{"", "steady", "<Not set>", "steady", "node-steady"},
		{"spot", "steady", "spot", "steady", "node-steady"},
	} {
		id := ana.submit(func(submission *submissionContext) {
			submission.AMContainerSpec.Environment = ownJava
			submission.NodeLabelExpression = c.app
			submission.AMContainerResourceRequest = []hadooppb.ResourceRequest{{ResourceName: "*", NodeLabelExpression: &c.master}}
		})
		var node string
		rmtest.Eventually(t, "the master is placed", func() bool {
			attempts, err := s.Client.Attempts(t.Context(), id.API().String())
			if err != nil {
				t.Fatal(err)
			}
			node = attempts[0].NodeID
			return node != ""
		})
		report := ana.report(id)
		if report.AppNodeLabelExpression != c.wantApp || report.AMNodeLabelExpression != c.wantMaster || node != c.wantNode {
			t.Errorf("%+v: got the labels %q and %q, and the node %s", c, report.AppNodeLabelExpression, report.AMNodeLabelExpression, node)
		}
	}
}
