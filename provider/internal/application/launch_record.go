package application

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/launcher/record"
	"github.com/yarnform/terraform-provider-yarn/provider/internal/launcher/supervisor"
	"github.com/yarnform/terraform-provider-yarn/provider/internal/tfutil"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// A launch without an adoption_key has a record on disk, from before its launcher starts until Terraform shows the
// provider a state that holds its job. The job of a record that another run has left is adopted. As with a key,
// a job that was killed runs again, and one with other launch settings or triggers is another job.

const (
	// recordLockLimit bounds the wait for a provider that is still finishing a launch of the same job.
	recordLockLimit = 5 * time.Minute
	// recordRetention is how long a record without a live job waits for its configuration to come back.
	recordRetention = 30 * 24 * time.Hour
)

// adoptOrLaunch looks at the records even for a job with an adoption_key, which may have been added after a killed apply.
func (r *applicationResource) adoptOrLaunch(
	ctx context.Context, m *resourceModel, claim *api.TagClaim, private *privateState, diags *diag.Diagnostics,
) (id string, adopted, claimLost bool) {
	l := r.Conn.newLaunch(m, diags)
	var err error
	l.destination, err = r.Conn.launchers.Destination(ctx)
	if err != nil {
		diags.Append(l.notStarted(cmp.Or(ctx.Err(), err)))
		return "", false, false
	}
	apps, adopted := l.takeRecord(ctx)
	switch {
	case adopted:
		id = r.adoptRecorded(ctx, m, l.record, apps, private, diags)
	case !diags.HasError():
		id, claimLost = l.run(ctx, claim, private)
	}
	l.closeRecord(id)
	if id != "" && !adopted {
		r.Conn.sweepRecords(ctx, l.destination, diags)
	}
	return id, adopted, claimLost
}

// takeRecord looks for a launch of the same job that another run of Terraform has left. If that is to be adopted,
// it becomes l's record, and its applications are returned.
//
// Failing that, l goes on with the record and the tag of a launch that seems to have submitted nothing.
// So if that submission does arrive late, l finds it.
func (l *launch) takeRecord(ctx context.Context) (apps []api.App, adopt bool) {
	ctx, cancel := context.WithTimeout(ctx, recordLockLimit)
	defer cancel()
	var unused []*record.Record
	defer func() {
		for _, left := range unused {
			left.Release()
		}
	}()
	for {
		left, err := record.Take(ctx, l.destination, l.m.jobTags())
		if err != nil {
			l.diags.AddError(cannotAdoptSummary, joinParagraphs(tfutil.Sentence(err.Error()),
				fmt.Sprintf("Nothing was submitted, since %s may record a launch of this job. Apply again once that can be read.", record.Dir())))
			return nil, false
		}
		if left == nil {
			break
		}
		apps, err := l.conn.launchedApps(ctx, left.Tag)
		switch {
		case err != nil:
			left.Release()
			l.diags.Append(tfutil.APIError(cannotAdoptSummary, err))
			return nil, false
		case jobIDOf(left, apps) == "":
			unused = append(unused, left)
		case isAdoptable(left, apps, l.diags):
			l.record = left
			return apps, true
		default:
			left.Remove()
		}
	}
	if len(unused) > 0 {
		l.record, l.tag, unused = unused[0], unused[0].Tag, unused[1:]
		l.record.Started = time.Now()
		removeStagingOf(l.tag, l.diags)
	}
	return nil, false
}

func (c *Connection) launchedApps(ctx context.Context, tag string) ([]api.App, error) {
	owner, err := c.launchers.Owner(ctx)
	if err != nil {
		return nil, err
	}
	return supervisor.AppsTagged(ctx, c.Client, owner, tag)
}

// isAdoptable reports whether the job of a record is in no state, and must not run again.
// apps are those that the cluster knows of the launch. If none can run any more, its staging directory is removed.
func isAdoptable(left *record.Record, apps []api.App, diags *diag.Diagnostics) bool {
	switch id := jobIDOf(left, apps); {
	case record.InLocalState(id):
		return false
	case len(apps) == 0: // forgotten
		return true
	case apps[0].EndReason == api.EndRejected:
	case slices.ContainsFunc(apps, isLive) || endReason(apps[0]) != api.EndKilled:
		return true
	default:
		diags.AddWarning("The job of "+id+" runs again",
			fmt.Sprintf("An earlier apply launched %s, but it was killed, as a destroy would have done, so a new application is submitted. "+
				"Whatever it did before the kill may be done twice.", id))
	}
	removeStagingOf(left.Tag, diags)
	return false
}

// jobIDOf returns "" if the launch is not known to have submitted anything.
func jobIDOf(left *record.Record, apps []api.App) string {
	if len(apps) > 0 {
		return apps[0].ID
	}
	return left.AppID
}

