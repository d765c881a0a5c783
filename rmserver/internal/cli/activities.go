package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

func activitiesCommand() *cobra.Command {
	var filter api.ActivityFilter
	cmd := &cobra.Command{
		Use:   "activities",
		Short: "Show how the scheduler decides, as a tree of queues and applications",
		Args:  cobra.NoArgs,

		Annotations: map[string]string{notFoundHint: "rmserver node list, rmserver queue, or rmserver why"},
	}
	cmd.Flags().StringVar(&filter.Node, "node", "", "the `node` to offer (default: the next available one)")
	cmd.Flags().StringVar(&filter.Queue, "queue", "", "show only this `queue` and those below it")
	cmd.Flags().StringVar(&filter.Application, "application", "", "show only the application with this `ID`")
	completeFlag(cmd, "node", nodeNames)
	completeFlag(cmd, "queue", queuePaths)
	completeFlag(cmd, "application", liveApplications)
	return clientCommand(cmd, func(ctx context.Context, s *session, _ []string) error {
		pass, err := s.Activities(ctx, filter)
		if err != nil {
			return err
		}
		s.out.result(pass, func() {
			for line := range strings.Lines(pass.Text()) {
				line = strings.TrimSuffix(line, "\n")
				s.out.printf("%s\n", styledText{activityStyle(line), line})
			}
			if id := filter.Application; id != "" && !strings.Contains(pass.Text(), id) {
				s.log.printf("\nThis pass did not reach the application. If it waits: rmserver why %s\n", id)
			}
		})
		return nil
	})
}

// activityStyle colors a line by its allocation state, which follows the name after two spaces.
func activityStyle(line string) style {
	for word := range strings.SplitSeq(line, "  ") {
		state, _, _ := strings.Cut(word, " ")
		switch api.AllocationState(strings.TrimSuffix(state, ":")) {
		case api.Allocated, api.AllocatedFromReserved, api.Accepted:
			return green
		case api.Reserved:
			return yellow
		case api.Rejected:
			return red
		case api.Skipped:
			return faint
		}
	}
	return plain
}
