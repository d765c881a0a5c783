package launcher_test

import (
	"cmp"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jcmturner/gokrb5/v8/iana/etypeID"
	"github.com/jcmturner/gokrb5/v8/keytab"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/launcher"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client"
	"github.com/yarnform/terraform-provider-yarn/rmserver/queueconf"
)

// webPort answers as a ResourceManager's web port does when it is asked who it is and who its caller is.
type webPort struct {
	*httptest.Server

	mu       sync.Mutex
	ids      []int64 // one for each request for its description; the last one stays
	requests []*http.Request
}

// startWebPort takes every caller for the user. Without one it has no such route, like some gateways.
func startWebPort(t *testing.T, user string, ids ...int64) *webPort {
	p := &webPort{ids: ids}
	p.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.requests = append(p.requests, r)
		switch route := strings.TrimPrefix(r.URL.Path, "/ws/v1/cluster"); {
		case route == "/info":
			fmt.Fprintf(w, `{"clusterInfo": {"id": %d, "haState": "ACTIVE"}}`, p.ids[0])
			p.ids = p.ids[min(1, len(p.ids)-1):]
		case route == "/userinfo" && user != "":
			fmt.Fprintf(w, `{"rmLoginUser": "yarn", "requestedUser": %q}`, user)
		default:
			http.NotFound(w, r)
		}
	}))
	t.Cleanup(p.Close)
	return p
}

func (p *webPort) received() []*http.Request {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.requests)
}

// confDir returns a configuration that names the port, with more keys and values in turn.
func (p *webPort) confDir(t *testing.T, more ...string) string {
	t.Helper()
	keys := map[string]string{"yarn.resourcemanager.webapp.address": p.Listener.Addr().String()}
	for pair := range slices.Chunk(more, 2) {
		keys[pair[0]] = pair[1]
	}
	text, err := queueconf.RenderXML(keys)
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "yarn-site.xml"), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return dir
}

// hadoopAt returns the cluster of a provider that talks to the port.
func hadoopAt(t *testing.T, p *webPort, config client.Config) launcher.Cluster {
	t.Helper()
	config.Endpoints, config.Retries = []string{p.URL}, -1
	c, err := client.New(config)
	if err != nil {
		t.Fatal(err)
	}
	return launcher.OnHadoop(c, config)
}

func accessTo(t *testing.T, cluster launcher.Cluster) launcher.Access {
	t.Helper()
	access, err := cluster.Access(t.Context(), api.Submission{})
	if err != nil {
		t.Fatal(err)
	}
	return access
}

func expectNoAccess(t *testing.T, cluster launcher.Cluster, phrases ...string) {
	t.Helper()
	_, err := cluster.Access(t.Context(), api.Submission{})
	for _, phrase := range phrases {
		if err == nil || !strings.Contains(err.Error(), phrase) {
			t.Errorf("want an error with %q, got %v", phrase, err)
		}
	}
}

func TestTheLauncherGetsTheFirstConfigurationThatIsGiven(t *testing.T) {
	port := startWebPort(t, "", 1)
	setting, hadoopVariable, yarnVariable := port.confDir(t, "fs.defaultFS", "hdfs://east"), port.confDir(t), port.confDir(t)
	t.Chdir(filepath.Dir(setting))
	t.Setenv("HADOOP_CONF_DIR", hadoopVariable)
	t.Setenv("YARN_CONF_DIR", yarnVariable)
	expect := func(given, dir, defaultFS string) {
		t.Helper()
		got := accessTo(t, hadoopAt(t, port, client.Config{User: "etl", HadoopConfDir: given}))
		if got.ConfDir != dir || got.Property("fs.defaultFS") != defaultFS {
			t.Errorf("got %s with %s, want %s with %s", got.ConfDir, got.Property("fs.defaultFS"), dir, defaultFS)
		}
	}
	expect(filepath.Base(setting), setting, "hdfs://east")
	expect("", hadoopVariable, "")
	t.Setenv("HADOOP_CONF_DIR", "")
	expect("", yarnVariable, "")
	if n := len(port.received()); n > 0 {
		t.Errorf("equal addresses and a named user took %d requests", n)
	}

	t.Setenv("YARN_CONF_DIR", "")
	expectNoAccess(t, hadoopAt(t, port, client.Config{}), "none is given", "hadoop_conf_dir", "HADOOP_CONF_DIR")
	empty := t.TempDir()
	expectNoAccess(t, hadoopAt(t, port, client.Config{HadoopConfDir: empty}), filepath.Join(empty, "yarn-site.xml"), "hadoop_conf_dir")
}

func TestTheEnvironmentNeitherOverridesTheProviderNorShowsItsSecrets(t *testing.T) {
	for _, name := range []string{
		"HADOOP_CONF_DIR", "YARN_CONF_DIR", "HADOOP_USER_NAME", "HADOOP_PROXY_USER", "HADOOP_TOKEN_FILE_LOCATION", "HADOOP_TOKEN",
		"KRB5KEYTAB", "YARN_TOKEN", "YARN_PASSWORD", "YARN_PASSWORD_FILE", "YARN_DELEGATION_TOKEN", "YARN_PROXY", "TF_VAR_password",
		"YARN_KERBEROS_KEYTAB", "TF_CLI_ARGS_apply", "TF_ENCRYPTION",
	} {
		t.Setenv(name, "withheld")
	}
	t.Setenv("PYSPARK_PYTHON", "python3")
	port := startWebPort(t, "", 1)
	dir := port.confDir(t)

	env := accessTo(t, hadoopAt(t, port, client.Config{User: "etl", HadoopConfDir: dir})).Env
	for _, variable := range env {
		if strings.HasSuffix(variable, "=withheld") {
			t.Errorf("the launcher gets %s", variable)
		}
	}
	for _, want := range []string{"HADOOP_CONF_DIR=" + dir, "YARN_CONF_DIR=" + dir, "HADOOP_USER_NAME=etl", "PYSPARK_PYTHON=python3"} {
		if !slices.Contains(env, want) {
			t.Errorf("the launcher lacks %s", want)
		}
	}
}

