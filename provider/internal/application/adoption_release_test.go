package application_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/acctest"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

// Servers store the job tag, and a provider that hashed otherwise would run again what an
// earlier release submitted. The wanted tags are those that release 0.1.0 gave these
// configurations. Never change one: a new attribute must leave them as they are.
func TestJobTagsAreThoseOfTheFirstRelease(t *testing.T) {
	h := acctest.New(t, rmtest.Options{NoNode: true})
	const resources = `master {
		local_resources = {
			"job.jar" = { url = "file:///jobs/job.jar" }
			tools     = { url = "file:///jobs/tools.zip", type = "ARCHIVE", visibility = "PUBLIC", size = 7, timestamp = 1767225600000 }
		}
	}`
	const launch = `
		type         = "Etl"
		environment  = { B = "<é>", A = "", C = null }
		files        = { "conf/a" = "text\n" }
		memory_mb    = 100
		vcores       = 2
		max_attempts = 3
		tags         = ["b", "A", "a"]
		node_label   = "gpu"
		locality     = { nodes = ["n2", "n1"], racks = ["/r1"] }
		triggers     = { day = "monday" }
		secret_environment_wo_version = 4
	`
	const inPlace = `
		queue         = "root.default"
		priority      = 1
		lifetime      = "1h"
		queue_timeout = "1h"
		run_timeout   = "1h"
		grace_period  = "1s"
		rerun         = "if_forgotten"
	`
	const empty = "environment = {}\nfiles = {}\ntags = []\ntriggers = {}\nlocality = {}\nnode_label = \"\""
	jobs := map[string]struct{ body, want string }{
		"bare":        {"", "e0d97ce66cf31e32cd32032a"},
		"empty":       {empty, "e0d97ce66cf31e32cd32032a"},
		"in_place":    {inPlace, "e0d97ce66cf31e32cd32032a"},
		"version_0":   {"secret_environment_wo_version = 0", "7b7e6383e244d15a7a3a0808"},
		"launch":      {launch + "instances = 5", "88cdce303f0cbbf7506614f9"},
		"master":      {"master {}", "2752c562b558bab16a74f063"},
		"with_master": {launch + resources, "fb03bc7283b5f1f444f0bc30"},
	}
	var config string
	for label, job := range jobs {
		config += fmt.Sprintf("resource \"yarn_application\" %[1]q {\n"+
			"name = \"report\"\ncommand = \"echo a && echo b\"\nadoption_key = %[1]q\n%[2]s\n}\n", label, job.body)
	}
	h.EditQueue("root", api.Entries{"accessible-node-labels": "*"})
	h.NewWorkspace(config).Apply()

	for label, job := range jobs {
		apps, err := h.Client.Apps(t.Context(), api.AppFilter{Tags: []string{"terraform-key:" + label}})
		if err != nil || len(apps) != 1 {
			t.Fatalf("%d applications have the key %s: %v", len(apps), label, err)
		}
		if want := "terraform-job:" + job.want; !slices.Contains(strings.Split(apps[0].Tags, ","), want) {
			t.Errorf("%s has the tags %s, want %s", label, apps[0].Tags, want)
		}
	}
}
