package queue

import (
	"context"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// scheduleWarnings names the schedules whose queue the change removes or makes a parent.
// What cannot be read gives no warning.
func (c confImpact) scheduleWarnings(ctx context.Context, conn *Connection) (diags diag.Diagnostics) {
	lost := slices.DeleteFunc(c.before.leaves(), c.after.isLeaf)
	if info, err := conn.ServerInfo(ctx); len(lost) == 0 || err != nil || !info.Has(api.FeatureSchedules) {
		return nil
	}
	schedules, _ := conn.Schedules(ctx)
	var lines []string
	for _, s := range schedules {
		target := mappingRule{queue: s.Application.Queue}
		if target.queue == "" && c.after.keys[globalScope][keyMappings] == "" {
			target.queue = "default"
		}
		if i := slices.IndexFunc(lost, target.matches); i >= 0 && !slices.ContainsFunc(c.after.leaves(), target.matches) {
			lines = append(lines, fmt.Sprintf("%q, which submits to %s", s.Name, lost[i]))
		}
	}
	if len(lines) > 0 {
		diags.AddWarning("A schedule would lose its queue", "The change removes the queue of these schedules, or gives it children:\n"+bulleted(lines)+
			"\n\nEvery run will be refused from then on. Unless this apply also changes or destroys them, give each yarn_schedule another queue.")
	}
	return diags
}

func (s storedConf) isLeaf(queue string) bool { return s.has(queue) && len(s.children[queue]) == 0 }

func (s storedConf) leaves() []string {
	return slices.DeleteFunc(s.below(api.RootQueue), func(queue string) bool { return !s.isLeaf(queue) })
}
