package httpapi_test

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/hadooptoken"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/rpc"
	pb "github.com/yarnform/terraform-provider-yarn/rmserver/internal/rpc/hadooppb"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/rpc/ipc"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/rpc/rpctest"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/rig"
)

// The callers that only RPC has. It has no nodes, which get no credential, and no impostor, since it ignores a caller's name.
const (
	cancelledCredential callerKind = "an administrator's cancelled credential"
	bearerAsPassword    callerKind = "the server's token as a password"
	stagingToken        callerKind = "a container of the application"
)

var (
	anyMaster  = []callerKind{ownMaster, otherMaster}
	rpcCallers = slices.Concat(users, anyMaster,
		[]callerKind{anonymous, wrongToken, revokedToken, cancelledCredential, bearerAsPassword, stagingToken})
)

// rpcRule is what should hold for one method. Its request may also prepare the fixture.
type rpcRule struct {
	accessRule
	request func(s *rpcFixture, who callerKind) any
}

// rpcRules takes the callers and the audit line of a method from the route that does the same.
func rpcRules() map[string]rpcRule {
	const app, attempt = " /apps/{app}", " /apps/{app}/appattempts/{attempt}"
	routes := accessRules()
	fixed := func(request any) func(*rpcFixture, callerKind) any {
		return func(*rpcFixture, callerKind) any { return request }
	}
	empty := fixed(pb.Empty{})
	ofApp := func(s *rpcFixture, _ callerKind) any { return pb.ApplicationRequest{ApplicationID: s.appID()} }
	ofAttempt := func(s *rpcFixture, _ callerKind) any {
		return pb.AttemptRequest{ApplicationAttemptID: s.containerID().AppAttemptID}
	}
	return map[string]rpcRule{
		"getNewApplication":           {routes["POST /apps/new-application"], empty},
		"submitApplication":           {routes["POST /apps"], func(s *rpcFixture, who callerKind) any { return s.submitRequest(who) }},
		"getApplicationReport":        {routes["GET"+app], ofApp},
		"getApplications":             {routes["GET /apps"], empty},
		"forceKillApplication":        {routes["PUT"+app+"/state"], ofApp},
		"getApplicationAttempts":      {routes["GET"+app+"/appattempts"], ofApp},
		"getApplicationAttemptReport": {routes["GET"+attempt], ofAttempt},
		"failApplicationAttempt":      {accessRule{allowed: owners, audit: "attempt.fail"}, ofAttempt},
		"getContainers":               {routes["GET"+attempt+"/containers"], ofAttempt},
		"getClusterMetrics":           {routes["GET /metrics"], empty},
		"getClusterNodes":             {routes["GET /nodes"], empty},
		"getResourceTypeInfo":         {routes["GET /scheduler"], empty},
		"getQueueUserAcls":            {routes["GET /scheduler"], empty},

		"getQueueInfo": {routes["GET /scheduler"], fixed(pb.GetQueueInfoRequest{QueueName: ownersQueue, IncludeApplications: true})},
		"getContainerReport": {routes["GET"+attempt+"/containers/{container}"], func(s *rpcFixture, _ callerKind) any {
			return pb.GetContainerReportRequest{ContainerID: s.containerID()}
		}},
		"moveApplicationAcrossQueues": {routes["PUT"+app+"/queue"], func(s *rpcFixture, _ callerKind) any {
			return pb.MoveApplicationAcrossQueuesRequest{ApplicationID: s.appID(), TargetQueue: "root.default"}
		}},
		"updateApplicationPriority": {routes["PUT"+app+"/priority"], func(s *rpcFixture, _ callerKind) any {
			return pb.UpdateApplicationPriorityRequest{ApplicationID: s.appID(), ApplicationPriority: pb.Priority{Priority: 3}}
		}},
		"updateApplicationTimeouts": {routes["PUT"+app+"/timeout"], func(s *rpcFixture, _ callerKind) any {
			lifetime := pb.ApplicationUpdateTimeoutMap{ApplicationTimeoutType: 1, ExpireTime: api.FormatInstant(time.Now().Add(time.Hour))}
			return pb.UpdateApplicationTimeoutsRequest{ApplicationID: s.appID(), ApplicationTimeouts: []pb.ApplicationUpdateTimeoutMap{lifetime}}
		}},
		"signalToContainer": {routes["POST /containers/{container}/signal/{command}"], func(s *rpcFixture, who callerKind) any {
			if slices.Contains(owners, who) {
				s.runOnARealNode()
			}
			return pb.SignalContainerRequest{ContainerID: s.containerID(), Command: 1}
		}},

		// These name no attempt, so each master acts on its own.
		"registerApplicationMaster": {accessRule{allowed: anyMaster}, empty},
		"allocate":                  {accessRule{allowed: anyMaster}, (*rpcFixture).register},
		"finishApplicationMaster":   {accessRule{allowed: anyMaster}, (*rpcFixture).register},

		"startContainers": {accessRule{allowed: onlyOwnMaster}, func(s *rpcFixture, _ callerKind) any {
			start := pb.StartContainerRequest{ContainerLaunchContext: privateLaunch, ContainerToken: s.worker().ContainerToken}
			return pb.StartContainersRequest{StartContainerRequest: []pb.StartContainerRequest{start}}
		}},
		"stopContainers": {accessRule{allowed: onlyOwnMaster}, func(s *rpcFixture, _ callerKind) any {
			return pb.StopContainersRequest{ContainerID: []pb.ContainerID{s.worker().ID}}
		}},
		"getContainerStatuses": {accessRule{allowed: onlyOwnMaster}, func(s *rpcFixture, _ callerKind) any {
			return pb.GetContainerStatusesRequest{ContainerID: []pb.ContainerID{s.worker().ID}}
		}},
	}
}

