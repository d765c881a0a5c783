//go:build all

package admission_test

import (
	"strings"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/acctest"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

func TestHadoopPlanWarnsOfWhatTheApplyRefuses(t *testing.T) {
	t.Parallel()
	scheduler := map[string]string{}
	for key, value := range map[string]string{
		"queues": "default,etl,secret,old,users", "acl_submit_applications": " ", "acl_administer_queue": "admin ops",
		"default.capacity": "20", "default.acl_submit_applications": " ", "default.acl_administer_queue": " ",
		"etl.capacity": "20", "etl.acl_submit_applications": "ana",
		"secret.capacity": "20", "secret.acl_submit_applications": "bruno",
		"old.capacity": "20", "old.acl_submit_applications": "ana", "old.state": "STOPPED",
		"users.capacity": "20", "users.acl_submit_applications": "ana", "users.auto-queue-creation-v2.enabled": "true",
	} {
		scheduler[acctest.QueueKey(api.RootQueue, key)] = value
	}
	c := acctest.StartHadoop(t, acctest.HadoopOptions{
		Scheduler: scheduler, YarnSite: map[string]string{"yarn.acl.enable": "true", "yarn.admin.acl": "admin"},
		CoreSite: map[string]string{"hadoop.user.group.static.mapping.overrides": "ana=;admin=;olga=ops"},
	})
	workspaceOf := func(user, config string) *acctest.Workspace {
		h := acctest.OnHadoop(t, c)
		h.HadoopUser = user
		return h.NewWorkspace(config)
	}

	// ana may not read the configuration.
	w := workspaceOf("ana", jobIn("moved", "etl"))
	w.RunQuietly("apply -auto-approve")
	w.Configure(jobIn("moved", "root.default") + jobIn("fine", "etl") + jobIn("created", "root.users.ana") +
		jobIn("typo", "root.elt") + jobIn("parent", "root.users") + jobIn("stopped", "old") + jobIn("barred", "secret"))
	want := map[string]string{
		"moved":   "may not submit to queue root.default",
		"typo":    "the nearest is root.etl",
		"parent":  "root.users is a parent",
		"stopped": "root.old is stopped",
		"barred":  "may not submit to queue root.secret",
	}
	expectWarnings(w, want)
	if out := w.Fail("apply -auto-approve"); strings.Count(out, "Error: ") != len(want) {
		t.Errorf("want the %d errors that the plan warned of in:\n%s", len(want), out)
	}
	w.Run("destroy -auto-approve")

	// Only Hadoop knows that olga's group administers root.
	w = workspaceOf("olga", jobIn("job", "secret"))
	w.RunQuietly("apply -auto-approve")
	w.Run("destroy -auto-approve")

	w = workspaceOf("admin", jobIn("typo", "root.elt")+acctest.IdleMaster("job", "queue = yarn_queue.new.path")+acctest.QueueBlock("new"))
	expectWarnings(w, map[string]string{"typo": "the nearest is root.etl"})

	acctest.Attach(t, client.Config{Endpoints: []string{c.URL}, User: "admin"}).EditConf(api.ConfUpdate{Global: api.Entries{
		queueconf.KeyMappings: "u:admin:etl", api.ConfPrefix + "queue-mappings-override.enable": "true",
	}})
	w.Configure(jobIn("mapped", "root.elt"))
	w.RunQuietly("apply -auto-approve")
	w.Run("destroy -auto-approve")
}
