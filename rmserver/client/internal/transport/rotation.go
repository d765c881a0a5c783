package transport

import (
	"net/http"
	"sync/atomic"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// rotatingCredential is a credential whose file may be replaced while the connection lasts.
type rotatingCredential struct {
	source  Config
	current atomic.Pointer[credential]
}

func newRotatingCredential(cfg Config) (*rotatingCredential, error) {
	first, err := readCredential(cfg)
	if err != nil {
		return nil, err
	}
	r := &rotatingCredential{source: cfg}
	r.current.Store(&first)
	return r, nil
}

func (r *rotatingCredential) get() *credential { return r.current.Load() }

// replace reads the file again after a refusal of the credential, and reports whether it holds another.
func (r *rotatingCredential) replace(refused *credential) bool {
	fresh, err := readCredential(r.source)
	if err != nil || fresh.value == refused.value { // a file that is being written gets its turn at the next refusal
		return false
	}
	r.current.Store(&fresh)
	return true
}

// refusesCredential reports whether a reply may be about the credential itself, as a gateway's 403 may. A resource
// manager's word that a known user lacks a permission is not: the request must not be repeated as someone else.
func (c *Conn) refusesCredential(got reply) bool {
	switch {
	case got.err != nil || got.StatusCode != http.StatusUnauthorized && got.StatusCode != http.StatusForbidden:
		return false
	case got.verdict == tokenRejected || remoteException(got.body) == nil:
		return true
	}
	return c.refusal(got.Response, got.body).Code == api.CodeUnauthenticated
}

// addTo returns a copy of req that carries the credential.
func (c *credential) addTo(req *http.Request) *http.Request {
	if c.header == "" {
		return req
	}
	req = req.Clone(req.Context())
	req.Header.Set(c.header, c.value)
	return req
}
