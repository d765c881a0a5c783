package service

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/auth"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/manager"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

// Conf returns the scheduler's configuration.
func (s *Service) Conf(_ context.Context, caller *auth.Caller) (api.SchedulerConf, error) {
	if err := s.Authorize(caller, Users, Target{}); err != nil {
		return api.SchedulerConf{}, err
	}
	return confReport(s.currentConf()), nil
}

// ConfVersion returns the version of the scheduler's configuration.
func (s *Service) ConfVersion(_ context.Context, caller *auth.Caller) (int64, error) {
	if err := s.Authorize(caller, Users, Target{}); err != nil {
		return 0, err
	}
	_, version := s.currentConf()
	return version, nil
}

// ValidateConf returns the configuration that an update would lead to, and changes nothing.
func (s *Service) ValidateConf(_ context.Context, caller *auth.Caller, update api.ConfUpdate) (api.SchedulerConf, error) {
	if err := s.Authorize(caller, Users, Target{}); err != nil {
		return api.SchedulerConf{}, err
	}
	if !caller.Admin && expandedBytes(update) > maxValidatedBytes {
		return api.SchedulerConf{}, invalid("body", "with their queues' paths, its keys and values pass the limit of %d MiB for "+
			"a user; validate fewer at a time, or send an administrator's token", maxValidatedBytes>>20)
	}
	before, version := s.currentConf()
	after, err := before.Apply(update)
	if err != nil {
		return api.SchedulerConf{}, err
	}
	s.longRead(caller, func(c *cluster.Cluster, _ int64) { err = c.CheckConf(after) })
	if err != nil {
		return api.SchedulerConf{}, err
	}
	return confReport(after, version), nil
}

// maxValidatedBytes bounds the [expandedBytes] of an update from someone who is not an administrator.
const maxValidatedBytes = 8 << 20

// expandedBytes estimates the memory of an update once it is applied. That can be thousands of times
// its text, since a queue's path is repeated in each of its keys, and in each child that a key lists.
func expandedBytes(update api.ConfUpdate) (total int64) {
	const overhead = 64
	for _, queue := range slices.Concat(update.Add, update.Update, []api.QueueUpdate{{Params: update.Global}}) {
		for name, value := range queue.Params {
			items := int64(1 + strings.Count(value, ","))
			total += items*int64(overhead+len(queue.Path)+len(name)) + int64(len(value))
		}
	}
	return total
}

// ConfChange is the result of [Service.UpdateConf].
type ConfChange struct {
	Version int64
	// Warnings has those that are new, or about a key that changed.
	Warnings []api.ConfWarning
}

// UpdateConf applies an update, whole or not at all. If ifVersion is set, the
// configuration must still have that version.
func (s *Service) UpdateConf(ctx context.Context, caller *auth.Caller, update api.ConfUpdate, ifVersion *int64) (ConfChange, error) {
	if err := s.Authorize(caller, Admins, Target{}); err != nil {
		return ConfChange{}, err
	}
	// The update is parsed outside the manager's loop, so concurrent ones would make each other stale.
	s.confMu.Lock()
	defer s.confMu.Unlock()
	before, version := s.currentConf()
	if ifVersion != nil && *ifVersion != version {
		return ConfChange{}, cluster.StaleVersion(*ifVersion, version)
	}
	after, err := before.Apply(update)
	if err != nil {
		return ConfChange{}, err
	}
	if _, err := manager.Do(s.manager, cluster.Configure(after, version)); err != nil {
		return ConfChange{}, err
	}
	changed := before.Properties.Diff(after.Properties)
	s.audit(ctx, caller, "scheduler.configure", "scheduler-conf",
		confFields(before, version, changed), confFields(after, version+1, changed))
	return ConfChange{Version: version + 1, Warnings: after.WarningsSince(before)}, nil
}

func (s *Service) currentConf() (conf *queueconf.Config, version int64) {
	s.manager.Read(func(c *cluster.Cluster, _ int64) { conf, version = c.Conf() })
	return conf, version
}

func confReport(conf *queueconf.Config, version int64) api.SchedulerConf {
	report := api.SchedulerConf{Version: version, Warnings: conf.Warnings()}
	for _, name := range slices.Sorted(maps.Keys(conf.Properties)) {
		report.Properties = append(report.Properties, api.Property{Name: name, Value: conf.Properties[name]})
	}
	return report
}
