package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client"
	"github.com/yarnform/terraform-provider-yarn/rmserver/retry"
)

// pollBackoff paces the commands that wait for a state: quickly at first, since most
// waits are short, and in the end twice a second.
var pollBackoff = retry.Backoff{Min: 10 * time.Millisecond, Max: 500 * time.Millisecond}

// session is one run of a command that calls a server.
type session struct {
	*client.Client
	// out prints results to stdout, and log prints progress and warnings to stderr.
	out, log *printer
}

// require fails, with the reason, if the server lacks a feature. action completes the sentence "cannot ...".
func (s *session) require(ctx context.Context, feature api.Feature, action string) error {
	caps, err := s.Capabilities(ctx)
	if err != nil {
		return err
	}
	if !caps.Has(feature) {
		return api.Errorf(api.CodeUnsupported, "", "cannot %s on %s: %s", action, caps.Server(), caps.Of(feature).Reason)
	}
	return nil
}

// clientCommand makes cmd call a server: it adds the connection flags and --json, and
// calls run with a session.
func clientCommand(cmd *cobra.Command, run func(ctx context.Context, s *session, args []string) error) *cobra.Command {
	connectionFlags(cmd)
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		c, err := connect(cmd)
		if err != nil {
			return err
		}
		s := &session{Client: c, out: newPrinter(cmd.OutOrStdout()), log: newPrinter(cmd.ErrOrStderr())}
		s.out.json = *asJSON
		if err := run(cmd.Context(), s, args); err != nil {
			return err
		}
		return s.out.err
	}
	return cmd
}

func jsonFlag(cmd *cobra.Command) *bool {
	return cmd.Flags().Bool("json", false, "print the result as JSON")
}

// connectionSettings lists the provider's most common settings, which have flags here. The others
// come from the environment. No secret has a flag, because other users can read a command line.
func connectionSettings(cfg *client.Config) []stringFlag {
	return []stringFlag{
		{&cfg.User, "user", "the `name` to act under (default: YARN_USER)"},
		{&cfg.TokenFile, "token-file", "the `file` that holds the token (default: YARN_TOKEN_FILE, or YARN_TOKEN)"},
		{&cfg.CAFile, "ca-file", "the `file` with the authorities to trust (default: YARN_CA_FILE)"},
		{&cfg.BasePath, "base-path", "the `path` that stands for /ws/v1 behind a gateway (default: YARN_BASE_PATH)"},
	}
}

type stringFlag struct {
	value       *string
	flag, usage string
}

func connectionFlags(cmd *cobra.Command) {
	cmd.Flags().StringSlice("server", nil,
		"the resource manager's `URL`, or several (default: YARN_ENDPOINTS, or from HADOOP_CONF_DIR)")
	for _, s := range connectionSettings(&client.Config{}) {
		cmd.Flags().String(s.flag, "", s.usage)
	}
}

// connect reads the flags that [connectionFlags] gave cmd. It sends nothing.
func connect(cmd *cobra.Command) (*client.Client, error) {
	cfg := client.Config{UserAgent: "rmserver/" + cmd.Root().Version}
	cfg.Endpoints, _ = cmd.Flags().GetStringSlice("server")
	for _, s := range connectionSettings(&cfg) {
		*s.value, _ = cmd.Flags().GetString(s.flag)
	}
	cfg = cfg.WithEnvironment()
	if len(cfg.Endpoints) == 0 && cfg.HadoopConfDir == "" {
		return nil, usagef("no server is given; give --server or set YARN_ENDPOINTS, for example to http://127.0.0.1:8088")
	}
	c, err := client.New(cfg)
	if err != nil {
		return nil, usageError{err}
	}
	return c, nil
}
