//go:build all

package conformance

import (
	"fmt"
	"net/http"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/rig"
)

// script is the requests that every server gets. A section builds on those before it.
var script = []func(*session){
	idleCluster, changeQueues, badQueueChanges, submissions, reports, lists, activities, badSubmissions,
	scheduling, timeouts, changes, badRequests, nodeChanges, endings, routesLeftOut,
}

const ended = "FINISHED FAILED KILLED"

func idleCluster(s *session) {
	s.ask("GET the base path", "GET ", "", "200 clusterInfo: state=STARTED")
	s.get("/info", "200 clusterInfo: state=STARTED haState=ACTIVE")
	s.until("GET /metrics", "clusterMetrics.allocatedMB", "0")
	s.get("/metrics", "200 clusterMetrics: totalMB=8192 availableMB=8192 totalVirtualCores=32 activeNodes=1 totalNodes=1 "+
		"appsRunning=0")
	s.get("/nodes/${NODE}", "200 node: id=${NODE} state=RUNNING rack=/default-rack availMemoryMB=8192 numContainers=0")
	s.get("/nodes?states=LOST", "200 nodes.node.#=0")
	s.get("/apps?states=RUNNING", "200 apps.app.#=0")
	s.ask("The idle scheduler", "GET /scheduler", "",
		"200 scheduler.schedulerInfo: type=capacityScheduler queueName=root capacity=100 usedCapacity=0 queues.queue.#=2")
}

// queueChange is the JSON of one queue in a change of the configuration.
func queueChange(path string, pairs ...string) string {
	entries := ""
	for i := 0; i < len(pairs); i += 2 {
		entries += fmt.Sprintf(`,{"key":%q,"value":%q}`, pairs[i], pairs[i+1])
	}
	return fmt.Sprintf(`{"queue-name":%q,"params":{"entry":[%s]}}`, path, entries[1:])
}

func updateQueue(path string, pairs ...string) string {
	return `{"update-queue":[` + queueChange(path, pairs...) + `]}`
}

func changeQueues(s *session) {
	add := `{"add-queue":[` + queueChange("root.small", "capacity", "12.5", "maximum-capacity", "12.5",
		"maximum-application-lifetime", "3600") +
		`,` + queueChange("root.closed", "capacity", "6.25", "state", "STOPPED") +
		`,` + queueChange("root.full", "capacity", "6.25", "maximum-applications", "0") +
		`,` + queueChange("root.spare", "capacity", "0", "maximum-capacity", "12.5") +
		`],"update-queue":[` + queueChange("root.other", "capacity", "25") + `]}`
	s.ask("Validate new queues", "POST /scheduler-conf/validate", add, "200")
	s.ask("Queues after a validation", "GET /scheduler", "", "200 scheduler.schedulerInfo.queues.queue.#=2")
	s.ask("Add queues in JSON", "PUT /scheduler-conf", add, "200")
	s.t.Cleanup(func() { removeQueues(s) })
	s.ask("Change a queue in XML", "PUT /scheduler-conf", `<sched-conf><update-queue><queue-name>root.small</queue-name><params>
		<entry><key>user-limit-factor</key><value>2</value></entry></params></update-queue></sched-conf>`, "200 non-JSON")
	s.get("/scheduler-conf", "200")
	s.get("/scheduler-conf/version", "200")
	s.ask("A changed queue", "GET /scheduler", "", "200 scheduler.schedulerInfo.queues.queue: #=6 closed.state=STOPPED "+
		"small.absoluteCapacity=12.5 small.maxCapacity=12.5 small.userLimitFactor=2 small.maxApplicationLifetime=3600 "+
		"small.maxEffectiveCapacity.memory=1024")
}

func removeQueues(s *session) {
	s.killAll()
	for _, path := range []string{"root.small", "root.full", "root.spare"} {
		s.send("PUT /scheduler-conf", updateQueue(path, "state", "STOPPED"))
	}
	rig.Eventually(s.t, "the script's queues are removed", func() bool {
		return s.send("PUT /scheduler-conf",
			`{"remove-queue":["root.small","root.closed","root.full","root.spare"],"update-queue":[`+
				queueChange("root.other", "capacity", "50")+`]}`).status == http.StatusOK
	})
}

