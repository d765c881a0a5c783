package queue_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/acctest"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

// The functions here that take a harness also run on Hadoop.

// entry is an entry of a tree, by its path below root.
func entry(name, capacity string, settings ...string) string {
	return fmt.Sprintf("\"root.%s\" = { capacity = %q, %s }\n", name, capacity, strings.Join(settings, ", "))
}

func renamedFrom(name string) string { return fmt.Sprintf("renamed_from = \"root.%s\"", name) }

// serviceIn is an application in a queue of the tree that is labelled all.
func serviceIn(name string) string {
	return acctest.IdleMaster("service", fmt.Sprintf("queue = yarn_queue_tree.all.queues[\"root.%s\"].path", name))
}

func expectLiveIn(h *acctest.Harness, queue string, names ...string) {
	h.T.Helper()
	for _, name := range names {
		app, err := h.Client.App(h.T.Context(), h.OnlyApp(name).ID) // Hadoop caches its lists
		h.Must(err)
		if app.Queue != queue || app.State.Ended() {
			h.T.Errorf("%s is %s in %s, want it live in %s", name, app.State, app.Queue, queue)
		}
	}
}

func awaitLaunch(h *acctest.Harness, name string) {
	h.T.Helper()
	rmtest.Eventually(h.T, name+" is launched", func() bool { return h.OnlyApp(name).LaunchTime > 0 })
}

func TestRenameIsOneApply(t *testing.T) { renameIsOneApply(acctest.New(t, rmtest.Options{})) }

func renameIsOneApply(h *acctest.Harness) {
	config := func(name string, settings ...string) string {
		return serviceIn(name) + acctest.TreeBlock("all",
			entry("default", "38.7%")+entry(name, "61.3%", append(settings, "max_parallel_apps = 1")...),
			fmt.Sprintf("mappings = [{ user = \"ana\", queue = %q }]", name))
	}
	w := h.NewWorkspace(config("etl"))
	w.Apply()
	awaitLaunch(h, "service")
	h.SubmitOutside("waiter", acctest.LongSleep, acctest.MasterIn("etl"))

	w.Configure(config("batch", renamedFrom("etl")))
	w.RunQuietly("apply -auto-approve", "0 added, 2 changed, 0 destroyed")
	expectLiveIn(h, "root.batch", "service", "waiter")
	h.ExpectQueues(map[string]string{
		"queues": "default,batch", "default.capacity": "38.7", "batch.capacity": "61.3", "batch.max-parallel-apps": "1",
	})
	w.RunQuietly("plan", "No changes")
	w.Configure(config("batch"))
	w.RunQuietly("plan", "No changes")

	if h.OnlyApp("waiter").LaunchTime > 0 {
		h.T.Error("the rename let two applications run at once")
	}
	h.KillOutside("service")
	awaitLaunch(h, "waiter")
	h.KillOutside("waiter")
	w.Run("destroy -auto-approve")
}

func TestRenamedParentTakesItsChildren(t *testing.T) {
	renamedParentTakesItsChildren(acctest.New(t, rmtest.Options{NoNode: true}), "%s%%")
}

// renamedParentTakesItsChildren writes each capacity with a format.
func renamedParentTakesItsChildren(h *acctest.Harness, format string) {
	of := func(amount string) string { return fmt.Sprintf(format, amount) }
	const mapping = `mappings = [{ user = "ana", queue = "nightly" }]`
	w := h.NewWorkspace(acctest.TreeBlock("all", entry("default", of("29"))+entry("etl", of("71"))+
		entry("etl.nightly", of("67"), `state = "RUNNING"`)+entry("etl.adhoc", of(rest(format, 67))), mapping))
	w.Apply()
	h.SubmitOutside("report", acctest.LongSleep, acctest.MasterIn("nightly"))
	h.SubmitOutside("query", acctest.LongSleep, acctest.MasterIn("root.etl.adhoc"))

	w.Configure(acctest.TreeBlock("all", entry("default", of("29"))+entry("batch", of("71"), renamedFrom("etl"))+
		entry("batch.nightly", of("67"))+entry("batch.queries", of(rest(format, 67)), renamedFrom("etl.adhoc")), mapping))
	w.RunQuietly("apply -auto-approve")
	expectLiveIn(h, "root.batch.nightly", "report")
	expectLiveIn(h, "root.batch.queries", "query")
	if conf := h.Conf().Map(); conf[queueconf.KeyMappings] != "u:ana:nightly" || conf[acctest.QueueKey("root", "queues")] != "default,batch" {
		h.T.Errorf("the rename left %v", conf)
	}
	h.KillOutside("report")
	h.KillOutside("query")
	w.Run("destroy -auto-approve")
}

