package httpapi_test

import (
	"net/http"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

func TestEachResourceKeepsItsOwnManagedSettings(t *testing.T) {
	s := start(t, rmtest.Options{NoNode: true})
	app := "/apps/" + s.submit(forever)
	manage := func(by string, settings ...string) reply {
		return s.put(app+"/managed", map[string]any{"managed": api.Managed{By: by, Settings: settings}})
	}
	s.get(app).has("app.managedBy", nil)

	manage("yarn_application", "queue", "RUN_TIME", "queue").is(http.StatusOK).has("managed.settings", []string{"RUN_TIME", "queue"})
	manage("yarn_application_timeout", "LIFETIME").is(http.StatusOK)
	s.Restart()
	s.get(app).has("app.managedBy",
		map[string][]string{"yarn_application": {"RUN_TIME", "queue"}, "yarn_application_timeout": {"LIFETIME"}})

	manage("yarn_application_timeout").is(http.StatusOK).has("managed.settings", []string{})
	manage("ansible", "queue").refused(http.StatusBadRequest, api.CodeInvalid, "managed.by", "yarn_application")
	manage("yarn_application", "name").refused(http.StatusBadRequest, api.CodeInvalid, "managed.settings", "priority")
	s.get(app).has("app.managedBy", map[string][]string{"yarn_application": {"RUN_TIME", "queue"}})
}
