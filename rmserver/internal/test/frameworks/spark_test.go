//go:build all

package frameworks

import (
	"crypto/rand"
	"encoding/base64"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/hadooptoken"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/minicluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/rig"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

const (
	gatedScript = "testdata/spark/gated.py"
	gatedResult = "sum: 5151\n"
)

// dynamicSettings name no jars, so spark-submit uploads them. Executors come when there are tasks, and go when there are none.
const dynamicSettings = `
spark.driver.memory 512m
spark.executor.memory 512m
spark.yarn.am.waitTime 600s
spark.yarn.report.interval 200ms
spark.yarn.scheduler.heartbeat.interval-ms 200
spark.dynamicAllocation.enabled true
spark.dynamicAllocation.maxExecutors 2
spark.dynamicAllocation.executorIdleTimeout 1s
spark.dynamicAllocation.shuffleTracking.enabled true
`

// One job goes through all that can happen to it, since each job costs many seconds.
func TestSparkInClusterMode(t *testing.T) {
	const nodeMB = 4096
	c := startCluster(t, minicluster.Options{Server: rmtest.Options{NodeSize: api.Size{MemoryMB: nodeMB}}})
	blocker := func(mb int64) string {
		id := c.Submit("await never", func(s *api.Submission) { s.Size.MemoryMB = mb })
		c.AwaitRunning(id)
		return id
	}
	// Each of Spark's containers takes 896 MB.
	beforeExecutors, beforeMaster := blocker(nodeMB-1024), blocker(1024)

	settings := c.root.WriteFile(filepath.Join(t.TempDir(), "spark.conf"), dynamicSettings)
	credential := filepath.Join(t.TempDir(), "credential")
	launcher := c.hadoopEnv("sh", "-c", `cp "$HADOOP_TOKEN_FILE_LOCATION" "$0" && exec "$@"`, credential,
		filepath.Join(homes.SparkHome, "bin", "spark-submit"), "--master", "yarn", "--deploy-mode", "cluster",
		"--name", "dynamic", "--properties-file", settings, gatedScript, c.Dir)
	id := c.awaitApp(launcher, "dynamic")

	c.killBlocker(beforeMaster)
	c.await(launcher, "Spark waits for two executors", func() bool { return c.pendingContainers() == 2 })
	if why := succeeds(t, c.rmserver("why", id)); !strings.Contains(why, beforeExecutors) {
		t.Errorf("rmserver why does not name %s, which is in the way:\n%s", beforeExecutors, why)
	}
	blockedWait := c.waitOf(id)
	c.killBlocker(beforeExecutors)
	c.await(launcher, "both tasks run", func() bool { return len(c.Lines("tasks")) == 2 })
	containers, executors := c.Containers(id), c.Lines("tasks")
	c.checkWaits(id, blockedWait)
	c.checkJarsAreShared(containers)
	c.checkHoldsNoCredential(containers, credential)
	c.checkSparksPage(id, "dynamic")

	check(t, syscall.Kill(c.javaOf(executors[0]).pid(), syscall.SIGKILL))
	c.await(launcher, "another executor repeats the task", func() bool { return len(c.Lines("tasks")) == 3 })
	c.Touch("go")
	c.await(launcher, "the job has its result, and has released its executors", func() bool {
		return c.Log(containers[0].ID, api.Stdout) == gatedResult && c.App(id).RunningContainers == 1
	})
	if log := c.Log(containers[0].ID, api.Stderr); !strings.Contains(log, executors[0]) || !strings.Contains(log, "Exit status: 137") {
		t.Errorf("the driver's log does not say that %s exited with 137", executors[0])
	}
	if got := succeeds(t, c.rmserver("logs", "--container", "driver", "--file", "stdout", id)); got != gatedResult {
		t.Errorf("rmserver logs printed %q, want %q", got, gatedResult)
	}

	driver := c.javaOf(containers[0].ID)
	dirs := []string{driver.variable("PWD"), driver.variable("LOCAL_DIRS")}
	if !c.isStaged(id) || !exists(dirs[0]) || !exists(dirs[1]) {
		t.Errorf("the running job lacks its staging directory, or one of %q", dirs)
	}
	succeeds(t, c.hadoopClass("org.apache.hadoop.yarn.client.cli.ApplicationCLI", "application", "-appId", id, "-updateLifetime", "1"))
	if app := c.AwaitEnd(id); app.State != api.AppKilled || app.EndReason != api.EndLifetime {
		t.Errorf("the job ended as %s with the reason %s: %s", app.State, app.EndReason, app.Diagnostics)
	}
	if code := launcher.Wait(); code == 0 || !strings.Contains(launcher.Output(), id+" is killed") {
		t.Errorf("spark-submit exited with %d, want it to say that the job is killed", code)
	}
	c.checkLeavesNothing(id, dirs)
}

func TestSpark3InClientMode(t *testing.T) {
	c := startCluster(t, minicluster.Options{})
	c.Touch("go")
	launcher := c.sparkSubmit(homes.Spark3Home, "--name", "client", "--conf", "spark.ui.enabled=true", gatedScript, c.Dir)
	id := c.awaitApp(launcher, "client")
	c.await(launcher, "the driver prints the result", func() bool { return strings.Contains(launcher.Stdout(), gatedResult) })
	c.checkSparksPage(id, "client")

	c.Touch("end")
	succeeds(t, launcher)
	if app := c.AwaitEnd(id); app.FinalStatus != api.StatusSucceeded || app.User != owner || app.Type != "SPARK" {
		t.Errorf("got a %s job of %s that ended as %s: %s", app.Type, app.User, app.FinalStatus, app.Diagnostics)
	}
}

// hadoopClass runs one of Hadoop's programs as owner.
func (c *cluster) hadoopClass(class string, args ...string) *rig.Process {
	c.t.Helper()
	const java = `exec java -XX:TieredStopAtLevel=1 -cp "$HADOOP_CONF_DIR:$HADOOP_CLASSPATH" "$@"`
	return c.hadoopEnv(append([]string{"sh", "-c", java, "sh", class}, args...)...)
}

func (c *cluster) killBlocker(id string) {
	c.t.Helper()
	_, err := c.Client.Kill(c.t.Context(), id)
	check(c.t, err)
	c.AwaitEnd(id)
}

func (c *cluster) pendingContainers() int64 {
	c.t.Helper()
	metrics, err := c.Client.Metrics(c.t.Context())
	check(c.t, err)
	return metrics.ContainersPending
}

// waitReading is an application's wait at a time between two others.
type waitReading struct {
	api.Wait
	earliest, latest int64
}

func (c *cluster) waitOf(id string) waitReading {
	c.t.Helper()
	earliest := time.Now().UnixMilli()
	wait, err := c.Client.AppWait(c.t.Context(), id)
	check(c.t, err)
	return waitReading{wait.Wait, earliest, time.Now().UnixMilli()}
}

// checkWaits holds the waits to the times at which the containers were asked for and allocated.
func (c *cluster) checkWaits(id string, whileBlocked waitReading) {
	c.t.Helper()
	wait, containers := c.waitOf(id), c.Containers(id)
	if want := containers[0].StartedTime - c.App(id).StartedTime; wait.AMWaitMs != want || want == 0 {
		c.t.Errorf("the master waited %d ms, and was allocated %d ms after the submission", wait.AMWaitMs, want)
	}
	waitSince := func(ms int64) int64 { return containers[1].StartedTime - ms + containers[2].StartedTime - ms }
	added := wait.ContainerWaitMs - whileBlocked.ContainerWaitMs
	if least, most := waitSince(whileBlocked.latest), waitSince(whileBlocked.earliest); added < least || added > most {
		c.t.Errorf("the executors waited %d ms more until their allocation, want %d to %d", added, least, most)
	}
}

func (c *cluster) checkJarsAreShared(containers []api.Container) {
	c.t.Helper()
	var inodes []string
	for _, container := range containers {
		inodes = append(inodes, c.inside(container.ID, "stat -L -c %i __spark_libs__/spark-core*.jar"))
	}
	if len(inodes) != 3 || len(slices.Compact(slices.Clone(inodes))) != 1 {
		c.t.Errorf("the containers have Spark's jar at the inodes %q, want three times the same", inodes)
	}
}

// checkHoldsNoCredential looks for owner's token, and for the password in the launcher's token file.
func (c *cluster) checkHoldsNoCredential(containers []api.Container, tokenFile string) {
	c.t.Helper()
	data, err := os.ReadFile(tokenFile)
	check(c.t, err)
	file, err := hadooptoken.ParseFile(data)
	check(c.t, err)
	secrets := []string{c.ownerToken}
	for _, token := range file.Tokens {
		secrets = append(secrets, string(token.Password), base64.StdEncoding.EncodeToString(token.Password), hadooptoken.FormatURL(token))
	}
	for _, container := range containers {
		// Jars and archives are Spark's own, and large.
		held := c.inside(container.ID, `find -L . -type f ! -name '*.jar' ! -name '*.zip' -exec cat {} +`)
		for _, p := range processesOf(container.ID) {
			held += string(p.read("environ")) + string(p.read("cmdline"))
		}
		held += c.Log(container.ID, api.Stderr)
		if !strings.Contains(held, "WEBHDFS delegation") || !strings.Contains(held, "spark.dynamicAllocation.enabled") {
			c.t.Errorf("the token file and the settings of %s were not read", container.ID)
		}
		if i := slices.IndexFunc(secrets, func(secret string) bool { return strings.Contains(held, secret) }); i >= 0 {
			c.t.Errorf("%s holds the user's secret %q", container.ID, secrets[i])
		}
	}
}

// inside runs a script among the files that a container sees, and returns its output.
func (c *cluster) inside(containerID, script string) string {
	c.t.Helper()
	return rig.Output(c.t, "nsenter", c.javaOf(containerID).command(script)...)
}

func (c *cluster) checkLeavesNothing(id string, dirs []string) {
	c.t.Helper()
	if left := processesOf(id); len(left) > 0 {
		c.t.Errorf("the processes %q outlive the job", left)
	}
	rig.Eventually(c.t, "the job's directories are gone", func() bool {
		return !slices.ContainsFunc(dirs, exists)
	})
	if c.isStaged(id) {
		c.t.Error("the job's files are still staged")
	}
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func (c *cluster) isStaged(id string) bool {
	c.t.Helper()
	credential, err := c.As(owner).Client.PutHadoopCredential(c.t.Context(), rand.Text(), api.HadoopCredentialRequest{})
	check(c.t, err)
	token := hadooptoken.FormatURL(hadooptoken.ForWebHDFS(credential.Identifier, credential.Password)[0])
	reply, err := http.Get(c.URL + "/webhdfs/v1/user/" + owner + "/.sparkStaging/" + id + "?op=GETFILESTATUS&delegation=" + token)
	check(c.t, err)
	check(c.t, reply.Body.Close())
	return reply.StatusCode != http.StatusNotFound
}
