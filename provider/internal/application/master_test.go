package application_test

import (
	"archive/zip"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/plancheck"
	"github.com/hashicorp/terraform-plugin-testing/terraform"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/acctest"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

func TestMasterGetsItsLocalResourcesAndRunsAnewForOthers(t *testing.T) {
	h := acctest.New(t, rmtest.Options{})
	first, second := h.NewMarker(), h.NewMarker()
	config := func(m acctest.Marker) string {
		return acctest.Job("own", "sh tools/run.sh; "+acctest.LongSleep, zippedScript(h, m.Add()))
	}
	ran := func(m acctest.Marker) resource.TestCheckFunc {
		return acctest.AfterApply(func(*terraform.State) {
			rmtest.Eventually(t, "the unpacked script has run", func() bool { return m.Count() == 1 })
		})
	}
	h.Run(
		resource.TestStep{
			Config:      acctest.Job("own", "true", "master {\n"+localResource("a", "job.jar", "")+"\n}"),
			ExpectError: acctest.Phrases(`the address of "a" is not a URL`),
		},
		resource.TestStep{Config: config(first), Check: ran(first)},
		resource.TestStep{ResourceName: "yarn_application.own", ImportState: true, ImportStateVerify: true},
		resource.TestStep{
			Config:           config(second),
			ConfigPlanChecks: acctest.Planned(acctest.JobAction("own", plancheck.ResourceActionReplace)),
			Check:            ran(second),
		},
	)
}

func localResource(name, url, more string) string {
	return fmt.Sprintf("local_resources = { %q = {\nurl = %q\n%s\n} }", name, url, more)
}

// zippedScript returns a master block that has the node unpack an archive as tools, with the script as tools/run.sh.
func zippedScript(h *acctest.Harness, script string) string {
	file, err := os.Create(filepath.Join(h.T.TempDir(), "tools.zip"))
	h.Must(err)
	archive := zip.NewWriter(file)
	entry, err := archive.Create("run.sh")
	h.Must(err)
	_, err = fmt.Fprintln(entry, script)
	h.Must(err)
	h.Must(archive.Close())
	h.Must(file.Close())
	info, err := os.Stat(file.Name())
	h.Must(err)
	details := fmt.Sprintf("type = \"ARCHIVE\"\nsize = %d\ntimestamp = %d", info.Size(), info.ModTime().UnixMilli())
	return "master {\n" + localResource("tools", "file://"+file.Name(), details) + "\n}"
}
