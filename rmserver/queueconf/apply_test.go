package queueconf

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// request reads operations separated by |: remove PATH, add PATH KEYS, update PATH KEYS or global KEYS.
func request(text string) (u api.ConfUpdate) {
	for op := range strings.SplitSeq(text, "|") {
		verb, rest, _ := strings.Cut(strings.TrimSpace(op), " ")
		path, keys, _ := strings.Cut(rest, " ")
		switch verb {
		case "remove":
			u.Remove = append(u.Remove, path)
		case "add":
			u.Add = append(u.Add, api.QueueUpdate{Path: path, Params: pairs(keys)})
		case "update":
			u.Update = append(u.Update, api.QueueUpdate{Path: path, Params: pairs(keys)})
		case "global":
			u.Global = props(rest)
		}
	}
	return u
}

// changes lists -KEY and KEY=VALUE, in the order of the keys.
func changes(before, after map[string]string) string {
	both := maps.Clone(before)
	maps.Copy(both, after)
	var list []string
	for _, key := range slices.Sorted(maps.Keys(both)) {
		if value, stays := after[key]; !stays {
			list = append(list, "-"+strings.TrimPrefix(key, confPrefix))
		} else if was, had := before[key]; !had || was != value {
			list = append(list, fmt.Sprintf("%s=%s", strings.TrimPrefix(key, confPrefix), strings.ReplaceAll(value, " ", "␣")))
		}
	}
	return strings.Join(list, " ")
}

func TestApplyChangesExactlyWhatWasAsked(t *testing.T) {
	for _, c := range []struct{ name, keys, request, want string }{
		{"nothing", "", "", ""},
		{
			"updates, then globals", "",
			"update root.a capacity=1; ␣priority␣=0 | update root.a capacity=2 | update root.a_b capacity=3 | " +
				"global root.a_b.capacity=4; node-locality-delay=5",
			"node-locality-delay=5 root.a.capacity=2 root.a.priority=0 root.a_b.capacity=4",
		},
		{
			"an empty value deletes and a space does not", "node-locality-delay=5",
			"update root.a capacity=; no-such-key=; accessible-node-labels=␣; acl_administer_queue=␣ | global node-locality-delay=",
			"-node-locality-delay root.a.accessible-node-labels=␣ root.a.acl_administer_queue=␣ -root.a.capacity",
		},
		{
			"children before their parent", "",
			"add root.x.y.z capacity=1w | add root.x.y | add root.x.b | add root.x queues=b",
			"root.queues=default,etl,a,a_b,x root.x.queues=b,y root.x.y.queues=z root.x.y.z.capacity=1w",
		},
		{"an added queue is updated", "", "update root.etl.x capacity=2w | add root.etl.x capacity=1w",
			"root.etl.queues=day,night,x root.etl.x.capacity=2w"},
		{
			"dead keys neither stop a new queue nor give it children", "root.x.state=STOPPED; root.x.queues=y; root.x.capacity=5",
			"add root.x", "root.queues=default,etl,a,a_b,x -root.x.queues -root.x.state",
		},
		{
			"removal spares a sibling with a like name", "root.a.state=STOPPED; root.a.gone.capacity=1",
			"remove root.a", "-root.a.capacity -root.a.gone.capacity -root.a.state root.queues=default,etl,a_b",
		},
		{
			"removal spares the parent's key of the same name", "root.etl.queues=day,night,capacity; root.etl.capacity.state=STOPPED",
			"remove root.etl.capacity", "-root.etl.capacity.state root.etl.queues=day,night",
		},
		{"stop and remove", "", "remove root.a | update root.a state=stopped", "-root.a.capacity root.queues=default,etl,a_b"},
		{
			"a parent before its child", "", "remove root.etl | remove root.etl.day | remove root.etl | update root.etl " +
				"state=STOPPED",
			"-root.etl.capacity -root.etl.day.capacity -root.etl.night.capacity -root.etl.queues root.queues=default,a,a_b",
		},
		{
			"replace a queue", "root.etl.state=STOPPED", "remove root.etl | add root.etl capacity=5",
			"root.etl.capacity=5 -root.etl.day.capacity -root.etl.night.capacity -root.etl.queues -root.etl.state " +
				"root.queues=default,a,a_b,etl",
		},
		{
			"replace the last child of root", "root.queues=a; root.state=STOPPED", "remove root.a | add root.b | update root state=",
			"-root.a.capacity root.queues=b -root.state",
		},
		{
			"a queues key removes and adds", "root.a.state=STOPPED",
			"update root queues=etl,default,a_b,x | update root.x capacity=1",
			"-root.a.capacity -root.a.state root.queues=etl,default,a_b,x root.x.capacity=1",
		},
		{"a leaf that becomes a parent loses its policy", "root.a.ordering-policy=fair", "add root.a.x",
			"-root.a.ordering-policy root.a.queues=x"},
		{
			"unless the request sets one", "root.a.ordering-policy=fair", "add root.a.x | update root.a ordering-policy=utilization",
			"root.a.ordering-policy=utilization root.a.queues=x",
		},
		{
			"a parent that becomes a leaf loses its policy", "root.etl.ordering-policy=utilization; root.etl.state=STOPPED",
			"remove root.etl.day | remove root.etl.night",
			"-root.etl.day.capacity -root.etl.night.capacity -root.etl.ordering-policy -root.etl.queues",
		},
		{
			"a mapping moves with its queue", "queue-mappings=u:ann:a; root.a.state=STOPPED",
			"remove root.a | global queue-mappings=u:ann:a_b",
			"queue-mappings=u:ann:a_b -root.a.capacity -root.a.state root.queues=default,etl,a_b",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			old := mustParse(t, sample+c.keys)
			next, err := old.Apply(request(c.request))
			if err != nil {
				t.Fatal(err)
			}
			if got := changes(old.Properties, next.Properties); got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
		})
	}
}

