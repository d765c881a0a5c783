package queue

import (
	"strings"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

// treeOf reads words such as etl:60, each a path below root with its capacity under key.
func treeOf(key, words string) desiredConf {
	d := desiredConf{treeParent: api.RootQueue, sections: map[string]section{}}
	for word := range strings.FieldsSeq(words) {
		name, capacity, _ := strings.Cut(word, ":")
		d.sections["root."+name] = section{table: queueSettings, keys: keyValues{key: capacity}, declared: true}
	}
	return d
}

func TestInterimCapacitiesKeepTheirTotals(t *testing.T) {
	for name, c := range map[string]struct {
		before, after, want string
		draining            []string
	}{
		"idle queue has nothing": {"a:39 b:61", "a:20 c:80", "a:20 b:0 c:80", nil},
		"nor have its children":  {"a:39 b:61 b.x:100", "a:39 c:61 c.x:100", "a:39 b:0 b.x:0 c:61 c.x:100", nil},
		"mode changes":           {"a:39 b:61", "a:1w c:3w", "a:1w b:0w c:3w", nil},
		"parent becomes a leaf":  {"a:100 a.x:100", "a:45 x:55", "a:45 a.x:100 x:55", nil},
		"gainers yield":          {"a:10 b:60 d:30", "a:70 c:20 d:10", "a:47.5 b:30 c:12.5 d:10", []string{"root.b"}},
		"percentages below stay": {"a:39 b:61 b.x:100", "a:39 c:61", "a:39 b:30.5 b.x:100 c:30.5", []string{"root.b.x"}},
		"weights":                {"a:1w b:3w", "a:1w c:3w", "a:1w b:1.5w c:1.5w", []string{"root.b"}},
		"resumed":                {"a:40 b:30 c:30", "a:40 c:60", "a:40 b:30 c:30", []string{"root.b"}},
		"size with a GPU stays":  {"b:[memory=9,gpu=1]", "c:[memory=9,gpu=1]", "b:[memory=9,gpu=1] c:[memory=9,gpu=1]", []string{"root.b"}},
		"size with a GPU goes":   {"b:[memory=9,gpu=1]", "c:[memory=9,gpu=1]", "b:[memory=0,vcores=0] c:[memory=9,gpu=1]", nil},
		"sizes below shrink": {
			"b:[memory=1001,vcores=3] b.x:[memory=999,vcores=3]", "c:[memory=1001,vcores=3]",
			"b:[memory=500,vcores=1] b.x:[memory=499,vcores=1] c:[memory=500,vcores=1]", []string{"root.b.x"},
		},
	} {
		for _, key := range []string{queueconf.KeyCapacity, queueconf.ForLabel("gpu", queueconf.KeyCapacity)} {
			change := change{before: treeOf(key, c.before), after: treeOf(key, c.after)}
			interim := change.interim(storedConf{}.withProperties(change.before.properties(), change.after), c.draining)
			var got []string
			for _, queue := range interim.queues() {
				got = append(got, strings.TrimPrefix(queue, "root.")+":"+interim.sections[queue].keys[key])
			}
			if strings.Join(got, " ") != c.want {
				t.Errorf("%s: %s is %q, want %s", name, key, got, c.want)
			}
		}
	}
}
