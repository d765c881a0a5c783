package httpapi_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

// snapshot is all that a request could change, without what the clock changes.
func (s *testServer) snapshot() []any {
	s.t.Helper()
	apps := decode[[]api.App](s.get("/apps"), "apps.app")
	for i := range apps {
		apps[i].ElapsedMs, apps[i].MemorySeconds, apps[i].VCoreSeconds, apps[i].Timeouts.Timeout[0].RemainingSeconds = 0, 0, 0, 0
	}
	nodes := decode[[]api.Node](s.get("/nodes"), "nodes.node")
	for i := range nodes {
		nodes[i].LastHealthUpdate = 0
	}
	return []any{apps, nodes, s.conf(), s.get("/metrics").at(""), s.get("/heartbeat/policy").body, s.get("/schedules").body}
}

// startWithChangeCheck starts a server with one application and the parent root.team, and
// returns the check that nothing has changed since, in memory or on disk.
func startWithChangeCheck(t *testing.T) (s *testServer, id string, check func()) {
	t.Helper()
	s = start(t, rmtest.Options{NoNode: true})
	s.configure(adding("root.team", "capacity=1w"), adding("root.team.a", "capacity=1w"))
	s.registerNode("n1", 1024)
	id = s.submit(forever, lifetime(3600))
	before := s.snapshot()
	return s, id, func() {
		t.Helper()
		equal(t, "the cluster", s.snapshot(), before)
		s.Restart()
		equal(t, "the cluster after a restart", s.snapshot(), before)
	}
}

func TestBadSubmissionIsRefusedByField(t *testing.T) {
	s, _, check := startWithChangeCheck(t)
	id := s.submission("").ID
	launch := func(more string) string { return `"am-container-spec":{"commands":{"command":"true"},` + more + `}` }
	entry := func(field, key string) string {
		return launch(fmt.Sprintf(`%q:{"entry":[{"key":%q,"value":"x"}]}`, field, key))
	}
	timeout := func(fields string) string { return `"timeouts":{"timeout":[{"type":"LIFETIME",` + fields + `}]}` }
	const invalid, unsupported = api.CodeInvalid, api.CodeUnsupported
	for _, c := range []struct {
		fields string // replace those of a good submission
		code   api.Code
		field  string
	}{
		{`"application-id":""`, invalid, "application-id"},
		{`"application-id":"job_1_1"`, invalid, "application-id"},
		{`"application-id":"application_0_0000"`, invalid, "application-id"},
		{`"application-id":"application_9999999999999_0001"`, invalid, "application-id"},
		{`"application-id":7`, invalid, "application-id"},
		{`"application-name":"` + strings.Repeat("n", 1025) + `"`, invalid, "application-name"},
		{`"lifetime":60`, invalid, "lifetime"},
		{`"queue":"missing"`, api.CodeUnknownQueue, "queue"},
		{`"queue":"root.team"`, api.CodeUnknownQueue, "queue"},
		{`"queue":"` + strings.Repeat("q", 1<<20) + `"`, invalid, "queue"},
		{`"priority":"high"`, invalid, "priority"},
		{`"priority":2147483648`, invalid, "priority"},
		{`"resource":{"memory":0}`, invalid, "resource.memory"},
		{`"resource":{"memory":1.5}`, invalid, "resource.memory"},
		{`"resource":{"memory":"1g"}`, invalid, "resource.memory"},
		{`"resource":{"memory":9223372036854775807}`, invalid, "resource.memory"},
		{`"resource":{"vCores":-1}`, invalid, "resource.vCores"},
		{`"instances":0`, invalid, "instances"},
		{`"instances":10001`, invalid, "instances"},
		{`"instances":2,"master":true`, invalid, "instances"},
		{`"max-app-attempts":-1`, invalid, "max-app-attempts"},
		{`"application-tags":{"tag":["a,b"]}`, invalid, "application-tags"},
		{`"application-tags":["a"]`, invalid, "application-tags"},
		{`"app-node-label-expression":"a&&b"`, invalid, "app-node-label-expression"},
		{`"locality":{"nodes":["a b"]}`, invalid, "locality.nodes"},
		{`"am-container-spec":{"commands":{"command":" "}}`, invalid, "am-container-spec.commands.command"},
		{`"am-container-spec":{"commands":{"command":"a\u0000"}}`, invalid, "am-container-spec.commands.command"},
		{`"am-container-spec":{"commands":"true"}`, invalid, "am-container-spec.commands"},
		{launch(`"environment":{"A":"b"}`), invalid, "am-container-spec.environment"},
		{entry("environment", "A=B"), invalid, "am-container-spec.environment"},
		{entry("files", "../up"), invalid, "am-container-spec.files"},
		{entry("files", "/absolute"), invalid, "am-container-spec.files"},
		{entry("files", strings.Repeat("a/", 1<<19)+"a"), invalid, "am-container-spec.files"},
		{timeout(`"totalSeconds":0`), invalid, "timeouts.timeout[0].totalSeconds"},
		{timeout(`"totalSeconds":-5`), invalid, "timeouts.timeout[0].totalSeconds"},
		{timeout(`"totalSeconds":1e300`), invalid, "timeouts.timeout[0].totalSeconds"},
		{timeout(`"expiryTime":"soon"`), invalid, "timeouts.timeout[0].expiryTime"},
		{timeout(`"expiryTime":"2001-01-01T00:00:00Z"`), invalid, "timeouts"},
		{timeout(`"seconds":5`), invalid, "seconds"},
		{entry("local-resources", "app.jar"), invalid, "am-container-spec.local-resources"},
		{`"unmanaged-AM":true`, unsupported, "unmanaged-AM"},
		{`"reservation-id":"reservation_1_1"`, unsupported, "reservation-id"},
	} {
		body := fmt.Sprintf(`{"application-id":%q,"resource":{"memory":64},"am-container-spec":{"commands":{"command":"true"}},%s}`,
			id, c.fields)
		if r := s.do("POST", "/apps", body).refused(400, c.code, c.field); len(r.body) > 8192 {
			t.Errorf("%s: the refusal has %d bytes", r.request, len(r.body))
		}
	}
	check()
}

