//go:build all

package application_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/knownvalue"
	"github.com/hashicorp/terraform-plugin-testing/statecheck"
	"github.com/hashicorp/terraform-plugin-testing/tfjsonpath"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/acctest"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

func TestApplicationAndItsTimeoutAreImportedByIdentity(t *testing.T) {
	h := acctest.New(t, rmtest.Options{})
	id := h.SubmitOutside("theirs", acctest.LongSleep)
	h.SetLifetimeOutside("theirs", time.Hour)
	imports := fmt.Sprintf(`
import {
  to       = yarn_application.theirs
  identity = { id = %[1]q }
}
import {
  to       = yarn_application_timeout.theirs
  identity = { application_id = %[1]q }
}
`, id)
	config := func(lines ...string) string {
		return imports + acctest.Job("theirs", acctest.LongSleep) + acctest.TimeoutBlock("theirs", id, "lifetime", "2h") +
			acctest.Job("ours", acctest.LongSleep, lines...)
	}
	identities := []statecheck.StateCheck{
		statecheck.ExpectIdentity("yarn_application.theirs", map[string]knownvalue.Check{"id": knownvalue.StringExact(id)}),
		statecheck.ExpectIdentity("yarn_application_timeout.theirs", map[string]knownvalue.Check{
			"application_id": knownvalue.StringExact(id),
		}),
		statecheck.ExpectIdentityValueMatchesState("yarn_application.ours", tfjsonpath.New("id")),
	}
	h.Run(
		resource.TestStep{Config: config(), ConfigStateChecks: identities},
		resource.TestStep{Config: config(`triggers = { again = "1" }`), ConfigStateChecks: identities},
	)
	h.ExpectLifetime("theirs", 2*time.Hour)
	h.ExpectRuns("ours", 2)
}

func TestQueryFiltersApplicationsAndGeneratesTheirConfiguration(t *testing.T) {
	h := acctest.New(t, rmtest.Options{MasterTimeout: 10 * time.Minute})
	ids := submitVariety(h)
	unnamed, ended, inherits, full := ids[0], ids[1], ids[2], ids[3]
	queries := map[string]struct {
		body string
		want []string
	}{
		"all":    {"", ids},
		"newest": {"limit = 2", []string{inherits, full}},
		"live":   {`config { states = ["ACCEPTED", "RUNNING"] }`, []string{unnamed, inherits, full}},
		"name":   {`config { name = "ended" }`, []string{ended}},
		"queue":  {`config { queue = "root.team" }`, []string{inherits}},
		"types":  {`config { types = ["etl"] }`, []string{full}},
		"tags":   {`config { tags = ["NIGHTLY", "other"] }`, []string{full}},
		"user":   {`config { user = "nobody-at-all" }`, nil},
		"old":    {`config { older_than = "1h" }`, nil},
		"new":    {`config { newer_than = "1h" }`, ids},
	}
	block := func(label, body string) string {
		return fmt.Sprintf("list \"yarn_application\" %q {\nprovider = yarn\n%s\n}\n", label, body)
	}
	var config string
	for label, q := range queries {
		config += block(label, q.body)
	}
	w := h.NewWorkspace("")
	w.Write("main.tfquery.hcl", config)
	found := map[string][]string{}
	for line := range strings.Lines(w.Run("query -json")) {
		var message struct {
			Found struct {
				Address  string
				Identity struct{ ID string }
			} `json:"list_resource_found"`
		}
		h.Must(json.Unmarshal([]byte(line), &message))
		found[message.Found.Address] = append(found[message.Found.Address], message.Found.Identity.ID)
	}
	for label, q := range queries {
		if got := slices.Sorted(slices.Values(found["list.yarn_application."+label])); !slices.Equal(got, q.want) {
			t.Errorf("%s finds %v, want %v", q.body, got, q.want)
		}
	}

	w.Write("main.tfquery.hcl", block("all", ""))
	w.Run("query -generate-config-out=generated.tf")
	w.ExpectOnlyImports(len(ids))
}
