package queueconf

// What becomes of the keys of real files that rmserver does not honour. A key is
// kept if it only tunes how Hadoop gets its work done, and refused if somebody
// would miss its effect. The details of a feature are kept, since its switch can
// only be off. A * stands for any text, and a pattern without one comes first.

const (
	unreadByHadoop = "Hadoop does not read it either"
	anySiblings    = "rmserver lets siblings mix capacity modes and total anything"
	noAutoQueues   = "rmserver does not create queues by itself"
	noBooking      = "rmserver has no advance booking"
	noIntraQueue   = "rmserver preempts between queues, not within one"
	noJSONRules    = "rmserver reads mapping rules only from queue-mappings"
	noWorkflows    = "rmserver does not set priorities by workflow"
	onlyGuarantees = "rmserver preempts only to give a queue its guarantee"
	loopTuning     = "it tunes Hadoop's scheduling loop, and rmserver places a container as soon as there is room"

	hadoopClasses      = "org.apache.hadoop.yarn.server.resourcemanager."
	priorityPreemption = global + "ordering-policy.priority-utilization.underutilized-preemption."
)

var foreignOnQueue = []foreign{
	keptAt("*", "rmserver does not limit priorities by user", "acl_application_max_priority"),
	kept(unreadByHadoop, "acl_administer_jobs", "acl_submit_jobs", "acl_administer_queues", "user-limit"),

	kept(anySiblings, "allow-zero-capacity-sum"),
	kept(loopTuning, "multi-node-sorting.policy"),
	kept(noIntraQueue, "intra-queue-preemption.disable_preemption"),

	keptAt("false", noAutoQueues, "auto-create-child-queue.enabled", "auto-queue-creation-v2.enabled"),
	kept(noAutoQueues,
		"auto-create-child-queue.max-queues",
		"auto-create-child-queue.management-policy",
		"auto-create-child-queue.fail-on-exceeding-parent-capacity",
		"leaf-queue-template.*",
		"auto-queue-creation-v2.max-queues",
		"auto-queue-creation-v2.maximum-queue-depth",
		"auto-queue-creation-v2.queue-auto-removal.enable",
		"auto-queue-creation-v2.template.*",
		"auto-queue-creation-v2.leaf-template.*",
		"auto-queue-creation-v2.parent-template.*"),

	keptAt("false", noBooking, "reservable"),
	kept(noBooking,
		"reservation-*", "average-capacity", "instantaneous-max-capacity", "show-reservations-as-queues",
		"acl_submit_reservations", "acl_list_reservations", "acl_administer_reservations"),
}

var foreignOnCluster = []foreign{
	kept(loopTuning,
		global+"per-node-heartbeat.multiple-assignments-enabled",
		global+"per-node-heartbeat.maximum-container-assignments",
		global+"per-node-heartbeat.maximum-offswitch-assignments",
		global+"schedule-asynchronously.enable",
		global+"schedule-asynchronously.maximum-threads",
		global+"schedule-asynchronously.maximum-pending-backlogs",
		global+"schedule-asynchronously.scheduling-interval-ms",
		global+"multi-node-placement-enabled",
		global+"multi-node-sorting.policy",
		global+"multi-node-sorting.policy.*",
		global+"reservations-continue-look-all-nodes",
		global+"skip-allocate-on-nodes-with-reserved-containers"),
	kept(anySiblings, global+"legacy-queue-mode.enabled"),
	kept("it is about Hadoop's own metrics", global+"user-metrics.enable"),
	kept("a queue that holds applications cannot be removed, so none is missing after a restart", global+"application.fail-fast"),
	keptAt("-1", "rmserver takes this limit only from each leaf's maximum-applications", global+"global-queue-max-application"),

	// Placing applications.
	keptAt("legacy", noJSONRules, global+"mapping-rule-format"),
	kept(noJSONRules, global+"mapping-rule-json", global+"mapping-rule-json-file"),
	keptAt("user-group", "rmserver maps to queues only by user and group", "yarn.scheduler.queue-placement-rules"),
	keptAt("", "rmserver maps to queues only by user and group", "yarn.scheduler.queue-placement-rules.app-name"),
	keptAt("", noWorkflows, global+"workflow-priority-mappings"),
	kept(noWorkflows, global+"workflow-priority-mappings-override.enable"),
	kept(noAutoQueues,
		global+"auto-queue-creation-v2.queue-expiration-time",
		global+"auto-queue-creation-v2.maximum-queue-depth",
		"yarn.resourcemanager.monitor.capacity.queue-management.monitoring-interval"),

	// Preemption.
	keptAt(hadoopClasses+"monitor.capacity.ProportionalCapacityPreemptionPolicy", "rmserver has one preemption policy",
		"yarn.resourcemanager.scheduler.monitor.policies"),
	kept("it tunes how Hadoop chooses the containers to preempt",
		global+"lazy-preemption-enabled",
		preemption+"conservative-drf",
		preemption+"select_based_on_reserved_containers",
		preemption+"additional_res_balance_based_on_reserved_containers"),
	keptAt("false", noIntraQueue, preemption+"intra-queue-preemption.enabled"),
	kept(noIntraQueue,
		preemption+"intra-queue-preemption.minimum-threshold",
		preemption+"intra-queue-preemption.max-allowable-limit",
		preemption+"intra-queue-preemption.preemption-order-policy",
		preemption+"intra-queue-preemption.conservative-drf"),
	keptAt("false", onlyGuarantees,
		priorityPreemption+"enabled",
		preemption+"preemption-to-balance-queue-after-satisfied.enabled"),
	kept(onlyGuarantees,
		priorityPreemption+"reserved-container-delay-ms",
		priorityPreemption+"allow-move-reservation",
		preemption+"preemption-to-balance-queue-after-satisfied.max-wait-before-kill"),

	// Keys that stray in from yarn-site.xml, or that tools leave behind.
	keptAt(hadoopClasses+"scheduler.capacity.CapacityScheduler", "rmserver has only the capacity scheduler",
		"yarn.resourcemanager.scheduler.class"),
	keptAt("true", "node labels are always on in rmserver", "yarn.node-labels.enabled"),
	kept("rmserver always enforces the ACLs of queues", "yarn.acl.enable"),
	keptAt("*", "rmserver knows its administrators by their tokens", "yarn.admin.acl"),
	kept("rmserver stores its configuration itself",
		"yarn.scheduler.configuration.*", global+"queue.auto.refresh.monitoring-interval", "yarn.webservice.mutation-api.version"),
	kept(unreadByHadoop, "capacity-scheduler"), // from Ambari
}