func TestBodyThatIsNotAnObjectIsRefusedOnEveryRoute(t *testing.T) {
	s, id, check := startWithChangeCheck(t)
	for _, route := range []string{
		"POST /apps", "PUT /apps/ID/state", "PUT /apps/ID/queue", "PUT /apps/ID/priority", "PUT /apps/ID/timeout",
		"PUT /apps/ID/timeouts/LIFETIME",
		"PUT /scheduler-conf", "POST /scheduler-conf/validate", "PUT /heartbeat/policy", "PUT /apps/ID/grace", "PUT /schedules/nightly",
		"PUT /nodes/n1/state", "POST /nodes/n1/register", "POST /nodes/n1/heartbeat", "POST /nodes/n1/logs/request",
	} {
		method, path, _ := strings.Cut(strings.Replace(route, "ID", id, 1), " ")
		for _, body := range []string{
			"", " \n", "null", "[]", "7", `"text"`, "state=KILLED", `{"a":`, "{} {}", "{\"\xff\":1}", strings.Repeat("[", 20_000),
		} {
			s.do(method, path, body).refused(400, api.CodeInvalid, "body")
		}
	}
	s.do("POST", "/apps", strings.Repeat(" ", 16<<20+1)).refused(413, api.CodeBodyTooLarge, "body")
	check()
}

