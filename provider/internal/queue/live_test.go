package queue_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/acctest"
	"github.com/yarnform/terraform-provider-yarn/provider/internal/tfutil"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

// churnSiblings creates, changes and destroys 20 queues at Terraform's default parallelism.
func churnSiblings(t *testing.T, rounds int) {
	t.Helper()
	h := acctest.New(t, rmtest.Options{NoNode: true})
	w := h.NewWorkspace(`
		variable "offset" { default = 0 }
		resource "yarn_queue" "q" {
			count    = 20
			name     = "q${count.index}"
			capacity = "${count.index + var.offset}w"
		}`)
	for round := range rounds {
		for _, offset := range []int{round + 1, round + 50} {
			w.RunQuietly(fmt.Sprint("apply -auto-approve -var offset=", offset))
			stored := h.Conf().Map()
			for i := range 20 {
				got, want := stored[fmt.Sprintf("%sroot.q%d.capacity", api.ConfPrefix, i)], fmt.Sprint(i+offset, "w")
				if got != want {
					t.Errorf("in round %d, root.q%d has the capacity %q, want %s", round, i, got, want)
				}
			}
		}
		w.RunQuietly("destroy -auto-approve", "20 destroyed")
		h.ExpectNewServersConf()
	}
}

func TestTwentySiblingsLoseNoWrite(t *testing.T) { churnSiblings(t, 1) }

// shuffleReply shuffles every list in a reply, those inside stored values included, and drops its empty values.
func shuffleReply(value any) {
	switch v := value.(type) {
	case []any:
		rand.Shuffle(len(v), reflect.Swapper(v))
		for _, element := range v {
			shuffleReply(element)
		}
	case map[string]any:
		name, _ := v["name"].(string)
		if strings.HasSuffix(name, "queues") || strings.HasSuffix(name, "accessible-node-labels") || strings.Contains(name, ".acl_") {
			v["value"] = strings.Join(tfutil.MapEach(strings.Split(v["value"].(string), " "), func(list string) string {
				items := strings.Split(list, ",")
				rand.Shuffle(len(items), reflect.Swapper(items))
				return strings.Join(items, ",")
			}), " ")
		}
		for key, field := range v {
			shuffleReply(field)
			if field == nil || field == false || field == 0.0 || slices.Contains([]string{"", "[]", "map[]"}, fmt.Sprint(field)) {
				delete(v, key)
			}
		}
	}
}

func TestQueuePlansSettleWhateverOrderTheServerAnswersIn(t *testing.T) {
	h := acctest.New(t, rmtest.Options{})
	h.Intercept(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if r.Method != http.MethodGet {
			server.ServeHTTP(w, r)
			return
		}
		h.EditReply(w, r, server, func(reply map[string]any) { shuffleReply(reply) })
	})
	w := h.NewWorkspace(acctest.QueueBlock("team", `node_labels = ["a", "b", "c", "d"]`, `user_weights = {}`, `properties = {}`) +
		acctest.TreeBlock("team", `
		"root.team.a"   = { capacity = "0%", node_labels = [], default_node_label = "", max_parallel_apps = 0, disable_preemption = false }
		"root.team.b"   = { properties = { acl_submit_applications = "ana,bruno,carla,dan eng,ops,sec" } }
		"root.team.c"   = { user_weights = { ana = 1, bruno = 2, carla = 0 } }
		"root.team.d"   = { submit_acl = { users = ["ana", "bruno", "carla"], groups = ["eng", "ops", "sec"] }, admin_acl = { users = [] } }
		"root.team.d.x" = {}
		"root.team.d.y" = {}`, "parent = yarn_queue.team.path") + `
		resource "yarn_heartbeat_policy" "this" { node_ratio = 0 }
		resource "yarn_scheduler_settings" "this" { max_parallel_apps_by_user = { ana = 0, bruno = 2 } }
		data "yarn_queue" "team" {
			path       = yarn_queue.team.path
			depends_on = [yarn_queue_tree.team]
		}
		output "children" { value = data.yarn_queue.team.children }`)
	w.Run("apply -auto-approve")
	for range 3 {
		w.RunQuietly("plan", "No changes")
	}
	w.Run("destroy -auto-approve")
	h.ExpectNewServersConf()
}

