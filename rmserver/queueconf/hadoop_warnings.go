package queueconf

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// SiteKeys returns the keys of yarn-site.xml that decide whether some keys of the scheduler's
// configuration are allowed and have an effect, sorted. Their values belong in [Hadoop.Site].
func SiteKeys(keys []string) []string {
	var site []string
	for _, key := range keys {
		switch name := shortName(key); name {
		case KeySubmitACL, KeyAdminACL:
			site = append(site, keyACLsEnabled)
		case keyDefaultPriority:
			site = append(site, keyClusterMaxPriority)
		case KeyLabels, KeyDefaultLabel:
			site = append(site, keyLabelsEnabled)
		case keyMaxAllocation, KeyMaxAllocationMB, KeyMaxAllocationVCores:
			site = append(site, keyClusterMaxMB, keyClusterMaxVCores)
		}
	}
	return sortedSet(site)
}

// onlyInSite are the keys that rmserver takes with the scheduler's, and Hadoop only from yarn-site.xml.
var onlyInSite = []string{keyClusterMinMB, keyClusterMinVCores, keyACLsEnabled, keyLabelsEnabled, KeyPreemption}

// Warnings names the keys of p that h stores although they have no effect, in the order of the keys.
func (h Hadoop) Warnings(p Properties) []api.ConfWarning {
	queues := p.outlines(api.RootQueue)
	warnings := h.ignoredByBothServers(p, queues)
	ignore := func(key, why string) {
		if p[key] != "" && why != "" {
			warnings = append(warnings, api.ConfWarning{Key: key, Message: noEffect + why})
		}
	}
	for _, q := range queues {
		for _, name := range slices.Sorted(maps.Keys(q.values)) {
			ignore(Key(q.path, name), h.whyIgnored(queues[0], q, name))
		}
		warnings = append(warnings, h.maximumsWithoutVCores(q)...)
		if source := h.uninheritedLifetime(q); source != nil {
			warnings = append(warnings, api.ConfWarning{Key: Key(source.path, KeyDefaultLifetime), Message: fmt.Sprintf(
				"has no effect in %s: Hadoop passes a default lifetime on only to a queue that has a maximum; "+
					"give it one, or a default of its own", q.path)})
		}
	}

	if h.mappingsUnread.cause != "" {
		ignore(KeyMappings, h.mappingsUnread.cause)
	}
	if !h.Before34 && !isWord(p[KeyMappingFormat], "json") {
		ignore(KeyJSONMappings, "Hadoop reads it only while "+KeyMappingFormat+" is json")
	}
	if h.Before34 {
		for _, key := range []string{KeyLegacyMode, KeyMappingFormat, KeyJSONMappings} {
			ignore(key, h.needs34())
		}
	}
	for _, key := range onlyInSite {
		ignore(key, "Hadoop reads it only from yarn-site.xml")
	}
	ignore(keyLocalityRound, "only rmserver has it")
	slices.SortStableFunc(warnings, func(a, b api.ConfWarning) int { return strings.Compare(a.Key, b.Key) })
	return warnings
}

func (h Hadoop) needs34() string { return "it needs Hadoop 3.4, and this is " + h.Version }

// ignoredByBothServers returns what rmserver has to say about the keys that Hadoop treats alike: a setting on
// the wrong kind of queue or without the policy that it needs, and a key that is misspelled.
func (h Hadoop) ignoredByBothServers(p Properties, queues []*outline) []api.ConfWarning {
	found := &problems{collectAll: true, suggestions: map[string]string{}}
	c, err := newConfig(p, noLimits)
	if err != nil { // it has a name that only Hadoop allows
		return nil
	}
	_ = c.readSettings(found)

	createsChildren := map[string]bool{}
	for _, q := range queues {
		createsChildren[q.path] = h.createsChildren(q)
	}
	var warnings []api.ConfWarning
	for _, w := range c.warnings {
		path, name := c.tree.keyOwner(w.Key)
		rule, _ := queueKeys.find(name)
		switch {
		case path == Global, createsChildren[path]: // the second may be about a queue that is not there yet
		case path == api.RootQueue && strings.HasPrefix(name, KeyLabels+"."): // see [Hadoop.whyIgnored]
		case rule == nil, strings.HasSuffix(w.Message, unreadByHadoop):
			warnings = append(warnings, w)
		}
	}
	for _, refusal := range found.all {
		path, name := c.tree.keyOwner(refusal.Key)
		isUnknown := path != Global && !queueKeys.has(name) || path == Global && !clusterKeys.has(name)
		if isUnknown && strings.HasPrefix(refusal.Key, confPrefix) {
			warnings = append(warnings, api.ConfWarning{Key: refusal.Key, Message: noEffect + refusal.Message})
		}
	}
	return warnings
}

