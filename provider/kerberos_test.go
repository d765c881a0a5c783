//go:build all

package provider_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/acctest"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

// realm is a Hadoop pair that asks for Kerberos, seen by alice. The standby is listed first.
type realm struct {
	*acctest.Harness
	cluster   *acctest.HadoopCluster
	endpoints []string
}

func (r realm) keytab(user string) string { return filepath.Join(r.cluster.Keytabs, user+".keytab") }

// command runs one of the machine's own Kerberos clients on a ticket cache.
func (r realm) command(cache, name string, args ...string) []byte {
	r.T.Helper()
	cmd := exec.CommandContext(r.T.Context(), name, args...)
	cmd.Env = append(os.Environ(), "KRB5_CONFIG="+r.cluster.Krb5Conf, "KRB5CCNAME=FILE:"+cache)
	out, err := cmd.CombinedOutput()
	if err != nil {
		r.T.Fatalf("%s: %v\n%s", cmd, err, out)
	}
	return out
}

func (r realm) kinit(cache, user, lifetime string) {
	r.T.Helper()
	r.command(cache, "kinit", "-l", lifetime, "-kt", r.keytab(user), user)
}

func (r realm) client(cfg client.Config) *client.Client {
	cfg.KerberosConfig = r.cluster.Krb5Conf
	if cfg.Endpoints == nil {
		cfg.Endpoints = r.endpoints
	}
	return acctest.Attach(r.T, cfg).Client
}

func TestHadoopWithKerberos(t *testing.T) {
	t.Parallel()
	cluster := acctest.StartHadoop(t, acctest.HadoopOptions{HA: true, Kerberos: true})
	for name, test := range map[string]func(realm){
		"every login reads and writes": everyLoginReadsAndWrites, "faults name their remedy": faultsOfKerberosNameTheirRemedy,
		"a renewed cache is read": renewedCacheIsRead, "a long body is repeated whole": longBodyIsRepeatedWhole,
		"a wait outlasts its ticket": waitOutlastsItsTicket,
	} {
		t.Run(name, func(t *testing.T) {
			r := realm{cluster: cluster, endpoints: []string{cluster.URLs[1], cluster.URLs[0]}}
			r.Harness = acctest.Attach(t, client.Config{
				Endpoints: r.endpoints, KerberosConfig: cluster.Krb5Conf, KerberosKeytab: r.keytab("alice"),
			})
			test(r)
		})
	}
}

func everyLoginReadsAndWrites(r realm) {
	cache := filepath.Join(r.T.TempDir(), "cache")
	login := func(attribute, value string) string {
		return acctest.ProviderBlock(endpointsOf(r.endpoints...), fmt.Sprintf("kerberos_config = %q\n%s = %q",
			r.cluster.Krb5Conf, attribute, value))
	}
	r.kinit(cache, "bob", "1h")
	var delegation struct{ Token string }
	r.Must(json.Unmarshal(r.command(cache, "curl", "--silent", "--noproxy", "*", "--negotiate", "--user", ":", "--header",
		"Content-Type: application/json", "--data", `{"renewer":"bob"}`, r.cluster.URL+api.BasePath+"/delegation-token"), &delegation))

	byKeytab := acctest.Job("by-keytab", "echo let in", `wait_for = "finished"`)
	byCache := func(lifetime string) string { return acctest.IdleMaster("by-cache", acctest.Lifetime(lifetime)) }
	r.Run(
		resource.TestStep{
			Config:      login("kerberos_ticket_cache", cache+".missing") + byKeytab,
			ExpectError: acctest.Phrases("asks for Kerberos, but there is no ticket cache", "run kinit, or set kerberos_keytab"),
		},
		resource.TestStep{
			Config: login("kerberos_keytab", r.keytab("alice")) + twoQueues(50) + byKeytab +
				`data "yarn_application_logs" "said" { application_id = yarn_application.by-keytab.id }`,
			// The node takes the ticket, or this would be a 401. To read a log under Kerberos it then needs a native library that Maven lacks.
			Check: resource.TestMatchResourceAttr("data.yarn_application_logs.said", "containers.0.problem",
				acctest.Phrases("answered 500", "NoClassDefFoundError")),
		},
		resource.TestStep{Config: login("kerberos_ticket_cache", cache) + twoQueues(60) + byCache("1h")},
		resource.TestStep{
			Config: login("delegation_token", delegation.Token) + twoQueues(60) + byCache("2h") +
				acctest.IdleMaster("by-token", acctest.Lifetime("1h")),
		},
	)
	r.ExpectLifetime("by-cache", 2*time.Hour)
	for name, owner := range map[string]string{"by-keytab": "alice", "by-cache": "bob", "by-token": "bob"} {
		if got := r.OnlyApp(name).User; got != owner {
			r.T.Errorf("%s belongs to %s, want %s", name, got, owner)
		}
	}
	for _, said := range r.Diagnostics() {
		if strings.Contains(said, "<") || strings.Contains(said, "\n") && !strings.HasPrefix(said, "read warning") {
			r.T.Errorf("got %q, want one line of plain text", said)
		}
	}
}

