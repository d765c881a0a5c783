package queue

import (
	"errors"
	"fmt"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

// queueSettings is the model that yarn_queue and each entry of yarn_queue_tree share.
var queueSettings = &settingTable{
	prefix:        "<queue>.",
	checkProperty: checkQueueProperty,
	propertiesDoc: "Any other key of the queue, named without `yarn.scheduler.capacity.` and the queue's path. " +
		"A key that has an attribute is refused here, except for the two ACLs and for a value that the attribute cannot express. " +
		"Keys that are not listed are left as they are.",
	attributes: queueconf.QueueAttributes,
	descriptions: map[string]string{
		"capacity": "The queue's guarantee: a percentage of its parent's (`\"40%\"`), a weight against its siblings' " +
			"(`\"3w\"`), or a size in MB and vcores (`\"[memory=4096,vcores=4]\"`). Other queues borrow what it leaves idle. " +
			"Defaults to 0%.",
		"max_capacity": "The most that the queue may hold, borrowed room included: a percentage of its parent's maximum, or a " +
			"size. Defaults to 100%. In its legacy queue mode, Hadoop follows a size only if `capacity` is one, and a " +
			"percentage only if it is not.",
		"state": "`RUNNING` (the default) or `STOPPED`. A stopped queue and those below it refuse new applications and let " +
			"present ones finish.",
		"priority": "The queue's rank among its siblings, higher first, if their parent's `ordering_policy` is " +
			"`priority-utilization`. Defaults to 0.",
		"ordering_policy": "Who is served first. In a leaf: `fifo` (the default; by priority, then age) or `fair` (the " +
			"application that holds least). In a parent: `utilization` (the default; the child furthest below its guarantee) " +
			"or `priority-utilization`.",
		"size_based_weight": "Under the `fair` policy, gives an application that asks for more a larger share. Defaults to " +
			"false.",
		"default_application_priority": "The priority of an application that is submitted without one. Defaults to 0.",

		"submit_acl": "Who may submit to the queue and to those below it, beside those whom a queue above admits. `{}` is " +
			"nobody. Defaults to nobody, and for `root` to everyone, so this keeps nobody out until `root` is narrowed.",
		"admin_acl": "Who may submit, and change or kill any application, in the queue and below it, beside those whom a queue " +
			"above admits. `{}` is nobody. Defaults to nobody, and for `root` on Hadoop to everyone.",

		"min_user_limit_percent": "The least share of the queue that a user is limited to when users compete: at 25, two users " +
			"get half each, and four or more get a quarter. Defaults to the scheduler's setting.",
		"user_limit_factor": "The multiple of the queue's guarantee that one user may hold, or -1 for no limit. Defaults to " +
			"the scheduler's setting.",
		"user_weights": "By user name, a factor on that user's limit. Other users have 1.",

		"max_am_fraction": "The fraction of the queue, from 0 to 1, that application masters may hold. Further masters wait. " +
			"Defaults to the scheduler's setting.",
		"max_applications": "The most applications that the queue holds, waiting ones included. Further ones are refused. " +
			"Defaults to the queue's share of the scheduler's setting.",
		"max_parallel_apps": "The most applications that run at once in the queue and below it. Further ones wait. Defaults to " +
			"the scheduler's setting.",
		"max_allocation_mb":     "The memory of the largest container. A larger one is refused. Null inherits.",
		"max_allocation_vcores": "The vcores of the largest container. A larger one is refused. Null inherits.",
		"max_allocation": "The largest container as one value, such as `\"[memory=4096,vcores=4]\"`. It overrides " +
			"`max_allocation_mb` and `max_allocation_vcores`.",

		"node_labels": "The node labels that the queue may use: `[\"*\"]` for all and `[]` for none. Every queue may use " +
			"unlabelled nodes. Null inherits.",
		"default_node_label": "The label for an application that names none, or for unlabelled nodes `\"\"`, which an import " +
			"spells `\"" + queueconf.DefaultPartition + "\"`. Null inherits.",
		"label_capacity":        "By label, `capacity` on the nodes with that label.",
		"label_max_capacity":    "By label, `max_capacity` on the nodes with that label.",
		"label_max_am_fraction": "By label, `max_am_fraction` on the nodes with that label.",

		"disable_preemption": "Keeps the queue's containers from being preempted. Null inherits.",
		"max_lifetime": "The longest lifetime of an application, in whole seconds, such as `\"1h\"`. Null inherits, and " +
			"`\"unlimited\"` overrides a parent's limit. A change leaves existing deadlines alone.",
		"default_lifetime": "The lifetime of an application that is submitted without one, at most `max_lifetime`. Null " +
			"inherits, and `\"unlimited\"` leaves only `max_lifetime`.",
	},
}

// parentSettings is what a tree owns of its parent.
var parentSettings = queueSettings.without(
	"a queue's share belongs to whatever manages the queue and its siblings", "capacity", "max_capacity")

func checkQueueProperty(key string) error {
	switch {
	case key == queueconf.KeyQueues:
		return errors.New("a queue's children are declared as queues, not as a property")
	case strings.HasPrefix(key, "yarn."):
		return fmt.Errorf("%q is a full key; give only what follows the queue's path, "+
			"or set a global key in yarn_scheduler_settings", key)
	}
	return nil
}

// mappingSettings are the global keys that a tree under root owns.
var mappingSettings = &settingTable{
	attributes: queueconf.MappingAttributes,
	descriptions: map[string]string{
		"mappings": "Rules that choose a queue for an application that names none. The first that matches wins. Only for a " +
			"tree under `root`, and not on a Hadoop that takes its rules as JSON.",
		"mappings_override": "Applies `mappings` also to an application that names a queue. Defaults to false. Only for a tree " +
			"under `root`.",
	},
}

// schedulerSettings is the model of yarn_scheduler_settings.
var schedulerSettings = &settingTable{
	checkProperty: checkGlobalProperty,
	propertiesDoc: "Any other global key, by its full name. A key that has an attribute, or belongs to a queue, is refused here. " +
		"Keys that are not listed are left as they are.",
	attributes: queueconf.SchedulerAttributes,
	descriptions: map[string]string{
		"resource_calculator": "What limits placement: `dominant` counts memory and vcores, and `memory` counts memory alone. " +
			"Defaults to `dominant`; on Hadoop, `memory`, and a change there waits for a restart.",
		"min_user_limit_percent": "`min_user_limit_percent` for a queue that sets none. Defaults to 100.",
		"user_limit_factor":      "`user_limit_factor` for a queue that sets none. Defaults to -1, no limit; on Hadoop, 1.",
		"max_am_fraction":        "`max_am_fraction` for a queue that sets none. Defaults to 0.1.",
		"max_applications": "The most applications that the cluster holds, shared by guarantee among the leaves that set no " +
			"`max_applications`. Defaults to 500000 on rmserver and 10000 on Hadoop.",
		"max_parallel_apps": "`max_parallel_apps` for a queue that sets none. Defaults to no limit.",
		"max_parallel_apps_per_user": "The most applications that one user runs at once. Further ones wait. Defaults to no " +
			"limit.",
		"max_parallel_apps_by_user": "By user name, exceptions to `max_parallel_apps_per_user`.",

		"node_locality_delay": "How many offers a container lets pass before it takes another node in the rack of one that it " +
			"names. -1 takes any node at once. Defaults to 40.",
		"rack_locality_additional_delay": "How many more it lets pass before it takes any node. Defaults to -1, which works " +
			"that out from the request.",
		"rack_locality_full_reset": "Starts the delay again after a placement in the right rack, as after one on the right " +
			"node. Defaults to true.",
		"locality_round": "The time that stands for one offer from every node, which bounds the two delays. Defaults to `1s`.",

		"min_allocation_mb":     "The memory of the smallest container. Requests round up to a multiple of it. Defaults to 64.",
		"min_allocation_vcores": "The vcores of the smallest container. Requests round up to a multiple of it. Defaults to 1.",
		"max_allocation_mb":     "The memory of the largest container. A larger one is refused. Defaults to no limit.",
		"max_allocation_vcores": "The vcores of the largest container. A larger one is refused. Defaults to no limit.",
		"max_application_priority": "The highest priority of an application. A higher one is lowered to it. Defaults to no " +
			"limit.",

		"preemption_enabled": "Takes containers back from queues above their guarantee for queues below theirs. Defaults to " +
			"false.",
		"preemption_observe_only":  "Works out what to preempt, but takes nothing. Defaults to false.",
		"preemption_interval":      "The time between rounds of preemption. Defaults to `3s`.",
		"preemption_warning":       "The time from a container's warning to its kill. Defaults to `15s`.",
		"preemption_max_per_round": "The largest fraction of the cluster that one round takes. Defaults to 0.1.",
		"preemption_termination_factor": "The fraction of a queue's excess that one round takes; the rest has time to end by " +
			"itself. Defaults to 0.2.",
		"preemption_ignored_excess": "How far above its guarantee a queue is left alone. Defaults to 0.1, which is 10%.",
	},
}

func checkGlobalProperty(key string) error {
	switch a := mappingSettings.attributeOf(key); {
	case a != nil:
		return fmt.Errorf("%q belongs to the queues; set %s in yarn_queue_tree", key, a.Name)
	case strings.HasPrefix(key, queueconf.Key(api.RootQueue, "")):
		return fmt.Errorf("%q is a key of a queue; set it in yarn_queue or yarn_queue_tree", key)
	}
	return nil
}
