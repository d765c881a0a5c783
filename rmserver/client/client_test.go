package client_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client"
)

// peer is a server that gives its replies in turn, and the last one from then on.
type peer struct {
	*httptest.Server
	mu   sync.Mutex
	seen []received
}

type received struct {
	method, uri, body string
	header            http.Header
}

func listen(t *testing.T, replies ...http.HandlerFunc) *peer {
	t.Helper()
	p := &peer{}
	p.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		p.mu.Lock()
		reply := replies[min(len(p.seen), len(replies)-1)]
		p.seen = append(p.seen, received{r.Method, r.RequestURI, string(body), r.Header})
		p.mu.Unlock()
		reply(w, r)
	}))
	t.Cleanup(p.Close)
	return p
}

func (p *peer) requests() []received {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.seen)
}

func says(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func connect(t *testing.T, cfg client.Config, peers ...*peer) *client.Client {
	t.Helper()
	for _, p := range peers {
		cfg.Endpoints = append(cfg.Endpoints, p.URL)
	}
	c, err := client.New(cfg)
	if err != nil {
		t.Fatal(err)
	}
	c.TakeForRmserver()
	return c
}

func writeFile(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "token")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestBadConfigurationIsRefusedWithoutShowingASecret(t *testing.T) {
	good := []string{listen(t, says(200, "")).URL}
	host := strings.TrimPrefix(good[0], "http://")
	for _, c := range []struct {
		cfg  client.Config
		word string
	}{
		{client.Config{}, "YARN_ENDPOINTS"},
		{client.Config{Endpoints: []string{host}}, "not an endpoint"},
		{client.Config{Endpoints: []string{"ftp://" + host}}, "not an endpoint"},
		{client.Config{Endpoints: []string{good[0], good[0] + "?a=b"}}, "not an endpoint"},
		{client.Config{Endpoints: []string{"http://me:secret@" + host}}, "credentials"},
		{client.Config{Endpoints: []string{"http://me:secret@" + host + "x"}}, "credentials"},
		{client.Config{Endpoints: []string{"me:secret@" + host}}, "credentials"},
		{client.Config{Endpoints: []string{good[0] + "?delegation=secret"}}, "not an endpoint"},
		{client.Config{Endpoints: good, BasePath: "https://me:secret@" + host}, "a path alone"},
		{client.Config{Endpoints: good, CSRFHeader: "X-A: b"}, "only its name"},
		{client.Config{Endpoints: good, Proxy: "ftp://me:secret@" + host}, "the proxy is not"},
		{client.Config{Endpoints: good, CAFile: writeFile(t, "secret")}, "no certificate in PEM"},
		{client.Config{Endpoints: good, ClientCertFile: writeFile(t, "secret")}, "must be in PEM"},
		{client.Config{Endpoints: good, ClientKeyFile: writeFile(t, "secret")}, "without its certificate"},
		{client.Config{Endpoints: good, Password: "secret"}, "set user"},
		{client.Config{Endpoints: good, User: "ada", Password: "secret", Token: "secret"}, "a token and a password are given together"},
		{client.Config{Endpoints: good, User: "ada", PasswordFile: writeFile(t, "\r\n")}, "is empty"},
		{client.Config{Endpoints: good, DelegationToken: `{"token": "secret"}`}, "/delegation-token"},
		{client.Config{Endpoints: good, KerberosKeytab: writeFile(t, "\x05\x02\x00\x00\x01\x00secret")}, "is damaged"},
		{client.Config{Endpoints: good, KerberosNodeHosts: []string{"http://node"}}, "*.example.com"},
		{client.Config{Endpoints: good, Token: "secret\r\nX: y"}, "copy it again"},
		{client.Config{Endpoints: good, TokenFile: writeFile(t, "\n")}, "is empty"},
		{client.Config{Endpoints: good, TokenFile: filepath.Join(t.TempDir(), "missing")}, "cannot read"},
	} {
		if _, err := client.New(c.cfg); err == nil || !strings.Contains(err.Error(), c.word) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%+v: got %v, want a refusal with %q", c.cfg, err, c.word)
		}
	}
}

