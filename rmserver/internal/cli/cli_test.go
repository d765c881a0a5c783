package cli_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

func TestMistakeInTheArgumentsIsOneLineThatNamesTheFlag(t *testing.T) {
	t.Setenv("YARN_ENDPOINTS", "")
	// A file cannot be a data directory, so nothing starts even if a check is missed.
	file := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(file, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	peer := httptest.NewServer(http.NotFoundHandler())
	defer peer.Close()
	serve, node := "serve --data-dir FILE --listen 127.0.0.1:0 ", "node --data-dir FILE --server "+peer.URL+" "
	for _, c := range []struct {
		line string
		code int
		want string
	}{
		{"serv", 2, "Did you mean this? serve"},
		{"serve --listen 127.0.0.1:0", 2, "--data-dir is missing"},
		{serve + "extra", 2, `"extra"`},
		{serve + "--port 1", 2, "--port"},
		{serve + "--auth none", 2, "token or simple"},
		{serve + "--keep-finished 0", 2, "a whole number from 1"},
		{serve + "--user-stored-mb 9999999999", 2, "--user-stored-mb"},
		{serve + "--keep-finished many", 2, "--keep-finished"},
		{serve + "--grace 0s", 2, "above zero"},
		{serve + "--node-timeout 60", 2, "no unit"},
		{serve + "--node-memory-mb 0", 2, "--node-memory-mb 0"},
		{serve + "--node-vcores -1", 2, "--node-vcores -1"},
		{serve + "--node-name a/b", 2, "--node-name"},
		{serve + "--user-groups etl", 2, "alice=etl"},
		{serve + "--log-level loud", 2, "--log-level"},
		{serve + "--listen 8088", 2, "127.0.0.1:8088"},
		{serve + "--listen 127.0.0.1:99999", 2, "--listen"},
		{serve + "--auth simple --listen 0.0.0.0:0", 2, "--allow-insecure"},
		{serve + "--listen 0.0.0.0:0", 2, "--tls-cert"},
		{serve, 1, "cannot make the data directory"},
		{"node --data-dir FILE", 2, "--server is missing"},
		{"node --server " + peer.URL, 2, "--data-dir is missing"},
		{"node --data-dir FILE --server " + peer.Listener.Addr().String(), 2, "not an endpoint"},
		{node + "--label a,b", 2, "--label"},
		{node + "--max-log-mb 0", 2, "--max-log-mb 0"},
		{node + "--token-file FILE", 1, "is empty"},
	} {
		args := strings.Fields(c.line)
		for i := range args {
			args[i] = strings.Replace(args[i], "FILE", file, 1)
		}
		got := rmtest.Run(t, args...)
		if got.Code != c.code || got.Stdout != "" || strings.Count(got.Stderr, "\n") != 1 || !strings.Contains(got.Stderr, c.want) {
			t.Errorf("%s: got %+v; want exit code %d and one line with %q", c.line, got, c.code, c.want)
		}
	}
}

func TestDefaultsAreLoopbackAndAToken(t *testing.T) {
	help := rmtest.MustRun(t, "serve", "--help")
	if !strings.Contains(help, `(default "127.0.0.1:8088")`) || !strings.Contains(help, `(default "token")`) {
		t.Errorf("the help is:\n%s", help)
	}
}
