//go:build all

package faults

import (
	"sync"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/rig"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

func TestClaimsHoldAcrossAFailover(t *testing.T) {
	t.Parallel()
	c := startCluster(t, rig.StartEtcd(t), rmtest.Options{NoNode: true})
	active, _ := c.AwaitActive()
	claiming := func(tag string) api.Submission {
		job := c.NewJob("true")
		job.Tags.Tag, job.Claim = []string{tag}, &api.TagClaim{Tag: tag}
		return job
	}
	live, ended := claiming("live"), claiming("ended")
	check(t, c.Client.Submit(t.Context(), live))
	check(t, c.Client.Submit(t.Context(), ended))
	_, err := c.Client.Kill(t.Context(), ended.ID)
	check(t, err)

	// The server dies among these, so some are sent to both servers.
	var rivals []api.Submission
	for range 7 {
		rivals = append(rivals, claiming("contested"))
	}
	var senders sync.WaitGroup
	for _, job := range rivals {
		senders.Go(func() {
			if err := c.Client.Submit(t.Context(), job); err != nil && api.CodeOf(err) != api.CodeTagClaimed {
				t.Error(err)
			}
		})
	}
	active.Kill()
	senders.Wait()

	check(t, c.Client.Submit(t.Context(), live)) // a repeat does not lose to itself
	for _, tag := range []string{"live", "ended", "contested"} {
		if err := c.Client.Submit(t.Context(), claiming(tag)); api.CodeOf(err) != api.CodeTagClaimed {
			t.Errorf("a later claim of %s: got %v, want a refusal", tag, err)
		}
		apps, err := c.Client.Apps(t.Context(), api.AppFilter{Tags: []string{tag}})
		check(t, err)
		if len(apps) != 1 {
			t.Errorf("%d applications have the tag %s, want 1", len(apps), tag)
		}
	}
}