// whyIgnored returns the reason for which one of a queue's keys has no effect on Hadoop alone, or "".
func (h Hadoop) whyIgnored(root, q *outline, name string) string {
	switch text := q.text(name); name {
	case KeySubmitACL, KeyAdminACL:
		if isWord(h.Site[keyACLsEnabled], "false") && text != everyone {
			return "Hadoop admits everyone until " + keyACLsEnabled + " is true in yarn-site.xml"
		}
	case KeyLabels, KeyDefaultLabel:
		if isWord(h.Site[keyLabelsEnabled], "false") && text != "" && text != anyLabel {
			return "Hadoop has no labels until " + keyLabelsEnabled + " is true in yarn-site.xml"
		}
	case keyDefaultPriority:
		priority, _ := strconv.Atoi(text)
		if most, err := strconv.Atoi(h.Site[keyClusterMaxPriority]); err == nil && priority > most {
			return fmt.Sprintf("Hadoop lowers it to %d; raise %s in yarn-site.xml", most, keyClusterMaxPriority)
		}
	case KeyAllowZeroSum, keyAutoCreateV2:
		if h.Before34 {
			return h.needs34()
		}
	}
	if user, isWeight := matchPattern(keyUserWeight, name); isWeight && !h.readsWeightOf(user) {
		return "Hadoop " + h.Version + " reads the weight only of a user whose name is letters, digits and _; upgrade to 3.4"
	}
	for _, label := range q.labels {
		switch name {
		case ForLabel(label, KeyCapacity):
			return h.whyCapacityIsIgnored(root, q.capacity(label), label)
		case ForLabel(label, KeyMaxCapacity):
			return h.whyMaximumIsIgnored(q, label)
		}
	}
	return ""
}

func (h Hadoop) whyCapacityIsIgnored(root *outline, capacity writtenShare, label string) string {
	switch {
	case capacity.Memory == api.Amount{Mode: api.Absolute} && capacity.VCores.Value > 0:
		return "Hadoop takes a size without memory for none; give it memory"
	case h.Before34 && capacity.Memory.Mode == api.Percent && capacity.Memory.Value > 0 && !inSorted(root.labels, label):
		return fmt.Sprintf("on Hadoop %s root has no share of the label to divide; set %s to 100",
			h.Version, Key(api.RootQueue, ForLabel(label, KeyCapacity)))
	}
	return ""
}

func (h Hadoop) whyMaximumIsIgnored(q *outline, label string) string {
	maximum, hasSize := q.maximum(label), h.isAbsolute(q, label)
	switch {
	case q.isRoot(), maximum.Capacity == fullCapacity:
	case maximum.Memory.Value == 0 && (maximum.Memory.Mode == api.Absolute || h.mixesModes):
		return "Hadoop takes a maximum of 0 for no limit; to keep applications out, stop the queue"
	case h.mixesModes:
	case hasSize && maximum.Memory.Mode == api.Percent:
		return "Hadoop limits a queue whose capacity is a size only by a size; write the maximum as one" + h.mixingAdvice()
	case !hasSize && maximum.Memory.Mode == api.Absolute:
		return "Hadoop limits a queue by a size only if its capacity is one; write the maximum as a percentage" + h.mixingAdvice()
	}
	return ""
}

// maximumsWithoutVCores warns where Hadoop reads a maximum of memory alone as one of 0 vcores, and counts them.
func (h Hadoop) maximumsWithoutVCores(q *outline) (warnings []api.ConfWarning) {
	for _, label := range q.labels {
		if h.countsVCores && !h.mixesModes && h.isAbsolute(q, label) && memoryAlone(q.maximum(label).Capacity) != "" {
			warnings = append(warnings, api.ConfWarning{
				Key:     Key(q.path, ForLabel(label, KeyMaxCapacity)),
				Message: "Hadoop takes the vcores that are left out for a maximum of 0; give them too",
			})
		}
	}
	return warnings
}

// uninheritedLifetime returns the ancestor whose default lifetime a leaf would have on rmserver and lacks on Hadoop, or nil.
func (h Hadoop) uninheritedLifetime(leaf *outline) *outline {
	source := leaf.nearest(setsLifetime(KeyDefaultLifetime))
	if h.isParent(leaf) || source == nil || source == leaf {
		return nil
	}
	if lifetime, _ := source.lifetime(KeyDefaultLifetime); lifetime == 0 {
		return nil
	}
	for q := leaf; q != source; q = q.parent {
		if !q.hasMaxLifetime() {
			return source
		}
	}
	return nil
}

func (o *outline) hasMaxLifetime() bool {
	limit, _ := o.maxLifetime()
	return limit > 0
}
