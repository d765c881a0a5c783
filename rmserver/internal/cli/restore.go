package cli

import (
	"cmp"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/store"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/store/etcdlog"
)

// restoreResult is the output of the command.
type restoreResult struct {
	BackupTime string   `json:"backupTime"`
	Epoch      int64    `json:"epoch"`
	Unknown    []string `json:"endedAsUnknown"`
}

func restoreCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "restore FILE {--data-dir DIR | --store URL}",
		Short: "Make a new store from a backup",
		Long: `Make a new store from a backup, which may be of either kind of store.

It replaces nothing: the data directory must have no state.db, or the prefix in
etcd no cluster. Stop the old servers first.

Nobody knows what ran after the backup, and nothing may run twice. So every
application that was live in it ends as UNKNOWN, schedules go on from now, and
ids that were given out before are refused. The nodes stop what they still run.`,
		Example: "  rmserver restore rmserver-monday.gz --data-dir ~/.rmserver\n" +
			"  rmserver restore rmserver-monday.gz --store etcd://10.0.0.1:2379/rmserver",
		Args: exactlyOneFile("name a file that rmserver backup wrote"),
	}
	var etcd etcdlog.Config
	dataDir := cmd.Flags().String("data-dir", "", "the `directory` to make a bbolt store in")
	var contentDir string
	storeFlags(cmd, &etcd, &contentDir)
	asJSON := jsonFlag(cmd)

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := checkStore(cmd, &etcd); err != nil {
			return err
		}
		if (*dataDir == "") == (etcd.URL == "") {
			return usagef("the store needs one place; give either --data-dir DIR or --store etcd://HOST:PORT/PREFIX")
		}
		backup, err := os.Open(args[0])
		if err != nil {
			return fmt.Errorf("cannot read the backup: %w", err)
		}
		defer backup.Close()
		var result restoreResult
		job := store.Restore{Backup: backup, Reconcile: result.reconcile}
		if etcd.URL != "" {
			err = job.IntoEtcd(cmd.Context(), contentDir, etcd)
		} else {
			err = job.IntoDirectory(*dataDir)
		}
		if err != nil {
			return err
		}
		out := newPrinter(cmd.OutOrStdout())
		out.json = *asJSON
		out.result(result, func() {
			out.printf("Restored the backup of %s into %s.\n", result.BackupTime, cmp.Or(etcd.URL, *dataDir))
			for _, id := range result.Unknown {
				out.printf("%s ended as UNKNOWN.\n", id)
			}
		})
		return out.err
	}
	return cmd
}

func (r *restoreResult) reconcile(live *record.Batch, backupTime time.Time, epoch int64) (*record.Batch, error) {
	changes, err := cluster.FailLiveAfterRestore(time.Now().UnixMilli(), backupTime.UnixMilli(), epoch, live)
	if err != nil {
		return nil, err
	}
	*r = restoreResult{BackupTime: backupTime.Format(time.RFC3339), Epoch: epoch, Unknown: []string{}}
	for i := range changes.Apps {
		if a := &changes.Apps[i]; a.Outcome.Reason == string(api.EndUnknown) {
			r.Unknown = append(r.Unknown, a.ID.String())
		}
	}
	return changes, nil
}
