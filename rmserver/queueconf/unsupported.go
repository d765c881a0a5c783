package queueconf

import (
	"strconv"
	"strings"
)

// unsupportedRule says what becomes of some of Hadoop's keys that rmserver does not honour.
//
// A key is ignored, with a warning, if it only tunes how Hadoop gets its work done. It is
// refused if somebody would miss its effect. The details of a feature are ignored, since
// its switch can only be off.
type unsupportedRule struct {
	// A * stands for any text. A pattern without one takes precedence.
	patterns []string
	check    func(r *reader, name, value string)
}

// ignored is for keys that can be ignored whatever their value.
func ignored(why string, patterns ...string) unsupportedRule {
	return unsupportedRule{patterns, func(r *reader, name, _ string) { r.ignore(name, "%s", why) }}
}

// ignoredOnlyAt is for keys that are refused unless they are blank or hold the
// harmless value. why says what rmserver would fail to do.
func ignoredOnlyAt(harmless, why string, patterns ...string) unsupportedRule {
	return unsupportedRule{patterns, func(r *reader, name, value string) {
		switch text := strings.TrimSpace(value); {
		case text == "" || sameValue(text, harmless):
			r.ignore(name, "%s", why)
		case harmless == "":
			r.unsupported(name, "%s; remove the key", why)
		default:
			r.unsupported(name, "%s; remove the key, or set it to %s", why, harmless)
		}
	}}
}

// sameValue reports whether two values are equal as words or as numbers.
func sameValue(a, b string) bool {
	x, errX := strconv.ParseFloat(a, 64)
	y, errY := strconv.ParseFloat(b, 64)
	return strings.EqualFold(a, b) || errX == nil && errY == nil && x == y
}

const (
	unreadByHadoop = "neither Hadoop nor rmserver reads it"
	anySiblings    = "rmserver lets siblings mix capacity modes and total anything"
	noAutoQueues   = "rmserver does not create queues by itself"
	noBooking      = "rmserver has no advance booking"
	noIntraQueue   = "rmserver preempts between queues, not within one"
	noJSONRules    = "rmserver reads mapping rules only from queue-mappings"
	noWorkflows    = "rmserver does not set priorities by workflow"
	onlyGuarantees = "rmserver preempts only to give a queue its guarantee"
	loopTuning     = "it tunes Hadoop's scheduling loop, and rmserver places a container as soon as resources are free"

	hadoopClasses      = "org.apache.hadoop.yarn.server.resourcemanager."
	priorityPreemption = confPrefix + "ordering-policy.priority-utilization.underutilized-preemption."
)

