package queueconf

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// Real Hadoop is the judge of these rules, in the provider's test of random configurations. These cases show each one.

const nested = "root.queues=a,b; root.a.capacity=20; root.b.capacity=80; root.a.queues=x,y; root.a.x.capacity=60; root.a.y.capacity=40; "

const sized = "root.queues=a; root.a.capacity=[memory=6001,vcores=6]; root.a.queues=x; root.a.x.capacity=[memory=3001,vcores=3]; "

const dominant = "resource-calculator=" + dominantCalculator + "; "

// expectFindings fails unless there is one finding and it contains want, or none if want is "".
func expectFindings[T any](t *testing.T, got []T, want string) {
	t.Helper()
	if len(got) != min(len(want), 1) || !strings.Contains(fmt.Sprint(got), want) {
		t.Errorf("got %v, want %s", got, cmp.Or(want, "none"))
	}
}

func hadoopAt(version string, p Properties) Hadoop {
	return HadoopOf(api.ClusterInfo{HadoopVersion: version}, p)
}

func TestACapacityAndItsMaximumAreComparedAsSharesOfTheCluster(t *testing.T) {
	for keys, want := range map[string]string{
		"root.a.x.maximum-capacity=40":                             "",
		"root.a.x.maximum-capacity=12":                             "",
		"root.a.x.maximum-capacity=11.9":                           "come to 12% and 11.9% of the cluster",
		"root.a.x.maximum-capacity=40; root.a.maximum-capacity=29": "come to 12% and 11.6% of the cluster",
		"root.a.x.maximum-capacity=1; root.a.capacity=3w":          "",
		"root.b.maximum-capacity=79":                               "root.b is guaranteed 80% but may hold at most 79%;",
		"root.b.maximum-capacity=79; root.a.capacity=[memory=999]": "", // 80% of what the size leaves
	} {
		t.Run(keys, func(t *testing.T) {
			expectFindings(t, Properties(props(nested+keys)).Check(api.RootQueue), want)
			expectFindings(t, Refusals(props(nested+keys)), want)
		})
	}
}

func TestNothingIsAssumedAboveTheTopOfASubtree(t *testing.T) {
	p := Properties(props("root.a.queues=x; root.a.x.capacity=100; root.a.x.maximum-capacity=7; root.a.x.accessible-node-labels=*"))
	expectFindings(t, p.Check("root.a"), "")
}

func TestVCoresAboveTheMaximumAreAFaultOnlyWhereTheyCount(t *testing.T) {
	const keys = sized + "root.a.x.maximum-capacity=[memory=4001,vcores=2]; "
	expectFindings(t, Properties(props(keys)).Check(api.RootQueue), "")
	expectFindings(t, Refusals(props(keys+"resource-calculator="+memoryCalculator)), "")
	expectFindings(t, Refusals(props(keys)), "may hold at most [memory=4001,vcores=2]")
}

func TestRulesOfHadoopDifferByRelease(t *testing.T) {
	const label = "accessible-node-labels.gpu."
	for _, c := range []struct{ keys, on33, on35 string }{
		{nested, "", ""},
		{nested + "root.b.capacity=79.96", "", ""},
		{nested + "root.b.capacity=79.94", "total 99.94%, and Hadoop requires 100%", "total 99.94%"},
		{nested + "root.b.capacity=80.06", "total 100.06%", "total 100.06%"},
		{nested + "root.b.capacity=3w", "has none", "does not let siblings mix"},
		{nested + "root.b.capacity=3w; legacy-queue-mode.enabled=false", "has none", ""},
		{nested + "root.a.x.capacity=0; root.a.y.capacity=", "total 0%", "total 0%"},
		{nested + "root.a.x.capacity=0; root.a.y.capacity=; root.a.allow-zero-capacity-sum=true", "total 0%", ""},
		{nested + "root.a.capacity=0; root.b.capacity=100", "while root.a itself has 0%", "while root.a itself has 0%"},
		{nested + "root.b." + label + "maximum-capacity=50", "", "for the label gpu total 0%"},
		{nested + "root.a.x." + label + "capacity=7; root.b." + label + "capacity=100", "", ""},
		{nested + "root.a.x.minimum-user-limit-percent=12.5", "only whole numbers", ""},
		{nested + "root.b.capacity=[memory=999]; root.a.x.maximum-capacity=11", "12% and 11%", ""},
		{nested + "root.a.state=STOPPED; root.a.y.state=RUNNING", "cannot be RUNNING", "cannot be RUNNING"},
		{nested + "queue-mappings=u:ann:a.x", "write root.a.x", ""},
		{nested + "queue-mappings=u:%user:root.a.%user", "needs a parent that creates its children", ""},
		{nested + "queue-mappings=u:%user:b.%user", "which is a leaf", "which is a leaf"},

		{sized + dominant + "root.a.capacity=[memory=6001,vcores=6,yarn.io/gpu=2]", "", ""},
		{sized + "root.a.maximum-capacity=[memory=6144]", "", ""},
		{sized + dominant + "root.a.x.maximum-capacity=[memory=3001]", "as [memory=3001,vcores=0]", "as [memory=3001,vcores=0]"},
		{sized + "root.a.x.capacity=[memory=6002]", "root.a has only", "root.a has only"},
		{sized + dominant + "root.a.x.capacity=[memory=6001,vcores=6,yarn.io/gpu=1]", "root.a has only", "root.a has only"},
		{sized + "root.a.x.capacity=100", "must be sizes", "must be sizes"},
		{sized + "root.a.maximum-capacity=[memory=7000]; root.a.x.maximum-capacity=[memory=7001]", "maximum of root.a", "maximum of root.a"},
	} {
		t.Run(c.keys, func(t *testing.T) {
			p := Properties(props(c.keys))
			expectFindings(t, hadoopAt("3.3.6", p).Check(p, api.RootQueue), c.on33)
			expectFindings(t, hadoopAt("3.5.0", p).Check(p, api.RootQueue), c.on35)
		})
	}
}

