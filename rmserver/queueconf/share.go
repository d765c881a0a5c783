package queueconf

import (
	"maps"
	"slices"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

const anyLabel = "*"

// CanUse reports whether q may run containers on the nodes with label.
// Every queue may use the unlabelled nodes.
func (q *Queue) CanUse(label string) bool {
	return label == "" || slices.Contains(q.Labels, anyLabel) || slices.Contains(q.Labels, label)
}

// Share returns q's claim on the partition with label. Root has all of every
// partition. Another queue has no guarantee and no maximum where it names none.
func (q *Queue) Share(label string) Share {
	if share, ok := q.Shares[label]; ok {
		return share
	}
	share := Share{Maximum: fullCapacity, AMFraction: q.Shares[""].AMFraction}
	if q.isRoot() {
		share.Capacity = fullCapacity
	}
	return share
}

func (q *Queue) readLabels(r *reader, parent *Queue) {
	q.Labels = parent.Labels
	switch own := SplitList(r.text(KeyLabels)); {
	case !r.has(KeyLabels):
	case !q.isRoot():
		q.Labels = validLabels(r, own)
	case !slices.Contains(own, anyLabel):
		r.ignoreIfSet(KeyLabels, "root can use every label; narrow its children instead")
	}

	if !r.has(KeyDefaultLabel) {
		if slices.Equal(q.Labels, parent.Labels) { // as on Hadoop, narrowing the labels ends the inheritance
			q.DefaultLabel = parent.DefaultLabel
		}
		return
	}
	q.DefaultLabel = r.text(KeyDefaultLabel)
	if err := api.ValidateLabel(q.DefaultLabel); err != nil {
		r.invalid(KeyDefaultLabel, "%v", err)
	}
}

func validLabels(r *reader, labels []string) []string {
	for _, label := range labels {
		if err := api.ValidateLabel(label); err != nil && label != anyLabel {
			r.invalid(KeyLabels, "%v", err)
		}
	}
	if slices.Contains(labels, anyLabel) {
		return []string{anyLabel}
	}
	return sortedSet(labels)
}

func (q *Queue) readShares(r *reader, amFraction float64) {
	unlabelled := q.readShare(r, "", amFraction)
	q.Shares = map[string]Share{"": unlabelled}
	for _, pattern := range [...]string{keyLabelCapacity, keyLabelMaxCapacity, keyLabelAMPercent} {
		for name, label := range r.matching(pattern) {
			if err := api.ValidateLabel(label); err != nil {
				r.invalid(name, "%v", err)
				continue
			}
			if !q.CanUse(label) {
				r.ignoreIfSet(name, "%s cannot use the label %s; add it to %s", q.Path, label, q.Key(KeyLabels))
				continue
			}
			if pattern == keyLabelAMPercent && !q.IsLeaf() {
				r.ignoreIfSet(name, notInherited, q.Path)
			}
			if _, done := q.Shares[label]; !done {
				q.Shares[label] = q.readShare(r, label, unlabelled.AMFraction)
			}
		}
	}
}

func (q *Queue) readShare(r *reader, label string, amFraction float64) Share {
	capacityName, maximumName := ForLabel(label, KeyCapacity), ForLabel(label, KeyMaxCapacity)
	share := Share{Maximum: readMaximum(r, maximumName), AMFraction: r.fraction(ForLabel(label, KeyAMPercent), amFraction)}
	// Ambari writes -1 for a partition that a queue has no claim on.
	if text := r.text(capacityName); text != "" && (label == "" || !isMinusOne(text)) {
		capacity, err := api.ParseCapacity(text)
		if err != nil {
			refuseShare(r, capacityName, err)
		}
		share.Capacity = capacity
	}

	if q.isRoot() {
		const rootHasAll = "root always has the whole of every partition"
		if share.Capacity != fullCapacity {
			r.ignoreIfSet(capacityName, rootHasAll)
		}
		if isPart(share.Maximum.Memory) || isPart(share.Maximum.VCores) {
			r.unsupported(maximumName, rootHasAll+"; set the maximum on its children instead")
		} else if share.Maximum != fullCapacity {
			r.ignoreIfSet(maximumName, rootHasAll)
		}
		share.Capacity, share.Maximum = fullCapacity, fullCapacity
	}
	return share
}

func isPart(a api.Amount) bool { return a.Mode == api.Percent && a.Value < 100 }

// refuseShare reports why a capacity or a maximum cannot be read.
func refuseShare(r *reader, name string, err error) {
	if _, others := splitResources(r.text(name)); len(others) > 0 {
		r.unsupported(name, "%s is neither memory nor vcores, which are all that rmserver schedules; take it out of the size",
			slices.Min(slices.Collect(maps.Keys(others))))
	} else {
		r.invalid(name, "%v", err)
	}
}

func readMaximum(r *reader, name string) api.Capacity {
	text := r.text(name)
	if text == "" {
		return fullCapacity
	}
	maximum, err := ParseMaximum(text)
	if err != nil {
		refuseShare(r, name, err)
		return fullCapacity
	}
	return maximum
}
