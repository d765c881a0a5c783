package provider_test

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/plancheck"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/acctest"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

const (
	gatewayHost     = "knox.test" // which only the test's proxy knows
	gatewayPath     = "/gateway/default/resourcemanager/v1"
	gatewayPassword = `op"en sesame`
)

// issueCertificate signs a certificate for a name, or makes an authority if there is no issuer.
// The file holds the certificate and its key.
func issueCertificate(h *acctest.Harness, name string, issuer *tls.Certificate) (cert tls.Certificate, file string) {
	h.T.Helper()
	public, private, err := ed25519.GenerateKey(rand.Reader)
	h.Must(err)
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: name}, DNSNames: []string{name}, IsCA: issuer == nil, BasicConstraintsValid: true,
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(24 * time.Hour),
	}
	if issuer == nil {
		issuer = &tls.Certificate{Leaf: template, PrivateKey: private}
	}
	signed, err := x509.CreateCertificate(rand.Reader, template, issuer.Leaf, public, issuer.PrivateKey)
	h.Must(err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	h.Must(err)
	text := append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed}), pem.EncodeToMemory(&pem.Block{
		Type: "PRIVATE KEY", Bytes: key,
	})...)
	file = filepath.Join(h.T.TempDir(), name+".pem")
	h.Must(os.WriteFile(file, text, 0o600))
	cert, err = tls.X509KeyPair(text, text)
	h.Must(err)
	return cert, file
}

// behindGateway hides the server as Knox does, and that behind a proxy. It returns the
// lines of a provider block that gets through, all but the password.
func behindGateway(h *acctest.Harness) string {
	target, err := url.Parse(h.URL)
	h.Must(err)
	server := &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.Out.URL.Path = "/ws/v1" + strings.TrimPrefix(r.In.URL.Path, gatewayPath)
		r.SetURL(target)
		r.Out.Header.Del("Authorization")
		if h.Token != "" {
			r.Out.Header.Set("Authorization", "Bearer "+h.Token)
		}
	}}
	gateway := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch user, password, _ := r.BasicAuth(); {
		case !strings.HasPrefix(r.URL.Path, gatewayPath+"/"):
			http.Error(w, "<html>\n<title>Error 404 Not Found</title>", http.StatusNotFound)
		case user != "ada" || password != gatewayPassword:
			w.Header().Set("WWW-Authenticate", `BASIC realm="application"`)
			http.Error(w, "<html>\n<title>Error 401 Unauthorized</title>", http.StatusUnauthorized)
		default:
			server.ServeHTTP(w, r)
		}
	}))
	authority, authorityFile := issueCertificate(h, "authority.test", nil)
	own, _ := issueCertificate(h, gatewayHost, &authority)
	_, clientFile := issueCertificate(h, "ada.test", &authority)
	gateway.TLS = &tls.Config{
		Certificates: []tls.Certificate{own}, ClientAuth: tls.RequireAndVerifyClientCert, ClientCAs: x509.NewCertPool(),
	}
	gateway.TLS.ClientCAs.AddCert(authority.Leaf)
	gateway.StartTLS()
	h.T.Cleanup(gateway.Close)

	proxy := httptest.NewServer(tunnelTo(gateway.Listener.Addr()))
	h.T.Cleanup(proxy.Close)
	return fmt.Sprintf("endpoints = [%q]\nuser = \"ada\"\nca_file = %q\nclient_cert_file = %q\nproxy = %q\nno_proxy = \"other.test\"",
		"https://"+gatewayHost, authorityFile, clientFile, proxy.URL)
}

// tunnelTo is a proxy that takes every CONNECT to one address.
func tunnelTo(address net.Addr) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		far, err := net.Dial("tcp", address.String())
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadGateway)
			return
		}
		defer far.Close()
		near, _, err := http.NewResponseController(w).Hijack()
		if err != nil {
			return
		}
		defer near.Close()
		_, _ = io.WriteString(near, "HTTP/1.1 200 OK\r\n\r\n")
		go func() { _, _ = io.Copy(far, near) }()
		_, _ = io.Copy(near, far)
	}
}

// liveThroughGateway creates, changes, imports and destroys an application.
func liveThroughGateway(h *acctest.Harness, name string, lines ...string) {
	gateway := behindGateway(h)
	base := fmt.Sprintf("base_path = %q", gatewayPath)
	password := fmt.Sprintf("password = %q", gatewayPassword)
	work := func(lifetime string) string {
		return acctest.Job(name, acctest.LongSleep, append(lines, acctest.Lifetime(lifetime))...)
	}
	good := acctest.ProviderBlock(gateway, base, password)
	h.Run(
		resource.TestStep{
			Config:      acctest.ProviderBlock(gateway, password) + work("1h"),
			ExpectError: acctest.Phrases("answered 404 Not Found", "base_path"),
		},
		resource.TestStep{
			Config:      acctest.ProviderBlock(gateway, base) + work("1h"),
			ExpectError: acctest.Phrases("answered 401 Unauthorized; set user and password"),
		},
		resource.TestStep{Config: good + work("1h")},
		resource.TestStep{
			Config:           good + work("2h"),
			ConfigPlanChecks: acctest.Planned(acctest.JobAction(name, plancheck.ResourceActionUpdate)),
		},
		resource.TestStep{
			PreConfig:    func() { h.ExpectLifetime(name, 2*time.Hour) },
			ResourceName: "yarn_application." + name,
			ImportState:  true,
		},
	)
	if app := h.OnlyApp(name); app.User != "ada" || !app.State.Ended() {
		h.T.Errorf("the application is %s and belongs to %s, want it ended and ada's", app.State, app.User)
	}
}

func TestApplicationLivesThroughAGateway(t *testing.T) {
	liveThroughGateway(acctest.New(t, rmtest.Options{}), "guarded")
}

func TestCredentialsExcludeEachOther(t *testing.T) {
	h := acctest.New(t, rmtest.Options{})
	h.Run(resource.TestStep{
		Config:      acctest.ProviderBlock(`password = "a"`, `kerberos_keytab = "b"`) + acctest.Job("never", "true"),
		ExpectError: acctest.Phrases("kerberos_keytab", "cannot be specified when", "password"),
	})
}
