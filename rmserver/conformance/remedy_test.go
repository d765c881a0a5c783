//go:build all

package conformance

import (
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/hadoop"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

// Neither the node nor a job has a size that is a multiple of the minimum allocation, which is 128 MB.
const remedyNodeMB = 20011

func remedyQueues() map[string]string {
	const gpu = "accessible-node-labels.gpu."
	queues := map[string]map[string]string{
		"default": {"capacity": "1", gpu + "capacity": "69"},
		"narrow":  {"capacity": "7", "maximum-capacity": "7"},
		"capped":  {"capacity": "7", "maximum-capacity": "7"},
		"p":       {"capacity": "7", "maximum-capacity": "9", "queues": "x"},
		"p.x":     {"capacity": "100"},
		"masters": {"capacity": "7", "maximum-am-resource-percent": "0.03", "user-limit-factor": "1"},
		"crowded": {"capacity": "5", "maximum-am-resource-percent": "0.03", "user-limit-factor": "3"},
		"serial":  {"capacity": "7", "max-parallel-apps": "1"},
		"ordered": {"capacity": "7", "maximum-capacity": "7"},
		"shell":   {"capacity": "7", "maximum-capacity": "7"},
		"small":   {"capacity": "7", "user-limit-factor": "0.7"},
		"sized":   {"capacity": "7", "maximum-capacity": "[memory=1501,vcores=50]", "queues": "y"},
		"sized.y": {"capacity": "100", "maximum-capacity": "7"},
		"light":   {"capacity": "7", "user-limit-factor": "1", "user-settings.ana.weight": "0.3"},
		"heavy":   {"capacity": "7", "user-limit-factor": "0.7", "user-settings.ana.weight": "1.7", "minimum-user-limit-percent": "23"},
		"shared":  {"capacity": "7", "maximum-capacity": "31", "minimum-user-limit-percent": "23"},
		"uneven":  {"capacity": "7", "maximum-capacity": "31", "minimum-user-limit-percent": "23", "user-settings.cy.weight": "4"},

		"gpu-capped":  {"capacity": "1", gpu + "capacity": "7", gpu + "maximum-capacity": "7"},
		"gpu-masters": {"capacity": "1", gpu + "capacity": "17", gpu + "maximum-am-resource-percent": "0.03", "user-limit-factor": "1"},
		"gpu-small":   {"capacity": "1", gpu + "capacity": "7", "user-limit-factor": "0.7"},
	}
	// The fraction is so high that no AM limit applies, except where a queue sets its own.
	keys := map[string]string{"maximum-am-resource-percent": "100", "user.una.max-parallel-apps": "1", "root." + gpu + "capacity": "100"}
	var children []string
	for name, own := range queues {
		settings := map[string]string{"user-limit-factor": "100"}
		maps.Copy(settings, own)
		for key, value := range settings {
			keys["root."+name+"."+key] = value
		}
		if !strings.Contains(name, ".") {
			children = append(children, name)
		}
	}
	keys["root.queues"] = strings.Join(children, ",")
	return schedulerKeys(keys)
}

// remedyUser submits jobs to Hadoop, and follows the advice about them.
type remedyUser struct {
	*testing.T
	c     *client.Client
	label string // of the nodes that its jobs ask for
}

// submit runs sleep as an ApplicationMaster or, with instances, as a plain command. It returns once the queue has the job.
func (u remedyUser) submit(queue string, mb int64, instances int, priority int32) string {
	u.Helper()
	s := api.Submission{
		ID: result(u.c.NewApplication(u.Context()))(u.T).ID, Queue: queue, NodeLabel: u.label,
		Size: api.Size{MemoryMB: mb, VCores: 1}, Master: instances == 0, Instances: instances,
		Launch: api.Launch{Commands: api.Commands{Command: "sleep 600"}},
	}
	if priority != 0 {
		s.Priority = &priority
	}
	if err := u.c.Submit(u.Context(), s); err != nil {
		u.Fatal(err)
	}
	rmtest.Eventually(u.T, "the queue has it", func() bool {
		attempts := result(u.c.Attempts(u.Context(), s.ID))(u.T)
		return len(attempts) > 0
	})
	return s.ID
}

func (u remedyUser) master(queue string, mb int64) string { return u.submit(queue, mb, 0, 0) }

func (u remedyUser) awaitContainers(id string, count int) string {
	u.Helper()
	rmtest.Eventually(u.T, "it has its containers", func() bool {
		return result(u.c.App(u.Context(), id))(u.T).RunningContainers >= count
	})
	return id
}

// advice waits until the application waits for a reason, and returns the remedy of a kind.
func (u remedyUser) advice(id string, reason api.Reason, kind api.RemedyKind) api.Remedy {
	u.Helper()
	var d api.Diagnosis
	rmtest.Eventually(u.T, "it waits for "+string(reason), func() bool {
		d = result(u.c.Diagnosis(u.Context(), id))(u.T)
		return d.Reason == reason
	})
	u.Log(d.Message, d.Remedy)
	r, found := d.RemedyOf(kind)
	if !found {
		u.Fatalf("there is no remedy of the kind %s", kind)
	}
	return r
}

// set follows the advice to change settings, and waits for the application to have count containers.
func (u remedyUser) set(id string, reason api.Reason, count int) {
	u.Helper()
	r := u.advice(id, reason, api.RemedySet)
	if err := u.c.UpdateConf(u.Context(), r.ConfUpdate(), result(u.c.Conf(u.Context()))(u.T).Version); err != nil {
		u.Fatal(err)
	}
	u.awaitContainers(id, count)
}

func (u remedyUser) kill(id string) { result(u.c.Kill(u.Context(), id))(u.T) }

// passUserLimit follows the advice for a job that its user's limit holds at a number of containers, and sees it get one more.
func (u remedyUser) passUserLimit(id string, containers int) {
	u.Helper()
	u.set(u.awaitContainers(id, containers), api.ReasonUserLimit, containers+1)
}

// remedyCluster is a Hadoop whose tests take turns.
type remedyCluster struct {
	*hadoop.Cluster
	t *testing.T
}

func startRemedyCluster(t *testing.T, scheduler map[string]string) remedyCluster {
	return startCluster(t, hadoop.Options{
		NodeMemoryMB: remedyNodeMB, NodeVCores: 100, Scheduler: scheduler,
		YarnSite: map[string]string{
			"yarn.cluster.max-application-priority": "100", "yarn.scheduler.maximum-allocation-mb": "20011", "yarn.node-labels.enabled": "true",
		},
	})
}

func startCluster(t *testing.T, options hadoop.Options) remedyCluster {
	cluster := result(hadoop.Start(t.Context(), options))(t)
	t.Cleanup(func() {
		if err := cluster.Stop(); err != nil {
			t.Error(err)
		}
	})
	return remedyCluster{cluster, t}
}

func (c remedyCluster) as(t *testing.T, user string) remedyUser {
	return remedyUser{T: t, c: clientOf(t, c.URL, user)}
}

// run runs a subtest, and leaves the nodes empty.
func (c remedyCluster) run(name, user string, test func(remedyUser)) {
	c.t.Run(name, func(t *testing.T) {
		u := c.as(t, user)
		defer func() {
			for _, app := range result(u.c.Apps(t.Context(), api.AppFilter{States: []api.AppState{api.AppAccepted, api.AppRunning}}))(t) {
				u.kill(app.ID)
			}
			rmtest.Eventually(t, "the nodes are empty", func() bool {
				return !slices.ContainsFunc(result(u.c.Nodes(t.Context()))(t), func(n api.Node) bool { return n.Used.MemoryMB > 0 })
			})
		}()
		test(u)
	})
}

// post sends what the client has no method for.
func (c remedyCluster) post(t *testing.T, route, body string) {
	t.Helper()
	req := result(http.NewRequestWithContext(t.Context(), http.MethodPost, c.URL+api.BasePath+route, strings.NewReader(body)))(t)
	req.Header.Set("Content-Type", "application/json")
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		t.Fatalf("POST %s: %s", route, resp.Status)
	}
}

