//go:build all

package queue_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/acctest"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

// The file is the one that the import command and the function make of a three-level one.
func TestHadoopStartsFromARenderedFileAndThenTakesNoQueueChanges(t *testing.T) {
	t.Parallel()
	h := acctest.OnHadoop(t, acctest.StartHadoop(t,
		acctest.HadoopOptions{FileStore: true, SchedulerXML: renderImported(t, threeLevels)}))
	w := h.NewWorkspace(acctest.TreeBlock("all", shares("default", "100%")))
	w.Fail("plan", "takes no queue changes over REST", "yarn.scheduler.configuration.store.class", "refreshQueues",
		"capacity_scheduler_xml")

	w.Configure(acctest.IdleMaster("job", `queue = "daily"`) + `
		data "yarn_queue" "daily" { path = yarn_application.job.effective_queue }
		output "daily" { value = "${data.yarn_queue.daily.default_lifetime} of ${floor(data.yarn_queue.daily.guaranteed_percent)}%" }`)
	w.RunQuietly("apply -auto-approve", `daily = "1h30m of 18%"`)
	w.Run("destroy -auto-approve")
}

func TestImportingAndRenderingAgainGivesTheSameSettings(t *testing.T) {
	t.Parallel()
	rendered := renderImported(t, threeLevels)
	original, again := xmlKeys(t, readFile(t, threeLevels)), xmlKeys(t, rendered)
	for _, name := range acctest.UnionOfKeys(original, again) {
		was, is := original[name], again[name]
		saysNothing := was == "-1" || name == acctest.QueueKey("root", "capacity")
		if !sameItems(was, is) && (!saysNothing || is != "") {
			t.Errorf("%s was %q, and is rendered as %q", name, was, is)
		}
	}
}

func sameItems(a, b string) bool {
	return slices.Equal(slices.Sorted(strings.SplitSeq(a, ",")), slices.Sorted(strings.SplitSeq(b, ",")))
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// renderImported gives the attributes that the import command prints to the function.
func renderImported(t *testing.T, file string) string {
	t.Helper()
	w := acctest.OfflineWorkspace(t, `locals { imported = jsondecode(file("imported.json")).resource }`+"\n"+
		xmlOutput("xml", "local.imported.yarn_queue_tree.all, local.imported.yarn_scheduler_settings.cluster"))
	w.Write("imported.json", acctest.RunQueueImport(t, rmtest.Build(t), file, "--json"))
	w.Run("apply -auto-approve")
	return w.Run("output -raw xml")
}
