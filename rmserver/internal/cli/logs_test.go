package cli_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

func TestLogsSaysThatARunningContainersNodeDoesNotAnswer(t *testing.T) {
	t.Parallel()
	s := rmtest.Start(t, rmtest.Options{})
	server := forwardTo(t, s)
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !strings.HasPrefix(r.URL.Path, api.BasePath+"/containers/") {
			server.ServeHTTP(w, r)
			return
		}
		w.WriteHeader(http.StatusServiceUnavailable)
		_, _ = io.WriteString(w, `{"RemoteException":{"code":"NODE_UNREACHABLE","message":"the node is silent"}}`)
	}))
	defer front.Close()

	connect := []string{"--server", front.URL, "--token-file", s.TokenFile}
	id := strings.TrimSpace(rmtest.MustRun(t, append(append([]string{"run"}, connect...), "--detach", "--", "sleep", "600")...))
	rmtest.Eventually(t, "it runs", func() bool {
		app, _ := s.Client.App(t.Context(), id)
		return app.State == api.AppRunning
	})
	got := rmtest.Run(t, append([]string{"logs", id}, connect...)...)
	if got.Code != 5 || strings.Count(got.Stderr, "the node is silent") != 1 {
		t.Errorf("got %+v", got)
	}
}

func TestAGatewaysNotFoundNamesTheBasePath(t *testing.T) {
	t.Parallel()
	gateway := httptest.NewServer(http.NotFoundHandler())
	defer gateway.Close()
	if got := rmtest.Run(t, "queue", "--server", gateway.URL); !strings.Contains(got.Stderr, "--base-path") {
		t.Errorf("got %+v", got)
	}
}
