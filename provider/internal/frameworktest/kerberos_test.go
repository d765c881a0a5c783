//go:build all

package frameworktest

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/acctest"
	"github.com/yarnform/terraform-provider-yarn/provider/internal/launcher"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client"
)

// realm is a Hadoop whose YARN and HDFS ask for Kerberos, as one test sees it.
type realm struct {
	*acctest.Harness
	cluster *acctest.HadoopCluster
	// dir has a space in its name, and holds copies of krb5.conf and of the users' keytabs.
	dir string
}

func TestKerberos(t *testing.T) {
	parallel(t)
	cluster := acctest.StartHadoop(t, acctest.HadoopOptions{
		Kerberos: true, HDFS: true,
		// Of the users, only its owner may set an application's lifetime.
		YarnSite:  map[string]string{"yarn.acl.enable": "true", "yarn.admin.acl": "yarn"},
		Scheduler: map[string]string{capacity + "root.acl_administer_queue": "yarn"},
	})
	for name, test := range map[string]func(realm){
		"a keytab gives Spark its tokens":       keytabGivesSparkItsTokens,
		"a ticket cache gives Spark its tokens": ticketCacheGivesSparkItsTokens,
		"a keytab's ticket is private":          keytabsTicketIsPrivate,
		"only MapReduce sees the keytab":        onlyMapReduceSeesTheKeytab,
		"a token needs its owner's ticket":      tokenNeedsItsOwnersTicket,
		"another cluster is told apart":         anotherClusterIsToldApart,
	} {
		t.Run(name, func(t *testing.T) { test(enterRealm(t, cluster)) })
	}
}

func enterRealm(t *testing.T, cluster *acctest.HadoopCluster) realm {
	r := realm{cluster: cluster, dir: filepath.Join(t.TempDir(), "my keys")}
	if err := os.CopyFS(r.dir, os.DirFS(cluster.Keytabs)); err != nil {
		t.Fatal(err)
	}
	r.Harness = acctest.Attach(t, r.config(client.Config{KerberosKeytab: r.keytab("yarn"), KerberosPrincipal: "yarn/localhost"}))
	return r
}

func (r realm) krb5Conf() string          { return filepath.Join(r.dir, "krb5.conf") }
func (r realm) keytab(user string) string { return filepath.Join(r.dir, user+".keytab") }

// config adds the cluster to a login.
func (r realm) config(login client.Config) client.Config {
	login.Endpoints, login.HadoopConfDir, login.KerberosConfig = []string{r.cluster.URL}, r.cluster.ConfDir, r.krb5Conf()
	return login
}

// command runs one of the machine's own Kerberos clients on a ticket cache.
func (r realm) command(cache, name string, args ...string) string {
	r.T.Helper()
	cmd := exec.CommandContext(r.T.Context(), name, args...)
	cmd.Env = append(os.Environ(), "KRB5_CONFIG="+r.krb5Conf(), "KRB5CCNAME="+cache)
	out, err := cmd.CombinedOutput()
	if err != nil {
		r.T.Fatalf("%s: %v\n%s", cmd, err, out)
	}
	return string(out)
}

// kinit returns the name of a new ticket cache.
func (r realm) kinit(user string) string {
	cache := "FILE:" + filepath.Join(r.dir, user+".cache")
	r.command(cache, "kinit", "-kt", r.keytab(user), user)
	return cache
}

func (r realm) access(config client.Config) (launcher.Access, error) {
	return launcher.OnHadoop(acctest.Attach(r.T, config).Client, config).Access(r.T.Context(), api.Submission{})
}

// hdfsScript has an executor write to HDFS and read from it, and reports what the driver was given to log in with.
const hdfsScript = `import os, sys
from pyspark import SparkContext

sc = SparkContext()
sc.parallelize(range(1, 78), 1).saveAsTextFile("numbers")
total = sc.textFile("numbers", 1).map(int).sum()

hadoop = sc._jvm.org.apache.hadoop
user = hadoop.security.UserGroupInformation.getCurrentUser()
kinds = [token.getKind().toString() for token in user.getCredentials().getAllTokens().toArray()]
staging = hadoop.fs.Path(os.environ["SPARK_YARN_STAGING_DIR"])
staged = [file.getPath().getName() for file in staging.getFileSystem(sc._jsc.hadoopConfiguration()).listStatus(staging)]
with open(sys.argv[1], "w") as out:
    print(f"total={total} staging={staging.toUri().getScheme()}:{staging.getParent().toUri().getPath()}",
          f"token={'HDFS_DELEGATION_TOKEN' in kinds} ticket={user.hasKerberosCredentials()}",
          f"keytab={any('keytab' in name for name in staged)}", end="", file=out)
`

