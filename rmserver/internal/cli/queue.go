package cli

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

func queueCommand() *cobra.Command {
	cmd := clientCommand(&cobra.Command{
		Use:   "queue [QUEUE]",
		Short: "Show the queues as a tree; import or change their settings",
		Long: `Show the queues as a tree, or one queue and those below it.

Guarantee, use and maximum are percentages of the whole cluster, in memory or
in vcores, whichever is the larger part. Use includes the resources that are
reserved for a container while a node empties.`,
		Args: cobra.MaximumNArgs(1),

		ValidArgsFunction: queuePaths.complete,
		Annotations:       map[string]string{notFoundHint: "rmserver queue"},
	}, func(ctx context.Context, s *session, args []string) error {
		top, err := s.Queues(ctx)
		if err == nil && len(args) > 0 {
			top, err = findQueue(top, args[0])
		}
		if err == nil {
			s.out.result(top, func() { printQueues(s.out, top) })
		}
		return err
	})
	cmd.AddCommand(queueImportCommand(), queueSetCommand())
	return cmd
}

// findQueue takes a path, or a name or the end of a path that only one queue has.
func findQueue(root api.Queue, name string) (api.Queue, error) {
	index := queueconf.IndexReport(&root)
	paths := index.Search(name)
	switch len(paths) {
	case 0:
		return root, api.Errorf(api.CodeNotFound, "", "there is no queue %q", name)
	case 1:
		return *index.Lookup(paths[0]), nil
	}
	return root, usagef("several queues are named %q; give one of %s", name, strings.Join(paths, ", "))
}

// walkQueues visits q and its descendants, each with the prefix that draws it in a tree.
// branch is the prefix of q, and indent begins that of every queue below it.
func walkQueues(q api.Queue, branch, indent string, visit func(q api.Queue, branch string)) {
	visit(q, branch)
	for i, child := range q.Children.Queue {
		if i < len(q.Children.Queue)-1 {
			walkQueues(child, indent+"├─ ", indent+"│  ", visit)
		} else {
			walkQueues(child, indent+"└─ ", indent+"   ", visit)
		}
	}
}

func printQueues(out *printer, top api.Queue) {
	var rows [][]any
	walkQueues(top, "", "", func(q api.Queue, branch string) {
		name := branch + q.Name
		state := styledText{plain, orDash(q.State)}
		waiting := styledText{plain, strconv.Itoa(q.PendingContainers)}
		if branch == "" {
			name = q.Path
		}
		if q.State != api.QueueRunning {
			state.style = red
		}
		if q.PendingContainers > 0 {
			waiting.style = yellow
		}
		rows = append(rows, []any{
			name, state, percent(q.AbsoluteCapacity), percent(q.AbsoluteUsedCapacity), percent(q.AbsoluteMaxCapacity),
			fmt.Sprintf("%d of %d MB", q.Used.MemoryMB, q.Maximum.MemoryMB),
			q.Applications, q.AllocatedContainers, q.ReservedContainers, waiting,
		})
	})
	out.table([]string{
		"QUEUE", "STATE", "GUARANTEE", "USE", "MAXIMUM", "MEMORY", "APPLICATIONS", "CONTAINERS", "RESERVED", "WAITING",
	}, rows)
}

func percent(p float64) string {
	return strings.TrimSuffix(strconv.FormatFloat(p, 'f', 1, 64), ".0") + "%"
}
