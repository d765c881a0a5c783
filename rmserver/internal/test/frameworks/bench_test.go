//go:build all

package frameworks

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/hadoop"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/measure"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/rig"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

var (
	sparkRounds = flag.Int("spark-rounds", 5, "how many `times` BenchmarkSparkJob runs its job on each server")
	timedAsks   = flag.Int("asks", 41, "how many asks BenchmarkAskToContainer times at each polling interval")
)

// BenchmarkSparkJob times a small PySpark job in cluster mode, from the start of its command to the end of that.
// The servers take turns, so that a machine whose speed drifts treats them alike.
func BenchmarkSparkJob(b *testing.B) {
	subjects := []*subject{startRmserver(b), startStockHadoop(b), startTunedHadoop(b)}
	seconds := map[*subject][]float64{}
	for round := range *sparkRounds + 1 {
		for _, s := range subjects {
			took := s.runSparkJob(onThisMachine(b)...)
			if round > 0 { // the first warms up the server and the page cache
				seconds[s] = append(seconds[s], took.Seconds())
			}
		}
	}
	measure.Heading(b, "A PySpark job in cluster mode: the median of %d", *sparkRounds)
	for _, s := range subjects {
		measure.Figure(s.name, fmt.Sprintf("%.1f s (%.1f to %.1f)", median(seconds[s]), slices.Min(seconds[s]), slices.Max(seconds[s])))
	}
	for _, s := range subjects[1:] {
		share := median(seconds[subjects[0]]) / median(seconds[s])
		measure.Target("rmserver's time over that of "+s.name, fmt.Sprintf("%.2f", share), "at most 0.9", share <= 0.9)
	}
}

// BenchmarkAskToContainer runs testdata/AskTimer.java on each server.
func BenchmarkAskToContainer(b *testing.B) {
	intervals := []string{"1", "10", "100"} // in ms
	subjects := []*subject{startRmserver(b), startStockHadoop(b), startTunedHadoop(b)}
	dir := rig.PublicDir(b)
	jars := os.Getenv("HADOOP_CLASSPATH")
	rig.Output(b, "javac", "-proc:none", "-cp", jars, "-d", dir, "testdata/AskTimer.java")

	medians := map[string][]float64{} // by interval, and then in the order of the subjects
	for _, s := range subjects {
		const java = `exec java -cp "$0:$HADOOP_CONF_DIR:$HADOOP_CLASSPATH" AskTimer "$0" "$@"`
		s.run(slices.Concat([]string{"HADOOP_CLASSPATH=" + jars, "sh", "-c", java, dir, strconv.Itoa(*timedAsks)}, intervals)...)
		for _, interval := range intervals {
			medians[interval] = append(medians[interval], median(takeMilliseconds(b, filepath.Join(dir, interval))))
		}
	}
	measure.Heading(b, "From a Java master's ask to its container: the median of %d", *timedAsks)
	for _, interval := range intervals {
		ours := medians[interval][0]
		measure.Figure("Polling every "+interval+" ms, rmserver", fmt.Sprintf("%.1f ms", ours))
		for i, theirs := range medians[interval][1:] {
			measure.Target("  "+subjects[i+1].name, fmt.Sprintf("%.1f ms, %.1f times", theirs, theirs/ours), "10", theirs/ours >= 10)
		}
	}
}

// BenchmarkIdleAfterSpark measures the memory of a server with RPC on, before and after a job that stages all of Spark's jars on it.
func BenchmarkIdleAfterSpark(b *testing.B) {
	s := startRmserver(b)
	report := func(when string, idleFor time.Duration) {
		time.Sleep(idleFor)
		mib := float64(measure.ProportionalMemory(b, s.pid)) / (1 << 20)
		measure.Target(when, fmt.Sprintf("%.1f MiB", mib), "under 40", mib < 40)
	}
	measure.Heading(b, "Idle memory of rmserver with RPC on, with one node")
	report("Before any job", 3*time.Second)
	s.runSparkJob(onThisMachine(b)...)
	report("10 s after a Spark job", 10*time.Second)
	s.runSparkJob()
	report("10 s after one that uploaded its jars", 10*time.Second)
	report("150 s after that one", 140*time.Second) // an idle Go program collects its garbage every two minutes
}

func median(values []float64) float64 { return measure.Percentile(values, 50) }

// takeMilliseconds reads a file of nanoseconds, and removes it.
func takeMilliseconds(b *testing.B, path string) (times []float64) {
	text, err := os.ReadFile(path)
	must(b, err)
	must(b, os.Remove(path))
	for field := range strings.FieldsSeq(string(text)) {
		ns, err := strconv.ParseFloat(field, 64)
		must(b, err)
		times = append(times, ns/1e6)
	}
	return times
}

