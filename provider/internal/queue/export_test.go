package queue

import (
	"maps"
	"slices"
	"testing"
)

// expectEveryRow fails unless keys has one for each setting, so that a new row cannot go untested.
func expectEveryRow(t *testing.T, table *settingTable, keys map[string]string) {
	t.Helper()
	for i, s := range table.rows {
		if !slices.ContainsFunc(slices.Collect(maps.Keys(keys)), func(key string) bool { return table.row(key) == &table.rows[i] }) {
			t.Errorf("the test does not set %s", s.name)
		}
	}
}

// ExpectEveryQueueSetting is [expectEveryRow] for the attributes of a queue.
func ExpectEveryQueueSetting(t *testing.T, keys map[string]string) {
	t.Helper()
	expectEveryRow(t, queueSettings, keys)
}

// ExpectEverySchedulerSetting is [expectEveryRow] for the attributes of yarn_scheduler_settings.
func ExpectEverySchedulerSetting(t *testing.T, keys map[string]string) {
	t.Helper()
	expectEveryRow(t, schedulerSettings, keys)
}
