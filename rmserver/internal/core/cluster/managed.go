package cluster

import (
	"maps"
	"slices"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
)

// SetManaged replaces the settings that one kind of Terraform resource manages. No rule depends on them.
func SetManaged(id api.AppID, m api.Managed) Command[record.App] {
	settings := slices.Compact(slices.Sorted(slices.Values(m.Settings)))
	return update(id, func(c *Cluster, _ int64, a *app) error {
		if slices.Equal(a.Managed[m.By], settings) {
			return nil
		}
		next := map[string][]string{} // clones of the record share the old one
		maps.Copy(next, a.Managed)
		next[m.By] = settings
		if len(settings) == 0 {
			delete(next, m.By)
		}
		a.Managed = next
		c.saveApp(a)
		return nil
	})
}
