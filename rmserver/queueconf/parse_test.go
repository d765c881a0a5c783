package queueconf

import (
	"fmt"
	"maps"
	"math"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

func TestDefaultsSuitASmallMachine(t *testing.T) {
	c, err := Parse(Default())
	if err != nil {
		t.Fatal(err)
	}
	weight := api.Amount{Mode: api.Weight, Value: 1}
	leaf := &Queue{
		Path: "root.default", parent: c.Root,
		Labels:              []string{"*"},
		Shares:              map[string]Share{"": {api.Capacity{Memory: weight, VCores: weight}, fullCapacity, 0.1}},
		MinUserLimitPercent: 100, UserLimitFactor: -1, MaxApplications: -1, MaxParallelApps: NoLimit,
		MaxAllocation: api.Size{MemoryMB: NoLimit, VCores: NoLimit},
		MaxMemoryKey:  keyClusterMaxMB, MaxVCoresKey: keyClusterMaxVCores,
	}
	if !reflect.DeepEqual(c.Root.Children, []*Queue{leaf}) {
		t.Errorf("got %+v\nwant %+v", c.Root.Children[0], leaf)
	}
	want := &Config{
		Properties: Default(), Root: c.Root, tree: c.tree, index: c.index,
		MinAllocation: api.Size{MemoryMB: 64, VCores: 1}, MaxApplications: 500_000, MaxPriority: math.MaxInt32,
		MaxParallelPerUser: NoLimit, MaxParallelByUser: map[string]int{},
		Locality:   Locality{NodeDelay: 40, RackDelay: -1, FullReset: true, Round: time.Second},
		Preemption: Preemption{Interval: 3 * time.Second, Warning: 15 * time.Second, PerRound: 0.1, Factor: 0.2, DeadZone: 0.1},
	}
	if !reflect.DeepEqual(c, want) {
		t.Errorf("got %+v\nwant %+v", c, want)
	}
}

func TestClusterSettings(t *testing.T) {
	c := mustParse(t, sample+`
		resource-calculator=␣org.apache.hadoop.yarn.util.resource.DefaultResourceCalculator␣
		maximum-applications=7; user.max-parallel-apps=3; user.ann.b.smith.max-parallel-apps=1
		node-locality-delay=-1; rack-locality-additional-delay=5; rack-locality-full-reset=FALSE; locality-round-ms=20
		yarn.scheduler.minimum-allocation-mb=128; yarn.scheduler.minimum-allocation-vcores=2
		yarn.cluster.max-application-priority=9
		yarn.resourcemanager.scheduler.monitor.enable=True
	`+strings.ReplaceAll(`
		@observe_only=true; @monitoring_interval=100; @max_wait_before_kill=0
		@total_preemption_per_round=1; @natural_termination_factor=.5; @max_ignored_over_capacity=0
	`, "@", preemptionPrefix))
	want := &Config{
		Properties: c.Properties, Root: c.Root, tree: c.tree, index: c.index,
		MemoryOnly: true, MinAllocation: api.Size{MemoryMB: 128, VCores: 2}, MaxApplications: 7, MaxPriority: 9,
		MaxParallelPerUser: 3, MaxParallelByUser: map[string]int{"ann.b.smith": 1},
		Locality:   Locality{NodeDelay: -1, RackDelay: 5, Round: 20 * time.Millisecond},
		Preemption: Preemption{Enabled: true, ObserveOnly: true, Interval: 100 * time.Millisecond, PerRound: 1, Factor: 0.5},
	}
	if !reflect.DeepEqual(c, want) {
		t.Errorf("got %+v\nwant %+v", c, want)
	}
	for got, want := range map[string]string{
		c.UserParallelKey("ann.b.smith"):                "user.ann.b.smith.max-parallel-apps",
		c.UserParallelKey("bob"):                        "user.max-parallel-apps",
		c.Queue("root.a").LabelKey("", KeyCapacity):     "root.a.capacity",
		c.Queue("root.a").LabelKey("gpu", KeyAMPercent): "root.a.accessible-node-labels.gpu.maximum-am-resource-percent",
	} {
		if got != confPrefix+want {
			t.Errorf("got the key %s, want %s", got, want)
		}
	}
}

func TestQueueSettings(t *testing.T) {
	type group struct {
		name  string
		show  func(*Queue) string // of root.etl.day
		cases map[string]string   // from keys, where P is root.etl and Q is root.etl.day
	}
	show := func(values ...any) string { return strings.TrimSpace(fmt.Sprintln(values...)) }
	for _, g := range []group{
		{"share", func(q *Queue) string { return show(q.Share("")) }, map[string]string{
			"Q.capacity=":                                                    "{0% 100% 0.1}",
			"Q.capacity=␣33.33␣":                                             "{33.33% 100% 0.1}",
			"Q.capacity=1.5W; Q.maximum-capacity=-1.0":                       "{1.5w 100% 0.1}",
			"Q.capacity=50; Q.maximum-capacity=50":                           "{50% 50% 0.1}",
			"Q.capacity=[memory=2Gi]; Q.maximum-capacity=1":                  "{[memory=2048,vcores=0] 1% 0.1}",
			"Q.maximum-capacity=[memory=4096]":                               "{1w [memory=4096,vcores=100%] 0.1}",
			"Q.maximum-capacity=[VCores=0]":                                  "{1w [memory=100%,vcores=0] 0.1}",
			"maximum-am-resource-percent=.3":                                 "{1w 100% 0.3}",
			"P.maximum-am-resource-percent=1":                                "{1w 100% 0.1}",
			"maximum-am-resource-percent=0; Q.maximum-am-resource-percent=1": "{1w 100% 1}",
		}},
		{"labelled share", func(q *Queue) string { return show(q.Share("gpu")) }, map[string]string{
			"Q.maximum-am-resource-percent=.4; Q.maximum-capacity=5":                             "{0% 100% 0.4}",
			"Q.L.gpu.capacity=30; Q.L.gpu.maximum-capacity=60; Q.maximum-am-resource-percent=.4": "{30% 60% 0.4}",
			"Q.L.gpu.maximum-am-resource-percent=.5; Q.L.gpu.capacity=-1":                        "{0% 100% 0.5}",
			"Q.L=ssd; Q.L.gpu.capacity=30":                                                       "{0% 100% 0.1}",
		}},
		{"labels", func(q *Queue) string { return show(q.Labels, q.CanUse(""), q.CanUse("gpu"), q.DefaultLabel) }, map[string]string{
			"root.L=ssd":       "[*] true true",
			"P.L=ssd, gpu,ssd": "[gpu ssd] true true",
			"P.L=gpu; Q.L=␣":   "[] true false",
			"Q.L=gpu,*":        "[*] true true",
			"P.L=gpu; P.default-node-label-expression=gpu":                           "[gpu] true true gpu",
			"P.default-node-label-expression=gpu; Q.L=ssd":                           "[ssd] true false",
			"P.default-node-label-expression=gpu; Q.default-node-label-expression=␣": "[*] true true",
		}},
		{"state", func(q *Queue) string { return show(q.Stopped) }, map[string]string{
			"Q.state=running":                     "false",
			"Q.state=␣Stopped":                    "true",
			"root.state=STOPPED; Q.state=RUNNING": "true",
		}},
		{"ordering", func(q *Queue) string {
			return show(q.Fair, q.SizeBased, q.parent.ByPriority, q.Priority, q.DefaultPriority)
		}, map[string]string{
			"P.ordering-policy=fair; Q.default-application-priority=4":                     "false false false 0 4",
			"Q.ordering-policy=FAIR; Q.ordering-policy.fair.enable-size-based-weight=true": "true true false 0 0",
			"Q.ordering-policy.fair.enable-size-based-weight=true":                         "false false false 0 0",
			"root.ordering-policy=priority-utilization; Q.priority=-2":                     "false false true -2 0",
			"root.ordering-policy=priority-utilization; P.ordering-policy=utilization":     "false false false 0 0",
		}},
		{"user limits", func(q *Queue) string {
			return show(q.MinUserLimitPercent, q.UserLimitFactor, q.UserWeights)
		}, map[string]string{
			"minimum-user-limit-percent=25; user-limit-factor=2":                                    "25 2 map[]",
			"user-limit-factor=2; Q.user-limit-factor=-1; Q.minimum-user-limit-percent=12.5":        "12.5 -1 map[]",
			"P.minimum-user-limit-percent=25; P.user-limit-factor=2":                                "100 -1 map[]",
			"P.user-settings.a.b.weight=2; P.user-settings.c.weight=2; Q.user-settings.c.weight=.5": "100 -1 map[a.b:2 c:0.5]",
		}},
		{"admission", func(q *Queue) string {
			return show(q.MaxApplications, q.MaxParallelApps, q.PreemptionDisabled)
		}, map[string]string{
			"max-parallel-apps=5; P.max-parallel-apps=2; P.maximum-applications=3":          "-1 5 false",
			"Q.max-parallel-apps=0; Q.maximum-applications=0; root.disable_preemption=true": "0 0 true",
			"Q.max-parallel-apps=1; P.disable_preemption=true; Q.disable_preemption=false":  "-1 1 false",
		}},
		{"largest container", func(q *Queue) string {
			return show(q.MaxAllocation.MemoryMB, q.MaxAllocation.VCores)
		}, map[string]string{
			"yarn.scheduler.maximum-allocation-mb=512; P.maximum-allocation-vcores=2; Q.maximum-allocation-mb=-1": "512 2",
			"P.maximum-allocation=memory-mb=128, vcores=1; Q.maximum-allocation-mb=256":                           "256 1",
			"Q.maximum-allocation=[memory=2Gi]; Q.maximum-allocation-mb=256; Q.maximum-allocation-vcores=3":       "2048 3",
		}},
		{"lifetimes", func(q *Queue) string { return show(q.DefaultLifetime, q.MaxLifetime) }, map[string]string{
			"Q.DEFAULT=-1; Q.MAX=-1":              "0s 0s",
			"root.MAX=60":                         "1m0s 1m0s",
			"P.MAX=60; Q.MAX=120":                 "2m0s 2m0s",
			"P.MAX=60; Q.MAX=0":                   "0s 0s",
			"root.DEFAULT=10":                     "10s 0s",
			"P.DEFAULT=10; P.MAX=60":              "10s 1m0s",
			"P.DEFAULT=10; P.MAX=60; Q.MAX=0":     "10s 0s",
			"P.DEFAULT=10; Q.MAX=5":               "5s 5s",
			"P.DEFAULT=10; Q.DEFAULT=0":           "0s 0s",
			"P.DEFAULT=10; P.MAX=60; Q.DEFAULT=0": "1m0s 1m0s",
		}},
	} {
		for keys, want := range g.cases {
			t.Run(g.name+"/"+keys, func(t *testing.T) {
				if got := g.show(mustParse(t, sample+expand(keys)).Queue("root.etl.day")); got != want {
					t.Errorf("got %s, want %s", got, want)
				}
			})
		}
	}
}

// expand spells out the abbreviations in tables of keys.
func expand(keys string) string {
	return strings.NewReplacer(
		"P.", "root.etl.", "Q.", "root.etl.day.", "L.", KeyLabels+".", "L=", KeyLabels+"=",
		"MAX=", KeyMaxLifetime+"=", "DEFAULT=", KeyDefaultLifetime+"=",
	).Replace(keys)
}

func TestRootHasAllOfEveryPartition(t *testing.T) {
	root := mustParse(t, sample+expand("root.capacity=[memory=64]; root.L.gpu.capacity=0")).Root
	for _, label := range []string{"", "gpu", "ssd"} {
		if got := root.Share(label); got.Capacity != fullCapacity || got.Maximum != fullCapacity {
			t.Errorf("Share(%q) = %v", label, got)
		}
	}
}

func TestQueuesMayBeNamedLikeKeys(t *testing.T) {
	c := mustParse(t, `
		root.queues=capacity,queues,accessible-node-labels,root
		root.capacity=100; root.capacity.capacity=10
		root.queues.capacity=20; root.queues.queues=state; root.queues.state.capacity=5; root.queues.state=STOPPED
		root.accessible-node-labels.capacity=30; root.accessible-node-labels.gpu.capacity=100
		root.root.capacity=40`)
	var got []string
	for _, q := range c.Queues() {
		got = append(got, fmt.Sprint(q.Path, " ", q.Share("").Capacity, " ", q.Stopped))
	}
	want := "root 100% false, root.capacity 10% false, root.queues 20% true, root.queues.state 5% true, " +
		"root.accessible-node-labels 30% false, root.root 40% false"
	if strings.Join(got, ", ") != want || len(c.Warnings()) > 0 {
		t.Errorf("got %q with warnings %v", got, c.Warnings())
	}
}

func TestBadValuesAreRefusedWithCauseAndRemedy(t *testing.T) {
	// The first key of each case is the one at fault.
	for code, cases := range map[api.Code]map[string]string{
		api.CodeInvalid: {
			"root.queues=␣":                        "at least one",
			"root.queues=a,b c":                    `"b c" cannot name a queue`,
			"P.queues=x,y,x":                       "x is listed twice",
			"Q.capacity=lots":                      "write it as 40%",
			"Q.capacity=-1":                        "0 or more",
			"Q.capacity=101":                       "at most 100",
			"Q.maximum-capacity=2w":                "cannot be a maximum",
			"Q.maximum-capacity=[":                 "closing bracket",
			"P.capacity=60; P.maximum-capacity=50": "is guaranteed 60% but may hold at most 50%",
			"Q.capacity=[memory=2Gi]; Q.maximum-capacity=[memory=1Gi]": "[memory=2Gi] but may hold at most [memory=1Gi]",
			"P.L.gpu.capacity=9; P.L.gpu.maximum-capacity=8":           "9% for the label gpu",
			"Q.L.a b.capacity=9":                           "not one node label",
			"Q.L=a&&b":                                     "not one node label",
			"Q.L=ssd; P.L=gpu":                             "more than the parent root.etl can use",
			"Q.L=*; P.L=gpu":                               "more than the parent root.etl can use",
			"Q.default-node-label-expression=a||b":         "not one node label",
			"Q.default-node-label-expression=gpu; Q.L=ssd": "cannot use the label gpu",
			"Q.state=DRAINING":                             "RUNNING or STOPPED",
			"Q.ordering-policy=fiar":                       "fifo or fair",
			"Q.priority=2147483648":                        "whole number",
			"Q.disable_preemption=yes":                     "true or false",
			"Q.user-limit-factor=NaN":                      "-1 for no limit",
			"Q.user-limit-factor=-2":                       "-1 for no limit",
			"Q.minimum-user-limit-percent=101":             "0 to 100",
			"Q.user-settings.ann.weight=Inf":               "a weight",
			"maximum-am-resource-percent=10":               "0.25 for 25%",
			"Q.max-parallel-apps=1.5":                      "whole number",
			"Q.MAX=1h":                                     "whole number",
			"Q.MAX=9223372036854775807":                    "whole number",
			"Q.DEFAULT=61; P.MAX=60":                       "1m1s, but the maximum that it inherits from root.etl is 1m",
			"Q.maximum-allocation-mb=32":                   "below the smallest container, 64",
			"Q.maximum-allocation=4096":                    "memory-mb=4096,vcores=2",
			"Q.maximum-allocation=vcores=1,vcores=2":       "repeats",
			"Q.maximum-allocation-vcores=5; " +
				"yarn.scheduler.maximum-allocation-vcores=4": "5 is above the cluster's largest container, 4",
			"yarn.scheduler.maximum-allocation-mb=32":     "below the smallest container, 64",
			"yarn.scheduler.minimum-allocation-mb=0":      "from 1",
			"queue-mappings=ann:default":                  "write u:USER:QUEUE",
			"queue-mappings=g:%user:default":              "matches nobody",
			"queue-mappings=u:ann:%usr":                   "%primary_group",
			"queue-mappings=u:ann:etl":                    "as a parent",
			"queue-mappings=u:ann:day; root.a.queues=day": "root.etl.day, root.a.day",

			"Q.capacty=1":                             "nearest is " + confPrefix + "root.etl.day.capacity",
			"Q.Capacity=1":                            "nearest is " + confPrefix + "root.etl.day.capacity",
			"Q.max-capacity=1":                        "day.maximum-capacity",
			"Q.maximum.capacity=1":                    "day.maximum-capacity",
			"Q.disable-preemption=true":               "day.disable_preemption",
			"Q.acl_submit_application=*":              "day.acl_submit_applications",
			"Q.user-setting.a.b.weight=1":             "day.user-settings.a.b.weight",
			"Q.accessible-node-lables.gpu.capacity=1": "day.accessible-node-labels.gpu.capacity",
			"Q.zzzzzzzz=1":                            "none like it",
			"Q.node-locality-delay=1":                 "give it as " + KeyNodeLocalityDelay,
			"Q.queue-mappings-override.enable=true":   "whole cluster",
			"capacity=1":                              "one queue",
			"queue-mapping=u:ann:a":                   "nearest is " + KeyMappings,
			"users.ann.max-parallel-apps=1":           "nearest is " + confPrefix + "user.ann.max-parallel-apps",
			"yarn.scheduler.minimum-alocation-mb=1":   "nearest is " + keyClusterMinMB,
		},
		api.CodeUnsupported: {
			"Q.acl_application_max_priority=[user=ann max_priority=2]": "set it to *",
			"root.maximum-capacity=50":                                 "on its children",
			"P.auto-queue-creation-v2.enabled=true":                    "set it to false",
			"Q.reservable=TRUE":                                        "advance booking",
			"Q.ordering-policy=fifo-with-partitions":                   "fifo or fair",
			"Q.maximum-allocation=yarn.io/gpu=1":                       "only memory-mb and vcores",
			"resource-calculator=com.example.Ours":                     "DominantResourceCalculator",
			"mapping-rule-format=json":                                 "queue-mappings",
			"workflow-priority-mappings=w:root.a:1":                    "remove the key",
			"global-queue-max-application=50":                          "maximum-applications",
			preemptionPrefix + "intra-queue-preemption.enabled=true":   "not within one",
		},
	} {
		for keys, fragment := range cases {
			t.Run(keys, func(t *testing.T) {
				_, err := Parse(props(sample + expand(keys)))
				first, _, _ := strings.Cut(expand(keys), "=")
				wantError(t, err, code, fullKey(first), fragment)
			})
		}
	}
}

func TestKeysWithoutEffectAreKeptWithAWarning(t *testing.T) {
	// The first key of each case is the one that is warned of.
	for keys, fragment := range map[string]string{
		"root.gone.capacity=x":                                        "no queue root.gone",
		"P.gone.L.gpu.capacity=5":                                     "no queue root.etl.gone",
		"root.*.auto-queue-creation-v2.template.capacity=1w":          "no queue root.*",
		"default.minimum-user-limit-percent=100":                      "full path",
		"root.capacity=50":                                            "whole of every partition",
		"root.maximum-capacity=[memory=4096]":                         "whole of every partition",
		"root.L=gpu":                                                  "every label",
		"P.ordering-policy=fair":                                      "is a parent",
		"P.user-limit-factor=2":                                       "is a parent",
		"P.L.gpu.maximum-am-resource-percent=1":                       "is a parent",
		"Q.ordering-policy=utilization":                               "is a leaf",
		"Q.ordering-policy.fair.enable-size-based-weight=true":        "is fair",
		"Q.priority=3":                                                "priority-utilization",
		"Q.state=RUNNING; P.state=STOPPED":                            "as long as root.etl is",
		"Q.L.gpu.capacity=5; Q.L=␣":                                   "cannot use the label gpu",
		"Q.maximum-allocation-mb=64; Q.maximum-allocation=memory=128": "takes its place",
		"Q.acl_administer_queue=ann; P.acl_administer_queue=*":        "narrow " + confPrefix + "root.etl.acl_administer_queue",
		"Q.acl_submit_applications=␣etl":                              "any ancestor",
		"Q.reservable=False":                                          "advance booking",
		"Q.reservation-window=5":                                      "advance booking",
		"P.leaf-queue-template.capacity=5":                            "does not create queues",
		"global-queue-max-application=-1.0":                           "maximum-applications",
		"schedule-asynchronously.enable=true":                         "scheduling loop",
		"queue-mappings=u:ann:gone":                                   "no queue gone",
		"queue-mappings=u:%user:a.%user":                              "root.a has no children",
	} {
		t.Run(keys, func(t *testing.T) {
			c := mustParse(t, sample+expand(keys))
			first, _, _ := strings.Cut(expand(keys), "=")
			if len(c.Warnings()) != 1 || c.Warnings()[0].Key != fullKey(first) ||
				!strings.Contains(c.Warnings()[0].Message, fragment) {
				t.Errorf("got %v, want one warning on %s with %q", c.Warnings(), first, fragment)
			}
			if !maps.Equal(c.Properties, props(sample+expand(keys))) {
				t.Errorf("the properties became %v", c.Properties)
			}
		})
	}
}

func TestTheSettingsOfCommonDistributionsAreAccepted(t *testing.T) {
	const stock = `
		maximum-applications=10000; maximum-am-resource-percent=0.1
		resource-calculator=org.apache.hadoop.yarn.util.resource.DefaultResourceCalculator
		root.queues=default; D.capacity=100; D.user-limit-factor=1; D.maximum-capacity=100; D.state=RUNNING
		D.acl_submit_applications=*; D.acl_administer_queue=*; D.acl_application_max_priority=*
		D.maximum-application-lifetime␣␣=-1; D.default-application-lifetime␣␣=-1
		node-locality-delay=40; rack-locality-additional-delay=-1
		queue-mappings=; queue-mappings-override.enable=false
		per-node-heartbeat.maximum-offswitch-assignments=1; application.fail-fast=false
		workflow-priority-mappings=; workflow-priority-mappings-override.enable=false
	`
	for name, c := range map[string]struct {
		keys     string
		warnings int
	}{
		"Apache": {"", 4},
		"EMR":    {"root.L=*; root.L.CORE.capacity=100; D.L=*; D.L.CORE.capacity=100", 4},
		"Ambari": {`
			default.minimum-user-limit-percent=100; root.unfunded.capacity=50
			root.capacity=100; root.priority=0; D.priority=0; D.ordering-policy=fifo
			root.acl_administer_queue=*; D.acl_administer_jobs=*; root.default-node-label-expression=␣
			root.L.default.capacity=-1; root.L.default.maximum-capacity=-1
			schedule-asynchronously.maximum-threads=1; schedule-asynchronously.scheduling-interval-ms=10
			ordering-policy.priority-utilization.underutilized-preemption.enabled=false`, 11},
		"Cloudera": {`
			root.capacity=1.0w; D.capacity=1.0w; root.auto-queue-creation-v2.enabled=false
			multi-node-placement-enabled=true; multi-node-sorting.policy=default
			multi-node-sorting.policy.default.sorting-interval.ms=0; legacy-queue-mode.enabled=false
			mapping-rule-format=legacy; yarn.webservice.mutation-api.version=12`, 12},
	} {
		t.Run(name, func(t *testing.T) {
			conf := mustParse(t, strings.ReplaceAll(expand(stock+c.keys), "D.", "root.default."))
			if len(conf.Warnings()) != c.warnings {
				t.Errorf("got %d warnings, want %d: %v", len(conf.Warnings()), c.warnings, conf.Warnings())
			}
			if got := conf.Properties[Key("root.default", KeyMaxLifetime)]; got != "-1" {
				t.Errorf("the padded key holds %q", got)
			}
		})
	}
}
