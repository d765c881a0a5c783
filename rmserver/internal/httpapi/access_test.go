package httpapi_test

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/httpapi"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

type callerKind string

const (
	anonymous    callerKind = "no token"
	wrongToken   callerKind = "a wrong token"
	expiredToken callerKind = "an administrator's expired token"
	revokedToken callerKind = "an administrator's revoked token"
	ownMaster    callerKind = "the attempt's ApplicationMaster"
	otherMaster  callerKind = "another attempt's ApplicationMaster"
	ownNode      callerKind = "the node"
	otherNode    callerKind = "another node"
	otherUser    callerKind = "the administrator of another queue"
	impostor     callerKind = "a user who gives the owner's name"
	ownersJob    callerKind = "another job of the owner's, which submits applications"
	owner        callerKind = "the owner"
	queueAdmin   callerKind = "the administrator of the queue's parent"
	clusterAdmin callerKind = "an administrator"
	serverToken  callerKind = "the server's token"
)

var (
	admins          = []callerKind{clusterAdmin, serverToken}
	owners          = append([]callerKind{owner, queueAdmin}, admins...)
	usersThemselves = append([]callerKind{otherUser}, owners...)
	users           = append([]callerKind{ownersJob}, usersThemselves...)
	nodeAgents      = []callerKind{ownNode, serverToken}
	onlyOwnMaster   = []callerKind{ownMaster}
	usersAndNodes   = append([]callerKind{ownNode, otherNode}, users...)
	unauthenticated = []callerKind{anonymous, wrongToken, expiredToken, revokedToken, ownMaster, otherMaster}
	everybody       = slices.Concat(usersAndNodes, unauthenticated, []callerKind{impostor})
)

// accessRule is what should hold for one route. It does not look at the route's own
// access, so a wrong one there fails here.
type accessRule struct {
	allowed []callerKind
	// audit is the action of the line that a call writes, if it writes one.
	audit string
	query string
	// body may also prepare the fixture, for a route that takes none.
	body func(*accessFixture) any
}

func fixedBody(body any) func(*accessFixture) any { return func(*accessFixture) any { return body } }

