package queueconf

import (
	"fmt"
	"math"
	"slices"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// totalTolerance is how far Hadoop lets percentages miss 100, as a fraction, so that thirds can be written.
const totalTolerance = 0.0005

// childLabels returns "" and each label that a child names, sorted.
func (o *outline) childLabels() []string {
	var labels []string
	for _, child := range o.children {
		labels = append(labels, child.labels...)
	}
	return sortedSet(labels)
}

// total sums the percentages of the children, of the resource that has more of them, as a fraction.
// It has Hadoop's precision, so that the two agree at the edge of [totalTolerance].
func (o *outline) total(label string) float32 {
	sum := func(of resourceOf) (total float32) {
		for _, child := range o.children {
			if amount := of(child.capacity(label).Capacity); amount.Mode == api.Percent {
				total += float32(amount.Value) / 100
			}
		}
		return total
	}
	return max(sum(memoryOf), sum(vcoresOf))
}

func isNear(fraction, want float32) bool { return max(fraction-want, want-fraction) <= totalTolerance }

func formatPercent(fraction float32) string {
	return formatNumber(math.Round(float64(fraction)*1e6)/1e4) + "%"
}

// childrenFault is a fault of the children's capacities on one partition. cause follows its subject.
func (o *outline) childrenFault(label, summary, cause, remedy string) Fault {
	items := make([]string, len(o.children))
	for i, child := range o.children {
		items[i] = fmt.Sprintf("%s: %s", child.path, child.capacity(label))
	}
	return Fault{
		Queue: o.path, Name: KeyQueues, Summary: summary,
		Cause: fmt.Sprintf("the capacities under %s%s %s", o.path, describeLabel(label), cause), Items: items, Remedy: remedy,
	}
}

// checkTotals refuses percentages that promise more than there is.
func (o *outline) checkTotals() (faults []Fault) {
	for _, label := range o.childLabels() {
		if total := o.total(label); total > 1 && !isNear(total, 1) {
			faults = append(faults, o.childrenFault(label, "Capacities total more than 100%",
				"total "+formatPercent(total), "lower them to a total of 100%"))
		}
	}
	return faults
}

// siblings is a parent and its children under the rules of Hadoop's legacy queue mode.
type siblings struct {
	*outline
	hadoop Hadoop
	// labels are the partitions that Hadoop checks: those that the parent names, and from 3.4 all for root.
	labels []string
}

// check returns the first rule that the children break.
func (s siblings) check() []Fault {
	for _, q := range append([]*outline{s.outline}, s.children...) {
		if slices.ContainsFunc(s.labels, func(label string) bool { return q.capacity(label).unreadable }) {
			return nil
		}
	}
	mode, mixedOn, mixed := s.mode(s.children)
	parentMode, _, parentMixes := s.mode([]*outline{s.outline})
	switch {
	case mixed:
		fault := s.childrenFault(mixedOn, "Capacities mix modes",
			"have percentages, weights or sizes, which Hadoop does not let siblings mix",
			"write them in one mode"+s.hadoop.mixingAdvice())
		if mixedOn != "" {
			fault.Above = []string{s.path}
			fault.Remedy = "write them in the mode of the unlabelled nodes" + s.hadoop.mixingAdvice()
		}
		return []Fault{fault}
	case s.isRoot():
	case parentMixes:
		return []Fault{s.labelModesFault(s.hadoop)}
	case (mode == api.Absolute) != (parentMode == api.Absolute), s.hadoop.Before34 && s.hasChildUnlikeItself():
		return []Fault{s.withParent(s.childrenFault("", "Capacities mix modes",
			fmt.Sprintf("must be sizes on Hadoop if and only if that of %s is, which is %s", s.path, s.capacity("")),
			"give sizes to all of them or to none"+s.hadoop.mixingAdvice()))}
	}
	for _, label := range s.labels {
		faults := s.checkSizes(label)
		if mode == api.Percent && faults == nil {
			faults = s.checkPercentages(label, parentMode == api.Percent)
		}
		if faults != nil {
			return faults
		}
	}
	return nil
}

// mode returns how Hadoop takes the capacities of queues to be measured, or a label on which it finds a mix.
func (s siblings) mode(queues []*outline) (mode api.CapacityMode, mixedOn string, mixed bool) {
	var percent, weight, size bool
	var percentOn, weightOn string
	for _, q := range queues {
		for _, label := range slices.Backward(s.labels) {
			switch c := q.capacity(label); {
			case s.hadoop.isSize(c):
				size = true
				percent = false // Hadoop overlooks the percentages that are listed before a size
			case c.Memory.Mode == api.Weight:
				weight, weightOn = true, label
			case c.Memory.Mode == api.Percent && c.Memory.Value > 0:
				percent, percentOn = true, label
			}
		}
	}
	switch {
	case weight:
		return api.Weight, max(percentOn, weightOn), percent || size
	case size:
		return api.Absolute, percentOn, percent && !s.hadoop.Before34
	}
	return api.Percent, "", false
}

func (s siblings) hasChildUnlikeItself() bool {
	return slices.ContainsFunc(s.children, func(child *outline) bool {
		return s.hadoop.isSize(child.capacity("")) != s.hadoop.isSize(s.capacity(""))
	})
}

func (s siblings) withParent(f Fault) Fault {
	f.Above = []string{s.path}
	return f
}

// checkPercentages wants a total of 100% under a parent that has a share, and of 0% under one that has none.
// Under a parent with a weight either will do.
func (s siblings) checkPercentages(label string, parentHasPercentage bool) []Fault {
	own := float32(1)
	if capacity := s.capacity(label).Memory; !s.isRoot() {
		own = 0
		if capacity.Mode == api.Percent {
			own = float32(capacity.Value) / 100
		}
	}
	total := s.total(label)
	isZero, hasShare := isNear(total, 0), !isNear(own, 0)
	eitherWillDo := !parentHasPercentage || isWord(s.values[KeyAllowZeroSum], "true")
	if s.hadoop.Before34 {
		isZero, hasShare, eitherWillDo = total == 0, own > 0, false
	}

	var fault Fault
	switch {
	case total > 1 && !isNear(total, 1): // [outline.checkTotals] has refused it
		return nil
	case own == 0 && !isZero && !eitherWillDo:
		fault = s.withParent(s.childrenFault(label, "Capacities under a queue that has none",
			fmt.Sprintf("total %s, and Hadoop requires 0%% while %s itself has 0%%", formatPercent(total), s.path),
			"give "+s.path+" a share, or them none"))
	case isNear(total, 1), isZero && (!hasShare || eitherWillDo):
		return nil
	default:
		fault = s.childrenFault(label, "Capacities total less than 100%",
			"total "+formatPercent(total)+", and Hadoop requires 100%", "give the rest to one of them")
		if isZero || label != "" {
			fault = s.withParent(fault)
		}
	}
	if !s.hadoop.Before34 && (isZero || isNear(total, 1)) {
		fault.Remedy += "; or set " + KeyAllowZeroSum + " on " + s.path + ", which Hadoop reads when it starts or creates that queue"
	}
	return []Fault{fault}
}

// checkSizes refuses sizes that add up to more than the parent's.
func (s siblings) checkSizes(label string) []Fault {
	sum := hadoopSize{}
	for _, child := range s.children {
		for name, amount := range sizeOf(child.capacity(label)) {
			sum[name] += amount
		}
	}
	own := sizeOf(s.capacity(label))
	if !own.isSet() || !s.hadoop.exceeds(sum, own) {
		return nil
	}
	return []Fault{s.withParent(s.childrenFault(label, "Capacities total more than the parent's",
		fmt.Sprintf("total %s, and %s has only %s", sum, s.path, s.capacity(label)), "lower them, or raise the parent's"))}
}
