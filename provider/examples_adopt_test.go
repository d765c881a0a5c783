//go:build all

package provider_test

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/acctest"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

// The cluster is set up with curl, which `make test` may not need.
func TestAdoptExampleImportsALiveClusterAndChangesNothing(t *testing.T) {
	h := acctest.New(t, rmtest.Options{})
	w := h.ExampleWorkspace("adopt")
	setup := exec.CommandContext(t.Context(), "sh", "by-hand.sh")
	setup.Dir = w.Dir
	setup.Env = append(os.Environ(), "YARN_ENDPOINTS="+h.URL, "YARN_TOKEN_FILE="+h.TokenFile)
	setup.Stderr = t.Output()
	id, err := setup.Output()
	h.Must(err)
	h.AwaitAppState("ingest", api.AppRunning)
	version := h.Conf().Version

	w.Configure(strings.Replace(w.Read("main.tf"), "application_1700000000000_0001", strings.TrimSpace(string(id)), 1))
	w.RunQuietly("apply -auto-approve", "3 imported, 0 added, 0 changed, 0 destroyed")
	w.RunQuietly("plan", "No changes")
	if app := h.OnlyApp("ingest"); app.State != api.AppRunning || h.Conf().Version != version {
		t.Errorf("the application is %s and the version went from %d to %d, want both untouched", app.State, version, h.Conf().Version)
	}
	w.Run("destroy -auto-approve")
	h.ExpectEnd("ingest", api.EndKilled)
	h.ExpectNewServersConf()
}
