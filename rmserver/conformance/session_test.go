//go:build all

package conformance

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/rig"
)

//go:embed testdata/Master.java
var masterSource string

// session sends requests to one server of a comparison, and records the answers.
type session struct {
	t   *testing.T
	url string
	// names are the values of ${NAME} in requests and outcomes: ids and the like, which
	// differ between servers. ${JOB} is a command that runs until [session.finishJobs].
	names    map[string]string
	jobsDone string

	exchanges []exchange
}

// exchange is one case, as one server answered it.
type exchange struct {
	name          string
	outcome, want []string // in words; want is what rmserver must answer
	reply
}

func newSession(t *testing.T, url, job string) *session {
	t.Helper()
	s := &session{t: t, url: url, jobsDone: filepath.Join(t.TempDir(), "done")}
	s.names = map[string]string{"JOB": job + " " + s.jobsDone}
	s.names["NODE"] = s.send("GET /nodes", "").at("nodes.node.0.id")
	t.Cleanup(s.killAll)
	return s
}

func rmserverSession(t *testing.T) *session {
	t.Helper()
	return newSession(t, sharedRmserver(t).URL, `sh -c 'until [ -e $0 ]; do sleep 0.1; done'`)
}

// hadoopSession has a real ApplicationMaster for its job, since on Hadoop nothing else is ever RUNNING.
func hadoopSession(t *testing.T, version string) *session {
	t.Helper()
	cluster := sharedHadoop(t, version)
	master := result(cluster.Program(t.Context(), "Master", masterSource))(t)
	return newSession(t, cluster.URL, "'"+strings.Join(master, "' '")+"'")
}

func (s *session) finishJobs() { check(s.t, os.WriteFile(s.jobsDone, nil, 0o600)) }

func (s *session) killAll() {
	rig.Eventually(s.t, "no application is live", func() bool {
		id := s.send("GET /apps?states=NEW,NEW_SAVING,SUBMITTED,ACCEPTED,RUNNING", "").at("apps.app.0.id")
		if id != absent {
			s.send("PUT /apps/"+id+"/state", `{"state":"KILLED"}`)
		}
		return id == absent
	})
}

func (s *session) send(request, body string) reply {
	s.t.Helper()
	return s.roundTrip(s.request(request, body))
}

// request prepares one such as "GET /info", from the user ann. A path that starts
// with // is at the server's root.
func (s *session) request(request, body string) *http.Request {
	s.t.Helper()
	method, path, _ := strings.Cut(s.expand(request), " ")
	if strings.HasPrefix(path, "//") {
		path = path[1:]
	} else {
		path = api.BasePath + path
	}
	ctx := context.WithoutCancel(s.t.Context()) // cleanups send requests too
	req := result(http.NewRequestWithContext(ctx, method, s.url+path, strings.NewReader(s.expand(body))))(s.t)
	req.URL.RawQuery = strings.TrimPrefix(req.URL.RawQuery+"&user.name=ann", "&")
	req.Header.Set("Accept", "application/json")
	req.Header.Set("Content-Type", "application/json")
	if strings.HasPrefix(body, "<") {
		req.Header.Set("Content-Type", "application/xml")
	}
	return req
}

func (s *session) roundTrip(req *http.Request) reply {
	s.t.Helper()
	resp, err := (&http.Client{Timeout: waitTimeout}).Do(req)
	check(s.t, err)
	defer resp.Body.Close()
	r := reply{status: resp.StatusCode, text: string(result(io.ReadAll(resp.Body))(s.t))}
	if json.Unmarshal([]byte(r.text), &r.json) != nil {
		r.json = nil
	}
	return r
}

func (s *session) expand(text string) string {
	for name, value := range s.names {
		text = strings.ReplaceAll(text, "${"+name+"}", value)
	}
	return text
}

// ask makes a request and records it as a case. See [session.record] for want.
func (s *session) ask(name, request, body, want string) reply {
	s.t.Helper()
	r := s.send(request, body)
	s.record(name, r, want)
	return r
}

// get is a case that is named after its request.
func (s *session) get(path, want string) reply {
	s.t.Helper()
	return s.ask("GET "+strings.NewReplacer("${", "", "}", "").Replace(path), "GET "+path, "", want)
}

