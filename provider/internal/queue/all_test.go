//go:build all

package queue_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/acctest"
	"github.com/yarnform/terraform-provider-yarn/provider/internal/tfutil"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

func TestClusterIsImportedByIdentity(t *testing.T) {
	h := acctest.New(t, rmtest.Options{NoNode: true})
	block := func(address, identity string) string {
		return fmt.Sprintf("import {\nto = %s\nidentity = { %s }\n}\n", address, identity)
	}
	w := expectGeneratedConfigToPlanClean(h, block("yarn_queue.etl", `path = "root.team.Etl"`)+
		block("yarn_queue_tree.all", `parent = "root"`)+
		block("yarn_scheduler_settings.this", `id = "cluster"`)+block("yarn_heartbeat_policy.this", `id = "cluster"`),
		func(w *acctest.Workspace) { w.Run(generateConfig) })

	w.Configure(block("yarn_queue.lost", `path = "root.lost"`) + acctest.QueueBlock("lost"))
	w.Fail("plan", `nothing to import as "root.lost"`)
}

func TestQueueIdentityFollowsReplacementAndIsAddedToAnOlderState(t *testing.T) {
	h := acctest.New(t, rmtest.Options{NoNode: true})
	const others = `resource "yarn_heartbeat_policy" "this" {}` + "\n"
	w := h.NewWorkspace(others + acctest.QueueBlock("gone") + `resource "yarn_queue" "q" { name = "a" }`)
	w.Run("apply -auto-approve")
	identities := regexp.MustCompile(`,\s*"identity":\s*\{\s*"\w+":\s*"([^"]*)"\s*\}`)
	expectIdentities := func(want string) {
		t.Helper()
		got := tfutil.MapEach(identities.FindAllStringSubmatch(w.Read("terraform.tfstate"), -1), func(match []string) string {
			return match[1]
		})
		if strings.Join(got, " ") != want {
			t.Errorf("the identities are %q, want %s", got, want)
		}
	}
	expectIdentities("cluster root.gone root.a")

	w.Write("terraform.tfstate", identities.ReplaceAllString(w.Read("terraform.tfstate"), ""))
	h.RemoveQueue("root.gone")
	w.Configure(others + `resource "yarn_queue" "q" { name = "b" }`)
	w.RunQuietly("apply -auto-approve", "1 added, 0 changed, 1 destroyed")
	expectIdentities("cluster root.b")
}

func TestQueryListsQueuesAndGeneratesTheirConfiguration(t *testing.T) {
	h := acctest.New(t, rmtest.Options{NoNode: true})
	configureByHand(h)
	w := h.NewWorkspace("")
	list := func(label, arguments, filter string) string {
		return fmt.Sprintf("list \"yarn_queue\" %q {\nprovider = yarn\n%s\nconfig {\n%s\n}\n}\n", label, arguments, filter)
	}
	w.Write("main.tfquery.hcl", list("every", "", "")+list("first", "limit = 2", "")+list("below", "", `parent = "root.team"`)+
		list("children", "", "parent = \"root.team\"\nrecursive = false")+list("none", "", `parent = "root.default"`))
	found := map[string]string{}
	for _, match := range regexp.MustCompile(`list\.yarn_queue\.(\w+)\s+path=(\S+)`).FindAllStringSubmatch(w.Run("query"), -1) {
		found[match[1]] += match[2] + " "
	}
	const children = "root.team.Etl root.team.plain "
	if want := map[string]string{
		"every": "root.default root.team " + children + "root.team.plain.deep ", "first": "root.default root.team ",
		"below": children + "root.team.plain.deep ", "children": children,
	}; fmt.Sprint(found) != fmt.Sprint(want) {
		t.Errorf("the query found %v, want %v", found, want)
	}

	w.Write("main.tfquery.hcl", list("lost", "", `parent = "root.lost"`))
	w.Fail("query", "no queue root.lost")

	w.Write("main.tfquery.hcl", list("every", "", ""))
	w.Run("query -generate-config-out=generated.tf")
	w.Run("plan", "5 to import, 0 to add, 0 to change, 0 to destroy")
}

func TestTwentySiblingsLoseNoWriteTwentyTimesOver(t *testing.T) { churnSiblings(t, 20) }
