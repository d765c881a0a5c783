package queueconf

import (
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// drawRequest favours what reaches beyond its own queue: settings that are inherited,
// keys that wait for a queue, and queues that are named like keys.
func drawRequest(t *rapid.T, c *Config) string {
	oneOf := func(choices ...string) string { return rapid.SampledFrom(choices).Draw(t, "choice") }
	name := func() string { return oneOf("a", "b", "user-settings", "accessible-node-labels", "queues") }
	key := func() string {
		return oneOf("state=STOPPED", "state=RUNNING", "state=", "capacity=1w", "capacity=", "priority=2",
			"ordering-policy=fair", "ordering-policy=priority-utilization", "maximum-application-lifetime=60",
			"default-application-lifetime=30",
			"acl_submit_applications=ann", "acl_submit_applications=*", "acl_administer_queue=bob ops", "acl_administer_queue=*",
			"acl_administer_queue=",
			"accessible-node-labels=a", "accessible-node-labels=", "accessible-node-labels.a.capacity=5", "user-settings.a.weight=2",
			"disable_preemption=true", "maximum-allocation-mb=512", name()+".capacity=2w", name()+"."+name()+".priority=1",
			name()+".queues="+name(), "queues="+name(), "queues=a,b", "queues=")
	}
	var ops []string
	for range rapid.IntRange(1, 3).Draw(t, "operations") {
		path := oneOf(c.tree.Subtree(api.RootQueue)...)
		ops = append(ops, oneOf(
			"update "+path+" "+key(), "update "+path+" "+key()+";"+key(), "add "+path+"."+name()+" "+key(),
			"update "+path+" state=STOPPED | remove "+path, "remove "+path+" | add "+path,
			"global "+oneOf("user-limit-factor=2", "user-limit-factor=", "queue-mappings=u:ann:b", "queue-mappings=",
				path+"."+key())))
	}
	return strings.Join(ops, "|")
}

func TestApplyGivesWhatParseDoesAndChangesNothingElse(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		c := mustParse(t, sample)
		for range 40 {
			ops := drawRequest(rt, c)
			fresh, err := Parse(c.Properties)
			if err != nil {
				rt.Fatal(err)
			}
			next, err := c.Apply(request(ops))
			if !reflect.DeepEqual(c, fresh) {
				rt.Fatalf("%s changed the configuration that it was applied to", ops)
			}
			if err != nil {
				continue
			}
			if whole, err := Parse(next.Properties); err != nil || !reflect.DeepEqual(next, whole) {
				rt.Fatalf("after %s, a fresh parse differs: %v", ops, err)
			}
			stored := maps.Clone(c.Properties)
			for _, key := range c.Properties.Diff(next.Properties) {
				stored.Set(key, next.Properties[key])
			}
			if !maps.Equal(stored, next.Properties) {
				rt.Fatalf("after %s, Diff misses %s", ops, changes(stored, next.Properties))
			}
			c = next
		}
	})
}

func TestWarningsSinceLeavesOutTheOldOnes(t *testing.T) {
	c := mustParse(t, sample+"root.a.priority=1")
	next, err := c.Apply(request("update root.a_b priority=1"))
	if err != nil {
		t.Fatal(err)
	}
	if got := next.WarningsSince(c); len(next.Warnings()) != 2 || !slices.Equal(got, []api.ConfWarning{next.Warnings()[1]}) {
		t.Errorf("got %v of %v", got, next.Warnings())
	}
}
