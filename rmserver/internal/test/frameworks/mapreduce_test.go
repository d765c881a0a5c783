//go:build all

package frameworks

import (
	"fmt"
	"maps"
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

// quickJVM are options that halve the time of a short-lived JVM.
const quickJVM = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"

// wordCount is a run of Hadoop's example, with MapReduce's default sizes.
type wordCount struct {
	*cluster
	client *rig.Process
	id     string
}

// startWordCount gives each of the files a map.
func (c *cluster) startWordCount(files map[string]string, options ...string) wordCount {
	c.t.Helper()
	input := c.root.Mkdir(filepath.Join(c.Dir, "input"))
	for name, text := range files {
		check(c.t, os.WriteFile(filepath.Join(input, name), []byte(text), 0o644))
	}
	client := c.hadoopEnv(slices.Concat(
		[]string{filepath.Join(homes.HadoopHome, "bin", "hadoop"), "jar", homes.MapReduceExamples, "wordcount"},
		[]string{"-Dyarn.app.mapreduce.am.admin-command-opts=" + quickJVM, "-Dmapred.child.java.opts=" + quickJVM},
		options, []string{"file://" + input, "file://" + filepath.Join(c.Dir, "output")})...)
	return wordCount{c, client, c.awaitApp(client, "word count")}
}

// output returns the lines of each file that a task has committed.
func (w wordCount) output() map[string][]string {
	paths, err := filepath.Glob(filepath.Join(w.Dir, "output", "part-*"))
	check(w.t, err)
	lines := map[string][]string{}
	for _, path := range paths {
		name := filepath.Base(path)
		lines[name] = w.Lines(filepath.Join("output", name))
	}
	return lines
}

// expectEnd waits for the client and for the job, and checks that they agree.
func (w wordCount) expectEnd(code int, status api.FinalStatus) api.App {
	w.t.Helper()
	got := w.client.Wait()
	app := w.AwaitEnd(w.id)
	if got != code || app.FinalStatus != status {
		w.t.Fatalf("the client exited with %d and the job is %s, want %d and %s", got, app.FinalStatus, code, status)
	}
	return app
}

func (w wordCount) expectPrinted(texts ...string) {
	w.t.Helper()
	for _, text := range texts {
		if !strings.Contains(w.client.Output(), text) {
			w.t.Errorf("the client did not print %q", text)
		}
	}
}

func TestMapReduceShufflesBetweenTwoNodes(t *testing.T) {
	t.Parallel()
	size := api.Size{MemoryMB: 2560, VCores: 2} // the master and a task, or two tasks
	c := startCluster(t, minicluster.Options{Server: rmtest.Options{NodeSize: size}})
	c.addNode(rmtest.Node{Name: "second", Size: size, Flags: []string{"--host", "127.0.0.2"}})

	files, counts := map[string]string{}, map[int]int{}
	for _, words := range []int{7, 20011, 40009} {
		var text strings.Builder
		for word := range words {
			fmt.Fprintln(&text, word)
			counts[word]++
		}
		files[fmt.Sprint(words)] = text.String()
	}
	var want []string
	for word, count := range counts {
		want = append(want, fmt.Sprintf("%d\t%d", word, count))
	}
	slices.Sort(want)

	// Compression makes a map's stored and raw lengths differ.
	job := c.startWordCount(files, "-Dmapreduce.job.reduces=2", "-Dmapreduce.map.output.compress=true",
		"-Dmapreduce.job.reduce.slowstart.completedmaps=1", "-Dmapreduce.map.speculative=false", "-Dmapreduce.reduce.speculative=false")
	job.expectEnd(0, api.StatusSucceeded)
	job.expectPrinted("Shuffled Maps =6", "Failed Shuffles=0", "Launched map tasks=3", "Launched reduce tasks=2")

	output := job.output()
	if got := slices.Sorted(slices.Values(slices.Concat(output["part-r-00000"], output["part-r-00001"]))); !slices.Equal(got, want) {
		t.Errorf("the reducers wrote %d counts, which differ from the %d that are right", len(got), len(want))
	}
	mapNodes := map[string]bool{}
	for _, container := range c.Containers(job.id) {
		const mapPriority = 20
		if container.Priority == mapPriority {
			mapNodes[container.NodeID] = true
		}
	}
	if len(mapNodes) != 2 {
		t.Errorf("the maps ran on %v, want both nodes", mapNodes)
	}
}

func TestUberJobRunsInItsMasterWithTheFilesThatItShips(t *testing.T) {
	t.Parallel()
	c := startCluster(t, minicluster.Options{})
	// The JVM does not start unless it finds both files of options.
	dir := t.TempDir()
	options := c.root.WriteFile(filepath.Join(dir, "options"), "-Dshipped=true")
	rig.Output(t, "tar", "-C", dir, "-czf", options+".tgz", "options")
	job := c.startWordCount(map[string]string{"one": "b a b", "two": "b"}, "-Dmapreduce.job.ubertask.enable=true",
		"-files", options+"#renamed", "-archives", options+".tgz#unpacked", "-Dyarn.app.mapreduce.am.command-opts=@renamed @unpacked/options",
		"-libjars", buildJar(t, "Descending", os.Getenv("HADOOP_CLASSPATH")), "-Dmapreduce.job.output.key.comparator.class=Descending")
	job.expectEnd(0, api.StatusSucceeded)
	if got, want := job.output(), (map[string][]string{"part-r-00000": {"b\t3", "a\t1"}}); !maps.EqualFunc(got, want, slices.Equal) {
		t.Errorf("the output is %q, want %q", got, want)
	}
	if want := c.URL + "/cluster/app/" + job.id; c.App(job.id).TrackingURL != want {
		t.Errorf("the ended job's page is %s, want %s: there is no history server", c.App(job.id).TrackingURL, want)
	}
	if containers := c.Containers(job.id); len(containers) != 1 {
		t.Errorf("the job had %d containers, want only its master's", len(containers))
	}
}

// The client is paused until the master is gone, so it learns the end from the server alone.
func TestMapOnlyJobTellsALateClientThatItSucceeded(t *testing.T) {
	t.Parallel()
	c := startCluster(t, minicluster.Options{})
	job := c.startWordCount(map[string]string{"one": "b a b"}, "-Dmapreduce.job.reduces=0")
	job.pauseClientUntilMasterIsGone()
	job.expectEnd(0, api.StatusSucceeded)
	if got, want := job.output(), (map[string][]string{"part-m-00000": {"b\t1", "a\t1", "b\t1"}}); !maps.EqualFunc(got, want, slices.Equal) {
		t.Errorf("the output is %q, want %q", got, want)
	}
}

func (w wordCount) pauseClientUntilMasterIsGone() {
	w.t.Helper()
	children, err := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", w.client.PID()))
	check(w.t, err)
	var jvm int
	for _, list := range children {
		text, _ := os.ReadFile(list) // a thread may have ended
		_, _ = fmt.Sscan(string(text), &jvm)
	}
	if jvm == 0 {
		w.t.Fatal("hadoop-env has no child")
	}
	check(w.t, syscall.Kill(jvm, syscall.SIGSTOP))
	defer func() { check(w.t, syscall.Kill(jvm, syscall.SIGCONT)) }()
	w.AwaitEnd(w.id)
}

func TestFailedMapFailsItsJobAndIsExplained(t *testing.T) {
	t.Parallel()
	c := startCluster(t, minicluster.Options{})
	job := c.startWordCount(map[string]string{"words.gz": "this is not compressed"}, "-Dmapreduce.map.maxattempts=1")
	app := job.expectEnd(1, api.StatusFailed)
	job.expectPrinted("failed with state FAILED")
	if !strings.Contains(app.Diagnostics, "Task failed") {
		t.Errorf("the diagnostics are %q, want the master's", app.Diagnostics)
	}
	why := succeeds(t, c.rmserver("why", job.id))
	if !strings.Contains(why, "not a gzip file") {
		t.Errorf("rmserver why printed %q, want the map's exception", why)
	}
}

func TestMapReduceAndFlinkOnANodeWithoutHadoopSayWhatToInstall(t *testing.T) {
	c := startCluster(t, minicluster.Options{Server: rmtest.Options{NoNode: true}})
	// Its agent would otherwise find the jars by the test's own variables.
	c.ownerEnv = append(c.ownerEnv, "HADOOP_CLASSPATH="+os.Getenv("HADOOP_CLASSPATH"))
	t.Setenv("HADOOP_HOME", "")
	t.Setenv("HADOOP_CLASSPATH", "")
	c.addNode(rmtest.Node{Name: "bare"})
	job := c.startWordCount(map[string]string{"one": "a"})
	job.expectEnd(1, api.StatusFailed)
	job.expectPrinted("on node bare", "MRAppMaster. The node has no Hadoop.", "restart the agent with HADOOP_HOME or HADOOP_CLASSPATH set")

	// Any jar will do, since the master never starts.
	flink := c.hadoopEnv(filepath.Join(homes.FlinkHome, "bin", "flink"), "run", "-t", "yarn-application", homes.MapReduceExamples)
	if flink.Wait() == 0 || !strings.Contains(flink.Output(), "The node has no Hadoop.") {
		t.Error("flink did not fail with the advice")
	}
}
