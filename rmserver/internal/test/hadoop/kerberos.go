package hadoop

import (
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"

	krb5 "github.com/jcmturner/gokrb5/v8/client"
	"github.com/jcmturner/gokrb5/v8/config"
	"github.com/jcmturner/gokrb5/v8/keytab"
	"github.com/jcmturner/gokrb5/v8/spnego"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/freeport"
)

const (
	realm = "LOCAL.TEST"
	// kerberosHost replaces the IP address in URLs, since a ticket is for a host name.
	kerberosHost    = "localhost"
	daemonPrincipal = "yarn/" + kerberosHost
	webPrincipal    = "HTTP/" + kerberosHost
)

const krb5Conf = `[libdefaults]
default_realm = %[1]s
dns_lookup_kdc = false
dns_lookup_realm = false
dns_canonicalize_hostname = false
rdns = false
udp_preference_limit = 1
[realms]
%[1]s = {
kdc = %[2]s
}
`

const kdcConf = `[kdcdefaults]
kdc_listen = %[2]s
kdc_tcp_listen = %[2]s
[realms]
%[1]s = {
database_name = %[3]s/db
key_stash_file = %[3]s/stash
}
[logging]
default = STDERR
`

// startKerberos starts a KDC, and has every daemon and web port require its tickets.
// The yarn command runs as the daemons' own principal.
func (c *Cluster) startKerberos(ctx context.Context) error {
	if !c.options.Kerberos {
		return nil
	}
	address, err := freeport.Address()
	if err != nil {
		return err
	}
	dir := filepath.Join(c.Dir, "kerberos")
	profile, daemonKeys := filepath.Join(dir, "kdc.conf"), filepath.Join(dir, "yarn.keytab")
	c.Krb5Conf, c.Keytabs = filepath.Join(dir, "krb5.conf"), dir
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	for file, text := range map[string]string{
		c.Krb5Conf: fmt.Sprintf(krb5Conf, realm, address),
		profile:    fmt.Sprintf(kdcConf, realm, address, dir),
	} {
		if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
			return err
		}
	}
	c.env = append(c.env, "KRB5_CONFIG="+c.Krb5Conf, "KRB5_KDC_PROFILE="+profile,
		"KRB5CCNAME=FILE:"+filepath.Join(dir, "yarn.cache"))
	c.requireKerberos(daemonKeys)

	commands := [][]string{{"kdb5_util", "create", "-s", "-P", rand.Text()}}
	for _, p := range []struct{ name, keytab, keys string }{
		{daemonPrincipal, daemonKeys, "aes256-cts-hmac-sha1-96"},
		{webPrincipal, daemonKeys, "aes256-cts-hmac-sha1-96"},
		{"alice", filepath.Join(dir, "alice.keytab"), "aes256-cts-hmac-sha1-96,aes128-cts-hmac-sha1-96"},
		{"bob", filepath.Join(dir, "bob.keytab"), "aes256-cts-hmac-sha384-192"}, // as recent systems make them
	} {
		commands = append(commands,
			[]string{"kadmin.local", "addprinc", "-randkey", "+requires_preauth", p.name},
			[]string{"kadmin.local", "ktadd", "-e", p.keys, "-k", p.keytab, p.name})
	}
	for _, command := range commands {
		if err := c.runKerberosTool(ctx, command[0], command[1:]...); err != nil {
			return err
		}
	}
	if err := c.startHelper("kdc", []string{kerberosTool("krb5kdc"), "-n"}); err != nil {
		return err
	}
	if err := c.await(ctx, "the KDC listens", func() bool {
		conn, err := net.Dial("tcp", address)
		return err == nil && conn.Close() == nil
	}); err != nil {
		return err
	}
	if err := c.runKerberosTool(ctx, "kinit", "-kt", daemonKeys, daemonPrincipal); err != nil {
		return err
	}
	return c.logInToWeb(daemonKeys)
}

func (c *Cluster) requireKerberos(keytab string) {
	flag := "-Djava.security.krb5.conf=" + c.Krb5Conf
	c.jvmFlags = append(c.jvmFlags, flag)
	c.conf.yarn[nm+"admin-env"] += " " + flag // that list ends with the options of containers' JVMs
	for _, daemon := range []string{rm, nm} {
		c.conf.yarn[daemon+"principal"], c.conf.yarn[daemon+"keytab"] = daemonPrincipal+"@"+realm, keytab
	}
	const web = "hadoop.http.authentication."
	c.conf.core["hadoop.security.authentication"] = "kerberos"
	c.conf.core["hadoop.http.filter.initializers"] = "org.apache.hadoop.security.AuthenticationFilterInitializer"
	c.conf.core[web+"type"] = "kerberos"
	c.conf.core[web+"kerberos.principal"], c.conf.core[web+"kerberos.keytab"] = webPrincipal+"@"+realm, keytab
}

// kerberosTool also looks where Debian puts the server's programs, outside a user's PATH.
func kerberosTool(name string) string {
	if _, err := exec.LookPath(name); err != nil {
		return filepath.Join("/usr/sbin", name)
	}
	return name
}

func (c *Cluster) runKerberosTool(ctx context.Context, name string, args ...string) error {
	if out, err := c.Command(ctx, kerberosTool(name), args...).CombinedOutput(); err != nil {
		return fmt.Errorf("running %s, which needs MIT Kerberos with its KDC: %w\n%s", name, err, out)
	}
	return nil
}

func (c *Cluster) logInToWeb(keytabFile string) error {
	keys, err := keytab.Load(keytabFile)
	if err != nil {
		return err
	}
	conf, err := config.Load(c.Krb5Conf)
	if err != nil {
		return err
	}
	c.web.Transport = spnegoTransport{krb5.NewWithKeytab(daemonPrincipal, realm, keys, conf)}
	return nil
}

type spnegoTransport struct{ login *krb5.Client }

func (t spnegoTransport) RoundTrip(req *http.Request) (*http.Response, error) {
	req = req.Clone(req.Context())
	if err := spnego.SetSPNEGOHeader(t.login, req, webPrincipal); err != nil {
		return nil, err
	}
	return http.DefaultTransport.RoundTrip(req)
}
