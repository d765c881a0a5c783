package cli

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/yarnform/terraform-provider-yarn/rmserver/client"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client/protocol"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/node"
)

// nodeCommand runs the node agent.
func nodeCommand(version string) *cobra.Command {
	var (
		agentFlags nodeFlags
		logging    logFlags
		connection = protocol.Config{UserAgent: "rmserver-node/" + version}
	)
	cmd := &cobra.Command{
		Use:   "node --server URL --data-dir DIR",
		Short: "Join this machine to a cluster and run its containers",
		Long: `Join this machine to a cluster and run its containers.

The agent needs a token from "rmserver token create --node NAME", in --token-file,
YARN_TOKEN_FILE or YARN_TOKEN. Containers go on when the agent stops, and it finds
them again when it starts.

While the server offers Hadoop's RPC, the agent listens on one port, for Spark,
Flink and MapReduce. Otherwise it only calls the server.`,
		Example: "  rmserver node --server http://127.0.0.1:8088 --token-file ~/.rmserver/token --data-dir ~/.rmnode --name second",
		Args:    cobra.NoArgs,
	}
	cmd.Flags().StringSliceVar(&connection.Endpoints, "server", nil, "the server's `URL` (default: YARN_ENDPOINTS)")
	cmd.Flags().StringVar(&connection.TokenFile, "token-file", "", "the `file` that holds the node's token")
	cmd.Flags().StringVar(&connection.CAFile, "ca-file", "",
		"the `file` of the authorities that the agent and its ApplicationMasters trust (default: YARN_CA_FILE, or the system's)")
	cmd.Flags().StringVar(&agentFlags.cfg.DataDir, "data-dir", "", "the `directory` for the node's containers (required)")
	agentFlags.register(cmd, "")
	logging.register(cmd)

	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		connection, err := connection.WithEnvironment()
		if err != nil {
			return err
		}
		switch {
		case len(connection.Endpoints) == 0:
			return usagef("--server is missing; give the server's address, such as http://127.0.0.1:8088")
		case agentFlags.cfg.DataDir == "":
			return usagef("--data-dir is missing; name a directory to keep the containers in")
		}
		for _, address := range connection.Endpoints {
			if err := client.ValidateEndpoint(address); err != nil {
				return usagef("--server: %w", err)
			}
		}
		cfg, err := agentFlags.config(cmd)
		if err != nil {
			return err
		}
		cfg.Conn, err = protocol.Connect(connection)
		if err != nil {
			return err
		}
		cfg.Endpoints = strings.Join(connection.Endpoints, ",")
		cfg.Version = version
		cfg.Log = logging.logger(cmd)
		cfg.CAFile = connection.CAFile
		cfg.Private = []string{connection.TokenFile, cmp.Or(connection.ClientKeyFile, connection.ClientCertFile)}
		agent, err := node.Open(*cfg)
		if err != nil {
			return err
		}
		return agent.Run(cmd.Context())
	}
	return cmd
}
