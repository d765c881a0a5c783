package client

import (
	"context"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client/internal/transport"
)

// SetManaged notes which of an application's settings Terraform manages. It needs [api.FeatureManaged].
func (c *Client) SetManaged(ctx context.Context, id string, m api.Managed) error {
	_, err := transport.Put(ctx, c.conn, transport.Route("apps", id, "managed"), "managed", m)
	return err
}