func accessRules() map[string]accessRule {
	const app, attempt, node = " /apps/{app}", " /apps/{app}/appattempts/{attempt}", " /nodes/{node}"
	timeout := fixedBody(`{"timeout":{"type":"LIFETIME","totalSeconds":900}}`)
	all := map[string]accessRule{
		"GET ":        {allowed: usersAndNodes},
		"GET /info":   {allowed: usersAndNodes},
		"GET /whoami": {allowed: usersAndNodes},
		"GET /auth":   {allowed: everybody},

		"GET //isActive": {allowed: everybody},
		"GET /backup":    {allowed: admins, audit: "store.backup"},

		"POST /containers/{container}/signal/{command}": {
			allowed: owners, audit: "container.signal", body: (*accessFixture).runOnARealNode,
		},

		"POST /apps": {
			allowed: append([]callerKind{ownersJob}, owners...), audit: "application.submit", body: func(s *accessFixture) any {
				return s.submission("true", inQueue(ownersQueue))
			},
		},
		"POST /apps/new-application": {allowed: users},

		"GET" + app + "/submission":               {allowed: owners},
		"GET /containers/{container}/logs":        {allowed: owners, body: (*accessFixture).runToTheEnd},
		"GET /containers/{container}/logs/{name}": {allowed: owners, body: (*accessFixture).runToTheEnd},
		"PUT" + app + "/state":                    {allowed: owners, audit: "application.kill", body: fixedBody(`{"state":"KILLED"}`)},
		"PUT" + app + "/queue": {
			allowed: owners, audit: "application.move", body: fixedBody(`{"queue":"root.default"}`),
		},
		"PUT" + app + "/priority":        {allowed: owners, audit: "application.priority", body: fixedBody(`{"priority":3}`)},
		"PUT" + app + "/grace":           {allowed: owners, audit: "application.grace", body: fixedBody(`{"graceSeconds":3}`)},
		"PUT" + app + "/timeout":         {allowed: owners, audit: "application.timeout", body: timeout},
		"PUT" + app + "/timeouts/{type}": {allowed: owners, audit: "application.timeout", body: timeout},
		"PUT" + app + "/managed": {allowed: owners, audit: "application.managed", body: fixedBody(map[string]api.Managed{
			"managed": {By: "yarn_application", Settings: []string{"queue"}},
		})},

		"GET /schedules":            {allowed: usersThemselves},
		"GET /schedules/{schedule}": {allowed: usersThemselves},
		"PUT /schedules/{schedule}": {
			allowed: owners, audit: "schedule.put", body: func(s *accessFixture) any { return s.yearlySchedule("false", "root.default") },
		},
		"DELETE /schedules/{schedule}": {allowed: owners, audit: "schedule.delete"},

		"POST /scheduler-conf/validate": {allowed: users, body: fixedBody(adding("root.new", "capacity=1w"))},
		"PUT /scheduler-conf": {
			allowed: admins, audit: "scheduler.configure", body: fixedBody(updating("root.default", "capacity=2w")),
		},
		"PUT /heartbeat/policy": {allowed: admins, audit: "policy.set", body: fixedBody(`{"policy":{"maxIntervalMs":600000}}`)},
		"POST" + node + "/resource": {
			allowed: admins, audit: "node.resize", body: fixedBody(`{"resource":{"memory":9000,"vCores":100}}`),
		},
		"PUT" + node + "/state": {allowed: admins, audit: "node.state", body: fixedBody(`{"state":"DECOMMISSIONING"}`)},

		"PUT /hadoop-credentials/{credential}": {allowed: users, audit: "credential.put", body: fixedBody(`{"credential":{}}`)},
		"DELETE /hadoop-credentials/{credential}": {
			allowed: users, audit: "credential.cancel", body: (*accessFixture).giveEachUserACredential,
		},

		"GET /tokens":            {allowed: admins},
		"DELETE /tokens/{token}": {allowed: admins, audit: "token.revoke"},
		"POST /tokens": {
			allowed: admins, audit: "token.create",
			body: fixedBody(map[string]api.Token{"token": {User: "new", Hash: api.HashToken("new")}}),
		},

		"POST" + node + "/register": {
			allowed: nodeAgents, audit: "node.register",
			body: fixedBody(api.NodeRegistration{Identity: "n1", Size: api.Size{MemoryMB: 8192, VCores: 100}, Isolation: api.IsolationOn}),
		},
		"POST" + node + "/heartbeat": {allowed: nodeAgents, body: func(s *accessFixture) any {
			return api.NodeHeartbeat{Session: 1, Sequence: 1, Containers: started(s.container)}
		}},
		"GET" + node + "/work":            {allowed: nodeAgents, query: "identity=n1"},
		"POST" + node + "/logs/{request}": {allowed: nodeAgents, body: fixedBody(api.LogReply{})},

		"GET" + node + "/launches/{container}":                  {allowed: nodeAgents},
		"GET" + node + "/launches/{container}/content/{digest}": {allowed: nodeAgents, body: (*accessFixture).placeALargeFile},

		"POST" + attempt + "/register": {allowed: onlyOwnMaster},
		"POST" + attempt + "/allocate": {allowed: onlyOwnMaster, body: (*accessFixture).firstHeartbeat},
		"GET" + attempt + "/events": {
			allowed: onlyOwnMaster, body: func(s *accessFixture) any { return s.asMaster("allocate", s.firstHeartbeat()) },
		},
		"POST" + attempt + "/unregister": {allowed: onlyOwnMaster, body: func(s *accessFixture) any {
			s.firstHeartbeat()
			return api.Unregister{FinalStatus: api.StatusSucceeded}
		}},
	}
	// Every user may see how the cluster and its work stand.
	for _, path := range []string{
		" /metrics", " /metrics/trend", " //metrics", " //jmx", " /nodes", node, " /heartbeat", " /heartbeat/policy",
		" /apps", " /appstatistics", app, app + "/state", app + "/queue", app + "/priority", app + "/diagnosis", app + "/wait-time",
		app + "/timeouts", app + "/timeouts/{type}", app + "/timeout/{type}",
		app + "/appattempts", attempt, attempt + "/containers", attempt + "/containers/{container}",
		" /scheduler", " /scheduler/activities", " /scheduler/bulk-activities", " /scheduler/app-activities/{app}",
		" /scheduler/wait-time", " /scheduler-conf", " /scheduler-conf/version",
	} {
		all["GET"+path] = accessRule{allowed: users}
	}
	return all
}

func TestEveryRouteHasARule(t *testing.T) {
	equal(t, "the routes (-) and their rules (+)", slices.Sorted(maps.Keys(accessRules())),
		slices.Sorted(slices.Values(httpapi.Patterns())))
}

func TestEveryRouteAsEveryCaller(t *testing.T) {
	for pattern, rule := range accessRules() {
		t.Run(pattern, func(t *testing.T) {
			s := newAccessFixture(t)
			body := s.reset(rule)
			for _, who := range everybody {
				if !slices.Contains(rule.allowed, who) {
					s.checkRefused(s.call(pattern, rule, who, body), rule, who)
				}
			}
			if lines := s.log.newLines(); len(lines) > 0 {
				t.Errorf("refused calls changed something: %+v", lines)
			}

			for i, who := range rule.allowed {
				if i > 0 && rule.audit != "" {
					body = s.reset(rule)
				}
				r := s.call(pattern, rule, who, body)
				if r.status >= http.StatusBadRequest {
					t.Errorf("%s: got %d %.300s", who, r.status, r.body)
				}
				if !slices.Contains(owners, who) && !slices.Equal(rule.allowed, nodeAgents) && strings.Contains(r.body, private) {
					t.Errorf("%s is shown the owner's launch: %.1000s", who, r.body)
				}
				if lines := s.log.newLines(); i == 0 { // a later call may find nothing left to change
					var actions []string
					for _, line := range lines {
						actions = append(actions, line.Action)
					}
					equal(t, "audit lines", strings.Join(actions, " "), rule.audit)
				}
			}
		})
	}
}

