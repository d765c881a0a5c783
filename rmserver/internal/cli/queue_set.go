package cli

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

func queueSetCommand() *cobra.Command {
	return clientCommand(&cobra.Command{
		Use:   "set KEY=VALUE...",
		Short: "Change settings of the scheduler, all or none",
		Long: `Change settings of the scheduler, all or none.

A key is Hadoop's, with or without "` + api.ConfPrefix + `". An empty value
deletes its key. Where Terraform manages a setting, its next apply undoes this.
A key that would have no effect is stored, with a warning.
To create or remove a queue, use yarn_queue or yarn_queue_tree in Terraform.`,
		Example: "  rmserver queue set root.etl.capacity=70 root.default.capacity=30",
		Args:    cobra.MinimumNArgs(1),

		Annotations: map[string]string{notFoundHint: "rmserver queue"},
	}, func(ctx context.Context, s *session, args []string) error {
		wanted := map[string]string{}
		for _, arg := range args {
			key, value, ok := strings.Cut(arg, "=")
			if !ok || key == "" {
				return usagef("%q is not a setting; write it as root.etl.capacity=70", arg)
			}
			if !strings.HasPrefix(key, "yarn.") {
				key = api.ConfPrefix + key
			}
			wanted[key] = value
		}
		return setKeys(ctx, s, wanted)
	})
}

// keyChange is a key before and after.
type keyChange struct {
	Key    string `json:"key"`
	Before string `json:"before"`
	After  string `json:"after"`
	// Warnings say why the key has no effect.
	Warnings []string `json:"warnings,omitempty"`
}

func setKeys(ctx context.Context, s *session, wanted map[string]string) error {
	root, err := s.Queues(ctx)
	if err != nil {
		return err
	}
	conf, err := s.Conf(ctx)
	if err != nil {
		return err
	}
	update, stored := api.ConfUpdate{Global: api.Entries{}}, conf.Map()
	isQueue := func(path string) bool { return root.Find(path) != nil }
	var changes []keyChange
	for _, key := range slices.Sorted(maps.Keys(wanted)) {
		changes = append(changes, keyChange{Key: key, Before: stored[key], After: wanted[key]})
		queue, name := queueconf.SplitKey(key, isQueue)
		switch {
		case queue == queueconf.Global:
			update.Global[key] = wanted[key]
		case startsWithChildQueue(name):
			child, _, _ := strings.Cut(name, ".")
			return api.Errorf(api.CodeUnknownQueue, "",
				"there is no queue %s.%s, and this command creates none; create it in Terraform with yarn_queue or yarn_queue_tree", queue, child)
		case name == queueconf.KeyQueues:
			return usagef("%s would add or remove queues without draining them; use yarn_queue_tree for that", key)
		default:
			update.Update = append(update.Update, api.QueueUpdate{Path: queue, Params: api.Entries{name: wanted[key]}})
		}
	}
	// Only a dry run gives warnings on Hadoop. The version makes sure that they hold for the update.
	outcome, err := s.ValidateConf(ctx, update)
	if err != nil {
		return err
	}
	if err := s.UpdateConf(ctx, update, conf.Version); err != nil {
		return err
	}
	warnings := queueconf.WarningsOfChange(conf.Warnings, outcome.Warnings, slices.Collect(maps.Keys(wanted)))
	s.out.result(withWarnings(changes, warnings, stored), func() {
		for _, c := range changes {
			s.out.printf("%s: %s -> %s\n", c.Key, orDash(c.Before), styledText{bold, orDash(c.After)})
		}
	})
	for _, w := range warnings {
		s.log.warn(w.Key + ": " + w.Message)
	}
	return nil
}

// withWarnings puts each warning with its key. A key that lost its effect without being changed is added at the end.
func withWarnings(changes []keyChange, warnings []api.ConfWarning, stored map[string]string) []keyChange {
	changes = slices.Clone(changes)
	for _, w := range warnings {
		i := slices.IndexFunc(changes, func(c keyChange) bool { return c.Key == w.Key })
		if i < 0 {
			i = len(changes)
			changes = append(changes, keyChange{Key: w.Key, Before: stored[w.Key], After: stored[w.Key]})
		}
		changes[i].Warnings = append(changes[i].Warnings, w.Message)
	}
	return changes
}

// startsWithChildQueue reports whether what follows a queue's path in a key begins with the name of
// a child. Hadoop would store such a key, for a queue that it does not have.
func startsWithChildQueue(rest string) bool {
	first, _, dotted := strings.Cut(rest, ".")
	return dotted && !slices.Contains([]string{
		"accessible-node-labels", "auto-create-child-queue", "auto-queue-creation-v2", "intra-queue-preemption",
		"leaf-queue-template", "multi-node-sorting", "ordering-policy", "user-settings",
	}, first)
}
