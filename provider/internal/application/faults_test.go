package application_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/plancheck"
	"github.com/hashicorp/terraform-plugin-testing/terraform"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/acctest"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

// editReplies puts a proxy before the server that edits the object under key in every reply that has one.
func editReplies(h *acctest.Harness, edits map[string]func(object map[string]any)) {
	h.Intercept(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		reply := httptest.NewRecorder()
		server.ServeHTTP(reply, r)
		body := reply.Body.Bytes()
		var fields map[string]map[string]any
		if json.Unmarshal(body, &fields) == nil {
			for key, object := range fields {
				if edit := edits[key]; edit != nil {
					edit(object)
					body, _ = json.Marshal(fields) // it was JSON before
				}
			}
		}
		w.WriteHeader(reply.Code)
		_, _ = w.Write(body)
	})
}

func isPoll(r *http.Request) bool {
	id, ok := strings.CutPrefix(r.URL.Path, api.BasePath+"/apps/")
	return ok && r.Method == http.MethodGet && !strings.Contains(id, "/")
}

func TestJobRemovedDuringTheWaitFailsTheApply(t *testing.T) {
	for _, test := range []struct {
		name   string
		forget bool
		want   string
	}{{"killed", false, "ended as KILLED"}, {"forgotten", true, "outcome is unknown"}} {
		t.Run(test.name, func(t *testing.T) {
			h := acctest.New(t, rmtest.Options{KeepFinished: 1})
			// The second poll is held while the test removes the job.
			var polls atomic.Int32
			removed := make(chan struct{})
			h.Intercept(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
				if isPoll(r) && polls.Add(1) == 2 {
					select {
					case <-removed:
					case <-t.Context().Done():
					}
				}
				server.ServeHTTP(w, r)
			})
			w := h.NewWorkspace("")
			w.Configure(acctest.Job("first", acctest.LongSleep, `wait_for = "finished"`) +
				acctest.Job("second", "true", `depends_on = [yarn_application.first]`))
			apply, out := w.Start("apply -auto-approve")
			rmtest.Eventually(t, "the apply waits", func() bool { return polls.Load() >= 2 })
			id := h.OnlyApp("first").ID
			h.KillOutside("first")
			if test.forget {
				forgetEnded(h, "first")
			}
			close(removed)
			if apply.Wait() == nil {
				t.Error("the apply succeeded")
			}
			h.ExpectText(out.String(), test.want)
			h.ExpectText(w.Read("terraform.tfstate"), id)
			h.ExpectRuns("second", 0)
		})
	}
}

func TestSubmissionWhoseReplyIsLostRunsOnce(t *testing.T) {
	h := acctest.New(t, rmtest.Options{})
	var submissions atomic.Int32
	h.Intercept(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if !isSubmission(r) {
			server.ServeHTTP(w, r)
			return
		}
		switch submissions.Add(1) {
		case 1, 3:
			server.ServeHTTP(httptest.NewRecorder(), r)
			panic(http.ErrAbortHandler)
		case 4: // the repeat is turned away, although the first try went through
			http.Error(w, "not now", http.StatusForbidden)
		default:
			server.ServeHTTP(w, r)
		}
	})
	runs := h.NewMarker()
	ran := func(times int) resource.TestCheckFunc {
		return func(s *terraform.State) error {
			runs.Expect("the job ran", times)
			h.ExpectRuns("once", times)
			if got := int(submissions.Load()); got != 2*times {
				t.Errorf("the proxy saw %d submissions, want %d", got, 2*times)
			}
			return acctest.HasAttributes("yarn_application.once", "id", h.AppsNamed("once")[0].ID)(s)
		}
	}
	config := acctest.Job("once", runs.Add(), `wait_for = "finished"`)
	h.Run(
		resource.TestStep{Config: config, Check: ran(1)},
		resource.TestStep{Config: config, Taint: []string{"yarn_application.once"}, Check: ran(2)},
	)
	h.ExpectNoDiagnostics()
}

