package httpapi_test

import (
	"fmt"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

func (s *testServer) conf() api.SchedulerConf {
	s.t.Helper()
	return decode[api.SchedulerConf](s.get("/scheduler-conf"), "")
}

func TestConfIsChangedInJSONOrXMLAndValidatedWithoutAChange(t *testing.T) {
	for form, body := range map[string]string{
		"JSON": `{"add-queue":[{"queue-name":"root.etl","params":{"entry":[{"key":"capacity","value":"33.33"},
				{"key":"maximum-capacity","value":"50"}]}}],
			"update-queue":{"queue-name":"root.default","params":{"entry":{"key":"capacity","value":"66.67"}}},
			"global-updates":{"entry":[{"key":"yarn.scheduler.capacity.maximum-applications","value":"500"}]}}`,
		"XML": "\ufeff" + `<?xml version="1.0" encoding="ISO-8859-1"?>
			<sched-conf>
			  <!-- a third for etl -->
			  <add-queue><queue-name>root.etl</queue-name><params>
			    <entry><key>capacity</key><value>33.33</value></entry><entry><key>maximum-capacity</key><value>50</value></entry>
			  </params></add-queue>
			  <update-queue><queue-name>root.default</queue-name><params>
			    <entry><key>capacity</key><value>66.67</value></entry>
			  </params></update-queue>
			  <global-updates><entry><key>yarn.scheduler.capacity.maximum-applications</key><value>500</value></entry></global-updates>
			</sched-conf>`,
	} {
		t.Run(form, func(t *testing.T) {
			s := start(t, rmtest.Options{})
			before := s.conf()
			planned := decode[api.SchedulerConf](s.do("POST", "/scheduler-conf/validate", body).is(200), "")
			equal(t, "the configuration after a dry run", s.conf(), before)

			equal(t, "ETag", s.put("/scheduler-conf", body).is(200).header.Get("ETag"), `"2"`)
			s.Restart()
			s.get("/scheduler-conf/version").has("configversion.versionID", 2)
			got := s.conf().Map()
			equal(t, "the outcome of the dry run", planned.Map(), got)
			for key, want := range keys("root.queues=default,etl", "root.etl.capacity=33.33", "root.default.capacity=66.67",
				"maximum-applications=500") {
				equal(t, key, got[api.ConfPrefix+key], want)
			}
			etl := s.queue("root.etl")
			equal(t, "percentages", []float64{etl.Capacity, etl.MaxCapacity}, []float64{33.33, 50})
			equal(t, "maximum", etl.Maximum.MemoryMB, 4096)
		})
	}
}

func TestXMLIsReadInTheEncodingThatItDeclares(t *testing.T) {
	s := start(t, rmtest.Options{NoNode: true})
	const update = "<sched-conf><update-queue><queue-name>root.default</queue-name><params><entry>" +
		"<key>acl_submit_applications</key><value>zo\xeb</value></entry></params></update-queue></sched-conf>"
	s.put("/scheduler-conf", update).refused(400, api.CodeInvalid, "body", "UTF-8")
	s.put("/scheduler-conf", `<?xml version="1.0" encoding="EBCDIC-X"?>`+update).refused(400, api.CodeInvalid, "body", "EBCDIC-X")
	s.put("/scheduler-conf", `<?xml version="1.0" encoding="ISO-8859-1"?>`+update).is(200)
	equal(t, "the ACL", s.conf().Map()[api.ConfPrefix+"root.default.acl_submit_applications"], "zoë")
}

func TestOfWritesThatReadOneVersionOnlyOneWins(t *testing.T) {
	s := start(t, rmtest.Options{NoNode: true})
	etag := s.get("/scheduler-conf").header.Get("ETag")
	var won atomic.Int32
	var writers sync.WaitGroup
	for i := range 8 {
		writers.Go(func() {
			if err := s.Client.UpdateConf(t.Context(), adding(fmt.Sprint("root.q", i)), 1); err == nil {
				won.Add(1)
			} else if api.CodeOf(err) != api.CodeStaleVersion {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	equal(t, "winners", won.Load(), 1)

	after := s.conf()
	s.do("PUT", "/scheduler-conf", adding("root.late"), "If-Match", etag).refused(412, api.CodeStaleVersion, "If-Match", "version 2")
	s.do("PUT", "/scheduler-conf", adding("root.late"), "If-Match", "yesterday").refused(400, api.CodeInvalid, "If-Match")
	s.Restart()
	equal(t, "the configuration", s.conf(), after)
	s.do("PUT", "/scheduler-conf", adding("root.late"), "If-Match", `"2"`).is(200)
}

func TestUnconditionalWritesLoseNothing(t *testing.T) {
	s := start(t, rmtest.Options{NoNode: true})
	var writers sync.WaitGroup
	for i := range 20 {
		writers.Go(func() {
			if err := s.Client.UpdateConf(t.Context(), adding(fmt.Sprint("root.q", i)), 0); err != nil {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	equal(t, "queues", len(s.queue("root").Children.Queue), 21)
	equal(t, "version", s.conf().Version, 21)
}

func TestKeyWithoutEffectIsKeptWithAWarningUntilItIsDeleted(t *testing.T) {
	s := start(t, rmtest.Options{NoNode: true})
	const key = api.ConfPrefix + "schedule-asynchronously.enable"
	s.do("POST", "/scheduler-conf/validate", globally(key+"=true")).is(200).has("warnings.0.key", key)
	contains(t, s.put("/scheduler-conf", globally(key+"=true")).is(200).body, "successfully applied", "\nWarning: "+key)
	s.get("/scheduler-conf").has("warnings.0.key", key)
	equal(t, "value", s.conf().Map()[key], "true")
	s.configure(globally(key + "="))
	s.get("/scheduler-conf").has("warnings", nil)
}

func TestStoppedQueueDrainsAndIsThenRemoved(t *testing.T) {
	s := start(t, rmtest.Options{})
	s.configure(adding("root.etl", "capacity=1w"))
	id, outside := s.awaitRunning(s.submit(forever, inQueue("etl"))), s.submit(forever, unplaceable)
	removal := api.ConfUpdate{Remove: []string{"root.etl"}}
	equal(t, "state", s.queue("root.etl").State, api.QueueRunning)
	s.put("/scheduler-conf", adding("root.etl.daily")).refused(400, api.CodeQueueInUse, "add-queue", id)

	s.configure(updating("root.etl", "state=STOPPED"))
	equal(t, "state", s.queue("root.etl").State, api.QueueDraining)
	s.do("POST", "/apps", s.submission("true", inQueue("etl"))).refused(409, api.CodeQueueStopped, "queue")
	s.put("/apps/"+outside+"/queue", `{"queue":"etl"}`).refused(409, api.CodeQueueStopped, "queue")
	s.do("POST", "/scheduler-conf/validate", removal).refused(400, api.CodeQueueInUse, "remove-queue", id)
	s.put("/scheduler-conf", removal).refused(400, api.CodeQueueInUse, "remove-queue", id)

	s.kill(id)
	equal(t, "state", s.queue("root.etl").State, api.QueueStopped)
	s.configure(removal)
	s.Restart()
	equal(t, "the queue", s.queue("root.etl"), nil)
	s.get("/apps?queue=root.etl").has("apps.app.0.id", id)
}

func TestQueueBorrowsUpToItsMaximumAndGrowsWhenThatIsRaised(t *testing.T) {
	s := start(t, rmtest.Options{NoNode: true})
	s.registerNode("n1", 4096)
	s.configure(adding("root.etl", "capacity=25", "maximum-capacity=50"))
	s.submit(forever, inQueue("etl"), memory(1024), instances(3))
	etl := s.queue("root.etl")
	equal(t, "guaranteed, used, pending and headroom",
		[]int64{etl.Guaranteed.MemoryMB, etl.Used.MemoryMB, etl.Pending.MemoryMB, etl.Headroom.MemoryMB}, []int64{1024, 2048, 1024, 0})
	equal(t, "used capacity", etl.UsedCapacity, 200)
	s.configure(updating("root.etl", "maximum-capacity=100"))
	equal(t, "used", s.queue("root.etl").Used.MemoryMB, 3072)
}

func TestMappingsPlaceByUserAndGroup(t *testing.T) {
	s := start(t, rmtest.Options{
		NoNode: true, Groups: map[string][]string{"bob": {"staff", "data"}, "carol": {"staff"}, "dave": {"staff"}},
	})
	s.configure(api.ConfUpdate{
		Add:    []api.QueueUpdate{{Path: "root.etl"}, {Path: "root.ops"}, {Path: "root.carol"}},
		Global: keys(api.ConfPrefix+"queue-mappings=u:alice:ops,g:data:etl,u:%user:%user", api.ConfPrefix+"maximum-applications=100"),
	})
	for _, path := range []string{"root.etl", "root.ops", "root.carol"} {
		s.configure(updating(path, "capacity=1w"))
	}
	placed := func(user, queue string) string { return s.app(s.submitAs(user, "true", inQueue(queue))).Queue }
	equal(t, "queues",
		[]string{placed("alice", ""), placed("bob", "default"), placed("carol", ""), placed("dave", ""), placed("alice", "etl")},
		[]string{"root.ops", "root.etl", "root.carol", "root.default", "root.etl"})
	s.configure(globally(api.ConfPrefix + "queue-mappings-override.enable=true"))
	equal(t, "with the override", placed("alice", "etl"), "root.ops")
}
