package kerberos

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jcmturner/gokrb5/v8/iana/etypeID"
	"github.com/jcmturner/gokrb5/v8/keytab"
)

// The provider's tests log in to a real KDC. These need none.

// writeTree writes pairs of name and text. DIR in a text stands for the directory.
func writeTree(t *testing.T, pairs ...string) string {
	t.Helper()
	dir := t.TempDir()
	for i := 0; i < len(pairs); i += 2 {
		file := filepath.Join(dir, pairs[i])
		if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(file, []byte(strings.ReplaceAll(pairs[i+1], "DIR", dir)), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestTicketIsForConfiguredHostsOnly(t *testing.T) {
	cfg := Config{ServicePrincipal: "web/_HOST@EXAMPLE.COM", NodeHosts: []string{"*.Nodes.example.com"}}
	network, err := NewRoundTripper(cfg, []string{"RM1.example.com"}, nil)
	if err != nil {
		t.Fatal(err)
	}
	for host, want := range map[string]string{
		"rm1.example.com:8090":      "web/rm1.example.com@EXAMPLE.COM",
		"n1.nodes.example.com:8042": "HTTP/n1.nodes.example.com",
		"rm2.example.com:8090":      "", "nodes.example.com": "", "n1.nodes.example.com.example.org": "",
	} {
		if got := network.(*negotiator).serviceAt(&url.URL{Host: host}); got != want {
			t.Errorf("%s: got %q, want %q", host, got, want)
		}
	}
}

// cookieEcho answers with the cookies that it is sent, as a header.
type cookieEcho struct{}

func (cookieEcho) RoundTrip(req *http.Request) (*http.Response, error) {
	return &http.Response{StatusCode: http.StatusOK, Header: http.Header{"Echo": req.Header["Cookie"]}, Body: http.NoBody}, nil
}

func TestCookieIsOnlyForTheServerThatSetIt(t *testing.T) {
	n := &negotiator{next: cookieEcho{}, hosts: []string{"rm1.test", "rm2.test"}}
	n.cookies.Store("https://rm1.test:8090", &http.Cookie{Name: authCookie, Value: "alice"})
	for address, want := range map[string]string{
		"https://rm1.test:8090/jmx": authCookie + "=alice",
		"http://rm1.test:8090":      "", "https://rm1.test:8044": "", "https://rm2.test:8090": "", "https://n.rm1.test:8090": "",
	} {
		resp, err := n.RoundTrip(httptest.NewRequest(http.MethodGet, address, nil))
		if err != nil {
			t.Fatal(err)
		}
		_ = resp.Body.Close()
		if got := resp.Header.Get("Echo"); got != want {
			t.Errorf("%s: got %q, want %q", address, got, want)
		}
	}
}

func TestKeytabNamesThePrincipalUnlessItHoldsSeveral(t *testing.T) {
	keytabOf := func(names ...string) string {
		keys := keytab.New()
		for _, name := range names {
			if err := keys.AddEntry(name, "A.TEST", "x", time.Unix(1, 0), 1, etypeID.AES128_CTS_HMAC_SHA1_96); err != nil {
				t.Fatal(err)
			}
		}
		data, err := keys.Marshal()
		if err != nil {
			t.Fatal(err)
		}
		return filepath.Join(writeTree(t, "keytab", string(data)), "keytab")
	}
	one, two := keytabOf("ada", "ada"), keytabOf("ada", "ada/ci")
	for _, c := range []struct{ keytab, given, want string }{
		{one, "", "ada@A.TEST"}, {two, "ada", "ada@A.TEST"}, {two, "ada/ci@A.TEST", "ada/ci@A.TEST"},
		{two, "", ""}, {one, "ada@B.TEST", ""},
	} {
		_, got, err := (&login{keytab: c.keytab, principal: c.given}).readKeytab()
		if got != c.want || got == "" && !strings.Contains(err.Error(), "ada@A.TEST; set kerberos_principal") {
			t.Errorf("%q: got %q, %v; want %q", c.given, got, err, c.want)
		}
	}
}

func TestKrb5ConfIsReadAsMITReadsIt(t *testing.T) {
	dir := writeTree(t, "krb5.conf", `includedir DIR/conf.d
[libdefaults]
  default_realm = LATER.TEST
  dns_canonicalize_hostname = fallback
  permitted_enctypes = aes, -aes128-cts-hmac-sha1-96
[realms]
  A.TEST = {
    kdc = a.test
    auth_to_local = RULE:[2:$1](rm)s/^.*$/yarn/
    v4_realm = OLD
  }
`, "conf.d/b", "[libdefaults]\ndefault_realm = B.TEST\n[realms]\nB.TEST = {\nkdc = b.test:750\n}\n",
		"conf.d/b~", "[realms]\nbroken", "loop", "include DIR/loop", "typo", "[realms]\nA.TEST = {\nkdc a.test\n}",
		"short", "[libdefaults]\ndefault_realm = A.TEST\n[realms]\nA.TEST = { kdc = a.test }")

	conf, err := readKrb5Conf(filepath.Join(dir, "missing") + string(filepath.ListSeparator) + filepath.Join(dir, "krb5.conf"))
	if err != nil {
		t.Fatal(err)
	}
	got := []string{conf.LibDefaults.DefaultRealm}
	for _, realm := range conf.Realms {
		got = append(got, realm.KDC...)
	}
	if want := []string{"B.TEST", "a.test:88", "b.test:750"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	want := []int32{etypeID.AES256_CTS_HMAC_SHA1_96, etypeID.AES256_CTS_HMAC_SHA384_192, etypeID.AES128_CTS_HMAC_SHA256_128}
	if got := conf.LibDefaults.DefaultTktEnctypeIDs; !slices.Equal(got, want) {
		t.Errorf("got the types %v, want %v", got, want)
	}
	for name, want := range map[string]string{"loop": "includes itself", "short": "one setting on each line", "typo": "line 3 of"} {
		if _, err := readKrb5Conf(filepath.Join(dir, name)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", name, err, want)
		}
	}
}
