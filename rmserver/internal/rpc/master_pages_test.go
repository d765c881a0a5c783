package rpc_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/client"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/rpc/hadooppb"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/rpc/rpctest"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

func TestMastersPageOpensThroughItsNodeForThoseWhoManageTheJob(t *testing.T) {
	t.Parallel()
	page := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/" {
			http.Redirect(w, r, "http://"+r.Host+"/jobs/?"+r.URL.RawQuery, http.StatusFound)
			return
		}
		fmt.Fprintf(w, "page %s, cookies [%s]", r.RequestURI, r.Header.Get("Cookie"))
	}))
	defer page.Close()
	s := rmtest.Start(t, rmtest.Options{})
	m, other := startAppMaster(t, s, "ana"), startAppMaster(t, s, "ben")
	m.register(hadooppb.RegisterApplicationMasterRequest{TrackingURL: page.URL})
	linkFor := func(user, id string) string {
		c, err := client.New(client.Config{Endpoints: []string{s.URL}, Token: s.UserToken(user)})
		m.check(err)
		app, err := c.App(t.Context(), id)
		m.check(err)
		return app.TrackingURL
	}
	newBrowser := func() *http.Client {
		jar, err := cookiejar.New(nil)
		m.check(err)
		return &http.Client{Jar: jar}
	}
	get := func(browser *http.Client, link string) string {
		reply, err := browser.Get(link)
		m.check(err)
		defer reply.Body.Close()
		body, err := io.ReadAll(reply.Body)
		m.check(err)
		return fmt.Sprint(reply.StatusCode, " ", string(body))
	}

	link, browser := linkFor("ana", m.app), newBrowser()
	withoutKey, _, _ := strings.Cut(link, "?")
	if got := get(browser, link+"&sort=id"); got != "200 page /jobs/?sort=id, cookies []" {
		t.Errorf("%s gave %q", link, got)
	}
	s.Restart()
	rmtest.Eventually(t, "a further page opens without the key, after a restart", func() bool {
		return get(browser, withoutKey+"pool/a%2Fb") == "200 page /pool/a%2Fb, cookies []"
	})

	if got := linkFor("ben", m.app); got != page.URL {
		t.Errorf("another user got the link %s", got)
	}
	for name, link := range map[string]string{
		"no key":              withoutKey,
		"a key that is cut":   link[:len(link)-1],
		"another application": strings.Replace(link, m.app, other.app, 1),
	} {
		if got := get(newBrowser(), link); !strings.HasPrefix(got, "403 A job's page opens only by the tracking URL") {
			t.Errorf("a link with %s gave %q", name, got)
		}
	}
	other.conn = rpctest.Dial(t, s.URL, other.token)
	other.register(hadooppb.RegisterApplicationMasterRequest{TrackingURL: "http://am.example/status"})
	if got := linkFor("ben", other.app); got != "http://am.example/status" {
		t.Errorf("a page on one of the system's ports has the link %s", got)
	}

	_, err := s.Client.Kill(t.Context(), m.app)
	m.check(err)
	rmtest.Eventually(t, "the link has ended with the job", func() bool { return strings.HasPrefix(get(browser, link), "410 ") })
}

func TestLinkOpensTheVeryPageAndGivesItNoHoldOnOtherJobs(t *testing.T) {
	t.Parallel()
	page := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Service-Worker-Allowed", "/")
		_, _ = io.WriteString(w, r.RequestURI)
	}))
	defer page.Close()
	m := startAppMaster(t, rmtest.Start(t, rmtest.Options{}), "ana")
	m.register(hadooppb.RegisterApplicationMasterRequest{TrackingURL: page.URL + "/my%2Fjob/status.html?tab=1"})
	reply, err := http.Get(m.report().TrackingURL)
	m.check(err)
	defer reply.Body.Close()
	if fetched, _ := io.ReadAll(reply.Body); string(fetched) != "/my%2Fjob/status.html?tab=1" {
		t.Errorf("the link fetched %s", fetched)
	}
	if scope := reply.Header.Get("Service-Worker-Allowed"); scope != "" {
		t.Errorf("the job's scripts may intercept all that a browser later opens under %s", scope)
	}
}
