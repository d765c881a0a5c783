package rest

import (
	"context"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client/internal/transport"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

// Caller reads who rmserver takes the client for.
func (b Backend) Caller(ctx context.Context) (api.Caller, error) {
	return transport.Get[api.Caller](ctx, b.conn, "/whoami", nil, "caller")
}

// ClosedQueues holds the caller against the ACLs as rmserver does.
func (b Backend) ClosedQueues(ctx context.Context) ([]string, error) {
	caller, err := b.Caller(ctx)
	if err != nil || caller.Admin && !caller.AdminUnderACLs {
		return nil, err
	}
	conf, err := b.Conf(ctx)
	if err != nil {
		return nil, err
	}
	config, err := queueconf.Parse(conf.Map())
	if err != nil {
		return nil, err
	}
	var closed []string
	for _, q := range config.Queues() {
		if q.IsLeaf() && !q.MaySubmit(caller.User, caller.Groups) {
			closed = append(closed, q.Path)
		}
	}
	return closed, nil
}
