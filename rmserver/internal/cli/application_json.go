package cli

import "github.com/yarnform/terraform-provider-yarn/rmserver/api"

// hiddenApp is an application with null for each figure that Hadoop's ACLs hide.
type hiddenApp struct {
	api.App
	StartedTime       *int64 `json:"startedTime"`
	LaunchTime        *int64 `json:"launchTime"`
	FinishedTime      *int64 `json:"finishedTime"`
	ElapsedMs         *int64 `json:"elapsedTime"`
	AllocatedMB       *int64 `json:"allocatedMB"`
	AllocatedVCores   *int64 `json:"allocatedVCores"`
	RunningContainers *int   `json:"runningContainers"`
}

// appJSON returns what --json prints for an application.
func appJSON(app api.App) any {
	if app.Hidden {
		return hiddenApp{App: app}
	}
	return app
}

func appsJSON(apps []api.App) []any {
	out := make([]any, len(apps))
	for i, app := range apps {
		out[i] = appJSON(app)
	}
	return out
}
