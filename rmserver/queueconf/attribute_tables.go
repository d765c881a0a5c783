package queueconf

import (
	"math"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// These tables are every key that rmserver honours, but for [KeyQueues]. A row makes
// the key known to the server, gives the provider its attribute, and lets the importer
// write it. The provider adds a description, and [Parse] gives the key its effect.

// QueueAttributes are the settings of a queue.
var QueueAttributes = Attributes{
	{Name: "capacity", Key: KeyCapacity, kind: capacityKind, checkOnHadoop: Hadoop.checkCapacity},
	{Name: "max_capacity", Key: KeyMaxCapacity, kind: maxCapacityKind, checkOnHadoop: Hadoop.checkCapacity},
	{Name: "state", Key: KeyState, kind: stateKind},
	{Name: "priority", Key: keyPriority, kind: integerKind(math.MinInt32)},
	{Name: "ordering_policy", Key: KeyOrderingPolicy, kind: orderingPolicyKind},
	{Name: "size_based_weight", Key: keySizeBased, kind: boolKind},
	{Name: "default_application_priority", Key: keyDefaultPriority, kind: integerKind(math.MinInt32)},

	{Name: "submit_acl", Key: KeySubmitACL, kind: aclKind},
	{Name: "admin_acl", Key: KeyAdminACL, kind: aclKind},

	{Name: "min_user_limit_percent", Key: KeyMinUserLimitPercent, kind: percentKind},
	{Name: "user_limit_factor", Key: KeyUserLimitFactor, kind: userLimitFactorKind, checkOnHadoop: Hadoop.checkUserLimitFactor},
	{Name: "user_weights", Key: keyUserWeight, kind: factorKind, checkEntry: validatePrincipal},

	{Name: "max_am_fraction", Key: KeyAMPercent, kind: fractionKind},
	{Name: "max_applications", Key: KeyMaxApplications, kind: integerKind(0)},
	{Name: "max_parallel_apps", Key: KeyMaxParallelApps, kind: integerKind(0)},
	{Name: "max_allocation_mb", Key: KeyMaxAllocationMB, kind: integerKind(1)},
	{Name: "max_allocation_vcores", Key: KeyMaxAllocationVCores, kind: integerKind(1)},
	{Name: "max_allocation", Key: keyMaxAllocation, kind: allocationKind, checkOnHadoop: Hadoop.checkMaxAllocation},

	{Name: "node_labels", Key: KeyLabels, kind: labelSetKind},
	{Name: "default_node_label", Key: KeyDefaultLabel, kind: labelKind},
	{
		Name: "label_capacity", Key: keyLabelCapacity, kind: capacityKind,
		checkEntry: validateNamedLabel, checkOnHadoop: Hadoop.checkCapacity,
	},
	{
		Name: "label_max_capacity", Key: keyLabelMaxCapacity, kind: maxCapacityKind,
		checkEntry: validateNamedLabel, checkOnHadoop: Hadoop.checkCapacity,
	},
	{Name: "label_max_am_fraction", Key: keyLabelAMPercent, kind: fractionKind, checkEntry: validateNamedLabel},

	{Name: "disable_preemption", Key: KeyDisablePreemption, kind: boolKind},
	{Name: "max_lifetime", Key: KeyMaxLifetime, kind: lifetimeKind},
	{Name: "default_lifetime", Key: KeyDefaultLifetime, kind: lifetimeKind},
}

// MappingAttributes are the global keys that belong with the tree, because they must
// change in the same request as the queues that they name.
var MappingAttributes = Attributes{
	{Name: "mappings", Key: KeyMappings, kind: mappingsKind, checkOnHadoop: Hadoop.checkMappingsAreRead},
	{Name: "mappings_override", Key: keyMappingsOverride, kind: boolKind},
}

// SchedulerAttributes are the other settings of the whole cluster.
var SchedulerAttributes = Attributes{
	{Name: "resource_calculator", Key: KeyResourceCalculator, kind: calculatorKind},
	{
		Name: "min_user_limit_percent", Key: confPrefix + KeyMinUserLimitPercent, kind: percentKind,
		checkOnHadoop: Hadoop.checkUserLimitDefault,
	},
	{
		Name: "user_limit_factor", Key: confPrefix + KeyUserLimitFactor, kind: userLimitFactorKind,
		checkOnHadoop: Hadoop.checkUserLimitDefault,
	},
	{Name: "max_am_fraction", Key: confPrefix + KeyAMPercent, kind: fractionKind},
	{Name: "max_applications", Key: confPrefix + KeyMaxApplications, kind: integerKind(0)},
	{Name: "max_parallel_apps", Key: confPrefix + KeyMaxParallelApps, kind: integerKind(0)},
	{Name: "max_parallel_apps_per_user", Key: keyParallelPerUser, kind: integerKind(0)},
	{Name: "max_parallel_apps_by_user", Key: keyParallelByUser, kind: integerKind(0), checkEntry: validatePrincipal},

	{Name: "node_locality_delay", Key: KeyNodeLocalityDelay, kind: integerKind(-1)},
	{Name: "rack_locality_additional_delay", Key: keyRackDelay, kind: integerKind(-1)},
	{Name: "rack_locality_full_reset", Key: keyFullReset, kind: boolKind},
	{Name: "locality_round", Key: keyLocalityRound, kind: millisKind(time.Millisecond), Needs: api.FeatureLocality},

	{Name: "min_allocation_mb", Key: keyClusterMinMB, kind: integerKind(1), Needs: api.FeatureLiveSettings},
	{Name: "min_allocation_vcores", Key: keyClusterMinVCores, kind: integerKind(1), Needs: api.FeatureLiveSettings},
	{Name: "max_allocation_mb", Key: keyClusterMaxMB, kind: integerKind(1), Needs: api.FeatureLiveSettings},
	{Name: "max_allocation_vcores", Key: keyClusterMaxVCores, kind: integerKind(1), Needs: api.FeatureLiveSettings},
	{Name: "max_application_priority", Key: keyClusterMaxPriority, kind: integerKind(0), Needs: api.FeatureLiveSettings},

	{Name: "preemption_enabled", Key: KeyPreemption, kind: boolKind, Needs: api.FeatureLiveSettings},
	{Name: "preemption_observe_only", Key: keyPreemptObserve, kind: boolKind, Needs: api.FeatureLiveSettings},
	{Name: "preemption_interval", Key: keyPreemptInterval, kind: millisKind(time.Millisecond), Needs: api.FeatureLiveSettings},
	{Name: "preemption_warning", Key: keyPreemptWarning, kind: millisKind(0), Needs: api.FeatureLiveSettings},
	{Name: "preemption_max_per_round", Key: keyPreemptPerRound, kind: fractionKind, Needs: api.FeatureLiveSettings},
	{Name: "preemption_termination_factor", Key: keyPreemptFactor, kind: fractionKind, Needs: api.FeatureLiveSettings},
	{Name: "preemption_ignored_excess", Key: keyPreemptDeadZone, kind: factorKind, Needs: api.FeatureLiveSettings},
}
