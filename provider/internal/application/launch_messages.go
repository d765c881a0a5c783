package application

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/launcher/supervisor"
	"github.com/yarnform/terraform-provider-yarn/provider/internal/tfutil"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// This file has the diagnostics of a launch.

const (
	cannotLaunchSummary      = "Cannot start the launcher"
	launchInterruptedSummary = "The launch was interrupted"
	launchTimedOutSummary    = "Timed out waiting for the launcher"
)

// launcherLines is how much of a launcher's output a diagnostic shows.
const launcherLines = 30

var stackFrame = regexp.MustCompile(`^\s+(at \S+\(.*\).*|\.\.\. \d+ more)$`)

// joinParagraphs joins those that are not empty.
func joinParagraphs(texts ...string) string {
	return strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), "\n\n")
}

// name is what the messages call the launcher.
func (l *launch) name() string {
	if l.traits.IsProgram {
		return "The " + l.m.framework().title + " program"
	}
	return "The launcher " + filepath.Base(l.command.Path)
}

// output quotes the end of the launcher's output, or returns "". The frames of Java's stack traces are left out,
// since they would push the exception itself out of view.
func (l *launch) output() string {
	text := printable(l.launcher.Output())
	if text == "" {
		return ""
	}
	lines := slices.DeleteFunc(strings.Split(text, "\n"), stackFrame.MatchString)
	// Terraform does not re-wrap a line that is indented.
	return "The end of its output:\n\n  " + strings.Join(lines[max(len(lines)-launcherLines, 0):], "\n  ")
}

// notStarted reports why no launcher was started.
func (l *launch) notStarted(err error) diag.Diagnostic {
	switch {
	case errors.Is(err, context.Canceled):
		return diag.NewErrorDiagnostic(launchInterruptedSummary, "The launcher had not started, so nothing was submitted.")
	case errors.Is(err, context.DeadlineExceeded) && l.wait.limit.length > 0:
		return diag.NewErrorDiagnostic(launchTimedOutSummary,
			fmt.Sprintf("The launcher could not be started within %s, so nothing was submitted.\n\nAt most %d launchers submit at a time, "+
				"and at most %d MapReduce programs wait for their jobs. Raise timeouts.create, or apply again.",
				l.wait.limit, supervisor.MaxSubmitting, supervisor.MaxPrograms))
	}
	return l.m.framework().jobError(cannotLaunchSummary, err)
}

// nothingSubmitted reports a launcher that has ended without an application.
func (l *launch) nothingSubmitted(ctx context.Context) diag.Diagnostic {
	if len(l.launcher.UnknownIDs) > 0 {
		return l.submittedElsewhere()
	}
	var summary, result, remedy string
	if l.launcher.WasKilled() {
		remedy = "Should a submission of it still reach the cluster, the next apply adopts that job and sets its lifetime."
	}
	switch err := l.launcher.Err(); {
	case l.launcher.WasKilled() && errors.Is(ctx.Err(), context.Canceled):
		return diag.NewErrorDiagnostic(launchInterruptedSummary, l.name()+" was ended before it had submitted anything. "+remedy)
	case l.launcher.WasKilled() && ctx.Err() != nil:
		summary, result = launchTimedOutSummary, fmt.Sprintf("had submitted nothing within %s, and was ended.", l.wait.limit)
	case err != nil:
		summary, result = "The launcher failed", fmt.Sprintf("failed (%v), and submitted no application.", err)
		remedy = cmp.Or(remedy, l.job.Framework.FailureRemedy(l.command, l.launcher.Output()))
	default:
		summary, result = "The launcher submitted no application", "ended without an error, but no application has its tag "+l.tag+"."
		remedy = l.traits.IgnoredSettingsRemedy
	}
	return diag.NewErrorDiagnostic(summary, joinParagraphs(l.name()+" "+result, l.output(), remedy))
}

// submittedElsewhere reports a configuration whose web address is the provider's cluster's, and whose RPC address is not.
func (l *launch) submittedElsewhere() diag.Diagnostic {
	ids, confDir := strings.Join(l.launcher.UnknownIDs, " "), l.command.ConfDir()
	return diag.NewErrorDiagnostic("The launcher submitted to another cluster", joinParagraphs(
		fmt.Sprintf("%s says that it submitted %s, which the provider's cluster does not know. "+
			"The job may be running elsewhere, with no lifetime. End it with:", l.name(), ids),
		fmt.Sprintf("  yarn --config %q application -kill %s", confDir, ids),
		"Before you apply again, correct yarn.resourcemanager.address in that directory's yarn-site.xml. "+
			"It must lead to the same ResourceManager as the web address.",
		l.output()))
}