func TestBadRequestIsRefusedByField(t *testing.T) {
	s, id, check := startWithChangeCheck(t)
	const invalid, missing, noQueue = api.CodeInvalid, api.CodeNotFound, api.CodeUnknownQueue
	const unknown = "application_1_0001"
	app := "/apps/" + id
	for _, c := range []struct {
		request string // a method, a path and perhaps a body
		status  int
		code    api.Code
		field   string
	}{
		{"GET /unknown", 404, api.CodeNoRoute, ""},
		{"DELETE " + app, 405, api.CodeMethodNotAllowed, ""},
		{"GET /apps/nope", 400, invalid, "appid"},
		{"GET /apps/application_1_99999999999", 400, invalid, "appid"},
		{"GET " + app + "%2Fstate%2F", 400, invalid, "appid"},
		{"GET /apps/" + unknown, 404, missing, "appid"},
		{"GET /apps/" + unknown + "/state", 404, missing, "appid"},
		{"GET /apps/" + unknown + "/timeouts", 404, missing, "appid"},
		{"GET /apps/" + unknown + "/appattempts", 404, missing, "appid"},
		{"GET /apps/" + unknown + "/diagnosis", 404, missing, "appid"},
		{"GET /apps/" + unknown + "/wait-time", 404, missing, "appid"},
		{"GET /apps/" + unknown + "/submission", 404, missing, "appid"},
		{"GET /scheduler/app-activities/" + unknown, 404, missing, "appid"},
		{"PUT /apps/" + unknown + `/state {"state":"KILLED"}`, 404, missing, "appid"},
		{"PUT /apps/" + unknown + "/timeout " + expiring(api.Unlimited), 404, missing, "appid"},

		{"GET /apps?states=SLEEPING", 400, invalid, "states"},
		{"GET /apps?finalStatus=OK", 400, invalid, "finalStatus"},
		{"GET /apps?limit=0", 400, invalid, "limit"},
		{"GET /apps?limit=ten", 400, invalid, "limit"},
		{"GET /apps?startedTimeBegin=2&startedTimeEnd=1", 400, invalid, "startedTimeEnd"},
		{"GET /apps?user=%zz", 400, invalid, "query"},
		{"GET /appstatistics?states=SLEEPING", 400, invalid, "states"},
		{"PUT " + app + `/state?user.name=100% {"state":"KILLED"}`, 400, invalid, "query"},
		{"PUT " + app + `/state?user.name=a%0Ab {"state":"KILLED"}`, 400, invalid, "user.name"},

		{"PUT " + app + `/state {"state":"FINISHED"}`, 400, invalid, "state"},
		{"PUT " + app + `/state {}`, 400, invalid, "state"},
		{"PUT " + app + `/queue {}`, 400, invalid, "queue"},
		{"PUT " + app + `/queue {"queue":"missing"}`, 400, noQueue, "queue"},
		{"PUT " + app + `/queue {"queue":"team"}`, 400, noQueue, "queue"},
		{"PUT " + app + `/priority {}`, 400, invalid, "priority"},
		{"PUT " + app + `/priority {"priority":0.5}`, 400, invalid, "priority"},

		{"GET " + app + "/timeouts/FOREVER", 400, invalid, "type"},
		{"PUT " + app + "/timeouts/FOREVER " + expiring(api.Unlimited), 400, invalid, "type"},
		{"PUT " + app + "/timeouts/RUN_TIME " + expiring(api.Unlimited), 400, invalid, "timeout.type"},
		{"PUT " + app + `/grace {"graceSeconds":-1}`, 400, invalid, "graceSeconds"},
		{"PUT " + app + `/timeout {}`, 400, invalid, "timeout"},
		{"PUT " + app + `/timeout {"type":"LIFETIME","expiryTime":"UNLIMITED"}`, 400, invalid, "type"},
		{"PUT " + app + `/timeout {"timeout":{"type":"FOREVER","expiryTime":"UNLIMITED"}}`, 400, invalid, "timeout.type"},
		{"PUT " + app + `/timeout {"timeout":{"type":"LIFETIME"}}`, 400, invalid, "timeout.expiryTime"},
		{"PUT " + app + `/timeout {"timeout":{"type":"LIFETIME","expiryTime":5}}`, 400, invalid, "timeout.expiryTime"},
		{"PUT " + app + `/timeout {"timeout":{"type":"LIFETIME","totalSeconds":0}}`, 400, invalid, "timeout.totalSeconds"},
		{"PUT " + app + "/timeout " + expiring("2090-01-01T00:00:00"), 400, invalid, "timeout.expiryTime"},
		{"PUT " + app + "/timeout " + expiring("2090-02-30T00:00:00Z"), 400, invalid, "timeout.expiryTime"},
		{"PUT " + app + "/timeout " + expiring("1970-01-01T00:00:00Z"), 400, invalid, "timeout.expiryTime"},
		{"PUT " + app + "/timeout " + expiring("0001-01-01T00:00:00Z"), 400, invalid, "timeout.expiryTime"},

		{"GET " + app + "/appattempts/1/containers", 400, invalid, "appattemptid"},
		{"GET " + app + "/appattempts/" + attemptOf(unknown, 1) + "/containers", 400, invalid, "appattemptid"},
		{"GET " + app + "/appattempts/" + attemptOf(id, 2) + "/containers", 404, missing, "appattemptid"},
		{"GET " + attemptPath(id) + "/containers/" + containerOf(id, 2), 404, missing, "containerid"},
		{"GET /containers/nope/logs/stdout", 400, invalid, "containerid"},
		{"GET " + logPath(id, 1, "..%2Frecord"), 400, invalid, "name"},
		{"GET " + logPath(id, 1, "stdout?limit=0"), 400, invalid, "limit"},

		{"GET /scheduler/activities?queue-name=missing", 400, noQueue, "queue-name"},
		{"GET /scheduler/activities?applicationId=7", 400, invalid, "applicationId"},
		{"GET /scheduler/activities?groupBy=colour", 400, invalid, "groupBy"},
		{"GET /scheduler/bulk-activities?activitiesCount=0", 400, invalid, "activitiesCount"},
		{"GET /scheduler/app-activities/" + id + "?summarize=maybe", 400, invalid, "summarize"},
		{"GET /scheduler/wait-time?queue=missing", 400, noQueue, "queue"},
		{"GET //jmx?qry=" + strings.Repeat("*", 5000), 400, invalid, "qry"},

		{"GET /nodes?states=ASLEEP", 400, invalid, "states"},
		{"GET /nodes/n2", 404, missing, "nodeId"},
		{`PUT /nodes/n2/state {"state":"DECOMMISSIONING"}`, 404, missing, "nodeId"},
		{`PUT /nodes/n1/state {"state":"LOST"}`, 400, invalid, "state"},
		{`POST /nodes/a%20b/register {"identity":"x","resource":{"memory":1,"vCores":1}}`, 400, invalid, "nodeId"},
		{`POST /nodes/n2/register {"identity":"x"}`, 400, invalid, "resource.memory"},
		{`POST /nodes/n1/register {"identity":"x","resource":{"memory":1,"vCores":1}}`, 409, api.CodeConflict, "identity"},
		{`PUT /heartbeat/policy {"policy":{"maxScale":0.5}}`, 400, invalid, "maxScale"},
		{`PUT /heartbeat/policy {"policy":{"ratio":1}}`, 400, invalid, "ratio"},
	} {
		parts := append(strings.SplitN(c.request, " ", 3), "")
		s.do(parts[0], parts[1], parts[2]).refused(c.status, c.code, c.field)
	}
	equal(t, "Allow", s.do("POST", app+"/state", nil).header.Get("Allow"), "GET, PUT")
	check()
}