// record notes the outcome of a case: the status, and the values that want asks for. want is
// rmserver's outcome, as in "200 app: state=RUNNING priority=3", where app: prefixes the paths after it.
func (s *session) record(name string, r reply, want string) {
	e := exchange{name: name, reply: r, outcome: r.summary()}
	prefix := ""
	for word := range strings.FieldsSeq(want) {
		if stem, ok := strings.CutSuffix(word, ":"); ok {
			prefix = stem + "."
			continue
		}
		e.want = append(e.want, word)
		// An answer with another class of status holds none of the values.
		if path, wanted, ok := strings.Cut(word, "="); ok && r.status/100 == int(want[0]-'0') {
			value := r.at(prefix + path)
			if value == s.expand(wanted) {
				value = wanted
			} else if n, err := strconv.ParseFloat(value, 64); err == nil && n > 0 && (wanted == "0" || wanted == absent) {
				value = "some" // how many may be a matter of chance
			}
			e.outcome = append(e.outcome, path+"="+value)
		}
	}
	s.exchanges = append(s.exchanges, e)
}

// until repeats a read until the value at a path is one of the words in wanted.
func (s *session) until(request, path, wanted string) (r reply) {
	s.t.Helper()
	rig.Eventually(s.t, fmt.Sprintf("%s has %s at %s", request, wanted, path), func() bool {
		r = s.send(request, "")
		return slices.Contains(strings.Fields(wanted), r.at(path))
	})
	return r
}

// job describes a submission. Its zero value sleeps in the default queue.
type job struct {
	queue, command string
	more, launch   string // further fields of the submission and of its launch, each with a comma after it
	memoryMB       int
}

// body is a submission under the id that has the given name.
func (j job) body(name string) string {
	return fmt.Sprintf(`{%s"application-id":"${%s}","application-name":%q,"application-type":"YARN","queue":%q,`+
		`"max-app-attempts":1,"resource":{"memory":%d,"vCores":1},"am-container-spec":{%s"commands":{"command":%q}}}`,
		j.more, name, strings.ToLower(name), cmp.Or(j.queue, "root.default"), cmp.Or(j.memoryMB, 128),
		j.launch, cmp.Or(j.command, "sleep 600"))
}

// reserve gives a name to a new id.
func (s *session) reserve(name string) reply {
	s.t.Helper()
	r := s.send("POST /apps/new-application", "")
	s.names[name] = r.at("application-id")
	return r
}

// start submits a job, and returns when it is in one of the states.
func (s *session) start(name string, j job, states string) {
	s.t.Helper()
	s.reserve(name)
	if r := s.send("POST /apps", j.body(name)); r.status != http.StatusAccepted {
		s.t.Fatalf("submitting %s: %d %s", name, r.status, r.text)
	}
	s.awaitState(name, states)
}

func (s *session) awaitState(name, states string) string {
	s.t.Helper()
	return s.until("GET /apps/${"+name+"}/state", "state", states).at("state")
}

func (s *session) awaitLaunch(name string) {
	s.t.Helper()
	rig.Eventually(s.t, name+" is launched", func() bool {
		return s.send("GET /apps/${"+name+"}", "").at("app.launchTime") != "0"
	})
}

// submit records a submission as a case, and kills it if it is accepted. Hadoop answers
// some with 202 and then fails them, so the outcome also says whether that happened.
func (s *session) submit(name string, j job, want string) {
	s.t.Helper()
	s.reserve("TRIED")
	if s.ask(name, "POST /apps", j.body("TRIED"), want).status == http.StatusAccepted {
		last := &s.exchanges[len(s.exchanges)-1]
		if s.awaitState("TRIED", "ACCEPTED RUNNING FAILED") == "FAILED" {
			last.outcome = append(last.outcome, "then", "FAILED")
		}
		s.kill("TRIED")
	}
}

// kill returns the first answer that is not 202, which means that the kill is under way.
func (s *session) kill(name string) (r reply) {
	s.t.Helper()
	rig.Eventually(s.t, name+" is killed", func() bool {
		r = s.send("PUT /apps/${"+name+"}/state", `{"state":"KILLED"}`)
		return r.status != http.StatusAccepted
	})
	return r
}

func fileExists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
