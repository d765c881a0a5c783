//go:build all

package frameworks

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/minicluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/rig"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

// networkedCluster has a server on the test's own machine, with TLS and encrypted RPC. The owner knows
// it by a loopback address, which leads nowhere on other machines. Its test must not be parallel.
type networkedCluster struct {
	*cluster
	network *rig.Network
	port    string
}

func startNetworkedCluster(t *testing.T, o rmtest.Options) *networkedCluster {
	t.Helper()
	c := &networkedCluster{network: rig.NewNetwork(t)}
	_, c.port, _ = net.SplitHostPort(rig.FreeAddress(t))
	o.Certificate, o.Flags = rig.NewCertificate(t, "127.0.0.1", rig.HomeAddress), []string{"--hadoop-rpc"}
	c.cluster = startCluster(t, minicluster.Options{Address: "0.0.0.0:" + c.port, Server: o})
	c.ownerEnv = append(c.ownerEnv, "YARN_ENDPOINTS=https://127.0.0.1:"+c.port, "YARN_CA_FILE="+c.CAFile)
	return c
}

// addMachine adds a node on a new machine, which has only the shared directories in common with the others.
func (c *networkedCluster) addMachine(name string, memoryMB int64, shared ...string) *rmtest.Agent {
	c.t.Helper()
	return c.AddNode(rmtest.Node{
		Name: name, Size: api.Size{MemoryMB: memoryMB}, Account: c.network.AddMachine(name, shared...).Root,
		Endpoints: []string{"https://" + rig.HomeAddress + ":" + c.port}, Flags: hadoopJarsFlag("--"),
	})
}

// The nodes have no Spark, and see no file of the submitter's, of the server's or of each other's.
func TestSparkRunsOnTwoMachinesAndThroughRestarts(t *testing.T) {
	c := startNetworkedCluster(t, rmtest.Options{NoNode: true})
	// The driver fits only on big, and each node then has room for one executor.
	big, small := c.addMachine("big", 2400), c.addMachine("small", 1000)
	c.ownerEnv = append(c.ownerEnv, "SPARK_CONF_DIR="+t.TempDir())
	job := c.startTwoStages(rig.HomeAddress, "--deploy-mode", "cluster", "--driver-memory", "1g", "--executor-memory", "512m",
		"--num-executors", "1", "--conf", "spark.yarn.am.waitTime=600s")

	c.Signal(syscall.SIGTERM)
	c.Wait()
	c.Restart()
	big.Restart()
	small.Restart()
	c.Kill()
	job.resume() // it asks for an executor while the server is down
	c.Restart()

	succeeds(t, job.Process)
	containers := c.ranUndisturbed(job.id, 3)
	if got, want := c.Log(containers[0].ID, "stdout"), twoStagesResult("big small"); got != want {
		t.Errorf("the driver printed %q, want %q", got, want)
	}
}

func TestMapReduceRunsOnTwoMachinesAndThroughRestarts(t *testing.T) {
	// The master fills the built-in node, so its tasks run on the other, one at a time.
	c := startNetworkedCluster(t, rmtest.Options{NodeSize: api.Size{MemoryMB: 1000}})
	shared := []string{c.Dir}
	for _, jars := range filepath.SplitList(os.Getenv("HADOOP_CLASSPATH")) {
		shared = append(shared, filepath.Dir(jars))
	}
	small := c.addMachine("small", 600, shared...)
	job := c.startSmallWordCount()

	job.awaitContainer(3) // the second map
	small.Restart()
	// The kill breaks the upload of the history file, which the master keeps open.
	job.awaitContainer(4)
	c.Kill()
	c.await(job.client, "the reducer has finished", func() bool { return len(job.output()) > 0 })
	c.Restart()
	job.expectSmallCount()
}

func TestJobsGoOnThroughAFailover(t *testing.T) {
	c := startCluster(t, minicluster.Options{Etcd: rig.StartEtcd(t), Server: rmtest.Options{NoNode: true}})
	agent := c.addNode(rmtest.Node{Name: "n1", Size: api.Size{MemoryMB: 32768, VCores: 32}}) // masters get a tenth
	spark := c.startTwoStages("127.0.0.1", "--deploy-mode", "client")
	mapReduce := c.startSmallWordCount()
	mapReduce.awaitContainer(2)

	active, _ := c.AwaitActive()
	active.Kill()
	mapReduce.expectSmallCount()

	// Spark's job also goes through a restart of the agent, and a failover back to the first server.
	agent.Restart()
	active.Restart()
	active, _ = c.AwaitActive()
	active.Kill()
	spark.resume()
	if got, want := succeeds(t, spark.Process), twoStagesResult("localhost"); got != want {
		t.Errorf("the driver printed %q, want %q", got, want)
	}
	c.ranUndisturbed(spark.id, 3)
}

