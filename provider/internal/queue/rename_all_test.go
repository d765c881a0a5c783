//go:build all

package queue_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/acctest"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

// renameScenarios run on the clusters of TestHadoopManagesQueues.
var renameScenarios = []hadoopScenario{
	{"rename", true, func(h *acctest.Harness, _ *acctest.HadoopCluster) { renameIsOneApply(h) }},
	{"rename of a parent", true, func(h *acctest.Harness, _ *acctest.HadoopCluster) { renamedParentTakesItsChildren(h, "%s%%") }},
	{"rename with weights", false, func(h *acctest.Harness, _ *acctest.HadoopCluster) { renamedParentTakesItsChildren(h, "%sw") }},
	{"rename with sizes", false, func(h *acctest.Harness, _ *acctest.HadoopCluster) { renamedParentTakesItsChildren(h, sizeFormat) }},
	{"rename at the AM limit", true, func(h *acctest.Harness, _ *acctest.HadoopCluster) { waiterStaysBehindTheAMLimit(h, "%s%%") }},
	{"rename at the AM limit with sizes", false, func(h *acctest.Harness, _ *acctest.HadoopCluster) {
		waiterStaysBehindTheAMLimit(h, sizeFormat)
	}},
	{"rename without renamed_from", false, func(h *acctest.Harness, _ *acctest.HadoopCluster) { newQueueComesBeforeTheDrain(h) }},
	{"rename beside a drain", false, func(h *acctest.Harness, _ *acctest.HadoopCluster) { renameBesideADrain(h) }},
	{"rename with a refused move", false, func(h *acctest.Harness, _ *acctest.HadoopCluster) { refusedMoveLeavesTheApplication(h) }},
	{"rename with tighter limits", false, func(h *acctest.Harness, _ *acctest.HadoopCluster) { tighterLimitsChangeNothing(h) }},
	{"rename that is interrupted", false, func(h *acctest.Harness, _ *acctest.HadoopCluster) {
		interruptedRenameIsResumed(h, "-refresh=true")
	}},
	{"rename of a single queue", false, func(h *acctest.Harness, _ *acctest.HadoopCluster) {
		undo := useWeightsUnderRoot(h)
		singleQueueIsRenamedAsAdvised(h)
		undo()
	}},
}

const sizeFormat = "[memory=%s0,vcores=%[1]s]"

// renameBesideADrain divides a size three ways: among a renamed queue, one that drains, and a new one.
func renameBesideADrain(h *acctest.Harness) {
	size := func(tens int) string { return fmt.Sprintf(sizeFormat, fmt.Sprint(tens)) }
	kept := entry("default", size(29)) + entry("team", size(71))
	w := h.NewWorkspace(acctest.TreeBlock("all", kept+entry("team.etl", size(41))+entry("team.old", size(30))))
	w.Apply()
	h.SubmitOutside("report", acctest.LongSleep, acctest.MasterIn("root.team.etl"))
	h.SubmitOutside("straggler", acctest.LongSleep, acctest.MasterIn("root.team.old"))

	w.Configure(acctest.TreeBlock("all", kept+entry("team.batch", size(48), renamedFrom("team.etl"))+entry("team.new", size(23))))
	apply, out := w.Start("apply -auto-approve")
	rmtest.Eventually(h.T, "the report has moved", func() bool { return h.OnlyApp("report").Queue == "root.team.batch" })
	h.SubmitOutside("newcomer", acctest.LongSleep, acctest.MasterIn("root.team.new"))
	expectLiveIn(h, "root.team.old", "straggler")
	h.KillOutside("straggler")
	if err := apply.Wait(); err != nil {
		h.T.Fatalf("%v\n%s", err, out)
	}
	w.ExpectEmptyPlan()
	h.KillOutside("report")
	h.KillOutside("newcomer")
	w.Run("destroy -auto-approve")
}

func TestRenameKeepsAWaiterBehindTheAMLimit(t *testing.T) {
	waiterStaysBehindTheAMLimit(acctest.New(t, rmtest.Options{}), "%s%%")
}

