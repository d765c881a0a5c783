package client_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client"
)

func asksFor(challenge string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("WWW-Authenticate", challenge)
		says(401, "<html><head><title>Error 401 Authentication required</title></head>\n<body>Go away</body></html>")(w, r)
	}
}

func TestEachSettingTravelsInItsHeader(t *testing.T) {
	for _, c := range []struct {
		cfg           client.Config
		header, value string
	}{
		{client.Config{Token: "abc"}, "Authorization", "Bearer abc"},
		{client.Config{User: "ada", Password: "a b:ü "}, "Authorization", "Basic YWRhOmEgYjrDvCA="},
		{client.Config{User: "ada", PasswordFile: writeFile(t, "a b:ü \r\n")}, "Authorization", "Basic YWRhOmEgYjrDvCA="},
		{client.Config{DelegationTokenFile: writeFile(t, "abc\n")}, "X-Hadoop-Delegation-Token", "abc"},
		{client.Config{}, "X-XSRF-Header", "1"},
		{client.Config{CSRFHeader: "X-Requested-By"}, "X-Requested-By", "1"},
	} {
		p := listen(t, moved)
		move(t, connect(t, c.cfg, p))
		if got := p.requests()[0].header.Get(c.header); got != c.value {
			t.Errorf("%s is %q, want %q", c.header, got, c.value)
		}
	}
}

func TestBasePathStandsInForTheUsualOne(t *testing.T) {
	const knox = "/gateway/default/resourcemanager/v1"
	for _, c := range []struct{ suffix, base string }{
		{"", knox}, {"/", knox[1:] + "/"}, {"", knox + "/cluster"},
		{"/gateway", "default/resourcemanager/v1"}, {knox, ""}, {knox + "/cluster/", ""},
	} {
		p := listen(t, moved)
		move(t, connect(t, client.Config{Endpoints: []string{p.URL + c.suffix}, BasePath: c.base}))
		if got := p.requests()[0].uri; got != knox+"/cluster/apps/a/queue" {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestCredentialThatAGatewayQuotesIsMasked(t *testing.T) {
	const secret = "open-sesame"
	quotes := listen(t, func(w http.ResponseWriter, r *http.Request) {
		_, password, _ := r.BasicAuth()
		says(400, fmt.Sprint("bad: ", r.Header.Get("Authorization"), r.Header.Get("X-Hadoop-Delegation-Token"), password))(w, r)
	})
	for want, cfg := range map[string]client.Config{
		"bad: Bearer ***": {Token: secret}, "bad: ***": {DelegationToken: secret}, "bad: Basic ******": {User: "ada", Password: secret},
	} {
		if _, err := connect(t, cfg, quotes).App(t.Context(), "a"); err == nil || err.Error() != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestChallengeBecomesOneLineWithTheRemedy(t *testing.T) {
	conf, missing := writeFile(t, "[libdefaults]\n"), filepath.Join(t.TempDir(), "missing")
	for _, c := range []struct {
		challenge string
		cfg       client.Config
		want      string
	}{
		{`Basic realm="knox"`, client.Config{}, "set user and password"},
		{`BASIC realm="knox"`, client.Config{User: "ada", Password: "x"}, "check the user and the password"},
		{"Bearer", client.Config{}, "set token or token_file"},
		{"Negotiate", client.Config{Token: "abc"}, "asks for Kerberos, so drop the token, and run kinit"},
		{"Negotiate", client.Config{KerberosConfig: conf, KerberosTicketCache: "FILE:" + missing},
			"there is no ticket cache at " + missing + "; run kinit"},
		{"Negotiate", client.Config{KerberosConfig: writeFile(t, "[libdefaults]\ndefault_ccache_name = KEYRING:persistent:%{uid}")},
			"is not a file; set KRB5CCNAME"},
		{"Negotiate", client.Config{KerberosConfig: conf, KerberosTicketCache: writeFile(t, "")}, "is damaged"},
		{"Negotiate", client.Config{KerberosConfig: missing}, "set kerberos_config or KRB5_CONFIG"},
	} {
		p := listen(t, asksFor(c.challenge))
		_, err := connect(t, c.cfg, p).App(t.Context(), "a")
		expectError(t, err, p.URL, c.want)
		if api.CodeOf(err) != api.CodeUnauthenticated || strings.Contains(err.Error(), "<") || len(p.requests()) != 1 {
			t.Errorf("got %#v after %d requests", err, len(p.requests()))
		}
	}
}

func TestLoginPageIsTakenForNeitherSuccessNorAStandby(t *testing.T) {
	loginPage := listen(t, says(200, "<!DOCTYPE html><title>Log in</title>"))
	err := connect(t, client.Config{}, loginPage).SetHeartbeatPolicy(t.Context(), api.HeartbeatPolicy{})
	expectError(t, err, "is a web page")

	gateway := listen(t, http.RedirectHandler("/login", http.StatusTemporaryRedirect).ServeHTTP)
	_, err = connect(t, client.Config{}, gateway).App(t.Context(), "a")
	expectError(t, err, "login page")
}

func TestPlainRequestToATLSServerNamesTheScheme(t *testing.T) {
	server := httptest.NewTLSServer(http.NotFoundHandler())
	defer server.Close()
	c, err := client.New(client.Config{Endpoints: []string{"http://" + server.Listener.Addr().String()}})
	if err == nil {
		_, err = c.App(t.Context(), "a")
	}
	expectError(t, err, "https://")
}