func TestApplyRefusesTheWholeRequest(t *testing.T) {
	const rootQueues = confPrefix + "root.queues"
	for _, c := range []struct {
		keys, request   string
		code            api.Code
		field, fragment string
	}{
		{"", "remove root", api.CodeInvalid, "remove-queue", "root cannot be removed"},
		{"", "remove a", api.CodeInvalid, "remove-queue", "start it with root"},
		{"", "remove root.elt", api.CodeUnknownQueue, "remove-queue", "nearest is root.etl"},
		{"", "remove root.a", api.CodeQueueInUse, "remove-queue", "root.a is running"},
		{"", "remove root.a | add root.a", api.CodeQueueInUse, "remove-queue", "root.a is running"},
		{"root.etl.day.state=STOPPED", "remove root.etl", api.CodeQueueInUse, "remove-queue", "root.etl is running"},
		{"root.queues=a; root.a.state=STOPPED", "remove root.a", api.CodeInvalid, rootQueues, "at least one"},
		{"root.a.state=STOPPED", "remove root.a | update root.a capacity=1", api.CodeInvalid, "update-queue", "only set its state"},
		{"root.a.state=STOPPED", "remove root.a | update root queues=default,etl,a,a_b", api.CodeInvalid, "remove-queue",
			"also lists it"},

		{"", "add root", api.CodeInvalid, "add-queue", "already exists"},
		{"", "add root.a", api.CodeInvalid, "add-queue", "already exists"},
		{"", "add root.x | add root.x", api.CodeInvalid, "add-queue", "added twice"},
		{"", "add root.x,y", api.CodeInvalid, "add-queue", "cannot name a queue"},
		{"", "add root.x.y.z | add root.x.y", api.CodeUnknownQueue, "add-queue", `no queue "root.x"`},
		{"root.a.state=STOPPED", "remove root.a | add root.a.x", api.CodeUnknownQueue, "add-queue", `no queue "root.a"`},
		{"", "add root.x | update root queues=default,etl,a,a_b", api.CodeInvalid, rootQueues, "leaves it out"},
		{"", "add root.x capacity=1 | update root.a capacity=200", api.CodeInvalid, confPrefix + "root.a.capacity", "at most 100"},

		{"", "update root.x capacity=1", api.CodeUnknownQueue, "update-queue", `no queue "root.x"`},
		{"", "update a capacity=1", api.CodeInvalid, "update-queue", "start it with root"},
		{"", "update root queues=default,etl,a", api.CodeQueueInUse, rootQueues, "root.a_b is running"},
		{"", "update root etl.queues=day", api.CodeQueueInUse, confPrefix + "root.etl.queues", "root.etl.night is running"},
		{"", "global root.etl.queues=", api.CodeQueueInUse, confPrefix + "root.etl.queues", "root.etl.day is running"},
		{"", "global root.queues=", api.CodeInvalid, rootQueues, "at least one"},

		{"queue-mappings=u:ann:a; root.state=STOPPED", "remove root.a", api.CodeInvalid, KeyMappings, "u:ann:a names it"},
		{"queue-mappings=u:ann:day; root.state=STOPPED", "update root queues=a", api.CodeInvalid, KeyMappings, "u:ann:day names it"},
		{"queue-mappings=g:dev:etl.%user; root.state=STOPPED", "remove root.etl", api.CodeInvalid, KeyMappings, "etl.%user names it"},
		{"queue-mappings=u:ann:a", "add root.a.x", api.CodeInvalid, KeyMappings, "as a parent"},
		{"queue-mappings=u:ann:a", "add root.etl.a", api.CodeInvalid, KeyMappings, "give a full path"},
	} {
		t.Run(c.request, func(t *testing.T) {
			old := mustParse(t, sample+c.keys)
			_, err := old.Apply(request(c.request))
			wantError(t, err, c.code, c.field, c.fragment)
			if got := changes(props(sample+c.keys), old.Properties); got != "" {
				t.Errorf("the old configuration changed: %s", got)
			}
		})
	}
}