func TestHadoopWarnsOfWhatItStoresToNoEffect(t *testing.T) {
	for _, c := range []struct{ version, keys, want string }{
		{"3.5.0", "root.capacity=100; root.accessible-node-labels.gpu.capacity=100; schedule-asynchronously.enable=true", ""},
		{"3.5.0", "root.b.auto-queue-creation-v2.enabled=true; root.b.later.user-limit-factor=2", ""},
		{"3.5.0", "root.a.user-limit-factor=2", "its children do not inherit this"},
		{"3.5.0", "root.b.priority=2", "priority-utilization"},
		{"3.5.0", "root.b.max-parallel-app=2", "the nearest is " + confPrefix + "root.b.max-parallel-apps"},
		{"3.5.0", "root.b.maximum-capacity=0", ""},
		{"3.5.0", "root.b.maximum-capacity=0; legacy-queue-mode.enabled=false", "maximum of 0 for no limit"},
		{"3.5.0", "root.b.maximum-capacity=[memory=3001]", "write the maximum as a percentage"},
		{"3.5.0", "root.b.maximum-capacity=[memory=3001]; legacy-queue-mode.enabled=false", ""},
		{"3.3.6", "root.b.capacity=[memory=999]; root.b.maximum-capacity=37", "only by a size"},
		{"3.3.6", "root.b.capacity=[memory=999]; root.b.maximum-capacity=-1", ""},
		{"3.5.0", "root.b.capacity=[memory=999]; root.b.maximum-capacity=[memory=3001]", ""},
		{"3.5.0", dominant + "root.b.capacity=[memory=999]; root.b.maximum-capacity=[memory=3001]", "a maximum of 0; give them too"},
		{"3.5.0", "root.b.capacity=[vcores=3]", "give it memory"},
		{"3.5.0", "root.a.default-application-lifetime=61; root.a.maximum-application-lifetime=99", ""},
		{"3.5.0", "root.a.default-application-lifetime=61; root.a.x.maximum-application-lifetime=99", "no effect in root.a.y"},
		{"3.5.0", "root.acl_submit_applications=ann", "until yarn.acl.enable is true"},
		{"3.5.0", "root.b.accessible-node-labels=gpu", "until yarn.node-labels.enabled is true"},
		{"3.5.0", "root.b.default-application-priority=3", ""},
		{"3.5.0", "root.b.default-application-priority=4", "lowers it to 3"},
		{"3.5.0", "yarn.scheduler.minimum-allocation-mb=77", "only from yarn-site.xml"},
		{"3.5.0", "mapping-rule-format=json; queue-mappings=u:ann:b", "only its JSON rules"},
		{"3.5.0", "mapping-rule-json={}", "only while"},
		{"3.5.0", "yarn.scheduler.queue-placement-rules=app-name; queue-mappings=u:ann:b", ""},
		{"3.3.6", "yarn.scheduler.queue-placement-rules=app-name; queue-mappings=u:ann:b", "leaves out user-group"},
		{"3.3.6", "mapping-rule-format=json; queue-mappings=u:ann:b", "mapping-rule-format has no effect: it needs Hadoop 3.4"},
		{"3.3.6", "root.b.user-settings.ann.m.weight=0.7", "letters, digits and _"},
		{"3.3.6", "root.b.accessible-node-labels.gpu.capacity=100", "root has no share of the label"},
	} {
		t.Run(c.version+" "+c.keys, func(t *testing.T) {
			p := Properties(props(nested + c.keys))
			h := hadoopAt(c.version, p)
			h.Site = map[string]string{keyACLsEnabled: "false", keyLabelsEnabled: "false", keyClusterMaxPriority: "3"}
			expectFindings(t, h.Warnings(p), c.want)
		})
	}
}

func TestAMappingMayStartAtAUniqueShortName(t *testing.T) {
	c := mustParse(t, nested+"queue-mappings=u:ann:a.y")
	if q, err := c.Place("ann", nil, ""); err != nil || q.Path != "root.a.y" || len(c.Warnings()) > 0 {
		t.Errorf("got %v, %v and the warnings %v", q, err, c.Warnings())
	}
	_, err := c.Apply(api.ConfUpdate{
		Remove: []string{"root.a.y"}, Update: []api.QueueUpdate{{Path: "root.a.y", Params: api.Entries{KeyState: "STOPPED"}}},
	})
	wantError(t, err, api.CodeInvalid, KeyMappings, "root.a.y cannot be removed")

	// Release 0.1.0 stored this one.
	expectFindings(t, mustParse(t, nested+"root.a.x.queues=deep; queue-mappings=u:ann:a.x").Warnings(), "root.a.x is a parent")
}

func TestAChangeRepeatsTheWarningAboutAKeyThatItSets(t *testing.T) {
	before := mustParse(t, nested+"root.a.priority=1; root.b.priority=1")
	expectFindings(t, mustParse(t, nested+"root.a.priority=1; root.b.priority=2").WarningsSince(before), "root.b.priority")
}
