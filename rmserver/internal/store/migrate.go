package store

import (
	"bytes"
	"errors"
	"fmt"
	"maps"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/blob"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
)

// A store of format 2 is migrated by the first server that starts on it, before that serves anything.
//
// The start record gets the new format first, so that release 0.1.0 refuses a store that is half migrated. The
// same transaction writes keyMigration. Each later one migrates a few records and stores how far it got. So
// memory is bounded, and after a crash or a failover the next server goes on from there.

// migrationStep rewrites or indexes the records under one prefix.
type migrationStep struct {
	prefix string
	// apply is called for each record in the order of the keys, and takes effect exactly once. It must add no
	// key under the prefix. Content that it puts into the upload can be referred to in the same transaction.
	apply func(t table, upload *Upload, key string, value []byte) error
}

// migrationSteps lead from format 2 to format 3. The stored progress is an index into them.
var migrationSteps = []migrationStep{
	{prefixSpec, splitLaunchOf(func(r *record.Spec) *record.Launch { return &r.Launch })},
	{prefixSchedule, splitLaunchOf(scheduleLaunch)},
	{prefixContainer, splitLaunchOf(func(r *record.Container) *record.Launch { return r.Launch })},
	{prefixEnded, indexEnded},
	{prefixSchedule, markAdminOfSchedule},
	{prefixLive, markAdminOfApp},
}

// migrationProgress is stored while a migration is incomplete.
type migrationProgress struct {
	Step int `json:"step"`
	// Next is the key from which the step goes on.
	Next string `json:"next,omitempty"`
}

// migrate completes the migration, if there is one to do. The collector is not running yet.
func (s *Store) migrate() error {
	for first := true; ; first = false {
		var progress *migrationProgress
		if err := s.view(func(t table) error { return t.get(keyMigration, &progress) }); err != nil || progress == nil {
			return err
		}
		if first {
			s.sweep() // an earlier try may have left files, whose space this one needs
		}
		upload := s.NewUpload()
		err := s.update(func(t table) error { return t.migrateSome(upload, *progress) }, nil)
		upload.Close()
		s.deleteGarbage()
		if err != nil {
			return fmt.Errorf("migrating to format %d: %w", record.Format, err)
		}
	}
}

// migrateSome migrates as many records as suit one transaction.
func (t table) migrateSome(upload *Upload, progress migrationProgress) error {
	for records, size := 0, 0; progress.Step < len(migrationSteps); {
		if records >= maxTransactionChanges || size >= maxTransactionBytes {
			return t.put(keyMigration, progress)
		}
		step := migrationSteps[progress.Step]
		key, value := t.b.Cursor().Seek([]byte(max(progress.Next, step.prefix)))
		if !bytes.HasPrefix(key, []byte(step.prefix)) {
			progress = migrationProgress{Step: progress.Step + 1}
			continue
		}
		progress.Next = string(key) + "\x00"
		records++
		size += len(value)
		if err := step.apply(t, upload, string(key), value); err != nil {
			return err
		}
	}
	return t.delete(keyMigration)
}

func scheduleLaunch(r *record.Schedule) *record.Launch {
	if r.Spec == nil {
		return nil
	}
	return &r.Spec.Launch
}

// splitLaunchOf returns the step that moves the large parts of a record's launch to the content store.
func splitLaunchOf[R any](launchOf func(*R) *record.Launch) func(table, *Upload, string, []byte) error {
	return func(t table, upload *Upload, key string, value []byte) error {
		if !bytes.Contains(value, []byte(`"launch":`)) { // most containers have none
			return nil
		}
		r := new(R)
		if err := decode([]byte(key), value, r); err != nil {
			return err
		}
		launch := launchOf(r)
		if launch.InlineBytes() <= blob.MaxInlineBytes {
			return nil
		}
		// The runs of a schedule differ only in this variable, so they share the rest if it stays inline.
		scheduled := map[string]string{}
		if spec, ok := any(r).(*record.Spec); ok && spec.Schedule != "" {
			scheduled[api.EnvScheduledTime] = launch.Environment[api.EnvScheduledTime]
			delete(launch.Environment, api.EnvScheduledTime)
		}
		split, err := blob.SplitLaunch(*launch, upload.Put)
		if err != nil {
			return err
		}
		maps.Copy(scheduled, split.Environment)
		split.Environment = scheduled
		*launch = split
		return t.put(key, r)
	}
}

// indexEnded is the migration of one entry of format 2's history, which was a single list for all users.
// Format 2 had no bound on bytes, so the entry counts none. Otherwise an upgrade could erase most outcomes.
func indexEnded(t table, _ *Upload, key string, value []byte) error {
	var appKey string
	if err := decode([]byte(key), value, &appKey); err != nil {
		return err
	}
	var app record.App
	if err := t.get(prefixDone+appKey, &app); err != nil {
		return err
	}
	u := &userHistory{user: app.User}
	if err := t.get(prefixHistoryUser+u.user, u); err != nil {
		return err
	}
	return errors.Join(t.addToHistory(u, historyEntry{App: appKey}, app.Finished), t.delete(key), t.delete(keyEndedRange))
}
