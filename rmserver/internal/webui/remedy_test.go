//go:build all

package webui_test

import (
	"testing"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

func priority(p int32) func(*api.Submission) { return func(s *api.Submission) { s.Priority = &p } }

// Each dialog is confirmed with the values that it opens with, on a node whose size is no multiple of the minimum allocation.
func TestProposedValuesWork(t *testing.T) {
	t.Parallel()
	s := rmtest.Start(t, rmtest.Options{NodeSize: api.Size{MemoryMB: 24102, VCores: 7}})
	addQueues(t, s, "root.capped capacity=1w maximum-capacity=[memory=50%,vcores=25%]", "root.serial capacity=1w max-parallel-apps=1")
	b := signedIn(t, s, "/apps/"+submit(t, s, "too-large", memory(48204), command("true")))
	b.activate("Submit it again, changed")
	b.confirm("Submit")
	b.waitForElements("h1 .badge", "Succeeded")

	waitForState(t, s, submit(t, s, "one-vcore", inQueue("capped")), api.AppRunning)
	b.open("/apps/" + submit(t, s, "another-vcore", inQueue("capped")))
	b.activate("Change maximum-capacity")
	b.confirm("Change")
	b.waitForText("maximum-capacity is [memory=50%,vcores=29%].")
	b.waitForElements("h1 .badge", "Running")

	waitForState(t, s, submit(t, s, "holder", inQueue("serial")), api.AppRunning)
	submit(t, s, "urgent", inQueue("serial"), priority(5))
	b.open("/apps/" + submit(t, s, "patient", inQueue("serial")))
	b.activate("Raise its priority")
	b.confirm("Set priority")
	b.waitForText("The priority is 6.", "Number 1 in line")
	b.activate("Kill it")
	b.confirm("Kill")
	b.waitForElements("h1 .badge", "Running")

	// All three that run must end before the whole node is free.
	b.open("/apps/" + submit(t, s, "whole-node", memory(24064)))
	b.activate("Kill them")
	b.confirm("Kill")
	b.waitForElements("h1 .badge", "Running")
}

func TestAJobThatHasStartedIsNotSubmittedAgain(t *testing.T) {
	t.Parallel()
	s := rmtest.Start(t, rmtest.Options{})
	addQueues(t, s, "root.capped capacity=1w maximum-capacity=[memory=333]")
	id := submit(t, s, "over-cap", inQueue("capped"), memory(555))
	b := signedIn(t, s, "/apps/"+id)
	b.activate("Submit it again, changed")
	b.waitForText("It asks for 555.")

	d, err := s.Client.Diagnosis(t.Context(), id)
	check(t, err)
	raise, _ := d.RemedyOf(api.RemedySet)
	conf, err := s.Client.Conf(t.Context())
	check(t, err)
	check(t, s.Client.UpdateConf(t.Context(), raise.ConfUpdate(), conf.Version))
	waitForState(t, s, id, api.AppRunning)

	b.activateIn("dialog", "Submit")
	b.waitForText("The original has started meanwhile")
	apps, err := s.Client.Apps(t.Context(), api.AppFilter{})
	check(t, err)
	if len(apps) != 1 {
		t.Errorf("there are %d applications, want only the original", len(apps))
	}
}

func TestCopyHasTheLimitsAsTheyStandAndNoAdoptionTags(t *testing.T) {
	t.Parallel()
	s := rmtest.Start(t, rmtest.Options{NodeSize: api.Size{MemoryMB: 1024, VCores: 3}})
	id := submit(t, s, "too-large", memory(3333), func(sub *api.Submission) {
		sub.Tags.Tag = []string{"nightly", "terraform-key:prod/report", "terraform-job:0a1b"}
		sub.Timeouts.Timeout = []api.TimeoutSetting{
			{Type: api.Lifetime, TotalSeconds: new(1234.0)}, {Type: api.QueueTime, TotalSeconds: new(987.0)},
		}
	})
	b := signedIn(t, s, "/apps/"+id)
	b.activate("Submit it again, changed")
	b.waitForText("It asks for 3333.")
	for _, change := range []api.TimeoutSetting{
		{Type: api.Lifetime, TotalSeconds: new(30034.0)},
		{Type: api.QueueTime, ExpiryTime: api.Unlimited},
		{Type: api.RunTime, TotalSeconds: new(4321.0)},
	} {
		_, err := s.Client.SetTimeout(t.Context(), id, change)
		check(t, err)
	}
	check(t, s.Client.SetGrace(t.Context(), id, new(7.0)))
	b.confirm("Submit")
	b.waitForElements("h1 .badge", "Running")

	apps, err := s.Client.Apps(t.Context(), api.AppFilter{})
	check(t, err)
	copied := apps[0]
	if copied.Tags != "nightly" {
		t.Errorf("the copy has the tags %s, want only nightly", copied.Tags)
	}
	expiry, _ := copied.Timeouts.Of(api.Lifetime).Expiry()
	if lifetime := expiry.Sub(time.UnixMilli(copied.StartedTime)); lifetime != 30034*time.Second {
		t.Errorf("the copy has a lifetime of %v, want 30034s", lifetime)
	}
	if limit := copied.Timeouts.Of(api.QueueTime).TotalSeconds; limit != nil {
		t.Errorf("the copy has a queue timeout of %vs, want none", *limit)
	}
	if limit := copied.Timeouts.Of(api.RunTime).TotalSeconds; limit == nil || *limit != 4321 {
		t.Errorf("the copy has no run timeout of 4321s: %+v", copied.Timeouts)
	}
	if copied.GraceSeconds == nil || *copied.GraceSeconds != 7 {
		t.Error("the copy has no grace period of 7s")
	}
}
