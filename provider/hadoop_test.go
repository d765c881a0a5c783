//go:build all

package provider_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/plancheck"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/acctest"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client"
	"github.com/yarnform/terraform-provider-yarn/rmserver/retry"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

func endpointsOf(urls ...string) string {
	list, _ := json.Marshal(urls)
	return "endpoints = " + string(list)
}

func twoQueues(etl int) string {
	return fmt.Sprintf(`resource "yarn_queue_tree" "all" {
  queues = { "root.default" = { capacity = "%d%%" }, "root.etl" = { capacity = "%d%%" } }
}
`, 100-etl, etl)
}

func TestHadoopApplicationLivesThroughAGateway(t *testing.T) {
	t.Parallel()
	liveThroughGateway(acctest.Attach(t, client.Config{Endpoints: []string{sharedHadoop(t).URL}}), "guarded", "master {}")
}

func TestHadoopPairFailsOverDuringAnApply(t *testing.T) {
	t.Parallel()
	const csrf = "yarn.resourcemanager.webapp.rest-csrf."
	cluster := acctest.StartHadoop(t, acctest.HadoopOptions{
		HA: true, YarnSite: map[string]string{csrf + "enabled": "true", csrf + "browser-useragents-regex": ".*"},
	})
	h := acctest.Attach(t, client.Config{Endpoints: cluster.URLs})
	before, err := h.Client.Info(t.Context())
	h.Must(err)
	_, err = acctest.Attach(t, client.Config{Endpoints: cluster.URLs, CSRFHeader: "X-Other"}).Client.NewApplication(t.Context())
	if err == nil || !strings.Contains(err.Error(), "CSRF") {
		t.Errorf("got %v, want the CSRF filter to refuse another header", err)
	}

	// The first job runs until the second server has taken over, so the apply is waiting for it meanwhile.
	runs, released := filepath.Join(t.TempDir(), "runs"), filepath.Join(t.TempDir(), "released")
	work := func(etl int, lifetime string) string {
		const inETL = `queue = yarn_queue_tree.all.queues["root.etl"].path`
		return twoQueues(etl) + acctest.IdleMaster("before", acctest.Lifetime(lifetime), inETL) +
			acctest.Job("across", fmt.Sprintf("echo ran >>'%s'; until [ -e '%s' ]; do sleep 0.2; done", runs, released),
				inETL, `wait_for = "finished"`, acctest.Lifetime("1h"), `depends_on = [yarn_application.before]`) +
			acctest.IdleMaster("after", acctest.Lifetime("1h"), inETL, `depends_on = [yarn_application.across]`)
	}
	var failover sync.WaitGroup
	t.Cleanup(failover.Wait)
	failover.Go(func() {
		started := func() (bool, error) {
			_, err := os.Stat(runs)
			return err == nil, nil
		}
		if retry.Every(50*time.Millisecond).Until(t.Context(), started) != nil {
			return
		}
		if err := errors.Join(cluster.TryControl("kill", 0), cluster.TryControl("activate", 1),
			os.WriteFile(released, nil, 0o600)); err != nil {
			t.Error(err)
		}
	})
	oldStandby := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Refresh", "3; url="+cluster.URLs[1]+r.RequestURI)
		_, _ = io.WriteString(w, "This is standby RM.")
	}))
	defer oldStandby.Close()

	const user = `user = "ada"`
	fromSite := acctest.ProviderBlock(fmt.Sprintf("hadoop_conf_dir = %q", cluster.ConfDir), user)
	onlyEdits := acctest.Planned(acctest.JobAction("before", plancheck.ResourceActionUpdate),
		acctest.JobAction("across", plancheck.ResourceActionNoop), acctest.JobAction("after", plancheck.ResourceActionNoop))
	h.Run(
		resource.TestStep{ // the plan that follows, with the first endpoint dead, must be empty
			Config: fromSite + work(50, "1h"),
			Check:  acctest.HasAttributes("yarn_application.across", "end_reason", "SUCCEEDED"),
		},
		resource.TestStep{
			PreConfig: func() {
				cluster.Control(t, "start", 0)
				first := acctest.Attach(t, client.Config{Endpoints: cluster.URLs[:1], Retries: -1})
				rmtest.Eventually(t, "the first server redirects", func() bool {
					_, err := first.Client.Metrics(t.Context())
					return api.CodeOf(err) == api.CodeUnavailable && strings.Contains(err.Error(), "is a standby for")
				})
			},
			Config: fromSite + work(60, "2h"), ConfigPlanChecks: onlyEdits,
		},
		resource.TestStep{
			PreConfig:        func() { h.ExpectLifetime("before", 2*time.Hour) },
			Config:           acctest.ProviderBlock(endpointsOf(oldStandby.URL, cluster.URLs[1]), user) + work(70, "3h"),
			ConfigPlanChecks: onlyEdits,
		},
	)

	h.ExpectLifetime("before", 3*time.Hour)
	if text, _ := os.ReadFile(runs); string(text) != "ran\n" {
		t.Errorf("the job left %q, want one run", text)
	}
	for name, underOldID := range map[string]bool{"before": true, "across": true, "after": false} {
		if app := h.OnlyApp(name); app.User != "ada" || strings.Contains(app.ID, fmt.Sprint(before.ID)) != underOldID {
			t.Errorf("%s is %s of %s, and the cluster's first id was %d", name, app.ID, app.User, before.ID)
		}
	}
}

// sharedHadoop returns the one 3.4.2 that lasts as long as the test binary.
func sharedHadoop(t *testing.T) *acctest.HadoopCluster {
	t.Helper()
	c, err := launchSharedHadoop()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { c.LogIfFailed(t) })
	return c
}

var launchSharedHadoop = sync.OnceValues(func() (*acctest.HadoopCluster, error) {
	return acctest.LaunchHadoop(acctest.HadoopOptions{
		NodeMemoryMB: 16384,
		YarnSite:     map[string]string{"yarn.cluster.max-application-priority": "100"},
	})
})

func TestHadoopLauncherServesTheProviderTests(t *testing.T) {
	t.Parallel()
	if nodes := sharedHadoop(t).RunYarn(t, "node", "-list"); !strings.Contains(nodes, "Total Nodes:1") {
		t.Errorf("Hadoop's own command does not list the one node:\n%s", nodes)
	}
	if _, err := acctest.LaunchHadoop(acctest.HadoopOptions{Version: "2.7.0"}); err == nil ||
		!strings.Contains(err.Error(), "3.3.6, 3.4.2, 3.5.0") {
		t.Errorf("got %v, want an error that lists the releases", err)
	}
}
