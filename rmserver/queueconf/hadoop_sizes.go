package queueconf

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// hadoopSize is an absolute capacity or maximum as Hadoop compares it: amounts by resource. Nil stands for none.
type hadoopSize map[string]float64

// sizeOf reads a vector as Hadoop does: one with a percentage or without memory is no size, and what it leaves out is 0.
func sizeOf(s writtenShare) hadoopSize {
	if s.Memory.Mode != api.Absolute || s.Memory.Value == 0 || strings.Contains(s.text, "%") {
		return nil
	}
	size := hadoopSize{"memory": s.Memory.Value, "vcores": 0}
	if s.VCores.Mode == api.Absolute {
		size["vcores"] = s.VCores.Value
	}
	for name, text := range s.others {
		amount, err := parseNumber(text)
		if err != nil {
			amount = math.NaN() // it has a unit, and compares with nothing
		}
		size[name] = amount
	}
	return size
}

func (s hadoopSize) isSet() bool { return s != nil }

func (s hadoopSize) String() string {
	var amounts []string
	for _, name := range slices.Sorted(maps.Keys(s)) {
		amounts = append(amounts, name+"="+formatNumber(s[name]))
	}
	return "[" + strings.Join(amounts, ",") + "]"
}

// isSize reports whether a capacity puts its siblings in absolute mode. From 3.5 a size of nothing does too.
func (h Hadoop) isSize(s writtenShare) bool {
	return sizeOf(s).isSet() || !h.before35 && isWrittenAsSize(s)
}

func isWrittenAsSize(s writtenShare) bool {
	return strings.HasPrefix(s.text, "[") && !strings.Contains(s.text, "%")
}

// exceeds reports whether Hadoop is sure to find a above b. When it counts every resource and each of
// the two has more of one, the answer depends on the cluster's nodes, and is left to Hadoop.
func (h Hadoop) exceeds(a, b hadoopSize) bool {
	if !h.countsVCores {
		return a["memory"] > b["memory"]
	}
	hasMore := false
	for _, name := range slices.Concat(slices.Sorted(maps.Keys(a)), slices.Sorted(maps.Keys(b))) {
		if a[name] != b[name] {
			hasMore = a[name] > b[name]
			if !hasMore {
				break
			}
		}
	}
	return hasMore
}

// maximumSize returns the absolute maximum that Hadoop gives a queue, and the queue that sets it.
// A queue whose capacity is a size inherits its parent's.
func (o *outline) maximumSize(label string) (hadoopSize, *outline) {
	for ; o != nil; o = o.parent {
		if own := sizeOf(o.maximum(label)); own.isSet() || !sizeOf(o.capacity(label)).isSet() {
			return own, o
		}
	}
	return nil, nil
}

// checkMaximumSizes holds a queue's sizes to its parent's absolute maximum.
func (h Hadoop) checkMaximumSizes(o *outline) (faults []Fault) {
	for _, label := range o.labels {
		limit, source := o.parent.maximumSize(label)
		if !limit.isSet() {
			continue
		}
		name, what, share := KeyMaxCapacity, "a maximum", o.maximum(label)
		if !sizeOf(share).isSet() && !h.Before34 {
			name, what, share = KeyCapacity, "a capacity", o.capacity(label)
		}
		if h.exceeds(sizeOf(share), limit) {
			faults = append(faults, Fault{
				Queue: o.path, Name: ForLabel(label, name), Above: o.pathsUpTo(source), Summary: "Size above the parent's maximum",
				Cause: fmt.Sprintf("%s has %s of %s%s, and Hadoop allows no more than the maximum of %s, which it reads as %s",
					o.path, what, share, describeLabel(label), source.path, limit),
				Remedy: "lower it, or raise that maximum",
			})
		}
	}
	return faults
}

// checkOwnSizes adds what [outline.checkMaximums] lets pass: a capacity that is larger only
// in a resource that rmserver lacks, or that the maximum leaves out.
func (h Hadoop) checkOwnSizes(o *outline) (faults []Fault) {
	for _, label := range o.labels {
		capacity, limit := o.capacity(label), sizeOf(o.maximum(label))
		_, inMemory := o.checkMaximum(label, memoryOf)
		_, inVCores := o.checkMaximum(label, vcoresOf)
		if limit.isSet() && !inMemory && !inVCores && h.exceeds(sizeOf(capacity), limit) {
			faults = append(faults, Fault{
				Queue: o.path, Name: ForLabel(label, KeyMaxCapacity), Summary: "Capacity above the maximum",
				Cause: fmt.Sprintf("%s is guaranteed %s%s, and Hadoop reads its maximum as %s",
					o.path, capacity, describeLabel(label), limit),
				Remedy: "give the maximum at least as much of every resource",
			})
		}
	}
	return faults
}

// isAbsolute reports whether Hadoop measures the queue itself in sizes on a partition.
func (h Hadoop) isAbsolute(o *outline, label string) bool {
	if h.Before34 {
		return sizeOf(o.capacity(label)).isSet()
	}
	return isWrittenAsSize(o.capacity(label))
}

// checkLabelModes wants a queue's capacity to be a size on every label that it names, or on none.
func (h Hadoop) checkLabelModes(o *outline) []Fault {
	if o.isRoot() || o.capacity("").unreadable {
		return nil
	}
	for _, label := range o.labels {
		if h.isAbsolute(o, label) != h.isAbsolute(o, "") && !o.capacity(label).unreadable {
			return []Fault{o.labelModesFault(h)}
		}
	}
	return nil
}

func (o *outline) labelModesFault(h Hadoop) Fault {
	items := make([]string, len(o.labels))
	for i, label := range o.labels {
		items[i] = o.capacity(label).String() + describeLabel(label)
	}
	return Fault{
		Queue: o.path, Name: KeyCapacity, Summary: "Capacities mix modes",
		Cause: "Hadoop wants " + o.path + " to measure its capacity in one way on every label that it has a setting for", Items: items,
		Remedy: "write them in one mode" + h.mixingAdvice(),
	}
}
