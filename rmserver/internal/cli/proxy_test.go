package cli_test

import (
	"net/http"
	"net/http/httputil"
	"net/url"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

// forwardTo returns a handler that passes a request on to the server.
func forwardTo(t *testing.T, s *rmtest.Server) http.Handler {
	t.Helper()
	target, err := url.Parse(s.URL)
	if err != nil {
		t.Fatal(err)
	}
	return &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(target) }}
}
