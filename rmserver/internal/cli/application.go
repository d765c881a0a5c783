package cli

import (
	"context"
	"slices"
	"strings"
	"unicode"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// applicationFlags are those of `yarn application`.
type applicationFlags struct {
	list                       bool
	states, types, tags, kill  []string
	status, id, moveID         string
	lifetime, queue, moveQueue string
	priority                   int32
}

// applicationActions are the flags that say what to do. Exactly one must be given.
var applicationActions = []string{"list", "status", "kill", "updateLifetime", "updatePriority", "changeQueue", "movetoqueue"}

func applicationCommand() *cobra.Command {
	var f applicationFlags
	cmd := &cobra.Command{
		Use:     "application",
		Aliases: []string{"app"},
		Short:   "List, show, kill and change applications, as `yarn application` does",
		Long: `List, show, kill and change applications.

The flags and the output are those of Hadoop's "yarn application", so its
scripts keep working. A flag takes one dash or two.`,
		Example: `  rmserver application -list -appStates ACCEPTED
  rmserver application -status application_1767225600000_0042
  rmserver application -appId application_1767225600000_0042 -updateLifetime 30m`,
		Args: cobra.NoArgs,
	}
	flags := cmd.Flags()
	flags.BoolVar(&f.list, "list", false, "list applications: those that have not ended, unless -appStates says otherwise")
	flags.StringSliceVar(&f.states, "appStates", nil, "with -list, the `states` to show, or ALL")
	flags.StringSliceVar(&f.types, "appTypes", nil, "with -list, the `types` to show")
	flags.StringSliceVar(&f.tags, "appTags", nil, "with -list, the `tags` of which an application must have one")
	flags.StringVar(&f.status, "status", "", "show the application with this `ID`")
	flags.StringSliceVar(&f.kill, "kill", nil, "kill the applications with these `IDs`, and wait for their end")
	flags.StringVar(&f.id, "appId", "", "the `ID` of the application to change")
	flags.StringVar(&f.lifetime, "updateLifetime", "",
		"with -appId, end it this `time` from now: seconds, a duration such as 1h30m, or unlimited; or at this timestamp")
	flags.Int32Var(&f.priority, "updatePriority", 0, "with -appId, its new `priority`; higher goes first")
	flags.StringVar(&f.queue, "changeQueue", "", "with -appId, the `queue` to move it to")
	flags.StringVar(&f.moveID, "movetoqueue", "", "with -queue, the `ID` of an application to move; an older form of -changeQueue")
	flags.StringVar(&f.moveQueue, "queue", "", "with -movetoqueue, the `queue`")
	for _, name := range []string{"status", "kill", "appId", "movetoqueue"} {
		completeFlag(cmd, name, liveApplications)
	}
	completeFlag(cmd, "changeQueue", queuePaths)
	completeFlag(cmd, "queue", queuePaths)

	cmd.PreRunE = func(*cobra.Command, []string) error { return f.check(flags) }
	return clientCommand(cmd, func(ctx context.Context, s *session, _ []string) error {
		switch {
		case f.list:
			return listApplications(ctx, s, f)
		case f.status != "":
			return showApplication(ctx, s, f.status)
		case len(f.kill) > 0:
			return killApplications(ctx, s, f.kill)
		case f.moveID != "":
			return moveApplication(ctx, s, f.moveID, f.moveQueue)
		case f.queue != "":
			return moveApplication(ctx, s, f.id, f.queue)
		case f.lifetime != "":
			return updateLifetime(ctx, s, f.id, f.lifetime)
		}
		return updatePriority(ctx, s, f.id, f.priority)
	})
}

func (f *applicationFlags) check(flags *pflag.FlagSet) error {
	given := slices.DeleteFunc(slices.Clone(applicationActions), func(name string) bool {
		value := flags.Lookup(name).Value.String()
		return !flags.Changed(name) || value == "" || value == "[]" || value == "false"
	})
	if len(given) != 1 {
		return usagef("give exactly one of -%s", strings.Join(applicationActions, ", -"))
	}
	action := given[0]
	for _, option := range []struct {
		name, placeholder string // a flag without a placeholder is optional
		actions           []string
	}{
		{"appStates", "", []string{"list"}},
		{"appTypes", "", []string{"list"}},
		{"appTags", "", []string{"list"}},
		{"appId", "ID", []string{"updateLifetime", "updatePriority", "changeQueue"}},
		{"queue", "QUEUE", []string{"movetoqueue"}},
	} {
		applies := slices.Contains(option.actions, action)
		switch {
		case !applies && flags.Changed(option.name):
			return usagef("-%s does not go with -%s, but with -%s", option.name, action, strings.Join(option.actions, " or -"))
		case applies && option.placeholder != "" && flags.Lookup(option.name).Value.String() == "":
			return usagef("-%s needs -%s %s", action, option.name, option.placeholder)
		}
	}
	for _, id := range append([]string{f.status, f.id, f.moveID}, f.kill...) {
		if _, err := api.ParseAppID(id); err != nil && id != "" {
			return usageError{err}
		}
	}
	return nil
}

// withHadoopFlags rewrites the arguments of the application command for cobra.
// Hadoop's flags have one dash, and a list may be several arguments.
func withHadoopFlags(root *cobra.Command, args []string) []string {
	if len(args) > 2 && strings.HasPrefix(args[0], cobra.ShellCompRequestCmd) { // the last word is being typed
		return slices.Concat(args[:1], withHadoopFlags(root, args[1:len(args)-1]), args[len(args)-1:])
	}
	cmd, _, err := root.Find(args[:min(len(args), 1)])
	if err != nil || cmd.Name() != "application" {
		return args
	}
	cmd.InitDefaultHelpFlag()
	out := []string{args[0]}
	list := "" // the flag whose values are being read
	for _, arg := range args[1:] {
		name, _, inline := strings.Cut(strings.TrimLeft(arg, "-"), "=")
		flag := cmd.Flags().Lookup(name)
		switch {
		case flag != nil && strings.HasPrefix(arg, "-"):
			arg, list = "--"+strings.TrimLeft(arg, "-"), ""
			if flag.Value.Type() == "stringSlice" && !inline {
				list = arg
			}
		case strings.HasPrefix(arg, "-"):
			list = ""
			if len(name) > 1 && unicode.IsLetter(rune(name[0])) && !takesValue(cmd, out[len(out)-1]) {
				arg = "--" + strings.TrimLeft(arg, "-") // so that the error names the whole flag, not its first letter
			}
		case list != "" && out[len(out)-1] != list:
			out = append(out, list)
		}
		out = append(out, arg)
	}
	return out
}

// takesValue reports whether arg is a flag whose value is the next argument.
func takesValue(cmd *cobra.Command, arg string) bool {
	name, isFlag := strings.CutPrefix(arg, "--")
	flag := cmd.Flags().Lookup(name)
	return isFlag && flag != nil && flag.NoOptDefVal == ""
}
