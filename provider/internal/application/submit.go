package application

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/tfutil"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

const unconfirmedRemedy = "Terraform marks the resource as tainted, so the next apply destroys that application and submits the job " +
	"again. If the resource manager lists it, keep it instead: run terraform untaint with the resource's address, and apply."

// submit returns the id of an application that exists or, with an error, may exist. It returns "" if there is none.
// claim may be nil. Its loss is no error.
func (r *applicationResource) submit(
	ctx context.Context, m *resourceModel, secrets map[string]string, claim *api.TagClaim, diags *diag.Diagnostics,
) (id string, claimLost bool) {
	issued, err := r.Conn.NewApplication(ctx)
	if err != nil {
		diags.Append(tfutil.APIError("Cannot submit the application", err))
		return "", false
	}
	s := m.request(issued.ID, secrets)
	s.Claim = claim
	switch mayExist, err := r.Conn.submitAndConfirm(ctx, s, m.waitLimit("create")); {
	case api.CodeOf(err) == api.CodeTagClaimed:
		return "", true
	case !mayExist:
		diags.Append(SubmissionError("The application was refused", err))
		return "", false
	case err != nil:
		diags.AddError("The submission was not confirmed",
			fmt.Sprintf("%s\n\n%s may or may not have been submitted. %s", tfutil.Sentence(err.Error()), issued.ID, unconfirmedRemedy))
	}
	return issued.ID, false
}

// submitAndConfirm returns nil once the application is known to exist as it was asked for.
//
// An error does not show that it is missing: even a refusal may be the answer to a retry, after a try
// whose reply was lost. So the server is asked, for as long as limit allows.
func (c *Connection) submitAndConfirm(ctx context.Context, s api.Submission, limit waitLimit) (mayExist bool, err error) {
	w := c.startWait(s.ID, limit)
	for repeated := false; ; repeated = true {
		// An interrupt does not cut the submission off: it would be unknown whether the job runs.
		err := c.Submit(context.WithoutCancel(ctx), s)
		switch code := api.CodeOf(err); {
		case err == nil, code == api.CodeIDExpired: // the job of an earlier try has run and been forgotten
			return true, nil
		case code == api.CodeConflict, code == api.CodeTagClaimed:
			return false, err
		}
		switch readErr := w.untilReported(ctx); {
		case readErr != nil:
			return !isForgotten(readErr) || !tfutil.IsRefusal(err), err
		case w.app.EndReason == api.EndRejected || w.app.EndReason == api.EndKilled:
			return false, err // Hadoop lists one that it rejected, or that the client had to kill
		case w.app.State.Ended() || !c.IsHadoop(ctx):
			return true, nil
		case repeated:
			return true, err
		}
		// A submission to Hadoop has several steps. A repeat makes those that are missing.
	}
}
