package rpc_test

import (
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/rpc/hadooppb"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

var nestedQueues = api.Entries{
	"root.queues": "default,etl", "root.default.capacity": "37", "root.etl.capacity": "63",
	"root.etl.queues": "nightly", "root.etl.nightly.capacity": "100",
	"root.acl_submit_applications": " ", "root.acl_administer_queue": " ",
	"root.default.acl_submit_applications": "*", "root.etl.acl_administer_queue": "ben",
}

func TestApplicationsAreSelectedByEveryFilter(t *testing.T) {
	t.Parallel()
	s := rmtest.Start(t, rmtest.Options{NoNode: true})
	configureQueues(t, s, nestedQueues)
	ana, ben := newYarnClient(t, s, "ana"), newYarnClient(t, s, "ben")
	ana.kill(ana.submit(func(c *submissionContext) { c.ApplicationName, c.ApplicationType = "a", "SPARK" }))
	ana.submit(func(c *submissionContext) { c.ApplicationName, c.ApplicationTags = "b", []string{"x", "y"} })
	last := ben.report(ben.submit(func(c *submissionContext) { c.ApplicationName, c.Queue = "c", "nightly" })).StartTime

	type request = hadooppb.GetApplicationsRequest
	killed := hadooppb.NewYarnApplicationState(api.AppKilled)
	for _, c := range []struct {
		request request
		want    string
	}{
		{request{}, "cba"},
		{request{Limit: new(int64(math.MaxInt64)), StartEnd: new(int64(math.MaxInt64)), FinishEnd: new(int64(math.MaxInt64))}, "cba"},
		{request{Limit: new(int64(2))}, "cb"},
		{request{Limit: new(int64(0))}, ""},
		{request{Name: "b"}, "b"},
		{request{ApplicationTypes: []string{"spark"}}, "a"},
		{request{ApplicationTags: []string{"y", "z"}}, "b"},
		{request{ApplicationStates: []hadooppb.YarnApplicationState{killed, 99}}, "a"},
		{request{Users: []string{"cem", "ben"}}, "c"},
		{request{Queues: []string{"none", "root.etl"}}, "c"},
		{request{Queues: []string{"default", "nightly"}}, "cba"},
		{request{Scope: hadooppb.OwnApplications}, "ba"},
		{request{Scope: hadooppb.OwnApplications, Users: []string{"ben"}}, ""},
		{request{StartBegin: last + 1}, ""},
		{request{FinishBegin: 1}, "a"},
	} {
		var response hadooppb.GetApplicationsResponse
		ana.call("getApplications", &c.request, &response)
		got := ""
		for _, app := range response.Applications {
			got += app.Name
		}
		if got != c.want {
			t.Errorf("%+v selects %q, want %q", c.request, got, c.want)
		}
	}
}

func TestQueueReportsItsChildrenApplicationsAndRights(t *testing.T) {
	t.Parallel()
	s := rmtest.Start(t, rmtest.Options{NoNode: true})
	configureQueues(t, s, nestedQueues)
	ben := newYarnClient(t, s, "ben")
	nightly := func(c *submissionContext) { c.Queue, c.MaxAppAttempts = "nightly", 1 }
	ben.kill(ben.submit(nightly))
	ben.kill(ben.submit(func(*submissionContext) {}))
	ben.call("failApplicationAttempt", attemptRequest(ben.submit(nightly), 1), nil)
	waiting := ben.submit(nightly)

	info := func(request hadooppb.GetQueueInfoRequest) *hadooppb.QueueInfo {
		var response hadooppb.GetQueueInfoResponse
		ben.call("getQueueInfo", &request, &response)
		return response.QueueInfo
	}
	etl := info(hadooppb.GetQueueInfoRequest{QueueName: "etl", IncludeApplications: true})
	if len(etl.ChildQueues) > 0 || len(etl.Applications) != 1 || etl.Applications[0].ApplicationID != waiting {
		t.Errorf("got %+v, want only the application that waits", etl)
	}
	if n := etl.QueueStatistics; n.NumAppsSubmitted != 3 || n.NumAppsKilled != 1 || n.NumAppsFailed != 1 || n.NumAppsPending != 1 {
		t.Errorf("got the statistics %+v", n)
	}
	for recursive, want := range map[bool]int{false: 0, true: 1} {
		root := info(hadooppb.GetQueueInfoRequest{QueueName: "root", IncludeChildQueues: true, Recursive: recursive})
		if etl := root.ChildQueues[1]; etl.QueuePath != "root.etl" || len(etl.ChildQueues) != want {
			t.Errorf("recursive %v: got %+v", recursive, etl)
		}
	}
	if got := info(hadooppb.GetQueueInfoRequest{QueueName: "none"}); got != nil {
		t.Errorf("got %+v for an unknown queue", got)
	}

	var rights hadooppb.GetQueueUserACLsInfoResponse
	ben.call("getQueueUserAcls", &hadooppb.Empty{}, &rights)
	both := []hadooppb.QueueACL{hadooppb.SubmitApplications, hadooppb.AdministerQueue}
	want := []hadooppb.QueueUserACLInfo{
		{QueueName: "root"}, {QueueName: "root.default", UserACLs: both[:1]},
		{QueueName: "root.etl", UserACLs: both}, {QueueName: "root.etl.nightly", UserACLs: both},
	}
	if !reflect.DeepEqual(rights.QueueUserACLs, want) {
		t.Errorf("got the rights %+v, want %+v", rights.QueueUserACLs, want)
	}
}

func TestContainersAreListedOnTheirNodeUntilTheyEnd(t *testing.T) {
	t.Parallel()
	s := rmtest.Start(t, rmtest.Options{})
	ana := newYarnClient(t, s, "ana")
	id := ana.submit(func(c *submissionContext) { c.AMContainerSpec.Environment = ownJava })
	containers := func(attempt int32) []hadooppb.ContainerReport {
		var response hadooppb.GetContainersResponse
		ana.call("getContainers", attemptRequest(id, attempt), &response)
		return response.Containers
	}
	awaitMaster := func(attempt int32) hadooppb.ContainerReport {
		rmtest.Eventually(t, "the master runs", func() bool {
			return ana.report(id).CurrentApplicationAttemptID.AttemptID == attempt && slices.ContainsFunc(containers(attempt),
				func(ctr hadooppb.ContainerReport) bool {
					return ctr.ContainerState == hadooppb.NewContainerState("RUNNING")
				})
		})
		return containers(attempt)[0]
	}
	first := awaitMaster(1)
	var nodes hadooppb.GetClusterNodesResponse
	ana.call("getClusterNodes", &hadooppb.GetClusterNodesRequest{}, &nodes)
	if first.NodeID.Port == 0 || first.NodeID != nodes.NodeReports[0].NodeID {
		t.Errorf("the container is on %v, and the node is %v", first.NodeID, nodes.NodeReports[0].NodeID)
	}

	ana.call("failApplicationAttempt", attemptRequest(id, 1), nil)
	second := awaitMaster(2)
	var attempt hadooppb.GetApplicationAttemptReportResponse
	ana.call("getApplicationAttemptReport", attemptRequest(id, 2), &attempt)
	if got := attempt.ApplicationAttemptReport; got.YarnApplicationAttemptState != hadooppb.NewYarnApplicationAttemptState("LAUNCHED") {
		t.Errorf("got %+v, want a second attempt that is LAUNCHED", got)
	}
	if left := containers(1); len(left) > 0 {
		t.Errorf("the failed attempt has the containers %+v", left)
	}
	const forcefulShutdown = 3
	ana.call("signalToContainer", &hadooppb.SignalContainerRequest{ContainerID: second.ContainerID, Command: forcefulShutdown}, nil)
	rmtest.Eventually(t, "the application fails", func() bool { return ana.report(id).YarnApplicationState.API() == api.AppFailed })
	var ended hadooppb.GetContainerReportResponse
	ana.call("getContainerReport", &hadooppb.GetContainerReportRequest{ContainerID: second.ContainerID}, &ended)
	if got := ended.ContainerReport.ContainerExitStatus; got != 137 {
		t.Errorf("got the exit status %d, want that of SIGKILL", got)
	}
}

func TestRefusalsHaveTheClassesThatClientsCatch(t *testing.T) {
	t.Parallel()
	s := rmtest.Start(t, rmtest.Options{NoNode: true})
	ana := newYarnClient(t, s, "ana")
	id, unknown := ana.submit(func(*submissionContext) {}), hadooppb.ApplicationID{ClusterTimestamp: 1, ID: -7}
	for _, method := range []string{
		"getApplicationReport", "getApplicationAttempts", "forceKillApplication", "moveApplicationAcrossQueues", "updateApplicationPriority",
	} {
		ana.wantException(method, &hadooppb.ApplicationRequest{ApplicationID: unknown}, "ApplicationNotFoundException", "is unknown")
	}
	for _, method := range []string{"getApplicationAttemptReport", "getContainers", "failApplicationAttempt"} {
		ana.wantException(method, attemptRequest(unknown, 1), "ApplicationNotFoundException", "is unknown")
		ana.wantException(method, attemptRequest(id, 2), "ApplicationAttemptNotFoundException", "has no attempt 2")
	}
	for attempt, class := range map[int32]string{1: "ContainerNotFoundException", 2: "ApplicationAttemptNotFoundException"} {
		container := hadooppb.ContainerID{AppAttemptID: attemptRequest(id, attempt).ApplicationAttemptID, ID: 1}
		ana.wantException("getContainerReport", &hadooppb.GetContainerReportRequest{ContainerID: container}, class, "")
	}

	newYarnClient(t, s, "ben").wantException("failApplicationAttempt", attemptRequest(id, 1), "AccessControlException", "belongs to user ana")
	ana.kill(id)
	move := &hadooppb.MoveApplicationAcrossQueuesRequest{ApplicationID: id, TargetQueue: "other"}
	ana.wantException("moveApplicationAcrossQueues", move, "YarnException", "is KILLED, so it stays in queue root.default")
}
