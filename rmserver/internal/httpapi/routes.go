package httpapi

import "github.com/yarnform/terraform-provider-yarn/rmserver/internal/service"

type route struct {
	pattern string // a method, and a path under [api.BasePath] unless it starts with //
	// access is what the handler's operation requires, on the {app}, {container}, {node}
	// or {attempt} in the path. See [server.admit].
	access service.Access
	handle handler
}

func (s *server) routes() []route {
	const app, attempt, node = " /apps/{app}", " /apps/{app}/appattempts/{attempt}", " /nodes/{node}"
	return []route{
		{"GET ", service.UsersAndAgents, s.getInfo},
		{"GET /info", service.UsersAndAgents, s.getInfo},
		{"GET /auth", service.Anyone, s.getAuthMode},
		{"GET /whoami", service.UsersAndAgents, s.whoami},
		{"GET /metrics", service.Users, s.getClusterMetrics},
		{"GET /metrics/trend", service.Users, s.getTrend},
		{"GET //metrics", service.Users, s.getPrometheusMetrics},
		{"GET //jmx", service.Users, s.getJMX},
		{"GET //isActive", service.Anyone, s.isActive},
		{"GET /backup", service.Admins, s.getBackup},

		{"GET /apps", service.Users, s.listApps},
		{"GET /appstatistics", service.Users, s.getAppStatistics},
		{"POST /apps", service.Users, s.submit},
		{"POST /apps/new-application", service.Users, s.newApplication},
		{"GET" + app, service.Users, s.getApp},
		{"GET" + app + "/submission", service.Owners, s.getSubmission},
		{"GET" + app + "/state", service.Users, s.getAppState},
		{"PUT" + app + "/state", service.Owners, s.putAppState},
		{"GET" + app + "/queue", service.Users, s.getAppQueue},
		{"PUT" + app + "/queue", service.Owners, s.putAppQueue},
		{"GET" + app + "/priority", service.Users, s.getPriority},
		{"PUT" + app + "/priority", service.Owners, s.putPriority},
		{"PUT" + app + "/grace", service.Owners, s.putGrace},
		{"PUT" + app + "/managed", service.Owners, s.putManaged},
		{"GET" + app + "/diagnosis", service.Users, s.getDiagnosis},
		{"GET" + app + "/wait-time", service.Users, s.getAppWait},
		{"GET" + app + "/appattempts", service.Users, s.listAttempts},
		{"GET" + attempt, service.Users, s.getAttempt},
		{"GET" + attempt + "/containers", service.Users, s.listContainers},
		{"GET" + attempt + "/containers/{container}", service.Users, s.getContainer},
		{"GET /containers/{container}/logs/{name}", service.Owners, s.getLog},
		{"POST /containers/{container}/signal/{command}", service.Owners, s.signalContainer},

		// Hadoop's paths, then those in the design paper of YARN-3813.
		{"GET" + app + "/timeouts", service.Users, s.getTimeouts},
		{"GET" + app + "/timeouts/{type}", service.Users, s.getTimeout},
		{"PUT" + app + "/timeout", service.Owners, s.putTimeout},
		{"GET" + app + "/timeout/{type}", service.Users, s.getTimeout},
		{"PUT" + app + "/timeouts/{type}", service.Owners, s.putTimeout},

		{"GET /scheduler", service.Users, s.getScheduler},
		{"GET /scheduler/activities", service.Users, s.getActivities},
		{"GET /scheduler/bulk-activities", service.Users, s.getBulkActivities},
		{"GET /scheduler/app-activities/{app}", service.Users, s.getAppActivities},
		{"GET /scheduler/wait-time", service.Users, s.getQueueWait},
		{"GET /scheduler-conf", service.Users, s.getConf},
		{"PUT /scheduler-conf", service.Admins, s.putConf},
		{"POST /scheduler-conf/validate", service.Users, s.validateConf},
		{"GET /scheduler-conf/version", service.Users, s.getConfVersion},

		{"GET /schedules", service.Users, s.listSchedules},
		{"GET /schedules/{schedule}", service.Users, s.getSchedule},
		{"PUT /schedules/{schedule}", service.Users, s.putSchedule},
		{"DELETE /schedules/{schedule}", service.Users, s.deleteSchedule},

		{"GET /tokens", service.Admins, s.listTokens},
		{"POST /tokens", service.Admins, s.createToken},
		{"DELETE /tokens/{token}", service.Admins, s.revokeToken},

		{"GET /heartbeat", service.Users, s.getHeartbeatStatus},
		{"GET /heartbeat/policy", service.Users, s.getHeartbeatPolicy},
		{"PUT /heartbeat/policy", service.Admins, s.putHeartbeatPolicy},

		{"GET /nodes", service.Users, s.listNodes},
		{"GET" + node, service.Users, s.getNode},
		{"PUT" + node + "/state", service.Admins, s.putNodeState},
		{"POST" + node + "/resource", service.Admins, s.resizeNode},
		{"POST" + node + "/register", service.Agents, s.registerNode},
		{"POST" + node + "/heartbeat", service.Agents, s.nodeHeartbeat},
		{"GET" + node + "/work", service.Agents, s.awaitWork},
		{"GET" + node + "/launches/{container}", service.Agents, s.getLaunchManifest},
		{"GET" + node + "/launches/{container}/content/{digest}", service.Agents, s.getLaunchContent},
		{"POST" + node + "/logs/{request}", service.Agents, s.deliverLogReply},

		{"POST" + attempt + "/register", service.Masters, s.registerMaster},
		{"POST" + attempt + "/allocate", service.Masters, s.allocate},
		{"GET" + attempt + "/events", service.Masters, s.awaitEvents},
		{"POST" + attempt + "/unregister", service.Masters, s.unregisterMaster},
	}
}
