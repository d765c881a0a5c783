package rpc_test

import (
	"encoding/binary"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/hadooptoken"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/rpc/hadooppb"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/rpc/rpctest"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

// appMaster makes the calls of an ApplicationMaster, whose process only hands over its token file and waits.
type appMaster struct {
	t      *testing.T
	server *rmtest.Server
	app    string
	dir    string
	token  api.HadoopToken
	conn   *rpctest.Client

	responseID int32
	nodeTokens map[hadooppb.NodeID]hadooppb.Token
	ended      map[hadooppb.ContainerID]hadooppb.ContainerStatus
}

func startAppMaster(t *testing.T, s *rmtest.Server, user string) *appMaster {
	t.Helper()
	m := &appMaster{
		t: t, server: s, dir: t.TempDir(),
		nodeTokens: map[hadooppb.NodeID]hadooppb.Token{}, ended: map[hadooppb.ContainerID]hadooppb.ContainerStatus{},
	}
	command := "cp container_tokens DIR/new && mv DIR/new DIR/tokens; until test -e DIR/exit; do sleep 0.02; done"
	m.app = newYarnClient(t, s, user).submit(func(c *submissionContext) {
		c.AMContainerSpec.Command = []string{strings.ReplaceAll(command, "DIR", m.dir)}
	}).API().String()
	var data []byte
	rmtest.Eventually(t, "the master has its tokens", func() bool {
		data, _ = os.ReadFile(filepath.Join(m.dir, "tokens"))
		return data != nil
	})
	file, err := hadooptoken.ParseFile(data)
	m.check(err)
	for _, token := range file.Tokens {
		if token.Kind == hadooptoken.KindMaster {
			m.token = token
		}
	}
	m.conn = rpctest.Dial(t, s.URL, m.token)
	return m
}

func (m *appMaster) check(err error) {
	m.t.Helper()
	if err != nil {
		m.t.Fatal(err)
	}
}

func (m *appMaster) call(method string, request, response any) error {
	return m.conn.Call(rpctest.MasterProtocol, method, request, response)
}

func (m *appMaster) register(request hadooppb.RegisterApplicationMasterRequest) (response hadooppb.RegisterApplicationMasterResponse) {
	m.t.Helper()
	m.check(m.call("registerApplicationMaster", &request, &response))
	return response
}

func (m *appMaster) allocate(request hadooppb.AllocateRequest) (response hadooppb.AllocateResponse) {
	m.t.Helper()
	request.ResponseID = m.responseID
	m.check(m.call("allocate", &request, &response))
	m.responseID = response.ResponseID
	for _, token := range response.NMTokens {
		m.nodeTokens[token.NodeID] = token.Token
	}
	for _, status := range response.CompletedContainerStatuses {
		m.ended[status.ContainerID] = status
	}
	return response
}

func askFor(count int32, memoryMB int64) hadooppb.AllocateRequest {
	return hadooppb.AllocateRequest{Ask: []hadooppb.ResourceRequest{{
		Priority: hadooppb.Priority{Priority: 20}, ResourceName: hadooppb.AnyLocation, NumContainers: count,
		Capability: hadooppb.Resource{Memory: memoryMB, VirtualCores: 1},
	}}}
}

// callNode goes through the agent of a container's node.
func (m *appMaster) callNode(ctr hadooppb.Container, method string, request, response any) error {
	conn := rpctest.Dial(m.t, ctr.NodeID.String(), api.HadoopToken(m.nodeTokens[ctr.NodeID]))
	defer conn.Close()
	return conn.Call(rpctest.ContainerProtocol, method, request, response)
}

func startRequest(ctr hadooppb.Container, command string) *hadooppb.StartContainersRequest {
	return &hadooppb.StartContainersRequest{StartContainerRequest: []hadooppb.StartContainerRequest{{
		ContainerToken: ctr.ContainerToken, ContainerLaunchContext: hadooppb.ContainerLaunchContext{Command: []string{command}},
	}}}
}

func (m *appMaster) start(ctr hadooppb.Container, command string) (response hadooppb.StartContainersResponse) {
	m.t.Helper()
	m.check(m.callNode(ctr, "startContainers", startRequest(ctr, command), &response))
	return response
}

func (m *appMaster) awaitEnd(ctr hadooppb.Container) hadooppb.ContainerStatus {
	m.t.Helper()
	rmtest.Eventually(m.t, "the master is told that the container has ended", func() bool {
		m.allocate(hadooppb.AllocateRequest{})
		_, ended := m.ended[ctr.ID]
		return ended
	})
	return m.ended[ctr.ID]
}

func (m *appMaster) report() api.App {
	m.t.Helper()
	app, err := m.server.Client.App(m.t.Context(), m.app)
	m.check(err)
	return app
}

func expectFailure(t *testing.T, failed []hadooppb.ContainerExceptionMap, text string) {
	t.Helper()
	if len(failed) != 1 || !strings.Contains(failed[0].Exception.Message, text) {
		t.Errorf("the failures are %+v, want one with %q", failed, text)
	}
}

func TestMasterRunsWorkersThroughARestartAndFinishes(t *testing.T) {
	t.Parallel()
	s := rmtest.Start(t, rmtest.Options{})
	m := startAppMaster(t, s, "ana")
	expectException(t, m.call("allocate", &hadooppb.AllocateRequest{}, nil), "ApplicationMasterNotRegisteredException", "not registered")
	registered := m.register(hadooppb.RegisterApplicationMasterRequest{Host: "am.example", RPCPort: 7077, TrackingURL: "am.example:4040"})
	if registered.Queue != "root.default" || registered.MaximumCapability.Memory != 8192 {
		t.Errorf("the registration is answered with %+v", registered)
	}
	if app := m.report(); app.State != api.AppRunning || app.AMRPCAddress != "am.example:7077" ||
		!strings.Contains(app.TrackingURL, "/proxy/"+m.app) {
		t.Errorf("the report is %+v", app)
	}

	first := m.allocate(askFor(3, 333))
	if len(first.AllocatedContainers) != 3 || first.NumClusterNodes != 1 || first.Limit.Memory == 0 {
		t.Fatalf("the first reply is %+v", first)
	}
	failing, stopped, unused := first.AllocatedContainers[0], first.AllocatedContainers[1], first.AllocatedContainers[2]
	if failing.Priority.Priority != 20 || failing.AllocationRequestID != -1 || failing.Resource.Memory < 333 {
		t.Errorf("the grant does not match its ask: %+v", failing)
	}
	s.Restart()
	m.conn, m.responseID = rpctest.Dial(t, s.URL, m.token), 0 // as if the reply had been lost
	if diff := cmp.Diff(first.AllocatedContainers, m.allocate(askFor(3, 333)).AllocatedContainers); diff != "" {
		t.Errorf("the repeated heartbeat got other containers:\n%s", diff)
	}

	runs := filepath.Join(m.dir, "runs")
	started := m.start(failing, "echo run >> "+runs+"; exit 7")
	if data := started.ServicesMetaData; len(data) != 1 || binary.BigEndian.Uint32(data[0].Value) != uint32(failing.NodeID.Port) {
		t.Errorf("the service data is %+v, want the shuffle's port %d", data, failing.NodeID.Port)
	}
	if status := m.awaitEnd(failing); status.ExitStatus != 7 {
		t.Errorf("the worker that exits with 7 has the status %+v", status)
	}
	again := m.start(failing, "echo run >> "+runs)
	if text, _ := os.ReadFile(runs); len(again.SucceededRequests) != 1 || string(text) != "run\n" {
		t.Errorf("the repeated start is answered with %+v, and the worker wrote %q", again, text)
	}

	m.start(stopped, "sleep 600")
	ids := []hadooppb.ContainerID{stopped.ID}
	var statuses hadooppb.GetContainerStatusesResponse
	m.check(m.callNode(stopped, "getContainerStatuses", &hadooppb.GetContainerStatusesRequest{ContainerID: ids}, &statuses))
	if len(statuses.Status) != 1 || statuses.Status[0].State != hadooppb.NewContainerState("RUNNING") || statuses.Status[0].ExitStatus != -1000 {
		t.Errorf("the running worker has the status %+v", statuses)
	}
	m.check(m.callNode(stopped, "stopContainers", &hadooppb.StopContainersRequest{ContainerID: ids}, nil))
	if status := m.awaitEnd(stopped); status.ExitStatus != api.ExitStopped {
		t.Errorf("the stopped worker has the status %+v", status)
	}
	m.allocate(hadooppb.AllocateRequest{Release: []hadooppb.ContainerID{unused.ID}})
	expectFailure(t, m.start(unused, "true").FailedRequests, "ended before it was started")

	finish := &hadooppb.FinishApplicationMasterRequest{
		FinalApplicationStatus: hadooppb.NewFinalApplicationStatus(api.StatusKilled), Diagnostics: "Cancelled by ana.",
		TrackingURL: "localhost:0/jobhistory",
	}
	m.check(m.call("finishApplicationMaster", finish, nil))
	m.allocate(hadooppb.AllocateRequest{})
	id, err := api.ParseAppID(m.app)
	m.check(err)
	asked := time.Now()
	state := newYarnClient(t, s, "ana").report(hadooppb.NewApplicationID(id)).YarnApplicationState.API()
	if state != api.AppRunning || time.Since(asked) < time.Second {
		t.Errorf("a report says %s after %v, want RUNNING after a second's wait for the master's exit", state, time.Since(asked))
	}
	m.check(os.WriteFile(filepath.Join(m.dir, "exit"), nil, 0o600))
	rmtest.Eventually(t, "the application has ended", func() bool { return m.report().State.Ended() })
	app := m.report()
	if app.State != api.AppFinished || app.FinalStatus != api.StatusKilled || app.EndReason != api.EndKilled || *app.ExitCode != 0 ||
		app.Diagnostics != finish.Diagnostics || !strings.HasPrefix(app.TrackingURL, s.URL) {
		t.Errorf("the report is %+v", app)
	}
	var finished hadooppb.FinishApplicationMasterResponse
	if err := m.call("finishApplicationMaster", finish, &finished); err != nil || !finished.IsUnregistered {
		t.Errorf("the late repeat is answered with %+v, %v", finished, err)
	}
	expectException(t, m.call("allocate", &hadooppb.AllocateRequest{}, nil), "ApplicationAttemptNotFoundException", "has ended")
}

func TestMasterIsRefusedWhatCannotBeHonouredAndWhatIsAnothers(t *testing.T) {
	t.Parallel()
	s := rmtest.Start(t, rmtest.Options{})
	m, other := startAppMaster(t, s, "ana"), startAppMaster(t, s, "ben")
	m.register(hadooppb.RegisterApplicationMasterRequest{RPCPort: -1, TrackingURL: "javascript://a.example/%0Aalert(1)"})
	m.allocate(hadooppb.AllocateRequest{Progress: float32(math.NaN())})
	if app := m.report(); !strings.HasPrefix(app.TrackingURL, s.URL) || app.AMRPCAddress != "" || app.Progress != 0 {
		t.Errorf("the report is %+v", app)
	}

	gpu, opportunistic := askFor(1, 100), askFor(1, 100)
	gpu.Ask[0].Capability.ResourceValueMap = []hadooppb.ResourceInformation{{Key: "yarn.io/gpu", Value: 1}}
	opportunistic.Ask[0].ExecutionTypeRequest = &hadooppb.ExecutionTypeRequest{ExecutionType: hadooppb.Opportunistic, EnforceExecutionType: true}
	for text, request := range map[string]hadooppb.AllocateRequest{
		"yarn.io/gpu":           gpu,
		"opportunistic":         opportunistic,
		"is larger than":        askFor(1, math.MaxInt32),
		"is not a size":         askFor(1, math.MaxInt64),
		"placement constraints": {SchedulingRequests: make([]hadooppb.SchedulingRequest, 1)},
	} {
		request.ResponseID = m.responseID
		expectException(t, m.call("allocate", &request, nil), "InvalidResourceRequestException", text)
	}
	own := m.allocate(askFor(1, 0)).AllocatedContainers[0]
	expectException(t, m.call("allocate", &hadooppb.AllocateRequest{}, nil), "InvalidApplicationMasterRequestException", "send 2")
	resize := hadooppb.AllocateRequest{UpdateRequests: []hadooppb.UpdateContainerRequest{{ContainerID: own.ID}}}
	if errs := m.allocate(resize).UpdateErrors; len(errs) != 1 || errs[0].UpdateRequest.ContainerID != own.ID {
		t.Errorf("a change of size is answered with %+v", errs)
	}

	other.register(hadooppb.RegisterApplicationMasterRequest{})
	theirs := other.allocate(askFor(1, 100)).AllocatedContainers[0]
	ids := []hadooppb.ContainerID{theirs.ID}
	expectFailure(t, m.start(theirs, "true").FailedRequests, "is not a container of")
	var stop hadooppb.StopContainersResponse
	m.check(m.callNode(own, "stopContainers", &hadooppb.StopContainersRequest{ContainerID: ids}, &stop))
	expectFailure(t, stop.FailedRequests, "is not a container of")
	var statuses hadooppb.GetContainerStatusesResponse
	m.check(m.callNode(own, "getContainerStatuses", &hadooppb.GetContainerStatusesRequest{ContainerID: ids}, &statuses))
	expectFailure(t, statuses.FailedRequests, "is not a container of")
	expectException(t, m.call("allocate", &hadooppb.AllocateRequest{ResponseID: m.responseID, Release: ids}, nil),
		"InvalidResourceRequestException", "was not granted")
	if ctr, err := s.Client.Container(t.Context(), theirs.ID.API().String()); err != nil || ctr.State != "NEW" {
		t.Errorf("the other's container is %+v, %v", ctr, err)
	}
}
