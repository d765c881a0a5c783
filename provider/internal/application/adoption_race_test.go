package application_test

import (
	"bytes"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/acctest"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

// overtaken returns a workspace whose first POST to a route waits until meanwhile has returned.
func overtaken(h *acctest.Harness, config, route string, meanwhile func()) *acctest.Workspace {
	direct := h.Endpoint
	defer func() { h.Endpoint = direct }()
	var once sync.Once
	h.Intercept(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if r.Method == http.MethodPost && strings.HasSuffix(r.URL.Path, route) {
			once.Do(meanwhile)
		}
		server.ServeHTTP(w, r)
	})
	return h.NewWorkspace(config)
}

// applyAside is an apply for a goroutine other than the test's.
func applyAside(w *acctest.Workspace) {
	if out, err := w.Try("apply -auto-approve"); err != nil {
		w.T.Errorf("%v:\n%s", err, out)
	}
}

func TestApplyThatLosesTheRaceForAKeyAdoptsTheWinnersJob(t *testing.T) {
	for name, route := range map[string]string{"with the newer id": "/new-application", "with the older id": "/apps"} {
		t.Run(name, func(t *testing.T) {
			h := acctest.New(t, rmtest.Options{})
			runs := h.NewMarker()
			config := acctest.JobWithKey("payroll", runs.Add(), waitUntilFinished)
			winner := h.NewWorkspace(config)
			loser := overtaken(h, config, route, func() { applyAside(winner) })
			h.ExpectText(loser.Apply(), "Adopted "+h.OnlyApp("payroll").ID)
			h.ExpectText(loser.Read("terraform.tfstate"), "SUCCEEDED", winner.IDs()["payroll"])
			runs.Expect("the job ran", 1)
		})
	}
}

func TestApplyThatLosesTheRaceToAnotherJobSubmitsItsOwn(t *testing.T) {
	h := acctest.New(t, rmtest.Options{NoNode: true})
	winner := h.NewWorkspace(acctest.JobWithKey("payroll", "echo old"))
	loser := overtaken(h, acctest.JobWithKey("payroll", "echo new"), "/apps", func() { applyAside(winner) })
	h.ExpectText(loser.Apply(), "The earlier "+winner.IDs()["payroll"]+" is still live")
	h.ExpectRuns("payroll", 2)
}

func TestApplyDoesNotRunAJobWhoseWinnerIsForgotten(t *testing.T) {
	h := acctest.New(t, rmtest.Options{NoNode: true})
	config := acctest.JobWithKey("payroll", "true")
	h.NewWorkspace(config).Apply()
	h.Intercept(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if r.URL.Query().Has("applicationTags") {
			r.URL.RawQuery = "name=nobody"
		}
		server.ServeHTTP(w, r)
	})
	h.NewWorkspace(config).Fail("apply -auto-approve", "Another apply took the adoption key", "Nothing was submitted")
	h.ExpectRuns("payroll", 1)
}

func TestKeyIsNotClaimedOnAServerWithoutClaims(t *testing.T) {
	h := acctest.New(t, rmtest.Options{NoNode: true})
	var claimed atomic.Bool
	h.Intercept(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if strings.HasSuffix(r.URL.Path, "/info") {
			h.EditReply(w, r, server, func(reply map[string]any) {
				info := reply["clusterInfo"].(map[string]any)
				info["features"] = slices.DeleteFunc(info["features"].([]any), func(f any) bool { return f == string(api.FeatureTagClaims) })
			})
			return
		}
		body, _ := io.ReadAll(r.Body)
		if bytes.Contains(body, []byte(`"claim"`)) {
			claimed.Store(true)
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		server.ServeHTTP(w, r)
	})
	config := acctest.JobWithKey("payroll", "true")
	h.NewWorkspace(config).Apply()
	h.ExpectText(h.NewWorkspace(config).Apply(), "Adopted "+h.OnlyApp("payroll").ID)
	if claimed.Load() {
		t.Error("a submission had a claim")
	}
}
