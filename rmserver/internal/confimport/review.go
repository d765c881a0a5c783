package confimport

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

// reviewer collects notes on what a server would refuse, by full key.
type reviewer struct {
	*Source
	notes map[string][]string
}

func (r reviewer) note(key, format string, args ...any) {
	r.notes[key] = append(r.notes[key], fmt.Sprintf(format, args...))
}

func review(s *Source, t *tree) map[string][]string {
	r := reviewer{s, map[string][]string{}}
	values := make(map[string]string, len(s.properties))
	for key, prop := range s.properties {
		values[key] = prop.Value
		if name := variableReference.FindString(prop.Value); name != "" && !s.stored {
			r.note(key, "The file does not set %s, so it stays as it is.", name)
		}
	}
	for _, refusal := range queueconf.Refusals(values) {
		r.note(refusal.Key, "rmserver would refuse this: %s.", refusal.Message)
	}
	for _, q := range t.queues {
		r.noteOrphanedKeys(q)
		if len(q.children) > 0 {
			r.noteSiblingRules(q)
		}
	}
	return r.notes
}

// noteOrphanedKeys notes the keys of a queue that no list of children names.
func (r reviewer) noteOrphanedKeys(q *scope) {
	for _, key := range q.keys {
		if missing, ok := strings.CutSuffix(key, "."+queueconf.KeyCapacity); ok && !strings.Contains(missing, ".") {
			r.note(q.fullKey(key), "There is no queue %s.%s, so its keys have no effect.", q.path, missing)
		}
	}
}

// noteSiblingRules notes what today's Hadoop refuses of a parent and its children.
func (r reviewer) noteSiblingRules(q *scope) {
	key := q.fullKey(queueconf.KeyOrderingPolicy)
	if policy := strings.ToLower(strings.TrimSpace(r.properties[key].Value)); queueconf.IsLeafPolicy(policy) {
		r.note(key, "Today's Hadoop refuses %s on a parent, and rmserver ignores it; remove it, or set it on the leaves.", policy)
	}

	type partition struct {
		siblings   queueconf.Siblings
		firstKey   string // the full key that the note goes on
		unreadable bool
	}
	partitions := map[string]partition{} // by label
	for _, child := range q.children {
		for _, key := range child.keys {
			label, ok := queueconf.CapacityLabel(key)
			if !ok {
				continue
			}
			capacity, err := api.ParseCapacity(r.properties[child.fullKey(key)].Value)
			p := partitions[label]
			p.siblings = append(p.siblings, queueconf.Sibling{Path: child.path, Capacity: capacity})
			p.firstKey = cmp.Or(p.firstKey, child.fullKey(key))
			p.unreadable = p.unreadable || err != nil
			partitions[label] = p
		}
	}
	for _, label := range slices.Sorted(maps.Keys(partitions)) {
		p, which := partitions[label], "under "+q.path
		if label != "" {
			which = "for the label " + label + " " + which
		}
		own, _ := api.ParseCapacity(r.properties[q.fullKey(queueconf.ForLabel(label, queueconf.KeyCapacity))].Value)
		switch total := p.siblings.Total(); {
		case p.unreadable || p.siblings.MixModes():
		case p.siblings.Above100():
			r.note(p.firstKey, "The capacities %s total %v%%, which the provider and Hadoop refuse; lower them to 100%%.", which, total)
		case p.siblings.Below100(q.path != api.RootQueue && own.Memory.Value == 0):
			r.note(p.firstKey, "The capacities %s total %v%%, which today's Hadoop refuses and rmserver accepts; "+
				"for Hadoop, make them 100%%.", which, total)
		}
	}
}
