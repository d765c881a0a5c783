//go:build all

package frameworks

import (
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/minicluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/rig"
)

const quickFlink = "-Denv.java.default-opts.all=" + quickJVM

// buildJar returns a jar of a class in testdata.
func buildJar(t *testing.T, class, classPath string) string {
	classes, jar := t.TempDir(), filepath.Join(t.TempDir(), class+".jar")
	rig.Output(t, "javac", "-J-XX:TieredStopAtLevel=1", "-proc:none", "-cp", classPath, "-d", classes, "testdata/"+class+".java")
	rig.Output(t, "jar", "--create", "--file", jar, "--main-class", class, "-C", classes, ".")
	return jar
}

// runFlinkSums starts `flink run` with the options.
func (c *cluster) runFlinkSums(options ...string) *rig.Process {
	return c.hadoopEnv(slices.Concat([]string{filepath.Join(homes.FlinkHome, "bin", "flink"), "run"},
		options, []string{buildJar(c.t, "FlinkSums", homes.FlinkHome+"/lib/*"), "file://" + filepath.Join(c.Dir, "sums")})...)
}

func (c *cluster) expectFlinkSums() {
	c.t.Helper()
	paths, err := filepath.Glob(filepath.Join(c.Dir, "sums", "*", "part-*"))
	check(c.t, err)
	var sums []string
	for _, path := range paths {
		text, err := os.ReadFile(path)
		check(c.t, err)
		sums = append(sums, strings.Fields(string(text))...)
	}
	slices.Sort(sums)
	if want := []string{"2550", "2601"}; !slices.Equal(sums, want) {
		c.t.Errorf("the sums are %q, want %q", sums, want)
	}
}

func TestFlinkApplicationEndsWithItsJob(t *testing.T) {
	t.Parallel()
	c := startCluster(t, minicluster.Options{})
	client := c.runFlinkSums("-t", "yarn-application", "-Dyarn.application.name=sums", quickFlink)
	id := c.awaitApp(client, "sums")
	succeeds(t, client)
	if app := c.AwaitEnd(id); app.FinalStatus != api.StatusSucceeded {
		t.Fatalf("the application is %s", app.FinalStatus)
	}
	c.expectFlinkSums()
	if log := c.Log(c.Containers(id)[0].ID, "jobmanager.log"); strings.Contains(log, "Could not properly delete yarn application files") {
		t.Errorf("the master could not remove its staged files:\n%s", log)
	}
}

func TestFlinkSessionRunsAJobAndEndsWhenKilled(t *testing.T) {
	t.Parallel()
	c := startCluster(t, minicluster.Options{})
	// This is what Flink's bin/yarn-session.sh runs. It leaves the session's id in the temporary directory.
	const session = `lib=$(cd "$FLINK_HOME/lib" && pwd -P)
		FLINK_CONF_DIR=$FLINK_HOME/conf FLINK_LIB_DIR=$lib exec java ` + quickJVM + ` -Djava.io.tmpdir="$0" \
			-cp "$lib/*:$HADOOP_CLASSPATH:$HADOOP_CONF_DIR" org.apache.flink.yarn.cli.FlinkYarnSessionCli "$@"`
	client := c.hadoopEnv("sh", "-c", session, t.TempDir(), "--detached", "--name", "session", quickFlink)
	id := c.awaitApp(client, "session")
	succeeds(t, client)

	// The credential that started the session has ended. Another client finds it by its id.
	succeeds(t, c.runFlinkSums("-t", "yarn-session", "-Dyarn.application.id="+id))
	c.expectFlinkSums()
	master := c.App(id).AMRPCAddress
	page := "http://" + master + "/overview"
	reply, err := http.Get(page)
	check(t, err)
	defer reply.Body.Close()
	if overview, _ := io.ReadAll(reply.Body); !strings.Contains(string(overview), `"jobs-finished":1`) {
		t.Errorf("%s is not the session's: %s", page, overview)
	}

	succeeds(t, c.rmserver("application", "-kill", id))
	if app := c.AwaitEnd(id); app.State != api.AppKilled {
		t.Errorf("the session is %s", app.State)
	}
	if conn, err := net.Dial("tcp", master); err == nil {
		conn.Close()
		t.Error("the master outlives its application")
	}
}