func TestEveryMethodHasARule(t *testing.T) {
	equal(t, "the methods (-) and their rules (+)", slices.Sorted(maps.Keys(rpcRules())), slices.Sorted(maps.Keys(rpc.Protocols())))
}

func TestEveryMethodAsEveryCaller(t *testing.T) {
	for method, rule := range rpcRules() {
		t.Run(method, func(t *testing.T) {
			s := newRPCFixture(t)
			for _, who := range rpcCallers {
				if slices.Contains(rule.allowed, who) {
					continue
				}
				_, lines, err := s.try(method, rule, who)
				if class := rpctest.Class(err); class != "InvalidToken" && class != "AccessControlException" || len(lines) > 0 {
					t.Errorf("%s: got %v and the audit lines %+v, want only a refusal", who, err, lines)
				}
			}
			for i, who := range rule.allowed {
				if i > 0 && rule.audit != "" && method != "signalToContainer" {
					s.startHadoopMaster(ownMaster)
				}
				response, lines, err := s.try(method, rule, who)
				if err != nil || strings.Contains(response, private) {
					t.Errorf("%s: got %v and %.1000q", who, err, response)
				}
				s.checkAudit(lines, rule.audit, who)
			}
		})
	}
}

// rpcFixture is an [accessFixture] in which ana's ApplicationMasters are Hadoop's.
type rpcFixture struct {
	*accessFixture
	tokens  map[callerKind]api.HadoopToken
	granted *pb.Container
}

var privateLaunch = pb.ContainerLaunchContext{
	Command: []string{forever, "#", private}, Environment: []pb.StringStringMap{{Key: "A", Value: private}},
}

func newRPCFixture(t *testing.T) *rpcFixture {
	t.Helper()
	s := &rpcFixture{accessFixture: newAccessFixture(t), tokens: map[callerKind]api.HadoopToken{}}
	s.do("POST", "/nodes/n1/register", api.NodeRegistration{
		Identity: "n1", Size: api.Size{MemoryMB: 8192, VCores: 100}, Isolation: api.IsolationOn, Address: "127.0.0.1:1", JavaHome: "/java",
	}).is(200)
	for _, who := range users {
		s.tokens[who] = rpctest.Credential(t, s.URL, s.callers[who].Token)
	}
	identifier := s.tokens[serverToken].Identifier
	s.tokens[wrongToken] = api.HadoopToken{Identifier: identifier, Password: s.tokens[otherUser].Password}
	s.tokens[bearerAsPassword] = api.HadoopToken{Identifier: identifier, Password: []byte(s.Token)}

	leaver := s.as(api.Token{User: "olga", Admin: true})
	s.tokens[revokedToken] = rpctest.Credential(t, s.URL, leaver.Token)
	must(s.Client.RevokeToken(t.Context(), leaver.tokenID()))(t)
	cancelled := must(s.Client.PutHadoopCredential(t.Context(), "cancelled", api.HadoopCredentialRequest{}))(t)
	s.tokens[cancelledCredential] = api.HadoopToken{Identifier: cancelled.Identifier, Password: cancelled.Password}
	s.do("DELETE", "/hadoop-credentials/cancelled", nil).is(200)

	s.startHadoopMaster(otherMaster)
	s.startHadoopMaster(ownMaster)
	return s
}

func (s *rpcFixture) appID() pb.ApplicationID { return s.containerID().AppAttemptID.ApplicationID }

func (s *rpcFixture) containerID() pb.ContainerID {
	return pb.NewContainerID(must(api.ParseContainerID(s.container))(s.t))
}

func (s *rpcFixture) callAs(who callerKind, method string, request, response any) error {
	c, err := rpctest.Connect(s.t.Context(), s.URL, s.tokens[who], rpctest.Options{})
	if err != nil {
		return err
	}
	defer c.Close()
	return c.Call(rpc.Protocols()[method], method, request, response)
}

func (s *rpcFixture) mustCall(who callerKind, method string, request, response any) {
	s.t.Helper()
	if err := s.callAs(who, method, request, response); err != nil {
		s.t.Fatalf("%s as %s: %v", method, who, err)
	}
}

