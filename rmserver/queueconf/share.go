package queueconf

import (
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
		q.Labels = checkLabels(r, own, parent)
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
	} else if !q.CanUse(q.DefaultLabel) {
		r.invalid(KeyDefaultLabel, "%s cannot use the label %s; add it to %s", q.Path, q.DefaultLabel, q.Key(KeyLabels))
	}
}

func checkLabels(r *reader, labels []string, parent *Queue) []string {
	for _, label := range labels {
		if err := api.ValidateLabel(label); err != nil && label != anyLabel {
			r.invalid(KeyLabels, "%v", err)
		} else if !parent.CanUse(label) {
			r.invalid(KeyLabels, "%s is more than the parent %s can use; remove it, or add it to %s",
				label, parent.Path, parent.Key(KeyLabels))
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
			r.invalid(capacityName, "%v", err)
		}
		share.Capacity = capacity
	}

	switch {
	case q.isRoot():
		const rootHasAll = "root always has the whole of every partition"
		if share.Capacity != fullCapacity {
			r.ignoreIfSet(capacityName, rootHasAll)
		}
		if Exceeds(fullCapacity, share.Maximum) {
			r.unsupported(maximumName, rootHasAll+"; set the maximum on its children instead")
		} else if share.Maximum != fullCapacity {
			r.ignoreIfSet(maximumName, rootHasAll)
		}
		share.Capacity, share.Maximum = fullCapacity, fullCapacity
	case Exceeds(share.Capacity, share.Maximum):
		r.invalid(capacityName, "the capacity of %s is above the queue's maximum of %s; lower it, or raise %s",
			share.Capacity, share.Maximum, q.Key(maximumName))
	}
	return share
}

func readMaximum(r *reader, name string) api.Capacity {
	text := r.text(name)
	if text == "" {
		return fullCapacity
	}
	maximum, err := ParseMaximum(text)
	if err != nil {
		r.invalid(name, "%v", err)
		return fullCapacity
	}
	return maximum
}
