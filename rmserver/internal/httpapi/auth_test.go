package httpapi_test

import (
	"os"
	"os/user"
	"strings"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

func TestWithoutTheTokenNothingIsReadOrChanged(t *testing.T) {
	s := start(t, rmtest.Options{NoNode: true})
	id, sub := s.submit(forever), s.submission("true")
	before := s.snapshot()
	for _, authorization := range []string{"", "Bearer", "Bearer wrong", "Bearer " + s.Token + "x", "Basic " + s.Token, s.Token} {
		for _, c := range []struct {
			method, path string
			body         any
		}{
			{"POST", "/apps?user.name=root", sub}, {"PUT", "/apps/" + id + "/state", `{"state":"KILLED"}`},
			{"PUT", "/scheduler-conf", adding("root.etl")}, {"POST", "/apps/new-application", nil},
			{"POST", "/nodes/n1/register", api.NodeRegistration{Identity: "n1", Size: sub.Size}},
			{"GET", "/info", nil}, {"GET", "/apps", nil}, {"GET", "/apps/" + id + "/submission", nil},
			{"GET", logPath(id, 1, "stdout"), nil}, {"GET", "//metrics", nil}, {"GET", "//jmx", nil}, {"GET", "/unknown", nil},
		} {
			r := s.do(c.method, c.path, c.body, "Authorization", authorization).refused(401, api.CodeUnauthenticated, "Authorization")
			if !strings.HasPrefix(r.header.Get("WWW-Authenticate"), "Bearer") || strings.Contains(r.body, s.Token) {
				t.Errorf("%s: got the challenge %q and the body %s", r.request, r.header.Get("WWW-Authenticate"), r.body)
			}
		}
	}
	equal(t, "the cluster", s.snapshot(), before)
}

func TestTokenIsPrivatePersistentAndActsAsTheServersUser(t *testing.T) {
	s := start(t, rmtest.Options{NoNode: true})
	equal(t, "mode of the token", must(os.Stat(s.TokenFile))(t).Mode().Perm(), 0o600)
	s.Restart()
	equal(t, "user", s.app(s.submit("true")).User, must(user.Current())(t).Username)
	equal(t, "user", s.app(s.submitAs("alice", "true")).User, "alice")
}

func TestSimpleAuthTrustsANameButNotAWebPage(t *testing.T) {
	s := start(t, rmtest.Options{NoNode: true, SimpleAuth: true})
	equal(t, "user", s.app(s.submitAs("alice", "true")).User, "alice")
	equal(t, "user", s.app(s.submit("true")).User, "dr.who")

	sub := s.submission("true")
	s.do("POST", "/apps", sub, "Origin", "http://page.test").refused(403, api.CodeForbidden, "Origin")
	s.do("POST", "/apps", sub, "Sec-Fetch-Site", "cross-site").refused(403, api.CodeForbidden, "Origin")
	s.do("POST", "/apps", sub, "Host", "page.test:8088").refused(403, api.CodeForbidden, "Host")
	s.do("GET", "/apps/"+sub.ID, nil, "Host", "localhost:8088").is(404)
}