func badQueueChanges(s *session) {
	const put = "PUT /scheduler-conf"
	s.ask("Add a queue that exists", put, `{"add-queue":[`+queueChange("root.small", "capacity", "0")+`]}`, "400")
	s.ask("Remove an unknown queue", put, `{"remove-queue":["root.none"]}`, "400")
	s.ask("Remove a queue that is not stopped", put,
		`{"remove-queue":["root.small"],"update-queue":[`+queueChange("root.other", "capacity", "37.5")+`]}`, "400")
	s.ask("Validate a capacity that is no number", "POST /scheduler-conf/validate",
		updateQueue("root.small", "capacity", "much"), "400")
	s.ask("Validate percentages that do not total 100", "POST /scheduler-conf/validate",
		updateQueue("root.other", "capacity", "5"), "200")
	s.ask("Validate a misspelled key", "POST /scheduler-conf/validate", updateQueue("root.small", "user-limit-facter", "3"), "400")
	s.ask("Validate a key for what rmserver lacks", "POST /scheduler-conf/validate",
		`{"global-updates":{"entry":[{"key":"yarn.scheduler.capacity.global-queue-max-application","value":"100"}]}}`, "400")

	req := s.request(put, updateQueue("root.small", "user-limit-factor", "2"))
	req.Header.Set("If-Match", `"987654"`)
	s.record("Change queues with a stale If-Match", s.roundTrip(req), "412")
}

// submissions leaves one application RUNNING, and one WAITING for more than its queue may hold.
func submissions(s *session) {
	s.record("POST /apps/new-application", s.reserve("RUNNING"), "200 maximum-resource-capability: memory=8192 vCores=4")
	running := job{command: "${JOB}", memoryMB: 1024, more: `"priority":3,"application-tags":{"tag":["Nightly"]},`}
	s.ask("Submit", "POST /apps", running.body("RUNNING"), "202")
	s.awaitState("RUNNING", "RUNNING")
	s.ask("Submit again", "POST /apps", running.body("RUNNING"), "202")
	s.ask("Submit another body under a used id", "POST /apps", job{}.body("RUNNING"), "409")

	s.start("WAITING", unplaceable, "ACCEPTED")
	s.until("GET /metrics", "clusterMetrics.containersPending", "1")
}

// unplaceable is a job that its queue can never hold.
var unplaceable = job{queue: "small", memoryMB: 2048}

func badSubmissions(s *session) {
	s.submit("Submit to an unknown queue", job{queue: "none"}, "400")
	s.submit("Submit to a parent queue", job{queue: "root"}, "400")
	s.submit("Submit to a stopped queue", job{queue: "closed"}, "409")
	s.submit("Submit to a full queue", job{queue: "full"}, "409")
	s.submit("Submit to a queue without a guarantee", job{queue: "spare", memoryMB: 2048}, "202")
	s.submit("Submit more than the largest container", job{memoryMB: 16384}, "400")
	s.ask("Submit without an id", "POST /apps", `{"application-name":"nameless"}`, "400")

	with := func(what, more, launch string) {
		j := unplaceable
		j.more, j.launch = more, launch
		s.submit("Submit with "+what, j, "400")
	}
	with("an unknown field", `"prioritty":1,`, "")
	with("unmanaged-AM", `"unmanaged-AM":true,`, "")
	with("keep-containers-across-application-attempts", `"keep-containers-across-application-attempts":true,`, "")
	with("attempt-failures-validity-interval", `"attempt-failures-validity-interval":60000,`, "")
	with("service-data", "", `"service-data":{"entry":[{"key":"shuffle","value":"AA=="}]},`)
	with("credentials", "", `"credentials":{"secrets":{"entry":[{"key":"name","value":"AA=="}]}},`)
	with("application-acls", "", `"application-acls":{"entry":[{"key":"VIEW_APP","value":"bob"}]},`)
	with("a local resource on HDFS", "", `"local-resources":{"entry":[{"key":"job.jar","value":`+
		`{"resource":"hdfs:///job.jar","type":"FILE","visibility":"APPLICATION","size":1,"timestamp":1}}]},`)
}

