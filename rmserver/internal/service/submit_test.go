package service

import (
	"log/slog"
	"sync"
	"testing"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/manager"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/store"
)

func TestSubmissionFromBeforeAMigrationCanBeRepeated(t *testing.T) {
	log := slog.New(slog.DiscardHandler)
	st, err := store.Open(t.TempDir(), time.Now(), store.HistoryLimit{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = st.Close() })
	m, err := manager.New(st, st.StartInfo().Epoch, cluster.Options{}, log)
	if err != nil {
		t.Fatal(err)
	}
	var running sync.WaitGroup
	running.Go(func() { _ = m.Run(t.Context()) })
	t.Cleanup(running.Wait)

	sub := api.Submission{ID: m.NewID().String(), Size: api.Size{MemoryMB: 64, VCores: 1}}
	migrated, repeat := specFromSubmission(&sub, "ana"), specFromSubmission(&sub, "ana")
	migrated.WithoutUserToken, repeat.Admin = true, true
	if _, err := manager.Do(m, cluster.Submit(migrated, nil)); err != nil {
		t.Fatal(err)
	}
	if err := New(Config{Log: log}, m, st).checkRepeat(repeat); err != nil {
		t.Error(err)
	}
}
