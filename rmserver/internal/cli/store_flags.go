package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/server"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/store/etcdlog"
)

// storeFlags adds the flags that say where the store is.
func storeFlags(cmd *cobra.Command, cfg *etcdlog.Config, contentDir *string) {
	flags := cmd.Flags()
	flags.StringVar(&cfg.URL, "store", "bbolt",
		"where the state is kept: bbolt in the data directory, or the `URL` etcd://HOST:PORT,.../PREFIX (etcds:// for TLS)")
	flags.StringVar(contentDir, "content-dir", "",
		"a `directory` that all servers of a store in etcd share, for large files of applications (default: keep them in etcd)")
	flags.StringVar(&cfg.CAFile, "etcd-ca-file", "", "the `file` with the authority of etcd's certificate (default: the system's)")
	flags.StringVar(&cfg.CertFile, "etcd-cert-file", "", "the `file` with a certificate to show to etcd")
	flags.StringVar(&cfg.KeyFile, "etcd-key-file", "", "the `file` with that certificate's key")
	flags.StringVar(&cfg.User, "etcd-user", "", "the `name` to log in to etcd with")
	flags.StringVar(&cfg.PasswordFile, "etcd-password-file", "", "the `file` with that user's password")
}

// failoverFlags adds the flags of a server that shares its store with standbys.
func failoverFlags(cmd *cobra.Command, cfg *server.Config) {
	storeFlags(cmd, &cfg.Etcd, &cfg.ContentDir)
	flags := cmd.Flags()
	flags.BoolVar(&cfg.Etcd.NoCompact, "etcd-no-compact", false, "leave the compaction of etcd's history to etcd")
	durationVar(cmd, &cfg.Etcd.Lease, "lease", etcdlog.DefaultLease,
		"how long the active server may fail to respond before a standby takes over")
	flags.StringVar(&cfg.Advertise, "advertise", "",
		"the `URL` at which others reach this server, for standbys to redirect to (default: from --listen)")
	flags.StringSliceVar(&cfg.Peers, "peer", nil,
		"the `URL` of another server on the same store, for the embedded node and its ApplicationMasters; may be repeated")
}

// checkStore validates the store flags, and clears the URL if the store is bbolt.
func checkStore(cmd *cobra.Command, cfg *etcdlog.Config) (err error) {
	if cfg.URL != "bbolt" {
		if err := cfg.Check(); err != nil {
			return usageError{err}
		}
		return nil
	}
	cfg.URL = ""
	cmd.Flags().Visit(func(f *pflag.Flag) {
		if strings.HasPrefix(f.Name, "etcd-") || slices.Contains([]string{"content-dir", "lease", "advertise", "peer"}, f.Name) {
			err = usagef("--%s is for a store in etcd; add --store etcd://HOST:PORT, or leave it out", f.Name)
		}
	})
	return err
}
