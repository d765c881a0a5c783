package webhdfs

import (
	"cmp"
	"context"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/auth"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/flowcontrol"
)

// A client moves data in two steps: it asks the NameNode, which redirects it to a DataNode.
// This server is both, and marks the second step with a parameter.
const dataParam = "data"

// uploadIdleTimeout is how long a user's upload may stall. That of a container may stall for
// good, because MapReduce's ApplicationMaster uploads its history as the events happen.
const uploadIdleTimeout = time.Minute

// redirect sends the client to the second step, at the address by which it has reached the server.
func (r *request) redirect() error {
	params := maps.Clone(r.params)
	params.Set(dataParam, "true")
	location := url.URL{Scheme: "http", Host: r.Host, Path: prefix + r.path, RawQuery: params.Encode()}
	if r.TLS != nil {
		location.Scheme = "https"
	}
	r.w.Header().Set("Location", location.String())
	r.w.WriteHeader(http.StatusTemporaryRedirect)
	return nil
}

func (s *server) create(r *request) (reply, error) {
	if !r.flag(dataParam) {
		return r.redirect, s.service.CheckStageFile(r.Context(), r.caller, r.path, r.flag("overwrite"))
	}
	return func() error {
		body := &uploadReader{request: r, control: http.NewResponseController(r.w)}
		// When the server stands down, a sender that has nothing to send must not keep it waiting.
		stop := context.AfterFunc(r.Context(), func() { _ = body.control.SetReadDeadline(time.Now()) })
		defer stop()
		if err := s.service.StageFile(r.Context(), r.caller, r.path, r.flag("overwrite"), body); err != nil {
			body.discardRest()
			return err
		}
		r.w.WriteHeader(http.StatusCreated)
		return nil
	}, nil
}

// uploadReader reads a request's body, with a deadline for each read in place of the one for the whole request.
type uploadReader struct {
	*request
	control *http.ResponseController
}

func (u *uploadReader) Read(p []byte) (int, error) {
	var deadline time.Time
	if u.caller.Kind() != auth.Staging {
		deadline = time.Now().Add(uploadIdleTimeout)
	}
	_ = u.control.SetReadDeadline(deadline)
	if u.Context().Err() != nil {
		return 0, flowcontrol.ErrInterrupted
	}
	n, err := u.Body.Read(p)
	switch {
	case err == nil, err == io.EOF:
		return n, err
	case u.Context().Err() != nil:
		return n, flowcontrol.ErrInterrupted
	}
	return n, api.Errorf(api.CodeInvalid, "", "the upload of %s broke off (%v); send it again", u.path, err)
}

// discardRest reads on after a refusal. Java's client reads no reply before it has sent
// all of the body, and would report a broken connection in place of the reason.
func (u *uploadReader) discardRest() {
	const maxBytes = 4 << 30
	_, _ = io.CopyN(io.Discard, u, maxBytes)
}

func (s *server) open(r *request) (reply, error) {
	offset, offsetErr := r.byteCount("offset", 0)
	file, size, err := s.service.OpenStaged(r.Context(), r.caller, r.path)
	if err != nil {
		return nil, err
	}
	length, lengthErr := r.byteCount("length", size)
	return func() error {
		defer file.Close()
		switch {
		case offsetErr != nil || lengthErr != nil:
			return cmp.Or(offsetErr, lengthErr)
		case offset > size:
			return api.Errorf(api.CodeInvalid, "offset", "%d is past the end of %s, which has %d bytes", offset, r.path, size)
		case !r.flag(dataParam):
			return r.redirect()
		}
		if _, err := file.Seek(offset, io.SeekStart); err != nil {
			return err
		}
		length = min(length, size-offset)
		r.w.Header().Set("Content-Type", "application/octet-stream")
		r.w.Header().Set("Content-Length", strconv.FormatInt(length, 10))
		_, _ = io.CopyN(r.w, file, length) // by the length, the client notices a part that is missing
		return nil
	}, nil
}

// byteCount returns a parameter that counts bytes.
func (r *request) byteCount(name string, byDefault int64) (int64, error) {
	text := r.params.Get(name)
	if text == "" {
		return byDefault, nil
	}
	n, err := strconv.ParseUint(text, 10, 63)
	if err != nil {
		return 0, api.Errorf(api.CodeInvalid, name, "%.32q is not a number of bytes; give 0 or more", text)
	}
	return int64(n), nil
}