// scheduling shows where the schedulers differ. Where they must agree, see [scenarios].
func scheduling(s *session) {
	const queues = "200 scheduler.schedulerInfo.queues.queue: "
	s.ask("The default user-limit-factor", "GET /scheduler", "", queues+"default.userLimitFactor=-1")
	s.ask("The AM share of an AM that is not placed", "GET /scheduler", "", queues+"small.usedAMResource.memory=0")

	// The emptier queue has had its turn by the time that the other's job is launched.
	s.start("BEHIND", job{queue: "small"}, "ACCEPTED RUNNING")
	s.start("WITNESS", job{}, "ACCEPTED RUNNING")
	s.awaitLaunch("WITNESS")
	s.ask("A job behind one that its queue can never hold", "GET /apps/${BEHIND}", "", "200 app.runningContainers=1")
	s.kill("BEHIND")
	s.kill("WITNESS")

	s.start("LARGE", job{queue: "other", memoryMB: 8192}, "ACCEPTED")
	s.until("GET /scheduler/app-activities/${LARGE}", "appActivities.allocations.0.queueName", "other")
	s.ask("A job for which no node has free resources", "GET /metrics", "", "200 clusterMetrics.containersReserved=1")
	s.kill("LARGE")
	s.until("GET /metrics", "clusterMetrics.availableMB", "7168")
}

func reports(s *session) {
	s.get("/apps/${RUNNING}",
		"200 app: id=${RUNNING} user=ann name=running state=RUNNING finalStatus=UNDEFINED applicationType=YARN "+
			"applicationTags=nightly priority=3 allocatedMB=1024 allocatedVCores=1 runningContainers=1 finishedTime=0 "+
			"clusterUsagePercentage=12.5 queueUsagePercentage=25")
	s.get("/apps/${WAITING}",
		"200 app: state=ACCEPTED allocatedMB=0 runningContainers=0 launchTime=0 resourceRequests.0.capability.memory=2048")
	s.get("/apps/${RUNNING}/state", "200 state=RUNNING")
	s.get("/apps/${RUNNING}/priority", "200 priority=3")
	s.ask("The queue of an application that named a leaf", "GET /apps/${WAITING}/queue", "", "200 queue=root.small")
	s.ask("The priority of an application that gave none", "GET /apps/${WAITING}/priority", "", "200 priority=0")

	attempts := s.get("/apps/${RUNNING}/appattempts", "200 appAttempts.appAttempt: #=1 0.id=1 0.nodeId=${NODE}")
	s.names["ATTEMPT"] = attempts.at("appAttempts.appAttempt.0.appAttemptId")
	s.names["CONTAINER"] = attempts.at("appAttempts.appAttempt.0.containerId")
	s.get("/apps/${WAITING}/appattempts", "200 appAttempts.appAttempt: #=1 0.id=1")
	const attempt = "/apps/${RUNNING}/appattempts/${ATTEMPT}"
	s.ask("Read one attempt", "GET "+attempt, "", "200 appAttemptId=${ATTEMPT} appAttemptState=RUNNING amContainerId=${CONTAINER}")
	s.get(attempt+"/containers", "200 container: #=1 0.containerId=${CONTAINER} 0.containerState=RUNNING 0.allocatedMB=1024")
	s.ask("Read one container", "GET "+attempt+"/containers/${CONTAINER}", "", "200 container.containerState=RUNNING")

	s.ask("Metrics under load", "GET /metrics", "",
		"200 clusterMetrics: appsRunning=1 appsPending=1 allocatedMB=1024 containersAllocated=1 pendingMB=2048")
	s.get("/nodes", "200 nodes.node: #=1 0.usedMemoryMB=1024 0.availableVirtualCores=31 0.numContainers=1")
	s.ask("The scheduler under load", "GET /scheduler", "",
		"200 scheduler.schedulerInfo: usedCapacity=12.5 scheduler.schedulerInfo.queues.queue: "+
			"default.usedCapacity=25 default.numApplications=1 default.numContainers=1 default.users.user.0.username=ann "+
			"small.pendingContainers=1")
	s.ask("The measured load of a node", "GET /nodes/${NODE}", "", "200 node.resourceUtilization: nodePhysicalMemoryMB=0")
	const bean = "GET //jmx?qry=Hadoop:service=ResourceManager,name=QueueMetrics,q0=root"
	rig.Eventually(s.t, "Hadoop's cache of beans is refreshed", func() bool {
		r := s.send(bean, "")
		return r.at("beans.0.AppsRunning") == "1" && r.at("beans.0.PendingContainers") == "1" &&
			r.at("beans.0.AllocatedMB") == "1024"
	})
	s.ask("The counters of a queue's bean", bean, "",
		"200 beans.0: AllocatedMB=1024 AppsRunning=1 PendingContainers=1 AggregateContainersAllocated=absent")
}

