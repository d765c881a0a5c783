package httpapi_test

import (
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

func TestHealthNamesTheLatestOperationOfEachKind(t *testing.T) {
	const allocation, release, preemption, reservation = "0", "1", "2", "3"
	s := start(t, rmtest.Options{NoNode: true})
	const health = "scheduler.schedulerInfo.health."
	latest := func(kind, container, node, queue string) {
		t.Helper()
		at := health + "operationsInfo." + kind
		s.get("/scheduler").has(at+".containerId", container, at+".nodeId", node, at+".queue", queue)
	}
	latest(allocation, "N/A", "N/A", "N/A")

	s.registerNode("n1", 2048)
	first := s.submit(forever, memory(512), instances(2))
	latest(allocation, containerOf(first, 2), "n1", "root.default")
	s.get("/scheduler").has(health+"lastrun", s.app(first).StartedTime, health+"lastRunDetails.1.count", 2,
		health+"lastRunDetails.1.resources.memory", 1024)

	s.submit(forever, memory(1536))
	latest(reservation, "N/A", "n1", "root.default")
	latest(release, "N/A", "N/A", "N/A")
	latest(preemption, "N/A", "N/A", "N/A")
}

func TestHealthNamesAPreemptedContainer(t *testing.T) {
	s := start(t, rmtest.Options{})
	const preempt = "yarn.resourcemanager.monitor.capacity.preemption."
	s.configure(adding("root.etl", "capacity=1w"),
		globally("yarn.resourcemanager.scheduler.monitor.enable=true", preempt+"monitoring_interval=10",
			preempt+"max_wait_before_kill=1"))
	victim := s.awaitRunning(s.submit(forever, memory(8192)))
	s.awaitRunning(s.submit(forever, inQueue("etl"), memory(4096)))
	const latest = "scheduler.schedulerInfo.health.operationsInfo."
	s.get("/scheduler").has(latest+"1.containerId", containerOf(victim, 1), latest+"2.containerId", containerOf(victim, 1))
}
