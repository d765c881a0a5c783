package application

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/tfutil"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

// warnOfRefusedSubmission warns of an application that its queue would refuse, or that would get fewer attempts than it asks for.
func (c *Connection) warnOfRefusedSubmission(ctx context.Context, plan *resourceModel, diags *diag.Diagnostics) {
	if !plan.Queue.IsUnknown() && !diags.HasError() {
		diags.Append(RefusalWarnings(path.Empty(), "The application would be refused", c.Admission.Submit(ctx, plan.submission()))...)
	}
	if asked := plan.MaxAttempts.ValueInt64(); asked > 1 && c.Known() && !diags.HasError() {
		most, _ := c.MaxAttempts(ctx) // what needs the server will report a failure
		if most > 0 && asked > int64(most) {
			diags.AddAttributeWarning(path.Root("max_attempts"), "Hadoop will lower max_attempts", fmt.Sprintf(
				"The application asks for %d attempts, and gets the %d that the cluster allows. Ask for fewer, or raise "+
					"yarn.resourcemanager.am.global.max-attempts, which defaults to yarn.resourcemanager.am.max-attempts.", asked, most))
		}
	}
}

// warnOfRefusedMove warns of a live application that the queue to which it is moved would refuse.
func (c *Connection) warnOfRefusedMove(ctx context.Context, plan, prior *resourceModel, private privateState, diags *diag.Diagnostics) {
	if tfutil.IsSet(plan.Queue) && tfutil.IsSet(prior.EffectiveQueue) && asksForChange(plan.Queue, prior.Queue) {
		s := plan.submission()
		s.Queue = private.Queue.asActual(s.Queue)
		err := c.Admission.Move(ctx, prior.EffectiveQueue.ValueString(), s)
		diags.Append(RefusalWarnings(path.Empty(), "The move would be refused", err)...)
	}
}

// RefusalWarnings warns of a refusal that a plan foresees, if there is one. under is the object that has the application's attributes.
func RefusalWarnings(under path.Path, summary string, refusal error) (diags diag.Diagnostics) {
	if refusal == nil {
		return nil
	}
	detail := tfutil.Sentence(tfutil.WithoutField(refusal).Error()) + "\n\nThe apply fails unless that changes first."
	if api.CodeOf(refusal) == api.CodeUnknownQueue {
		detail += " If this configuration creates the queue, refer to its path attribute, so that Terraform keeps the order."
	}
	at := under
	if located, ok := SubmissionError(summary, refusal).(diag.DiagnosticWithPath); ok {
		at = under.AtName(located.Path().String())
	}
	diags.AddAttributeWarning(at, summary, detail)
	return diags
}

// leafAtPlan finds a leaf by its path, or by its name if no other leaf has that. It reads the
// queues once, however many applications are planned. If that fails it finds none: what needs
// the server will report the failure.
func (c *Connection) leafAtPlan(ctx context.Context, name string) *api.Queue {
	c.leavesOnce.Do(func() {
		root, _ := c.Queues(ctx)
		c.leaves = queueconf.IndexReport(&root).Filter(func(q *api.Queue) bool { return len(q.Children.Queue) == 0 })
	})
	return c.leaves.Lookup(name)
}