func TestRemediesWorkOnHadoopWithAbsoluteSizes(t *testing.T) {
	t.Parallel()
	cluster := startRemedyCluster(t, schedulerKeys(map[string]string{
		"maximum-am-resource-percent": "100", "root.queues": "default,p", "root.p.queues": "x",

		"root.default.capacity": "[memory=1001,vcores=10]", "root.default.maximum-capacity": "[memory=1501,vcores=50]",
		"root.p.capacity": "[memory=1001,vcores=10]", "root.p.maximum-capacity": "[memory=1701,vcores=50]",
		"root.p.x.capacity": "[memory=1001,vcores=10]", "root.p.x.maximum-capacity": "[memory=1501,vcores=50]",
		"root.default.user-limit-factor": "100", "root.p.x.user-limit-factor": "100",
	}))
	for _, queue := range []string{"default", "x"} {
		cluster.run(queue, "ana", func(u remedyUser) {
			u.awaitContainers(u.master(queue, 1001), 1)
			u.master(queue, 701)
			u.set(u.master(queue, 555), api.ReasonQueueMaxCapacity, 1)
		})
	}
}

func TestSizeRemedyWorksOnTheFairScheduler(t *testing.T) {
	t.Parallel()
	const newer, older = "yarn.resource-types.memory-mb.increment-allocation", "yarn.scheduler.increment-allocation-mb"
	for name, c := range map[string]struct {
		site   map[string]string
		wantMB int64 // the most steps that fit beside the master
	}{
		"default":   {map[string]string{}, 3 * 1024},
		"older key": {map[string]string{older: "701"}, 6 * 701},
		"both keys": {map[string]string{older: "701", newer: "907"}, 4 * 907},
	} {
		t.Run(name, func(t *testing.T) {
			c.site["yarn.resourcemanager.scheduler.class"] = "org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FairScheduler"
			cluster := startCluster(t, hadoop.Options{FileStore: true, NodeMemoryMB: 5003, YarnSite: c.site})
			u := cluster.as(t, "ana")
			original := u.submit("root.default", c.wantMB+1, 1, 0)
			r := u.advice(u.awaitContainers(original, 1), api.ReasonClusterFull, api.RemedyResubmit)
			if r.Size.MemoryMB != c.wantMB {
				t.Errorf("the advice is %v, want %d MB", r.Size, c.wantMB)
			}
			u.kill(original)
			u.awaitContainers(u.submit("root.default", r.Size.MemoryMB, 1, 0), 2)
		})
	}
}

