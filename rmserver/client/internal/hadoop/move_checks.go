package hadoop

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

// checkMove refuses, as rmserver does, an application that is past the target's largest container or
// maximum lifetime. Hadoop itself moves it. One that the caller may not view is left to Hadoop's ACLs.
func (b *Backend) checkMove(ctx context.Context, app appReport, target *queueInfo) error {
	if app.Hidden {
		return nil
	}
	sizes, err := b.containerSizes(ctx, app)
	if err != nil {
		return err
	}
	for _, size := range sizes {
		if err := queueconf.CheckMovedSize(size, target.path, target.Largest); err != nil {
			return err
		}
	}
	return queueconf.CheckMovedLifetime(queueconf.LifetimeOf(app.App), target.path, time.Duration(target.MaxLifetimeSeconds)*time.Second)
}

// containerSizes returns those of the containers that an application has or asks for.
func (b *Backend) containerSizes(ctx context.Context, app appReport) ([]api.Size, error) {
	var sizes []api.Size
	for _, request := range app.Requests {
		if request.Count > 0 {
			sizes = append(sizes, request.Size)
		}
	}
	attempts, err := b.rest.Attempts(ctx, app.ID)
	if err != nil || len(attempts) == 0 {
		return sizes, err
	}
	latest := slices.MaxFunc(attempts, func(x, y api.Attempt) int { return cmp.Compare(x.ID, y.ID) })
	containers, err := b.rest.Containers(ctx, app.ID, latest.ID)
	for _, container := range containers {
		sizes = append(sizes, api.Size{MemoryMB: container.AllocatedMB, VCores: container.AllocatedVCores})
	}
	return sizes, err
}
