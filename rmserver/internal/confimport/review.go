package confimport

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

// reviewer gathers sentences on what a server would refuse, by full key.
type reviewer struct {
	*Source
	notes map[string][]string
}

func (r reviewer) note(key, format string, args ...any) {
	r.notes[key] = append(r.notes[key], fmt.Sprintf(format, args...))
}

func review(s *Source, t *tree) map[string][]string {
	r := reviewer{s, map[string][]string{}}
	values := make(map[string]string, len(s.settings))
	for key, m := range s.settings {
		values[key] = m.value
		if name := reference.FindString(m.value); name != "" && !s.stored {
			r.note(key, "The file does not set %s, so it stays as it is.", name)
		}
	}
	for _, refusal := range queueconf.Refusals(values) {
		r.note(refusal.Key, "rmserver would refuse this: %s.", refusal.Message)
	}
	for _, q := range t.queues {
		r.strays(q)
		if len(q.children) > 0 {
			r.parent(q)
		}
	}
	return r.notes
}

// strays notes the keys of a queue that no list of children names.
func (r reviewer) strays(q *scope) {
	for _, key := range q.keys {
		if missing, ok := strings.CutSuffix(key, "."+keyCapacity); ok && !strings.Contains(missing, ".") {
			r.note(q.fullKey(key), "There is no queue %s.%s, so its keys have no effect.", q.path, missing)
		}
	}
}

// parent notes what today's Hadoop refuses of a parent and its children.
func (r reviewer) parent(q *scope) {
	key := q.fullKey(keyOrdering)
	if policy := strings.ToLower(strings.TrimSpace(r.settings[key].value)); policy == "fair" || policy == "fifo" {
		r.note(key, "Today's Hadoop refuses %s on a parent, and rmserver ignores it; remove it, or set it on the leaves.", policy)
	}

	type partition struct {
		total float64
		first string // the full key that the note goes on
		mixed bool   // not all are percentages
	}
	partitions := map[string]partition{} // by label
	for _, child := range q.children {
		for _, key := range child.keys {
			label, labelled := attribute{key: keyLabelCapacity}.match(key)
			if !labelled && key != keyCapacity {
				continue
			}
			if !labelled {
				label = ""
			}
			share, err := api.ParseCapacity(r.settings[child.fullKey(key)].value)
			p, seen := partitions[label]
			if !seen {
				p.first = child.fullKey(key)
			}
			p.total += share.Memory.Value
			p.mixed = p.mixed || err != nil || share.Memory.Mode != api.Percent
			partitions[label] = p
		}
	}
	for _, label := range slices.Sorted(maps.Keys(partitions)) {
		p, which, own := partitions[label], "under "+q.path, keyCapacity
		if label != "" {
			which, own = "for the label "+label+" "+which, strings.Replace(keyLabelCapacity, "*", label, 1)
		}
		share, _ := api.ParseCapacity(r.settings[q.fullKey(own)].value)
		const slack = 0.05 // Hadoop's, so that thirds can be written
		switch total := math.Round(p.total*1e6) / 1e6; {
		case p.mixed || math.Abs(total-100) <= slack || total == 0 && q.path != api.RootQueue && share.Memory.Value == 0:
		case total > 100:
			r.note(p.first, "The capacities %s total %v%%, which the provider and Hadoop refuse; lower them to 100%%.", which, total)
		default:
			r.note(p.first, "The capacities %s total %v%%, which today's Hadoop refuses and rmserver accepts; for Hadoop, make them 100%%.", which, total)
		}
	}
}
