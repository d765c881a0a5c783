//go:build all

package provider_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/acctest"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

// These tests hold the columns of the guide's table "The Fair Scheduler, the Router and Knox" to the real programs.

func runningJob(settings string) string {
	return fmt.Sprintf(`resource "yarn_application" "job" {
  name         = "job"
  command      = "echo started; sleep 600"
  adoption_key = "job"
  wait_for     = "running"
  %s
}
`, settings)
}

func TestHadoopFairSchedulerIsNamed(t *testing.T) {
	t.Parallel()
	cluster := acctest.StartHadoop(t, acctest.HadoopOptions{FileStore: true, YarnSite: map[string]string{
		"yarn.resourcemanager.scheduler.class": "org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FairScheduler",
	}})
	t.Run("diagnosis", func(t *testing.T) { diagnoseOnTheFairScheduler(t, cluster) })
	h := acctest.OnHadoop(t, cluster)
	const named = "This Hadoop runs the Fair Scheduler"
	const first = "queue = \"root.default\"\n"
	w := h.NewWorkspace(runningJob(first + `lifetime = "1h"`))
	w.RunQuietly("apply -auto-approve")
	id := w.IDs()["job"]

	for _, refused := range []string{
		twoQueues(37),
		`resource "yarn_queue" "etl" {` + "\nname = \"etl\"\ncapacity = \"37%\"\n}",
		`resource "yarn_scheduler_settings" "all" { max_applications = 37 }`,
		`data "yarn_queue" "one" { path = "root.default" }`,
		`data "yarn_queue_wait_time" "one" { queue = "root.default" }`,
		`data "yarn_scheduler_activities" "now" {}`,
		runningJob(first + "priority = 3"),
		runningJob(first + `node_label = "gpu"`),
	} {
		w.Configure(refused)
		if out := w.Fail("plan", named); strings.Contains(out, "capacity_scheduler_xml") || strings.Contains(out, "store.class") {
			t.Errorf("the advice is for the Capacity Scheduler:\n%s", out)
		}
	}
	if _, err := h.Client.SetPriority(t.Context(), id, 3); api.CodeOf(err) != api.CodeUnsupported || !strings.Contains(err.Error(), named) {
		t.Errorf("a new priority gives %v", err)
	}
	w.Configure(runningJob(`queue = "root.missing"`))
	w.Fail("apply -auto-approve", "Hadoop cannot remove a deadline", "Fair Scheduler refused the move to root.missing")

	// A submission makes the queue that it names, and the first job can then move there.
	w.Configure(runningJob("queue = yarn_application.other.queue\nlifetime = \"97m\"") + `
resource "yarn_application" "other" {
  name    = "other"
  queue   = "root.etl"
  command = "sleep 600"
}
data "yarn_cluster" "this" {}
data "yarn_nodes" "all" {}
data "yarn_application_diagnosis" "job" { application_id = yarn_application.job.id }
data "yarn_application_wait_time" "job" { application_id = yarn_application.job.id }
`)
	w.RunQuietly("apply -auto-approve")
	if job := h.OnlyApp("job"); job.ID != id || job.Queue != "root.etl" {
		t.Errorf("%s is %s in %s", id, job.ID, job.Queue)
	}
	w.ExpectEmptyPlan()
	w.Run("destroy -auto-approve")
}

// secondMaster submits two masters to a queue, and returns the second once the first has been launched.
func secondMaster(h *acctest.Harness, queue string, firstMB, secondMB int64) string {
	h.SubmitOutside("first", acctest.LongSleep, acctest.MasterIn(queue), acctest.WithMemory(firstMB))
	rmtest.Eventually(h.T, "the first is launched", func() bool { return h.OnlyApp("first").LaunchTime > 0 })
	id := h.SubmitOutside("second", acctest.LongSleep, acctest.MasterIn(queue), acctest.WithMemory(secondMB))
	rmtest.Eventually(h.T, "the second asks for its container", func() bool {
		d, err := h.Client.Diagnosis(h.T.Context(), id)
		return err != nil || d.Reason != ""
	})
	return id
}

// diagnoseOnTheFairScheduler meets a limit of that scheduler's own, its masters' share, and then a full node.
func diagnoseOnTheFairScheduler(t *testing.T, cluster *acctest.HadoopCluster) {
	h := acctest.OnHadoop(t, cluster)
	d, err := h.Client.Diagnosis(t.Context(), secondMaster(h, "root.default", 3072, 2048))
	if api.CodeOf(err) != api.CodeUnsupported || !strings.Contains(err.Error(), "runs the Fair Scheduler") {
		t.Errorf("past the masters' share the diagnosis is %+v, %v; want a refusal that names the scheduler", d, err)
	}
	large := h.SubmitOutside("large", acctest.LongSleep, acctest.MasterIn("root.default"), acctest.WithMemory(6144))
	rmtest.Eventually(t, "the node is found too full", func() bool {
		d, err = h.Client.Diagnosis(t.Context(), large)
		return err != nil || d.Reason != ""
	})
	if err != nil || d.Reason != api.ReasonClusterFull || strings.Contains(fmt.Sprint(d), api.ConfPrefix) {
		t.Errorf("on a full node the diagnosis is %+v, %v", d, err)
	}
}