func TestEveryRouteRefusesCrossSiteRequests(t *testing.T) {
	for name, simple := range map[string]bool{"token": false, "simple": true} {
		t.Run(name, func(t *testing.T) {
			s := start(t, rmtest.Options{NoNode: true, SimpleAuth: simple, Flags: []string{"--allow-host", "rm.test"}})
			for _, pattern := range append(httpapi.Patterns(), "GET /unknown", "GET //ui/") {
				method, path, _ := strings.Cut(pattern, " ")
				s.do(method, path, nil, "Host", "page.test:8088").refused(403, api.CodeForbidden, "Host", "--allow-host")
				if method != "GET" {
					s.do(method, path, nil, "Origin", "http://page.test").refused(403, api.CodeForbidden, "Origin")
					s.do(method, path, nil, "Sec-Fetch-Site", "same-site").refused(403, api.CodeForbidden, "Origin")
				}
			}
			for _, host := range []string{"localhost", "LocalHost.:8088", "[::1]:8088", "rm.test:8088"} {
				s.do("POST", "/apps/new-application", nil, "Host", host, "Origin", "http://"+host).is(200)
			}
		})
	}
}

const (
	ownersQueue = "root.team.etl"
	// private marks all that only the owners of an application or a schedule may read.
	private = "PRIVATE"
)

// accessFixture is a cluster in which ana has an ApplicationMaster on the node n1, and a schedule.
type accessFixture struct {
	*testServer
	log     *auditLog
	callers map[callerKind]*testServer

	app, container, token string
	submitter             string // the application of ownersJob
}

func newAccessFixture(t *testing.T) *accessFixture {
	t.Helper()
	s := &accessFixture{}
	s.testServer, s.log = startAudited(t, rmtest.Options{NoNode: true})
	s.configure(api.ConfUpdate{
		Add: []api.QueueUpdate{
			{Path: "root.team", Params: keys("capacity=1w", "acl_administer_queue= leads")},
			{Path: ownersQueue, Params: keys("capacity=1w", "acl_submit_applications= etl", "maximum-am-resource-percent=1")},
		},
		Update: []api.QueueUpdate{
			{Path: "root", Params: keys("acl_submit_applications= ")},
			{Path: "root.default", Params: keys("acl_submit_applications=*", "acl_administer_queue=ben")},
		},
	})
	s.registerNode("n1", 8192)
	admin := api.Token{User: "olga", Admin: true}
	s.callers = map[callerKind]*testServer{
		anonymous:    s.withToken(""),
		wrongToken:   s.withToken(s.Token + "x"),
		expiredToken: s.withExpiredToken(admin),
		revokedToken: s.as(admin),
		ownNode:      s.as(api.Token{Node: "n1"}),
		otherNode:    s.as(api.Token{Node: "n2"}),
		otherUser:    s.asUser("ben"),
		owner:        s.asUser("ana", "etl"),
		queueAdmin:   s.asUser("lea", "leads"),
		clusterAdmin: s.as(admin),
		serverToken:  s.testServer,
	}
	s.callers[impostor] = s.callers[otherUser]
	must(s.Client.RevokeToken(t.Context(), s.callers[revokedToken].tokenID()))(t)
	_, s.callers[otherMaster] = s.startMaster()
	s.submitter, s.callers[ownersJob] = s.startWithToken(api.EnvToken, func(sub *api.Submission) { sub.SubmitsApplications = true })
	return s
}

func withPrivateMarker(sub *api.Submission) {
	sub.Launch.Commands.Command += " # " + private
	sub.Launch.Environment, sub.Launch.Files = keys("A="+private), keys("a="+private)
}

func (s *accessFixture) startMaster() (app string, master *testServer) {
	s.t.Helper()
	return s.startWithToken(api.EnvAttemptToken, asMaster)
}

// startWithToken starts a job of the owner's, and returns the holder of the token in one of its variables.
func (s *accessFixture) startWithToken(variable string, edit func(*api.Submission)) (app string, holder *testServer) {
	s.t.Helper()
	app = s.callers[owner].submit(forever, edit, inQueue(ownersQueue), withPrivateMarker)
	for _, ctr := range s.work("n1").Containers {
		if ctr.ID == containerOf(app, 1) {
			return app, s.withToken(ctr.Launch.Environment[variable])
		}
	}
	s.t.Fatalf("n1 was not given %s", app)
	return "", nil
}

