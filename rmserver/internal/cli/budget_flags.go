package cli

import (
	"fmt"
	"math"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/server"
)

// budgetFlags adds the flags that bound what each user, and the history, may hold.
func budgetFlags(cmd *cobra.Command, b *server.Budgets) {
	add := func(into *int, name string, initial int, usage string) {
		*into = initial
		cmd.Flags().Var(budgetFlag{into}, name, usage)
	}
	add(&b.StoredMB, "user-stored-mb", 0, fmt.Sprintf(
		"the `MiB` of files and records in a user's live applications and schedules (default %d, or %d in etcd without --content-dir)",
		server.DefaultStoredMB, server.DefaultStoredInEtcdMB))
	add(&b.RecordsMB, "user-records-mb", server.DefaultRecordsMB, "the `MiB` of those records that the server also holds in memory")
	add(&b.Schedules, "user-schedules", server.DefaultSchedules, "how many schedules a user may have")
	add(&b.RunsPerSecond, "user-runs-per-second", server.DefaultRunsPerSecond,
		"how many applications a user and their schedules may submit each second, over a minute")
	add(&b.KeepFinished, "keep-finished", server.DefaultKeepFinished, "how many finished applications to remember")
	add(&b.KeepFinishedMB, "keep-finished-mb", server.DefaultKeepFinishedMB, "the `MiB` that those may take, with their files")
}

// budgetFlag takes a whole number from 1.
type budgetFlag struct{ value *int }

func (budgetFlag) Type() string { return "int" }

func (f budgetFlag) String() string { return strconv.Itoa(*f.value) }

func (f budgetFlag) Set(text string) error {
	n, err := strconv.ParseInt(text, 0, 32)
	if err != nil || n < 1 {
		return fmt.Errorf("give a whole number from 1 to %d", math.MaxInt32)
	}
	*f.value = int(n)
	return nil
}
