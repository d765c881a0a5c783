package cli

import (
	"math"

	"github.com/spf13/cobra"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/node"
)

// nodeFlags describe a node: the one of `rmserver node` or, with a prefix, the one embedded in `rmserver serve`.
type nodeFlags struct {
	prefix                                string
	cfg                                   node.Config
	retentionMB, maxLogMB, maxResourcesMB int64
	cacheMB, maxDiskMB                    int64
}

func (f *nodeFlags) register(cmd *cobra.Command, prefix string) {
	f.prefix = prefix
	flags := cmd.Flags()
	flags.StringVar(&f.cfg.Name, prefix+"name", "", "the node's name (default: the host's name at its first start)")
	flags.Int64Var(&f.cfg.Size.MemoryMB, prefix+"memory-mb", 0, "the memory to offer (default: the machine's)")
	flags.Int64Var(&f.cfg.Size.VCores, prefix+"vcores", 0, "the vcores to offer (default: the machine's)")
	flags.StringVar(&f.cfg.Rack, prefix+"rack", api.DefaultRack, "the node's rack")
	flags.StringVar(&f.cfg.Label, prefix+"label", "", "the node's label; only containers that ask for it run there")
	flags.StringVar(&f.cfg.Host, prefix+"host", "",
		"the name or IPv4 address at which Hadoop's jobs reach the node (default: the one from which it reaches the server)")
	flags.Uint16Var(&f.cfg.Port, prefix+"port", 0, "the `port` on which Hadoop's jobs reach the node (default: a free one, which it then keeps)")
	durationVar(cmd, &f.cfg.Retention, prefix+"retention", node.DefaultRetention,
		"how long to keep an ended container's directory and logs")
	flags.Int64Var(&f.retentionMB, prefix+"retention-mb", node.DefaultRetentionBytes>>20, "how much of those to keep in all")
	flags.Int64Var(&f.maxLogMB, prefix+"max-log-mb", node.DefaultMaxLogBytes>>20,
		"how much of each log to keep; the newest output stays")
	flags.Int64Var(&f.maxResourcesMB, prefix+"max-resources-mb", node.DefaultMaxResourceBytes>>20,
		"how much a container's local resources may take, once unpacked")
	flags.Int64Var(&f.maxDiskMB, prefix+"max-disk-mb", node.DefaultMaxDiskBytes>>20,
		"how much disk a container's working directory and logs may take")
	flags.Int64Var(&f.cfg.MaxDisk.Files, prefix+"max-files", node.DefaultMaxFiles, "how many files and directories a container may have")
	flags.Int64Var(&f.cacheMB, prefix+"cache-mb", node.DefaultCacheBytes>>20,
		"how much of applications' files to keep for later launches")
	flags.Int64Var(&f.cfg.MaxProcesses, prefix+"max-processes", node.DefaultMaxProcesses,
		"how many processes and threads a container may have, where its cgroup can count them")
	registerIsolation(cmd, prefix, &f.cfg.Isolation)
}

func (f *nodeFlags) config(cmd *cobra.Command) (*node.Config, error) {
	for _, amount := range []struct {
		flag  string
		value int64
	}{
		{"memory-mb", f.cfg.Size.MemoryMB}, {"vcores", f.cfg.Size.VCores},
		{"retention-mb", f.retentionMB}, {"max-log-mb", f.maxLogMB}, {"max-resources-mb", f.maxResourcesMB},
		{"max-processes", f.cfg.MaxProcesses}, {"cache-mb", f.cacheMB},
		{"max-disk-mb", f.maxDiskMB}, {"max-files", f.cfg.MaxDisk.Files},
	} {
		name := f.prefix + amount.flag
		if cmd.Flags().Changed(name) && (amount.value < 1 || amount.value > math.MaxInt32) {
			return nil, usagef("--%s %d is out of range; give 1 to %d", name, amount.value, math.MaxInt32)
		}
	}
	if err := api.ValidateNodeName(f.cfg.Name); err != nil && f.cfg.Name != "" {
		return nil, usagef("--%sname: %w", f.prefix, err)
	}
	if err := api.ValidateNodeHost(f.cfg.Host); err != nil && f.cfg.Host != "" {
		return nil, usagef("--%shost: %w", f.prefix, err)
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
	cfg.RetentionBytes = f.retentionMB << 20
	cfg.MaxLogBytes = f.maxLogMB << 20
	cfg.MaxResourceBytes = f.maxResourcesMB << 20
	cfg.MaxDisk.Bytes = f.maxDiskMB << 20
	cfg.CacheBytes = f.cacheMB << 20
	return &cfg, nil
}
