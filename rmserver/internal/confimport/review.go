package confimport

import (
	"fmt"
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
	}
	r.noteHadoopFaults(values)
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

// noteHadoopFaults notes what the provider refuses on today's Hadoop, unless the key has a note that says as much.
func (r reviewer) noteHadoopFaults(values queueconf.Properties) {
	hadoop := queueconf.HadoopOf(api.ClusterInfo{}, values)
	faults := hadoop.Check(values, api.RootQueue)
	if a, _ := queueconf.MappingAttributes.Find(queueconf.KeyMappings); values[a.Key] != "" {
		faults = append(faults, hadoop.CheckValue(a, queueconf.Global, a.Key, values[a.Key])...)
	}
	for _, f := range faults {
		if !slices.ContainsFunc(r.notes[f.Key()], func(note string) bool { return strings.Contains(note, f.Cause) }) {
			r.note(f.Key(), "For today's Hadoop the provider would refuse this: %s.", f)
		}
	}
}