// runSpark applies a job under a provider that has the login.
func (r realm) runSpark(user, login string) {
	w := acctest.OfflineWorkspace(r.T, acctest.ProviderBlock(login, fmt.Sprintf("kerberos_config = %q", r.krb5Conf()))+fmt.Sprintf(`
resource "yarn_application" "job" {
  name     = %q
  lifetime = "47m"
  wait_for = "finished"
  spark {
    application = %q
    args        = [%q]
  }
}`, user, filepath.Join(r.dir, "job.py"), filepath.Join(r.dir, "report")))
	r.Must(os.WriteFile(filepath.Join(r.dir, "job.py"), []byte(hdfsScript), 0o600))
	w.Apply()

	report, err := os.ReadFile(filepath.Join(r.dir, "report"))
	r.Must(err)
	if want := "total=3003 staging=hdfs:/user/" + user + "/.sparkStaging token=True ticket=False keytab=False"; string(report) != want {
		r.T.Errorf("the job reports\n%s, want\n%s", report, want)
	}
	if owner := r.OnlyApp(user).User; owner != user {
		r.T.Errorf("the job belongs to %s, want %s", owner, user)
	}
	r.ExpectLifetime(user, 47*time.Minute)
}

func keytabGivesSparkItsTokens(r realm) {
	r.runSpark("bob", fmt.Sprintf("hadoop_conf_dir = %q\nkerberos_keytab = %q", r.cluster.ConfDir, r.keytab("bob")))
}

// The endpoint is spelled unlike the configuration's, so the cluster is asked who it is.
func ticketCacheGivesSparkItsTokens(r realm) {
	r.runSpark("alice", fmt.Sprintf(`
		endpoints                  = [%q]
		kerberos_service_principal = "HTTP/localhost"
		hadoop_conf_dir            = %q
		kerberos_ticket_cache      = %q`, strings.Replace(r.cluster.URL, "localhost", "127.0.0.1", 1), r.cluster.ConfDir, r.kinit("alice")))
}

func keytabsTicketIsPrivate(r realm) {
	access, err := r.access(r.config(client.Config{KerberosKeytab: r.keytab("alice")}))
	r.Must(err)
	i := slices.IndexFunc(access.Env, func(variable string) bool { return strings.HasPrefix(variable, "KRB5CCNAME=") })
	cache := strings.TrimPrefix(access.Env[i], "KRB5CCNAME=")
	r.command(cache, "kvno", "yarn/localhost")
	info, err := os.Stat(cache)
	r.Must(err)
	if info.Mode().Perm() != 0o600 {
		r.T.Errorf("the ticket cache has the mode %v", info.Mode())
	}
	r.Must(access.Close())
	if _, err := os.Stat(filepath.Dir(cache)); !os.IsNotExist(err) {
		r.T.Errorf("the ticket cache's directory is left: %v", err)
	}
}

func onlyMapReduceSeesTheKeytab(r realm) {
	config := r.config(client.Config{KerberosKeytab: r.keytab("alice")})
	launchers := launcher.New(nil, launcher.OnHadoop(acctest.Attach(r.T, config).Client, config))
	for _, framework := range []launcher.Framework{launcher.Spark, launcher.Flink, launcher.MapReduce} {
		job := launcher.Job{Framework: framework, Application: frameworks.MapReduceExamples, MainClass: "pi"}
		command, err := launchers.Prepare(r.T.Context(), job, "terraform-launch:a")
		r.Must(err)
		if sees := slices.Contains(command.Env, "KRB5KEYTAB="+config.KerberosKeytab); sees != (framework == launcher.MapReduce) {
			r.T.Errorf("the launcher of %s sees the keytab: %v", framework, sees)
		}
		r.Must(command.Close())
	}
}

// The shell's ticket cache is the default one of krb5.conf here, since a parallel test cannot set KRB5CCNAME.
func tokenNeedsItsOwnersTicket(r realm) {
	alice, bob := r.kinit("alice"), r.kinit("bob")
	var delegation struct{ Token string }
	r.Must(json.Unmarshal([]byte(r.command(alice, "curl", "--silent", "--noproxy", "*", "--negotiate", "--user", ":", "--header",
		"Content-Type: application/json", "--data", `{"renewer":"alice"}`, r.cluster.URL+api.BasePath+"/delegation-token")), &delegation))
	accessWith := func(cache string) (launcher.Access, error) {
		defaults := filepath.Join(r.dir, "defaults.conf")
		r.Must(os.WriteFile(defaults, []byte("[libdefaults]\ndefault_ccache_name = "+cache+"\n"), 0o600))
		config := r.config(client.Config{DelegationToken: delegation.Token})
		config.KerberosConfig += ":" + defaults
		return r.access(config)
	}

	refusal := acctest.Phrases("would log in as bob@", "acts as alice", "run kinit as alice")
	if _, err := accessWith(bob); err == nil || !refusal.MatchString(err.Error()) {
		r.T.Errorf("with another user's ticket: %v", err)
	}
	access, err := accessWith(alice)
	r.Must(err)
	if !slices.Contains(access.Env, "KRB5CCNAME="+strings.TrimPrefix(alice, "FILE:")) {
		r.T.Errorf("the launcher lacks the ticket cache %s", alice)
	}
	r.Must(access.Close())
}

func anotherClusterIsToldApart(r realm) {
	other := sharedCluster(r.T)
	config := r.config(client.Config{KerberosKeytab: r.keytab("alice")})
	config.HadoopConfDir = other.ConfDir
	if _, err := r.access(config); err == nil || !acctest.Phrases(other.URL, r.cluster.URL, "another cluster").MatchString(err.Error()) {
		r.T.Errorf("with the configuration of another cluster: %v", err)
	}
}
