//go:build all

package application_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/acctest"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

const hadoopAdmin = "boss"

// Each release runs as a cluster that teams share does: with ACLs, node labels, a mapping and a timeline server.
// That server is down throughout, which no plain command may notice.
func TestHadoopReleasesWithACLsLabelsAndNoTimelineServer(t *testing.T) {
	t.Parallel()
	for _, version := range []string{"3.3.6", "3.4.2", "3.5.0"} {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			c, gpuNode := startSharedHadoop(t, version)
			t.Run("labels", func(t *testing.T) { placeByLabel(acctest.OnHadoop(t, c), gpuNode) })
			if version != "3.4.2" {
				return // the rest is slow, and alike on every release
			}
			t.Run("mapped_label", func(t *testing.T) { refuseALabelThatAMappingChose(onHadoopAs(t, c, "mapped")) })
			t.Run("master_gives_up", func(t *testing.T) { showWhyTheMasterGaveUp(acctest.OnHadoop(t, c)) })
			t.Run("starved", func(t *testing.T) { starveTheContainers(acctest.OnHadoop(t, c)) })
			t.Run("hidden", func(t *testing.T) { readHiddenApplications(t, c) })
		})
	}
}

// startSharedHadoop also returns the one of its two nodes that has the label gpu.
func startSharedHadoop(t *testing.T, version string) (c *acctest.HadoopCluster, gpuNode string) {
	timeline := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	t.Cleanup(timeline.Close)
	keys := map[string]string{
		api.ConfPrefix + "queue-mappings": "u:mapped:training",
	}
	for key, value := range map[string]string{
		"queues": "default,training,tight,private", "acl_administer_queue": hadoopAdmin, "accessible-node-labels.gpu.capacity": "100",

		"default.capacity": "50", "default.accessible-node-labels.gpu.capacity": "50",
		"training.capacity": "25", "training.accessible-node-labels.gpu.capacity": "50", "training.default-node-label-expression": "gpu",
		"tight.capacity": "12.5", "tight.maximum-capacity": "12.5", // 1024 MB
		"private.capacity": "12.5", "private.maximum-capacity": "12.5",
	} {
		keys[api.ConfPrefix+"root."+key] = value
	}
	c = acctest.StartHadoop(t, acctest.HadoopOptions{Version: version, Nodes: 2, Scheduler: keys, YarnSite: map[string]string{
		"yarn.acl.enable": "true", "yarn.admin.acl": hadoopAdmin, "yarn.node-labels.enabled": "true",

		"yarn.timeline-service.enabled":            "true",
		"yarn.timeline-service.webapp.address":     timeline.Listener.Addr().String(),
		"yarn.timeline-service.client.max-retries": "0",
	}})

	admin := onHadoopAs(t, c, hadoopAdmin)
	nodes, err := admin.Client.Nodes(t.Context())
	admin.Must(err)
	gpuNode = nodes[0].ID
	postToHadoop(admin, "/add-node-labels?", `{"nodeLabelInfo": [{"name": "gpu", "exclusivity": true}]}`)
	postToHadoop(admin, "/nodes/"+gpuNode+"/replace-labels?labels=gpu&", "")
	rmtest.Eventually(t, "the node has left the default partition", func() bool {
		root, err := admin.Client.Queues(t.Context())
		admin.Must(err)
		return root.Find("root.tight").Maximum.MemoryMB == 1024
	})
	return c, gpuNode
}

// onHadoopAs returns a harness for a user that the cluster's configuration names.
func onHadoopAs(t *testing.T, c *acctest.HadoopCluster, user string) *acctest.Harness {
	h := acctest.Attach(t, client.Config{Endpoints: []string{c.URL}, User: user})
	h.Endpoint, h.HadoopUser = c.URL, user
	return h
}

// postToHadoop sends what the client has no method for. The route ends in ? or &.
func postToHadoop(h *acctest.Harness, route, body string) {
	h.T.Helper()
	req, err := http.NewRequestWithContext(h.T.Context(), http.MethodPost, h.URL+api.BasePath+route+"user.name="+h.HadoopUser,
		strings.NewReader(body))
	h.Must(err)
	req.Header.Set("Content-Type", "application/json")
	resp, err := http.DefaultClient.Do(req)
	h.Must(err)
	defer resp.Body.Close()
	if resp.StatusCode >= http.StatusMultipleChoices {
		h.T.Fatalf("POST %s: %s", route, resp.Status)
	}
}

// runCLI runs a command of rmserver as the harness's user.
func runCLI(h *acctest.Harness, args ...string) rmtest.Result {
	return rmtest.Run(h.T, append(args, "--server", h.URL, "--user", h.HadoopUser)...)
}
