//go:build all

package provider_test

import (
	"os"
	"os/exec"
	"regexp"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/acctest"
)

// The demo fetches pyspark, so it needs the machine's network. Its job listens only on loopback.
func TestDemoSparkExtendsAJobAndPrintsItsWaits(t *testing.T) {
	t.Parallel()
	cmd := exec.CommandContext(t.Context(), "make", "demo-spark")
	cmd.Dir, cmd.Env = acctest.RepoPath(), append(os.Environ(), "TERRAFORM="+acctest.TerraformPath())
	out, err := cmd.CombinedOutput()
	want := regexp.MustCompile(`(?s)abroad: 48330 cents.*0 to add, 1 to change, 0 to destroy.*AM wait: \d+ ms.*Executor wait: \d+ ms`)
	if err != nil || !want.Match(out) {
		t.Errorf("%v; want success with %s in:\n%s", err, want, out)
	}
}
