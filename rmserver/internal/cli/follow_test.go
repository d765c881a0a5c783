package cli_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

// runThroughGateway runs a job that prints "whole" and exits with 7, on a server behind a gateway.
func runThroughGateway(
	t *testing.T, serve func(w http.ResponseWriter, r *http.Request, server http.Handler), flags ...string,
) rmtest.Result {
	t.Helper()
	s := rmtest.Start(t, rmtest.Options{})
	server := forwardTo(t, s)
	var mu sync.Mutex
	gateway := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		serve(w, r, server)
	}))
	defer gateway.Close()
	args := append([]string{"run", "--server", gateway.URL, "--token-file", s.TokenFile}, flags...)
	return rmtest.Run(t, append(args, "--", "sh", "-c", "echo whole; exit 7")...)
}

func TestRunSitsOutAGatewaysRefusals(t *testing.T) {
	t.Parallel()
	// The first reads of the application are refused, and the first of its log.
	refusals := map[string][]int{"/apps/application_": {404, 401, 429, 403, 404}, "/containers/": {403}}
	got := runThroughGateway(t, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		for route, statuses := range refusals {
			if strings.HasPrefix(r.URL.Path, api.BasePath+route) && len(statuses) > 0 {
				refusals[route] = statuses[1:]
				w.WriteHeader(statuses[0])
				return
			}
		}
		server.ServeHTTP(w, r)
	})
	if got.Code != 7 || got.Stdout != "whole\n" || strings.Count(got.Stderr, "will keep trying") != 1 {
		t.Errorf("got %+v", got)
	}
}

func TestRunFollowsAJobWhoseRepeatedSubmissionIsRefused(t *testing.T) {
	t.Parallel()
	toRefuse := 0
	got := runThroughGateway(t, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		switch {
		case toRefuse > 0:
			toRefuse--
			w.WriteHeader(http.StatusNotFound)
		case r.Method == http.MethodPost && r.URL.Path == api.BasePath+"/apps":
			server.ServeHTTP(httptest.NewRecorder(), r)
			toRefuse = 3
			panic(http.ErrAbortHandler)
		default:
			server.ServeHTTP(w, r)
		}
	})
	if got.Code != 7 || got.Stdout != "whole\n" {
		t.Errorf("got %+v", got)
	}
}

func TestDetachedRunNeedsNoReadToPrintTheID(t *testing.T) {
	t.Parallel()
	got := runThroughGateway(t, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if strings.Contains(r.URL.Path, "/apps/application_") {
			t.Error("the job is read")
		}
		server.ServeHTTP(w, r)
	}, "--detach")
	if got.Code != 0 || !strings.HasPrefix(got.Stdout, "application_") {
		t.Errorf("got %+v", got)
	}
}
