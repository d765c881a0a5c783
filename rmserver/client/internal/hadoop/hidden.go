package hadoop

import (
	"context"
	"fmt"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client/internal/transport"
)

// With ACLs on, Hadoop reports on an application to a caller who may not view it, but without
// its requests and containers, and with zeros for its times and for what it holds.

// completeHidden marks those zeros as unknown.
func (a *appReport) completeHidden() {
	if a.StartedTime > 0 {
		return
	}
	a.Hidden = true
	a.ElapsedMs, a.AllocatedMB, a.AllocatedVCores, a.RunningContainers = -1, -1, -1, -1
}

// errHidden refuses what needs those parts of a hidden application.
func errHidden(id, parts string) error {
	return fmt.Errorf("%s of %s are %w; connect as its owner, or as a user in acl_administer_queue of its queue", parts, id, api.ErrHidden)
}

// keyFilterLists makes Hadoop leave hidden applications out of its lists.
const keyFilterLists = "yarn.webapp.filter-entity-list-by-user"

// omitsApps reports whether Hadoop counts applications that it does not list for the caller.
func (b *Backend) omitsApps(ctx context.Context) (bool, error) {
	filters, err := b.property(ctx, keyFilterLists)
	if err != nil || !strings.EqualFold(filters, "true") {
		return false, err
	}
	type count struct{ Count int }
	byState, err := transport.Get[struct{ StatItem []count }](ctx, b.conn, "/appstatistics", nil, "appStatInfo")
	if err != nil {
		return false, err
	}
	var total int
	for _, item := range byState.StatItem {
		total += item.Count
	}
	listed, err := b.listApps(ctx, api.AppFilter{})
	return len(listed) < total, err
}