func TestRemediesWorkOnHadoop(t *testing.T) {
	t.Parallel()
	cluster := startRemedyCluster(t, remedyQueues())
	run := cluster.run

	run("a size under a maximum is rounded down", "ana", func(u remedyUser) {
		original := u.master("narrow", 2001)
		r := u.advice(original, api.ReasonQueueMaxCapacity, api.RemedyResubmit)
		u.kill(original)
		u.awaitContainers(u.master("narrow", r.Size.MemoryMB), 1)
	})
	run("an instance leaves room for DistributedShell", "ana", func(u remedyUser) {
		original := u.submit("shell", 1001, 1, 0)
		r := u.advice(original, api.ReasonQueueMaxCapacity, api.RemedyResubmit)
		u.kill(original)
		u.awaitContainers(u.submit("shell", r.Size.MemoryMB, 1, 0), 2)
	})
	run("a maximum has room for those ahead", "ana", func(u remedyUser) {
		u.awaitContainers(u.master("capped", 1001), 1)
		u.master("capped", 701)
		u.set(u.master("capped", 555), api.ReasonQueueMaxCapacity, 1)
	})
	run("the maximum is the parent's", "ana", func(u remedyUser) {
		u.awaitContainers(u.master("x", 1001), 1)
		u.set(u.master("x", 1001), api.ReasonQueueMaxCapacity, 1)
	})
	run("the AM limits of the queue and the user rise together", "ana", func(u remedyUser) {
		u.awaitContainers(u.master("masters", 555), 1)
		u.master("masters", 333)
		u.set(u.master("masters", 333), api.ReasonAMLimit, 1)
	})
	run("a moved application has its master but is not activated", "ana", func(u remedyUser) {
		resident := u.awaitContainers(u.submit("crowded", 333, 1, 0), 2)
		id := u.awaitContainers(u.submit("shell", 1001, 1, 0), 1) // the queue's maximum keeps its instance out
		result(u.c.Move(u.Context(), id, "root.crowded"))(u.T)
		u.advice(id, api.ReasonAMLimit, api.RemedyWait)
		blockers := result(u.c.Diagnosis(u.Context(), id))(u.T).Blockers
		if len(blockers) != 1 || blockers[0].ApplicationID != resident || blockers[0].Held.MemoryMB != 512 {
			u.Errorf("the blockers are %+v, want only the master of %s", blockers, resident)
		}
		u.set(id, api.ReasonAMLimit, 2)
	})
	run("the user limit", "ana", func(u remedyUser) { u.passUserLimit(u.submit("small", 555, 2, 0), 2) })
	run("Hadoop ignores the parent's maximum, which is a size beside a percentage", "ana", func(u remedyUser) {
		u.awaitContainers(u.master("y", 1001), 1)
		id := u.master("y", 555)
		if r := u.advice(id, api.ReasonQueueMaxCapacity, api.RemedySet); len(r.Settings) != 1 || r.Settings[0].Value != "9" {
			u.Errorf("for 1664 MB of 20011, the advice is %v", r.Settings)
		}
		u.set(id, api.ReasonQueueMaxCapacity, 1)
	})
	run("a user's weight is below 1", "ana", func(u remedyUser) { u.passUserLimit(u.submit("light", 555, 3, 0), 1) })
	run("a user's weight is above 1", "ana", func(u remedyUser) { u.passUserLimit(u.submit("heavy", 555, 4, 0), 3) })
	// In uneven, the weight of a user who has no job there bounds the percentage that Hadoop accepts.
	for _, queue := range []string{"shared", "uneven"} {
		run("two users wait in queue "+queue, "ana", func(u remedyUser) {
			bo := cluster.as(u.T, "bo")
			bo.advice(bo.awaitContainers(bo.submit(queue, 7001, 1, 0), 1), api.ReasonQueueMaxCapacity, api.RemedySet)
			u.passUserLimit(u.submit(queue, 555, 4, 5), 2)
		})
	}
	run("a queue's max-parallel-apps", "ana", func(u remedyUser) {
		u.awaitContainers(u.master("serial", 333), 1)
		u.master("serial", 333)
		u.set(u.master("serial", 333), api.ReasonMaxParallelApps, 1)
	})
	run("a user's max-parallel-apps", "una", func(u remedyUser) {
		u.awaitContainers(u.master("default", 333), 1)
		u.set(u.master("default", 333), api.ReasonMaxParallelApps, 1)
	})
	run("a priority passes a higher one, and then waiting helps", "ana", func(u remedyUser) {
		holder := u.awaitContainers(u.master("ordered", 1001), 1)
		u.advice(u.submit("ordered", 1001, 0, 5), api.ReasonQueueMaxCapacity, api.RemedyWait)
		id := u.master("ordered", 1001)
		result(u.c.SetPriority(u.Context(), id, *u.advice(id, api.ReasonQueueMaxCapacity, api.RemedyPriority).Priority))(u.T)
		u.kill(holder)
		u.awaitContainers(id, 1)
	})
	run("another node", "ana", func(u remedyUser) {
		u.awaitContainers(u.master("default", 19001), 1)
		id := u.master("default", 3001)
		if r := u.advice(id, api.ReasonClusterFull, api.RemedyAddNode); r.Size.MemoryMB != 3072 {
			u.Errorf("for 3001 MB, the advice is a node of %v", r.Size)
		}
		if err := cluster.AddNode(u.Context()); err != nil {
			u.Fatal(err)
		}
		u.awaitContainers(id, 1)
	})

	runOnGPU := func(name string, test func(remedyUser)) {
		run(name, "ana", func(u remedyUser) {
			u.label = "gpu"
			test(u)
		})
	}
	runOnGPU("a node with the label", func(u remedyUser) {
		cluster.post(u.T, "/add-node-labels?user.name=ana", `{"nodeLabelInfo": [{"name": "gpu", "exclusivity": true}]}`)
		id := u.master("default", 333)
		r := u.advice(id, api.ReasonNoMatchingLabel, api.RemedyAddNode)
		node := result(u.c.Nodes(u.Context()))(u.T)[0].ID
		cluster.post(u.T, "/nodes/"+node+"/replace-labels?user.name=ana&labels="+r.NodeLabel, "")
		u.awaitContainers(id, 1)
	})
	runOnGPU("a label's maximum", func(u remedyUser) {
		u.awaitContainers(u.master("gpu-capped", 1001), 1)
		u.set(u.master("gpu-capped", 555), api.ReasonQueueMaxCapacity, 1)
	})
	runOnGPU("a label's AM limit", func(u remedyUser) {
		u.awaitContainers(u.master("gpu-masters", 555), 1)
		u.master("gpu-masters", 333)
		u.set(u.master("gpu-masters", 333), api.ReasonAMLimit, 1)
	})
	runOnGPU("the user limit under a label", func(u remedyUser) { u.passUserLimit(u.submit("gpu-small", 555, 3, 0), 2) })
}
