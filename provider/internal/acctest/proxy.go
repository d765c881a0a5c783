package acctest

import (
	"encoding/json"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// Intercept puts a proxy between the provider and the server. Call it before [Harness.Run].
func (h *Harness) Intercept(handle func(w http.ResponseWriter, r *http.Request, server http.Handler)) {
	h.T.Helper()
	target, err := url.Parse(h.URL)
	h.Must(err)
	server := &httputil.ReverseProxy{
		Rewrite:  func(r *httputil.ProxyRequest) { r.SetURL(target) },
		ErrorLog: log.New(io.Discard, "", 0), // tests stop the server on purpose
	}
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { handle(w, r, server) }))
	h.T.Cleanup(proxy.Close)
	h.Endpoint = proxy.URL
}

// RecordRequests returns a function that lists what the provider has sent, as "GET /apps?limit=1".
func (h *Harness) RecordRequests() func() []string {
	var mu sync.Mutex
	var sent []string
	h.Intercept(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		mu.Lock()
		sent = append(sent, r.Method+" "+strings.TrimPrefix(r.URL.RequestURI(), api.BasePath))
		mu.Unlock()
		server.ServeHTTP(w, r)
	})
	return func() []string {
		mu.Lock()
		defer mu.Unlock()
		return slices.Clone(sent)
	}
}

// EditReply passes a request on and lets edit change its reply.
func (h *Harness) EditReply(w http.ResponseWriter, r *http.Request, server http.Handler, edit func(reply map[string]any)) {
	r.Header.Del("Accept-Encoding")
	recorded, reply := httptest.NewRecorder(), map[string]any{}
	server.ServeHTTP(recorded, r)
	if err := json.Unmarshal(recorded.Body.Bytes(), &reply); err != nil {
		h.T.Error(err)
	}
	edit(reply)
	if err := json.NewEncoder(w).Encode(reply); err != nil {
		h.T.Error(err)
	}
}

// CountRequests counts what the provider sends.
func (h *Harness) CountRequests() *atomic.Int32 {
	var requests atomic.Int32
	h.Intercept(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		requests.Add(1)
		server.ServeHTTP(w, r)
	})
	return &requests
}
