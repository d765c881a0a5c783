package queueconf

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// Check returns the faults of [Properties.Check], and whatever else h would refuse or misread in top and below it.
func (h Hadoop) Check(p Properties, top string) []Fault {
	queues := p.outlines(top)
	var faults []Fault
	var allLabels []string
	for _, q := range queues {
		faults = append(faults, h.checkValues(q)...)
		allLabels = append(allLabels, q.labels...)
		if h.Before34 {
			q.sizedChildren = nil // it takes a percentage of the whole, not of what the sizes leave
		}
	}
	if len(faults) > 0 { // the other rules would compare values that h cannot read
		return faults
	}
	faults = contradictions(queues, h.countsVCores)
	for _, q := range queues {
		faults = append(faults, slices.Concat(q.checkTotals(), h.checkOwnSizes(q), h.checkMaximumSizes(q),
			h.checkOrdering(q), q.checkState(), h.checkUserLimits(p, q), h.checkLargestContainer(q))...)
		if h.mixesModes {
			continue
		}
		group := siblings{q, h, q.labels}
		if q.isRoot() && !h.Before34 {
			group.labels = sortedSet(allLabels)
		}
		if mixed := h.checkLabelModes(q); mixed != nil {
			faults = append(faults, mixed...)
		} else if len(q.children) > 0 {
			faults = append(faults, group.check()...)
		}
	}
	if top == api.RootQueue && h.mappingsUnread.cause == "" {
		faults = append(faults, p.checkMappings(queues, h)...)
	}
	return faults
}

func (h Hadoop) checkValues(o *outline) (faults []Fault) {
	for _, name := range slices.Sorted(maps.Keys(o.values)) {
		if a, _ := QueueAttributes.Find(name); a != nil {
			faults = append(faults, h.CheckValue(a, o.path, name, o.text(name))...)
		}
	}
	return faults
}

func (h Hadoop) createsChildren(o *outline) bool {
	return isWord(o.values[keyAutoCreateV1], "true") || isWord(o.values[keyAutoCreateV2], "true") && !h.Before34
}

func (h Hadoop) isParent(o *outline) bool { return len(o.children) > 0 || h.createsChildren(o) }

func (h Hadoop) checkOrdering(o *outline) []Fault {
	policy, kind := strings.ToLower(o.text(KeyOrderingPolicy)), "leaf"
	fits := !IsParentPolicy(policy)
	if h.isParent(o) {
		kind, fits = "parent", !IsLeafPolicy(policy)
	}
	if fits {
		return nil
	}
	return []Fault{{
		Queue: o.path, Name: KeyOrderingPolicy, Summary: "Ordering policy for another kind of queue",
		Cause:  fmt.Sprintf("%s is a %s, and cannot have the ordering policy %s on Hadoop", o.path, kind, policy),
		Remedy: "give a leaf fifo or fair, and a queue that has children by then utilization or priority-utilization",
	}}
}

func (o *outline) checkState() []Fault {
	if !isWord(o.values[KeyState], string(api.QueueRunning)) {
		return nil
	}
	stopped := o.nearest(func(q *outline) bool { return IsStopped(q.values[KeyState]) })
	if stopped == nil {
		return nil
	}
	return []Fault{{
		Queue: o.path, Name: KeyState, Above: o.pathsUpTo(stopped), Summary: "Running queue below a stopped one",
		Cause:  fmt.Sprintf("%s cannot be RUNNING on Hadoop while %s is STOPPED", o.path, stopped.path),
		Remedy: "leave its state out",
	}}
}

var wordCharacters = regexp.MustCompile(`^\w+$`)

func (h Hadoop) readsWeightOf(user string) bool {
	return !h.Before34 || wordCharacters.MatchString(user)
}

// checkUserLimits refuses a weight, the leaf's own or inherited, above the number of users that the leaf serves at once.
func (h Hadoop) checkUserLimits(p Properties, leaf *outline) []Fault {
	if h.isParent(leaf) {
		return nil
	}
	text := leaf.text(KeyMinUserLimitPercent)
	if h.Before34 && strings.Contains(text, ".") {
		return []Fault{{
			Queue: leaf.path, Name: KeyMinUserLimitPercent, Summary: notSupported, Unsupported: true,
			Cause:  fmt.Sprintf("%s has a minimum user limit of %s%%, and Hadoop %s reads only whole numbers", leaf.path, text, h.Version),
			Remedy: "round it",
		}}
	}
	var global []string
	if text == "" && !h.Before34 {
		text, global = strings.TrimSpace(p[confPrefix+KeyMinUserLimitPercent]), []string{Global}
	}
	percent, _ := strconv.ParseFloat(cmp.Or(text, "100"), 32)
	seen := map[string]bool{} // the nearest queue's weight counts
	for q := leaf; q != nil; q = q.parent {
		for _, name := range slices.Sorted(maps.Keys(q.values)) {
			user, isWeight := matchPattern(keyUserWeight, name)
			if !isWeight || seen[user] || !h.readsWeightOf(user) {
				continue
			}
			seen[user] = true
			if weight, _ := strconv.ParseFloat(q.text(name), 32); float32(weight) > 100/float32(min(percent, 100)) {
				return []Fault{{
					Queue: q.path, Name: name, Above: append(leaf.pathsUpTo(q), global...), Summary: "User weight too high",
					Cause: fmt.Sprintf("the user %s has the weight %s in %s, and Hadoop allows at most 100 ÷ the minimum user limit percent",
						user, q.text(name), leaf.path),
					Remedy: fmt.Sprintf("lower the weight, or set that to at most %d there", int(100/weight)),
				}}
			}
		}
	}
	return nil
}

// checkLargestContainer holds a queue's largest container to the cluster's, if that is known.
func (h Hadoop) checkLargestContainer(o *outline) (faults []Fault) {
	check := func(name string, own float64, unit, siteKey string) {
		if limit, err := strconv.ParseFloat(h.Site[siteKey], 64); err == nil && own > limit {
			faults = append(faults, Fault{
				Queue: o.path, Name: name, Above: []string{Global}, Summary: "Largest container above the cluster's",
				Cause: fmt.Sprintf("%s allows a container of %s %s, which is larger than the cluster setting, %s = %s",
					o.path, formatNumber(own), unit, siteKey, h.Site[siteKey]),
				Remedy: "lower it, or raise that in yarn-site.xml",
			})
		}
	}
	if text := o.text(keyMaxAllocation); text != "" {
		size := readWritten("["+strings.Trim(text, "[]")+"]", api.Capacity{}, api.ParseCapacity)
		check(keyMaxAllocation, size.Memory.Value, "MB", keyClusterMaxMB)
		check(keyMaxAllocation, size.VCores.Value, "vcores", keyClusterMaxVCores)
		return faults
	}
	memory, _ := parseNumber(o.text(KeyMaxAllocationMB))
	vcores, _ := parseNumber(o.text(KeyMaxAllocationVCores))
	check(KeyMaxAllocationMB, memory, "MB", keyClusterMaxMB)
	check(KeyMaxAllocationVCores, vcores, "vcores", keyClusterMaxVCores)
	return faults
}
