package queue

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/tfutil"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

// This file is the attribute renamed_from of an entry of yarn_queue_tree.

const renamedFromAttribute = "renamed_from"

func renamedFromSchema() schema.Attribute {
	return schema.StringAttribute{
		MarkdownDescription: "The full path that the queue had. The apply creates this queue, moves the applications of that one " +
			"into it, and removes that one. The children of a renamed parent follow by name. " +
			"Afterwards, neither keeping the attribute nor deleting it is a change.",
		Optional:      true,
		Computed:      true, // so that deleting it is no diff
		PlanModifiers: []planmodifier.String{keepFinishedRename{}},
	}
}

// keepFinishedRename plans a renamed_from that is not configured.
// It keeps the state's value as long as no queue has that path.
type keepFinishedRename struct{}

func (keepFinishedRename) Description(context.Context) string {
	return "Deleting the attribute after the rename is no change."
}

func (m keepFinishedRename) MarkdownDescription(ctx context.Context) string {
	return m.Description(ctx)
}

func (keepFinishedRename) PlanModifyString(ctx context.Context, req planmodifier.StringRequest, resp *planmodifier.StringResponse) {
	if !req.ConfigValue.IsNull() {
		return
	}
	resp.PlanValue = types.StringNull()
	if req.StateValue.IsNull() {
		return
	}
	var configured, stored types.Map
	resp.Diagnostics.Append(req.Config.GetAttribute(ctx, treeQueuesPath, &configured)...)
	resp.Diagnostics.Append(req.State.GetAttribute(ctx, treeQueuesPath, &stored)...)
	if old := req.StateValue.ValueString(); configured.Elements()[old] == nil && stored.Elements()[old] == nil {
		resp.PlanValue = req.StateValue
	}
}

// renames holds the new path of each renamed queue, by its old one.
type renames map[string]string

// readRenames returns the renames that the entries of a tree ask for, and their errors. It returns those
// with an error too, since the entries of a state also have a queue that someone made under an old path.
func readRenames(treeParent string, entries tfutil.Attributes) (renames, diag.Diagnostics) {
	var diags diag.Diagnostics
	found := renames{}
	for _, queue := range slices.Sorted(maps.Keys(entries)) {
		value := tfutil.AttributesOf(entries[queue])[renamedFromAttribute]
		if value == nil || !tfutil.IsSet(value) {
			continue
		}
		old := tfutil.StringOf(value)
		err := tfutil.ValidateQueuePath(old)
		switch {
		case err != nil:
		case old == queue:
			err = fmt.Errorf("%s is the queue's own path; give the path that it had before", old)
		case !queueconf.IsBelow(old, treeParent):
			err = fmt.Errorf("%s is not below %s, and a tree renames only its own queues; give the full path of one of them",
				old, treeParent)
		case queueconf.IsBelow(queue, old) || queueconf.IsBelow(old, queue):
			err = fmt.Errorf("%s cannot become %s, since one is below the other and only a leaf holds applications; "+
				"rename it to a third path first, in an apply of its own", old, queue)
		case entries[old] != nil:
			err = fmt.Errorf("%s is still in queues; take it out, or if its path is to be used again, "+
				"apply the rename first and then delete %s", old, renamedFromAttribute)
		case found[old] != "":
			err = fmt.Errorf("%s is also renamed to %s, and its applications can go to only one queue; keep one of the two",
				old, found[old])
		}
		if err != nil {
			diags.Append(tfutil.InvalidValue(treeQueuesPath.AtMapKey(queue).AtName(renamedFromAttribute), err))
		}
		found[old] = queue
	}
	return found, diags
}

// setAsideFinishedRenames takes the renames that the prior state has out of those to be made. A queue
// that has the old path after that is another queue, whose applications must stay in it.
func (c *change) setAsideFinishedRenames() {
	c.after.finishedRenames = renames{}
	for old, queue := range c.after.renames {
		if c.before.renames[old] == queue {
			c.after.finishedRenames[old] = queue
			delete(c.after.renames, old)
		}
	}
}

// newPath returns what a rename of the queue, or else of its nearest renamed ancestor, makes of its path. Without one it is "".
func (r renames) newPath(queue string) string {
	for old := queue; old != queueconf.Global; old = queueconf.Parent(old) {
		if renamed, ok := r[old]; ok {
			return renamed + queue[len(old):]
		}
	}
	return ""
}

// successors returns the leaf that takes over the applications of each leaf that the change renames.
// A queue that Hadoop creates on demand has none, since no application can be moved to one that is not there yet.
func (c change) successors(stored storedConf) map[string]string {
	successors := map[string]string{}
	for _, leaf := range stored.tree.Leaves() {
		renamed := c.after.renames.newPath(leaf)
		isLeaf := c.after.sections[renamed].declared && !c.hasChildren(renamed, stored)
		if isLeaf && c.removes(leaf) && !stored.props.CreatesChildren(leaf) {
			successors[leaf] = renamed
		}
	}
	return successors
}

// renameWarnings names each renamed_from that may be misspelled: its queue is new, the path
// that it gives is not on the server, and the same change removes another.
func (c change) renameWarnings(stored storedConf) (diags diag.Diagnostics) {
	removed := slices.DeleteFunc(c.request(stored).Remove, func(queue string) bool { return c.after.renames[queue] != "" })
	for _, old := range slices.Sorted(maps.Keys(c.after.renames)) {
		if queue := c.after.renames[old]; len(removed) > 0 && !stored.tree.Has(old) && !stored.tree.Has(queue) {
			diags.AddAttributeWarning(treeQueuesPath.AtMapKey(queue).AtName(renamedFromAttribute), "There is no queue to rename",
				fmt.Sprintf("The server has no queue %s, so %s starts empty. The change removes:\n%s\n\n"+
					"If one of these is meant, give its path.", old, queue, bulleted(removed)))
		}
	}
	return diags
}
