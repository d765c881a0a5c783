package application

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/tfutil"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

const taintedRemedy = "Terraform marks the resource as tainted, so the next apply submits the job again. " +
	"To keep this application instead, run terraform untaint with the resource's address."

const keptRemedy = `Terraform has kept the application, because on_create_timeout is "keep". It marks the resource as tainted, ` +
	"so the next apply would destroy it and submit the job again. To go on waiting for this application instead, " +
	"run terraform untaint with the resource's address, and apply."

func (r *applicationResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	diags := &resp.Diagnostics
	var m resourceModel
	secrets := configuredSecrets(ctx, req.Config, diags)
	diags.Append(req.Plan.Get(ctx, &m)...)
	if diags.HasError() || !r.Conn.Ready(diags) {
		return
	}
	var private privateState
	orphan, adopted := r.findOrphan(ctx, &m, diags)
	if adopted {
		private = r.adopt(ctx, &m, orphan, diags)
	}
	if diags.HasError() {
		return // leaving no state, so that the next apply adopts the application again; a tainted one would be replaced
	}
	id := orphan.ID
	if !adopted {
		id = r.submit(ctx, &m, secrets, diags)
		if id == "" {
			return
		}
	}

	// From here on the application may exist, so its id goes into the state whatever happens.
	m.ID = types.StringValue(id)
	private.HasSecrets = len(secrets) > 0
	managed := m.managed()
	m.observe(api.App{})
	if !diags.HasError() {
		if adopted || len(managed.Settings) > 0 {
			r.Conn.reportManaged(ctx, id, managed)
		}
		r.awaitCreated(ctx, &m, &private, redactor{secrets: secrets, secretsUnknown: adopted && private.HasSecrets}, !adopted, diags)
	}
	diags.Append(resp.State.Set(ctx, &m)...)
	diags.Append(resourceIdentity.Set(ctx, resp.Identity, types.StringValue(id))...)
	diags.Append(tfutil.SavePrivate(ctx, resp.Private, private)...)
}

// submit returns the id of an application that exists or, with an error, may exist. It returns "" if there is none.
func (r *applicationResource) submit(
	ctx context.Context, m *resourceModel, secrets map[string]string, diags *diag.Diagnostics,
) string {
	issued, err := r.Conn.NewApplication(ctx)
	if err != nil {
		diags.Append(tfutil.APIError("Cannot submit the application", err))
		return ""
	}
	// An interrupt does not cut the submission off: it would be unknown whether the job runs.
	ctx = context.WithoutCancel(ctx)
	switch err := r.Conn.Submit(ctx, m.request(issued.ID, secrets)); {
	case err == nil:
	case api.CodeOf(err) == api.CodeIDExpired: // this was a retry, and the job of the first try has already run and been forgotten
	case !tfutil.IsRefusal(err):
		diags.AddError("The submission was not confirmed",
			fmt.Sprintf("%s\n\n%s may or may not have been submitted. %s", tfutil.Sentence(err.Error()), issued.ID, taintedRemedy))
	default:
		// The refused request may be the retry of a submission whose reply was lost, so look for the application.
		// Finding it is not enough: Hadoop also lists one that it rejected, or that the client had to kill.
		app, readErr := r.Conn.App(ctx, issued.ID)
		if readErr != nil || api.CodeOf(err) == api.CodeConflict || app.EndReason == api.EndRejected || app.EndReason == api.EndKilled {
			diags.Append(SubmissionError("The application was refused", err))
			return ""
		}
	}
	return issued.ID
}

// awaitCreated waits until an application meets wait_for, and records it in m.
// submittedNow is false for an application that was adopted.
func (r *applicationResource) awaitCreated(
	ctx context.Context, m *resourceModel, private *privateState, secrets redactor, submittedNow bool, diags *diag.Diagnostics,
) {
	id, g, limit := m.ID.ValueString(), goal(m.WaitFor.ValueString()), m.operationTimeout("create")
	waitCtx, cancel := tfutil.WithOptionalTimeout(ctx, limit)
	defer cancel()

	// Only the first report shows how the server adjusted the submission, since any
	// later change counts as drift. So an interrupt does not cancel this read.
	app, err := r.Conn.App(context.WithoutCancel(ctx), id)
	if err != nil {
		app, err = r.Conn.await(waitCtx, id, func(api.App) bool { return true })
	}
	if err == nil {
		if submittedNow {
			m.recordActuals(app, private, diags)
		}
		if !g.settledBy(app) {
			var later api.App
			later, err = r.Conn.awaitGoal(waitCtx, id, g)
			if later.ID != "" {
				app = later
			}
		}
	}
	m.observe(app)

	switch {
	case err == nil && g.metBy(app):
	case api.CodeOf(err) == api.CodeNotFound && g == goalAccepted:
		m.markForgotten() // it was accepted, and has already left the history
	case ctx.Err() != nil:
		private.Waiting = true
		diags.Append(interrupted(id, g))
	case errors.Is(err, context.DeadlineExceeded) || errors.Is(err, errFitsNoNode):
		// The explanation is gathered first, because a killed application has no diagnosis.
		summary, paragraphs := r.describeFailedWait(ctx, m, secrets, app, err, "create")
		private.Waiting = m.OnCreateTimeout.ValueString() == actionKeep
		if private.Waiting {
			paragraphs = append(paragraphs, keptRemedy)
		} else {
			paragraphs = append(paragraphs, r.killAfterTimeout(ctx, m), taintedRemedy)
		}
		diags.AddError(summary, strings.Join(paragraphs, "\n\n"))
	default:
		summary, paragraphs := r.describeFailedWait(ctx, m, secrets, app, err, "create")
		diags.AddError(summary, strings.Join(append(paragraphs, taintedRemedy), "\n\n"))
	}
}

