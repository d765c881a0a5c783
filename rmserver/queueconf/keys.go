package queueconf

import "github.com/yarnform/terraform-provider-yarn/rmserver/api"

// Names of a queue's keys. [Queue.Key] and [Queue.LabelKey] make full keys of them.
const (
	KeyCapacity            = "capacity"
	KeyMaxCapacity         = "maximum-capacity"
	KeyUserLimitFactor     = "user-limit-factor"
	KeyMinUserLimitPercent = "minimum-user-limit-percent"
	KeyMaxParallelApps     = "max-parallel-apps"
	KeyAMPercent           = "maximum-am-resource-percent"
	KeyLabels              = "accessible-node-labels"
	KeyMaxApplications     = "maximum-applications"
	KeyMaxLifetime         = "maximum-application-lifetime"
	KeyMaxAllocationMB     = "maximum-allocation-mb"
	KeyMaxAllocationVCores = "maximum-allocation-vcores"
	KeySubmitACL           = "acl_submit_applications"
	KeyAdminACL            = "acl_administer_queue"

	keyQueues          = "queues"
	keyState           = "state"
	keyPriority        = "priority"
	keyOrdering        = "ordering-policy"
	keySizeBased       = "ordering-policy.fair.enable-size-based-weight"
	keyDefaultPriority = "default-application-priority"
	keyUserWeight      = "user-settings.*.weight"
	keyMaxAllocation   = "maximum-allocation"
	keyDefaultLabel    = "default-node-label-expression"
	keyNoPreemption    = "disable_preemption"
	keyDefaultLifetime = "default-application-lifetime"

	keyLabelCapacity    = KeyLabels + ".*." + KeyCapacity
	keyLabelMaxCapacity = KeyLabels + ".*." + KeyMaxCapacity
	keyLabelAMPercent   = KeyLabels + ".*." + KeyAMPercent
)

// Full keys of the cluster's settings.
const (
	KeyNodeLocalityDelay = global + "node-locality-delay"
	KeyPreemption        = "yarn.resourcemanager.scheduler.monitor.enable"

	keyRackDelay        = global + "rack-locality-additional-delay"
	keyFullReset        = global + "rack-locality-full-reset"
	keyLocalityRound    = global + "locality-round-ms"
	keyCalculator       = global + "resource-calculator"
	keyMappings         = global + "queue-mappings"
	keyMappingsOverride = global + "queue-mappings-override.enable"
	keyParallelPerUser  = global + "user." + KeyMaxParallelApps
	keyParallelByUser   = global + "user.*." + KeyMaxParallelApps

	keyClusterMinMB       = "yarn.scheduler.minimum-allocation-mb"
	keyClusterMinVCores   = "yarn.scheduler.minimum-allocation-vcores"
	keyClusterMaxMB       = "yarn.scheduler.maximum-allocation-mb"
	keyClusterMaxVCores   = "yarn.scheduler.maximum-allocation-vcores"
	keyClusterMaxPriority = "yarn.cluster.max-application-priority"

	keyPreemptInterval = preemption + "monitoring_interval"
	keyPreemptWarning  = preemption + "max_wait_before_kill"
	keyPreemptPerRound = preemption + "total_preemption_per_round"
	keyPreemptFactor   = preemption + "natural_termination_factor"
	keyPreemptDeadZone = preemption + "max_ignored_over_capacity"
	keyPreemptObserve  = preemption + "observe_only"
)

// Prefixes of keys.
const (
	global     = api.ConfPrefix
	preemption = "yarn.resourcemanager.monitor.capacity.preemption."
)

// The keys that rmserver honours. A * stands for a user or a label.
var (
	honouredOnQueue = []string{
		keyQueues, keyState, KeyCapacity, KeyMaxCapacity,
		keyOrdering, keySizeBased, keyPriority, keyDefaultPriority,
		KeyMinUserLimitPercent, KeyUserLimitFactor, keyUserWeight,
		KeyAMPercent, KeyMaxApplications, KeyMaxParallelApps,
		KeyMaxAllocationMB, KeyMaxAllocationVCores, keyMaxAllocation,
		KeyLabels, keyLabelCapacity, keyLabelMaxCapacity, keyLabelAMPercent, keyDefaultLabel,
		keyNoPreemption, KeyMaxLifetime, keyDefaultLifetime,
		KeySubmitACL, KeyAdminACL,
	}
	honouredOnCluster = []string{
		global + KeyMinUserLimitPercent, global + KeyUserLimitFactor,
		global + KeyAMPercent, global + KeyMaxApplications, global + KeyMaxParallelApps,
		keyParallelPerUser, keyParallelByUser,
		keyCalculator, keyMappings, keyMappingsOverride,
		KeyNodeLocalityDelay, keyRackDelay, keyFullReset, keyLocalityRound,
		keyClusterMinMB, keyClusterMinVCores, keyClusterMaxMB, keyClusterMaxVCores, keyClusterMaxPriority,
		KeyPreemption, keyPreemptInterval, keyPreemptWarning, keyPreemptPerRound,
		keyPreemptFactor, keyPreemptDeadZone, keyPreemptObserve,
	}
)

// Key returns the full key of one of q's settings, such as [KeyCapacity].
func (q *Queue) Key(name string) string { return queueKey(q.Path, name) }

// nameIn undoes [Queue.Key].
func (q *Queue) nameIn(key string) string { return key[len(global)+len(q.Path)+1:] }

// LabelKey returns the full key of one of q's settings for a partition.
func (q *Queue) LabelKey(label, name string) string { return q.Key(labelled(label, name)) }

// UserParallelKey returns the key that sets how many applications user may run at once.
func (c *Config) UserParallelKey(user string) string {
	if _, ok := c.MaxParallelByUser[user]; ok {
		return fill(keyParallelByUser, user)
	}
	return keyParallelPerUser
}

func queueKey(path, name string) string { return global + path + "." + name }

func labelled(label, name string) string {
	if label == "" {
		return name
	}
	return KeyLabels + "." + label + "." + name
}
