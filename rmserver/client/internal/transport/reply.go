package transport

import (
	"bytes"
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
	answered verdict = iota // it accepted or refused the request
	absent                  // nothing came, or a gateway or a stopping server said to come back
	standby                 // it stands by, and knows of no active server
	pointing                // it stands by, and names the active server
	doubting                // it does not know the delegation token, as a standby does not
	hopeless                // no repeat can help: a certificate or the login is at fault
)

// reply is the outcome of one try. It has either a Response, whose body is read, or an error.
type reply struct {
	*http.Response
	body []byte
	err  error

	from    *endpoint
	verdict verdict
	active  *url.URL // with [pointing]
}

// judge sets the verdict.
func (r *reply) judge() {
	if r.err != nil {
		if lasting := lastingFault(r.from, r.err); lasting != nil {
			r.verdict, r.err = hopeless, lasting
		} else {
			r.verdict = absent
		}
		return
	}
	switch r.StatusCode {
	case http.StatusTemporaryRedirect:
		// A gateway that redirects to another page of its own wants a login.
		if to, err := r.Location(); err != nil || !r.from.is(to) || to.Path == r.Request.URL.Path {
			r.standsByFor(r.Header.Get("Location"))
		}
	case http.StatusOK:
		// Older releases of Hadoop answer in prose, and so may a job in its log.
		prose := bytes.HasPrefix(r.body, []byte("This is standby RM")) || bytes.HasPrefix(r.body, []byte("There is no active RM")) ||
			bytes.HasPrefix(r.body, []byte("Can not find any active RM"))
		if prose && r.Header.Get(api.LogOffsetHeader) == "" {
			_, address, _ := strings.Cut(r.Header.Get("Refresh"), "url=")
			r.standsByFor(address)
		}
	case http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		// Hadoop also answers 503 to a caller's mistake, and then names an exception.
		if e := remoteException(r.body); e == nil || e.Code == api.CodeUnavailable {
			r.verdict = absent
		}
	case http.StatusForbidden:
		if e := remoteException(r.body); e != nil && e.Exception == "AuthenticationException" && r.Request.Header.Get(delegationHeader) != "" {
			r.verdict = doubting
		}
	}
}

func (r *reply) standsByFor(address string) {
	r.verdict = standby
	if u, err := url.Parse(strings.TrimSpace(address)); err == nil && u.Host != "" && !r.from.is(u) {
		r.verdict, r.active = pointing, u
	}
}

// lastingFault explains an error that would come again, and is nil for any other.
func lastingFault(e *endpoint, err error) error {
	if api.CodeOf(err) != "" {
		return err // of the login
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return fmt.Errorf("cannot trust %s: %w; use a name that its certificate has, and for a private authority set ca_file or YARN_CA_FILE", e, err)
	}
	if header, ok := errors.AsType[tls.RecordHeaderError](err); ok && string(header.RecordHeader[:]) == "HTTP/" {
		return fmt.Errorf("%s does not speak TLS; write its address with http://", e)
	}
	// Package tls exports no type for a peer's alert.
	if op, ok := errors.AsType[*net.OpError](err); ok && op.Op == "remote error" && strings.Contains(op.Err.Error(), "certificate") {
		return fmt.Errorf("%s wants a client certificate that it trusts: %w; set client_cert_file or YARN_CLIENT_CERT_FILE", e, op.Err)
	}
	return nil
}

// Origin leaves out the path and query, which may hold anything.
func Origin(u *url.URL) string { return (&url.URL{Scheme: u.Scheme, Host: u.Host}).String() }
