package schedule_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/acctest"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

func TestLineEndsOfScriptsChangeNoSchedule(t *testing.T) {
	h := acctest.New(t, rmtest.Options{NoNode: true})
	config := func(scriptEnd, dataEnd string) string {
		return acctest.ScheduleBlock("report", `cron = "@yearly"`, fmt.Sprintf("command = %q", "sh run"+scriptEnd),
			fmt.Sprintf("files = { run = %q, data = %q }", "true"+scriptEnd, "a,b"+dataEnd))
	}
	w := h.NewWorkspace(config("\r\n", "\r\n"))
	w.Apply()
	s, err := h.Client.Schedule(t.Context(), "report")
	h.Must(err)
	if l := s.Application.Launch; l.Commands.Command != "sh run\n" || l.Files["run"] != "true\n" || l.Files["data"] != "a,b\r\n" {
		t.Errorf("each run is %q with the files %q", l.Commands.Command, l.Files)
	}
	w.Configure(config("\n", "\r\n"))
	w.ExpectEmptyPlan()

	// The next run is to get the data as it is.
	w.Configure(config("\n", "\n"))
	w.Run("plan", "0 to add, 1 to change, 0 to destroy")

	// Release 0.1.0 stored the command as it came, and it has to be sent again.
	h.Intercept(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if !strings.HasSuffix(r.URL.Path, "/schedules/report") {
			server.ServeHTTP(w, r)
			return
		}
		h.EditReply(w, r, server, func(reply map[string]any) {
			for _, key := range []string{"schedule", "application", "am-container-spec", "commands"} {
				reply = reply[key].(map[string]any)
			}
			reply["command"] = "sh run\r\n"
		})
	})
	old := h.NewWorkspace(config("\r\n", "\r\n"))
	old.Write("terraform.tfstate", w.Read("terraform.tfstate"))
	old.Run("plan", "0 to add, 1 to change, 0 to destroy")
}
