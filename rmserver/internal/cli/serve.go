package cli

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/flowcontrol"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/server"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/webui"
)

func serveCommand(version string) *cobra.Command {
	var (
		cfg       = server.Config{Version: version}
		embedded  nodeFlags
		logging   logFlags
		auth      string
		noNode    bool
		hadoopRPC bool
		groups    []string
	)
	cmd := &cobra.Command{
		Use:   "serve --data-dir DIR",
		Short: "Run the resource manager, with a node on this machine",
		Long: `Run the resource manager, with a node on this machine.

Whoever can submit can run commands on the nodes, so the server listens on
loopback and asks for a token. It writes the administrator's to DIR/token, and
"rmserver token create" makes those of users and nodes.
Containers go on when the server stops, and it finds them again when it starts.`,
		Example: "  rmserver serve --data-dir ~/.rmserver",
		Args:    cobra.NoArgs,
	}
	flags := cmd.Flags()
	flags.StringVar(&cfg.DataDir, "data-dir", "", "the `directory` for the store, the token and the node's containers (required)")
	flags.StringVar(&cfg.Listen, "listen", "127.0.0.1:8088",
		"the `address` to serve on; with port 0, DIR/endpoint tells which was chosen")
	flags.StringVar(&auth, "auth", "token", "`token`, or simple to trust ?user.name= as Hadoop does by default")
	flags.StringVar(&cfg.TLS.Cert, "tls-cert", "",
		"serve HTTPS with the certificate chain in this PEM `file`, which is read again when it changes")
	flags.StringVar(&cfg.TLS.Key, "tls-key", "", "the `file` that holds the certificate's key")
	flags.StringVar(&cfg.TLS.CA, "tls-ca", "",
		"the `file` of the certificate's private authority, for ApplicationMasters on this machine to trust")
	flags.StringArrayVar(&cfg.Hosts, "allow-host", nil, "a further host `name` that callers use for the server; may be repeated")
	flags.BoolVar(&cfg.AllowInsecure, "allow-insecure", false, "permit an address beyond loopback without tokens or without TLS")
	flags.BoolVar(&hadoopRPC, "hadoop-rpc", false,
		"serve Hadoop's RPC beyond loopback too, with its weak encryption; =false turns it off on loopback")
	flags.StringVar(&cfg.AuditLog, "audit-log", "", "append audit lines to this `file` as JSON (default: the log)")
	flags.StringArrayVar(&groups, "user-groups", nil,
		"the groups of a user without a token, as `USER=GROUP,...`, in place of the system's; may be repeated")
	budgetFlags(cmd, &cfg.Budgets)
	durationVar(cmd, &cfg.Grace, "grace", server.DefaultGrace, "the time from SIGTERM to SIGKILL when a container is stopped")
	durationVar(cmd, &cfg.NodeTimeout, "node-timeout", server.DefaultNodeTimeout,
		"how long a node may fail to respond, beyond its heartbeat interval, before it is lost")
	durationVar(cmd, &cfg.MasterTimeout, "master-timeout", server.DefaultMasterTimeout,
		"the same for an ApplicationMaster, whose attempt then fails")
	durationVar(cmd, &cfg.HadoopTimeout, "hadoop-master-timeout", server.DefaultHadoopTimeout,
		"the same for an ApplicationMaster that speaks Hadoop's RPC, and how long it may leave a container unused")
	flags.Int64Var(&cfg.SpoolMB, "spool-mb", flowcontrol.DefaultSpoolBytes>>20,
		"the disk space in which large requests and replies wait for slow clients")
	flags.IntVar(&cfg.UserConnections, "max-user-connections", flowcontrol.DefaultUserConnections,
		"how many connections one user may hold, and so how many requests at a time")
	flags.BoolVar(&noNode, "no-node", false, "run no containers on this machine")
	failoverFlags(cmd, &cfg)
	embedded.register(cmd, "node-")
	logging.register(cmd)
	cmd.SetFlagErrorFunc(suggestNodeFlag)

	cmd.RunE = func(cmd *cobra.Command, _ []string) (err error) {
		switch {
		case cfg.DataDir == "":
			return usagef("--data-dir is missing; name a directory to keep the cluster in")
		case auth != "token" && auth != "simple":
			return usagef("--auth %q is unknown; give token or simple", auth)
		case cfg.SpoolMB < 1 || cfg.SpoolMB > 1<<30:
			return usagef("--spool-mb %d is out of range; give 1 to %d", cfg.SpoolMB, 1<<30)
		case cfg.UserConnections < 1:
			return usagef("--max-user-connections %d would refuse every user; give at least 1", cfg.UserConnections)
		}
		cfg.SimpleAuth = auth == "simple"
		if flags.Changed("hadoop-rpc") {
			cfg.HadoopRPC = &hadoopRPC
		}
		cfg.Log = logging.logger(cmd)
		if err := cmp.Or(cfg.CheckListen(), cfg.CheckPeers()); err != nil {
			return usageError{err}
		}
		if err := checkStore(cmd, &cfg.Etcd); err != nil {
			return err
		}
		cfg.Groups, err = parseGroups(groups)
		if err != nil {
			return err
		}
		cfg.Node, err = embedded.config(cmd)
		if err != nil {
			return err
		}
		if noNode {
			cfg.Node = nil
		}
		cfg.Ready = func(endpoint string) {
			if cfg.SimpleAuth {
				cfg.Log.Info("ready", "endpoint", endpoint, "web_ui", endpoint+webui.Path, "auth", auth)
				return
			}
			path := filepath.Join(cfg.DataDir, server.TokenFile)
			absolute, _ := filepath.Abs(path)
			cfg.Log.Info("ready", "endpoint", endpoint, "web_ui", endpoint+webui.Path, "token_file", cmp.Or(absolute, path))
		}
		return server.Run(cmd.Context(), cfg)
	}
	return cmd
}

// suggestNodeFlag names the embedded node's flag to someone who gives it as diagnostics do, without its prefix.
func suggestNodeFlag(cmd *cobra.Command, err error) error {
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if ok && cmd.Flags().Lookup("node-"+unknown.GetSpecifiedName()) != nil {
		return fmt.Errorf("%w; for the node on this machine, give --node-%s", err, unknown.GetSpecifiedName())
	}
	return err
}

func parseGroups(entries []string) (map[string][]string, error) {
	groups := map[string][]string{}
	for _, entry := range entries {
		user, list, ok := strings.Cut(entry, "=")
		if !ok || user == "" {
			return nil, usagef("--user-groups %q names no user; write it as alice=etl,ops", entry)
		}
		groups[user] = strings.FieldsFunc(list, func(r rune) bool { return r == ',' || r == ' ' })
	}
	return groups, nil
}