// rest is what a sibling with the given amount leaves of a parent that has 71.
func rest(format string, amount int) string {
	if strings.HasPrefix(format, "[") {
		return fmt.Sprint(71 - amount)
	}
	return fmt.Sprint(100 - amount)
}

func TestRenameWithTighterLimitsChangesNothing(t *testing.T) {
	tighterLimitsChangeNothing(acctest.New(t, rmtest.Options{NoNode: true}))
}

func tighterLimitsChangeNothing(h *acctest.Harness) {
	config := func(name string, settings ...string) string {
		return acctest.TreeBlock("all", entry("default", "30%")+entry(name, "70%", settings...))
	}
	w := h.NewWorkspace(config("etl", `max_lifetime = "97m"`))
	w.Apply()
	first := h.SubmitOutside("first", acctest.LongSleep, acctest.MasterIn("root.etl"))
	second := h.SubmitOutside("second", acctest.LongSleep, acctest.MasterIn("root.etl"))
	version := h.Conf().Version

	const summary = "would refuse applications"
	w.Configure(config("batch", renamedFrom("etl"), "max_applications = 1"))
	w.Run("plan", "Warning", summary, second, "maximum-applications is 1")
	w.Configure(config("batch", renamedFrom("etl"), `max_lifetime = "96m"`))
	w.Fail("apply -auto-approve", "Error", summary, first, "more than the 1h36m", "later apply",
		"in an apply of its own before the rename", "max_lifetime after the rename")
	if h.Conf().Version != version {
		h.T.Error("the refused rename changed the configuration")
	}

	w.Configure(config("batch", renamedFrom("etl"), "max_applications = 2", `max_lifetime = "97m"`))
	w.RunQuietly("apply -auto-approve")
	expectLiveIn(h, "root.batch", "first", "second")
	h.KillOutside("first")
	h.KillOutside("second")
	w.Run("destroy -auto-approve")
}

func TestBadRenamesAreRefused(t *testing.T) {
	tree := func(entries string, says ...string) acctest.Refusal {
		return acctest.Refused("resource yarn_queue_tree", "queues = {\n"+entries+"}", says...)
	}
	acctest.New(t, rmtest.Options{NoNode: true}).ExpectRefusals("validate",
		tree(entry("a", "1w", `renamed_from = "etl"`), `"etl" is not a full queue path`),
		tree(entry("a", "1w", `renamed_from = ""`), `"" is not a full queue path`),
		tree(entry("a", "1w", `renamed_from = "root"`), "is not below root"),
		tree(entry("a", "1w", renamedFrom("a")), "own path"),
		tree(entry("a", "1w", renamedFrom("a.b")), "root.a.b cannot become root.a"),
		tree(entry("a", "1w")+entry("a.b", "1w", renamedFrom("a")), "root.a cannot become root.a.b"),
		tree(entry("a", "1w", renamedFrom("b"))+entry("b", "1w"), "root.b is still in queues"),
		acctest.Refused("resource yarn_queue_tree", "queues = {\n"+entry("a", "1w", renamedFrom("b"))+"}\n"+
			`mappings = [{ user = "ana", queue = "root.b" }]`, "names root.b"),
		tree(entry("a", "1w", renamedFrom("c"))+entry("b", "1w", renamedFrom("c")), "root.c is also renamed to root.a"),
	)
}

func TestRenamePlanWarnsOfWhatStaysBehind(t *testing.T) {
	h := acctest.New(t, rmtest.Options{NoNode: true})
	w := h.NewWorkspace(acctest.TreeBlock("all", entry("default", "1w")+entry("etl", "1w")+entry("ml", "1w")))
	w.Apply()
	h.SubmitOutside("report", acctest.LongSleep, acctest.InQueue("root.etl"))
	_, err := h.Client.PutSchedule(t.Context(), api.Schedule{Name: "nightly", Cron: "@daily", Application: api.Submission{
		Queue: "etl", Size: api.Size{MemoryMB: 256, VCores: 1}, Launch: api.Launch{Commands: api.Commands{Command: "true"}},
	}})
	h.Must(err)

	w.Configure(acctest.TreeBlock("all",
		entry("default", "1w")+entry("batch", "1w", renamedFrom("etl"), `state = "STOPPED"`)+entry("ai", "1w", renamedFrom("lm"))))
	out := w.Run("plan")
	h.ExpectText(out, "would refuse applications", "queue root.batch is stopped")
	h.ExpectText(out, "The server has no queue root.lm", "root.ml")
	h.ExpectText(out, `"nightly", which submits to root.etl`)
}