func TestOnDestroyKillsWaitsOrAbandons(t *testing.T) {
	h := acctest.New(t, rmtest.Options{})
	release := h.NewMarker()
	var mu sync.Mutex
	var killed []string
	h.Intercept(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if r.Method == http.MethodPut && !strings.HasSuffix(r.URL.Path, "/managed") {
			mu.Lock()
			killed = append(killed, r.URL.Path)
			mu.Unlock()
		}
		server.ServeHTTP(w, r)
	})
	w := h.NewWorkspace("")
	waitOnDestroy := func(timeout string) string {
		return acctest.Job("wait", release.Await(), `on_destroy = "wait"`, fmt.Sprintf("timeouts { delete = %q }", timeout))
	}
	w.Configure(acctest.Job("kill", acctest.LongSleep, `wait_for = "running"`) +
		acctest.Job("abandon", acctest.LongSleep, `on_destroy = "abandon"`) + waitOnDestroy("200ms"))
	w.Apply()
	h.ExpectText(w.Fail("destroy -auto-approve"), h.OnlyApp("wait").ID, "had not ended within 200ms", `on_destroy = "kill"`,
		`on_destroy = "abandon"`)
	h.ExpectEnd("kill", api.EndKilled)

	w.Configure(waitOnDestroy("10m"))
	w.Apply()
	w.Configure(fmt.Sprintf("resource \"terraform_data\" \"release\" {\nprovisioner \"local-exec\" { command = %q }\n}\n",
		release.Add()))
	w.Apply()
	h.ExpectEnd("wait", api.EndSucceeded)
	h.AwaitAppState("abandon", api.AppRunning)
	h.ExpectNoText("the state", w.Read("terraform.tfstate"), "application_")
	mu.Lock()
	defer mu.Unlock()
	if want := []string{api.BasePath + "/apps/" + h.OnlyApp("kill").ID + "/state"}; !slices.Equal(killed, want) {
		t.Errorf("the server was sent %v, want %v", killed, want)
	}
}

func TestCreateTimeoutKillsOrKeepsAndSaysWhich(t *testing.T) {
	h := acctest.New(t, rmtest.Options{NodeSize: api.Size{MemoryMB: 1024, VCores: 4}})
	h.SubmitOutside("holder", acctest.LongSleep, acctest.WithMemory(1024))
	h.AwaitAppState("holder", api.AppRunning)
	w, unwanted := h.NewWorkspace(""), h.NewMarker()
	const shortTimeout = "wait_for = \"finished\"\ntimeouts { create = \"500ms\" }"
	kept := acctest.Job("kept", "true", shortTimeout, `on_create_timeout = "keep"`)
	w.Configure(acctest.Job("killed", unwanted.Add(), shortTimeout) + kept)
	out := w.Fail("apply -auto-approve")
	h.ExpectText(out, h.OnlyApp("killed").ID, "CLUSTER_FULL", "has killed the application")
	h.ExpectText(out, h.OnlyApp("kept").ID, "CLUSTER_FULL", "has kept the application", "terraform untaint")
	if strings.Count(out, "untaint") != 1 {
		t.Errorf("only the application that was kept can be untainted to any purpose:\n%s", out)
	}
	h.AwaitAppState("kept", api.AppAccepted)

	w.Run("untaint yarn_application.kept")
	h.KillOutside("holder")
	w.Configure(kept)
	h.ExpectText(w.Apply(), "0 added, 1 changed, 1 destroyed")
	h.ExpectEnd("kept", api.EndSucceeded)
	h.ExpectEnd("killed", api.EndKilled)
	unwanted.Expect("the killed job ran", 0)
}