func TestAClusterAtAnotherAddressIsAskedOnceAndShownNoSecret(t *testing.T) {
	t.Parallel()
	for name, config := range map[string]client.Config{
		"token": {Token: "s3cret"}, "password": {Password: "s3cret"}, "delegation token": {DelegationToken: "s3cret"},
	} {
		gateway, direct := startWebPort(t, "", 1700000000123), startWebPort(t, "", 1700000000123)
		config.User, config.HadoopConfDir = "etl", direct.confDir(t)
		cluster := hadoopAt(t, gateway, config)
		accessTo(t, cluster)
		accessTo(t, cluster)

		requests := direct.received()
		if len(requests) != 1 {
			t.Fatalf("%s: two launches took %d requests", name, len(requests))
		}
		if header := requests[0].Header; header.Get("Authorization")+header.Get("X-Hadoop-Delegation-Token") != "" {
			t.Errorf("the %s went to a server that is not an endpoint: %v", name, header)
		}
	}
}

func TestAFailoverDuringTheCheckIsNoMismatch(t *testing.T) {
	t.Parallel()
	gateway, direct := startWebPort(t, "", 101, 202), startWebPort(t, "", 202)
	accessTo(t, hadoopAt(t, gateway, client.Config{User: "etl", HadoopConfDir: direct.confDir(t)}))
}

func TestAConfigurationOfAnotherClusterIsRefused(t *testing.T) {
	t.Parallel()
	ours, theirs := startWebPort(t, "", 101), startWebPort(t, "", 202)
	dir := theirs.confDir(t)
	cluster := hadoopAt(t, ours, client.Config{User: "etl", HadoopConfDir: dir})
	expectNoAccess(t, cluster, ours.URL, theirs.URL, dir, "another cluster", "hadoop_conf_dir")

	broken := &webPort{Server: httptest.NewServer(http.NotFoundHandler())}
	defer broken.Close()
	cluster = hadoopAt(t, ours, client.Config{User: "etl", HadoopConfDir: broken.confDir(t)})
	expectNoAccess(t, cluster, ours.URL, broken.URL, "cannot be told", "yarn.resourcemanager.webapp.address")
}

func TestTheLauncherActsAsWhomTheClusterTakesTheProviderFor(t *testing.T) {
	t.Setenv("KRB5CCNAME", filepath.Join(t.TempDir(), "no-tickets"))
	krb5Conf, keys := filepath.Join(t.TempDir(), "krb5.conf"), filepath.Join(t.TempDir(), "etl.keytab")
	table := keytab.New()
	if err := table.AddEntry("etl/edge1", "EAST.TEST", "password", time.Now(), 1, etypeID.AES128_CTS_HMAC_SHA1_96); err != nil {
		t.Fatal(err)
	}
	data, err := table.Marshal()
	if err := cmp.Or(err, os.WriteFile(keys, data, 0o600), os.WriteFile(krb5Conf, nil, 0o600)); err != nil {
		t.Fatal(err)
	}
	kerberos := []string{"hadoop.security.authentication", "KERBEROS"}

	for name, test := range map[string]struct {
		config         client.Config
		conf           []string
		reported, want string
		refusal        []string
	}{
		"nobody":                   {reported: "dr.who", want: "dr.who"},
		"nobody, behind a gateway": {conf: []string{"hadoop.http.staticuser.user", "guest"}, want: "guest"},
		"the owner of a token":     {config: client.Config{Token: "t"}, reported: "ana", want: "ana"},
		"a token of nobody known":  {config: client.Config{Token: "t"}, refusal: []string{"token", "set the provider's user"}},

		"a principal that the cluster renames": {config: client.Config{KerberosKeytab: keys}, conf: kerberos, reported: "svc", want: "svc"},
		"a principal, behind a gateway":        {config: client.Config{KerberosKeytab: keys}, conf: kerberos, want: "etl"},
		"a user whom the ticket overrides": {
			config: client.Config{KerberosKeytab: keys, User: "ana"}, conf: kerberos, reported: "etl", want: "etl",
		},
		"a user who is not the principal": {
			config: client.Config{KerberosKeytab: keys, User: "ana"}, conf: kerberos, reported: "ana",
			refusal: []string{"log in as etl/edge1@EAST.TEST", "acts as ana"},
		},
		"a web port without Kerberos": {
			config: client.Config{KerberosKeytab: keys}, conf: kerberos, reported: "dr.who",
			refusal: []string{"anonymous dr.who", "set the provider's user to etl"},
		},
		"a password and no ticket": {
			config: client.Config{User: "ana", Password: "p"}, conf: kerberos, reported: "ana",
			refusal: []string{"cannot use the provider's password", "no-tickets", "run kinit"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			port := startWebPort(t, test.reported, 1)
			test.config.HadoopConfDir, test.config.KerberosConfig = port.confDir(t, test.conf...), krb5Conf
			cluster := hadoopAt(t, port, test.config)
			if test.refusal != nil {
				expectNoAccess(t, cluster, test.refusal...)
			} else if user, err := cluster.User(t.Context()); user != test.want {
				t.Errorf("got %q, %v; want %q", user, err, test.want)
			}
		})
	}
}
