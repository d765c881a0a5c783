package hadoop

import (
	"context"
	"net/http"
	"net/url"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/client/internal/transport"
)

// property returns a setting of the ResourceManager, or "" if it is not set or not shown,
// as behind a gateway. It fails only when ctx ends.
func (b *Backend) property(ctx context.Context, name string) (string, error) {
	r := transport.Request{Method: http.MethodGet, Path: "/conf", Query: url.Values{"name": {name}}, AtRoot: true}
	property, err := transport.Call[struct{ Value string }](ctx, b.conn, r, "property")
	if ctx.Err() != nil {
		return "", err
	}
	return strings.TrimSpace(property.Value), nil
}
