//go:build all

package frameworktest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/acctest"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

// onRmserver marks the test as parallel, and gives it an rmserver whose node has Hadoop's jars.
func onRmserver(t *testing.T) *acctest.Harness {
	t.Helper()
	parallel(t)
	return acctest.NewSerial(t, rmtest.Options{Flags: []string{"--node-container-env", "HADOOP_CLASSPATH=" + os.Getenv("HADOOP_CLASSPATH")}})
}

func TestMapReduceExampleOnRmserverHasLocalPaths(t *testing.T) {
	h, output := onRmserver(t), filepath.Join(t.TempDir(), "counts")
	w := h.ExampleWorkspace("mapreduce")
	w.UseProviderBinary() // the input's path starts where the provider runs
	w.Env = append(w.Env, "TF_VAR_jar="+frameworks.MapReduceExamples, "TF_VAR_output="+output)
	w.Run("apply -auto-approve", `final_status = "SUCCEEDED"`)

	counts, err := os.ReadFile(filepath.Join(output, "part-r-00000"))
	h.Must(err)
	h.ExpectText(string(counts), "deadline\t2", "job\t3")
	h.ExpectLifetime("word count", 30*time.Minute)
	w.ExpectEmptyPlan()
}

func TestFlinkExampleOnRmserverHasItsLimitsAndCanBeImported(t *testing.T) {
	h := onRmserver(t)
	w := h.ExampleWorkspace("flink")
	w.Env = append(w.Env, "TF_VAR_jar="+probeJar(t, "FlinkTicker", flinkClasspath(), "FlinkTicker"))
	w.Write("limits_override.tf", `resource "yarn_application" "stream" {
  queue_timeout = "7m"
  run_timeout   = "23m"
  grace_period  = "2s"
  adoption_key  = "stream"
}`)
	w.RunQuietly("apply -auto-approve")
	h.ExpectLifetime("stream", 30*time.Minute)
	w.ExpectEmptyPlan() // a limit that the job lacks would be drift
	rmtest.Eventually(t, "the job has a TaskManager", func() bool { return h.OnlyApp("stream").RunningContainers == 2 })

	w.Run("state rm yarn_application.stream")
	w.Run("import yarn_application.stream " + h.OnlyApp("stream").ID)
	w.Configure(strings.Replace(w.Read("main.tf"), `"30m"`, `"71m"`, 1))
	w.Run("apply -auto-approve", "0 added, 1 changed, 0 destroyed", `tracking_url = "http://`)
	h.ExpectLifetime("stream", 71*time.Minute)
	w.Run("destroy -auto-approve")
}
