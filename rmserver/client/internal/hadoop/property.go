package hadoop

import (
	"context"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client/internal/transport"
)

// propertyMaxAge is how long a setting is remembered. It takes a restart or an administrator's refresh to change one.
const propertyMaxAge = time.Minute

type cachedProperty struct {
	value  string
	readAt time.Time
}

// property returns a setting of the ResourceManager, or "" if it is not set or not shown,
// as behind a gateway. It fails only when ctx ends.
func (b *Backend) property(ctx context.Context, name string) (string, error) {
	entry, _ := b.cache.properties.Load(name)
	if known, ok := entry.(cachedProperty); ok && time.Since(known.readAt) < propertyMaxAge {
		return known.value, nil
	}
	return sharedRead(ctx, &b.reads, name, func(ctx context.Context) (string, error) { return b.readProperty(ctx, name), nil })
}

func (b *Backend) readProperty(ctx context.Context, name string) string {
	r := transport.Request{Method: http.MethodGet, Path: "/conf", Query: url.Values{"name": {name}}, AtRoot: true}
	property, err := transport.Call[struct{ Value string }](ctx, b.conn, r, "property")
	value := strings.TrimSpace(property.Value)
	if code := api.CodeOf(err); err == nil || code == api.CodeNotFound || code == api.CodeNoRoute {
		b.cache.properties.Store(name, cachedProperty{value, time.Now()})
	}
	return value
}
