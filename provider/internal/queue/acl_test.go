package queue_test

import (
	"strings"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/acctest"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

func TestACLsKeepTheirSpacesAndAnOpenAncestorIsWarnedOf(t *testing.T) {
	h := acctest.New(t, rmtest.Options{NoNode: true})
	const queues = `
		"root.default" = { capacity = "50%", submit_acl = { users = ["*"] } }
		"root.etl"     = { capacity = "50%", properties = { acl_submit_applications = "bruno,ana" },
		                   admin_acl = { groups = ["domain users"] } }`
	const closed = `parent_settings = { submit_acl = {}, properties = { acl_administer_queue = " " } }`
	w := h.NewWorkspace(acctest.TreeBlock("all", queues))
	out := w.Run("plan", "cancels another", "submit_acl of root.etl", "submit_acl of root, which is not set")
	if strings.Count(out, "Warning:") != 1 {
		t.Errorf("want one warning in:\n%s", out)
	}

	w.Configure(acctest.TreeBlock("all", queues, closed))
	w.RunQuietly("apply -auto-approve")
	h.ExpectQueues(map[string]string{
		"queues": "default,etl", "acl_submit_applications": " ", "acl_administer_queue": " ",
		"default.capacity": "50", "default.acl_submit_applications": "*",
		"etl.capacity": "50", "etl.acl_submit_applications": "ana,bruno", "etl.acl_administer_queue": " domain users",
	})
	h.EditQueue("root.etl", api.Entries{"acl_submit_applications": "bruno,ana "})
	w.RunQuietly("plan", "No changes")

	version := h.Conf().Version
	typed := strings.Replace(queues, `properties = { acl_submit_applications = "bruno,ana" }`,
		`submit_acl = { users = ["ana", "bruno"] }`, 1)
	w.Configure(acctest.TreeBlock("all", typed, closed))
	w.RunQuietly("apply -auto-approve", "1 changed")
	if h.Conf().Version != version {
		t.Error("moving an ACL from properties to its attribute wrote to the server")
	}

	h.EditQueue("root", api.Entries{"acl_submit_applications": "*"})
	w.RunQuietly("apply -auto-approve", "1 changed")
	if got := h.Conf().Map()[acctest.QueueKey("root", "acl_submit_applications")]; got != " " {
		t.Errorf("root's ACL is %q after its repair, want nobody", got)
	}
}
