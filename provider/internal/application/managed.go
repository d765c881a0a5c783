package application

import (
	"context"
	"time"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/tfutil"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// managed names the settings that the next apply would put back if someone changed them.
func (m *resourceModel) managed() api.Managed {
	managed := api.Managed{By: "yarn_application"}
	for _, a := range inPlaceAttributes {
		if a.managedAs != "" && tfutil.IsSet(m.get(a.name)) {
			managed.Settings = append(managed.Settings, a.managedAs)
		}
	}
	return managed
}

// managedByTimeout names what a yarn_application_timeout manages, which is nothing once it is destroyed.
func managedByTimeout(exists bool) api.Managed {
	managed := api.Managed{By: "yarn_application_timeout"}
	if exists {
		managed.Settings = []string{string(lifetimeTimeout.kind)}
	}
	return managed
}

// reportManaged tells rmserver what the next apply would put back, so that its web UI
// can warn whoever changes that. A failure is ignored and the wait is short, since only that warning depends on it.
func (c *Connection) reportManaged(ctx context.Context, id string, m api.Managed) {
	if !c.Known() {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	if supported, _ := c.Supports(ctx, api.FeatureManaged); supported {
		_ = c.SetManaged(ctx, id, m) // the transport logs a failure
	}
}
