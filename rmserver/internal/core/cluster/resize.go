package cluster

import (
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
)

// ResizeNode changes what a node offers, until its agent registers again. What runs there
// goes on even if it no longer fits, unless mustFit makes that a refusal.
func ResizeNode(name string, size api.Size, mustFit bool) Command[None] {
	return func(c *Cluster, _ int64) (None, error) {
		n := c.nodes[name]
		if n == nil {
			return None{}, NoSuchNode(name)
		}
		if used := n.sched.Used(); mustFit && (used.MemoryMB > size.MemoryMB || used.VCores > size.VCores) {
			return None{}, api.Errorf(api.CodeUnsupported, "overCommitTimeout",
				"the containers on node %s hold %v, and rmserver kills none to make them fit; give -1 to let them end by themselves", name, used)
		}
		n.Size = record.Size(size)
		c.offer(n)
		c.saveNode(n)
		return None{}, nil
	}
}
