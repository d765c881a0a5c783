package cli

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/node"
)

// containerUserVariable is the default of --container-user, for an image or a test that runs as root.
const containerUserVariable = "RMSERVER_CONTAINER_USER"

func registerIsolation(cmd *cobra.Command, prefix string, into *node.Isolation) {
	flags := cmd.Flags()
	flags.StringVar(&into.User, prefix+"container-user", os.Getenv(containerUserVariable),
		"the `user` that containers run as: a name, UID:GID, or self "+
			"(default: "+containerUserVariable+", else nobody under root, else self)")
	flags.StringArrayVar(&into.Environment, prefix+"container-env", nil,
		"a variable for every container, as `NAME=VALUE`, or NAME to pass on the node's own; may be repeated")
	flags.StringVar(&into.WorkDir, prefix+"work-dir", node.DefaultWorkDir,
		"the `directory` in which containers of another user work while they run")
	flags.BoolVar(&into.Waived, "no-isolation", false,
		"run the containers of all users without isolation, so that each can reach the others and the node's account")
	flags.StringVar(&into.Cgroup, prefix+"cgroup", node.AutoCgroup,
		"the `directory` of a cgroup v2 to run containers in, auto for one that systemd has delegated, or off")
}

func checkIsolation(prefix string, isolation node.Isolation) error {
	for _, entry := range isolation.Environment {
		if err := node.ValidateEnvironment(entry); err != nil {
			return usagef("--%scontainer-env: %w", prefix, err)
		}
	}
	return nil
}