// submitRequest has an id that was issued to the caller, if any is.
func (s *rpcFixture) submitRequest(who callerKind) pb.SubmitApplicationRequest {
	var fresh pb.GetNewApplicationResponse
	if s.callAs(who, "getNewApplication", pb.Empty{}, &fresh) != nil {
		s.mustCall(owner, "getNewApplication", pb.Empty{}, &fresh)
	}
	return pb.SubmitApplicationRequest{ApplicationSubmissionContext: pb.ApplicationSubmissionContext{
		ApplicationID: fresh.ApplicationID, Queue: ownersQueue, AMContainerSpec: privateLaunch, Resource: pb.Resource{Memory: 64},
	}}
}

// startHadoopMaster puts a new application of ana's in the requests, and takes the tokens that its node is given.
func (s *rpcFixture) startHadoopMaster(who callerKind) {
	s.t.Helper()
	request := s.submitRequest(owner)
	s.mustCall(owner, "submitApplication", request, nil)
	s.app = request.ApplicationSubmissionContext.ApplicationID.API().String()
	s.container = containerOf(s.app, 1)
	manifest := decode[api.LaunchManifest](s.get("/nodes/n1/launches/"+s.container), "")
	for _, token := range manifest.Hadoop.Tokens {
		if token.Kind == hadooptoken.KindMaster {
			s.tokens[who] = token
		} else {
			s.tokens[stagingToken] = token
		}
	}
}

// register returns a request that suits both allocate and finishApplicationMaster.
func (s *rpcFixture) register(who callerKind) any {
	if slices.Contains(anyMaster, who) {
		s.mustCall(who, "registerApplicationMaster", pb.Empty{}, nil)
	}
	return pb.Empty{}
}

// worker returns a container that the attempt was granted.
func (s *rpcFixture) worker() *pb.Container {
	if s.granted != nil {
		return s.granted
	}
	s.register(ownMaster)
	request := pb.AllocateRequest{Ask: []pb.ResourceRequest{
		{ResourceName: pb.AnyLocation, Capability: pb.Resource{Memory: 64, VirtualCores: 1}, NumContainers: 1},
	}}
	rig.Eventually(s.t, "a container is granted", func() bool {
		var response pb.AllocateResponse
		s.mustCall(ownMaster, "allocate", request, &response)
		request = pb.AllocateRequest{ResponseID: response.ResponseID}
		if len(response.AllocatedContainers) > 0 {
			s.granted = &response.AllocatedContainers[0]
		}
		return s.granted != nil
	})
	return s.granted
}

// try makes a rule's call, and returns the response's bytes and the audit lines.
func (s *rpcFixture) try(method string, rule rpcRule, who callerKind) (string, []auditLine, error) {
	request := rule.request(s, who)
	s.log.newLines()
	var response rpctest.Raw
	err := s.callAs(who, method, request, &response)
	// A call for several containers succeeds, and gives each one's refusal as text.
	if err == nil && strings.Contains(string(response), "is not a container of") {
		err = &ipc.Exception{Class: ipc.AccessControlException, Message: string(response)}
	}
	return string(response), s.log.newLines(), err
}

// checkAudit wants the line that the caller's own token would leave over REST.
func (s *rpcFixture) checkAudit(lines []auditLine, action string, who callerKind) {
	s.t.Helper()
	if action == "" {
		equal(s.t, "audit lines", len(lines), 0)
		return
	}
	caller := decode[api.Caller](s.callers[who].get("/whoami"), "caller")
	switch who {
	case serverToken:
		caller.TokenID = "server"
	case ownersJob:
		caller.TokenID = containerOf(s.submitter, 1)
	}
	if len(lines) != 1 || lines[0].Action != action || lines[0].Who.User != caller.User || lines[0].Who.Token != caller.TokenID {
		s.t.Errorf("%s: got the audit lines %+v, want %s by %+v", who, lines, action, caller)
	}
}

func TestRPCTellsAnEndedTokenFromOneOfTheWrongKind(t *testing.T) {
	s := newRPCFixture(t)
	for _, ctr := range s.work("n1").Containers {
		if ctr.ID == containerOf(s.submitter, 1) {
			s.tokens[ownersJob] = *ctr.SubmitsWith
		}
	}
	refuses := func(who callerKind, method, text string) bool {
		err := s.callAs(who, method, pb.Empty{}, nil)
		return err != nil && strings.Contains(err.Error(), text)
	}
	equal(t, "a submitter is no master", refuses(ownersJob, "allocate", "wrong kind"), true)
	equal(t, "a master is no client", refuses(ownMaster, "getClusterMetrics", "wrong kind"), true)

	exit := api.NodeHeartbeat{Session: s.registerNode("n1", 8192).Session, Sequence: 1, Containers: exited(containerOf(s.submitter, 1), 0)}
	s.do("POST", "/nodes/n1/heartbeat", exit).is(200)
	equal(t, "the submitter has ended", refuses(ownersJob, "getClusterMetrics", "has ended"), true)
}
