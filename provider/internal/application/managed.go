package application

import (
	"context"
	"time"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/tfutil"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// managed names the settings in which [Model.observeDrift] would find a change,
// except grace_period, for which [api.Managed] has no name.
func (m *Model) managed() api.Managed {
	out := api.Managed{By: "yarn_application"}
	add := func(name string, configured bool) {
		if configured {
			out.Settings = append(out.Settings, name)
		}
	}
	add("queue", tfutil.IsSet(m.Queue))
	add("priority", tfutil.IsSet(m.Priority))
	add(string(api.Lifetime), tfutil.IsSet(m.Lifetime))
	for _, c := range m.clocks() {
		add(string(c.kind), tfutil.IsSet(*c.limit))
	}
	return out
}

// managedByTimeout is the note of a yarn_application_timeout, which it withdraws when it is destroyed.
func managedByTimeout(exists bool) api.Managed {
	out := api.Managed{By: "yarn_application_timeout"}
	if exists {
		out.Settings = []string{string(api.Lifetime)}
	}
	return out
}

// reportManaged tells rmserver what the next apply would put back, so that its web UI
// can warn whoever changes that. No apply fails or waits long for the sake of a warning.
func (c *Connection) reportManaged(ctx context.Context, id string, m api.Managed) {
	if !c.Known() {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	if info, err := c.ServerInfo(ctx); err == nil && info.Has(api.FeatureManaged) {
		_ = c.SetManaged(ctx, id, m) // the transport logs a failure
	}
}
