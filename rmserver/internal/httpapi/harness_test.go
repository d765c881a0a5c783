package httpapi_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/rig"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

const forever = "exec sleep 600"

// testServer is a real server, called as curl would call it.
type testServer struct {
	*rmtest.Server
	t          *testing.T
	dir        string // where commands write files for the test; $DIR to them
	httpClient *http.Client
}

func start(t *testing.T, o rmtest.Options) *testServer {
	t.Helper()
	t.Parallel()
	dir := t.TempDir()
	// No connection is kept, so none is stale after a restart.
	httpClient := &http.Client{Timeout: time.Minute, Transport: &http.Transport{DisableKeepAlives: true}}
	return &testServer{Server: rmtest.Start(t, o), t: t, dir: dir, httpClient: httpClient}
}

type reply struct {
	t       *testing.T
	request string
	status  int
	header  http.Header
	body    string
}

// do sends text as it is and any other body as JSON. A path is under the API's
// base unless it starts with //. Headers come as pairs of name and value.
func (s *testServer) do(method, path string, body any, headers ...string) reply {
	s.t.Helper()
	text, isText := body.(string)
	if !isText && body != nil {
		text = string(must(json.Marshal(body))(s.t))
	}
	url := s.URL + api.BasePath + path
	if strings.HasPrefix(path, "//") {
		url = s.URL + path[1:]
	}
	req := must(http.NewRequestWithContext(s.t.Context(), method, url, strings.NewReader(text)))(s.t)
	if s.Token != "" {
		req.Header.Set("Authorization", "Bearer "+s.Token)
	}
	for i := 0; i < len(headers); i += 2 {
		req.Header.Set(headers[i], headers[i+1])
		if headers[i] == "Host" {
			req.Host = headers[i+1]
		}
	}
	resp, err := s.httpClient.Do(req)
	if err != nil {
		s.t.Fatal(err)
	}
	defer resp.Body.Close()
	request := fmt.Sprintf("%s %.200s %.300s", method, path, text)
	r := reply{s.t, request, resp.StatusCode, resp.Header, string(must(io.ReadAll(resp.Body))(s.t))}
	if err := must(loadOpenAPISpec())(s.t).validateReply(req, r); err != nil {
		s.t.Errorf("%s: the reply %d departs from api/openapi.yaml: %v", request, r.status, err)
	}
	return r
}

func (s *testServer) get(path string) reply {
	s.t.Helper()
	return s.do("GET", path, nil).is(http.StatusOK)
}

func (s *testServer) put(path string, body any) reply {
	s.t.Helper()
	return s.do("PUT", path, body)
}

func (r reply) is(status int) reply {
	r.t.Helper()
	if r.status != status {
		r.t.Fatalf("%s: got %d %.1000s, want %d", r.request, r.status, r.body, status)
	}
	return r
}

// at returns the JSON under a path such as apps.app.0.id, or nil.
func (r reply) at(path string) (value any) {
	r.t.Helper()
	if err := json.Unmarshal([]byte(r.body), &value); err != nil {
		r.t.Fatalf("%s: %v in %q", r.request, err, r.body)
	}
	for step := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '.' }) {
		list, _ := value.([]any)
		if i, err := strconv.Atoi(step); err == nil && i < len(list) {
			value = list[i]
		} else {
			fields, _ := value.(map[string]any)
			value = fields[step]
		}
	}
	return value
}

// has takes pairs of a path and the value that it should have in JSON.
func (r reply) has(pairs ...any) reply {
	r.t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		got, want := must(json.Marshal(r.at(pairs[i].(string))))(r.t), must(json.Marshal(pairs[i+1]))(r.t)
		if string(got) != string(want) {
			r.t.Errorf("%s: %s is %s, want %s", r.request, pairs[i], got, want)
		}
	}
	return r
}

func decode[T any](r reply, path string) (value T) {
	r.t.Helper()
	if err := json.Unmarshal(must(json.Marshal(r.at(path)))(r.t), &value); err != nil {
		r.t.Fatalf("%s: %v", r.request, err)
	}
	return value
}

// refused checks a RemoteException, and words of its message.
func (r reply) refused(status int, code api.Code, field string, words ...string) reply {
	r.t.Helper()
	var body struct{ RemoteException api.Error }
	_ = json.Unmarshal([]byte(r.body), &body)
	e := body.RemoteException
	if r.status != status || e.Code != code || e.Field != field || e.Message == "" || e.Exception == "" ||
		!strings.HasSuffix(e.JavaClassName, e.Exception) {
		r.t.Errorf("%s: got %d %.600s, want %d %s at %q", r.request, r.status, r.body, status, code, field)
	}
	contains(r.t, e.Message, words...)
	return r
}

// option changes a submission.
type option func(*api.Submission)

func inQueue(queue string) option { return func(s *api.Submission) { s.Queue = queue } }
func memory(mb int64) option      { return func(s *api.Submission) { s.Size.MemoryMB = mb } }
func instances(n int) option      { return func(s *api.Submission) { s.Instances = n } }
func asMaster(s *api.Submission)  { s.Master = true }

