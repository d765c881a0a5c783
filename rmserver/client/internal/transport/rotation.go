package transport

import (
	"net/http"
	"sync/atomic"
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

// addTo returns a copy of req that carries the credential.
func (c *credential) addTo(req *http.Request) *http.Request {
	if c.header == "" {
		return req
	}
	req = req.Clone(req.Context())
	req.Header.Set(c.header, c.value)
	return req
}
