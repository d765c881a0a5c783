package queue

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// checkStartable finds what would keep Hadoop from starting.
// A running Hadoop refuses the same at apply, but a file meets no server until then.
// The keys have their full names, and were written by their kinds.
func checkStartable(keys confKeys) error {
	return schedulerFile{keys, slices.Sorted(maps.Keys(keys))}.check(api.RootQueue)
}

type schedulerFile struct {
	keys  confKeys
	names []string // sorted
}

func (f schedulerFile) check(queue string) error {
	keys := f.keys
	children := splitList(keys[fullKey(queue, keyChildren)])
	isParent := len(children) > 0 || isTrue(keys[fullKey(queue, "auto-create-child-queue.enabled")]) ||
		isTrue(keys[fullKey(queue, "auto-queue-creation-v2.enabled")])
	switch policy := keys[fullKey(queue, keyOrderingPolicy)]; {
	case isParent && (policy == "fifo" || policy == "fair"), !isParent && strings.HasSuffix(policy, "utilization"):
		return fmt.Errorf("%s cannot have the ordering_policy %s: a leaf takes fifo or fair, and a parent utilization or priority-utilization", queue, policy)
	case !isParent:
		if err := f.checkUserWeights(queue); err != nil {
			return err
		}
	}
	for above := parentOf(queue); above != "" && keys[fullKey(queue, keyState)] == string(api.QueueRunning); above = parentOf(above) {
		if keys[fullKey(above, keyState)] == string(api.QueueStopped) {
			return fmt.Errorf("%s cannot be RUNNING while %s is STOPPED; leave its state out", queue, above)
		}
	}
	for _, child := range children {
		if err := f.check(queue + "." + child); err != nil {
			return err
		}
	}
	return nil
}

// checkUserWeights holds a leaf's weights, its own and inherited, to the number of users that it serves at once.
func (f schedulerFile) checkUserWeights(leaf string) error {
	keys, names := f.keys, f.names
	const keyPercent = "minimum-user-limit-percent"
	percent, _ := strconv.ParseFloat(cmp.Or(keys[fullKey(leaf, keyPercent)], keys[api.ConfPrefix+keyPercent], "100"), 64)
	judged := map[string]bool{}
	for queue := leaf; queue != ""; queue = parentOf(queue) {
		prefix := fullKey(queue, "user-settings.")
		for i, _ := slices.BinarySearch(names, prefix); i < len(names) && strings.HasPrefix(names[i], prefix); i++ {
			user, isWeight := strings.CutSuffix(names[i][len(prefix):], ".weight")
			if weight, _ := strconv.ParseFloat(keys[names[i]], 64); isWeight && !judged[user] && weight*percent > 100 {
				return fmt.Errorf("%s has the weight %s in %s, and Hadoop allows at most 100 ÷ min_user_limit_percent; "+
					"lower the weight, or set that to at most %s there", user, formatNumber(weight), leaf, formatNumber(100/weight))
			}
			judged[user] = true
		}
	}
	return nil
}
