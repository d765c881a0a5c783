package client

import (
	"context"
	"io"
	"net/http"

	"github.com/yarnform/terraform-provider-yarn/rmserver/client/internal/transport"
)

// Backup writes a copy of an rmserver's store as it was at one moment, for
// `rmserver restore`. It takes an administrator, since the copy holds every secret.
func (c *Client) Backup(ctx context.Context, w io.Writer) error {
	_, body, err := c.conn.Send(ctx, transport.Request{Method: http.MethodGet, Path: transport.Route("backup")})
	if err == nil {
		_, err = w.Write(body)
	}
	return err
}