func TestEveryEndStopsTheWaitAndOnlySucceededIsSuccess(t *testing.T) {
	h := acctest.New(t, rmtest.Options{NoNode: true})
	editReplies(h, map[string]func(map[string]any){"app": func(app map[string]any) {
		app["state"], app["finalStatus"], _ = strings.Cut(fmt.Sprint(app["name"]), "_")
	}})
	var config string
	var names []string
	for _, state := range []api.AppState{api.AppFinished, api.AppFailed, api.AppKilled} {
		for _, status := range []api.FinalStatus{api.StatusSucceeded, api.StatusFailed, api.StatusKilled, api.StatusUndefined} {
			names = append(names, fmt.Sprintf("%s_%s", state, status))
			config += acctest.Job(names[len(names)-1], "true", `wait_for = "finished"`, `timeouts { create = "1m" }`)
		}
	}
	w := h.NewWorkspace("")
	w.Configure(config)
	out := w.Fail("apply -auto-approve")
	for _, name := range names {
		if strings.HasSuffix(name, "_SUCCEEDED") {
			h.ExpectText(out, "yarn_application."+name+": Creation complete")
		} else {
			h.ExpectText(out, fmt.Sprintf("(%q) ended as", name))
		}
	}
}

func TestPlansSettleWhateverTheServerReordersOrLeavesOut(t *testing.T) {
	h := acctest.New(t, rmtest.Options{})
	var replies atomic.Int32
	editReplies(h, map[string]func(map[string]any){
		"submission": func(s map[string]any) { s["am-container-spec"] = map[string]any{} },
		"app": func(app map[string]any) {
			tags := strings.Split(fmt.Sprint(app["applicationTags"]), ",")
			n := int(replies.Add(1)) % len(tags)
			app["applicationTags"] = strings.Join(slices.Concat(tags[n:], tags[:n]), ",")
			if timeouts, ok := app["timeouts"].(map[string]any)["timeout"].([]any); ok && n%2 == 1 {
				slices.Reverse(timeouts)
			}
			for key, value := range app {
				if value == "" || value == 0.0 || value == false {
					delete(app, key)
				}
			}
		},
	})
	w := h.NewWorkspace("")
	w.Configure(acctest.Job("full", acctest.LongSleep, `tags = ["C", "a", "b"]`, `environment = { A = "1", EMPTY = "" }`,
		`priority = 0`, `queue = "default"`,
		acctest.Lifetime("60m"), `queue_timeout = "3600s"`, `run_timeout = "PT2H"`, `grace_period = "1000ms"`, `adoption_key = "Full"`) +
		acctest.Job("bare", acctest.LongSleep, `tags = []`, `environment = {}`, `node_label = ""`))
	w.Apply()
	for range 3 {
		w.ExpectEmptyPlan()
	}
}

func TestForgottenJobRunsAgainOnlyIfAskedTo(t *testing.T) {
	h := acctest.New(t, rmtest.Options{KeepFinished: 2})
	again, withdrawn := h.NewMarker(), h.NewMarker()
	config := func(rerun string) string {
		return acctest.JobWithKey("again", again.Add(), `wait_for = "finished"`, `rerun = "if_forgotten"`) +
			acctest.Job("withdrawn", withdrawn.Add(), `wait_for = "finished"`, fmt.Sprintf("rerun = %q", rerun))
	}
	h.Run(
		resource.TestStep{Config: config("if_forgotten")},
		resource.TestStep{
			PreConfig: func() {
				h.SubmitOutside("filler", "true")
				forgetEnded(h, "again")
				rmtest.Eventually(t, "both are forgotten", func() bool { return len(h.AppsNamed("withdrawn")) == 0 })
			},
			Config: config("never"),
			ConfigPlanChecks: acctest.Planned(acctest.JobAction("again", plancheck.ResourceActionReplace),
				acctest.JobAction("withdrawn", plancheck.ResourceActionUpdate)),
		},
	)
	again.Expect("the job ran", 2)
	withdrawn.Expect("the other job ran", 1)
	h.ExpectNoDiagnostics()
}