// recordActuals records, and warns of, where a new application differs from what was submitted.
func (m *resourceModel) recordActuals(app api.App, private *privateState, diags *diag.Diagnostics) {
	if tfutil.IsSet(m.Queue) {
		private.Queue = requestedVsActual[string]{m.Queue.ValueString(), app.Queue}
	}
	if tfutil.IsSet(m.Priority) {
		private.Priority = requestedVsActual[int32]{m.Priority.ValueInt32(), app.Priority}
		if private.Priority.Requested != private.Priority.Actual {
			diags.Append(adjusted(app.ID, path.Root("priority"), private.Priority.Requested, private.Priority.Actual))
		}
	}
	// On Hadoop a short job can end before it is given its lifetime.
	if tfutil.IsSet(m.Lifetime) && (!app.State.Ended() || deadlineOf(app) != noDeadline) {
		requested := deadlineAfter(time.UnixMilli(app.StartedTime), m.Lifetime)
		private.Deadline = requestedVsActual[deadline]{requested, deadlineOf(app)}
		if requested != private.Deadline.Actual {
			diags.Append(adjusted(app.ID, lifetimeTimeout.path(), requested, private.Deadline.Actual))
		}
	}
}

// killAfterTimeout kills an application that nobody waits for any more, and returns a sentence on the result.
func (r *applicationResource) killAfterTimeout(ctx context.Context, m *resourceModel) string {
	ctx, cancel := tfutil.WithOptionalTimeout(ctx, m.operationTimeout("delete"))
	defer cancel()
	if err := r.Conn.killAndAwait(ctx, m.ID.ValueString()); err != nil {
		return "Terraform tried to kill the application and could not confirm its end, so it may still run: " + err.Error()
	}
	app, err := r.Conn.App(ctx, m.ID.ValueString())
	if err == nil {
		m.observe(app)
	}
	if err == nil && app.State != api.AppKilled {
		return fmt.Sprintf("The application then ended as %s, before Terraform could kill it.", endReason(app))
	}
	return "Terraform has killed the application, so that it does not take resources for work that nobody waits for."
}

// describeFailedWait explains a wait that ended without its goal. app and err are from [Connection.await].
func (r *applicationResource) describeFailedWait(
	ctx context.Context, m *resourceModel, secrets redactor, app api.App, err error, operation string,
) (summary string, paragraphs []string) {
	who := fmt.Sprintf("%s (%q)", m.ID.ValueString(), m.Name.ValueString())
	timedOut := fmt.Sprintf("within %s, the limit of timeouts.%s", api.FormatDuration(m.operationTimeout(operation)), operation)
	var first string
	switch {
	case err == nil:
		summary, first = "The application did not succeed", fmt.Sprintf("%s ended as %s", who, endReason(app))
		if app.ExitCode != nil {
			first += fmt.Sprintf(", with exit code %d", *app.ExitCode)
		}
	case api.CodeOf(err) == api.CodeNotFound:
		m.markForgotten()
		return "The application's outcome is unknown", []string{"The resource manager forgot " + who + " before Terraform saw it end."}
	case tfutil.IsRefusal(err):
		return "Cannot wait for " + m.ID.ValueString(), []string{tfutil.APIError("", err).Detail()}
	case errors.Is(err, errFitsNoNode):
		summary, first = "The application fits no node", who+" asks for more than any node has, so Terraform has stopped waiting"
	case app.ID == "":
		return "Timed out waiting for the application", []string{
			fmt.Sprintf("The resource manager gave no report on %s %s.", who, timedOut),
		}
	default:
		summary = "Timed out waiting for the application"
		first = fmt.Sprintf("%s was not %s %s. It was last seen %s", who, m.WaitFor.ValueString(), timedOut, app.State)
	}
	return summary, append([]string{first + "."}, r.Conn.explain(ctx, app, secrets)...)
}

// interrupted is a warning because an error would taint the resource, and so run the job twice.
func interrupted(id string, g goal) diag.Diagnostic {
	return diag.NewWarningDiagnostic("The wait was interrupted",
		fmt.Sprintf("%s goes on, and is in the state. The next apply resumes the wait until it is %s.", id, g))
}

// configuredSecrets reads secret_environment_wo, which no plan or state has.
// The values stay out of the model, so that no path can store them.
func configuredSecrets(ctx context.Context, config tfsdk.Config, diags *diag.Diagnostics) map[string]string {
	var secrets types.Map
	diags.Append(config.GetAttribute(ctx, path.Root(SecretsAttribute), &secrets)...)
	return tfutil.MapEntries(secrets)
}