func lists(s *session) {
	const live = "/apps?states=accepted,RUNNING"
	s.get(live, "200 apps.app.#=2")
	for _, filter := range []string{"state=RUNNING", "states=RUNNING&finalStatus=UNDEFINED",
		"states=RUNNING&user=ann&applicationTypes=yarn"} {
		s.get("/apps?"+filter, "200 apps.app: #=1 0.id=${RUNNING}")
	}
	for _, filter := range []string{"name=running", "applicationTags=NIGHTLY,weekly"} {
		s.get(live+"&"+filter, "200 apps.app: #=1 0.id=${RUNNING}")
	}
	for _, filter := range []string{"user=bob", "applicationTypes=SPARK", "startedTimeEnd=1000", "finishedTimeBegin=1000"} {
		s.get(live+"&"+filter, "200 apps.app.#=0")
	}
	s.get(live+"&queue=small", "200 apps.app: #=1 0.id=${WAITING}")
	s.get(live+"&limit=1", "200 apps.app.#=1")
	s.exchanges[len(s.exchanges)-1].json = nil // Hadoop returns either of the two, and their fields differ
	s.ask("List live applications by finishedTimeEnd", "GET "+live+"&finishedTimeEnd=1000", "", "200 apps.app.#=0")
	s.get("/apps?states=ACCEPTED&deSelects=resourceRequests,timeouts,amNodeLabelExpression,resourceInfo",
		"200 apps.app.0: id=${WAITING} resourceRequests=absent timeouts=absent amNodeLabelExpression=absent resourceInfo=absent")
	s.get("/appstatistics?states=running&applicationTypes=yarn",
		"200 appStatInfo.statItem: #=1 0.state=RUNNING 0.type=yarn 0.count=1")
	s.get("/appstatistics", "200 appStatInfo.statItem: #=8 ACCEPTED.count=1 ACCEPTED.type=*")
	s.ask("Statistics of two types", "GET /appstatistics?applicationTypes=yarn,spark", "", "200")
}

func activities(s *session) {
	const ofNode, ofApp = "/scheduler/activities?nodeId=${NODE}", "/scheduler/app-activities/${WAITING}"
	s.ask("The first read of an application's activities", "GET "+ofApp+"?actions=get", "",
		"200 appActivities.allocations.0: queueName=small")
	s.record("Activities of a node", s.until("GET "+ofNode, "activities.allocations.0.root.name", "root"),
		"200 activities: nodeId=${NODE} allocations.0.finalAllocationState=SKIPPED")
	s.record("Activities of an application", s.until("GET "+ofApp, "appActivities.allocations.0.queueName", "small"),
		"200 appActivities.applicationId=${WAITING}")
	s.ask("Activities in bulk", "GET /scheduler/bulk-activities?activitiesCount=1", "",
		"200 bulkActivities.activities.0.nodeId=${NODE}")
	s.ask("Activities with a bad groupBy", "GET /scheduler/activities?groupBy=colour", "", "400")
	s.ask("Activities of an unknown application", "GET /scheduler/app-activities/application_1_0001", "", "404")
}

// expiry is the body that sets a lifetime.
func expiry(at string) string { return `{"timeout":{"type":"LIFETIME","expiryTime":"` + at + `"}}` }

