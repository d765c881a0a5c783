package server_test

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/am"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/node"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/rig"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

// In a container, the test's binary is an ApplicationMaster that only registers and succeeds.
func init() {
	if os.Getenv(api.EnvAttemptToken) == "" {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	m, err := am.Register(ctx)
	if err == nil {
		err = m.Unregister(ctx, nil)
	}
	cancel()
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// tlsFixture is a directory with a private authority, in which rmserver's commands run.
type tlsFixture struct {
	t      *testing.T
	dir    string
	ca     tls.Certificate
	server *rig.Process
}

func newTLSFixture(t *testing.T) *tlsFixture {
	t.Helper()
	t.Setenv("RMSERVER_CONTAINER_USER", "self") // who can run this binary
	s := &tlsFixture{t: t, dir: t.TempDir()}
	s.ca = s.issue("ca", &x509.Certificate{IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign})
	return s
}

func (s *tlsFixture) path(name string) string { return filepath.Join(s.dir, name) }

func (s *tlsFixture) read(name string) string {
	text, _ := os.ReadFile(s.path(name))
	return string(text)
}

func (s *tlsFixture) write(name, text string) {
	s.t.Helper()
	check(s.t, os.WriteFile(s.path(name), []byte(text), 0o600))
}

// issue writes NAME.pem and NAME.key. The first certificate signs itself and all others.
func (s *tlsFixture) issue(name string, template *x509.Certificate) tls.Certificate {
	s.t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	check(s.t, err)
	template.Subject, template.NotAfter = pkix.Name{CommonName: name}, time.Now().Add(time.Hour)
	parent, signer := template, any(key)
	if s.ca.Leaf != nil {
		parent, signer = s.ca.Leaf, s.ca.PrivateKey
	}
	der, err := x509.CreateCertificate(rand.Reader, template, parent, key.Public(), signer)
	check(s.t, err)
	keyDER, err := x509.MarshalPKCS8PrivateKey(key)
	check(s.t, err)
	s.write(name+".pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})))
	s.write(name+".key", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: keyDER})))
	pair, err := tls.LoadX509KeyPair(s.path(name+".pem"), s.path(name+".key"))
	check(s.t, err)
	return pair
}

