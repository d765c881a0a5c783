//go:build all

package frameworks

import (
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

func flinkLib() string { return filepath.Join(homes.FlinkHome, "lib") }

// buildFlinkSums returns a jar of testdata/FlinkSums.java.
func buildFlinkSums(t *testing.T) string {
	classes, jar := t.TempDir(), filepath.Join(t.TempDir(), "sums.jar")
	rig.Output(t, "javac", "-J-XX:TieredStopAtLevel=1", "-proc:none", "-cp", flinkLib()+"/*", "-d", classes, "testdata/FlinkSums.java")
	rig.Output(t, "jar", "--create", "--file", jar, "--main-class", "FlinkSums", "-C", classes, ".")
	return jar
}

// runFlinkSums starts `flink run` with the options.
func (c *cluster) runFlinkSums(options ...string) *rig.Process {
	return c.hadoopEnv(slices.Concat([]string{filepath.Join(homes.FlinkHome, "bin", "flink"), "run"},
		options, []string{buildFlinkSums(c.t), "file://" + filepath.Join(c.Dir, "sums")})...)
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

func (c *cluster) awaitContainersEnd(id string) (all []api.Container) {
	c.t.Helper()
	rig.Eventually(c.t, "every container has ended", func() bool {
		all = c.Containers(id)
		return !slices.ContainsFunc(all, func(c api.Container) bool { return c.FinishedTime == 0 })
	})
	return all
}

func TestFlinkApplicationEndsWithItsJob(t *testing.T) {
	c := startCluster(t, minicluster.Options{})
	client := c.runFlinkSums("-t", "yarn-application", "-Dyarn.application.name=sums", quickFlink)
	id := c.awaitApp(client, "sums")
	succeeds(t, client)
	if app := c.AwaitEnd(id); app.FinalStatus != api.StatusSucceeded {
		t.Fatalf("the application is %s", app.FinalStatus)
	}
	c.expectFlinkSums()
	containers := c.awaitContainersEnd(id)
	t.Logf("%+v\n%s", containers, client.Output())
	c.showLogs(id)
}

func TestFlinkSessionRunsAJobAndEndsWhenKilled(t *testing.T) {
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
	app := c.App(id)
	if page := rig.Output(t, "curl", "-sS", "--noproxy", "*", app.TrackingURL+"/overview"); !strings.Contains(page, `"jobs-finished":1`) {
		t.Errorf("%s is not Flink's page: %s", app.TrackingURL, page)
	}

	succeeds(t, c.rmserver("application", "kill", id))
	if app := c.AwaitEnd(id); app.State != api.AppKilled {
		t.Errorf("the session is %s", app.State)
	}
	t.Logf("%+v", c.awaitContainersEnd(id))
}
