package provider_test

import (
	"strings"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/acctest"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

func TestCheckNamesRefusesWhatTerraformWouldDrop(t *testing.T) {
	t.Parallel()
	w := acctest.OfflineWorkspace(t, `
		resource "terraform_data" "later" {}
		resource "yarn_queue_tree" "all" {
			queues = provider::yarn::check_names("yarn_queue_tree.queues", {
				"root.a" = { capacity = terraform_data.later.id, max_lifetimes = "1h", submit_acls = { users = ["ada"] } }
				"root.b" = { capacity = "50%", submit_acl = { user = ["ada"] }, properties = { any = "name" } }
			})
			mappings = provider::yarn::check_names("yarn_queue_tree.mappings", [{ user = "ada", queue = "a" }, { grup = "b" }])
		}
		locals {
			run  = provider::yarn::check_names("yarn_schedule.application", { command = "true", locality = { rack = [] } })
			jars = provider::yarn::check_names("yarn_application.master.local_resources", { jar = { uri = "" } })
			none = provider::yarn::check_names("yarn_queue_tree.queue", {})
		}`)
	if !w.HasFunctions() {
		return
	}
	out := w.Fail("validate")
	for _, want := range []string{
		`queues["root.a"] has no attribute max_lifetimes; the nearest is max_lifetime`,
		`queues["root.a"] has no attribute submit_acls; the nearest is submit_acl`,
		`queues["root.b"].submit_acl has no attribute user; the nearest is users`,
		`mappings[1] has no attribute grup; the nearest is group`,
		`application.locality has no attribute rack; the nearest is racks`,
		`local_resources["jar"] has no attribute uri; the nearest is url`,
		`"yarn_queue_tree.queue" is no attribute of a resource`,
	} {
		if !acctest.Phrases(want).MatchString(out) {
			t.Errorf("want %q in:\n%s", want, out)
		}
	}
	if strings.Contains(out, "attribute any") {
		t.Errorf("a key of a map is refused:\n%s", out)
	}
}

func TestCheckNamesChangesNoValue(t *testing.T) {
	h := acctest.New(t, rmtest.Options{NoNode: true})
	const queues = `{
		"root.default" = { capacity = "40%", max_lifetime = null, properties = {} }
		"root.etl"     = { capacity = "60%", submit_acl = { users = [terraform_data.later.id, "ada"], groups = toset(["eng"]) } }
	}`
	config := func(queues string) string {
		return `resource "terraform_data" "later" {}` + "\nresource \"yarn_queue_tree\" \"all\" {\nqueues = " + queues + "\n}"
	}
	w := h.NewWorkspace(config(`provider::yarn::check_names("yarn_queue_tree.queues", ` + queues + ")"))
	if !w.HasFunctions() {
		return
	}
	w.Run("apply -auto-approve", `"60%"`, `"root.etl"`, "Apply complete") // the plan shows what is known
	w.Configure(config(queues))
	w.ExpectEmptyPlan()
}

func TestPostconditionCatchesAMisspelledNameOnEveryCLI(t *testing.T) {
	w := acctest.New(t, rmtest.Options{NoNode: true}).ExampleWorkspace("misspelled-names")
	w.Run("plan")
	w.Configure(strings.Replace(w.Read("main.tf"), "max_lifetime", "max_lifetimes", 1))
	w.Fail("plan", "A name in local.queues is misspelled")
}