func (s *testServer) yearlySchedule(command, queue string) map[string]api.Schedule {
	s.t.Helper()
	work := s.submission(command, inQueue(queue), withPrivateMarker)
	work.ID = ""
	return map[string]api.Schedule{"schedule": {Name: "report", Cron: "@yearly", Application: work}}
}

// reset makes what the paths name anew, and returns the body for a call.
func (s *accessFixture) reset(r accessRule) (body any) {
	s.t.Helper()
	s.put("/nodes/n1/state", `{"state":"RUNNING"}`).is(200)
	s.app, s.callers[ownMaster] = s.startMaster()
	s.container, s.token = containerOf(s.app, 1), s.asUser("spare").tokenID()
	s.do("DELETE", "/schedules/report", nil).is(200)
	s.callers[owner].put("/schedules/report", s.yearlySchedule("true", ownersQueue)).is(200)
	if r.body != nil {
		body = r.body(s)
	}
	s.log.newLines()
	return body
}

// runToTheEnd puts a finished application, which has a log, in the paths.
func (s *accessFixture) runToTheEnd() any {
	s.put("/nodes/n1/state", `{"state":"DECOMMISSIONING"}`).is(200)
	s.AddNode(rmtest.Node{Name: "real"})
	s.app = s.awaitEnd(s.callers[owner].submit("echo "+private, inQueue(ownersQueue)), api.EndSucceeded).ID
	s.container = containerOf(s.app, 1)
	return nil
}

// runOnARealNode puts a running application in the paths.
func (s *accessFixture) runOnARealNode() any {
	s.put("/nodes/n1/state", `{"state":"DECOMMISSIONING"}`).is(200)
	if s.do("GET", "/nodes/real", nil).status != http.StatusOK {
		s.AddNode(rmtest.Node{Name: "real"})
	}
	s.put("/nodes/real/state", `{"state":"RUNNING"}`).is(200)
	s.app = s.awaitRunning(s.callers[owner].submit(forever, inQueue(ownersQueue)))
	s.put("/nodes/real/state", `{"state":"DECOMMISSIONING"}`).is(200)
	s.container = containerOf(s.app, 1)
	return nil
}

func (s *accessFixture) giveEachUserACredential() any {
	for _, who := range users {
		s.callers[who].put("/hadoop-credentials/"+s.app, `{"credential":{}}`).is(200)
	}
	return nil
}

func (s *accessFixture) asMaster(action string, body any) any {
	s.callers[ownMaster].do("POST", attemptPath(s.app)+"/"+action, body).is(200)
	return nil
}

// firstHeartbeat registers the ApplicationMaster, and returns its first heartbeat.
func (s *accessFixture) firstHeartbeat() any {
	s.asMaster("register", nil)
	return api.Allocate{Sequence: 1, Asks: []api.Ask{{ID: 1, Total: 1, Size: api.Size{MemoryMB: 64, VCores: 1}}}}
}

func (s *accessFixture) call(pattern string, r accessRule, who callerKind, body any) reply {
	s.t.Helper()
	method, path, _ := strings.Cut(strings.NewReplacer(
		"{app}", s.app, "{attempt}", attemptOf(s.app, 1), "{container}", s.container, "{name}", api.Stdout, "{type}", "LIFETIME",
		"{node}", "n1", "{request}", "1", "{schedule}", "report", "{token}", s.token, "{command}", "OUTPUT_THREAD_DUMP",
		"{digest}", digestOf(largeFile), "{credential}", s.app,
	).Replace(pattern), " ")
	path += "?" + r.query
	if who == impostor {
		path += "&user.name=ana"
	}
	if sub, ok := body.(api.Submission); ok { // an id is kept for the user who got it
		if issued := s.callers[who].do("POST", "/apps/new-application", nil); issued.status == http.StatusOK {
			sub.ID = decode[string](issued, "application-id")
			body = sub
		}
	}
	answer := s.callers[who].do(method, path, body)
	answer.request = string(who) + ": " + answer.request
	return answer
}

// checkRefused expects 401 for a token that the route does not know, and otherwise 403.
func (s *accessFixture) checkRefused(r reply, rule accessRule, who callerKind) {
	s.t.Helper()
	want := http.StatusForbidden
	if slices.Contains(unauthenticated, who) || slices.Equal(rule.allowed, onlyOwnMaster) {
		want = http.StatusUnauthorized
	}
	if r.status != want || strings.Contains(r.body, private) {
		s.t.Errorf("%s: got %d %.300s, want %d", r.request, r.status, cmp.Or(r.body, "and no body"), want)
	}
}
