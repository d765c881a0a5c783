package queue

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

// checkStartable finds what would keep Hadoop from starting.
// A running Hadoop refuses the same at apply, but a file meets no server until then.
// The attributes wrote props, so its values are normalized.
func checkStartable(props queueconf.Properties) error {
	sortedKeys := slices.Sorted(maps.Keys(props))
	for _, queue := range props.Tree().Subtree(api.RootQueue) {
		switch policy, isParent := props.Get(queue, queueconf.KeyOrderingPolicy), props.IsParent(queue); {
		case isParent && (policy == "fifo" || policy == "fair"), !isParent && strings.HasSuffix(policy, "utilization"):
			return fmt.Errorf("%s cannot have the ordering_policy %s: a leaf takes fifo or fair, "+
				"and a parent utilization or priority-utilization", queue, policy)
		case !isParent:
			if err := checkUserWeights(props, sortedKeys, queue); err != nil {
				return err
			}
		}
		if err := checkState(props, queue); err != nil {
			return err
		}
	}
	return nil
}

func checkState(props queueconf.Properties, queue string) error {
	if props.Get(queue, queueconf.KeyState) != string(api.QueueRunning) {
		return nil
	}
	for ancestor := queueconf.Parent(queue); ancestor != queueconf.Global; ancestor = queueconf.Parent(ancestor) {
		if queueconf.IsStopped(props.Get(ancestor, queueconf.KeyState)) {
			return fmt.Errorf("%s cannot be RUNNING while %s is STOPPED; leave its state out", queue, ancestor)
		}
	}
	return nil
}

// checkUserWeights refuses a weight, the leaf's own or inherited, above the number of users that the leaf serves at once.
func checkUserWeights(props queueconf.Properties, sortedKeys []string, leaf string) error {
	const keyPercent = queueconf.KeyMinUserLimitPercent
	percent, _ := strconv.ParseFloat(cmp.Or(props.Get(leaf, keyPercent), props[api.ConfPrefix+keyPercent], "100"), 64)
	seen := map[string]bool{} // the nearest queue's weight counts
	for queue := leaf; queue != queueconf.Global; queue = queueconf.Parent(queue) {
		prefix := queueconf.Key(queue, "user-settings.")
		first, _ := slices.BinarySearch(sortedKeys, prefix)
		for _, key := range sortedKeys[first:] {
			if !strings.HasPrefix(key, prefix) {
				break
			}
			user, isWeight := strings.CutSuffix(key[len(prefix):], ".weight")
			if weight, _ := strconv.ParseFloat(props[key], 64); isWeight && !seen[user] && weight*percent > 100 {
				return fmt.Errorf("%s has the weight %s in %s, and Hadoop allows at most 100 ÷ min_user_limit_percent; "+
					"lower the weight, or set that to at most %s there", user, formatNumber(weight), leaf, formatNumber(100/weight))
			}
			seen[user] = true
		}
	}
	return nil
}
