package hadoop

import (
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

func TestAPlainCommandThatHasStartedStaysRunning(t *testing.T) {
	var b Backend
	for _, step := range []struct {
		when       string
		reported   api.AppState
		containers int
		want       api.AppState
	}{
		{"the master has registered", api.AppRunning, 1, api.AppAccepted},
		{"an instance runs", api.AppRunning, 2, api.AppRunning},
		{"it has ended, and the progress does not say so yet", api.AppRunning, 1, api.AppRunning},
		{"the master is lost", api.AppAccepted, 0, api.AppAccepted},
		{"the next master has registered", api.AppRunning, 1, api.AppAccepted},
	} {
		app := appReport{App: api.App{ID: "application_1_0001", State: step.reported, RunningContainers: step.containers}, plain: true}
		b.completeStart(&app)
		if app.State != step.want {
			t.Errorf("when %s, the state is %s, want %s", step.when, app.State, step.want)
		}
	}
}
