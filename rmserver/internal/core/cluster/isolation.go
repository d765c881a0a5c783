package cluster

import (
	"cmp"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
)

// maxIsolationProblem bounds what a node can put into every diagnosis.
const maxIsolationProblem = 1024

// adminOnly reports whether the node takes only administrators' applications.
func (n *node) adminOnly() bool { return api.Isolation(n.Isolation) == api.IsolationNone }

// isolationProblem says why the node is adminOnly, and is empty if it is not.
func (n *node) isolationProblem() string {
	if !n.adminOnly() {
		return ""
	}
	return clip(cmp.Or(n.IsolationProblem, "its agent is of a release that does not isolate"), maxIsolationProblem)
}

// resolveAdmin decides whether an administrator submitted a spec, if the migration of its store could not.
func (c *Cluster) resolveAdmin(spec *record.Spec) *record.Spec {
	if !spec.WithoutUserToken {
		return spec
	}
	resolved := *spec
	resolved.Admin, resolved.WithoutUserToken = c.opts.SimpleAuth || spec.User == c.opts.ServerUser, false
	return &resolved
}
