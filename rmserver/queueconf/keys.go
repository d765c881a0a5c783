package queueconf

import (
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// Global stands in the place of a queue's path for the keys of the whole cluster.
const Global = ""

// Names of a queue's keys. [Key] makes full keys of them. A * stands for a user or a label.
const (
	KeyQueues              = "queues"
	KeyState               = "state"
	KeyCapacity            = "capacity"
	KeyMaxCapacity         = "maximum-capacity"
	KeyOrderingPolicy      = "ordering-policy"
	KeyUserLimitFactor     = "user-limit-factor"
	KeyMinUserLimitPercent = "minimum-user-limit-percent"
	KeyMaxParallelApps     = "max-parallel-apps"
	KeyAMPercent           = "maximum-am-resource-percent"
	KeyLabels              = "accessible-node-labels"
	KeyDefaultLabel        = "default-node-label-expression"
	KeyMaxApplications     = "maximum-applications"
	KeyMaxLifetime         = "maximum-application-lifetime"
	KeyDefaultLifetime     = "default-application-lifetime"
	KeyMaxAllocationMB     = "maximum-allocation-mb"
	KeyMaxAllocationVCores = "maximum-allocation-vcores"
	KeySubmitACL           = "acl_submit_applications"
	KeyAdminACL            = "acl_administer_queue"
	KeyDisablePreemption   = "disable_preemption"
	KeyAllowZeroSum        = "allow-zero-capacity-sum"

	keyPriority        = "priority"
	keySizeBased       = "ordering-policy.fair.enable-size-based-weight"
	keyDefaultPriority = "default-application-priority"
	keyUserWeight      = "user-settings.*.weight"
	keyMaxAllocation   = "maximum-allocation"
	keyAutoCreateV1    = "auto-create-child-queue.enabled"
	keyAutoCreateV2    = "auto-queue-creation-v2.enabled"

	keyLabelCapacity    = KeyLabels + ".*." + KeyCapacity
	keyLabelMaxCapacity = KeyLabels + ".*." + KeyMaxCapacity
	keyLabelAMPercent   = KeyLabels + ".*." + KeyAMPercent
)

// Full keys of the cluster's settings.
const (
	KeyNodeLocalityDelay  = confPrefix + "node-locality-delay"
	KeyResourceCalculator = confPrefix + "resource-calculator"
	KeyMappings           = confPrefix + "queue-mappings"
	KeyMappingFormat      = confPrefix + "mapping-rule-format"
	KeyJSONMappings       = confPrefix + "mapping-rule-json"
	KeyAppNameMappings    = "yarn.scheduler.queue-placement-rules.app-name"
	KeyLegacyMode         = confPrefix + "legacy-queue-mode.enabled"
	KeyPreemption         = "yarn.resourcemanager.scheduler.monitor.enable"

	keyPlacementRules   = "yarn.scheduler.queue-placement-rules"
	keyRackDelay        = confPrefix + "rack-locality-additional-delay"
	keyFullReset        = confPrefix + "rack-locality-full-reset"
	keyLocalityRound    = confPrefix + "locality-round-ms"
	keyMappingsOverride = confPrefix + "queue-mappings-override.enable"
	keyParallelPerUser  = confPrefix + "user." + KeyMaxParallelApps
	keyParallelByUser   = confPrefix + "user.*." + KeyMaxParallelApps

	keyClusterMinMB       = "yarn.scheduler.minimum-allocation-mb"
	keyClusterMinVCores   = "yarn.scheduler.minimum-allocation-vcores"
	keyClusterMaxMB       = "yarn.scheduler.maximum-allocation-mb"
	keyClusterMaxVCores   = "yarn.scheduler.maximum-allocation-vcores"
	keyClusterMaxPriority = "yarn.cluster.max-application-priority"

	keyACLsEnabled   = "yarn.acl.enable"
	keyLabelsEnabled = "yarn.node-labels.enabled"

	keyPreemptInterval = preemptionPrefix + "monitoring_interval"
	keyPreemptWarning  = preemptionPrefix + "max_wait_before_kill"
	keyPreemptPerRound = preemptionPrefix + "total_preemption_per_round"
	keyPreemptFactor   = preemptionPrefix + "natural_termination_factor"
	keyPreemptDeadZone = preemptionPrefix + "max_ignored_over_capacity"
	keyPreemptObserve  = preemptionPrefix + "observe_only"
)

// Prefixes of keys.
const (
	confPrefix       = api.ConfPrefix
	preemptionPrefix = "yarn.resourcemanager.monitor.capacity.preemption."
)

// Key returns the full key of a setting of the queue at path. A key of [Global] is full already.
func Key(path, name string) string {
	if path == Global {
		return name
	}
	return confPrefix + path + "." + name
}

// SplitKey is the reverse of [Key]. It gives the key to the deepest path that isQueue
// accepts, and to [Global] if there is none.
func SplitKey(key string, isQueue func(path string) bool) (path, name string) {
	if rest, ok := strings.CutPrefix(key, confPrefix); ok {
		for path := Parent(rest); path != Global; path = Parent(path) {
			if isQueue(path) {
				return path, rest[len(path)+1:]
			}
		}
	}
	return Global, key
}

// ForLabel returns the name that a setting, such as [KeyCapacity], has on the nodes with a label.
func ForLabel(label, name string) string {
	if label == "" {
		return name
	}
	return KeyLabels + "." + label + "." + name
}

// CapacityLabel reports whether name is that of a queue's capacity, and on which label.
func CapacityLabel(name string) (label string, ok bool) {
	if label, ok := matchPattern(keyLabelCapacity, name); ok {
		return label, true
	}
	return "", name == KeyCapacity
}

// Key returns the full key of one of q's settings, such as [KeyCapacity].
func (q *Queue) Key(name string) string { return Key(q.Path, name) }

// LabelKey returns the full key of one of q's settings for a partition.
func (q *Queue) LabelKey(label, name string) string { return q.Key(ForLabel(label, name)) }

// UserParallelKey returns the key that sets how many applications user may run at once.
func (c *Config) UserParallelKey(user string) string {
	if _, ok := c.MaxParallelByUser[user]; ok {
		return fillPattern(keyParallelByUser, user)
	}
	return keyParallelPerUser
}

// matchPattern returns the text of name that the pattern's * stands for. It may hold dots.
func matchPattern(pattern, name string) (string, bool) {
	before, after, _ := strings.Cut(pattern, "*")
	rest, hasBefore := strings.CutPrefix(name, before)
	text, hasAfter := strings.CutSuffix(rest, after)
	return text, hasBefore && hasAfter && text != ""
}

func fillPattern(pattern, text string) string { return strings.Replace(pattern, "*", text, 1) }