func must(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

// subject is a server with one node.
type subject struct {
	b    *testing.B
	name string
	pid  int // of an rmserver
	// client runs the clients. It is the user of rmserver's containers, who must read what a client stages with file://.
	client *rig.Account
	// enter is what goes before a client's command, as arguments of env.
	enter []string
}

const nobody = 65534

var benchNode = api.Size{MemoryMB: 8192, VCores: 32}

// startRmserver keeps the defaults of a root server, and gives its JVMs the options that those on Hadoop get.
func startRmserver(b *testing.B) *subject {
	root, client := rig.NewAccount(b, 0), rig.NewAccount(b, nobody)
	binary := root.Install(rmtest.Build(b))
	s := rmtest.Start(b, rmtest.Options{
		Binary: binary, Account: root, NodeSize: benchNode,
		Flags: []string{"--node-container-env", "JAVA_TOOL_OPTIONS=" + hadoop.ContainerJavaOptions()},
	})
	token := client.WriteFile(filepath.Join(client.Home, "token"), s.UserToken(owner))
	return &subject{b: b, name: "rmserver", pid: s.PID(), client: client, enter: []string{
		"YARN_ENDPOINTS=" + s.URL, "YARN_TOKEN_FILE=" + token, binary, "hadoop-env", "--",
	}}
}

// benchHadoop is how Hadoop runs in every comparison.
var benchHadoop = hadoop.Options{
	Version: "3.5.0", Production: true, FileStore: true, NodeMemoryMB: int(benchNode.MemoryMB), NodeVCores: int(benchNode.VCores),
}

func startStockHadoop(b *testing.B) *subject { return startHadoop(b, "Hadoop", time.Second) }
func startTunedHadoop(b *testing.B) *subject {
	return startHadoop(b, "tuned Hadoop", 100*time.Millisecond)
}

func startHadoop(b *testing.B, name string, heartbeat time.Duration) *subject {
	o := benchHadoop
	o.Heartbeat = heartbeat
	c, err := hadoop.Start(b.Context(), o)
	must(b, err)
	b.Cleanup(func() { must(b, c.Stop()) })
	return &subject{b: b, name: name, client: rig.NewAccount(b, 0), enter: []string{"HADOOP_CONF_DIR=" + c.ConfDir}}
}

// run runs a client, whose command may begin with variables.
func (s *subject) run(command ...string) {
	p := rig.StartAs(s.b, s.client, "a client of "+s.name, slices.Concat([]string{"env"}, s.enter, []string{"env"}, command)...)
	if code := p.Wait(); code != 0 {
		s.b.Fatalf("%s exited with %d", p.Name, code)
	}
}

// onThisMachine returns the options by which Spark uses the node's jars, and stages in a shared directory, as on a Hadoop without HDFS.
func onThisMachine(b *testing.B) []string {
	return []string{
		"--conf", "spark.yarn.jars=local:" + homes.SparkHome + "/jars/*",
		"--conf", "spark.yarn.stagingDir=file://" + rig.PublicDir(b),
	}
}

// runSparkJob runs testdata/bench_sums.py without the settings of the tests' Spark, and checks its result.
func (s *subject) runSparkJob(options ...string) time.Duration {
	dir := rig.PublicDir(s.b)
	script, result := s.client.Install("testdata/bench_sums.py"), filepath.Join(dir, "result")
	began := time.Now()
	s.run(slices.Concat([]string{
		"SPARK_HOME=" + homes.SparkHome, "SPARK_CONF_DIR=" + rig.PublicDir(s.b), "SPARK_LOCAL_IP=127.0.0.1", "PYSPARK_PYTHON=/usr/bin/python3",
		filepath.Join(homes.SparkHome, "bin", "spark-submit"), "--master", "yarn", "--deploy-mode", "cluster",
		"--driver-memory", "512m", "--executor-memory", "512m", "--num-executors", "1",
		"--conf", "spark.ui.enabled=false", "--conf", "spark.yarn.maxAppAttempts=1", "--conf", "spark.yarn.am.waitTime=600s",
		"--conf", "spark.yarn.appMasterEnv.SPARK_LOCAL_IP=127.0.0.1", "--conf", "spark.executorEnv.SPARK_LOCAL_IP=127.0.0.1",
	}, options, []string{script, result})...)
	took := time.Since(began)
	if sums, err := os.ReadFile(result); string(sums) != "[(0, 2550), (1, 2500)]" {
		s.b.Fatalf("on %s, the job wrote %q (%v)", s.name, sums, err)
	}
	return took
}
