//go:build all

package application_test

import (
	"errors"
	"fmt"
	"regexp"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/acctest"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

// readHiddenApplications fills a queue with applications of which the reader may view only the second and the last.
func readHiddenApplications(t *testing.T, c *acctest.HadoopCluster) {
	owner, h := acctest.OnHadoop(t, c), acctest.OnHadoop(t, c)
	holder := owner.SubmitOutside("holder", acctest.LongSleep, acctest.MasterIn("private"), acctest.WithMemory(512))
	h.SubmitOutside("mine", acctest.LongSleep, acctest.MasterIn("private"), acctest.WithMemory(512))
	rmtest.Eventually(t, "the queue is full", func() bool { return owner.OnlyApp("holder").LaunchTime > 0 && h.OnlyApp("mine").LaunchTime > 0 })
	hidden := submitModifiableBy(owner, h.HadoopUser)
	newest := h.SubmitOutside("newest", acctest.LongSleep, acctest.MasterIn("private"))
	h.AwaitQueueApps("root.private", 4)

	isHidden := func(kind string) resource.TestCheckFunc {
		return resource.TestMatchResourceAttr("data."+kind+".hidden", "problem", regexp.MustCompile("hidden from this user"))
	}
	h.Run(resource.TestStep{
		Config: acctest.ApplicationsBlock("newest", `queue = "root.private"`, `limit = 2`) + dataBlock("yarn_application", "hidden", hidden) +
			dataBlock("yarn_application_wait_time", "hidden", hidden) + dataBlock("yarn_application_diagnosis", "newest", newest) +
			dataBlock("yarn_application_diagnosis", "hidden", hidden) + logsBlock("hidden", holder),
		Check: resource.ComposeAggregateTestCheckFunc(
			acctest.HasAttributes("data.yarn_applications.newest", "applications.0.id", newest, "applications.1.id", hidden,
				"applications.1.submit_time", ""),
			acctest.HasAttributes("data.yarn_application.hidden", "state", "ACCEPTED", "submit_time", "", "elapsed_ms", "",
				"allocated_memory_mb", "", "allocated_vcores", "", "running_containers", ""),
			acctest.HasAttributes("data.yarn_application_wait_time.hidden", "am_wait_ms", ""),
			isHidden("yarn_application_wait_time"), isHidden("yarn_application_diagnosis"), isHidden("yarn_application_logs"),
			acctest.HasAttributes("data.yarn_application_diagnosis.newest", "position", "2"),
			resource.TestMatchResourceAttr("data.yarn_application_diagnosis.newest", "message", regexp.MustCompile("blockers leave out"))),
	})
	h.ExampleWorkspace("wait-guard").Fail("plan -var queue=root.private", "hidden from this user", "acl_administer_queue")
	wait, err := onHadoopAs(t, c, hadoopAdmin).Client.QueueWait(t.Context(), "root.private")
	if err != nil || wait.Count != 4 || wait.Oldest.ApplicationID != hidden || wait.Oldest.WaitMs <= 0 {
		t.Errorf("an administrator reads %+v, %v; want all four waits", wait, err)
	}

	list := runCLI(h, "why").Stdout
	if !regexp.MustCompile(`^.*AGE\n` + hidden + ` .*root.private +-\n` + newest + ` .*\n$`).MatchString(list) {
		t.Errorf("want the hidden application without an age, and then the newest, in:\n%s", list)
	}
	h.ExpectText(runCLI(h, "why", hidden).Stderr, "the requests of "+hidden+" are hidden")
	h.ExpectText(runCLI(h, "application", "-status", hidden).Stdout, "Start-Time : N/A")
	h.ExpectText(runCLI(h, "application", "-status", hidden, "--json").Stdout, `"startedTime": null`, `"allocatedMB": null`)

	setHiddenDeadline(h, owner, hidden)
}

// submitModifiableBy submits a master that another user may change and not view.
func submitModifiableBy(owner *acctest.Harness, user string) string {
	issued, err := owner.Client.NewApplication(owner.T.Context())
	owner.Must(err)
	postToHadoop(owner, "/apps?", fmt.Sprintf(`{
		"application-id": %q, "application-name": "hidden", "queue": "private", "priority": 0, "resource": {"memory": 256, "vCores": 1},
		"am-container-spec": {"commands": {"command": %q}, "application-acls": {"entry": [{"key": "MODIFY_APP", "value": %q}]}}
	}`, issued.ID, acctest.LongSleep, user))
	owner.AwaitQueueApps("root.private", 3)
	return issued.ID
}

func setHiddenDeadline(h, owner *acctest.Harness, id string) {
	tomorrow := time.Now().Add(24 * time.Hour).UTC().Truncate(time.Second)
	expiresAt := func(at time.Time) string {
		return acctest.TimeoutBlock("cap", id, "expires_at", at.Format(time.RFC3339))
	}
	refused := acctest.Phrases("times are hidden", "expires_at")
	h.Run(
		resource.TestStep{Config: acctest.TimeoutBlock("cap", id, "lifetime", "12h"), ExpectError: refused},
		resource.TestStep{Config: acctest.TimeoutBlock("cap", id, "expires_in", "12h"), ExpectError: refused},
		resource.TestStep{Config: expiresAt(tomorrow.AddDate(-1, 0, 0)), ExpectError: acctest.Phrases("has passed; give a later one")},
		resource.TestStep{Config: expiresAt(tomorrow)},
		acctest.ImportStep("yarn_application_timeout.cap", id, "expires_at"),
		resource.TestStep{Config: acctest.TimeoutBlock("cap", id, "lifetime", "12h"), ExpectError: refused},
	)
	h.ExpectDiagnostic("plan warning", "times are hidden", "The apply fails otherwise")
	if app := owner.OnlyApp("hidden"); app.State.Ended() || !deadlineOf(app).Equal(tomorrow) {
		h.T.Errorf("the application is %s with the deadline %v, want it live until %v", app.State, deadlineOf(app), tomorrow)
	}
}

func TestHadoopThatListsOnlyAUsersOwnApplicationsGivesNoQueueWait(t *testing.T) {
	t.Parallel()
	c := acctest.StartHadoop(t, acctest.HadoopOptions{
		NoNodes: true, Scheduler: map[string]string{api.ConfPrefix + "root.acl_administer_queue": hadoopAdmin},
		YarnSite: map[string]string{"yarn.acl.enable": "true", "yarn.admin.acl": hadoopAdmin, "yarn.webapp.filter-entity-list-by-user": "true"},
	})
	owner := acctest.OnHadoop(t, c)
	owner.SubmitOutside("theirs", acctest.LongSleep)
	for _, user := range []string{owner.HadoopUser, hadoopAdmin} {
		wait, err := onHadoopAs(t, c, user).Client.QueueWait(t.Context(), "root")
		if err != nil || wait.Count != 1 || wait.Oldest == nil {
			t.Errorf("%s reads %+v, %v; want one wait", user, wait, err)
		}
	}
	if wait, err := onHadoopAs(t, c, "stranger").Client.QueueWait(t.Context(), "root"); !errors.Is(err, api.ErrHidden) {
		t.Errorf("a stranger reads %+v, %v; want a refusal", wait, err)
	}
}
