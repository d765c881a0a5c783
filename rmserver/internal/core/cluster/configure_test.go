package cluster_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
)

// rotateQueues adds a queue, and removes the one that it added ten versions before.
func rotateQueues(h *harness) {
	conf, version := h.c.Conf()
	u := api.ConfUpdate{Add: []api.QueueUpdate{{Path: fmt.Sprint("root.q", version), Params: api.Entries{"state": "STOPPED"}}}}
	if version > 10 {
		u.Remove = []string{fmt.Sprint("root.q", version-10)}
	}
	next, err := conf.Apply(u)
	if err != nil {
		h.t.Fatalf("%v", err)
	}
	must(h, cluster.Configure(next, version))
}

func TestConfigurationSurvivesARestart(t *testing.T) {
	h := newHarness(t)
	for _, changes := range []int{1, 20, 1} {
		for range changes {
			rotateQueues(h)
		}
		before, version := h.c.Conf()
		h.restart()
		if after, now := h.c.Conf(); now != version || !maps.Equal(after.Properties, before.Properties) {
			t.Fatalf("version %d, %v, came back as %d, %v", version, before.Properties, now, after.Properties)
		}
	}
}

// storedChanges are what release 0.1.0 stored beside version 1 of a configuration.
var storedChanges = []record.ConfChange{
	{Version: 2, Properties: map[string]string{api.ConfPrefix + "maximum-applications": "7", api.ConfPrefix + "root.state": "STOPPED"}},
	{Version: 3, Properties: map[string]string{api.ConfPrefix + "root.state": ""}},
}

func TestStoredChangesAreMergedIntoTheConfiguration(t *testing.T) {
	h := newHarness(t)
	want := maps.Clone(h.stored.Conf.Properties)
	want[api.ConfPrefix+"maximum-applications"] = "7"
	h.stored.ConfChanges = storedChanges
	h.restart()
	if got := h.stored.Conf; got.Version != 3 || !maps.Equal(got.Properties, want) || len(h.stored.ConfChanges) > 0 {
		t.Errorf("stored %+v and the changes %v, want version 3, %v and no changes", got, h.stored.ConfChanges, want)
	}
}

func TestMissingChangeToTheConfigurationIsDamage(t *testing.T) {
	h := newHarness(t)
	h.stored.ConfChanges = storedChanges[1:]
	_, err := cluster.New(h.now, &h.stored, options)
	if err == nil || !strings.Contains(err.Error(), "damaged: the change to version 2 is missing") {
		t.Errorf("got %v", err)
	}
}