func timeouts(s *session) {
	const put, hadoopsForm = "PUT /apps/${RUNNING}/timeout", "2006-01-02T15:04:05.000-0700"
	s.get("/apps/${RUNNING}/timeouts",
		"200 timeouts.timeout: #=1 0.type=LIFETIME 0.expiryTime=UNLIMITED 0.remainingTimeInSeconds=-1")
	s.names["TOMORROW"] = time.Now().UTC().Add(24 * time.Hour).Format(hadoopsForm)
	s.ask("Set a deadline", put, expiry("${TOMORROW}"), "200 timeout: type=LIFETIME expiryTime=${TOMORROW}")
	s.get("/apps/${RUNNING}/timeouts/lifetime", "200 timeout.expiryTime=${TOMORROW}")
	s.ask("Set a deadline in RFC 3339", put, expiry(time.Now().Add(time.Hour).UTC().Format(time.RFC3339)), "200")
	s.ask("Set a deadline of UNLIMITED", put, expiry(api.Unlimited), "200")
	s.ask("Set a deadline that is no time", put, expiry("soon"), "400")
	s.ask("Set a deadline before the submission", put, expiry("2001-01-01T00:00:00.000+0000"), "400")
	s.ask("Set a deadline beyond the queue's maximum", "PUT /apps/${WAITING}/timeout", expiry("${TOMORROW}"), "400")
	s.ask("Set a timeout of an unknown type", put, `{"timeout":{"type":"NAP","expiryTime":"${TOMORROW}"}}`, "400")
	s.get("/apps/${RUNNING}/timeouts/NAP", "400")

	s.start("LATE", unplaceable, "ACCEPTED")
	report, _ := s.send("GET /apps/${LATE}", "").json.(map[string]any)["app"].(map[string]any)
	submitted, _ := report["startedTime"].(float64)
	passed := time.UnixMilli(int64(submitted) + 1)
	rig.Eventually(s.t, "the deadline has passed", func() bool { return time.Since(passed) > time.Millisecond })
	s.ask("Set a deadline that has passed since the submission", "PUT /apps/${LATE}/timeout",
		expiry(passed.UTC().Format(hadoopsForm)), "200")
	// A deadline must still be in the future when it arrives, however slow the machine is.
	ahead := 100 * time.Millisecond
	rig.Eventually(s.t, "a deadline is accepted", func() bool {
		ahead = min(2*ahead, waitTimeout)
		return s.send("PUT /apps/${LATE}/timeout", expiry(time.Now().Add(ahead).Format(hadoopsForm))).status == http.StatusOK
	})
	s.awaitState("LATE", ended)
	s.ask("An application past its deadline", "GET /apps/${LATE}", "",
		"200 app: state=KILLED finalStatus=KILLED timeouts.timeout.0.remainingTimeInSeconds=0")
}

func changes(s *session) {
	const app = "/apps/${RUNNING}"
	s.ask("Set a priority", "PUT "+app+"/priority", `{"priority":7}`, "200 priority=7")
	s.ask("Set a priority above the cluster's maximum", "PUT "+app+"/priority", `{"priority":99}`, "200 priority=10")
	s.ask("Move", "PUT "+app+"/queue", `{"queue":"root.other"}`, "200 queue=root.other")
	s.ask("A moved application", "GET "+app, "", "200 app: state=RUNNING priority=10 queueUsagePercentage=50")
	s.ask("Move to an unknown queue", "PUT "+app+"/queue", `{"queue":"none"}`, "400")
	s.ask("Move to a stopped queue", "PUT "+app+"/queue", `{"queue":"root.closed"}`, "409")
	s.ask("Ask for a state other than KILLED", "PUT "+app+"/state", `{"state":"FAILED"}`, "400")
	s.ask("Send an unknown signal", "POST /containers/${CONTAINER}/signal/WAVE", "", "400")
	s.ask("Signal an unknown container", "POST /containers/container_1_0001_01_000001/signal/OUTPUT_THREAD_DUMP", "", "404")
}

func badRequests(s *session) {
	const unknown = "/apps/application_1_0001"
	for _, path := range []string{"", "/state", "/queue", "/priority", "/timeouts", "/appattempts"} {
		s.get(unknown+path, "404")
	}
	s.ask("Kill an unknown application", "PUT "+unknown+"/state", `{"state":"KILLED"}`, "404")
	s.ask("Set the deadline of an unknown application", "PUT "+unknown+"/timeout", expiry("${TOMORROW}"), "404")
	for _, path := range []string{
		"/apps/nonsense", "/apps?states=ASLEEP", "/apps?finalStatus=FINE", "/apps?limit=0", "/apps?limit=many",
		"/apps?deSelects=colour",
		"/apps?startedTimeBegin=2000&startedTimeEnd=1000", "/nodes?states=ASLEEP", "/apps/${RUNNING}/appattempts/nonsense",
	} {
		s.get(path, "400")
	}
	s.get("/nodes/none:1", "404")
	s.ask("Send a body that is not JSON", "PUT /apps/${RUNNING}/state", `{"state":`, "400")
	s.ask("Use the wrong method", "DELETE /apps/${RUNNING}", "", "405")
	s.ask("Use an unknown route", "GET /nonsense", "", "404 RemoteException.code=NO_ROUTE")
}