// waiterStaysBehindTheAMLimit stops a rename between two moves, until the scheduler has had its turn at the old queue.
func waiterStaysBehindTheAMLimit(h *acctest.Harness, format string) {
	config := func(name string, settings ...string) string {
		return acctest.TreeBlock("all", entry("default", fmt.Sprintf(format, "29"))+
			entry(name, fmt.Sprintf(format, "71"), append(settings, "max_am_fraction = 0.01")...))
	}
	// Moves are refused from that of one application on. An earlier test's application may still be there to move.
	var cutOffAt atomic.Pointer[string]
	var cutOff atomic.Bool
	h.Intercept(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		id, isMove := cutOffAt.Load(), r.Method == http.MethodPut && strings.HasSuffix(r.URL.Path, "/queue")
		if id != nil && isMove && (cutOff.Load() || strings.Contains(r.URL.Path, *id)) {
			cutOff.Store(true)
			http.Error(w, "cut off", http.StatusForbidden)
			return
		}
		server.ServeHTTP(w, r)
	})
	w := h.NewWorkspace(config("etl"))
	w.Apply()
	h.SubmitOutside("running", acctest.LongSleep, acctest.MasterIn("root.etl"))
	awaitLaunch(h, "running")
	waiter := h.SubmitOutside("waiter", acctest.LongSleep, acctest.MasterIn("root.etl"))
	awaitAMLimit := func() {
		rmtest.Eventually(h.T, "the waiter is held by the AM limit", func() bool {
			d, err := h.Client.Diagnosis(h.T.Context(), waiter)
			return err == nil && d.Reason == api.ReasonAMLimit
		})
	}
	awaitAMLimit()

	w.Configure(config("batch", renamedFrom("etl")))
	cutOffAt.Store(&waiter)
	w.Fail("apply -auto-approve", "Error")
	cutOffAt.Store(nil)
	expectLiveIn(h, "root.batch", "running")
	expectLiveIn(h, "root.etl", "waiter")
	h.SubmitOutside("later", acctest.LongSleep, acctest.MasterIn("root.default"))
	awaitLaunch(h, "later")
	w.Apply()
	expectLiveIn(h, "root.batch", "running", "waiter")
	if h.OnlyApp("waiter").RunningContainers > 0 {
		h.T.Fatal("the waiter got its master in the old queue")
	}
	awaitAMLimit()
	h.KillOutside("running")
	awaitLaunch(h, "waiter")
	h.KillOutside("waiter")
	h.KillOutside("later")
	w.Run("destroy -auto-approve")
}

func TestRenameKeepsWeightsAndSizes(t *testing.T) {
	for _, format := range []string{"%sw", sizeFormat} {
		t.Run(format, func(t *testing.T) {
			renamedParentTakesItsChildren(acctest.New(t, rmtest.Options{NoNode: true}), format)
		})
	}
}

func TestRenameIsResumedWithoutARefresh(t *testing.T) {
	interruptedRenameIsResumed(acctest.New(t, rmtest.Options{NoNode: true}), "-refresh=false")
}

func TestSingleQueueIsRenamedAsItsErrorAdvises(t *testing.T) {
	singleQueueIsRenamedAsAdvised(acctest.New(t, rmtest.Options{NoNode: true}))
}

func TestNewQueueComesBeforeTheDrain(t *testing.T) {
	newQueueComesBeforeTheDrain(acctest.New(t, rmtest.Options{NoNode: true}))
}

func newQueueComesBeforeTheDrain(h *acctest.Harness) {
	w := h.NewWorkspace(serviceIn("etl") + acctest.TreeBlock("all", entry("default", "38.7%")+entry("etl", "61.3%")))
	w.Apply()
	w.Configure(serviceIn("batch") + acctest.TreeBlock("all", entry("default", "38.7%")+entry("batch", "61.3%"), drainLimit(h)))
	const advice = `renamed_from = "root.etl"`
	w.Fail("apply -auto-approve", "still holds applications", advice, "has not drained", advice)
	h.ExpectQueues(map[string]string{
		"queues": "default,etl,batch", "default.capacity": "38.7", "batch.capacity": "30.65", "etl.capacity": "30.65", "etl.state": "STOPPED",
	})
	h.SubmitOutside("newcomer", acctest.LongSleep, acctest.MasterIn("batch"))

	w.Configure(serviceIn("batch") + acctest.TreeBlock("all", entry("default", "38.7%")+entry("batch", "61.3%", advice)))
	w.RunQuietly("apply -auto-approve")
	expectLiveIn(h, "root.batch", "service", "newcomer")
	h.ExpectQueues(map[string]string{"queues": "default,batch", "default.capacity": "38.7", "batch.capacity": "61.3"})
	h.KillOutside("newcomer")
	w.Run("destroy -auto-approve")
}

// drainLimit leaves a server the time for a write.
func drainLimit(h *acctest.Harness) string {
	if h.HadoopUser != "" {
		return `timeouts { update = "8s" }`
	}
	return `timeouts { update = "2s" }`
}