var unsupportedOnQueue = []unsupportedRule{
	ignoredOnlyAt("*", "rmserver does not limit priorities by user", "acl_application_max_priority"),
	ignored(unreadByHadoop, "acl_administer_jobs", "acl_submit_jobs", "acl_administer_queues", "user-limit"),

	ignored(anySiblings, KeyAllowZeroSum),
	ignored(loopTuning, "multi-node-sorting.policy"),
	ignored(noIntraQueue, "intra-queue-preemption.disable_preemption"),

	ignoredOnlyAt("false", noAutoQueues, keyAutoCreateV1, keyAutoCreateV2),
	ignored(noAutoQueues,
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

	ignoredOnlyAt("false", noBooking, "reservable"),
	ignored(noBooking,
		"reservation-*", "average-capacity", "instantaneous-max-capacity", "show-reservations-as-queues",
		"acl_submit_reservations", "acl_list_reservations", "acl_administer_reservations"),
}

var unsupportedOnCluster = []unsupportedRule{
	ignored(loopTuning,
		confPrefix+"per-node-heartbeat.multiple-assignments-enabled",
		confPrefix+"per-node-heartbeat.maximum-container-assignments",
		confPrefix+"per-node-heartbeat.maximum-offswitch-assignments",
		confPrefix+"schedule-asynchronously.enable",
		confPrefix+"schedule-asynchronously.maximum-threads",
		confPrefix+"schedule-asynchronously.maximum-pending-backlogs",
		confPrefix+"schedule-asynchronously.scheduling-interval-ms",
		confPrefix+"multi-node-placement-enabled",
		confPrefix+"multi-node-sorting.policy",
		confPrefix+"multi-node-sorting.policy.*",
		confPrefix+"reservations-continue-look-all-nodes",
		confPrefix+"skip-allocate-on-nodes-with-reserved-containers"),
	ignored(anySiblings, KeyLegacyMode),
	ignored("it is about Hadoop's own metrics", confPrefix+"user-metrics.enable"),
	ignored("a queue that holds applications cannot be removed, so none is missing after a restart",
		confPrefix+"application.fail-fast"),
	ignoredOnlyAt("-1", "rmserver takes this limit only from each leaf's maximum-applications",
		confPrefix+"global-queue-max-application"),

	// Placing applications.
	ignoredOnlyAt("legacy", noJSONRules, KeyMappingFormat),
	ignored(noJSONRules, KeyJSONMappings, confPrefix+"mapping-rule-json-file"),
	ignoredOnlyAt("user-group", "rmserver maps to queues only by user and group", keyPlacementRules),
	ignoredOnlyAt("", "rmserver maps to queues only by user and group", KeyAppNameMappings),
	ignoredOnlyAt("", noWorkflows, confPrefix+"workflow-priority-mappings"),
	ignored(noWorkflows, confPrefix+"workflow-priority-mappings-override.enable"),
	ignored(noAutoQueues,
		confPrefix+"auto-queue-creation-v2.queue-expiration-time",
		confPrefix+"auto-queue-creation-v2.maximum-queue-depth",
		"yarn.resourcemanager.monitor.capacity.queue-management.monitoring-interval"),

	// Preemption.
	ignoredOnlyAt(hadoopClasses+"monitor.capacity.ProportionalCapacityPreemptionPolicy", "rmserver has one preemption policy",
		"yarn.resourcemanager.scheduler.monitor.policies"),
	ignored("it tunes how Hadoop chooses the containers to preempt",
		confPrefix+"lazy-preemption-enabled",
		preemptionPrefix+"conservative-drf",
		preemptionPrefix+"select_based_on_reserved_containers",
		preemptionPrefix+"additional_res_balance_based_on_reserved_containers"),
	ignoredOnlyAt("false", noIntraQueue, preemptionPrefix+"intra-queue-preemption.enabled"),
	ignored(noIntraQueue,
		preemptionPrefix+"intra-queue-preemption.minimum-threshold",
		preemptionPrefix+"intra-queue-preemption.max-allowable-limit",
		preemptionPrefix+"intra-queue-preemption.preemption-order-policy",
		preemptionPrefix+"intra-queue-preemption.conservative-drf"),
	ignoredOnlyAt("false", onlyGuarantees,
		priorityPreemption+"enabled",
		preemptionPrefix+"preemption-to-balance-queue-after-satisfied.enabled"),
	ignored(onlyGuarantees,
		priorityPreemption+"reserved-container-delay-ms",
		priorityPreemption+"allow-move-reservation",
		preemptionPrefix+"preemption-to-balance-queue-after-satisfied.max-wait-before-kill"),

	// Keys that are copied in from yarn-site.xml, or that tools leave behind.
	ignoredOnlyAt(hadoopClasses+"scheduler.capacity.CapacityScheduler", "rmserver has only the capacity scheduler",
		"yarn.resourcemanager.scheduler.class"),
	ignoredOnlyAt("true", "node labels are always on in rmserver", keyLabelsEnabled),
	ignored("rmserver always enforces the ACLs of queues", keyACLsEnabled),
	ignoredOnlyAt("*", "rmserver knows its administrators by their tokens", "yarn.admin.acl"),
	ignored("rmserver stores its configuration itself",
		"yarn.scheduler.configuration.*", confPrefix+"queue.auto.refresh.monitoring-interval",
		"yarn.webservice.mutation-api.version"),
	ignored(unreadByHadoop, "capacity-scheduler"), // from Ambari
}
