package transport

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// verdict is what one try says about an endpoint.
type verdict int

const (
	answered         verdict = iota // it accepted or refused the request
	unavailable                     // nothing came, or a gateway or a stopping server said to come back
	standby                         // it is a standby, and knows of no active server
	starting                        // it has not yet recovered its state
	redirected                      // it is a standby, and names the active server
	tokenRejected                   // it does not know the delegation token, which is also true of a standby
	permanentFailure                // no repeat can help: a certificate or the login is at fault
)

// reply is the outcome of one try: a Response whose body has been read, or an error.
// Only a download that fails part of the way has both.
type reply struct {
	*http.Response
	body []byte
	err  error

	from    *endpoint
	verdict verdict
	active  *url.URL // with [redirected]
}

// failedTry is the outcome of a try that got no whole response. If ctx has ended, that is the cause.
func failedTry(ctx context.Context, e *endpoint, err error) reply {
	if permanent := explainPermanent(e, err); permanent != nil {
		return reply{from: e, verdict: permanentFailure, err: permanent}
	}
	return reply{from: e, verdict: unavailable, err: cmp.Or(context.Cause(ctx), err)}
}

// newReply gives a response its verdict.
func newReply(e *endpoint, resp *http.Response, body []byte) reply {
	r := reply{Response: resp, body: body, from: e}
	switch r.StatusCode {
	case http.StatusTemporaryRedirect:
		// A gateway that redirects to another page of its own wants a login.
		if to, err := r.Location(); err != nil || !r.from.serves(to) || to.Path == r.Request.URL.Path {
			r.markStandby(r.Header.Get("Location"))
		}
	case http.StatusOK:
		// Older releases of Hadoop answer in prose. A job's log or file may begin with the same words.
		ofJob := r.Header.Get(api.LogOffsetHeader) != "" || r.Header.Get("Content-Type") == "application/octet-stream"
		if isStandbyProse(body) && !ofJob {
			_, address, _ := strings.Cut(r.Header.Get("Refresh"), "url=")
			r.markStandby(address)
		}
	case http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		// Hadoop also answers 503 to a caller's mistake, and then names an exception.
		if thrown := remoteException(body); thrown == nil || thrown.Code == api.CodeUnavailable {
			r.verdict = unavailable
		}
	case http.StatusForbidden:
		thrown := remoteException(body)
		if thrown != nil && thrown.Exception == "AuthenticationException" && r.Request.Header.Get(delegationHeader) != "" {
			r.verdict = tokenRejected
		}
	}
	return r
}

// isRateLimited reports whether rmserver or a gateway has refused a request that it will take a little later.
func (r *reply) isRateLimited() bool {
	if r.err != nil || r.StatusCode != http.StatusTooManyRequests {
		return false
	}
	thrown := remoteException(r.body)
	return thrown == nil || thrown.Code == api.CodeRateLimited
}

func isStandbyProse(body []byte) bool {
	return bytes.HasPrefix(body, []byte("This is standby RM")) ||
		bytes.HasPrefix(body, []byte("There is no active RM")) ||
		bytes.HasPrefix(body, []byte("Can not find any active RM"))
}

// markStandby notes the address of the active server too, if it is another's.
func (r *reply) markStandby(address string) {
	r.verdict = standby
	if u, err := url.Parse(strings.TrimSpace(address)); err == nil && u.Host != "" && !r.from.serves(u) {
		r.verdict, r.active = redirected, u
	}
}

// explainPermanent explains an error that would come again, and is nil for any other.
func explainPermanent(e *endpoint, err error) error {
	if api.CodeOf(err) != "" {
		return err // the Kerberos login failed
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return fmt.Errorf("cannot trust %s: %w; "+
			"use a name that its certificate has, and for a private authority set ca_file or YARN_CA_FILE", e, err)
	}
	if header, ok := errors.AsType[tls.RecordHeaderError](err); ok && string(header.RecordHeader[:]) == "HTTP/" {
		return fmt.Errorf("%s does not speak TLS; write its address with http://", e)
	}
	// Package tls exports no type for a peer's alert.
	if op, ok := errors.AsType[*net.OpError](err); ok && op.Op == "remote error" && strings.Contains(op.Err.Error(), "certificate") {
		return fmt.Errorf("%s wants a client certificate that it trusts: %w; "+
			"set client_cert_file or YARN_CLIENT_CERT_FILE", e, op.Err)
	}
	return nil
}

// Origin returns the scheme and host of u, for messages. The path and query may hold secrets.
func Origin(u *url.URL) string { return (&url.URL{Scheme: u.Scheme, Host: u.Host}).String() }
