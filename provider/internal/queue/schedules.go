package queue

import (
	"context"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

// scheduleWarnings names the schedules whose queue the change removes or makes a parent.
// What cannot be read gives no warning.
func (c impact) scheduleWarnings(ctx context.Context, conn *Connection) (diags diag.Diagnostics) {
	before, after := c.before.Tree(), c.after.Tree()
	lost := slices.DeleteFunc(before.Leaves(), after.IsLeaf)
	if len(lost) == 0 {
		return nil
	}
	if caps, err := conn.Capabilities(ctx); err != nil || !caps.Has(api.FeatureSchedules) {
		return nil
	}
	leaves := after.Leaves()
	schedules, _ := conn.Schedules(ctx)
	var lines []string
	for _, s := range schedules {
		target := s.Application.Queue
		if target == "" && c.after[queueconf.KeyMappings] == "" {
			target = "default"
		}
		if named := queuesNamed(target, lost); len(named) > 0 && len(queuesNamed(target, leaves)) == 0 {
			lines = append(lines, fmt.Sprintf("%q, which submits to %s", s.Name, named[0]))
		}
	}
	if len(lines) > 0 {
		diags.AddWarning("A schedule would lose its queue",
			"The change removes or renames the queue of these schedules, or gives it children:\n"+bulleted(lines)+
				"\n\nIf this plan also gives them another queue or destroys them, there is nothing to do. "+
				"Otherwise give each yarn_schedule another queue, or every later run is refused.")
	}
	return diags
}
