//go:build all

package store

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/store/etcdlog"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/rig"
)

func fileWith(t *testing.T, data []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	check(t, os.WriteFile(path, data, 0o600))
	return path
}

// selfSigned returns a certificate that is its own authority, for servers and clients.
func selfSigned(t *testing.T) (certFile, keyFile string) {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	check(t, err)
	template := &x509.Certificate{
		Subject: pkix.Name{Organization: []string{rand.Text()}}, NotAfter: time.Now().Add(time.Hour),
		IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		IsCA:        true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign | x509.KeyUsageDigitalSignature,
	}
	cert, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	check(t, err)
	der, err := x509.MarshalPKCS8PrivateKey(key)
	check(t, err)
	certFile = fileWith(t, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert}))
	keyFile = fileWith(t, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der}))
	return certFile, keyFile
}

func TestEtcdWithTLSAndAPassword(t *testing.T) {
	t.Parallel()
	cert, key := selfSigned(t)
	e := rig.StartEtcd(t, "--cert-file", cert, "--key-file", key, "--client-cert-auth", "--trusted-ca-file", cert, "--bcrypt-cost=4")
	pair, err := tls.LoadX509KeyPair(cert, key)
	check(t, err)
	roots := x509.NewCertPool()
	roots.AddCert(pair.Leaf)
	anonymous := clientv3.Config{
		Endpoints: []string{"https://" + e.Address},
		TLS:       &tls.Config{RootCAs: roots, Certificates: []tls.Certificate{pair}},
		Logger:    zap.NewNop(),
	}
	rootLogin := anonymous
	rootLogin.Username, rootLogin.Password = "root", "open sesame"
	admin, err := clientv3.New(anonymous)
	check(t, err)
	defer admin.Close()
	ctx := t.Context()
	done := func(_ any, err error) {
		t.Helper()
		check(t, err)
	}
	done(admin.Get(ctx, "ready"))
	for _, name := range []string{"root", "rm"} {
		done(admin.UserAdd(ctx, name, "open sesame"))
		done(admin.RoleAdd(ctx, name))
		done(admin.UserGrantRole(ctx, name, name))
	}
	readWrite := clientv3.PermissionType(clientv3.PermReadWrite)
	done(admin.RoleGrantPermission(ctx, "rm", "/rmserver/", clientv3.GetPrefixRangeEnd("/rmserver/"), readWrite))
	done(admin.AuthEnable(ctx))

	good := etcdAt(e.Address)
	good.URL, good.CAFile, good.CertFile, good.KeyFile = "etcds://"+e.Address, cert, cert, key
	good.User, good.PasswordFile = "rm", fileWith(t, []byte("open sesame\n"))
	for _, file := range []*string{&good.CAFile, &good.CertFile, &good.KeyFile, &good.PasswordFile} {
		clean, err := os.ReadFile(*file)
		check(t, err)
		*file = fileWith(t, []byte(rig.SavedOnWindows(string(clean))["UTF-16 LE"]))
	}
	s := lead(t, join(t, good))
	commit(t, s, apps(1, 1))
	// The restart must invalidate the login's token. But etcd replays the login from its log
	// unless its database has been written since, which computing a hash forces.
	root, err := clientv3.New(rootLogin)
	check(t, err)
	done(root.HashKV(ctx, rootLogin.Endpoints[0], 0))
	check(t, root.Close())
	e.Kill()
	check(t, e.Start())
	commit(t, s, apps(1, 2))
	check(t, s.Close())
	same(t, "history", history(t, lead(t, join(t, good))), []int{2, 1})

	otherCert, _ := selfSigned(t)
	for want, misconfigure := range map[string]func(*etcdlog.Config){
		"check --etcd-user":      func(c *etcdlog.Config) { c.PasswordFile = fileWith(t, []byte("wrong")) },
		"the prefix /other/":     func(c *etcdlog.Config) { c.URL += "/other" },
		"unknown authority":      func(c *etcdlog.Config) { c.CAFile = otherCert },
		"must be a pair in PEM":  func(c *etcdlog.Config) { c.CertFile = otherCert },
		"holds no certificate":   func(c *etcdlog.Config) { c.CAFile = key },
		"cannot read --etcd-pas": func(c *etcdlog.Config) { c.PasswordFile += ".missing" },
	} {
		cfg := good
		misconfigure(&cfg)
		_, err := Join(ctx, t.TempDir(), "", cfg, HistoryLimit{Apps: 10})
		wantError(t, err, want)
	}
}
