package queue_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/acctest"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

const preemptionPrefix = "yarn.resourcemanager.monitor.capacity.preemption."

// expectEveryAttribute fails unless keys has one for each attribute, so that a new one cannot go untested.
func expectEveryAttribute(t *testing.T, table queueconf.Attributes, keys map[string]string) {
	t.Helper()
	set := map[*queueconf.Attribute]bool{}
	for key := range keys {
		a, _ := table.Find(key)
		set[a] = true
	}
	for _, a := range table {
		if !set[a] {
			t.Errorf("the test does not set %s", a.Name)
		}
	}
}

// hideFeatures makes the server say that it adds nothing to Hadoop's API.
func hideFeatures(h *acctest.Harness) {
	h.Intercept(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if !strings.HasSuffix(r.URL.Path, "/info") {
			server.ServeHTTP(w, r)
			return
		}
		h.EditReply(w, r, server, func(reply map[string]any) { delete(reply["clusterInfo"].(map[string]any), "features") })
	})
}
