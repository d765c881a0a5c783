// Package cli is rmserver's command line, with a file for each subcommand.
//
// The commands that call a server reach it through package client alone, so they
// work on Hadoop wherever it has the route. Results go to stdout, and all else to stderr.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"
)

// Run runs one command and returns its exit code. A failure is one line on stderr.
func Run(ctx context.Context, version string, args []string, stdout, stderr io.Writer) int {
	root := &cobra.Command{
		Use:     "rmserver",
		Short:   "A small resource manager that runs real processes and speaks Hadoop YARN's REST API",
		Version: version,

		SilenceErrors: true,
		SilenceUsage:  true,
	}
	addGroup(root, "Run and steer jobs",
		runCommand(), hadoopEnvCommand(), applicationCommand(), whyCommand(), logsCommand(), activitiesCommand(),
	)
	addGroup(root, "Operate a cluster",
		serveCommand(version),
		withNodeCommands(nodeCommand(version)),
		queueCommand(),
		backupCommand(), restoreCommand(),
		tokenCommand(),
	)
	root.AddCommand(versionCommand(version))
	root.SetArgs(withHadoopFlags(root, args))
	root.SetOut(stdout)
	root.SetErr(stderr)

	started := false
	trackStart(root, &started)
	cmd, err := root.ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	if !started { // an error before the command starts is a usage error
		err = usageError{err}
	}
	if !errors.Is(err, errReported) {
		_, _ = fmt.Fprintf(stderr, "rmserver: %s%s\n", escapeControls(oneLine(err)), hint(cmd, err))
	}
	return exitCode(err)
}

func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
	for _, cmd := range commands {
		cmd.GroupID = title
		root.AddCommand(cmd)
	}
}

// trackStart makes cmd and its subcommands set *started when they begin to run.
func trackStart(cmd *cobra.Command, started *bool) {
	if run := cmd.RunE; run != nil {
		cmd.RunE = func(cmd *cobra.Command, args []string) error {
			*started = true
			return run(cmd, args)
		}
	}
	for _, sub := range cmd.Commands() {
		trackStart(sub, started)
	}
}

// oneLine flattens cobra's suggestions and joined errors.
func oneLine(err error) string {
	return strings.NewReplacer("\n\n", "; ", "\n\t", " ", "\n", "; ").Replace(strings.TrimSpace(err.Error()))
}
