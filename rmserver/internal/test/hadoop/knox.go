package hadoop

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"slices"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/freeport"
)

const (
	knoxVersion = "2.0.0"
	// knoxSecret is the gateway's master secret, and the password of its one user, alice.
	knoxSecret = "knox-secret"
	knoxAPI    = "/gateway/default/resourcemanager/v1"
)

const knoxTopology = `<topology>
  <gateway>
    <provider>
      <role>authentication</role><name>ShiroProvider</name><enabled>true</enabled>
      <param><name>users.alice</name><value>%s</value></param>
      <param><name>urls./**</name><value>authcBasic</value></param>
    </provider>
    <provider><role>identity-assertion</role><name>Default</name><enabled>true</enabled></provider>
  </gateway>
  <service><role>RESOURCEMANAGER</role><url>%s/ws</url></service>
</topology>
`

func knoxArtifacts() (artifacts []artifact) {
	for _, name := range []string{
		"server", "service-definitions", "service-rm", "provider-security-shiro", "provider-identity-assertion-pseudo",
		"provider-rewrite", "provider-rewrite-step-secure-query", "provider-rewrite-step-encrypt-uri",
		"provider-rewrite-func-hostmap-static", "provider-rewrite-func-service-registry",
	} {
		// Only its web shell needs pty4j, which is in another repository.
		artifacts = append(artifacts, artifact{"org.apache.knox", "gateway-" + name, knoxVersion, "org.jetbrains.pty4j"})
	}
	return artifacts
}

// startKnox puts Apache Knox in front of the ResourceManager, with Knox's own rules for that service.
func (c *Cluster) startKnox(ctx context.Context) error {
	if !c.options.Knox {
		return nil
	}
	knox, err := fetchJars(ctx, "knox", knoxArtifacts()...)
	if err != nil {
		return err
	}
	address, err := freeport.Address()
	if err != nil {
		return err
	}
	home := filepath.Join(c.Dir, "knox")
	if err := errors.Join(c.writeKnoxFiles(home, address), copyKnoxRules(knox, home)); err != nil {
		return err
	}

	java := slices.Concat([]string{c.release.java(), "-DGATEWAY_HOME=" + home, "-cp", home + "/conf:" + knox.jars()}, c.release.jvmFlags())
	for _, step := range [][]string{
		slices.Concat(java, []string{"org.apache.knox.gateway.util.KnoxCLI", "create-master", "--master", knoxSecret}),
		// It wants a certificate even without TLS, and cannot make one on Java 17.
		{
			filepath.Join(c.release.javaHome, "bin", "keytool"), "-genkeypair", "-keyalg", "RSA", "-alias", "gateway-identity",
			"-dname", "CN=localhost", "-storetype", "JKS", "-storepass", knoxSecret, "-keypass", knoxSecret,
			"-keystore", filepath.Join(home, "data/security/keystores/gateway.jks"),
		},
	} {
		if out, err := c.Command(ctx, step[0], step[1:]...).CombinedOutput(); err != nil {
			return fmt.Errorf("setting up Knox: %w\n%s", err, out)
		}
	}
	if err := c.startHelper("knox", append(java, "org.apache.knox.gateway.GatewayServer")); err != nil {
		return err
	}
	c.KnoxURL, c.KnoxPassword = "http://"+address+knoxAPI, knoxSecret
	return c.await(ctx, "Knox passes a request on", func() bool {
		return c.get(ctx, "http://alice:"+knoxSecret+"@"+address+knoxAPI+"/cluster/info", new(any))
	})
}

func (c *Cluster) writeKnoxFiles(home, address string) error {
	for _, dir := range []string{"conf/descriptors", "conf/shared-providers", "data/applications", "data/security/keystores"} {
		if err := os.MkdirAll(filepath.Join(home, dir), 0o750); err != nil {
			return err
		}
	}
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return err
	}
	site, err := siteXML(map[string]string{"gateway.host": host, "gateway.port": port, "ssl.enabled": "false"}, nil)
	if err != nil {
		return err
	}
	const services = "org.apache.knox.gateway.services."
	return errors.Join(
		writeFile(filepath.Join(home, "conf/gateway-site.xml"), site),
		writeFile(filepath.Join(home, "conf/topologies/default.xml"), fmt.Sprintf(knoxTopology, knoxSecret, c.URL)),
		writeFile(filepath.Join(home, "conf/META-INF/services", services+"GatewayServices"), services+"DefaultGatewayServices"),
	)
}

// copyKnoxRules unpacks the routes and rewrite rules for the ResourceManager, which Knox reads only from files.
func copyKnoxRules(knox jarSet, home string) error {
	const rules = "services/yarn-rm"
	jar, err := zip.OpenReader(filepath.Join(knox.lib(), "gateway-service-definitions-"+knoxVersion+".jar"))
	if err != nil {
		return err
	}
	defer jar.Close()
	files, err := fs.Sub(jar, rules)
	if err != nil {
		return err
	}
	return os.CopyFS(filepath.Join(home, "data", rules), files)
}
