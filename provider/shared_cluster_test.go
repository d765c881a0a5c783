package provider_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/acctest"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

func workspaceOfUser(h *acctest.Harness, user string, groups ...string) *acctest.Workspace {
	secret, _, err := h.Client.CreateToken(h.T.Context(), api.Token{User: user, Groups: groups})
	h.Must(err)
	w := h.NewWorkspace("")
	w.Write("provider.tf", acctest.RequiredProviders+fmt.Sprintf("provider \"yarn\" {\n  endpoints = [%q]\n  token = %q\n}\n",
		h.URL, secret))
	return w
}

func TestUsersOfOneClusterKeepToTheirOwn(t *testing.T) {
	h := acctest.New(t, rmtest.Options{})
	admin, ana, ben := h.NewWorkspace(""), workspaceOfUser(h, "ana", "etl"), workspaceOfUser(h, "ben")
	admin.Configure(acctest.TreeBlock("all", `
		"root.default" = { capacity = "40%", submit_acl = { users = ["*"] } }
		"root.etl"     = { capacity = "60%", submit_acl = { groups = ["etl"] } }`, `parent_settings = { submit_acl = {} }`))
	admin.Apply()

	report := acctest.JobWithKey("report", acctest.LongSleep)
	ana.Configure(report + acctest.Job("load", acctest.LongSleep, `queue = "root.etl"`))
	ana.Apply()
	ben.Configure(report + acctest.Job("load", acctest.LongSleep, `queue = "root.etl"`))
	h.ExpectText(ben.Fail("apply -auto-approve"), "user ben may not submit to queue root.etl")
	h.ExpectRuns("load", 1)
	h.ExpectRuns("report", 2) // the same key does not give ben the application of ana

	// Hers is not the newest with the key, and she still finds it.
	h.Must(os.Remove(filepath.Join(ana.Dir, "terraform.tfstate")))
	ana.Configure(report)
	h.ExpectText(ana.Apply(), "nothing was submitted now")
	h.ExpectRuns("report", 2)

	ben.Configure(fmt.Sprintf("resource \"yarn_application_timeout\" \"hers\" {\n  application_id = %q\n  lifetime = \"1h\"\n}\n",
		h.OnlyApp("load").ID))
	h.ExpectText(ben.Fail("apply -auto-approve"), "belongs to user ana")
}