// unconfirmed reports a launcher that has ended while the server could not be asked.
func (l *launch) unconfirmed(err error) diag.Diagnostic {
	return diag.NewErrorDiagnostic("The submission was not confirmed", joinParagraphs(
		l.name()+" has ended, and the resource manager does not say whether it submitted the job. "+tfutil.APIError("", err).Detail(),
		l.output(),
		fmt.Sprintf("If it did, the application has the tag %s and no lifetime yet. Apply again from this directory, "+
			"which adopts that application or else submits the job.", l.tag)))
}

// refused reports a job that was not wanted, and that no longer runs.
func (l *launch) refused(refusal error) diag.Diagnostic {
	job := l.launcher.Apps[0]
	if !errors.Is(refusal, errUntagged) {
		if api.CodeOf(refusal) == "" { // the client could not kill it, and a later try could
			refusal = fmt.Errorf("%s could not be given its lifetime, and has been killed", job.ID)
		}
		return SubmissionError("The application was refused", refusal)
	}
	result := "The application has been killed."
	if hasRunToEnd(job) {
		result = "The application ended before it could be killed, and is not in the state."
	}
	return diag.NewErrorDiagnostic("The job was submitted without its settings", joinParagraphs(
		fmt.Sprintf("%s submitted %s without the tag %s, so it has ignored what Terraform passed. %s", l.name(), job.ID, l.tag, result),
		l.traits.IgnoredSettingsRemedy))
}

// notKilled reports a job that was not wanted, and that may run on.
func notKilled(refusal error, survivors []survivor) diag.Diagnostic {
	return diag.NewErrorDiagnostic("The job may run without its lifetime", joinParagraphs(
		tfutil.Sentence(refusal.Error()),
		describeSurvivors(survivors),
		survivors[0].id+" is in the state, and marked as tainted. So a destroy kills it, and the next apply kills it and submits the job again."))
}

func severalSubmitted(apps []api.App, survivors []survivor) diag.Diagnostic {
	var ids []string
	for _, app := range apps {
		ids = append(ids, app.ID)
	}
	result := "The others do not run on: Terraform has killed those that had not ended."
	if len(survivors) > 0 {
		result = describeSurvivors(survivors)
	}
	return diag.NewErrorDiagnostic("The launcher submitted several applications", joinParagraphs(
		fmt.Sprintf("It submitted %s, but a yarn_application manages one application. The first is in the state. %s",
			strings.Join(ids, ", "), result),
		"Give each job a yarn_application of its own, with a program that submits only that job, and order them with depends_on.",
		taintedNote))
}

func describeSurvivors(survivors []survivor) string {
	var texts []string
	for _, s := range survivors {
		texts = append(texts, fmt.Sprintf("Terraform could not kill %s: %v. End it with: rmserver application -kill %[1]s", s.id, s.err))
	}
	return joinParagraphs(texts...)
}

func queueOverridden(app api.App, queue string, err error) diag.Diagnostic {
	return diag.NewAttributeWarningDiagnostic(path.Root("queue"), "The program chose another queue for "+app.ID,
		fmt.Sprintf("The application stays in %s, because it could not be moved to %s. %s\n\nLet the program leave mapreduce.job.queuename alone.",
			app.Queue, queue, tfutil.Sentence(tfutil.WithoutField(err).Error())))
}

func (l *launch) failedAfterSubmission(id string) diag.Diagnostic {
	return diag.NewWarningDiagnostic("The launcher of "+id+" failed", joinParagraphs(
		fmt.Sprintf("%s failed (%v) after it had submitted the job, which is in the state.", l.name(), l.launcher.Err()), l.output()))
}

func (l *launch) programFailed(id string) diag.Diagnostic {
	return diag.NewErrorDiagnostic("The program failed after its job", joinParagraphs(
		fmt.Sprintf("%s succeeded, but the program that submitted it failed (%v).", id, l.launcher.Err()),
		l.output(), taintedRemedy))
}

func (l *launch) programTimedOut(id string) diag.Diagnostic {
	return diag.NewErrorDiagnostic(launchTimedOutSummary, joinParagraphs(
		fmt.Sprintf("%s succeeded, but the program that submitted it had not ended within %s, and was ended.", id, l.wait.limit),
		l.output(), taintedRemedy))
}

func programNotResumed(id string) diag.Diagnostic {
	return diag.NewWarningDiagnostic("The program of "+id+" is not run again",
		"Only the job is adopted. If the apply that submitted it was killed, so was its MapReduce program, "+
			"and whatever that would have done after the job is not done.")
}

// programCutShort is a warning because an error would taint the resource, and so run the job twice.
func programCutShort(id string, wasToRunToEnd bool) diag.Diagnostic {
	remedy := `To let the program run to its end, set wait_for = "finished".`
	if wasToRunToEnd {
		remedy = "If that matters, apply with -replace and the resource's address, which runs the job again."
	}
	return diag.NewWarningDiagnostic("The program of "+id+" did not run to its end",
		"The MapReduce program was ended after it had submitted its job. The job does not need it and is in the state, "+
			"but whatever the program would have done afterwards is not done.\n\n"+remedy)
}
