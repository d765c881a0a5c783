package queue

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// The keys of a queue that the provider reasons about.
const (
	keyChildren         = "queues"
	keyCapacity         = "capacity"
	keyMaxCapacity      = "maximum-capacity"
	keyState            = "state"
	keyOrderingPolicy   = "ordering-policy"
	keyMaxLifetime      = "maximum-application-lifetime"
	keyDefaultLifetime  = "default-application-lifetime"
	keyMaxParallelApps  = "max-parallel-apps"
	keyLabels           = "accessible-node-labels"
	keyLabelCapacity    = keyLabels + ".*." + keyCapacity
	keyLabelMaxCapacity = keyLabels + ".*." + keyMaxCapacity
)

// queueSettings is the model that yarn_queue and each entry of yarn_queue_tree share.
var queueSettings = &settingTable{
	prefix:        "<queue>.",
	checkProperty: checkQueueProperty,
	propertiesDoc: "Any other key of the queue, named without `yarn.scheduler.capacity.` and the queue's path. " +
		"A key that has an attribute is refused here, except for the two ACLs and for a value that the attribute cannot express. " +
		"Keys that are not listed are left as they are.",
	rows: []setting{
		{name: "capacity", key: keyCapacity, kind: capacityKind, onHadoop: hadoopTraits.checkShare,
			doc: "The queue's guarantee: a percentage of its parent's (`\"40%\"`), a weight against its siblings' (`\"3w\"`), " +
				"or a size in MB and vcores (`\"[memory=4096,vcores=4]\"`). Other queues borrow what it leaves idle. Defaults to 0%."},
		{name: "max_capacity", key: keyMaxCapacity, kind: maxCapacityKind, onHadoop: hadoopTraits.checkShare,
			doc: "The most that the queue may hold, borrowed room included: a percentage of its parent's maximum, or a size. Defaults to 100%."},
		{name: "state", key: keyState, kind: wordKind(string(api.QueueRunning), string(api.QueueStopped)),
			doc: "`RUNNING` (the default) or `STOPPED`. A stopped queue and those below it refuse new applications and let present ones finish."},
		{name: "priority", key: "priority", kind: wholeKind(math.MinInt32),
			doc: "The queue's rank among its siblings, higher first, if their parent's `ordering_policy` is `priority-utilization`. Defaults to 0."},
		{name: "ordering_policy", key: keyOrderingPolicy, kind: wordKind("fifo", "fair", "utilization", "priority-utilization"),
			doc: "Who is served first. In a leaf: `fifo` (the default; by priority, then age) or `fair` (the application that holds least). " +
				"In a parent: `utilization` (the default; the child furthest below its guarantee) or `priority-utilization`."},
		{name: "size_based_weight", key: "ordering-policy.fair.enable-size-based-weight", kind: boolKind,
			doc: "Under the `fair` policy, gives an application that asks for more a larger share. Defaults to false."},
		{name: "default_application_priority", key: "default-application-priority", kind: wholeKind(math.MinInt32),
			doc: "The priority of an application that is submitted without one. Defaults to 0."},

		{name: "submit_acl", key: keySubmitACL, kind: aclKind, alsoProperty: true,
			doc: "Who may submit to the queue and to those below it, beside those whom a queue above admits. `{}` is nobody. " +
				"Defaults to nobody, and for `root` to everyone, so this keeps nobody out until `root` is narrowed."},
		{name: "admin_acl", key: keyAdminACL, kind: aclKind, alsoProperty: true,
			doc: "Who may submit, and change or kill any application, in the queue and below it, beside those whom a queue above admits. " +
				"`{}` is nobody. Defaults to nobody, and for `root` on Hadoop to everyone."},

		{name: "min_user_limit_percent", key: "minimum-user-limit-percent", kind: percentKind,
			doc: "The least share of the queue that a user is limited to when users compete: at 25, two users get half each, " +
				"and four or more get a quarter. Defaults to the scheduler's setting."},
		{name: "user_limit_factor", key: "user-limit-factor", kind: userFactorKind, onHadoop: hadoopTraits.checkUserFactor,
			doc: "The multiple of the queue's guarantee that one user may hold, or -1 for no limit. Defaults to the scheduler's setting."},
		{name: "user_weights", key: "user-settings.*.weight", kind: factorKind, entry: validatePrincipal,
			doc: "By user name, a factor on that user's limit. Other users have 1."},

		{name: "max_am_fraction", key: "maximum-am-resource-percent", kind: fractionKind,
			doc: "The fraction of the queue, from 0 to 1, that application masters may hold. Further masters wait. Defaults to the scheduler's setting."},
		{name: "max_applications", key: "maximum-applications", kind: wholeKind(0),
			doc: "The most applications that the queue holds, waiting ones included. Further ones are refused. " +
				"Defaults to the queue's share of the scheduler's setting."},
		{name: "max_parallel_apps", key: keyMaxParallelApps, kind: wholeKind(0),
			doc: "The most applications that run at once in the queue and below it. Further ones wait. Defaults to the scheduler's setting."},
		{name: "max_allocation_mb", key: "maximum-allocation-mb", kind: wholeKind(1),
			doc: "The memory of the largest container. A larger one is refused. Null inherits."},
		{name: "max_allocation_vcores", key: "maximum-allocation-vcores", kind: wholeKind(1),
			doc: "The vcores of the largest container. A larger one is refused. Null inherits."},
		{name: "max_allocation", key: "maximum-allocation", kind: allocationKind, onHadoop: hadoopTraits.checkAllocation,
			doc: "The largest container as one value, such as `\"[memory=4096,vcores=4]\"`. It overrides `max_allocation_mb` and `max_allocation_vcores`."},

		{name: "node_labels", key: keyLabels, kind: labelSetKind,
			doc: "The node labels that the queue may use: `[\"*\"]` for all and `[]` for none. Every queue may use unlabelled nodes. Null inherits."},
		{name: "default_node_label", key: "default-node-label-expression", kind: labelKind,
			doc: "The label for an application that names none, or for unlabelled nodes `\"\"`, which an import spells `\"" + defaultPartition + "\"`. Null inherits."},
		{name: "label_capacity", key: keyLabelCapacity, kind: capacityKind, entry: validateNamedLabel, onHadoop: hadoopTraits.checkShare,
			doc: "By label, `capacity` on the nodes with that label."},
		{name: "label_max_capacity", key: keyLabelMaxCapacity, kind: maxCapacityKind, entry: validateNamedLabel, onHadoop: hadoopTraits.checkShare,
			doc: "By label, `max_capacity` on the nodes with that label."},
		{name: "label_max_am_fraction", key: "accessible-node-labels.*.maximum-am-resource-percent", kind: fractionKind, entry: validateNamedLabel,
			doc: "By label, `max_am_fraction` on the nodes with that label."},

		{name: "disable_preemption", key: "disable_preemption", kind: boolKind,
			doc: "Keeps the queue's containers from being preempted. Null inherits."},
		{name: "max_lifetime", key: keyMaxLifetime, kind: lifetimeKind,
			doc: "The longest lifetime of an application, in whole seconds, such as `\"1h\"`. Null inherits, and `\"unlimited\"` overrides a parent's limit. " +
				"A change leaves existing deadlines alone."},
		{name: "default_lifetime", key: keyDefaultLifetime, kind: lifetimeKind,
			doc: "The lifetime of an application that is submitted without one, at most `max_lifetime`. Null inherits, and `\"unlimited\"` " +
				"leaves only `max_lifetime`."},
	},
}

// parentSettings is what a tree owns of its parent.
var parentSettings = queueSettings.without(
	"a queue's share belongs to whatever manages the queue and its siblings", "capacity", "max_capacity")

func checkQueueProperty(key string) error {
	switch {
	case key == keyChildren:
		return errors.New("a queue's children are declared as queues, not as a property")
	case strings.HasPrefix(key, "yarn."):
		return fmt.Errorf("%q is a full key; give only what follows the queue's path, or set a global key in yarn_scheduler_settings", key)
	}
	return nil
}