func isLive(app api.App) bool { return !app.State.Ended() }

// adoptRecorded returns "" if the state must not hold the job yet.
func (r *applicationResource) adoptRecorded(
	ctx context.Context, m *resourceModel, left *record.Record, apps []api.App, private *privateState, diags *diag.Diagnostics,
) string {
	id := jobIDOf(left, apps)
	r.Conn.adoptions.adopt(left.Tag, parsedAppID(id))
	diags.AddWarning("Adopted "+id,
		fmt.Sprintf("An apply in this directory launched %s at %s, and no state has been seen to hold it since, so nothing was submitted now.\n\n"+
			"To run the job anew, apply with -replace and the resource's address.",
			id, tfutil.TimestampOfMillis(left.Started.UnixMilli()).ValueString()))
	if len(apps) == 0 {
		removeStagingOf(left.Tag, diags)
		return id // the wait reports that its outcome is unknown
	}
	return r.adoptFirst(ctx, m, apps, private, diags)
}

// writeRecord reports whether the launcher may start. With an adoption_key, the cluster has all that adoption needs.
func (l *launch) writeRecord() bool {
	if l.record != nil || tfutil.IsSet(l.m.AdoptionKey) {
		return true
	}
	var err error
	l.record, err = record.Write(l.destination, l.m.jobTag(), l.tag)
	if err != nil {
		l.diags.AddError("Cannot record the launch", joinParagraphs(tfutil.Sentence(err.Error()),
			fmt.Sprintf("Nothing was submitted. Each launch is first recorded in %s, so that its job does not run twice "+
				"if Terraform is killed. Make that directory writable, or set TF_DATA_DIR to another. "+
				"A job with an adoption_key needs no record.", record.Dir())))
	}
	return err == nil
}

// closeRecord ends the launch's work on its record. id is that of the application which goes into the state, or "".
func (l *launch) closeRecord(id string) {
	switch {
	case l.record == nil:
	case id == "":
		l.record.Release()
	default:
		l.record.Keep(id)
	}
}

// forgetLaunch removes the record of a job that Terraform has shown in a state. The tag of its launch may be "".
// It goes by the id, since Delete is not given the private state of a tainted resource.
func forgetLaunch(id, tag string, diags *diag.Diagnostics) {
	warnIfNotForgotten(record.Forget(id, tag), diags)
}

// forgetLaunchesAtDelete also removes the records of the job's earlier runs, so that its replacement adopts none of them.
func (m *resourceModel) forgetLaunchesAtDelete(diags *diag.Diagnostics) {
	forgetLaunch(m.ID.ValueString(), "", diags)
	warnIfNotForgotten(record.ForgetEarlier(m.ID.ValueString(), m.jobTags()), diags)
}

func warnIfNotForgotten(err error, diags *diag.Diagnostics) {
	if err != nil {
		diags.AddWarning("Cannot remove the record of a launch", joinParagraphs(tfutil.Sentence(err.Error()),
			"The state holds its job. Remove the file, or a new resource with the same settings may adopt that job too."))
	}
}

// sweepRecords warns of the live jobs that earlier applies have left and no resource has adopted, and removes the records
// that are of no more use. It follows a launch, by when the resources that were created beside it have taken theirs.
// What it cannot read is left for the next time.
func (c *Connection) sweepRecords(ctx context.Context, destination string, diags *diag.Diagnostics) {
	launches, _ := record.Left(destination)
	for _, launch := range launches {
		left, _ := launch.TryLock()
		if left == nil {
			continue
		}
		apps, err := c.launchedApps(ctx, left.Tag)
		switch id, live := jobIDOf(left, apps), slices.IndexFunc(apps, isLive); {
		case err != nil:
			left.Unlock()
		case record.InLocalState(id):
			left.Remove()
		case live >= 0:
			if _, reported := c.reportedOrphans.LoadOrStore(left.Tag, nil); !reported {
				diags.Append(orphanStillLive(apps[live]))
			}
			left.Unlock()
		case time.Since(left.Started) > recordRetention:
			removeStagingOf(left.Tag, diags)
			left.Remove()
		default:
			removeStagingOf(left.Tag, diags)
			left.Unlock()
		}
	}
}

func orphanStillLive(app api.App) diag.Diagnostic {
	var unbounded string
	if deadlineOf(app) == noDeadline {
		unbounded = " It has no lifetime."
	}
	return diag.NewWarningDiagnostic("The earlier "+app.ID+" is still live",
		fmt.Sprintf("An apply in this directory launched %s (%q), and no state has been seen to hold it since. "+
			"An apply adopts it only for a resource with the same launch settings and triggers.%s\n\n"+
			"If its resource has been edited, a second job runs beside it. Import it, or end it with: rmserver application -kill %[1]s",
			app.ID, app.Name, unbounded))
}
