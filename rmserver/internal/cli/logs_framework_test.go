package cli_test

import (
	"bytes"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

// runMaster submits an ApplicationMaster by raw REST, so that its command gets a <LOG_DIR>, and waits for it to fail.
func runMaster(t *testing.T, s *rmtest.Server, framework, command string) string {
	t.Helper()
	issued, err := s.Client.NewApplication(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	body, _ := json.Marshal(api.Submission{
		ID: issued.ID, Type: framework, Size: api.Size{MemoryMB: 64, VCores: 1}, Master: true,
		Launch: api.Launch{Commands: api.Commands{Command: command}},
	})
	reply, err := http.Post(s.URL+api.BasePath+"/apps?user.name=ana", "application/json", bytes.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	if _ = reply.Body.Close(); reply.StatusCode != http.StatusAccepted {
		t.Fatal(reply.Status)
	}
	rmtest.Eventually(t, "it has failed", func() bool {
		app, _ := s.Client.App(t.Context(), issued.ID)
		return app.FinalStatus == api.StatusFailed
	})
	return issued.ID
}

func TestLogsAndWhyReadAFrameworksFiles(t *testing.T) {
	t.Parallel()
	s := rmtest.Start(t, rmtest.Options{SimpleAuth: true})
	id := runMaster(t, s, api.TypeFlink, `echo result ><LOG_DIR>/jobmanager.out
		printf 'Application FAILED: \njava.io.IOException: no input\n\tat Job.main(Job.java:7)\n' ><LOG_DIR>/jobmanager.log; exit 1`)
	for _, c := range []struct {
		args string
		code int
		want string
	}{
		{"logs --list", 0, "  jobmanager.log\n           7  jobmanager.out\n"},
		{"logs --file jobmanager.out", 0, "result\n"},
		{"logs --file syslog", 3, "among jobmanager.log, jobmanager.out"},
		{"logs", 0, "found no stdout or stderr"},
		{"why", 0, "java.io.IOException: no input"},
	} {
		got := rmtest.Run(t, append(strings.Fields(c.args), id, "--server", s.URL, "--user", "ana")...)
		if got.Code != c.code || !strings.Contains(got.Stdout+got.Stderr, c.want) {
			t.Errorf("%s: got %+v, want %d and %q", c.args, got, c.code, c.want)
		}
	}
}

func TestLogsListsTheStreamsOfAServerThatCannotList(t *testing.T) {
	t.Parallel()
	s := rmtest.Start(t, rmtest.Options{SimpleAuth: true})
	server := forwardTo(t, s)
	old := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, "/logs") {
			r.URL.Path = api.BasePath + "/unknown"
		}
		server.ServeHTTP(w, r)
	}))
	defer old.Close()
	id := runMaster(t, s, "", "echo hello; exit 1")
	got := rmtest.MustRun(t, "logs", "--list", id, "--server", old.URL, "--user", "ana")
	if !strings.HasSuffix(got, " 0  stderr\n           6  stdout\n") {
		t.Errorf("got %q", got)
	}
}
