package server

import (
	"cmp"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/store"
)

// Budgets bound what each user, and the history, may hold. 0 takes the default.
type Budgets struct {
	StoredMB, RecordsMB, Schedules, RunsPerSecond int
	KeepFinished, KeepFinishedMB                  int
}

// The defaults of [Budgets].
const (
	DefaultStoredMB = 4096
	// DefaultStoredInEtcdMB applies if all content is in etcd, whose quota is 2 GiB by default.
	DefaultStoredInEtcdMB = 640
	DefaultRecordsMB      = 128
	DefaultSchedules      = 1000
	DefaultRunsPerSecond  = 200
	DefaultKeepFinished   = 10_000
	DefaultKeepFinishedMB = 512
)

func (cfg Config) userBudgets() cluster.Budgets {
	b, storedMB := cfg.Budgets, DefaultStoredMB
	if cfg.Etcd.URL != "" && cfg.ContentDir == "" {
		storedMB = DefaultStoredInEtcdMB
	}
	return cluster.Budgets{
		StoredBytes:   int64(cmp.Or(b.StoredMB, storedMB)) << 20,
		RecordBytes:   int64(cmp.Or(b.RecordsMB, DefaultRecordsMB)) << 20,
		Schedules:     cmp.Or(b.Schedules, DefaultSchedules),
		RunsPerSecond: cmp.Or(b.RunsPerSecond, DefaultRunsPerSecond),
	}
}

func (cfg Config) historyLimit() store.HistoryLimit {
	return store.HistoryLimit{
		Apps:  int64(cmp.Or(cfg.Budgets.KeepFinished, DefaultKeepFinished)),
		Bytes: int64(cmp.Or(cfg.Budgets.KeepFinishedMB, DefaultKeepFinishedMB)) << 20,
	}
}
