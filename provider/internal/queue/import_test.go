package queue_test

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/acctest"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

// configureByHand gives the cluster a value of every kind, as an operator without Terraform would.
func configureByHand(h *acctest.Harness) {
	h.T.Helper()
	h.EditConf(api.ConfUpdate{
		Add: []api.QueueUpdate{
			{Path: "root.team", Params: api.Entries{"capacity": "33.330", "accessible-node-labels": "ssd, gpu",
				"maximum-capacity": "-1"}},
			{Path: "root.team.Etl", Params: api.Entries{
				"capacity": "[memory=1Gi,vcores=1]", "state": "stopped", "maximum-am-resource-percent": "0.1", "priority": "-2",
				"user-settings.ana.silva.weight": "0.3", "accessible-node-labels.gpu.capacity": "40",
				"accessible-node-labels.ssd.capacity": "2w",
				"maximum-allocation":                  "memory-mb=2048", "disable_preemption": "TRUE", "default-node-label-expression": " ",
				"maximum-application-lifetime": "0", "default-application-lifetime": "5400", "acl_submit_applications": "${ana} etl",
			}},
			{Path: "root.team.plain", Params: api.Entries{"accessible-node-labels": " "}},
			{Path: "root.team.plain.deep"},
		},
		Update: []api.QueueUpdate{{Path: "root", Params: api.Entries{"maximum-application-lifetime": "86400"}}},
		Global: api.Entries{
			queueconf.KeyMappings: "g:eng:Etl,u:%user:root.team.%user", api.ConfPrefix + "user.ana.max-parallel-apps": "3",
			api.ConfPrefix + "maximum-am-resource-percent": "0.35", api.ConfPrefix + "user-metrics.enable": "true",
			preemptionPrefix + "monitoring_interval": "1500",
		},
	})
	h.Must(h.Client.SetHeartbeatPolicy(h.T.Context(),
		api.HeartbeatPolicy{StandardMs: 250, MaxMs: 90_000, MasterRatio: 0.1, MaxScale: 2.2}))
}

// expectGeneratedConfigToPlanClean imports one resource of each type, with no configuration but the import blocks.
func expectGeneratedConfigToPlanClean(h *acctest.Harness, imports string, generate func(*acctest.Workspace)) *acctest.Workspace {
	h.T.Helper()
	configureByHand(h)
	version, w := h.Conf().Version, h.NewWorkspace(imports)
	generate(w)
	w.Run("apply -auto-approve", "4 imported, 0 added, 0 changed, 0 destroyed")
	w.RunQuietly("plan", "No changes")
	for _, want := range []string{
		`"33.33%"`, `"1h30m"`, `["$${ana}"]`, `"root.team.%user"`, `"1d"`, "0.35", "user-metrics.enable", `"250ms"`,
	} {
		if generated := w.Read("generated.tf"); !strings.Contains(generated, want) {
			h.T.Errorf("the generated configuration lacks %s:\n%s", want, generated)
		}
	}
	if h.Conf().Version != version {
		h.T.Error("the import wrote to the server")
	}
	return w
}

const generateConfig = "plan -generate-config-out=generated.tf"

// generateAndQuote follows the manual for the CLIs that write a tree's keys
// without quotes, and then fail on what they wrote.
func generateAndQuote(w *acctest.Workspace) {
	w.T.Helper()
	out, err := w.Try(generateConfig)
	generated := w.Read("generated.tf")
	quoted := regexp.MustCompile(`(?m)^(\s*)(root\.\S+) = \{`).ReplaceAllString(generated, `$1"$2" = {`)
	if err != nil && quoted == generated {
		w.T.Fatalf("%s: %v\n%s", generateConfig, err, out)
	}
	w.Write("generated.tf", quoted)
}

func TestGeneratedClusterConfigurationPlansClean(t *testing.T) {
	h := acctest.New(t, rmtest.Options{NoNode: true})
	w := expectGeneratedConfigToPlanClean(h, acctest.ImportBlock("yarn_queue.etl", "root.team.Etl")+
		acctest.ImportBlock("yarn_queue_tree.all", "root")+
		acctest.ImportBlock("yarn_scheduler_settings.this", "cluster")+
		acctest.ImportBlock("yarn_heartbeat_policy.this", "cluster"), generateAndQuote)
	if state := w.Read("terraform.tfstate"); strings.Count(strings.ReplaceAll(state, " ", ""), `"schema_version":1`) != 4 {
		t.Errorf("not every resource is stored with its schema's version:\n%s", state)
	}
}

// renameQueue shows the provider a queue under a name that rmserver would not take.
func renameQueue(h *acctest.Harness, stored, shown string) {
	h.Intercept(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			h.T.Error(err)
		}
		body = bytes.ReplaceAll(body, []byte(shown), []byte(stored))
		r.Body, r.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
		r.Header.Del("Accept-Encoding")
		reply := httptest.NewRecorder()
		server.ServeHTTP(reply, r)
		w.Header().Set("Content-Type", reply.Header().Get("Content-Type"))
		w.WriteHeader(reply.Code)
		_, _ = io.WriteString(w, strings.ReplaceAll(reply.Body.String(), stored, shown))
	})
}

func TestImportedQueuesAreKeptAndDestroyedWhateverTheirNames(t *testing.T) {
	h := acctest.New(t, rmtest.Options{NoNode: true})
	renameQueue(h, "renamed", "报表")
	for _, queue := range []string{"root.renamed", "root.MixedCase", "root.team", "root.team.renamed", "root.team.Other"} {
		h.AddQueue(queue, api.Entries{"capacity": "1w"})
	}
	config := func(share string) string {
		return acctest.ImportBlock("yarn_queue.MixedCase", "root.MixedCase") + acctest.QueueBlock("MixedCase", `capacity = "1w"`) +
			acctest.ImportBlock("yarn_queue_tree.team", "root.team") + acctest.TreeBlock("team", `
				"root.team.报表"  = { capacity = "`+share+`" }
				"root.team.Other" = { capacity = "1w" }`, `parent = "root.team"`) + `
			resource "yarn_queue" "odd" {
				name     = "报表"
				capacity = "` + share + `"
			}
			data "yarn_queue" "odd" { path = yarn_queue.odd.path }
			output "read" { value = data.yarn_queue.odd.name }`
	}
	w := h.NewWorkspace(config("1w"))
	w.Fail("plan", `"报表" cannot name a queue`)
	w.Run("import yarn_queue.odd root.报表")
	w.RunQuietly("apply -auto-approve", "2 imported, 0 added, 0 changed, 0 destroyed", `read = "报表"`)

	w.Configure(config("2w"))
	w.RunQuietly("apply -auto-approve", "0 added, 2 changed, 0 destroyed")
	h.ExpectQueues(map[string]string{
		"queues": "default,renamed,MixedCase,team", "default.capacity": "1w", "renamed.capacity": "2w", "MixedCase.capacity": "1w",
		"team.capacity": "1w", "team.queues": "renamed,Other", "team.renamed.capacity": "2w", "team.Other.capacity": "1w",
	})
	w.RunQuietly("destroy -auto-approve", "3 destroyed")
	h.ExpectQueues(map[string]string{"queues": "default,team", "default.capacity": "1w", "team.capacity": "1w"})
}
