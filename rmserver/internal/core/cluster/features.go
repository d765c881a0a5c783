package cluster

import (
	"cmp"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/scheduler"
)

// maxProblem bounds what a node can put into every diagnosis.
const maxProblem = 1024

// lacks returns the features that the node does not have.
func (n *node) lacks() (lacks scheduler.Features) {
	if n.isolationProblem() != "" {
		lacks |= scheduler.Isolation
	}
	if n.Address == "" {
		lacks |= scheduler.Address
	}
	if n.JavaHome == "" {
		lacks |= scheduler.Java
	} else if n.JavaProblem != "" {
		lacks |= scheduler.JavaForUsers
	}
	return lacks
}

// needs returns the features that an application needs of a node, besides isolation.
func needs(spec *record.Spec) (needs scheduler.Features) {
	if spec.Launch.Hadoop {
		needs |= scheduler.Address
	}
	if spec.NeedsJava {
		needs |= scheduler.Java
	}
	if spec.NeedsJava && !spec.Admin {
		needs |= scheduler.JavaForUsers
	}
	return needs
}

// isolationProblem says why the node takes only administrators' applications, and is empty if it takes all.
func (n *node) isolationProblem() string {
	if api.Isolation(n.Isolation) != api.IsolationNone {
		return ""
	}
	return clip(cmp.Or(n.IsolationProblem, "its agent is of a release that does not isolate"), maxProblem)
}

// addressProblem says why the node has no address, if it has none.
func (n *node) addressProblem() string {
	const unexplained = "its agent is of a release without Hadoop's RPC, or the server runs without --hadoop-rpc"
	return clip(cmp.Or(n.AddressProblem, unexplained), maxProblem)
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
