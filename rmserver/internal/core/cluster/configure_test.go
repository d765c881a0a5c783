package cluster_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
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

func TestConfigurationIsStoredAsFewAndSmallChanges(t *testing.T) {
	r := newRig(t)
	for _, changes := range []int{1, 97, 1, 1, 250} {
		for range changes {
			churn(r)
			if stored := r.stored.ConfChanges; len(stored) >= 100 || len(stored) > 0 && len(stored[len(stored)-1].Properties) > 3 {
				t.Fatalf("%d changes are stored, the last of them %v", len(stored), stored[len(stored)-1])
			}
		}
		before, version := r.c.Conf()
		r.restart()
		if after, now := r.c.Conf(); now != version || !maps.Equal(after.Properties, before.Properties) {
			t.Fatalf("version %d, %v, came back as %d, %v", version, before.Properties, now, after.Properties)
		}
	}
}

func TestMissingChangeToTheConfigurationIsDamage(t *testing.T) {
	r := newRig(t)
	churn(r)
	churn(r)
	r.stored.ConfChanges = r.stored.ConfChanges[1:]
	if _, err := cluster.New(r.now, &r.stored, options); err == nil || !strings.Contains(err.Error(), "damaged: the change to version 2 is missing") {
		t.Errorf("got %v", err)
	}
}
