package transport

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"reflect"
	"strings"

	"github.com/hashicorp/go-retryablehttp"
)

// Request is one call of the REST API.
type Request struct {
	// Path is relative to /ws/v1/cluster, and already escaped: see [Route].
	Method, Path string
	Query        url.Values
	Header       http.Header
	// Body is sent as JSON unless it is nil. It may be a [BodyFunc].
	Body any
	// Status, if set, is the only success. It stands in for a reply that has no body to check.
	Status int
	// AtRoot puts the path beside /ws, where Hadoop has /conf and /jmx. A gateway may serve neither.
	AtRoot bool
}

// BodyFunc is a [Request.Body] that is built anew for each attempt, so that a
// repeated heartbeat carries current news.
type BodyFunc func() any

// Route joins the parts of a path, so that no part can be read as more than one.
func Route(parts ...string) string {
	var b strings.Builder
	for _, part := range parts {
		b.WriteByte('/')
		if strings.Trim(part, ".") == "" {
			b.WriteString(strings.Repeat("%2E", max(len(part), 1)))
		} else {
			b.WriteString(url.PathEscape(part))
		}
	}
	return b.String()
}

// Send returns the headers and body of a reply that is a success.
func (c *Conn) Send(ctx context.Context, r Request) (http.Header, []byte, error) {
	got, err := c.newFailover(r).sendWithRetries(ctx)
	if err != nil {
		return nil, nil, err
	}
	return got.Header, got.body, nil
}

// Download copies the body of a reply to w as it arrives, for as long as it keeps arriving.
// The request is repeated only while nothing has been written. After that a failure is
// final, and leaves w with a part of the body.
func (c *Conn) Download(ctx context.Context, r Request, w io.Writer) error {
	r.Status = http.StatusOK
	f := c.newFailover(r)
	f.download = w
	_, err := f.sendWithRetries(ctx)
	return err
}

// Call sends r and decodes the reply, or its field named key if there is one.
func Call[T any](ctx context.Context, c *Conn, r Request, key string) (T, error) {
	_, body, err := c.Send(ctx, r)
	if err != nil {
		var zero T
		return zero, err
	}
	return DecodeReply[T](c, r, body, key)
}

// Get is [Call] for a GET request.
func Get[T any](ctx context.Context, c *Conn, path string, query url.Values, key string) (T, error) {
	return Call[T](ctx, c, Request{Method: http.MethodGet, Path: path, Query: query}, key)
}

// Put sets the one field of a body, and reads it from the reply.
func Put[T any](ctx context.Context, c *Conn, path, key string, value T) (T, error) {
	return Call[T](ctx, c, Request{Method: http.MethodPut, Path: path, Body: map[string]T{key: value}}, key)
}

// DecodeReply decodes the body of the reply to r, or its field named key if there is one.
func DecodeReply[T any](c *Conn, r Request, body []byte, key string) (T, error) {
	if key != "" {
		var zero T
		var fields map[string]json.RawMessage
		err := json.Unmarshal(body, &fields)
		if err == nil && len(fields) == 0 && onlyLists(reflect.TypeFor[T]()) {
			return zero, nil
		}
		if err != nil || fields[key] == nil {
			return zero, fmt.Errorf("the reply of %s to %s %s has no %q; check that this is a resource manager's address",
				c, r.Method, r.Path, key)
		}
		body = fields[key]
	}
	out, err := Decode[T](body)
	if err != nil {
		return out, fmt.Errorf("the reply of %s to %s %s is not what a resource manager sends: %w", c, r.Method, r.Path, err)
	}
	return out, nil
}

// newRequest returns r without a body, and with a relative URL that each try completes with its endpoint.
func (c *Conn) newRequest(ctx context.Context, r Request) (*retryablehttp.Request, error) {
	req, err := retryablehttp.NewRequestWithContext(ctx, r.Method, r.Path, nil)
	if err != nil {
		return nil, err
	}
	req.URL.RawQuery = c.encodeQuery(r.Query)

	maps.Copy(req.Header, r.Header)
	req.Header.Set(c.csrfHeader, "1")
	req.Header.Set("Accept", "application/json")
	if r.Method != http.MethodGet {
		req.Header.Set("Content-Type", "application/json")
	}
	if c.userAgent != "" {
		req.Header.Set("User-Agent", c.userAgent)
	}
	return req, nil
}

// encodeQuery adds the user's name.
func (c *Conn) encodeQuery(query url.Values) string {
	if c.user == "" {
		return query.Encode()
	}
	named := url.Values{}
	maps.Copy(named, query)
	named.Set("user.name", c.user)
	return named.Encode()
}

// encodeBody gives req the body of r.
func (r Request) encodeBody(req *retryablehttp.Request) error {
	body := r.Body
	if build, ok := body.(BodyFunc); ok {
		body = build()
	}
	if body == nil {
		return nil
	}
	data, err := json.Marshal(body)
	if err != nil {
		return fmt.Errorf("encoding %s %s: %w", r.Method, r.Path, err)
	}
	return req.SetBody(data)
}
