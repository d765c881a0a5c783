package service

import (
	"slices"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
)

// checkNeverSubmitted fails with [cluster.ErrIDUsed] if an earlier request was accepted under the id. A refusal for
// lack of space says that the application will not run, so the repeat of an accepted submission must not get one.
func (s *Service) checkNeverSubmitted(id api.AppID) error {
	if err := s.manager.AwaitCommands(); err != nil {
		return err
	}
	if s.isUsed(id) {
		return cluster.ErrIDUsed
	}
	return nil
}

// ifContentIsUnchanged guards the put of a schedule whose content found no space, and so is in no upload.
// Unless the user's schedule refers to that very content, it fails with noSpace.
func ifContentIsUnchanged(
	name string, spec *record.Spec, put cluster.Command[cluster.ScheduleView], noSpace error,
) cluster.Command[cluster.ScheduleView] {
	return func(c *cluster.Cluster, now int64) (cluster.ScheduleView, error) {
		old, found := c.Schedule(name)
		if !found || old.Spec.User != spec.User || !slices.Equal(old.Spec.Contents(), spec.Contents()) {
			return cluster.ScheduleView{}, noSpace
		}
		return put(c, now)
	}
}