func TestLiveTreeGrowsAroundItsApplications(t *testing.T) {
	h := acctest.New(t, rmtest.Options{})
	const start = `
		"root.default"   = { capacity = "50%" }
		"root.team"      = { capacity = "50%", default_lifetime = "10m", max_lifetime = "1h" }
		"root.team.busy" = { capacity = "50%" }
		"root.team.idle" = { capacity = "25%" }
	`
	const grown = start + `
		"root.team.new"      = { capacity = "25%" }
		"root.team.idle.a"   = { capacity = "100%" }
		"root.team.idle.a.b" = { capacity = "100%" }
	`
	w := h.NewWorkspace(acctest.TreeBlock("all", start))
	w.RunQuietly("apply -auto-approve")
	id := h.SubmitOutside("tenant", acctest.LongSleep, acctest.InQueue("root.team.busy"))
	h.AwaitAppState("tenant", api.AppRunning)

	w.Configure(acctest.TreeBlock("all", grown))
	w.RunQuietly("apply -auto-approve", "(4 unchanged elements hidden)")
	h.SubmitOutside("successor", acctest.LongSleep, acctest.InQueue("root.team.idle.a.b"))
	h.ExpectLifetime("successor", 10*time.Minute)
	if from := h.OnlyApp("successor").Timeouts.Of(api.Lifetime).FromQueue; from != "root.team" {
		t.Errorf("the lifetime comes from %q, want root.team", from)
	}
	w.RunQuietly("plan", "No changes")

	version := h.Conf().Version
	w.Configure(acctest.TreeBlock("all", grown+`"root.team.busy.x" = { capacity = "100%" }`))
	w.Fail("apply -auto-approve", "becomes a parent", id, "cannot have children", "root.team.busy", id, "tenant")
	if app := h.OnlyApp("tenant"); app.State != api.AppRunning || h.Conf().Version != version {
		t.Errorf("the application is %s and the version went from %d to %d, want both untouched", app.State, version,
			h.Conf().Version)
	}
}

func TestRefusedTreeWriteChangesNothingEvenAfterARestart(t *testing.T) {
	h := acctest.New(t, rmtest.Options{NoNode: true})
	var writeConcurrently atomic.Bool
	var answer atomic.Int64
	h.Intercept(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if acctest.IsConfWrite(r) && writeConcurrently.Swap(false) {
			other := api.ConfUpdate{Update: []api.QueueUpdate{{Path: "root.default", Params: api.Entries{"capacity": "65"}}}}
			if err := h.Client.UpdateConf(r.Context(), other, 0); err != nil {
				t.Error(err)
			}
			w = statusRecorder{w, &answer}
		}
		server.ServeHTTP(w, r)
	})
	tree := func(share, rest string) string {
		return acctest.TreeBlock("all", `"root.default" = { capacity = "`+share+`" }`+"\n"+rest)
	}
	w := h.NewWorkspace(tree("70%", ""))
	w.Run("apply -auto-approve")
	want, version := h.Conf().Map(), h.Conf().Version

	w.Configure(tree("50%", `"root.new" = { capacity = "50%" }`))
	writeConcurrently.Store(true)
	w.Fail("apply -auto-approve", "changed since the plan", `root.default capacity: "70" -> "65"`)
	if answer.Load() != http.StatusPreconditionFailed {
		t.Errorf("the stale write was answered with %d, want 412", answer.Load())
	}
	w.Configure(tree("50%", `"root.new" = { capacity = "50%", properties = { "maximum-aplications" = "5" } }`))
	w.Fail("apply -auto-approve", "Cannot update the queue tree", "maximum-applications")

	want[acctest.QueueKey("root.default", "capacity")] = "65"
	h.Restart()
	if got := h.Conf(); !maps.Equal(got.Map(), want) || got.Version != version+1 {
		t.Errorf("after a restart the configuration is %v at version %d, want only the other writer's change: %v at %d",
			got.Map(), got.Version, want, version+1)
	}
}

// statusRecorder records the status of a reply on its way through.
type statusRecorder struct {
	http.ResponseWriter
	status *atomic.Int64
}

func (n statusRecorder) WriteHeader(status int) {
	n.status.Store(int64(status))
	n.ResponseWriter.WriteHeader(status)
}
