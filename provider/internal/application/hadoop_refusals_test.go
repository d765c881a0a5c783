//go:build all

package application_test

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/acctest"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

func TestHadoopSubmissionSitsOutRefusalsBetweenItsSteps(t *testing.T) {
	t.Parallel()
	h := onJobsHadoop(t)
	var toRefuse atomic.Int32
	var lifetimeRefused atomic.Bool
	h.Intercept(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if strings.HasSuffix(r.URL.Path, "/timeout") && !lifetimeRefused.Swap(true) {
			toRefuse.Store(3)
		}
		if toRefuse.Add(-1) >= 0 {
			refuseAsAGateway(w, http.StatusForbidden)
			return
		}
		if isSubmission(r) && !lifetimeRefused.Load() {
			toRefuse.Store(7)
		}
		server.ServeHTTP(w, r)
	})
	h.NewWorkspace(acctest.IdleMaster("steady", acctest.Lifetime("73m"))).RunQuietly("apply -auto-approve")
	h.AwaitAppState("steady", api.AppAccepted)
	h.ExpectLifetime("steady", 73*time.Minute)
}
