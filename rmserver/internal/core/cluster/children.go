package cluster

import (
	"fmt"
	"slices"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/refusal"
)

// An application that submits applications is the parent of those, its children. They end when
// its outcome is decided. They also end if the container that submitted them is to run again,
// because the next run would otherwise start the same step beside them.

// orphan is a child that [Cluster.endOrphans] has yet to end.
type orphan struct {
	app         *app
	diagnostics string
}

// Submitter returns the spec of the application that a container belongs to, if that container
// holds resources and may submit. Otherwise it returns nil.
func (c *Cluster) Submitter(id api.ContainerID) *record.Spec {
	if ctr := c.container(id); ctr != nil && ctr.maySubmit() {
		return ctr.app.spec
	}
	return nil
}

// maySubmit holds for an AM and for a plain command's instances, but not for the workers that an AM asks for.
func (ctr *container) maySubmit() bool {
	return ctr.app.spec.SubmitsAs != nil && (ctr.Master || ctr.Instance > 0)
}

// checkParent refuses the child of a container that is ending.
func (c *Cluster) checkParent(spec *record.Spec) error {
	if spec.Parent == "" {
		return nil
	}
	id := spec.ParentContainer()
	if ctr := c.container(id); ctr == nil || ctr.Stop != "" || ctr.app.Outcome != nil {
		return refusal.Errorf(api.CodeConflict, refusal.None,
			"%v is ending, and what it submits would end with it; submit from a job that still runs", id.Attempt.App)
	}
	return nil
}

// tagsOf returns the tags of a spec's application, among which a child has its parent's id.
func tagsOf(spec *record.Spec) []string {
	if spec.Parent == "" {
		return spec.Tags
	}
	tags := append(slices.Clone(spec.Tags), api.ChildTag(spec.ParentContainer().Attempt.App))
	slices.Sort(tags)
	return tags
}

// addChild and removeChild do nothing for an application without a parent.
func (c *Cluster) addChild(a *app) {
	if a.spec.Parent != "" {
		c.children.add(a.spec.ParentContainer().Attempt.App, a)
	}
}

func (c *Cluster) removeChild(a *app) {
	if a.spec.Parent != "" {
		c.children.remove(a.spec.ParentContainer().Attempt.App, a)
	}
}

// orphanAll is for an application whose outcome is decided, or whose AM has failed.
func (c *Cluster) orphanAll(parent *app, outcome *record.Outcome) {
	for _, child := range c.children[parent.ID] {
		what := fmt.Sprintf("its parent, %v,", parent.ID)
		if parent.Outcome == nil {
			what = "an attempt of " + what
		}
		text := fmt.Sprintf("The application was killed because %s ended with the reason %s.", what, outcome.Reason)
		c.orphans = append(c.orphans, orphan{child, text})
	}
}

// orphanChildrenOf is for an instance that is to run again.
func (c *Cluster) orphanChildrenOf(ctr *container) {
	for _, child := range c.children[ctr.app.ID] {
		if child.spec.ParentContainer() == ctr.ID {
			text := fmt.Sprintf("The application was killed because the command of its parent, %v, runs again.", ctr.app.ID)
			c.orphans = append(c.orphans, orphan{child, text})
		}
	}
}

// endOrphans is a step of its own, because a parent can end in the middle of a loop over containers.
// It comes before the next flush, so no child is stored as outliving its parent.
func (c *Cluster) endOrphans(now int64) {
	for len(c.orphans) > 0 { // ending one may add its own children
		next := c.orphans[0]
		c.orphans = c.orphans[1:]
		if next.app.Outcome == nil {
			c.end(now, next.app, killed(api.EndKilled, next.diagnostics))
		}
	}
}
