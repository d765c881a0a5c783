package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

func logsCommand() *cobra.Command {
	var (
		follow bool
		tail   int64
	)
	cmd := &cobra.Command{
		Use:   "logs APPLICATION|CONTAINER",
		Short: "Print the output of an application, or of one container",
		Long: `Print the output of an application, or of one container.

What it wrote to stdout goes to stdout, and stderr to stderr. With several
containers each line begins with its container's number. With --json each line
is an object, and all go to stdout.`,
		Example: "  rmserver logs -f application_1767225600000_0042",
		Args:    cobra.ExactArgs(1),

		ValidArgsFunction: recentApplications.complete,
	}
	cmd.Flags().BoolVarP(&follow, "follow", "f", false, "go on until the application, or the container, has ended")
	cmd.Flags().Int64Var(&tail, "tail-bytes", 0, "begin this many `bytes` before the end of each log (default: at its start)")
	return clientCommand(cmd, func(ctx context.Context, s *session, args []string) error {
		if tail < 0 {
			return usagef("--tail-bytes %d is negative; give a number of bytes", tail)
		}
		r := &logReader{session: s, appID: args[0], startOffset: -tail, once: !follow}
		if container, err := api.ParseContainerID(args[0]); err == nil {
			r.appID, r.containerID = container.Attempt.App.String(), args[0]
		} else if _, err := api.ParseAppID(args[0]); err != nil {
			return usageError{err}
		}
		defer r.flush()
		step := func(a api.App) (bool, error) {
			if err := r.catchUp(ctx, a); err != nil {
				return false, err
			}
			done := !follow || a.State.Ended() || r.containerID != "" && r.finished()
			switch {
			case done && r.reachedNoNode():
				return true, exitError{errReported, exitUnreachable}
			case !done || len(r.containers) > 0:
			case r.containerID != "":
				return true, api.Errorf(api.CodeNotFound, "",
					"%s has no container %s; leave the container out to read all", r.appID, r.containerID)
			default:
				s.log.printf("rmserver: %s has not run, so it has no output (try: rmserver why %[1]s)\n", r.appID)
			}
			return done, nil
		}
		app, err := s.App(ctx, r.appID)
		if err != nil {
			return err
		}
		if done, err := step(app); done || err != nil {
			return err
		}
		_, err = s.follow(ctx, r.appID, step)
		return err
	})
}
