package queue_test

import (
	"net/http"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/acctest"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

const (
	keyMappings      = api.ConfPrefix + "queue-mappings"
	keyLegacyMode    = api.ConfPrefix + "legacy-queue-mode.enabled"
	preemptionPrefix = "yarn.resourcemanager.monitor.capacity.preemption."
)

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
