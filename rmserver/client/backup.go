package client

import (
	"context"
	"io"
	"net/http"

	"github.com/yarnform/terraform-provider-yarn/rmserver/client/internal/transport"
)

// Backup writes a copy of an rmserver's store as it was at one moment, for
// `rmserver restore`. It takes an administrator, since the copy holds every secret.
//
// The copy is written as it arrives, and may take any time while it makes progress.
// After an error w may hold the first part of a copy, which the caller must discard.
func (c *Client) Backup(ctx context.Context, w io.Writer) error {
	return c.conn.Download(ctx, transport.Request{Method: http.MethodGet, Path: "/backup"}, w)
}