// Each apply gets one write further than the last, whose reply never arrives.
func TestInterruptedRenameIsResumed(t *testing.T) {
	interruptedRenameIsResumed(acctest.New(t, rmtest.Options{NoNode: true}), "-refresh=true")
}

func interruptedRenameIsResumed(h *acctest.Harness, refresh string) {
	var failing, cutOff atomic.Bool
	h.Intercept(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if !cutOff.Load() && failing.Load() && r.Method == http.MethodPut {
			server.ServeHTTP(httptest.NewRecorder(), r)
			cutOff.Store(true)
		}
		if cutOff.Load() {
			http.Error(w, "cut off", http.StatusForbidden)
			return
		}
		server.ServeHTTP(w, r)
	})
	w := h.NewWorkspace(acctest.TreeBlock("all", entry("default", "30%")+entry("etl", "70%")))
	w.Apply()
	h.SubmitOutside("first", acctest.LongSleep, acctest.MasterIn("root.etl"))
	h.SubmitOutside("second", acctest.LongSleep, acctest.MasterIn("root.etl"))

	w.Configure(acctest.TreeBlock("all", entry("default", "45%")+entry("batch", "55%", renamedFrom("etl"))))
	failing.Store(true)
	for range []string{"create", "move", "move", "remove"} {
		w.Fail("apply -auto-approve "+refresh, "Error")
		cutOff.Store(false)
	}
	w.Apply(refresh) // has nothing left to write
	failing.Store(false)
	expectLiveIn(h, "root.batch", "first", "second")
	h.ExpectQueues(map[string]string{"queues": "default,batch", "default.capacity": "45", "batch.capacity": "55"})
	h.KillOutside("first")
	h.KillOutside("second")
	w.Run("destroy -auto-approve")
}

func singleQueueIsRenamedAsAdvised(h *acctest.Harness) {
	config := func(name, limit, lifecycle string) string {
		return acctest.IdleMaster("service", "queue = yarn_queue.q.path") + fmt.Sprintf(`resource "yarn_queue" "q" {
			name     = %q
			capacity = "3w"
			timeouts { delete = %q }
			%s
		}`, name, limit, lifecycle)
	}
	const advice = "lifecycle { create_before_destroy = true }"
	w := h.NewWorkspace(config("etl", "3s", ""))
	w.Apply()
	w.Configure(config("batch", "1m", ""))
	w.Fail("apply -auto-approve", "has not drained", advice)
	w.Configure(config("batch", "1m", advice))
	w.Apply()
	expectLiveIn(h, "root.batch", "service")
	h.ExpectQueues(map[string]string{"queues": "default,batch", "default.capacity": "1w", "batch.capacity": "3w"})
	w.Run("destroy -auto-approve")
}

// The state keeps a renamed_from that has been deleted, which must not apply to a later queue with the old path.
func TestDeletedRenameMovesNothing(t *testing.T) {
	h := acctest.New(t, rmtest.Options{NoNode: true})
	w := h.NewWorkspace(acctest.TreeBlock("all", entry("default", "1w")+entry("batch", "1w", renamedFrom("etl"))))
	w.RunQuietly("apply -auto-approve")
	w.Configure(acctest.TreeBlock("all", entry("default", "1w")+entry("batch", "2w")))
	w.RunQuietly("apply -auto-approve", "1 changed")

	h.AddQueue("root.etl", api.Entries{"capacity": "1w"})
	h.SubmitOutside("theirs", acctest.LongSleep, acctest.InQueue("root.etl"))
	w.Configure(acctest.TreeBlock("all", entry("default", "1w")+entry("batch", "2w"), drainLimit(h)))
	w.Fail("apply -auto-approve", "has not drained")
	expectLiveIn(h, "root.etl", "theirs")
}

func TestFinishedRenameMovesNothing(t *testing.T) {
	h := acctest.New(t, rmtest.Options{NoNode: true})
	w := h.NewWorkspace(acctest.TreeBlock("all", entry("default", "1w")+entry("etl", "1w")))
	w.Apply()
	w.Configure(acctest.TreeBlock("all", entry("default", "1w")+entry("batch", "1w", renamedFrom("etl")), drainLimit(h)))
	w.RunQuietly("apply -auto-approve")

	h.AddQueue("root.etl", api.Entries{"capacity": "1w"})
	h.SubmitOutside("theirs", acctest.LongSleep, acctest.InQueue("root.etl"))
	const advice = "root.etl was made after its rename to root.batch"
	w.Fail("apply -auto-approve", "still holds applications", advice, "has not drained", advice)
	expectLiveIn(h, "root.etl", "theirs")

	w.Configure(acctest.TreeBlock("all", entry("default", "1w")+entry("batch", "1w")+entry("etl", "1w")))
	w.Apply()
	h.SubmitOutside("next", acctest.LongSleep, acctest.InQueue("root.etl"))
}