// ranUndisturbed returns the containers of an application that must have succeeded with so many, and so lost none.
func (c *cluster) ranUndisturbed(id string, want int) []api.Container {
	c.t.Helper()
	if app := c.AwaitEnd(id); app.FinalStatus != api.StatusSucceeded {
		c.t.Fatalf("%s ended as %s", id, app.FinalStatus)
	}
	started := c.startedContainers(id)
	if len(started) != want {
		c.t.Errorf("%s ran %d containers, want %d: %+v", id, len(started), want, started)
	}
	return started
}

// startedContainers leaves out those that a master has not launched yet, or got in excess and gave back.
func (c *cluster) startedContainers(id string) []api.Container {
	return slices.DeleteFunc(c.Containers(id), func(container api.Container) bool { return container.LaunchTime == 0 })
}

// twoStages is a run of testdata/two_stages.py that waits between its stages.
type twoStages struct {
	*rig.Process
	id     string
	resume func()
}

// startTwoStages returns after the first stage. The driver reaches the test at host.
func (c *cluster) startTwoStages(host string, flags ...string) twoStages {
	c.t.Helper()
	listener, err := new(net.ListenConfig).Listen(c.t.Context(), "tcp", host+":0")
	check(c.t, err)
	var waits atomic.Bool
	resumed := make(chan struct{})
	gate := &http.Server{Handler: http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		waits.Store(true)
		select {
		case <-resumed:
		case <-r.Context().Done():
		}
	})}
	go func() { _ = gate.Serve(listener) }()
	c.t.Cleanup(func() { _ = gate.Close() })

	factor := c.root.WriteFile(filepath.Join(c.t.TempDir(), "factor"), "7")
	p := c.sparkSubmit(homes.SparkHome, append(flags, "--name", "two stages", "--files", factor,
		"--driver-java-options", quickJVM, "--conf", "spark.executor.extraJavaOptions="+quickJVM,
		"--conf", "spark.yarn.am.extraJavaOptions="+quickJVM, "--conf", "spark.ui.enabled=false",
		"testdata/two_stages.py", "http://"+listener.Addr().String())...)
	id := c.awaitApp(p, "two stages")
	c.await(p, "the job has an executor", func() bool { return len(c.Containers(id)) > 1 })
	c.await(p, "the first stage has run", waits.Load)
	return twoStages{Process: p, id: id, resume: func() { close(resumed) }}
}

// twoStagesResult has seven times the sums of the even and the odd numbers up to 1003.
func twoStagesResult(hosts string) string {
	return fmt.Sprintf("0 %d %s\n1 %d %[2]s\n", 7*501*502, hosts, 7*502*502)
}

// startSmallWordCount runs two maps and then a reducer, each in 512 MB, under a master of 900 MB.
func (c *cluster) startSmallWordCount() wordCount {
	c.t.Helper()
	return c.startWordCount(map[string]string{"one": "a b a", "two": "c a b"},
		"-Dyarn.app.mapreduce.am.resource.mb=900", "-Dyarn.app.mapreduce.am.command-opts=-Xmx384m",
		"-Dmapreduce.map.memory.mb=512", "-Dmapreduce.reduce.memory.mb=512", "-Dmapreduce.task.io.sort.mb=8",
		"-Dmapreduce.job.reduce.slowstart.completedmaps=1", "-Dmapreduce.map.speculative=false")
}

// awaitContainer returns when the nth container has started, counting the master's.
func (w wordCount) awaitContainer(n int) {
	w.t.Helper()
	w.await(w.client, fmt.Sprintf("container %d has started", n), func() bool { return len(w.startedContainers(w.id)) >= n })
}

// expectSmallCount waits for the job of [cluster.startSmallWordCount], which must run no task twice.
func (w wordCount) expectSmallCount() {
	w.t.Helper()
	w.expectEnd(0, api.StatusSucceeded)
	w.ranUndisturbed(w.id, 4)
	if got := w.output()["part-r-00000"]; !slices.Equal(got, []string{"a\t3", "b\t2", "c\t1"}) {
		w.t.Errorf("the job wrote %q", got)
	}
}
