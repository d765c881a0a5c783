package application_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/acctest"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

func refuseAsAGateway(w http.ResponseWriter, status int) {
	http.Error(w, "<html><title>Try again</title></html>", status)
}

func TestWaitSitsOutRefusalsAndARotatedToken(t *testing.T) {
	h := acctest.New(t, rmtest.Options{})
	h.TokenFile = filepath.Join(t.TempDir(), "token")
	h.Must(os.WriteFile(h.TokenFile, []byte("old"), 0o600))
	release := h.NewMarker()
	refusals := []int{http.StatusTooManyRequests, http.StatusNotFound, http.StatusUnauthorized, http.StatusForbidden}
	var polls atomic.Int32
	h.Intercept(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if isPoll(r) && int(polls.Add(1)) <= len(refusals) {
			refuseAsAGateway(w, refusals[polls.Load()-1])
			return
		}
		if int(polls.Load()) <= len(refusals) { // until then the old token is good
			r.Header.Set("Authorization", "Bearer "+h.Token)
		}
		server.ServeHTTP(w, r)
	})
	w := h.NewWorkspace(acctest.Job("steady", release.Await(), `wait_for = "finished"`))
	apply, out := w.Start("apply -auto-approve")
	rmtest.Eventually(t, "the old token has been refused", func() bool { return int(polls.Load()) > len(refusals)+1 })
	h.Must(os.WriteFile(h.TokenFile, []byte(h.Token), 0o600))
	release.Set()
	if err := apply.Wait(); err != nil {
		t.Fatalf("%v:\n%s", err, out)
	}
	h.ExpectEnd("steady", api.EndSucceeded)
}

func TestAdviceAfterLostContactResumesTheWait(t *testing.T) {
	h := acctest.New(t, rmtest.Options{})
	var cutOff atomic.Bool
	var polls atomic.Int32
	h.Intercept(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if isPoll(r) && polls.Add(1) == 2 {
			cutOff.Store(true)
		}
		if cutOff.Load() {
			refuseAsAGateway(w, http.StatusNotFound)
			return
		}
		server.ServeHTTP(w, r)
	})
	release, runs := h.NewMarker(), h.NewMarker()
	config := func(timeouts string) string {
		return acctest.Job("first", runs.Add()+"; "+release.Await(), `wait_for = "finished"`, timeouts,
			`for_each = toset(["eu"])`, `adoption_key = "first/${each.key}"`) +
			acctest.Job("second", "true", `wait_for = "finished"`, `depends_on = [yarn_application.first]`)
	}
	w := h.NewWorkspace(config("timeouts {\ncreate = \"130ms\"\nupdate = \"130ms\"\n}"))
	const address = `yarn_application.first["eu"]`
	w.Fail("apply -auto-approve", "Lost contact", "with "+address, "answered 404",
		"has left", "alone", "run terraform untaint", "and apply")

	cutOff.Store(false)
	w.Run("untaint " + address)
	w.Fail("apply -auto-approve", "Timed out waiting", "The next apply waits for this application again")
	h.ExpectRuns("second", 0)

	release.Set()
	w.Configure(config(""))
	w.Run("apply -auto-approve", "1 added, 1 changed, 0 destroyed")
	h.ExpectEnd("first", api.EndSucceeded)
	h.ExpectEnd("second", api.EndSucceeded)
	runs.Expect("the job ran", 1)
}

func TestSubmissionThatIsRefusedOnItsRepeatIsFoundOnceTheGatewayIsBack(t *testing.T) {
	h := acctest.New(t, rmtest.Options{})
	var toRefuse atomic.Int32
	h.Intercept(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		switch {
		case toRefuse.Add(-1) >= 0:
			refuseAsAGateway(w, http.StatusNotFound)
		case isSubmission(r):
			server.ServeHTTP(httptest.NewRecorder(), r)
			toRefuse.Store(3)
			panic(http.ErrAbortHandler)
		default:
			server.ServeHTTP(w, r)
		}
	})
	w := h.NewWorkspace(acctest.Job("once", "true", `wait_for = "finished"`))
	w.RunQuietly("apply -auto-approve")
	h.ExpectText(w.Read("terraform.tfstate"), h.OnlyApp("once").ID)
}

func TestGatewaysNotFoundIsNotTakenForAForgottenJob(t *testing.T) {
	h := acctest.New(t, rmtest.Options{})
	var refusing atomic.Bool
	h.Intercept(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if refusing.Load() && strings.Contains(r.URL.Path, "/apps/application_") {
			refuseAsAGateway(w, http.StatusNotFound)
			return
		}
		server.ServeHTTP(w, r)
	})
	w := h.NewWorkspace(acctest.Job("live", acctest.LongSleep, `rerun = "if_forgotten"`, `timeouts { delete = "130ms" }`))
	w.Apply()
	id := h.OnlyApp("live").ID

	refusing.Store(true)
	w.Write("read.tf", fmt.Sprintf(`data "yarn_application" "it" { application_id = %q }`, id))
	if out := w.Fail("plan", "Cannot read"); strings.Count(out, "answered 404") != 2 {
		t.Errorf("want an error from the refresh and one from the data source:\n%s", out)
	}
	w.Write("read.tf", "")
	w.Fail("destroy -auto-approve -refresh=false", "Lost contact", "answered 404", "may still run")
	h.ExpectText(w.Read("terraform.tfstate"), id)
}

func TestInterruptedWaitSaysWhyTheJobDoesNotStart(t *testing.T) {
	h := acctest.New(t, rmtest.Options{})
	var polls atomic.Int32
	h.Intercept(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if isPoll(r) {
			polls.Add(1)
		}
		server.ServeHTTP(w, r)
	})
	w := h.NewWorkspace(acctest.Job("stuck", "true", `wait_for = "finished"`, `node_label = "gpu"`))
	apply, out := w.Start("apply -auto-approve")
	rmtest.Eventually(t, "the apply waits", func() bool { return polls.Load() > 1 })
	h.Must(apply.Process.Signal(os.Interrupt))
	_ = apply.Wait() // Terraform reports the interrupt as a failure
	h.ExpectText(out.String(), "The wait was interrupted", "Why it waits: NO_MATCHING_LABEL", "will not help")
}
