package queueconf

import (
	"slices"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

const anyLabel = "*"

var (
	all        = api.Amount{Mode: api.Percent, Value: 100}
	everything = api.Capacity{Memory: all, VCores: all}
)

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
	share := Share{Maximum: everything, AMFraction: q.Shares[""].AMFraction}
	if q.isRoot() {
		share.Capacity = everything
	}
	return share
}

func (q *Queue) readLabels(s *section, parent *Queue) {
	q.Labels = parent.Labels
	switch own := splitList(s.text(KeyLabels)); {
	case !s.has(KeyLabels):
	case !q.isRoot():
		q.Labels = checkLabels(s, own, parent)
	case !slices.Contains(own, anyLabel):
		s.dead(KeyLabels, "root can use every label; narrow its children instead")
	}

	if !s.has(keyDefaultLabel) {
		if slices.Equal(q.Labels, parent.Labels) { // as on Hadoop, narrowing the labels ends the inheritance
			q.DefaultLabel = parent.DefaultLabel
		}
		return
	}
	q.DefaultLabel = s.text(keyDefaultLabel)
	if err := api.ValidateLabel(q.DefaultLabel); err != nil {
		s.invalid(keyDefaultLabel, "%v", err)
	} else if !q.CanUse(q.DefaultLabel) {
		s.invalid(keyDefaultLabel, "%s cannot use the label %s; add it to %s", q.Path, q.DefaultLabel, q.Key(KeyLabels))
	}
}

func checkLabels(s *section, labels []string, parent *Queue) []string {
	for _, label := range labels {
		if err := api.ValidateLabel(label); err != nil && label != anyLabel {
			s.invalid(KeyLabels, "%v", err)
		} else if !parent.CanUse(label) {
			s.invalid(KeyLabels, "%s is more than the parent %s can use; remove it, or add it to %s", label, parent.Path, parent.Key(KeyLabels))
		}
	}
	if slices.Contains(labels, anyLabel) {
		return []string{anyLabel}
	}
	slices.Sort(labels)
	return slices.Compact(labels)
}

func (q *Queue) readShares(s *section, amFraction float64) {
	unlabelled := q.readShare(s, "", amFraction)
	q.Shares = map[string]Share{"": unlabelled}
	for _, pattern := range [...]string{keyLabelCapacity, keyLabelMaxCapacity, keyLabelAMPercent} {
		for name, label := range s.matching(pattern) {
			if err := api.ValidateLabel(label); err != nil {
				s.invalid(name, "%v", err)
				continue
			}
			if !q.CanUse(label) {
				s.dead(name, "%s cannot use the label %s; add it to %s", q.Path, label, q.Key(KeyLabels))
				continue
			}
			if pattern == keyLabelAMPercent && !q.IsLeaf() {
				s.dead(name, notInherited, q.Path)
			}
			if _, done := q.Shares[label]; !done {
				q.Shares[label] = q.readShare(s, label, unlabelled.AMFraction)
			}
		}
	}
}

func (q *Queue) readShare(s *section, label string, amFraction float64) Share {
	capacityName, maximumName := labelled(label, KeyCapacity), labelled(label, KeyMaxCapacity)
	share := Share{Maximum: readMaximum(s, maximumName), AMFraction: s.fraction(labelled(label, KeyAMPercent), amFraction)}
	// Ambari writes -1 for a partition that a queue has no claim on.
	if text := s.text(capacityName); text != "" && (label == "" || !s.minusOne(capacityName)) {
		var err error
		if share.Capacity, err = api.ParseCapacity(text); err != nil {
			s.invalid(capacityName, "%v", err)
		}
	}

	switch {
	case q.isRoot():
		const whole = "root always has the whole of every partition"
		if share.Capacity != everything {
			s.dead(capacityName, whole)
		}
		if exceeds(everything, share.Maximum) {
			s.unsupported(maximumName, whole+"; set the maximum on its children instead")
		} else if share.Maximum != everything {
			s.dead(maximumName, whole)
		}
		share.Capacity, share.Maximum = everything, everything
	case exceeds(share.Capacity, share.Maximum):
		s.invalid(capacityName, "the capacity of %s is above the queue's maximum of %s; lower it, or raise %s", share.Capacity, share.Maximum, q.Key(maximumName))
	}
	return share
}

func readMaximum(s *section, name string) api.Capacity {
	text := s.text(name)
	if text == "" || s.minusOne(name) {
		return everything
	}
	maximum, err := api.ParseCapacity(text)
	switch {
	case err != nil:
		s.invalid(name, "%v", err)
		return everything
	case maximum.Memory.Mode == api.Weight || maximum.VCores.Mode == api.Weight:
		s.invalid(name, "%q has a weight, which cannot be a maximum; write it as 80 or [memory=4096,vcores=4]", text)
		return everything
	}
	if vector := strings.ToLower(text); vector[0] == '[' {
		if !strings.Contains(vector, "memory") {
			maximum.Memory = all
		}
		if !strings.Contains(vector, "vcores") {
			maximum.VCores = all
		}
	}
	return maximum
}

// exceeds reports whether a is above b in a resource that both measure the same way.
func exceeds(a, b api.Capacity) bool {
	above := func(a, b api.Amount) bool { return a.Mode == b.Mode && a.Value > b.Value }
	return above(a.Memory, b.Memory) || above(a.VCores, b.VCores)
}
