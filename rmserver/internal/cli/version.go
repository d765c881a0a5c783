package cli

import (
	"runtime"

	"github.com/spf13/cobra"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
)

func versionCommand(version string) *cobra.Command {
	cmd := &cobra.Command{Use: "version", Short: "Print this program's version", Args: cobra.NoArgs}
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		out, platform := newPrinter(cmd.OutOrStdout()), runtime.GOOS+"/"+runtime.GOARCH
		out.json = *asJSON
		info := map[string]any{"version": version, "dataFormat": record.Format, "go": runtime.Version(), "platform": platform}
		out.result(info, func() {
			out.printf("rmserver %s (data format %d, %s, %s)\n", version, record.Format, runtime.Version(), platform)
		})
		return out.err
	}
	return cmd
}