func TestRefusedConfChangesNothing(t *testing.T) {
	s, _, check := startWithChangeCheck(t)
	const invalid, own = api.CodeInvalid, api.ConfPrefix + "root.default."
	partlyGood := updating("root.default", "capacity=lots")
	partlyGood.Add = adding("root.fine", "capacity=1w").Add
	xml := func(inner string) string {
		return "<sched-conf><update-queue><queue-name>root.default</queue-name>" + inner + "</update-queue></sched-conf>"
	}
	for _, c := range []struct {
		body  any
		code  api.Code
		field string
		word  string
	}{
		{partlyGood, invalid, own + "capacity", "lots"},
		{updating("root.default", "capcity=5"), invalid, own + "capcity", "nearest is " + own + "capacity"},
		{
			updating("root", "acl_application_max_priority=[user=ann max_priority=2]"), api.CodeUnsupported,
			api.ConfPrefix + "root.acl_application_max_priority", "priorities",
		},
		{updating("root.ghost", "capacity=5"), api.CodeUnknownQueue, "update-queue", "root.ghost"},
		{adding("root.default"), invalid, "add-queue", "already exists"},
		{adding("root.a b"), invalid, "add-queue", "cannot name a queue"},
		{api.ConfUpdate{Remove: []string{"root.team"}}, api.CodeQueueInUse, "remove-queue", "STOPPED"},
		{`{"add-queues":[]}`, invalid, "add-queues", "spelling"},
		{`{"add-queue":[{"queue-name":"root.x","parms":{}}]}`, invalid, "parms", "spelling"},
		{`{"add-queue":[{"queue-name":"root.x","params":{"capacity":"5"}}]}`, invalid, "add-queue.params", `"entry"`},
		{xml("<params><entry><key>capacity</key><valu>5</valu></entry></params>"), invalid, "valu", "<value>"},
		{xml("<params>capacity=5</params>"), invalid, "params", "<entry>"},
		{xml("<params>"), invalid, "body", "not XML"},
		{xml("") + xml(""), invalid, "sched-conf", "second document"},
		{"<configuration/>", invalid, "configuration", "<sched-conf>"},
		{"<!-- nothing -->", invalid, "body", "<sched-conf>"},
	} {
		s.do("POST", "/scheduler-conf/validate", c.body).refused(400, c.code, c.field, c.word)
		s.put("/scheduler-conf", c.body).refused(400, c.code, c.field, c.word)
	}
	check()
}
