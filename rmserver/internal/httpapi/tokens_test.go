package httpapi_test

import (
	"bytes"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/rig"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

func TestTokensAreStoredHashedAndSurviveARestart(t *testing.T) {
	s := start(t, rmtest.Options{NoNode: true})
	ana, ben, cho := s.asUser("ana", "etl", "ops"), s.asUser("ben"), s.withExpiredToken(api.Token{User: "cho"})
	bens := ben.tokenID()
	revoked := must(s.Client.RevokeToken(t.Context(), bens))(t)
	s.Restart()

	ana.get("/whoami?user.name=ana").has("caller.user", "ana", "caller.groups", []string{"etl", "ops"}, "caller.admin", false)
	ben.do("GET", "/whoami", nil).refused(401, api.CodeUnauthenticated, "Authorization", bens, "was revoked at")
	cho.do("GET", "/whoami", nil).refused(401, api.CodeUnauthenticated, "Authorization", "expired at")
	equal(t, "a second revocation", decode[api.Token](s.do("DELETE", "/tokens/"+bens, nil), "token"), revoked)

	hash, stored := api.HashToken(ana.Token), must(os.ReadFile(filepath.Join(s.DataDir, "state.db")))(t)
	if !bytes.Contains(stored, []byte(hash)) || bytes.Contains(stored, []byte(ana.Token)) {
		t.Error("the store should hold the token's hash, and not the token")
	}
	if list := s.get("/tokens").has("tokens.token.3", nil).body; strings.Contains(list, hash) || strings.Count(list, `"id"`) != 3 {
		t.Errorf("want three tokens and no hash in %s", list)
	}
	s.withToken(hash).do("GET", "/whoami", nil).is(401)
}

func TestTokenCanBeCreatedTwiceButNotChangedOrRevived(t *testing.T) {
	s := start(t, rmtest.Options{NoNode: true})
	create := func(admin bool) reply {
		return s.do("POST", "/tokens", map[string]api.Token{"token": {User: "ana", Admin: admin, Hash: api.HashToken("chosen")}})
	}
	first := create(false).is(200)
	equal(t, "the repeat", create(false).body, first.body)
	create(true).refused(409, api.CodeConflict, "token.sha256")
	s.do("DELETE", "/tokens/"+s.withToken("chosen").tokenID(), nil).is(200)
	create(false).refused(409, api.CodeConflict, "token.sha256")
	s.withToken("chosen").do("GET", "/whoami", nil).is(401)
}

func TestBadTokenIsRefusedByField(t *testing.T) {
	s := start(t, rmtest.Options{NoNode: true})
	for fields, field := range map[string]string{
		`"note":"nobody"`:                                         "token.user",
		`"user":"ana","node":"n1"`:                                "token.user",
		`"user":"*"`:                                              "token.user",
		`"user":"a b"`:                                            "token.user",
		`"user":"a,b"`:                                            "token.user",
		`"user":"ana","groups":[""]`:                              "token.groups",
		`"node":"a/b"`:                                            "token.node",
		`"node":"n1","admin":true`:                                "token.node",
		`"node":"n1","groups":["etl"]`:                            "token.node",
		`"user":"ana","expiryTime":1`:                             "token.expiryTime",
		`"user":"ana","expiryTime":-1`:                            "token.expiryTime",
		`"user":"ana","expires":1`:                                "expires",
		`"user":"ana","sha256":"abc"`:                             "token.sha256",
		`"user":"ana","sha256":"` + api.HashToken("") + `"`:       "token.sha256",
		`"user":"ana","note":"` + strings.Repeat("x", 1025) + `"`: "token.note",
	} {
		s.do("POST", "/tokens", fmt.Sprintf(`{"token":{"sha256":%q,%s}}`, api.HashToken("secret"), fields)).
			refused(400, api.CodeInvalid, field)
	}
	s.get("/tokens").has("tokens.token", []any{})
}

func TestSimpleAuthMakesNoToken(t *testing.T) {
	s := start(t, rmtest.Options{NoNode: true, SimpleAuth: true})
	s.do("POST", "/tokens", map[string]api.Token{"token": {User: "ana", Hash: api.HashToken("chosen")}}).
		refused(400, api.CodeUnsupported, "", "--auth token")
}

func TestPollOfARevokedNodeIsGivenNoWork(t *testing.T) {
	s := start(t, rmtest.Options{NoNode: true})
	node := s.as(api.Token{Node: "n1"})
	node.registerNode("n1", 1024)
	app := s.submit(forever, lifetime(600))
	// A later deadline is answered without a warning only once a poll has confirmed it,
	// which shows that the next poll was admitted and waits.
	ended := make(chan error, 1)
	go func() {
		var work api.Work
		var err error
		for err == nil && len(work.Containers) < 2 {
			work, err = node.Client.NodeWork(t.Context(), "n1", "n1", work.Version)
		}
		ended <- err
	}()
	rig.Eventually(t, "the node polls", func() bool {
		return s.put("/apps/"+app+"/timeout", `{"timeout":{"type":"LIFETIME","totalSeconds":900}}`).
			is(http.StatusOK).at("timeout.warning") == nil
	})
	must(s.Client.RevokeToken(t.Context(), node.tokenID()))(t)
	s.submit(forever)
	equal(t, "the end of its polls", api.CodeOf(<-ended), api.CodeUnauthenticated)
}