func forLoopback() *x509.Certificate {
	return &x509.Certificate{IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
}

// args splits a command line, in which @ stands for the directory.
func (s *tlsFixture) args(line string) []string {
	args := strings.Fields(line)
	for i := range args {
		args[i] = strings.Replace(args[i], "@", s.dir+"/", 1)
	}
	return args
}

// start runs a command until the test ends, when it must stop cleanly.
func (s *tlsFixture) start(nodeDir, line string) *rig.Process {
	p := rmtest.Launch(s.t, "", s.args(line)...)
	s.t.Cleanup(func() {
		p.Signal(syscall.SIGTERM)
		if code := p.Wait(); code != 0 {
			s.t.Errorf("%s ended with %d", line, code)
		}
		check(s.t, node.KillAll(s.path(nodeDir)))
	})
	return p
}

// expectRefusal runs a command that must fail to start, and say want.
func (s *tlsFixture) expectRefusal(line, want string) {
	s.t.Helper()
	p := rmtest.Launch(s.t, "", s.args(line)...)
	defer time.AfterFunc(20*time.Second, p.Kill).Stop() // ends a daemon that starts after all
	if code := p.Wait(); code == 0 || !strings.Contains(p.Output(), want) {
		s.t.Errorf("%s: got %d and %q, want a failure with %q", line, code, p.Output(), want)
	}
}

const serveLine = "serve --data-dir @data --listen 127.0.0.1:0 "

// serve returns the server's endpoint.
func (s *tlsFixture) serve(flags string) string {
	s.t.Helper()
	s.server = s.start("data/node", serveLine+flags)
	rig.Eventually(s.t, "the server is ready", func() bool { return s.read("data/endpoint") != "" })
	return strings.TrimSpace(s.read("data/endpoint"))
}

func (s *tlsFixture) connect(endpoint, caFile string) *client.Client {
	s.t.Helper()
	c, err := client.New(client.Config{Endpoints: []string{endpoint}, TokenFile: s.path("data/token"), CAFile: caFile, Retries: -1})
	check(s.t, err)
	return c
}

func TestAgentsAndMastersTrustAPrivateAuthority(t *testing.T) {
	s := newTLSFixture(t)
	s.issue("rm", forLoopback())
	// The authority's key shares the file, and must not reach a container.
	s.write("trusted.pem", s.read("ca.key")+s.read("ca.pem"))
	endpoint := s.serve("--tls-cert @rm.pem --tls-key @rm.key --tls-ca @trusted.pem --node-name local")
	if _, err := s.connect(endpoint, "").Info(t.Context()); err == nil || !strings.Contains(err.Error(), "certificate") {
		t.Errorf("a client that lacks the authority got %v", err)
	}
	if _, err := s.connect(strings.Replace(endpoint, "https", "http", 1), "").Info(t.Context()); err == nil {
		t.Error("the server answers without TLS")
	}

	c := s.connect(endpoint, s.path("ca.pem"))
	runMaster := func(onNode string) {
		t.Helper()
		self, err := os.Executable()
		check(t, err)
		fresh, err := c.NewApplication(t.Context())
		check(t, err)
		check(t, c.Submit(t.Context(), api.Submission{
			ID: fresh.ID, Master: true, Size: api.Size{MemoryMB: 512, VCores: 1},
			Launch: api.Launch{
				Commands:    api.Commands{Command: `cd / && ! grep -q KEY "$YARN_CA_FILE" && exec "$MASTER"`},
				Environment: api.Entries{"MASTER": self},
			},
		}))
		var app api.App
		rig.Eventually(s.t, "the master ends", func() bool {
			app, err = c.App(t.Context(), fresh.ID)
			return err != nil || app.State.Ended()
		})
		check(t, err)
		attempts, err := c.Attempts(t.Context(), app.ID)
		check(t, err)
		if a := attempts[0]; app.EndReason != api.EndSucceeded || a.NodeID != onNode || !strings.HasPrefix(a.LogsLink, endpoint) {
			t.Errorf("want a success on %s with a link under %s, got %s (%s) and %+v", onNode, endpoint, app.EndReason, app.Diagnostics, a)
		}
	}
	runMaster("local")

	_, err := c.SetNodeState(t.Context(), "local", api.NodeDraining)
	check(t, err)
	secret, _, err := c.CreateToken(t.Context(), api.Token{Node: "second"})
	check(t, err)
	s.write("second.token", secret)
	s.start("second", "node --server "+endpoint+" --data-dir @second --name second "+
		"--token-file @second.token --ca-file @trusted.pem")
	runMaster("second")
}

func TestCertificateIsReloadedAndAHalfWrittenPairIsIgnored(t *testing.T) {
	s := newTLSFixture(t)
	for _, name := range []string{"first", "second"} {
		s.issue(name, forLoopback())
	}
	install := func(file, from string) { s.write(file, s.read(from)) }
	install("rm.pem", "first.pem")
	install("rm.key", "first.key")
	address := strings.TrimPrefix(s.serve("--no-node --tls-cert @rm.pem --tls-key @rm.key"), "https://")
	roots := x509.NewCertPool()
	roots.AddCert(s.ca.Leaf)
	checkCertificate := func(want string) {
		t.Helper()
		conn, err := (&tls.Dialer{Config: &tls.Config{RootCAs: roots}}).DialContext(t.Context(), "tcp", address)
		check(t, err)
		defer conn.Close()
		if got := conn.(*tls.Conn).ConnectionState().PeerCertificates[0].Subject.CommonName; got != want {
			t.Errorf("the server shows the %s certificate, want the %s", got, want)
		}
	}

	checkCertificate("first")
	install("rm.pem", "second.pem")
	checkCertificate("first")
	checkCertificate("first")
	if n := strings.Count(s.server.Output(), "the earlier certificate stays in use"); n != 1 {
		t.Errorf("the mismatch was logged %d times, want once", n)
	}
	install("rm.key", "second.key")
	checkCertificate("second")
	check(t, os.Remove(s.path("rm.pem")))
	checkCertificate("second")
}

func TestEmbeddedNodeJoinsWhateverTheCertificateNames(t *testing.T) {
	s := newTLSFixture(t)
	s.issue("rm", &x509.Certificate{DNSNames: []string{"*.cluster.test", "rm.test"}})
	if endpoint := s.serve("--tls-cert @rm.pem --tls-key @rm.key"); !strings.HasPrefix(endpoint, "https://rm.test:") {
		t.Errorf("the endpoint %s is not one that the certificate names", endpoint)
	}
	if log := s.server.Output(); !strings.Contains(log, "node registered") || !strings.Contains(log, "--tls-ca") {
		t.Error("want the node registered, and a warning that ApplicationMasters lack the authority")
	}
}

func TestAuditLinesGoToTheLogAtAnyLevel(t *testing.T) {
	s := newTLSFixture(t)
	_, token, err := s.connect(s.serve("--no-node --log-level error"), "").CreateToken(t.Context(),
		api.Token{User: "ana", Note: "two\nlines"})
	check(t, err)
	want := "action=token.create target=" + token.ID + ` after.expiry=UNLIMITED after.note="two\nlines" after.user=ana` + "\n"
	log := s.server.Output()
	if strings.Count(log, "\n") != 1 || !strings.Contains(log, "msg=audit who.user=") || !strings.HasSuffix(log, want) {
		t.Errorf("want one line that ends in %s", want)
	}
}

func TestUnusableFileStopsTheStartAndIsNamed(t *testing.T) {
	s := newTLSFixture(t)
	s.issue("rm", forLoopback())
	for flags, want := range map[string]string{
		"--tls-cert @rm.pem":                                    "both --tls-cert and --tls-key",
		"--tls-ca @ca.pem":                                      "both --tls-cert and --tls-key",
		"--tls-cert @none --tls-key @rm.key":                    "cannot read --tls-cert",
		"--tls-cert @rm.pem --tls-key @none":                    "cannot read --tls-key",
		"--tls-cert @rm.pem --tls-key @ca.key":                  "its own key",
		"--tls-cert @rm.pem --tls-key @rm.key --tls-ca @rm.key": "holds no certificate",
		"--audit-log @none/audit.log":                           "--audit-log",
		"--allow-host https://rm.test":                          "without scheme",
	} {
		s.expectRefusal(serveLine+"--no-node "+flags, want)
	}
}
