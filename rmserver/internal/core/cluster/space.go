package cluster

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/refusal"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

// While the store is short of space, the cluster refuses whatever would add to its work. What it has accepted
// goes on, and gets containers until space is critical. Whatever ends or removes something is never refused.

// SetSpace tells the cluster how much space the store has. That is not stored.
func SetSpace(space api.StoreSpace) Command[None] {
	return func(c *Cluster, _ int64) (None, error) {
		c.space = space
		return None{}, nil
	}
}

// checkSpace refuses new work while the store is short of space.
func (c *Cluster) checkSpace() error {
	if c.space.State == "" || c.space.State == api.SpaceOK {
		return nil
	}
	return refusal.Errorf(api.CodeNoSpace, refusal.None, "the server takes no new work until it has space again: %s", c.space.Report)
}

// checkSpaceForSchedule lets a schedule be paused, and be put again as it is.
func (c *Cluster) checkSpaceForSchedule(s *schedule, settings record.ScheduleSettings) error {
	err := c.checkSpace()
	if err == nil || s == nil {
		return err
	}
	// The settings are compared as they are stored, where an empty list is the same as none.
	before := s.ScheduleSettings
	before.Paused = before.Paused || settings.Paused
	was, _ := json.Marshal(before)
	is, _ := json.Marshal(settings)
	if bytes.Equal(was, is) {
		return nil
	}
	return err
}

// checkSpaceForConf refuses a new queue. Other changes may be needed to stop a queue and remove it.
func (c *Cluster) checkSpaceForConf(conf *queueconf.Config) error {
	if slices.ContainsFunc(conf.Queues(), func(q *queueconf.Queue) bool { return c.conf.Queue(q.Path) == nil }) {
		return c.checkSpace()
	}
	return nil
}

// checkSpaceForAsks refuses an ApplicationMaster's heartbeat that asks for more containers.
func (c *Cluster) checkSpaceForAsks(a *app, asks []api.Ask) error {
	known := a.attempt().Asks
	for _, ask := range asks {
		i, found := findAsk(known, ask.ID)
		if !found || ask.Total > known[i].Total {
			return c.checkSpace()
		}
	}
	return nil
}

// MasterAlive counts as a heartbeat of an ApplicationMaster whose real one was refused for lack of space.
func MasterAlive(id api.AttemptID) Command[None] {
	return func(c *Cluster, now int64) (None, error) {
		a, err := c.appOfAM(id)
		if err == nil && a.attempt().Registered {
			c.expectAMHeartbeat(now, a, c.policy.MaxMs)
		}
		return None{}, err
	}
}

const schedulerPausedText = "No container is allocated while the server's store is short of space"

// schedulerPaused reports whether the store lacks the space for the records of more containers.
func (c *Cluster) schedulerPaused() bool {
	return c.space.State == api.SpaceCritical || c.space.State == api.SpaceFull
}

// whyWaiting returns a diagnosis that is cheap enough for a list: it has no blockers, and its Remedy
// only names the setting in the way. It has no reason unless the application waits.
func (c *Cluster) whyWaiting(a *app) api.Diagnosis {
	if d, waits := c.waitsForSpace(a); waits {
		return d
	}
	if f := c.sched.Diagnose(a.sched); f.Reason != "" {
		d := c.explain(f)
		d.Remedy = f.SettingAdvice()
		return d
	}
	return api.Diagnosis{}
}

// waitsForSpace returns the diagnosis of an application that asks for a container while the scheduler is paused.
func (c *Cluster) waitsForSpace(a *app) (api.Diagnosis, bool) {
	if !c.schedulerPaused() || len(a.pending) == 0 {
		return api.Diagnosis{}, false
	}
	return api.Diagnosis{
		Reason:       api.ReasonNoStoreSpace,
		Message:      schedulerPausedText + ".",
		WaitingHelps: true,
	}, true
}
