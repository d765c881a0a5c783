package server_test

import (
	"crypto/x509"
	"os"
	"strings"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/client"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/rig"
)

func TestServerAndClientReadFilesThatWereSavedOnWindows(t *testing.T) {
	const token = "a-token-that-the-operator-chose"
	for way := range rig.SavedOnWindows("") {
		t.Run(way, func(t *testing.T) {
			s := newTLSFixture(t)
			s.issue("rm", forLoopback())
			s.issue("ada", &x509.Certificate{})
			check(t, os.Mkdir(s.path("data"), 0o700))
			s.write("data/token", token+" \n")
			for _, name := range []string{"ca.pem", "rm.pem", "rm.key", "ada.pem", "ada.key", "data/token"} {
				s.write(name, rig.SavedOnWindows(strings.ReplaceAll(s.read(name), "\n", " \n"))[way])
			}
			s.write("bundle.pem", s.read("ada.pem")+s.read("ca.pem"))
			endpoint := s.serve("--no-node --tls-cert @rm.pem --tls-key @rm.key --tls-ca @ca.pem")

			// The variables are those of a file with CRLF that a shell has sourced.
			t.Setenv("YARN_CA_FILE", s.path("bundle.pem")+"\r")
			for _, cfg := range []client.Config{{Token: token}, {Token: "\ufeff" + token + "\r\n"}, {TokenFile: s.path("data/token")}} {
				cfg.Endpoints, cfg.ClientCertFile, cfg.ClientKeyFile = []string{endpoint}, s.path("ada.pem"), s.path("ada.key")
				c, err := client.New(cfg.WithEnvironment())
				check(t, err)
				_, err = c.Caller(t.Context())
				check(t, err)
			}
		})
	}
}