func TestRefusedMoveLeavesTheApplicationWhereItIs(t *testing.T) {
	refusedMoveLeavesTheApplication(acctest.New(t, rmtest.Options{NoNode: true}))
}

// The queue that the old one is merged into has one place left, which only the server sees.
func refusedMoveLeavesTheApplication(h *acctest.Harness) {
	merged := func(limit string) string {
		return acctest.TreeBlock("all", entry("default", "30%")+entry("batch", "70%", renamedFrom("etl"), limit))
	}
	w := h.NewWorkspace(acctest.TreeBlock("all", entry("default", "30%")+entry("batch", "29%")+entry("etl", "41%")))
	w.Apply()
	h.SubmitOutside("resident", acctest.LongSleep, acctest.MasterIn("root.batch"))
	h.SubmitOutside("first", acctest.LongSleep, acctest.MasterIn("root.etl"))
	id := h.SubmitOutside("second", acctest.LongSleep, acctest.MasterIn("root.etl"))

	w.Configure(merged("max_applications = 2"))
	w.Fail("apply -auto-approve", "refuses applications", id, "maximum-applications", "None was killed")
	expectLiveIn(h, "root.batch", "first")
	expectLiveIn(h, "root.etl", "second")

	w.Configure(merged("max_applications = 3"))
	w.Apply()
	expectLiveIn(h, "root.batch", "first", "second")
	for _, name := range []string{"resident", "first", "second"} {
		h.KillOutside(name)
	}
	w.Run("destroy -auto-approve")
}

func TestRenamePlanWarnsOfSizesAndLabels(t *testing.T) {
	h := acctest.New(t, rmtest.Options{})
	config := func(name string, settings ...string) string {
		return acctest.TreeBlock("all", entry("default", "1w")+entry(name, "1w", append(settings, "max_parallel_apps = 1")...))
	}
	w := h.NewWorkspace(config("etl", `node_labels = ["gpu"]`))
	w.Apply()
	h.SubmitOutside("running", acctest.LongSleep, acctest.InQueue("root.etl"), acctest.WithMemory(640))
	h.AwaitAppState("running", api.AppRunning)
	h.SubmitOutside("waiting", acctest.LongSleep, acctest.InQueue("root.etl"), acctest.WithMemory(768))
	h.SubmitOutside("labelled", acctest.LongSleep, acctest.InQueue("root.etl"), func(s *api.Submission) { s.NodeLabel = "gpu" })

	w.Configure(config("batch", renamedFrom("etl"), "max_allocation_mb = 600", `node_labels = ["ssd"]`))
	w.Run("plan", "would refuse applications", "640 MB is larger than the 600", "768 MB is larger than the 600", `labelled "gpu"`)
}

func TestApplicationOfAnotherConfigurationFollowsARename(t *testing.T) {
	h := acctest.New(t, rmtest.Options{NoNode: true})
	config := func(name string, settings ...string) string {
		return acctest.TreeBlock("all", entry("default", "1w")+entry(name, "1w", settings...)+entry(name+".nightly", "1w"))
	}
	platform := h.NewWorkspace(config("etl"))
	platform.Apply()
	byName := acctest.IdleMaster("by_name", `queue = "nightly"`)
	team := h.NewWorkspace(byName + acctest.IdleMaster("by_path", `queue = "root.etl.nightly"`))
	team.Apply()

	platform.Configure(config("batch", renamedFrom("etl")))
	platform.RunQuietly("apply -auto-approve")
	team.RunQuietly("apply -auto-approve", "No changes")

	// A later move by someone else is undone, into the new queue.
	for _, name := range []string{"by_name", "by_path"} {
		_, err := h.Client.Move(t.Context(), h.OnlyApp(name).ID, "root.default")
		h.Must(err)
	}
	team.RunQuietly("apply -auto-approve", "2 changed")
	expectLiveIn(h, "root.batch.nightly", "by_name", "by_path")

	team.Configure(byName + acctest.IdleMaster("by_path", `queue = "root.batch.nightly"`))
	team.RunQuietly("apply -auto-approve", "0 added", "0 destroyed")
	team.ExpectEmptyPlan()
}
