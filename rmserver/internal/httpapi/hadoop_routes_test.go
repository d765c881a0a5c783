package httpapi_test

import (
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

func TestOneAttemptIsReadByItsID(t *testing.T) {
	s, holder, blocked := startWithCappedQueue(t)
	s.get(attemptPath(holder)).has("appAttemptId", attemptOf(holder, 1), "amContainerId", containerOf(holder, 1), "host", "n1")
	s.get(attemptPath(blocked)).has("appAttemptState", "SCHEDULED", "amContainerId", nil)
	s.do("GET", "/apps/"+holder+"/appattempts/"+attemptOf(holder, 2), nil).
		refused(404, api.CodeNotFound, "appattemptid", "its last is 1")
}

func TestDeSelectsLeavesFieldsOut(t *testing.T) {
	s, _, blocked := startWithCappedQueue(t)
	s.get("/apps/"+blocked+"?deSelects=ResourceRequests,timeouts").
		has("app.resourceRequests", nil, "app.timeouts", nil, "app.user", "bob")
	s.get("/apps?deSelects=resourceInfo").has("apps.app.0.resourceInfo", nil, "apps.app.0.resourceRequests.0.numContainers", 1)
	s.do("GET", "/apps?deSelects=user", nil).refused(400, api.CodeInvalid, "deSelects", "resourceRequests")
}

func TestResizingANodeChangesWhatItTakes(t *testing.T) {
	s := start(t, rmtest.Options{NoNode: true})
	s.registerNode("n1", 1024)
	app := s.submit(forever, memory(1024), instances(2))
	const path = "/nodes/n1/resource"
	s.do("POST", path, `{"resource":{"memory":2048,"vCores":2}}`).is(200).has("resourceInfo.memory", 2048)
	equal(t, "containers on the larger node", s.app(app).RunningContainers, 2)

	s.do("POST", path, `{"resource":{"memory":512,"vCores":2},"overCommitTimeout":0}`).
		refused(400, api.CodeUnsupported, "overCommitTimeout", "2048 MB", "-1")
	s.do("POST", path, `{"resource":{"memory":0,"vCores":2}}`).refused(400, api.CodeInvalid, "resource.memory")
	s.do("POST", "/nodes/n9/resource", `{"resource":{"memory":512,"vCores":2}}`).refused(404, api.CodeNotFound, "nodeId")
	s.do("POST", path, `{"resource":{"memory":512,"vCores":2},"overCommitTimeout":-1}`).is(200)
	s.Restart()
	s.get("/nodes/n1").has("node.totalResource.memory", 512, "node.numContainers", 2, "node.availMemoryMB", 0)
	s.registerNode("n1", 1024)
	s.get("/nodes/n1").has("node.totalResource.memory", 1024)
}

func TestAChangeInJSONIsAnsweredInJSON(t *testing.T) {
	s := start(t, rmtest.Options{NoNode: true})
	s.do("PUT", "/scheduler-conf", adding("root.etl", "capacity=1w"), "Content-Type", "application/json").
		is(200).has("", "Configuration change successfully applied.")
}

func TestUnservedHadoopRouteSaysWhatToUse(t *testing.T) {
	s := start(t, rmtest.Options{NoNode: true})
	for path, remedy := range map[string]string{
		"/reservation/list":      "capacity",
		"/delegation-token":      "rmserver token create",
		"/get-node-labels":       "/nodes",
		"/add-node-labels":       "--label",
		"/userinfo":              "/whoami",
		"/queues/default/access": "queueAcls",
		"/nonsense":              "REST API",
		"//ws/v2":                api.BasePath,
	} {
		s.do("GET", path, nil).refused(404, api.CodeNoRoute, "", remedy)
	}
}