func TestHadoopRouterIsNamed(t *testing.T) {
	t.Parallel()
	cluster := acctest.StartHadoop(t, acctest.HadoopOptions{Router: true})
	h := acctest.OnHadoop(t, cluster)

	h.Endpoint = cluster.RouterURL
	for _, config := range []string{runningJob(""), twoQueues(37), `data "yarn_nodes" "all" {}`, `data "yarn_cluster" "this" {}`} {
		h.NewWorkspace(config).Fail("plan", "is a Router of YARN Federation", "ResourceManagers of one sub-cluster (east)")
	}

	h.Endpoint = cluster.URL // as the error advises
	w := h.NewWorkspace(runningJob(`lifetime = "1h"`) + twoQueues(37))
	w.Apply()

	// Without a refresh the first request is that of a wait, which sits other failures out.
	direct := w.Read("provider.tf")
	w.Write("provider.tf", strings.ReplaceAll(direct, cluster.URL, cluster.RouterURL))
	w.Fail("destroy -auto-approve -refresh=false -target=yarn_application.job", "Cannot kill", "is a Router of YARN Federation")
	w.Write("provider.tf", direct)
	w.Run("destroy -auto-approve")
}

func TestHadoopBehindKnox(t *testing.T) {
	t.Parallel()
	cluster := acctest.StartHadoop(t, acctest.HadoopOptions{Knox: true})
	h := acctest.Attach(t, client.Config{Endpoints: []string{cluster.URL}, User: "alice"})
	w := acctest.OfflineWorkspace(t, "")
	w.Write("knox.tf", fmt.Sprintf("provider \"yarn\" {\n%s\nuser = \"alice\"\npassword = %q\n}",
		endpointsOf(cluster.KnoxURL), cluster.KnoxPassword))
	configure := func(etl int, settings string) {
		w.Configure(twoQueues(etl) + runningJob("depends_on = [yarn_queue_tree.all]\n"+settings) + `
data "yarn_nodes" "all" {}
data "yarn_application_logs" "job" { application_id = yarn_application.job.id }
output "names" { value = jsonencode([for n in data.yarn_nodes.all.nodes : [n.id, n.host, n.total.memory_mb]]) }
output "problems" { value = data.yarn_application_logs.job.containers[*].problem }
`)
	}

	configure(37, `lifetime = "1h"`)
	w.Run("apply -auto-approve", "whose addresses Knox or a similar gateway hides", `names = "[[null,null,8192]]"`)
	id := w.IDs()["job"]
	w.ExpectEmptyPlan()

	configure(41, "lifetime = \"97m\"\nqueue = \"root.etl\"")
	w.Apply()
	w.ExpectEmptyPlan()
	if job := h.OnlyApp("job"); job.ID != id || job.Queue != "root.etl" || job.User != "alice" {
		t.Errorf("%s is %s of %s in %s", id, job.ID, job.User, job.Queue)
	}

	w.Run("state rm yarn_application.job")
	w.Apply()
	if adopted := w.IDs()["job"]; adopted != id {
		t.Errorf("%s was submitted beside %s", adopted, id)
	}
	w.Run("destroy -auto-approve")
	if job := h.OnlyApp("job"); job.State != api.AppKilled {
		t.Errorf("after the destroy the job is %s", job.State)
	}
}

// Only a pass of the scheduler tells of a user's limit, and Knox hides the node that it would be asked for by.
func TestHadoopBehindKnoxDiagnosesByAPass(t *testing.T) {
	t.Parallel()
	cluster := acctest.StartHadoop(t, acctest.HadoopOptions{Knox: true, Scheduler: map[string]string{
		api.ConfPrefix + "root.default.user-limit-factor": "0.25", api.ConfPrefix + "maximum-am-resource-percent": "1",
	}})
	h := acctest.Attach(t, client.Config{Endpoints: []string{cluster.KnoxURL}, User: "alice", Password: cluster.KnoxPassword})
	id := h.SubmitOutside("greedy", acctest.LongSleep, acctest.WithMemory(2048), func(s *api.Submission) { s.Instances = 2 })
	var d api.Diagnosis
	rmtest.Eventually(t, "the second instance meets the user's limit", func() bool {
		var err error
		d, err = h.Client.Diagnosis(t.Context(), id)
		h.Must(err)
		return d.Reason == api.ReasonUserLimit
	})
	if len(d.Blockers) != 1 || d.Blockers[0].ApplicationID != id {
		t.Errorf("the blockers are %+v, want the application itself", d.Blockers)
	}
}
