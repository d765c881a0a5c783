package cli

import (
	"cmp"
	"math"
	"strings"

	"github.com/spf13/cobra"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client/protocol"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/node"
)

// nodeFlags describe a node: that of `rmserver node`, or under a prefix the embedded one.
type nodeFlags struct {
	prefix                                string
	cfg                                   node.Config
	retentionMB, maxLogMB, maxResourcesMB int64
}

func (f *nodeFlags) register(cmd *cobra.Command, prefix string) {
	f.prefix = prefix
	flags := cmd.Flags()
	flags.StringVar(&f.cfg.Name, prefix+"name", "", "the node's name (default: the host's name at its first start)")
	flags.Int64Var(&f.cfg.Size.MemoryMB, prefix+"memory-mb", 0, "the memory to offer (default: the machine's)")
	flags.Int64Var(&f.cfg.Size.VCores, prefix+"vcores", 0, "the vcores to offer (default: the machine's)")
	flags.StringVar(&f.cfg.Rack, prefix+"rack", api.DefaultRack, "the node's rack")
	flags.StringVar(&f.cfg.Label, prefix+"label", "", "the node's label; only containers that ask for it run there")
	durationVar(cmd, &f.cfg.Retention, prefix+"retention", node.DefaultRetention, "how long to keep an ended container's directory and logs")
	flags.Int64Var(&f.retentionMB, prefix+"retention-mb", node.DefaultRetentionBytes>>20, "how much of those to keep in all")
	flags.Int64Var(&f.maxLogMB, prefix+"max-log-mb", node.DefaultMaxLogBytes>>20, "how much of each log to keep; the newest output stays")
	flags.Int64Var(&f.maxResourcesMB, prefix+"max-resources-mb", node.DefaultMaxResourceBytes>>20, "how much a container's local resources may take, once unpacked")
	registerIsolation(cmd, prefix, &f.cfg.Isolation)
}

func (f *nodeFlags) config(cmd *cobra.Command) (*node.Config, error) {
	for _, amount := range []struct {
		flag  string
		value int64
	}{
		{"memory-mb", f.cfg.Size.MemoryMB}, {"vcores", f.cfg.Size.VCores},
		{"retention-mb", f.retentionMB}, {"max-log-mb", f.maxLogMB}, {"max-resources-mb", f.maxResourcesMB},
	} {
		if name := f.prefix + amount.flag; cmd.Flags().Changed(name) && (amount.value < 1 || amount.value > math.MaxInt32) {
			return nil, usagef("--%s %d is out of range; give 1 to %d", name, amount.value, math.MaxInt32)
		}
	}
	if err := api.ValidateNodeName(f.cfg.Name); err != nil && f.cfg.Name != "" {
		return nil, usagef("--%sname: %w", f.prefix, err)
	}
	if err := api.ValidateRack(f.cfg.Rack); err != nil {
		return nil, usagef("--%srack: %w", f.prefix, err)
	}
	if err := api.ValidateLabel(f.cfg.Label); err != nil {
		return nil, usagef("--%slabel: %w", f.prefix, err)
	}
	if err := checkIsolation(f.prefix, f.cfg.Isolation); err != nil {
		return nil, err
	}
	cfg := f.cfg
	cfg.RetentionBytes, cfg.MaxLogBytes, cfg.MaxResourceBytes = f.retentionMB<<20, f.maxLogMB<<20, f.maxResourcesMB<<20
	return &cfg, nil
}

func nodeCommand(version string) *cobra.Command {
	var (
		own        nodeFlags
		logging    logFlags
		connection = protocol.Config{UserAgent: "rmserver-node/" + version}
	)
	cmd := &cobra.Command{
		Use:   "node --server URL --data-dir DIR",
		Short: "Join this machine to a cluster and run its containers",
		Long: `Join this machine to a cluster and run its containers.

The agent calls the server and listens on no port. It needs a token from
"rmserver token create --node NAME", in --token-file, YARN_TOKEN_FILE or
YARN_TOKEN. Containers go on when the agent stops, and it finds them again when
it starts.`,
		Example: "  rmserver node --server http://127.0.0.1:8088 --token-file ~/.rmserver/token --data-dir ~/.rmnode --name second",
		Args:    cobra.NoArgs,
	}
	cmd.Flags().StringSliceVar(&connection.Endpoints, "server", nil, "the server's `URL` (default: YARN_ENDPOINTS)")
	cmd.Flags().StringVar(&connection.TokenFile, "token-file", "", "the `file` that holds the node's token")
	cmd.Flags().StringVar(&connection.CAFile, "ca-file", "", "the `file` of the authorities that the agent and its masters trust (default: YARN_CA_FILE, or the system's)")
	cmd.Flags().StringVar(&own.cfg.DataDir, "data-dir", "", "the `directory` for the node's containers (required)")
	own.register(cmd, "")
	logging.register(cmd)

	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		connection, err := connection.WithEnvironment()
		if err != nil {
			return err
		}
		switch {
		case len(connection.Endpoints) == 0:
			return usagef("--server is missing; give the server's address, such as http://127.0.0.1:8088")
		case own.cfg.DataDir == "":
			return usagef("--data-dir is missing; name a directory to keep the containers in")
		}
		for _, address := range connection.Endpoints {
			if err := client.ValidateEndpoint(address); err != nil {
				return usagef("--server: %w", err)
			}
		}
		cfg, err := own.config(cmd)
		if err != nil {
			return err
		}
		cfg.Conn, err = protocol.Connect(connection)
		if err != nil {
			return err
		}
		cfg.Endpoints, cfg.Version, cfg.Log = strings.Join(connection.Endpoints, ","), version, logging.logger(cmd)
		cfg.CAFile, cfg.Private = connection.CAFile, []string{connection.TokenFile, cmp.Or(connection.ClientKeyFile, connection.ClientCertFile)}
		agent, err := node.Open(*cfg)
		if err != nil {
			return err
		}
		return agent.Run(cmd.Context())
	}
	return cmd
}
