//go:build all

package server_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/rig"
)

// Only root can run containers as another user, so this test needs root.
func TestNodeRefusesToStartWithASecretThatContainersCanRead(t *testing.T) {
	s := newTLSFixture(t)
	check(t, os.Chmod(filepath.Dir(s.dir), 0o755))
	s.issue("rm", forLoopback())
	s.issue("etcd", forLoopback())
	s.write("pair.pem", s.read("etcd.pem")+s.read("etcd.key"))
	s.write("password", "open sesame")
	s.write("token", "sesame")
	etcd := rig.StartEtcd(t, "--cert-file", s.path("etcd.pem"), "--key-file", s.path("etcd.key"))
	t.Setenv("RMSERVER_CONTAINER_USER", "nobody")
	t.Setenv("YARN_CLIENT_CERT_FILE", s.path("pair.pem"))

	serve := serveLine + "--node-work-dir @work --store etcds://" + etcd.Address + " --etcd-ca-file @ca.pem "
	agent := "node --server https://" + etcd.Address + " --data-dir @node --work-dir @work --token-file @token"
	for _, c := range []struct{ secret, line string }{
		{"rm.key", serve + "--tls-cert @rm.pem --tls-key @rm.key"},
		{"etcd.key", serve + "--etcd-cert-file @etcd.pem --etcd-key-file @etcd.key"},
		{"pair.pem", serve + "--etcd-cert-file @pair.pem"},
		{"password", serve + "--etcd-user rm --etcd-password-file @password"},
		{"token", agent},
		{"pair.pem", agent},
	} {
		check(t, os.Chmod(s.path(c.secret), 0o644))
		s.expectRefusal(c.line, "who can read "+s.path(c.secret)+";")
		check(t, os.Chmod(s.path(c.secret), 0o600))
	}
}