func TestRequestCarriesIdentityAndVersionUnderTheEndpointsPath(t *testing.T) {
	for suffix, prefix := range map[string]string{"": "", "/": "", "/ws/v1/cluster/": "", "/my%20proxy/": "/my%20proxy"} {
		p := listen(t, says(200, "applied"))
		c := connect(t, client.Config{
			Endpoints: []string{p.URL + suffix}, User: "alice", UserAgent: "test/1", TokenFile: writeFile(t, "\ufeffabc\r\n"),
		})
		if err := c.UpdateConf(t.Context(), api.ConfUpdate{Remove: []string{"root.a"}}, 7); err != nil {
			t.Fatal(err)
		}
		r := p.requests()[0]
		got := []string{r.method, r.uri, r.body, r.header.Get("Authorization"), r.header.Get("User-Agent"), r.header.Get("If-Match")}
		want := []string{
			"PUT", prefix + "/ws/v1/cluster/scheduler-conf?user.name=alice", `{"remove-queue":["root.a"]}`, "Bearer abc", "test/1", `"7"`,
		}
		if !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestTextStaysTextInPathsAndQueries(t *testing.T) {
	for _, text := range []string{
		"a/b", "../scheduler-conf", "..", ".", "a?limit=1", "a#b", "a&user.name=root", "100%", "%2F", "a b+c;d", "ü\r\nX: y", "a/",
	} {
		mux := http.NewServeMux()
		mux.HandleFunc("/ws/v1/cluster/apps/{id}/state", func(w http.ResponseWriter, r *http.Request) {
			if r.PathValue("id") != text {
				t.Errorf("%q arrived in the path as %q", text, r.PathValue("id"))
			}
			_, _ = io.WriteString(w, `{"state":"KILLED"}`)
		})
		mux.HandleFunc("/ws/v1/cluster/apps", func(w http.ResponseWriter, r *http.Request) {
			want := url.Values{
				"name": {text}, "queue": {text}, "user.name": {text},
				"states": {"RUNNING,KILLED"}, "startedTimeBegin": {"5"}, "limit": {"3"},
			}
			if got := r.URL.Query(); !reflect.DeepEqual(got, want) {
				t.Errorf("got the query %q, want %q", got, want)
			}
			_, _ = io.WriteString(w, `{"apps":{}}`)
		})
		c := connect(t, client.Config{User: text, Retries: -1}, listen(t, mux.ServeHTTP))
		if _, err := c.Kill(t.Context(), text); err != nil {
			t.Errorf("%q: %v", text, err)
		}
		filter := api.AppFilter{
			Name: text, Queue: text, States: []api.AppState{api.AppRunning, api.AppKilled}, StartedFrom: time.UnixMilli(5), Limit: 3,
		}
		if _, err := c.Apps(t.Context(), filter); err != nil {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func TestListIsReadInEveryFormAndUnknownFieldsPass(t *testing.T) {
	for body, want := range map[string]int{
		`{}`: 0, `{"apps":""}`: 0, `{"apps":{}}`: 0, `{"apps":null}`: 0,
		`{"apps":{"app":{"id":"a","later":[]}}}`: 1, `{"apps":{"app":[{"id":"a"},{"id":"b"}]}}`: 2,
	} {
		apps, err := connect(t, client.Config{}, listen(t, says(200, body))).Apps(t.Context(), api.AppFilter{})
		if len(apps) != want || err != nil {
			t.Errorf("%s: got %v, %v; want %d", body, apps, err, want)
		}
	}
}

func TestReplyOfAnotherServiceIsNeverTakenForSuccess(t *testing.T) {
	for _, body := range []string{"", "<html>Welcome</html>", `{"hello":"world"}`} {
		c := connect(t, client.Config{}, listen(t, says(200, body)))
		_, appErr := c.App(t.Context(), "a")
		_, logErr := c.Log(t.Context(), "a", api.Stdout, 0, 0)
		for _, err := range []error{appErr, logErr, c.Submit(t.Context(), api.Submission{})} {
			if err == nil || !strings.Contains(err.Error(), "the reply of") {
				t.Errorf("%q: got %v, want the reply refused", body, err)
			}
		}
	}
}
