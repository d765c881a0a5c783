package transport

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"reflect"
	"strings"
	"time"
)

// longestTry ends a try whose reply has begun and never ends.
const longestTry = 5 * time.Minute

// Request is one call. Its path is relative to /ws/v1/cluster and already escaped.
type Request struct {
	Method, Path string
	Query        url.Values
	Header       http.Header
	Body         any
	// Status, if set, is the only success. It stands in for a reply that has no body to check.
	Status int
	// AtRoot puts the path beside /ws, where Hadoop has /conf and /jmx. A gateway may serve neither.
	AtRoot bool
}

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
	var body []byte
	if r.Body != nil {
		var err error
		if body, err = json.Marshal(r.Body); err != nil {
			return nil, nil, fmt.Errorf("encoding %s %s: %w", r.Method, r.Path, err)
		}
	}
	got, err := c.exchange(ctx, r, body)
	switch {
	case err != nil:
		return nil, nil, err
	case got.StatusCode >= http.StatusMultipleChoices:
		return nil, nil, c.refusal(got.Response, got.body)
	case r.Status != 0 && got.StatusCode != r.Status:
		return nil, nil, fmt.Errorf("the reply of %s to %s %s is %d, not %d; check that this is a resource manager's address",
			got.from, r.Method, r.Path, got.StatusCode, r.Status)
	case r.Method != http.MethodGet && isHTML(got.body): // a login page, which has changed nothing
		return nil, nil, fmt.Errorf("the reply of %s to %s %s is a web page; check that this is a resource manager's address", got.from, r.Method, r.Path)
	}
	return got.Header, got.body, nil
}

func isHTML(body []byte) bool { return strings.HasPrefix(http.DetectContentType(body), "text/html") }

// ask makes one try at one endpoint.
func (c *Conn) ask(ctx context.Context, e *endpoint, r Request, body []byte, silence time.Duration) reply {
	ctx, cancel := context.WithTimeout(ctx, longestTry)
	defer cancel()
	ctx, abandon := context.WithCancelCause(ctx)
	defer abandon(nil)
	if len(c.endpoints.all) > 1 { // or there is nowhere else to go
		go c.watch(ctx, e, silence, abandon)
	}

	req, err := c.newRequest(ctx, e, r, body)
	if err != nil {
		return reply{from: e, verdict: hopeless, err: err}
	}
	got := roundTrip(c.network, e, req)
	if got.err != nil && errors.Is(context.Cause(ctx), errSilent) {
		got.err = errSilent
	}
	got.judge()

	// A standby describes itself, without the cluster's features, and only its other routes name
	// the active server. A caller who asks one server once wants to hear that server.
	if r.Path == "/info" && (len(c.endpoints.all) > 1 || c.patience.retries > 0) && describesStandby(got.body) {
		if got = c.ask(ctx, e, Request{Method: http.MethodGet, Path: "/metrics"}, nil, silence); got.verdict == answered {
			got.verdict = standby
		}
	}
	return got
}

func describesStandby(body []byte) bool {
	var info struct{ ClusterInfo struct{ HAState string } }
	return json.Unmarshal(body, &info) == nil && info.ClusterInfo.HAState != "" && info.ClusterInfo.HAState != "ACTIVE"
}

func (c *Conn) newRequest(ctx context.Context, e *endpoint, r Request, body []byte) (*http.Request, error) {
	base := e.api
	if r.AtRoot {
		base = e.root
	}
	req, err := http.NewRequestWithContext(ctx, r.Method, base.String()+r.Path, bytes.NewReader(body))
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
	if c.credential.header != "" {
		req.Header.Set(c.credential.header, c.credential.value)
	}
	if c.userAgent != "" {
		req.Header.Set("User-Agent", c.userAgent)
	}
	return req, nil
}

// roundTrip reads the whole reply, since one that breaks off must count as none.
func roundTrip(network http.RoundTripper, e *endpoint, req *http.Request) reply {
	resp, err := network.RoundTrip(req)
	if err != nil {
		return reply{from: e, err: err}
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	if err != nil {
		return reply{from: e, err: err}
	}
	e.answers.Add(1)
	resp.Request = cmp.Or(resp.Request, req)
	return reply{from: e, Response: resp, body: body}
}

// Call sends r and decodes the reply, or its field named key if there is one.
func Call[T any](ctx context.Context, c *Conn, r Request, key string) (T, error) {
	var out T
	_, body, err := c.Send(ctx, r)
	if err != nil {
		return out, err
	}
	if key != "" {
		var fields map[string]json.RawMessage
		err := json.Unmarshal(body, &fields)
		if err == nil && len(fields) == 0 && onlyLists(reflect.TypeFor[T]()) {
			return out, nil
		}
		if err != nil || fields[key] == nil {
			return out, fmt.Errorf("the reply of %s to %s %s has no %q; check that this is a resource manager's address",
				c.endpoints, r.Method, r.Path, key)
		}
		body = fields[key]
	}
	if out, err = Decode[T](body); err != nil {
		return out, fmt.Errorf("the reply of %s to %s %s is not what a resource manager sends: %w", c.endpoints, r.Method, r.Path, err)
	}
	return out, nil
}

// Get is [Call] for a GET request.
func Get[T any](ctx context.Context, c *Conn, path string, query url.Values, key string) (T, error) {
	return Call[T](ctx, c, Request{Method: http.MethodGet, Path: path, Query: query}, key)
}

// Put sets the one field of a body, and reads it from the reply.
func Put[T any](ctx context.Context, c *Conn, path, key string, value T) (T, error) {
	return Call[T](ctx, c, Request{Method: http.MethodPut, Path: path, Body: map[string]T{key: value}}, key)
}
