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

// churn adds a queue, and removes the one that it added ten versions before.
func churn(r *rig) {
	conf, version := r.c.Conf()
	u := api.ConfUpdate{Add: []api.QueueUpdate{{Path: fmt.Sprint("root.q", version), Params: api.Entries{"state": "STOPPED"}}}}
	if version > 10 {
		u.Remove = []string{fmt.Sprint("root.q", version-10)}
	}
	next, err := conf.Apply(u)
	if err != nil {
		r.t.Fatalf("%v", err)
	}
	must(r, cluster.Configure(next, version))
}

func TestConfigurationSurvivesARestart(t *testing.T) {
	r := newRig(t)
	for _, changes := range []int{1, 20, 1} {
		for range changes {
			churn(r)
		}
		before, version := r.c.Conf()
		r.restart()
		if after, now := r.c.Conf(); now != version || !maps.Equal(after.Properties, before.Properties) {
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
	r := newRig(t)
	want := maps.Clone(r.stored.Conf.Properties)
	want[api.ConfPrefix+"maximum-applications"] = "7"
	r.stored.ConfChanges = storedChanges
	r.restart()
	if got := r.stored.Conf; got.Version != 3 || !maps.Equal(got.Properties, want) || len(r.stored.ConfChanges) > 0 {
		t.Errorf("stored %+v and the changes %v, want version 3, %v and no changes", got, r.stored.ConfChanges, want)
	}
}

func TestMissingChangeToTheConfigurationIsDamage(t *testing.T) {
	r := newRig(t)
	r.stored.ConfChanges = storedChanges[1:]
	_, err := cluster.New(r.now, &r.stored, options)
	if err == nil || !strings.Contains(err.Error(), "damaged: the change to version 2 is missing") {
		t.Errorf("got %v", err)
	}
}
