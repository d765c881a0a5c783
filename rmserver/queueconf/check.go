package queueconf

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// Check returns the faults of top and the queues below it that hold whatever the server.
// It assumes nothing about the queues above top, nor about the share of top itself.
func (p Properties) Check(top string) []Fault {
	queues := p.outlines(top)
	faults := contradictions(queues, false)
	for _, q := range queues {
		faults = append(faults, q.checkTotals()...)
	}
	if top == api.RootQueue {
		faults = append(faults, p.checkMappings(queues, Hadoop{})...)
	}
	return faults
}

// contradictions finds the settings that cannot hold together. [Parse] refuses them too.
func contradictions(queues []*outline, countsVCores bool) (faults []Fault) {
	for _, q := range queues {
		faults = append(faults, slices.Concat(q.checkMaximums(countsVCores), q.checkLifetimes(), q.checkLabels())...)
	}
	return faults
}

// resourceOf picks one resource of a capacity.
type resourceOf func(api.Capacity) api.Amount

func memoryOf(c api.Capacity) api.Amount { return c.Memory }
func vcoresOf(c api.Capacity) api.Amount { return c.VCores }

// checkMaximums refuses a guarantee that the queue's own maximum would keep it from reaching.
func (o *outline) checkMaximums(countsVCores bool) (faults []Fault) {
	if o.isRoot() {
		return nil
	}
	for _, label := range o.labels {
		fault, found := o.checkMaximum(label, memoryOf)
		if !found && countsVCores {
			fault, found = o.checkMaximum(label, vcoresOf)
		}
		if found {
			faults = append(faults, fault)
		}
	}
	return faults
}

func (o *outline) checkMaximum(label string, of resourceOf) (Fault, bool) {
	capacity, maximum := o.capacity(label), o.maximum(label)
	own, limit := of(capacity.Capacity), of(maximum.Capacity)
	if own.Mode != limit.Mode || own.Value <= limit.Value {
		return Fault{}, false
	}
	fault := Fault{
		Queue: o.path, Name: ForLabel(label, KeyCapacity), Summary: "Capacity above the maximum",
		Cause:  fmt.Sprintf("%s is guaranteed %s%s but may hold at most %s", o.path, capacity, describeLabel(label), maximum),
		Remedy: "lower its capacity, or raise its maximum",
	}
	if own.Mode == api.Absolute {
		return fault, true
	}
	// The two are percentages of different things: the parent's guarantee and the parent's maximum.
	guaranteed, most, known := o.percentOfPartition(label, of)
	if known && !o.parent.isRoot() {
		fault.Above = o.pathsUpTo(nil)
		fault.Cause += fmt.Sprintf(", which come to %.6g%% and %.6g%% of the cluster", guaranteed, most)
	}
	const rounding = 1e-9
	return fault, known && guaranteed > most+rounding
}

// percentOfPartition returns the queue's guarantee and an upper bound of its maximum, if percentages alone decide the former.
func (o *outline) percentOfPartition(label string, of resourceOf) (guaranteed, most float64, known bool) {
	guaranteed, most = 100, 100
	for ; !o.isRoot(); o = o.parent {
		capacity := of(o.capacity(label).Capacity)
		if o.parent == nil || o.parent.sizedChildren[label] || capacity.Mode != api.Percent {
			return 0, 0, false
		}
		guaranteed *= capacity.Value / 100
		if maximum := of(o.maximum(label).Capacity); maximum.Mode == api.Percent {
			most *= maximum.Value / 100
		}
	}
	return guaranteed, most, true
}

// lifetime reads one of the queue's own lifetimes, where 0 is unlimited.
func (o *outline) lifetime(name string) (d time.Duration, set bool) {
	seconds, err := strconv.ParseInt(o.text(name), 10, 64)
	return time.Duration(min(seconds, int64(api.MaxDuration/time.Second))) * time.Second, err == nil && seconds >= 0
}

func setsLifetime(name string) func(*outline) bool {
	return func(o *outline) bool {
		_, set := o.lifetime(name)
		return set
	}
}

// maxLifetime returns the maximum in force, which is 0 for none, and the queue that sets it, if any.
func (o *outline) maxLifetime() (time.Duration, *outline) {
	source := o.nearest(setsLifetime(KeyMaxLifetime))
	if source == nil {
		return 0, nil
	}
	limit, _ := source.lifetime(KeyMaxLifetime)
	return limit, source
}

func (o *outline) checkLifetimes() []Fault {
	lifetime, set := o.lifetime(KeyDefaultLifetime)
	if !set {
		return nil
	}
	limit, source := o.maxLifetime()
	if limit == 0 || lifetime <= limit {
		return nil
	}
	origin := "its maximum"
	if source != o {
		origin = "the maximum that it inherits from " + source.path
	}
	return []Fault{{
		Queue: o.path, Name: KeyDefaultLifetime, Above: o.pathsUpTo(source), Summary: "Default lifetime above the maximum",
		Cause: fmt.Sprintf("%s has a default lifetime of %s, but %s is %s",
			o.path, api.FormatDuration(lifetime), origin, api.FormatDuration(limit)),
		Remedy: "shorten the default, or raise the maximum",
	}}
}

// deniesLabel returns the queue whose list of labels keeps o from using a label, or nil.
func (o *outline) deniesLabel(label string) *outline {
	source := o.nearest(func(q *outline) bool { return q.values[KeyLabels] != "" && !q.isRoot() })
	if source == nil || label == "" || inSorted(source.accessible, anyLabel) || inSorted(source.accessible, label) {
		return nil
	}
	return source
}

func (o *outline) checkLabels() (faults []Fault) {
	if source := o.deniesLabel(o.text(KeyDefaultLabel)); source != nil {
		faults = append(faults, Fault{
			Queue: o.path, Name: KeyDefaultLabel, Above: o.pathsUpTo(source), Summary: "Default label out of reach",
			Cause:  fmt.Sprintf("%s cannot use the label %s, which is its default", o.path, o.text(KeyDefaultLabel)),
			Remedy: "add it to the labels of " + source.path + ", or choose another",
		})
	}
	for _, label := range o.accessible {
		if source := o.parent.deniesLabel(label); source != nil {
			return append(faults, Fault{
				Queue: o.path, Name: KeyLabels, Above: o.pathsUpTo(source), Summary: "Label out of reach",
				Cause:  fmt.Sprintf("%s lists the label %s, which is more than the parent %s can use", o.path, label, o.parent.path),
				Remedy: "remove it, or add it to the labels of " + source.path,
			})
		}
	}
	return faults
}
