package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/fileutil"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/server"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/store"
)

func backupCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "backup FILE",
		Short: "Copy the store to a file, while the server runs",
		Long: `Copy the store to a file, as it was at one moment, while the server runs.

It takes an administrator's token. With --data-dir it finds the address and the
token there, and also works while that server is stopped. FILE is replaced only
by a copy that has been read back whole. It holds the applications' secrets,
so only its owner may read it.`,
		Example: "  rmserver backup rmserver-monday.gz\n  rmserver backup --data-dir ~/.rmserver rmserver-monday.gz",
		Args:    exactlyOneFile("name the file to write"),
	}
	dataDir := cmd.Flags().String("data-dir", "", "the `directory` of a server on this machine, in place of --server")
	connectionFlags(cmd)
	asJSON := jsonFlag(cmd)
	cmd.MarkFlagsMutuallyExclusive("data-dir", "server")

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		records, err := saveBackup(args[0], func(w io.Writer) error { return takeBackup(cmd.Context(), cmd, *dataDir, w) })
		if err != nil {
			return err
		}
		out := newPrinter(cmd.OutOrStdout())
		out.json = *asJSON
		out.result(map[string]any{"file": args[0], "records": records}, func() {
			out.printf("Wrote %v records to %s.\n", records, args[0])
		})
		return out.err
	}
	return cmd
}

func exactlyOneFile(remedy string) cobra.PositionalArgs {
	return func(_ *cobra.Command, args []string) error {
		if len(args) != 1 || args[0] == "" || args[0] == "-" {
			return fmt.Errorf("one FILE is needed; %s", remedy)
		}
		return nil
	}
}

func takeBackup(ctx context.Context, cmd *cobra.Command, dataDir string, w io.Writer) error {
	if dataDir != "" {
		err := store.BackupDirectory(dataDir, w)
		if !errors.Is(err, store.ErrInUse) {
			return err
		}
		endpoint, err := os.ReadFile(filepath.Join(dataDir, server.EndpointFile))
		if err != nil {
			return fmt.Errorf("the server of %s is not ready: %w; try again when it is", dataDir, err)
		}
		flags, token := cmd.Flags(), filepath.Join(dataDir, server.TokenFile)
		_ = flags.Set("server", strings.TrimSpace(string(endpoint)))
		if _, err := os.Stat(token); err == nil && !flags.Changed("token-file") {
			_ = flags.Set("token-file", token)
		}
	}
	c, err := connect(cmd)
	if err != nil {
		return err
	}
	return c.Backup(ctx, w)
}

// saveBackup writes a backup to a temporary file, verifies it, and only then renames it to path.
// It refuses to replace a file that is not a backup.
func saveBackup(path string, write func(io.Writer) error) (records int, err error) {
	if info, err := os.Lstat(path); err == nil && (!info.Mode().IsRegular() || info.Size() > 0 && !store.IsBackup(path)) {
		return 0, fmt.Errorf("%s exists and is not a backup; choose another name", path)
	}
	f, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+".*")
	if err != nil {
		return 0, fmt.Errorf("cannot write the backup: %w; choose another place", err)
	}
	defer os.Remove(f.Name())
	defer f.Close()
	if err := write(f); err != nil {
		return 0, err
	}
	if _, err := f.Seek(0, io.SeekStart); err != nil {
		return 0, err
	}
	records, err = store.CheckBackup(f)
	if err != nil {
		return 0, fmt.Errorf("the copy was not kept: %w", err)
	}
	if err := cmp.Or(f.Sync(), f.Close()); err != nil {
		return 0, fmt.Errorf("cannot write the backup: %w", err)
	}
	return records, fileutil.Rename(f.Name(), path)
}
