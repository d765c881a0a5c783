package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// The exit codes of run that are not the job's. They are those of timeout(1).
const (
	exitTimedOut = 124
	exitNotRun   = 125
)

func runCommand() *cobra.Command {
	var (
		job    jobFlags
		detach bool
	)
	cmd := &cobra.Command{
		Use:   "run [flags] -- COMMAND [ARGUMENT...]",
		Short: "Run a command on the cluster, and show its output here",
		Long: `Run a command on the cluster, and show its output here.

While the job waits, this says why. It exits with the job's exit code; with 124
if a timeout ended the job, and with 125 if the job has no code or could not be
submitted. An interrupt kills the job.

The arguments reach the command as they are. For a shell, use: sh -c '...'`,
		Example: "  rmserver run --queue etl --lifetime 2m --file report.sh -- sh report.sh",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("the command is missing; give it after --, as in: rmserver run -- echo hello")
			}
			return nil
		},
	}
	cmd.Flags().SetInterspersed(false) // flags after the command's name are passed to the command
	job.register(cmd)
	cmd.Flags().BoolVarP(&detach, "detach", "d", false, "print the application's id and leave it running")
	return clientCommand(cmd, func(ctx context.Context, s *session, args []string) error {
		submission, err := job.submission(cmd, args)
		if err != nil {
			return usageError{err}
		}
		app, err := runJob(ctx, s, submission, detach)
		switch {
		case ctx.Err() != nil:
			return err
		case err != nil:
			return exitError{err, exitNotRun}
		case detach:
			s.out.result(app, func() { s.out.printf("%s\n", app.ID) })
			return nil
		}
		return reportEnd(s, app)
	})
}

// runJob submits the job and, unless detach is set, follows it to its end. If ctx ends, the job is killed.
func runJob(ctx context.Context, s *session, job api.Submission, detach bool) (api.App, error) {
	issued, err := s.NewApplication(ctx)
	if err != nil {
		return api.App{}, err
	}
	job.ID = issued.ID
	app, err := submitAndFollow(ctx, s, job, detach)
	if ctx.Err() != nil { // even a submission whose reply never came may have been accepted
		return app, killInterrupted(context.WithoutCancel(ctx), s, job.ID)
	}
	return app, err
}

func submitAndFollow(ctx context.Context, s *session, job api.Submission, detach bool) (api.App, error) {
	switch err := submitAndConfirm(ctx, s, job); {
	case err != nil:
		return api.App{}, err
	case detach && s.out.json:
		return s.awaitReport(ctx, job.ID)
	case detach:
		return api.App{ID: job.ID}, nil
	}
	s.log.printf("%s\n", styledText{faint, "rmserver: submitted " + job.ID})
	app, err := followJob(ctx, s, job)
	if err != nil {
		return app, fmt.Errorf("lost track of %s, which may still run: %w (try: rmserver logs -f %[1]s)", job.ID, err)
	}
	return app, nil
}

// submitAndConfirm returns nil once the job is known to exist. An error alone does not show that it is
// missing: even a refusal may be the answer to a retry, after a try whose reply was lost.
func submitAndConfirm(ctx context.Context, s *session, job api.Submission) error {
	err := s.Submit(ctx, job)
	if err == nil || api.CodeOf(err) == api.CodeConflict {
		return err
	}
	if _, readErr := s.awaitReport(ctx, job.ID); readErr != nil {
		return err
	}
	// Hadoop also lists a job that it rejected, or whose submission could not be completed.
	if caps, capsErr := s.Capabilities(ctx); capsErr != nil || caps.Kind != api.ServerRmserver {
		return err
	}
	return nil
}

// followJob copies the job's output until it has ended, and says why it waits whenever that changes.
func followJob(ctx context.Context, s *session, job api.Submission) (api.App, error) {
	logs := &logReader{session: s, appID: job.ID, numbered: job.Instances > 1}
	defer logs.flush()
	var reported api.Reason
	var diagnosedAt time.Time
	return s.follow(ctx, job.ID, func(app api.App) (bool, error) {
		if !isWaiting(app) {
			reported = ""
		} else if mayHaveNewReason(app, reported, diagnosedAt) {
			diagnosedAt = time.Now()
			// Failing to get a diagnosis is no reason to stop following the job.
			if d, err := s.Diagnosis(ctx, job.ID); err == nil && d.Reason != "" && d.Reason != reported {
				reported = d.Reason
				s.log.printf("rmserver: waiting, %s: %s %s\n", styledText{yellow, string(d.Reason)}, d.Message, d.Remedy)
			}
		}
		if app.LaunchTime == 0 && !app.State.Ended() {
			return false, nil
		}
		return app.State.Ended(), logs.catchUp(ctx, app)
	})
}

// mayHaveNewReason reports whether a job that waits is worth another diagnosis. Hadoop
// gives no reason with the application, and a diagnosis reads its whole cluster.
func mayHaveNewReason(app api.App, reported api.Reason, diagnosedAt time.Time) bool {
	const hadoopInterval = 3 * time.Second
	if app.WaitReason == "" {
		return time.Since(diagnosedAt) > hadoopInterval
	}
	return app.WaitReason != reported
}

// killInterrupted kills the job of an interrupted run, and returns the error to exit with.
func killInterrupted(ctx context.Context, s *session, id string) error {
	ctx, cancel := context.WithTimeout(ctx, 15*time.Second)
	defer cancel()
	if _, err := s.Kill(ctx, id); err != nil && api.CodeOf(err) != api.CodeNotFound {
		err = fmt.Errorf("interrupted, but %s may still run: %w (try: rmserver application -kill %[1]s)", id, err)
		return exitError{err, exitInterrupted}
	}
	return exitError{fmt.Errorf("interrupted, so %s is killed", id), exitInterrupted}
}

func reportEnd(s *session, app api.App) error {
	if s.out.json {
		s.out.printJSONLine(map[string]api.App{"application": app})
	}
	code := exitNotRun
	switch {
	case app.FinalStatus == api.StatusSucceeded:
		return nil
	case app.EndReason.IsTimeout():
		code = exitTimedOut
	case app.ExitCode != nil && *app.ExitCode > 0:
		code = *app.ExitCode
	}
	s.log.printf("rmserver: %s has ended: %s\n", app.ID, styledOutcome(app))
	if app.EndReason != api.EndFailed || code == exitNotRun { // otherwise the job's own output explains the failure
		s.log.lines(app.Diagnostics)
	}
	return exitError{errReported, code}
}
