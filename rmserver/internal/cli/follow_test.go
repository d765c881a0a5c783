package cli_test

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

func TestRunSitsOutAGatewaysRefusals(t *testing.T) {
	t.Parallel()
	s := rmtest.Start(t, rmtest.Options{})
	target, err := url.Parse(s.URL)
	if err != nil {
		t.Fatal(err)
	}
	server := &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(target) }}
	// The first reads of the application are refused, and the first of its log.
	var mu sync.Mutex
	refusals := map[string][]int{"/apps/application_": {404, 401, 429, 403, 404}, "/containers/": {403}}
	gateway := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		for route, statuses := range refusals {
			if strings.HasPrefix(r.URL.Path, api.BasePath+route) && len(statuses) > 0 {
				refusals[route] = statuses[1:]
				w.WriteHeader(statuses[0])
				return
			}
		}
		server.ServeHTTP(w, r)
	}))
	defer gateway.Close()
	got := rmtest.Run(t, "run", "--server", gateway.URL, "--token-file", s.TokenFile, "--", "sh", "-c", "echo whole; exit 7")
	if got.Code != 7 || got.Stdout != "whole\n" || strings.Count(got.Stderr, "will keep trying") != 1 {
		t.Errorf("got %+v", got)
	}
}