// unplaceable keeps an application waiting, since no node has that much.
var unplaceable = memory(1 << 20)

func limited(typ api.TimeoutType, seconds float64) option {
	return func(s *api.Submission) {
		s.Timeouts.Timeout = append(s.Timeouts.Timeout, api.TimeoutSetting{Type: typ, TotalSeconds: &seconds})
	}
}

func lifetime(seconds float64) option { return limited(api.Lifetime, seconds) }

func (s *testServer) submission(command string, options ...option) api.Submission {
	s.t.Helper()
	sub := api.Submission{
		ID: must(s.Client.NewApplication(s.t.Context()))(s.t).ID, Size: api.Size{MemoryMB: 64, VCores: 1},
		Launch: api.Launch{Commands: api.Commands{Command: command}, Environment: api.Entries{"DIR": s.dir}},
	}
	for _, change := range options {
		change(&sub)
	}
	return sub
}

func (s *testServer) submit(command string, options ...option) string {
	s.t.Helper()
	return s.submitAs("", command, options...)
}

func (s *testServer) submitAs(user, command string, options ...option) string {
	s.t.Helper()
	sub := s.submission(command, options...)
	s.do("POST", "/apps?user.name="+user, sub).is(http.StatusAccepted)
	return sub.ID
}

func (s *testServer) app(id string) api.App {
	s.t.Helper()
	return decode[api.App](s.get("/apps/"+id), "app")
}

func (s *testServer) awaitRunning(id string) string {
	s.t.Helper()
	rig.Eventually(s.t, id+" runs", func() bool { return s.app(id).State == api.AppRunning })
	return id
}

func (s *testServer) awaitEnd(id string, reason api.EndReason) (app api.App) {
	s.t.Helper()
	rig.Eventually(s.t, id+" ends", func() bool {
		app = s.app(id)
		return app.State.Ended()
	})
	if app.EndReason != reason {
		s.t.Fatalf("%s ended as %s (%s), want %s", id, app.EndReason, app.Diagnostics, reason)
	}
	return app
}

func (s *testServer) kill(id string) api.App {
	s.t.Helper()
	must(s.Client.Kill(s.t.Context(), id))(s.t)
	return s.awaitEnd(id, api.EndKilled)
}

// awaitFile waits for a command to write a whole line to $DIR/name, and returns the file.
func (s *testServer) awaitFile(name string) string {
	s.t.Helper()
	var text []byte
	rig.Eventually(s.t, name+" is written", func() bool {
		text, _ = os.ReadFile(filepath.Join(s.dir, name))
		return strings.HasSuffix(string(text), "\n")
	})
	return strings.TrimSpace(string(text))
}

// keys reads "name=value" pairs.
func keys(pairs ...string) api.Entries {
	entries := api.Entries{}
	for _, pair := range pairs {
		name, value, _ := strings.Cut(pair, "=")
		entries[name] = value
	}
	return entries
}

func adding(path string, pairs ...string) api.ConfUpdate {
	return api.ConfUpdate{Add: []api.QueueUpdate{{Path: path, Params: keys(pairs...)}}}
}

func updating(path string, pairs ...string) api.ConfUpdate {
	return api.ConfUpdate{Update: []api.QueueUpdate{{Path: path, Params: keys(pairs...)}}}
}

func globally(pairs ...string) api.ConfUpdate { return api.ConfUpdate{Global: keys(pairs...)} }

func (s *testServer) configure(updates ...api.ConfUpdate) {
	s.t.Helper()
	for _, u := range updates {
		s.put("/scheduler-conf", u).is(http.StatusOK)
	}
}

func (s *testServer) queue(path string) *api.Queue {
	s.t.Helper()
	root := must(s.Client.Queues(s.t.Context()))(s.t)
	return root.Find(path)
}

// registerNode registers a node that is given containers and never starts them, so that
// a test can say all that it reports.
func (s *testServer) registerNode(name string, memoryMB int64) api.NodeReply {
	s.t.Helper()
	reg := api.NodeRegistration{Identity: name, Size: api.Size{MemoryMB: memoryMB, VCores: 100}, Isolation: api.IsolationOn}
	return decode[api.NodeReply](s.do("POST", "/nodes/"+name+"/register", reg).is(http.StatusOK), "")
}

func attemptOf(app string, n int) string {
	return fmt.Sprintf("%s_%06d", strings.Replace(app, "application", "appattempt", 1), n)
}

func containerOf(app string, n int) string {
	return fmt.Sprintf("%s_01_%06d", strings.Replace(app, "application", "container", 1), n)
}

func attemptPath(app string) string { return "/apps/" + app + "/appattempts/" + attemptOf(app, 1) }

func logPath(app string, container int, name string) string {
	return "/containers/" + containerOf(app, container) + "/logs/" + name
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func contains(t *testing.T, text string, words ...string) {
	t.Helper()
	for _, word := range words {
		if !strings.Contains(text, word) {
			t.Errorf("%q is missing from %q", word, text)
		}
	}
}
