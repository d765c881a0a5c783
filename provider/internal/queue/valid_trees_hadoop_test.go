//go:build all

package queue_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/acctest"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

func TestHadoopsOwnTreesAreImportedAndChanged(t *testing.T) {
	t.Parallel()
	key := acctest.QueueKey
	h := acctest.OnHadoop(t, acctest.StartHadoop(t, acctest.HadoopOptions{
		NoNodes:  true,
		YarnSite: map[string]string{"yarn.resource-types": "yarn.io/gpu"},
		Scheduler: map[string]string{
			queueconf.KeyResourceCalculator: "org.apache.hadoop.yarn.util.resource.DominantResourceCalculator",
			queueconf.KeyMappings:           "u:alice:teams.etl",

			key("root", "queues"):                     "default,teams",
			key("root.default", "capacity"):           "80",
			key("root.teams", "capacity"):             "20",
			key("root.teams", "queues"):               "etl,bi",
			key("root.teams.etl", "capacity"):         "60",
			key("root.teams.etl", "maximum-capacity"): "40",
			key("root.teams.bi", "capacity"):          "40",
		},
	}))
	binary := rmtest.Build(t)
	// importWith adopts the cluster, and returns a workspace whose root.default has more attributes.
	importWith := func(attributes string) *acctest.Workspace {
		hcl := acctest.RunQueueImport(t, binary, h.Endpoint, "--user", h.HadoopUser)
		w := h.NewWorkspace(hcl)
		w.Run("apply -auto-approve", "2 imported, 0 added, 0 changed, 0 destroyed")
		w.Configure(regexp.MustCompile(`"root.default" += \{`).ReplaceAllString(hcl, "$0\n"+attributes+"\n"))
		return w
	}
	importWith(`max_lifetime = "61m"`).RunQuietly("apply -auto-approve", "1 changed")

	h.EditConf(api.ConfUpdate{Global: api.Entries{
		key("root.teams.etl", "maximum-capacity"): "",
		key("root.default", "capacity"):           "[memory=2049,vcores=2,yarn.io/gpu=0]",
		key("root.default", "maximum-capacity"):   "[memory=6145]",
		key("root.teams", "capacity"):             "[memory=4097,vcores=4,yarn.io/gpu=2]",
		key("root.teams.etl", "capacity"):         "[memory=3001,vcores=3,yarn.io/gpu=2]",
		key("root.teams.bi", "capacity"):          "[memory=1001,vcores=1]",
	}})
	importWith(`max_parallel_apps = 7`).RunQuietly("apply -auto-approve", "1 changed")

	ignored := []string{`priority = 3`, `default_application_priority = 5`, `node_labels = ["ssd"]`}
	w := importWith(strings.Join(ignored, "\n"))
	w.Run("plan", "Hadoop has no labels until yarn.node-labels.enabled", "Hadoop lowers it to 0", "it needs a parent whose ordering-policy")

	h.EditConf(api.ConfUpdate{Global: api.Entries{
		queueconf.KeyMappingFormat: "json", queueconf.KeyJSONMappings: `{"rules":[{"type":"user","matches":"*","policy":"defaultQueue"}]}`,
	}})
	w.Fail("plan", "Hadoop follows only its JSON rules", "first set the format to legacy")
}
