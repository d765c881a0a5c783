package httpapi_test

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/rig"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

const beans = "Hadoop:service=ResourceManager,name="

func (s *testServer) appWait(id string) api.AppWait {
	s.t.Helper()
	return must(s.Client.AppWait(s.t.Context(), id))(s.t)
}

func (s *testServer) queueWait(queue string) api.QueueWait {
	s.t.Helper()
	return must(s.Client.QueueWait(s.t.Context(), queue))(s.t)
}

func TestWaitCountsLiveAndMatchesTheTimestampsEverywhere(t *testing.T) {
	s := start(t, rmtest.Options{NoNode: true})
	s.get("/scheduler/wait-time").
		has("waitTime.count", 0, "waitTime.p95Ms", -1, "waitTime.oldestWaiter", nil, "waitTime.bySize", []any{})
	id := s.submit(forever, memory(1024), instances(4))
	rig.Eventually(t, "the AM wait grows", func() bool { return s.appWait(id).AMWaitMs >= 50 })
	s.get("/scheduler/wait-time?queue=default").has("waitTime.count", 1, "waitTime.oldestWaiter.applicationId", id,
		"waitTime.waitersByReason", map[string]int{"NO_NODES": 1})
	s.Restart()
	s.registerNode("n1", 1024)
	rig.Eventually(t, "the container wait grows", func() bool { return s.appWait(id).ContainerWaitMs >= 150 })
	s.registerNode("n2", 3072)

	containers := must(s.Client.Containers(t.Context(), id, attemptOf(id, 1)))(t)
	am, others := containers[0].StartedTime-s.app(id).StartedTime, 3*(containers[3].StartedTime-containers[0].StartedTime)
	want := api.Wait{AMWaitMs: am, ContainerWaitMs: others, BySize: []api.SizeWait{
		{Size: api.Size{MemoryMB: 1024, VCores: 1}, AMWaitMs: am, ContainerWaitMs: others},
	}}
	for range 2 {
		equal(t, "the application's wait", s.appWait(id),
			api.AppWait{Wait: want, Attempts: []api.AttemptWait{{Wait: want, ID: attemptOf(id, 1)}}})
		equal(t, "the leaf's wait", s.queueWait("root.default").Wait, want)
		equal(t, "the root's wait", s.queueWait("root").Wait, want)
		s.get("//jmx?qry="+beans+"QueueMetrics,q0=root,q1=default").
			has("beans.0.AMContainerWaitTimeMs", am, "beans.0.ContainerWaitTimeMs", others,
				"beans.0.AllocatedMB", 4096, "beans.0.UsedCapacity", 1)
		const labels = `{memory_mb="1024",queue="root.default",vcores="1"}`
		contains(t, s.get("//metrics").body,
			fmt.Sprintln("rmserver_queue_am_wait_seconds_total"+labels, float64(am)/1000),
			fmt.Sprintln("rmserver_queue_container_wait_seconds_total"+labels, float64(others)/1000))
		s.Restart()
	}
}

func TestMoveSplitsTheWaitBetweenTwoQueues(t *testing.T) {
	s := start(t, rmtest.Options{NoNode: true})
	s.configure(adding("root.etl", "capacity=1w"))
	id := s.submit(forever)
	rig.Eventually(t, "it has waited", func() bool { return s.queueWait("default").AMWaitMs >= 20 })
	s.put("/apps/"+id+"/queue", `{"queue":"etl"}`).is(200)
	before := s.queueWait("default").AMWaitMs
	rig.Eventually(t, "it has waited again", func() bool { return s.queueWait("etl").AMWaitMs >= 20 })
	total := s.kill(id).ElapsedMs
	equal(t, "application, root and the two leaves",
		[]int64{s.appWait(id).AMWaitMs, s.queueWait("root").AMWaitMs, s.queueWait("default").AMWaitMs, s.queueWait("etl").AMWaitMs},
		[]int64{total, total, before, total - before})
}

func TestMonitoringCountsWaitersByReasonAndNamesNoApplication(t *testing.T) {
	s, _, _ := startWithCappedQueue(t)
	s.submit(forever, unplaceable)
	s.submit(forever, unplaceable)
	text := s.get("//metrics").body
	contains(t, text,
		`rmserver_queue_waiting_applications{queue="root",reason="TOO_LARGE_FOR_ANY_NODE"} 2`,
		`rmserver_queue_waiting_applications{queue="root",reason="QUEUE_MAX_CAPACITY"} 1`,
		`rmserver_queue_waiting_applications{queue="root.etl",reason="QUEUE_MAX_CAPACITY"} 1`,
		`rmserver_queue_oldest_wait_seconds{queue="root.etl"}`,
		`rmserver_queue_am_wait_window_seconds{percentile="95",queue="root.etl"}`,
		`rmserver_queue_vcores{kind="allocated",partition="",queue="root.etl"} 1`, `rmserver_nodes{state="RUNNING"} 2`,
		"rmserver_applications_submitted_total 4")
	if epoch := fmt.Sprint(must(s.Client.Info(t.Context()))(t).ID); strings.Contains(text, epoch) || strings.Contains(text, "alice") {
		t.Errorf("a series names an application or a user:\n%s", text)
	}
	s.get("//jmx?qry="+beans+"QueueMetrics,q0=root").has("beans.0.AppsPending", 4,
		"beans.0.WaitersByReason", map[string]int{"QUEUE_MAX_CAPACITY": 1, "TOO_LARGE_FOR_ANY_NODE": 2})
}

func TestJMXSelectsBeansByPattern(t *testing.T) {
	s := start(t, rmtest.Options{NoNode: true})
	s.configure(adding("root.etl"))
	const cluster, root = "ClusterMetrics", "QueueMetrics,q0=root"
	for pattern, want := range map[string][]string{
		"":                       {cluster, root, root + ",q1=default", root + ",q1=etl"},
		beans + cluster:          {cluster},
		beans + root:             {root},
		beans + "QueueMetrics,*": {root, root + ",q1=default", root + ",q1=etl"},
		"Had*:q1=e?l,*":          {root + ",q1=etl"},
		"java.lang:type=Memory":  nil,
		"(:[":                    nil,
	} {
		var got []string
		for _, bean := range decode[[]struct{ Name string }](s.get("//jmx?qry="+url.QueryEscape(pattern)), "beans") {
			got = append(got, strings.TrimPrefix(bean.Name, beans))
		}
		equal(t, pattern, got, want)
	}
}
