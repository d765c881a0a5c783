package queueconf

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// CheckHadoopStarts finds the ordering policies, states and user weights that would keep Hadoop
// from starting. A running Hadoop refuses them itself, but nothing checks a file until the restart.
// The values must be spelled as [Attribute.Format] spells them.
func (p Properties) CheckHadoopStarts() error {
	sortedKeys := slices.Sorted(maps.Keys(p))
	for _, queue := range p.Tree().Subtree(api.RootQueue) {
		switch policy, isParent := p.Get(queue, KeyOrderingPolicy), p.IsParent(queue); {
		case isParent && IsLeafPolicy(policy), !isParent && IsParentPolicy(policy):
			return fmt.Errorf("%s cannot have the ordering_policy %s: a leaf takes fifo or fair, "+
				"and a parent utilization or priority-utilization", queue, policy)
		case !isParent:
			if err := p.checkUserWeights(sortedKeys, queue); err != nil {
				return err
			}
		}
		if err := p.checkState(queue); err != nil {
			return err
		}
	}
	return nil
}

func (p Properties) checkState(queue string) error {
	if p.Get(queue, KeyState) != string(api.QueueRunning) {
		return nil
	}
	for ancestor := Parent(queue); ancestor != Global; ancestor = Parent(ancestor) {
		if IsStopped(p.Get(ancestor, KeyState)) {
			return fmt.Errorf("%s cannot be RUNNING while %s is STOPPED; leave its state out", queue, ancestor)
		}
	}
	return nil
}

// checkUserWeights refuses a weight, the leaf's own or inherited, above the number of users that the leaf serves at once.
func (p Properties) checkUserWeights(sortedKeys []string, leaf string) error {
	percent, _ := strconv.ParseFloat(cmp.Or(p.Get(leaf, KeyMinUserLimitPercent), p[confPrefix+KeyMinUserLimitPercent], "100"), 64)
	namePrefix, nameSuffix, _ := strings.Cut(keyUserWeight, "*")
	seen := map[string]bool{} // the nearest queue's weight counts
	for queue := leaf; queue != Global; queue = Parent(queue) {
		prefix := Key(queue, namePrefix)
		first, _ := slices.BinarySearch(sortedKeys, prefix)
		for _, key := range sortedKeys[first:] {
			if !strings.HasPrefix(key, prefix) {
				break
			}
			user, isWeight := strings.CutSuffix(key[len(prefix):], nameSuffix)
			if weight, _ := strconv.ParseFloat(p[key], 64); isWeight && !seen[user] && weight*percent > 100 {
				return fmt.Errorf("%s has the weight %s in %s, and Hadoop allows at most 100 ÷ min_user_limit_percent; "+
					"lower the weight, or set that to at most %s there", user, formatNumber(weight), leaf, formatNumber(100/weight))
			}
			seen[user] = true
		}
	}
	return nil
}
