//go:build all

package frameworks

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/minicluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/rig"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

// owner is the ordinary user who submits every job.
const owner = "ana"

// cluster is a minicluster as its administrator sees it, and a machine from which owner submits.
type cluster struct {
	*minicluster.Cluster
	t *testing.T
	// root runs the servers and agents. Containers run as nobody, who can write to Dir.
	root *rig.Account
	// binary is an rmserver that every user can run.
	binary string
	// ownerEnv has the variables by which owner's commands reach the cluster. A later one overrides an earlier.
	ownerEnv   []string
	ownerToken string
}

// startCluster returns a cluster whose embedded nodes have Hadoop's jars.
func startCluster(t *testing.T, o minicluster.Options) *cluster {
	t.Helper()
	root := rig.NewAccount(t, 0)
	o.Server.Account = root
	o.Server.Flags = append(hadoopJarsFlag("--node-"), o.Server.Flags...)
	c := &cluster{Cluster: minicluster.Start(t, o), t: t, root: root, binary: root.Install(rmtest.Build(t))}
	c.ownerToken = c.UserToken(owner)
	c.ownerEnv = []string{
		"YARN_ENDPOINTS=" + strings.Join(c.URLs(), ","),
		"YARN_TOKEN_FILE=" + root.WriteFile(filepath.Join(t.TempDir(), "token"), c.ownerToken),
	}
	return c
}

// hadoopJarsFlag suits `rmserver node` with the prefix "--", and `rmserver serve` with "--node-".
func hadoopJarsFlag(prefix string) []string {
	return []string{prefix + "container-env", "HADOOP_CLASSPATH=" + os.Getenv("HADOOP_CLASSPATH")}
}

// addNode adds an agent of root's that has Hadoop's jars.
func (c *cluster) addNode(n rmtest.Node) *minicluster.Agent {
	c.t.Helper()
	n.Account = c.root
	n.Flags = append(hadoopJarsFlag("--"), n.Flags...)
	return c.AddAgentWith(n)
}

// rmserver starts one of its commands as owner.
func (c *cluster) rmserver(args ...string) *rig.Process {
	c.t.Helper()
	p := rig.Start(c.t, "rmserver "+args[0], slices.Concat([]string{"env"}, c.ownerEnv, []string{c.binary}, args)...)
	// SIGKILL alone would leave the child of hadoop-env running.
	c.t.Cleanup(func() {
		p.Signal(syscall.SIGTERM)
		p.Wait()
	})
	return p
}

// hadoopEnv starts a Hadoop client as owner.
func (c *cluster) hadoopEnv(command ...string) *rig.Process {
	c.t.Helper()
	return c.rmserver(append([]string{"hadoop-env", "--"}, command...)...)
}

// sparkSubmit starts the spark-submit of a home, such as homes.SparkHome, with YARN as its master.
func (c *cluster) sparkSubmit(home string, args ...string) *rig.Process {
	c.t.Helper()
	return c.hadoopEnv(append([]string{"env", "SPARK_HOME=" + home, filepath.Join(home, "bin", "spark-submit"), "--master", "yarn"}, args...)...)
}

// awaitApp returns the id of the application with the name, which launcher submits.
// If the test fails, the ends of its containers' logs are shown.
func (c *cluster) awaitApp(launcher *rig.Process, name string) (id string) {
	c.t.Helper()
	c.await(launcher, name+" is submitted", func() bool {
		apps, err := c.Client.Apps(c.t.Context(), api.AppFilter{})
		check(c.t, err)
		i := slices.IndexFunc(apps, func(app api.App) bool { return app.Name == name })
		if i >= 0 {
			id = apps[i].ID
		}
		return i >= 0
	})
	c.t.Cleanup(func() {
		if c.t.Failed() {
			c.showLogs(id)
		}
	})
	return id
}

// await is [rig.Eventually], but gives up as soon as launcher has ended.
func (c *cluster) await(launcher *rig.Process, what string, done func() bool) {
	c.t.Helper()
	rig.Eventually(c.t, what, func() bool {
		code, exited := launcher.Exited()
		if done() {
			return true
		}
		if exited {
			c.t.Fatalf("while waiting until %s, %s exited with %d", what, launcher.Name, code)
		}
		return false
	})
}

// succeeds waits for a process, which must exit with 0, and returns its standard output.
func succeeds(t *testing.T, p *rig.Process) string {
	t.Helper()
	if code := p.Wait(); code != 0 {
		t.Fatalf("%s exited with %d", p.Name, code)
	}
	return p.Stdout()
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// showLogs logs an application's diagnostics, and the end of each file that its containers wrote.
func (c *cluster) showLogs(id string) {
	const tail = 4000
	ctx := context.Background() // the test's has ended
	app, _ := c.Client.App(ctx, id)
	c.t.Logf("%s is %s: %s", id, app.State, app.Diagnostics)
	attempts, _ := c.Client.Attempts(ctx, id)
	for _, attempt := range attempts {
		containers, _ := c.Client.Containers(ctx, id, attempt.ID)
		for _, container := range containers {
			files, _ := c.Client.LogFiles(ctx, container.ID)
			for _, file := range files {
				if chunk, _ := c.Client.Log(ctx, container.ID, file.Name, max(file.Size-tail, 0), 0); len(chunk.Data) > 0 {
					c.t.Logf("the end of %s of %s:\n%s", file.Name, container.ID, chunk.Data)
				}
			}
		}
	}
}
