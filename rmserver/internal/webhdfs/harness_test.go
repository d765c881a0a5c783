package webhdfs_test

import (
	"bytes"
	"encoding/json"
	"io"
	"math/rand/v2"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/hadooptoken"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/store"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

// user calls WebHDFS as Hadoop's client does.
type user struct {
	t      *testing.T
	server *rmtest.Server
	rest   *client.Client
	token  api.HadoopToken
	// env is what `rmserver hadoop-env` would set.
	env map[string]string
}

func newUser(t *testing.T, s *rmtest.Server, name string) *user {
	t.Helper()
	rest := must(client.New(client.Config{Endpoints: []string{s.URL}, Token: s.UserToken(name)}))(t)
	env := must(rest.HadoopEnv(t.Context(), api.HadoopCredentialRequest{}))(t)
	t.Cleanup(func() { _ = env.Close() })
	token := tokenIn(t, env.Variables["HADOOP_TOKEN_FILE_LOCATION"])
	return &user{t: t, server: s, rest: rest, token: token, env: env.Variables}
}

func tokenIn(t *testing.T, tokenFile string) api.HadoopToken {
	t.Helper()
	for _, token := range must(hadooptoken.ParseFile(must(os.ReadFile(tokenFile))(t)))(t).Tokens {
		if token.Kind == "WEBHDFS delegation" {
			return token
		}
	}
	t.Fatalf("%s has no token for WebHDFS", tokenFile)
	return api.HadoopToken{}
}

// newApp returns a fresh id, and the directory in which Spark would stage for it.
func (u *user) newApp() (id, dir string) {
	id = must(u.rest.NewApplication(u.t.Context()))(u.t).ID
	return id, "/user/ana/.sparkStaging/" + id
}

type response struct {
	t      *testing.T
	status int
	header http.Header
	body   []byte
}

// call sends a request such as "PUT CREATE&overwrite=true". The body goes to where the server redirects.
func (u *user) call(request, path string, body io.Reader) response {
	u.t.Helper()
	method, op, _ := strings.Cut(request, " ")
	address := u.server.URL + "/webhdfs/v1" + (&url.URL{Path: path}).EscapedPath() +
		"?op=" + op + "&delegation=" + hadooptoken.FormatURL(u.token)
	r := u.send(method, address, nil)
	if r.status == http.StatusTemporaryRedirect {
		return u.send(method, r.header.Get("Location"), body)
	}
	return r
}

func (u *user) send(method, address string, body io.Reader) response {
	u.t.Helper()
	request := must(http.NewRequestWithContext(u.t.Context(), method, address, body))(u.t)
	request.Close = true
	reply := must(http.DefaultTransport.RoundTrip(request))(u.t) //nolint:bodyclose // it does not see through must
	defer reply.Body.Close()
	return response{u.t, reply.StatusCode, reply.Header, must(io.ReadAll(reply.Body))(u.t)}
}

// write hides the size of the data, as Hadoop's client does.
func (u *user) write(path string, data []byte) response {
	u.t.Helper()
	return u.call("PUT CREATE&overwrite=true", path, io.MultiReader(bytes.NewReader(data)))
}

func (u *user) wantFile(path string, want []byte) {
	u.t.Helper()
	if got := u.call("GET OPEN", path, nil).is(http.StatusOK).body; !bytes.Equal(got, want) {
		u.t.Errorf("%s has %d bytes, which are not the %d that were written", path, len(got), len(want))
	}
}

type fileStatus struct {
	PathSuffix, Type, Owner, Permission string
	Length, ModificationTime            int64
}

func (u *user) stat(path string) fileStatus {
	u.t.Helper()
	return decode[struct{ FileStatus fileStatus }](u.call("GET GETFILESTATUS", path, nil).is(http.StatusOK)).FileStatus
}

func (u *user) list(path string) string {
	u.t.Helper()
	type listing struct {
		FileStatuses struct{ FileStatus []fileStatus }
	}
	var names []string
	for _, file := range decode[listing](u.call("GET LISTSTATUS", path, nil).is(http.StatusOK)).FileStatuses.FileStatus {
		names = append(names, file.PathSuffix)
	}
	return strings.Join(names, " ")
}

func decode[T any](r response) (value T) {
	r.t.Helper()
	if err := json.Unmarshal(r.body, &value); err != nil {
		r.t.Fatalf("%v in %q", err, r.body)
	}
	if kind := r.header.Get("Content-Type"); kind != "" {
		r.t.Errorf("the reply has the Content-Type %q, on which Spark 4 fails", kind)
	}
	return value
}

func (r response) is(status int) response {
	r.t.Helper()
	if r.status != status {
		r.t.Fatalf("got %d %.300s, want %d", r.status, r.body, status)
	}
	return r
}

func (r response) throws(exception, words string) {
	r.t.Helper()
	got := decode[struct{ RemoteException api.Error }](r).RemoteException
	if r.status < 403 || got.Exception != exception || !strings.Contains(got.Message, words) {
		r.t.Errorf("got %d %s, want %s with %q", r.status, r.body, exception, words)
	}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func randomBytes(size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{byte(size), byte(size >> 8)}).Read(data)
	return data
}

// awaitNoContentFiles waits until the server's disk holds no large content, whole or partial.
func awaitNoContentFiles(t *testing.T, s *rmtest.Server) {
	t.Helper()
	rmtest.Eventually(t, "the content to be deleted", func() bool { return len(contentFiles(t, s)) == 0 })
}

func contentFiles(t *testing.T, s *rmtest.Server) []string {
	t.Helper()
	return must(filepath.Glob(filepath.Join(s.DataDir, store.ContentDir, "*", "*-[A-Z2-7][A-Z2-7]*")))(t)
}