func nodeChanges(s *session) {
	resize := func(memoryMB int) string {
		return fmt.Sprintf(`{"resource":{"memory":%d,"vCores":32},"overCommitTimeout":-1}`, memoryMB)
	}
	s.ask("Resize a node", "POST /nodes/${NODE}/resource", resize(4096), "200")
	s.until("GET /metrics", "clusterMetrics.totalMB", "4096")
	s.ask("A resized node", "GET /nodes/${NODE}", "", "200 node: totalResource.memory=4096 availMemoryMB=3072")
	s.submit("Submit more than any node has", job{memoryMB: 6144}, "202")
	s.send("POST /nodes/${NODE}/resource", resize(8192))
	s.until("GET /metrics", "clusterMetrics.totalMB", "8192")
	s.ask("Resize an unknown node", "POST /nodes/none:1/resource", resize(4096), "404")
}

func endings(s *session) {
	s.finishJobs()
	s.awaitState("RUNNING", ended)
	s.until("GET /apps/${RUNNING}", "app.allocatedMB", "-1") // Hadoop reports the end before its scheduler releases the attempt
	s.ask("An application that has succeeded", "GET /apps/${RUNNING}", "",
		"200 app: state=FINISHED finalStatus=SUCCEEDED progress=100 trackingUI=History allocatedMB=-1 runningContainers=-1")
	s.ask("Kill an application that has ended", "PUT /apps/${RUNNING}/state", `{"state":"KILLED"}`, "200 state=FINISHED")
	s.ask("Set a deadline after the end", "PUT /apps/${RUNNING}/timeout", expiry("${TOMORROW}"), "200")
	s.ask("Set a priority after the end", "PUT /apps/${RUNNING}/priority", `{"priority":1}`, "200 priority=10")
	s.ask("Move after the end", "PUT /apps/${RUNNING}/queue", `{"queue":"root.default"}`, "200")
	s.until("GET /metrics", "clusterMetrics.allocatedMB", "0")
	s.ask("Containers after the end", "GET /apps/${RUNNING}/appattempts/${ATTEMPT}/containers", "", "200 container.#=1")

	s.record("Kill", s.kill("WAITING"), "200 state=KILLED")
	s.ask("An application that was killed", "GET /apps/${WAITING}", "", "200 app: state=KILLED finalStatus=KILLED")

	for code, outcome := range []string{"state=FINISHED finalStatus=SUCCEEDED", "state=FINISHED finalStatus=FAILED"} {
		s.start("PLAIN", job{command: fmt.Sprintf("sh -c 'exit %d'", code)}, ended)
		s.ask(fmt.Sprint("A plain command that exits with ", code), "GET /apps/${PLAIN}", "", "200 app: "+outcome)
	}

	// The file shows that the shell has started.
	s.names["MARK"] = s.jobsDone + ".started"
	s.start("SIGNALLED", job{command: "touch ${MARK}; sleep 600"}, "ACCEPTED RUNNING")
	rig.Eventually(s.t, "the process has started", func() bool { return fileExists(s.names["MARK"]) })
	s.names["CONTAINER"] = s.send("GET /apps/${SIGNALLED}/appattempts", "").at("appAttempts.appAttempt.0.containerId")
	s.awaitLaunch("SIGNALLED")
	s.ask("Signal a container", "POST /containers/${CONTAINER}/signal/FORCEFUL_SHUTDOWN", "", "200")
	s.awaitState("SIGNALLED", ended)
	s.ask("An application whose container was signalled", "GET /apps/${SIGNALLED}", "", "200 app.finalStatus=FAILED")
}

func routesLeftOut(s *session) {
	for _, path := range []string{"/userinfo", "/get-node-labels", "/get-node-to-labels", "/label-mappings",
		"/queues/default/access?user=ann"} {
		s.get(path, "404 RemoteException.code=NO_ROUTE")
	}
	for _, request := range []string{"POST /reservation/new-reservation", "POST /delegation-token"} {
		s.ask(request, request, `{"renewer":"ann"}`, "404 RemoteException.code=NO_ROUTE")
	}
	req := s.request("GET /info", "")
	req.Header.Set("Accept", "application/xml")
	s.record("Ask for XML", s.roundTrip(req), "200")
}
