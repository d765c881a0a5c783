package application

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/tfutil"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

const contactLostSummary = "Lost contact with the resource manager"

// describeFailure explains a wait that ended with err, or with nil and without the goal of m.
func (w *wait) describeFailure(ctx context.Context, m *resourceModel, secrets redactor, err error) (summary string, paragraphs []string) {
	who := fmt.Sprintf("%s (%q)", w.id, m.Name.ValueString())
	var first string
	switch {
	case err == nil:
		summary, first = "The application did not succeed", fmt.Sprintf("%s ended as %s", who, endReason(w.app))
		if w.app.ExitCode != nil {
			first += fmt.Sprintf(", with exit code %d", *w.app.ExitCode)
		}
	case isForgotten(err):
		m.markForgotten()
		return "The application's outcome is unknown", []string{"The resource manager forgot " + who + " before Terraform saw it end."}
	case isUnsupported(err):
		return "Cannot wait for " + w.id, []string{tfutil.Sentence(err.Error())}
	case errors.Is(err, errContactLost):
		return contactLostSummary, []string{w.describeLostContact(), "Terraform has left " + who + " alone."}
	case errors.Is(err, errFitsNoNode):
		summary, first = "The application fits no node", who+" asks for more than any node has, so Terraform has stopped waiting"
	default:
		summary = "Timed out waiting for the application"
		first = fmt.Sprintf("%s was not %s within %s. It was last seen %s", who, m.WaitFor.ValueString(), w.limit, w.app.State)
	}
	return summary, append([]string{first + "."}, w.conn.explain(ctx, w.app, secrets)...)
}

// describeLostContact says since when the reads of a wait have failed, and why.
func (w *wait) describeLostContact() string {
	text := fmt.Sprintf("There has been no report on %s for %s", w.id, api.FormatDuration(time.Since(w.lastContact).Round(time.Second)))
	if w.app.ID != "" {
		text += fmt.Sprintf(", and it was last seen %s", w.app.State)
	}
	return text + ". " + tfutil.APIError("", w.failure).Detail()
}

// lastDiagnosisTimeout is short, because whoever interrupts Terraform wants it to end.
const lastDiagnosisTimeout = 5 * time.Second

// interrupted is a warning because an error would taint the resource, and so run the job twice.
// It says what held the wait up, since Terraform shows nothing of that while it lasts.
func (w *wait) interrupted(ctx context.Context, g goal) diag.Diagnostic {
	detail := fmt.Sprintf("%s goes on, and is in the state. The next apply resumes the wait until it is %s.", w.id, g)
	if w.failure != nil {
		detail += "\n\n" + w.describeLostContact()
	} else {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), lastDiagnosisTimeout)
		defer cancel()
		if d, err := w.conn.Diagnosis(ctx, w.id); err == nil && d.Reason != "" {
			detail += "\n\n" + describeDiagnosis(d)
		}
	}
	return diag.NewWarningDiagnostic("The wait was interrupted", detail)
}
