package application

import (
	"cmp"
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/launcher"
	"github.com/yarnform/terraform-provider-yarn/provider/internal/launcher/record"
	"github.com/yarnform/terraform-provider-yarn/provider/internal/launcher/supervisor"
	"github.com/yarnform/terraform-provider-yarn/provider/internal/tfutil"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

// A Spark, Flink or MapReduce job is submitted by its framework's launcher, which sets no lifetime.
// So a launch has these steps, but for the third on rmserver, where the launcher's credential carries the timeouts:
//
//  1. Record a tag that no other launch has, and start the launcher with it.
//  2. Wait for the first application that has the tag. That is the job.
//  3. Give the job its lifetime at once, whatever the launcher is doing.
//  4. End the launcher, or let it run to its end if it is the user's program.
//  5. Kill whatever else the launcher has submitted.
//
// An interrupt or timeouts.create ends the launcher at any moment, and skips none of the later steps.

// launch is the submission of one resource's job.
type launch struct {
	conn   *Connection
	m      *resourceModel
	job    launcher.Job
	traits launcher.Traits
	diags  *diag.Diagnostics
	// wait holds timeouts.create, which counts from before the wait for a slot.
	wait *wait

	destination string // see [launcher.Launchers.Destination]
	tag         string
	record      *record.Record // nil if the launch has none
	command     launcher.Command
	launcher    *supervisor.Run // nil until it has started
}

func (c *Connection) newLaunch(m *resourceModel, diags *diag.Diagnostics) *launch {
	job := m.job()
	return &launch{
		conn: c, m: m, job: job, traits: job.Framework.Traits(), diags: diags,
		wait: c.startWait("", m.waitLimit("create")), tag: supervisor.NewTag(job.Framework),
	}
}

// runsProgram reports whether the launcher is a program of the user's that runs to its end,
// since it may have work to do after its job.
func (m *resourceModel) runsProgram() bool {
	f := m.framework()
	return f != nil && f.name.Traits().IsProgram && goal(m.WaitFor.ValueString()) == goalFinished
}

// run is [applicationResource.submit] for the job of a framework. No launcher runs when it returns.
func (l *launch) run(ctx context.Context, claim *api.TagClaim, private *privateState) (id string, claimLost bool) {
	ctx, cancel := l.wait.bound(ctx)
	defer cancel()
	slot, err := l.conn.launchSlots.Acquire(ctx, l.m.runsProgram())
	if err != nil {
		l.diags.Append(l.notStarted(err))
		return "", false
	}
	defer slot.Release()
	if l.conn.isClaimLost(ctx, claim) { // during the wait for the slot
		return "", true
	}
	defer l.removeTempFiles()
	l.job.Submission.Claim = claim
	if !l.start(ctx) {
		return "", false
	}
	if found, claimLost := l.awaitJob(ctx); !found {
		return "", claimLost
	}
	refusal := l.complete(context.WithoutCancel(ctx))
	switch {
	case refusal != nil:
	case l.m.runsProgram():
		slot.Submitted()
		l.launcher.AwaitProgram(ctx)
	default:
		l.launcher.AwaitExit()
	}
	_ = l.launcher.Stop(ctx) // the job is known, and an outage is for the wait to report
	slot.Release()
	return l.conclude(ctx, refusal, private)
}

// isClaimLost reports whether another apply has submitted since the claim was made. That saves a launch which
// would only be withdrawn. claim may be nil.
func (c *Connection) isClaimLost(ctx context.Context, claim *api.TagClaim) bool {
	if claim == nil {
		return false
	}
	newest, _, err := c.lookUpKey(ctx, claim.Tag)
	return err == nil && claim.Check(parsedAppID(newest.ID)) != nil
}

// start reports whether the launcher runs.
func (l *launch) start(ctx context.Context) bool {
	if !l.conn.checkFiles(ctx, l.m, l.diags) { // the wait for a slot may have been long
		return false
	}
	owner, err := l.conn.launchers.Owner(ctx)
	if err == nil {
		l.command, err = l.conn.launchers.Prepare(ctx, l.job, l.tag)
	}
	if err != nil || ctx.Err() != nil {
		l.diags.Append(l.notStarted(cmp.Or(ctx.Err(), err)))
		return false
	}
	if !l.writeRecord() {
		return false
	}
	l.launcher, err = supervisor.Start(ctx, l.conn.Client, supervisor.Launch{Command: l.command, Traits: l.traits, Owner: owner, Tag: l.tag})
	if err != nil {
		l.diags.Append(l.notStarted(err))
		l.discard()
	}
	return err == nil
}

// awaitJob reports whether the launcher has submitted an application. If not, it has ended.
func (l *launch) awaitJob(ctx context.Context) (found, claimLost bool) {
	switch err := l.launcher.AwaitJob(ctx); {
	case len(l.launcher.Apps) > 0:
		return true, false
	case err != nil:
		l.diags.Append(l.unconfirmed(err))
	case l.launcher.WasKilled():
		// A busy server may still take a submission that was on its way, so the record stays.
		l.diags.Append(l.nothingSubmitted(ctx))
		removeStagingDir(l.command.StagingDir, l.diags)
	case l.conn.submitsWhole(ctx) && l.conn.isClaimLost(ctx, l.job.Submission.Claim): // so rmserver has refused it
		l.discard()
		return false, true
	default:
		l.diags.Append(l.nothingSubmitted(ctx))
		l.discard()
	}
	return false, false
}

// submitsWhole reports whether a launcher's job has its timeouts and its claim from its submission, as on rmserver.
func (c *Connection) submitsWhole(ctx context.Context) bool {
	supported, _ := c.Supports(context.WithoutCancel(ctx), api.FeatureSubmitTimeouts) // rmserver's answer is kept from the first call
	return supported
}

// errUntagged refuses a job that was submitted without our settings.
var errUntagged = errors.New("the application lacks the tag of its launch")

// complete gives the job what no launcher can on Hadoop: its claim and its lifetime. After an error it is not wanted.
func (l *launch) complete(ctx context.Context) error {
	job := l.launcher.Apps[0]
	if supervisor.TagOf(job) != l.tag {
		return errUntagged
	}
	s := l.job.Submission
	s.ID = job.ID
	if !l.conn.submitsWhole(ctx) {
		if err := l.conn.CompleteSubmission(ctx, s); err != nil {
			return err
		}
	}
	if l.record != nil {
		l.record.SetApp(job.ID) // now, since a program may run for hours
	}
	l.undoOverrides(ctx, job)
	return nil
}

// undoOverrides restores the priority and the queue where a program has chosen its own. A queue that a mapping
// may have chosen stays, as it does for a command.
func (l *launch) undoOverrides(ctx context.Context, app api.App) {
	s := l.job.Submission
	if s.Priority != nil && *s.Priority != app.Priority {
		_, _ = l.conn.SetPriority(ctx, app.ID, *s.Priority) // [resourceModel.recordActuals] warns of what still differs
	}
	if !l.traits.IsProgram || s.Queue == "" || queueconf.NameMatches(s.Queue, app.Queue) {
		return
	}
	if leaf := l.conn.Admission.Leaf(ctx, s); leaf != "" {
		if _, err := l.conn.Move(ctx, app.ID, leaf); err != nil {
			l.diags.Append(queueOverridden(app, leaf, err))
		}
	}
}

// conclude kills what is not wanted, and reports how the launch went. The launcher has ended, and has submitted something.
// refusal is the result of [launch.complete].
func (l *launch) conclude(ctx context.Context, refusal error, private *privateState) (id string, claimLost bool) {
	apps := l.launcher.Apps
	job := apps[0]
	claimLost = api.CodeOf(refusal) == api.CodeTagClaimed
	// A job that ran to its own end before it could be killed stands, or the next apply would run it again.
	if refusal == nil || hasRunToEnd(job) && !claimLost && !errors.Is(refusal, errUntagged) {
		if len(apps) > 1 {
			l.conn.killLaterApps(ctx, l.m, apps, l.diags)
		} else {
			l.reportExit(ctx)
		}
		private.StagingDir = l.command.StagingDir
		return job.ID, false
	}
	if survivors := l.conn.killAll(ctx, l.m, apps); len(survivors) > 0 {
		l.diags.Append(notKilled(refusal, survivors))
		private.StagingDir = l.command.StagingDir
		return survivors[0].id, false
	}
	if !claimLost {
		l.diags.Append(l.refused(refusal))
	}
	l.discard()
	return "", claimLost
}

// reportExit reports a launcher that submitted its job and did not end well. A failure of the job itself is left to the wait.
func (l *launch) reportExit(ctx context.Context) {
	job := l.launcher.Apps[0]
	switch {
	case l.launcher.Err() == nil || hasFailed(job):
	case !l.launcher.WasKilled():
		l.reportFailure(ctx, job)
	case !l.traits.IsProgram: // it had nothing left to do
	case !l.m.runsProgram() || !errors.Is(ctx.Err(), context.DeadlineExceeded):
		l.diags.Append(programCutShort(job.ID, l.m.runsProgram()))
	case goalFinished.metBy(job):
		l.diags.Append(l.programTimedOut(job.ID))
	case l.m.OnCreateTimeout.ValueString() == actionKeep: // otherwise the wait kills the job too, and says so
		l.diags.Append(programCutShort(job.ID, true))
	}
}

// reportFailure reports a launcher that has exited with an error.
func (l *launch) reportFailure(ctx context.Context, job api.App) {
	if l.m.runsProgram() {
		// A program hears of its job's failure before the server does.
		l.wait.id, l.wait.app = job.ID, job
		_ = l.wait.untilEnded(ctx) // the wait for wait_for comes to the same end, and reports it
		job = l.wait.app
	}
	switch {
	case hasFailed(job):
	case l.m.runsProgram() && goalFinished.metBy(job):
		l.diags.Append(l.programFailed(job.ID))
	default:
		l.diags.Append(l.failedAfterSubmission(job.ID))
	}
}

// removeTempFiles removes the files that only the launcher needed.
func (l *launch) removeTempFiles() {
	if err := l.command.Close(); err != nil {
		l.diags.AddWarning("Cannot remove the launcher's temporary files", tfutil.Sentence(err.Error()))
	}
}

// discard removes what the launch has left on disk, once nothing that it submitted can run.
func (l *launch) discard() {
	removeStagingDir(l.command.StagingDir, l.diags)
	if l.record != nil {
		l.record.Remove()
		l.record = nil
	}
}

// killLaterApps kills all but the first of a launch's applications, and reports that there were several.
func (c *Connection) killLaterApps(ctx context.Context, m *resourceModel, apps []api.App, diags *diag.Diagnostics) {
	diags.Append(severalSubmitted(apps, c.killAll(ctx, m, apps[1:])))
}

// survivor is an application that could not be killed.
type survivor struct {
	id  string
	err error
}

// killAll returns the applications that may run on. An interrupt does not stop it.
func (c *Connection) killAll(ctx context.Context, m *resourceModel, apps []api.App) (survivors []survivor) {
	for _, app := range apps {
		if app.State.Ended() {
			continue
		}
		w := c.startWait(app.ID, waitLimit{attribute: "delete", length: min(m.deleteLimit().length, supervisor.OutageLimit)})
		if err := w.kill(context.WithoutCancel(ctx)); err != nil {
			survivors = append(survivors, survivor{app.ID, cmp.Or(w.failure, err)})
		}
	}
	return survivors
}

func hasFailed(app api.App) bool { return app.State.Ended() && !goalFinished.metBy(app) }

func hasRunToEnd(app api.App) bool {
	return app.State.Ended() && app.State != api.AppKilled && app.EndReason != api.EndRejected
}
