package hadoop

import (
	"cmp"
	"context"
	"fmt"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// schedulerType is what Hadoop's report on its queues calls the scheduler.
type schedulerType string

const (
	capacityScheduler schedulerType = "capacityScheduler"
	fairScheduler     schedulerType = "fairScheduler"
)

var schedulerNames = map[schedulerType]string{fairScheduler: "Fair Scheduler", "fifoScheduler": "FIFO Scheduler"}

func (s schedulerType) name() string { return cmp.Or(schedulerNames[s], string(s)) }

// capacitySchedulerFeatures says what another scheduler does in place of each feature that needs the Capacity Scheduler.
var capacitySchedulerFeatures = map[api.Feature]string{
	api.FeatureQueues:         "whose queues can be neither read nor changed from here",
	api.FeaturePriorities:     "which ignores the priorities of applications",
	api.FeatureNodeLabels:     "which ignores node labels",
	api.FeatureLiveActivities: "which records no activities",
}

// lacks returns the reason why the scheduler does not have f, or "" if it is no obstacle.
func (s schedulerType) lacks(f api.Feature) string {
	instead, needed := capacitySchedulerFeatures[f]
	if !needed || s == capacityScheduler || s == "" {
		return ""
	}
	return fmt.Sprintf("This Hadoop runs the %s, %s. That takes the Capacity Scheduler, which yarn.resourcemanager.scheduler.class selects.",
		s.name(), instead)
}

// require refuses a field that needs a feature which the scheduler lacks.
func (s schedulerType) require(f api.Feature, field string) error {
	if reason := s.lacks(f); reason != "" {
		return api.Errorf(api.CodeUnsupported, field, "%s", reason)
	}
	return nil
}

// scheduler asks once which scheduler Hadoop runs. It is "" if the caller may not know, as behind some gateways.
func (b *Backend) scheduler(ctx context.Context) (schedulerType, error) {
	if known := b.cache.scheduler.Load(); known != nil {
		return *known, nil
	}
	return sharedRead(ctx, &b.reads, "/scheduler", b.readSchedulerType)
}

func (b *Backend) readSchedulerType(ctx context.Context) (schedulerType, error) {
	reply, err := readScheduler[struct {
		SchedulerInfo struct{ Type schedulerType }
	}](ctx, b.conn)
	if code := api.CodeOf(err); err != nil && code != api.CodeForbidden && code != api.CodeNoRoute {
		return "", err
	}
	b.cache.scheduler.Store(&reply.SchedulerInfo.Type)
	return reply.SchedulerInfo.Type, nil
}

// requireOfScheduler is [schedulerType.require] for this Hadoop's scheduler.
func (b *Backend) requireOfScheduler(ctx context.Context, f api.Feature, field string) error {
	s, err := b.scheduler(ctx)
	if err != nil {
		return err
	}
	return s.require(f, field)
}