func faultsOfKerberosNameTheirRemedy(r realm) {
	alice, byAddress := r.keytab("alice"), []string{strings.Replace(r.cluster.URL, "localhost", "127.0.0.1", 1)}
	bobs, stale := filepath.Join(r.T.TempDir(), "cache"), filepath.Join(r.T.TempDir(), "stale.keytab")
	r.kinit(bobs, "bob", "1h")
	keys, err := os.ReadFile(r.keytab("bob"))
	r.Must(err)
	keys[len(keys)-8]++ // in the one key, which its version follows
	r.Must(os.WriteFile(stale, keys, 0o600))

	for _, c := range []struct {
		cfg  client.Config
		want string // or success
	}{
		{client.Config{KerberosKeytab: r.keytab("bob")}, ""},
		{client.Config{KerberosKeytab: stale}, "get a current keytab"},
		{client.Config{KerberosKeytab: alice, Endpoints: byAddress}, "HTTP/127.0.0.1: the KDC does not know that service"},
		{client.Config{KerberosKeytab: alice, Endpoints: byAddress, KerberosServicePrincipal: "HTTP/localhost@LOCAL.TEST"}, ""},
		{client.Config{KerberosKeytab: alice, KerberosServicePrincipal: "yarn/_HOST"}, "check kerberos_service_principal"},
		{client.Config{KerberosTicketCache: bobs, KerberosPrincipal: "alice"}, "belongs to bob@LOCAL.TEST, not alice"},
		{client.Config{Token: "for-another-cluster"}, "it asks for Kerberos, so drop the token"},
		{client.Config{DelegationToken: "cut-short"}, "refused the delegation token"},
	} {
		_, err := r.client(c.cfg).Metrics(r.T.Context())
		if (err == nil) != (c.want == "") ||
			err != nil && (!strings.Contains(err.Error(), c.want) || strings.ContainsAny(err.Error(), "<\n")) {
			r.T.Errorf("%+v: got %v, want %q", c.cfg, err, c.want)
		}
	}
}

func waitOutlastsItsTicket(r realm) {
	cache := filepath.Join(r.T.TempDir(), "cache")
	started, release := r.NewMarker(), r.NewMarker()
	w := acctest.OfflineWorkspace(r.T, acctest.ProviderBlock(endpointsOf(r.endpoints...),
		fmt.Sprintf("kerberos_config = %q\nkerberos_ticket_cache = %q", r.cluster.Krb5Conf, cache))+
		acctest.Job("outlasting", started.Add()+"; "+release.Await(), `wait_for = "finished"`, `timeouts { create = "5m" }`))
	r.kinit(cache, "alice", "5s")
	apply, out := w.Start("apply -auto-approve")
	rmtest.Eventually(r.T, "the job is submitted", func() bool {
		r.kinit(cache, "alice", "5s") // however long Terraform takes to log in
		return len(r.AppsNamed("outlasting")) > 0
	})
	rmtest.Eventually(r.T, "the job runs, and the last ticket has expired", func() bool {
		_, err := r.client(client.Config{KerberosTicketCache: cache}).Metrics(r.T.Context())
		return started.Count() > 0 && api.CodeOf(err) == api.CodeUnauthenticated && strings.Contains(err.Error(), "expired at")
	})
	release.Set()
	if err := apply.Wait(); err != nil {
		r.T.Errorf("%v:\n%s", err, out)
	}
	r.ExpectEnd("outlasting", api.EndSucceeded)
}

// withoutCookies is a gateway that passes no cookie on, so that every request needs a ticket.
type withoutCookies struct{ next http.RoundTripper }

func (w withoutCookies) RoundTrip(req *http.Request) (*http.Response, error) {
	req = req.Clone(req.Context())
	req.Header.Del("Cookie")
	return w.next.RoundTrip(req)
}

func renewedCacheIsRead(r realm) {
	cache := filepath.Join(r.T.TempDir(), "cache")
	r.kinit(cache, "alice", "2s")
	c := r.client(client.Config{KerberosTicketCache: cache, Wrap: func(next http.RoundTripper) http.RoundTripper {
		return withoutCookies{next}
	}})
	rmtest.Eventually(r.T, "the ticket expires", func() bool {
		_, err := c.Metrics(r.T.Context())
		return api.CodeOf(err) == api.CodeUnauthenticated && strings.Contains(err.Error(), "expired at")
	})
	r.kinit(cache, "alice", "1h")
	_, err := c.Metrics(r.T.Context())
	r.Must(err)
}

// Only a client's first request is challenged, and the provider's first has no body.
func longBodyIsRepeatedWhole(r realm) {
	gateway := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		var sent api.LogReply
		if err := json.NewDecoder(req.Body).Decode(&sent); err != nil ||
			!strings.HasPrefix(req.Header.Get("Authorization"), "Negotiate ") {
			w.Header().Set("WWW-Authenticate", "Negotiate")
			w.WriteHeader(http.StatusUnauthorized)
		}
	}))
	defer gateway.Close()
	c := r.client(client.Config{
		Endpoints: []string{gateway.URL}, KerberosKeytab: r.keytab("alice"), KerberosServicePrincipal: "HTTP/localhost", Retries: -1,
	})
	r.Must(c.SendLog(r.T.Context(), "node", "request", api.LogReply{Missing: strings.Repeat("x", 4<<20)}))
}
