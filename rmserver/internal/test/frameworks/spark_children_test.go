//go:build all

package frameworks

import (
	"os"
	"strings"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/minicluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/rig"
)

// sparkSteps submits twice: as a script written for a user's machine does, and with only what the container has.
const sparkSteps = `
export SPARK_HOME=$SPARK3
rmserver hadoop-env -- $SPARK_HOME/bin/spark-submit --master yarn --deploy-mode cluster --name failing \
	--conf spark.yarn.maxAppAttempts=1 failing.py
echo $? >>$DIR/first
export SPARK_HOME=$SPARK4
$SPARK_HOME/bin/spark-submit --master yarn --name second gated.py $DIR
`

func TestSparkJobsOfASchedulesRunAreItsChildren(t *testing.T) {
	c := startCluster(t, minicluster.Options{})
	c.Touch("go")
	job := minicluster.Job(c.Dir, sparkSteps)
	job.SubmitsApplications, job.Size.MemoryMB = true, 1536
	job.Launch.Environment["SPARK3"], job.Launch.Environment["SPARK4"] = homes.Spark3Home, homes.SparkHome
	job.Launch.Files = api.Entries{}
	for _, name := range []string{"failing.py", "gated.py"} {
		script, err := os.ReadFile("testdata/spark/" + name)
		check(t, err)
		job.Launch.Files[name] = string(script)
	}
	owners := c.As(owner).Client
	schedule := api.Schedule{Name: "report", IntervalMs: 1000, Application: job}
	_, err := owners.PutSchedule(t.Context(), schedule)
	check(t, err)
	run := c.awaitApp(c.Process, "report")
	schedule.Paused = true
	_, err = owners.PutSchedule(t.Context(), schedule)
	check(t, err)

	// It ends with the run, so a run that fails does not keep the test waiting.
	follower := c.rmserver("logs", "-f", run)
	failing := c.awaitApp(follower, "failing")
	if code := c.AwaitLines("first", 1)[0]; code != "1" || c.AwaitEnd(failing).FinalStatus != api.StatusFailed {
		t.Errorf("spark-submit exited with %s, and its job is %s", code, c.App(failing).FinalStatus)
	}
	const exception = "ValueError: no tariff for the zone 17"
	for _, command := range []string{"why", "logs"} {
		if out := succeeds(t, c.rmserver(command, failing)); !strings.Contains(out, exception) {
			t.Errorf("rmserver %s does not show the driver's exception:\n%s", command, out)
		}
	}

	second := c.awaitApp(follower, "second")
	c.await(follower, "the run prints Spark's result", func() bool { return strings.Contains(follower.Stdout(), gatedResult) })
	_, err = owners.SetTimeout(t.Context(), run, api.TimeoutSetting{Type: api.Lifetime, TotalSeconds: new(1.0)})
	check(t, err)
	if app := c.AwaitEnd(run); app.EndReason != api.EndLifetime {
		t.Errorf("the run ended with the reason %s: %s", app.EndReason, app.Diagnostics)
	}
	if app := c.AwaitEnd(second); app.State != api.AppKilled || !strings.Contains(app.Diagnostics, run+", ended with the reason LIFETIME") {
		t.Errorf("the second step is %s, with the status %s: %s", app.State, app.FinalStatus, app.Diagnostics)
	}
	parent, err := api.ParseAppID(run)
	check(t, err)
	children, err := owners.Apps(t.Context(), api.AppFilter{Tags: []string{api.ChildTag(parent)}, User: owner})
	check(t, err)
	if len(children) != 2 || children[0].ID != second || children[1].ID != failing {
		t.Errorf("the run's children are %+v, want %s and %s", children, second, failing)
	}
	rig.Eventually(t, "no process is left", func() bool { return len(processesOf(run))+len(processesOf(second)) == 0 })
}
