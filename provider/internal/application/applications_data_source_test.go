package application_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/acctest"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

func TestApplicationsAreFoundByEachFilter(t *testing.T) {
	h := acctest.New(t, rmtest.Options{})
	h.AddQueues(nil)
	const oddUser = "a&b=c"
	done := h.SubmitOutside("done", "exit 3", func(s *api.Submission) { s.Queue, s.Type, s.Tags.Tag = "a", "Spark", []string{"red"} })
	live := h.SubmitOutside("live", acctest.LongSleep, func(s *api.Submission) {
		s.Queue = "b"
		s.Tags.Tag = []string{"blue", api.ScheduleTag("nightly")}
	})
	own := h.Client
	var err error
	h.Client, err = client.New(client.Config{Endpoints: []string{h.URL}, Token: h.Token, User: oddUser})
	h.Must(err)
	stuck := h.SubmitOutside("stuck", "true", acctest.WithMemory(1<<20))
	h.Client = own
	h.AwaitAppState("done", api.AppFinished)
	h.AwaitAppState("live", api.AppRunning)

	var config string
	var checks []resource.TestCheckFunc
	for i, c := range []struct {
		filter    string
		want      []string
		truncated bool
	}{
		{``, []string{stuck, live, done}, false},
		{`states = ["ACCEPTED", "RUNNING"]`, []string{stuck, live}, false},
		{fmt.Sprintf("user = %q", oddUser), []string{stuck}, false},
		{`queue = "root.a"`, []string{done}, false},
		{`types = ["spark", "flink"]`, []string{done}, false},
		{`tags = ["RED", "blue"]`, []string{live, done}, false},
		{"tags = [\"red\", \"blue\"]\nqueue = \"b\"", []string{live}, false},
		{`schedule = "nightly"`, []string{live}, false},
		{"older_than = \"1ms\"\nnewer_than = \"36500d\"", []string{stuck, live, done}, false},
		{`older_than = "1d"`, nil, false},
		{`newer_than = "1ms"`, nil, false},
		{`name = "live"`, []string{live}, false},
		{`limit = 3`, []string{stuck, live, done}, false},
		{`limit = 2`, []string{stuck, live}, true},
	} {
		name := fmt.Sprint("case", i)
		config += acctest.ApplicationsBlock(name, c.filter)
		pairs := []string{"ids.#", strconv.Itoa(len(c.want)), "truncated", strconv.FormatBool(c.truncated)}
		for row, id := range c.want {
			pairs = append(pairs, fmt.Sprintf("applications.%d.id", row), id)
		}
		checks = append(checks, acctest.HasAttributes("data.yarn_applications."+name, pairs...))
	}
	checks = append(checks, acctest.HasAttributes("data.yarn_applications.case3", "applications.0.name", "done",
		"applications.0.queue", "root.a", "applications.0.tags.0", "red", "applications.0.end_reason", "FAILED",
		"applications.0.exit_code", "3", "applications.0.expiry_time", ""))
	h.Run(resource.TestStep{Config: config, Check: resource.ComposeAggregateTestCheckFunc(checks...)})
	h.ExpectNoDiagnostics()

	// The CLI is run directly, because the library cannot read a state with for_each in it.
	w := acctest.EmptyWorkspace(t)
	w.Configure(acctest.RequiredProviders + h.ProviderBlock() +
		acctest.ApplicationsBlock("live", `states = ["ACCEPTED", "RUNNING"]`) + `
resource "yarn_application_timeout" "policy" {
  for_each       = data.yarn_applications.live.ids
  application_id = each.key
  lifetime       = "6h"
}`)
	w.Run("apply -auto-approve")
	w.ExpectEmptyPlan()
	h.ExpectLifetime("live", 6*time.Hour)
	h.ExpectLifetime("stuck", 6*time.Hour)
}

func TestFilterThatWouldSelectEverythingOrNothingIsRefused(t *testing.T) {
	h := acctest.New(t, rmtest.Options{})
	requests := h.CountRequests()
	var config strings.Builder
	var complaints []string // Terraform prints them in the order of the file
	for i, c := range []struct{ filter, complaint string }{
		{`tags = []`, "tags set must contain at least 1"},
		{`user = ""`, "user string length must be at least 1"},
		{`types = ["a,b"]`, `"a,b" cannot be searched for`},
		{`states = ["DONE"]`, "value must be one of"},
		{"older_than = \"2h\"\nnewer_than = \"1h\"", "both older than 2h and newer than 1h"},
		{`limit = 0`, "limit value must be between 1 and 10000"},
		{"schedule = \"a\"\ntags = [\"b\"]", `"tags" cannot be specified when "schedule"`},
		{`queue = ""`, `"" names no queue`},
	} {
		config.WriteString(acctest.ApplicationsBlock(fmt.Sprint("case", i), c.filter))
		complaints = append(complaints, c.complaint)
	}
	h.Run(resource.TestStep{Config: config.String(), ExpectError: acctest.Phrases(complaints...)})
	if n := requests.Load(); n > 0 {
		t.Errorf("the provider sent %d requests", n)
	}
}

// The proxy stands in for the foreign applications: it answers every list with as many as were asked for.
func TestRefreshDoesNotListACrowdedCluster(t *testing.T) {
	h := acctest.New(t, rmtest.Options{})
	const foreign, defaultLimit = 25_000, 100
	h.Intercept(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if r.Method != http.MethodGet || r.URL.Path != api.BasePath+"/apps" {
			server.ServeHTTP(w, r)
			return
		}
		limit, _ := strconv.Atoi(r.URL.Query().Get("limit"))
		if r.URL.Query().Get("user") != "crowd" || limit != defaultLimit+1 {
			// A queue looks for its own live applications before it is removed.
			if query := r.URL.Query(); query.Get("queue") == "root.etl" && query.Has("states") {
				server.ServeHTTP(w, r)
				return
			}
			t.Errorf("the provider listed applications with %q", r.URL.RawQuery)
		}
		apps := make([]api.App, cmp.Or(limit, foreign))
		for i := range apps {
			apps[i] = api.App{
				ID: fmt.Sprintf("application_1_%04d", foreign-i), User: "crowd", Queue: "root.default", State: api.AppFinished,
			}
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(map[string]any{"apps": map[string]any{"app": apps}})
	})
	h.Run(resource.TestStep{ // with the refresh and the plan that follow every apply
		Config: acctest.Job("mine", acctest.LongSleep, `queue = yarn_queue.etl.path`) +
			acctest.ApplicationsBlock("crowd", `user = "crowd"`) + `
resource "yarn_queue" "etl" {
  name     = "etl"
  capacity = "1w"
}
data "yarn_queue" "etl" { path = yarn_queue.etl.path }
data "yarn_application" "mine" { application_id = yarn_application.mine.id }`,
		Check: acctest.HasAttributes("data.yarn_applications.crowd", "ids.#", "100", "truncated", "true"),
	})
	h.ExpectDiagnostic("read warning", "More than 100 applications match", "set limit")
}
