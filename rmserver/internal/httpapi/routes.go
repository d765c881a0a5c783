package httpapi

import (
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/flowcontrol"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/service"
)

type route struct {
	pattern string // a method, and a path under [api.BasePath] unless it starts with //
	// access is what the handler's operation requires, on the {app}, {container}, {node}
	// or {attempt} in the path. See [server.admit].
	access service.Access
	cost   flowcontrol.Cost
	handle handler
}

func (s *server) routes() []route {
	const app, attempt, node = " /apps/{app}", " /apps/{app}/appattempts/{attempt}", " /nodes/{node}"
	const quick, costly, bulky, waits = flowcontrol.Quick, flowcontrol.Costly, flowcontrol.Bulky, flowcontrol.Waits
	return []route{
		{"GET ", service.UsersAndAgents, quick, s.getInfo},
		{"GET /info", service.UsersAndAgents, quick, s.getInfo},
		{"GET /auth", service.Anyone, quick, s.getAuthMode},
		{"GET /whoami", service.UsersAndAgents, quick, s.whoami},
		{"GET /metrics", service.Users, quick, s.getClusterMetrics},
		{"GET /metrics/trend", service.Users, costly, s.getTrend},
		{"GET //metrics", service.Users, costly, s.getPrometheusMetrics},
		{"GET //jmx", service.Users, costly, s.getJMX},
		{"GET //isActive", service.Anyone, quick, s.isActive},
		{"GET /backup", service.Admins, flowcontrol.Backup, s.getBackup},

		{"GET /apps", service.Users, costly, s.listApps},
		{"GET /appstatistics", service.Users, costly, s.getAppStatistics},
		{"POST /apps", service.Users, quick, s.submit},
		{"POST /apps/new-application", service.Users, quick, s.newApplication},
		{"GET" + app, service.Users, quick, s.getApp},
		{"GET" + app + "/submission", service.Owners, bulky, s.getSubmission},
		{"GET" + app + "/state", service.Users, quick, s.getAppState},
		{"PUT" + app + "/state", service.Owners, quick, s.putAppState},
		{"GET" + app + "/queue", service.Users, quick, s.getAppQueue},
		{"PUT" + app + "/queue", service.Owners, quick, s.putAppQueue},
		{"GET" + app + "/priority", service.Users, quick, s.getPriority},
		{"PUT" + app + "/priority", service.Owners, quick, s.putPriority},
		{"PUT" + app + "/grace", service.Owners, quick, s.putGrace},
		{"PUT" + app + "/managed", service.Owners, quick, s.putManaged},
		{"GET" + app + "/diagnosis", service.Users, costly, s.getDiagnosis},
		{"GET" + app + "/wait-time", service.Users, quick, s.getAppWait},
		{"GET" + app + "/appattempts", service.Users, costly, s.listAttempts},
		{"GET" + attempt, service.Users, quick, s.getAttempt},
		{"GET" + attempt + "/containers", service.Users, costly, s.listContainers},
		{"GET" + attempt + "/containers/{container}", service.Users, quick, s.getContainer},
		{"GET /containers/{container}/logs", service.Owners, waits, s.listLogs},
		{"GET /containers/{container}/logs/{name}", service.Owners, waits, s.getLog},
		{"POST /containers/{container}/signal/{command}", service.Owners, waits, s.signalContainer},

		// Hadoop's paths, then those in the design paper of YARN-3813.
		{"GET" + app + "/timeouts", service.Users, quick, s.getTimeouts},
		{"GET" + app + "/timeouts/{type}", service.Users, quick, s.getTimeout},
		{"PUT" + app + "/timeout", service.Owners, quick, s.putTimeout},
		{"GET" + app + "/timeout/{type}", service.Users, quick, s.getTimeout},
		{"PUT" + app + "/timeouts/{type}", service.Owners, quick, s.putTimeout},

		{"GET /scheduler", service.Users, costly, s.getScheduler},
		{"GET /scheduler/activities", service.Users, costly, s.getActivities},
		{"GET /scheduler/bulk-activities", service.Users, costly, s.getBulkActivities},
		{"GET /scheduler/app-activities/{app}", service.Users, costly, s.getAppActivities},
		{"GET /scheduler/wait-time", service.Users, costly, s.getQueueWait},
		{"GET /scheduler-conf", service.Users, costly, s.getConf},
		{"PUT /scheduler-conf", service.Admins, quick, s.putConf},
		{"POST /scheduler-conf/validate", service.Users, costly, s.validateConf},
		{"GET /scheduler-conf/version", service.Users, quick, s.getConfVersion},

		{"GET /schedules", service.UsersThemselves, bulky, s.listSchedules},
		{"GET /schedules/{schedule}", service.UsersThemselves, bulky, s.getSchedule},
		{"PUT /schedules/{schedule}", service.UsersThemselves, quick, s.putSchedule},
		{"DELETE /schedules/{schedule}", service.UsersThemselves, quick, s.deleteSchedule},

		{"GET /tokens", service.Admins, costly, s.listTokens},
		{"POST /tokens", service.Admins, quick, s.createToken},
		{"DELETE /tokens/{token}", service.Admins, quick, s.revokeToken},
		{"PUT /hadoop-credentials/{credential}", service.Users, quick, s.putHadoopCredential},
		{"DELETE /hadoop-credentials/{credential}", service.Users, quick, s.cancelHadoopCredential},

		{"GET /heartbeat", service.Users, quick, s.getHeartbeatStatus},
		{"GET /heartbeat/policy", service.Users, quick, s.getHeartbeatPolicy},
		{"PUT /heartbeat/policy", service.Admins, quick, s.putHeartbeatPolicy},

		{"GET /nodes", service.Users, costly, s.listNodes},
		{"GET" + node, service.Users, quick, s.getNode},
		{"PUT" + node + "/state", service.Admins, quick, s.putNodeState},
		{"POST" + node + "/resource", service.Admins, quick, s.resizeNode},
		{"POST" + node + "/register", service.Agents, quick, s.registerNode},
		{"POST" + node + "/heartbeat", service.Agents, quick, s.nodeHeartbeat},
		{"GET" + node + "/work", service.Agents, waits, s.awaitWork},
		{"GET" + node + "/launches/{container}", service.Agents, quick, s.getLaunchManifest},
		{"GET" + node + "/launches/{container}/content/{digest}", service.Agents, waits, s.getLaunchContent},
		{"POST" + node + "/logs/{request}", service.Agents, quick, s.deliverLogReply},

		{"POST" + attempt + "/register", service.Masters, quick, s.registerMaster},
		{"POST" + attempt + "/allocate", service.Masters, quick, s.allocate},
		{"GET" + attempt + "/events", service.Masters, waits, s.awaitEvents},
		{"POST" + attempt + "/unregister", service.Masters, quick, s.unregisterMaster},
	}
}
