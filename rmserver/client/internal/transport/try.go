package transport

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"
)

const (
	// tryTimeout ends a try whose reply has begun and never ends. A download
	// has no limit as a whole, but must deliver something this often.
	tryTimeout = 5 * time.Minute
	// previewBytes of a download are enough for its verdict.
	previewBytes = 512
)

// try sends req, whose URL is relative, to one endpoint with the connection's credential.
// If that is refused and its file holds a new one, it sends req once more.
func (f *failover) try(ctx context.Context, e *endpoint, req *http.Request) reply {
	credential := f.conn.credential
	sent := credential.get()
	got := f.exchange(ctx, e, sent.addTo(req))
	if f.conn.refusesCredential(got) && credential.replace(sent) {
		return f.exchange(ctx, e, credential.get().addTo(req))
	}
	return got
}

// exchange sends req and reads the reply to its end.
func (f *failover) exchange(ctx context.Context, e *endpoint, req *http.Request) reply {
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	timeout := time.AfterFunc(tryTimeout, func() { abort(context.DeadlineExceeded) })
	defer timeout.Stop()
	if len(f.conn.endpoints.all) > 1 { // or there is nowhere else to go
		go f.conn.abortIfNotResponding(ctx, e, f.probeTimeout, abort)
	}

	req, err := f.addressTo(ctx, e, req)
	if err != nil {
		return reply{from: e, verdict: permanentFailure, err: err}
	}
	resp, err := f.conn.network.RoundTrip(req)
	if err != nil {
		return failedTry(ctx, e, err)
	}
	body := resp.Body
	defer body.Close()
	resp.Body, resp.Request = http.NoBody, cmp.Or(resp.Request, req)

	if f.download != nil && resp.StatusCode == http.StatusOK {
		return f.copyDownload(ctx, e, resp, &progressReader{body: body, from: e, timeout: timeout})
	}
	data, err := io.ReadAll(body)
	if err != nil { // a reply that breaks off counts as none
		return failedTry(ctx, e, err)
	}
	e.activity.Add(1)
	return newReply(e, resp, data)
}

// addressTo returns a copy of req for e, with its body rewound.
func (f *failover) addressTo(ctx context.Context, e *endpoint, req *http.Request) (*http.Request, error) {
	base := e.api
	if f.request.AtRoot {
		base = e.root
	}
	address, err := url.Parse(base.String() + req.URL.RequestURI())
	if err != nil {
		return nil, err
	}
	body, err := req.GetBody()
	if err != nil {
		return nil, err
	}
	req = req.WithContext(ctx)
	req.URL, req.Host, req.Body = address, address.Host, body
	return req, nil
}

// copyDownload holds back the first bytes until they have a verdict. Once it writes, the
// verdict is [answered] whatever follows, so that no other try can write a second copy.
func (f *failover) copyDownload(ctx context.Context, e *endpoint, resp *http.Response, body *progressReader) reply {
	preview, err := io.ReadAll(io.LimitReader(body, previewBytes))
	if err != nil {
		return failedTry(ctx, e, err)
	}
	got := newReply(e, resp, preview)
	if got.verdict != answered {
		return got
	}
	written, err := io.Copy(f.download, io.MultiReader(bytes.NewReader(preview), body))
	got.err = err
	if body.err != nil {
		got.err = fmt.Errorf("the reply of %s broke off after %d bytes: %w; discard them and try again",
			e, written, cmp.Or(context.Cause(ctx), body.err))
	}
	return got
}

// progressReader gives each read of a download the whole [tryTimeout]. Time spent
// between reads, waiting for a slow writer, does not count.
type progressReader struct {
	body    io.Reader
	from    *endpoint
	timeout *time.Timer
	err     error // of the body, to tell it from the writer's
}

func (r *progressReader) Read(p []byte) (int, error) {
	r.timeout.Reset(tryTimeout)
	n, err := r.body.Read(p)
	r.timeout.Stop()
	if n > 0 {
		r.from.activity.Add(1)
	}
	if err != nil && !errors.Is(err, io.EOF) {
		r.err = err
	}
	return n, err
}
