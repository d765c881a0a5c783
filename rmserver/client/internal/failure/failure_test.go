package failure

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// The files in testdata are the output of real jobs, with fewer frames.
func sample(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func failed(appType, diagnostics string) api.App {
	return api.App{Type: appType, FinalStatus: api.StatusFailed, Diagnostics: diagnostics}
}

// only reads the logs of a master that has one file.
func only(file, text string) func(string) (string, error) {
	return func(name string) (string, error) {
		if name != file {
			return "", api.Errorf(api.CodeNotFound, api.FieldLogName, "no such file")
		}
		return text, nil
	}
}

const (
	sparkTaskFailure = `java.lang.IllegalStateException: cannot load the day
  at SparkFails.main(SparkFails.java:4)
Caused by: org.apache.spark.SparkException: Job aborted due to stage failure: Task 0 in stage 0.0 failed 4 times, ` +
		`most recent failure: Lost task 0.3 in stage 0.0 (TID 3) (localhost executor 1): ` +
		`java.lang.NumberFormatException: For input string: "row-7"
  at SparkFails.lambda$main$19e3a193$1(SparkFails.java:4)
Caused by: java.lang.NumberFormatException: For input string: "row-7"
  at SparkFails.lambda$main$19e3a193$1(SparkFails.java:4)`

	py4jError = "py4j.protocol.Py4JJavaError: An error occurred while calling z:org.apache.spark.api.python.PythonRDD.collectAndServe."
)

func TestSummaryHasTheRootCauseAndTheJobsOwnFrames(t *testing.T) {
	pyspark := failed(api.TypeSpark, "User application exited with status 1")
	flink := failed(api.TypeFlink, "")
	for _, c := range []struct {
		app                api.App
		file, sample, want string
	}{
		{failed(api.TypeSpark, ""), api.Stderr, "spark-4-task.stderr", sparkTaskFailure},
		{pyspark, api.Stdout, "pyspark-4-task.stdout", `Traceback (most recent call last):
  File "job.py", line 10, in <module>
    sc.parallelize([7], 1).map(parse).collect()
` + py4jError + `

Traceback (most recent call last):
  File "job.py", line 7, in parse
    return int("row-%d" % n)
ValueError: invalid literal for int() with base 10: 'row-7'`},
		{pyspark, api.Stdout, "pyspark-3-task.stdout", `Traceback (most recent call last):
  File "udf.py", line 10, in <module>
    s.sparkContext.parallelize(["row-7"], 1).map(parse).collect()
` + py4jError + `

Traceback (most recent call last):
  File "udf.py", line 6, in parse
    return int(row)
ValueError: invalid literal for int() with base 10: 'row-7'`},
		{pyspark, api.Stdout, "pyspark-4-driver.stdout", `Traceback (most recent call last):
  File "job.py", line 13, in <module>
    {}["day"]
KeyError: 'day'

Traceback (most recent call last):
  File "job.py", line 15, in <module>
    raise RuntimeError("no partition for\nthe day") from e
RuntimeError: no partition for
the day`},
		{flink, flinkLog, "flink-main.log", `java.lang.IllegalArgumentException: no such day
  at FlinkFails.main(FlinkFails.java:2)`},
		{flink, flinkLog, "flink-task.log", `java.util.concurrent.ExecutionException: ` +
			`org.apache.flink.client.deployment.application.UnsuccessfulExecutionException: Job Status: FAILED
  at FlinkFails.main(FlinkFails.java:4)
Caused by: java.lang.NumberFormatException: For input string: "row-7"
  at FlinkFails.lambda$main$95f17bfa$1(FlinkFails.java:4)`},
	} {
		got, err := Explain(c.app, only(c.file, sample(t, c.sample)))
		if err != nil || got.Exception != c.want || got.File != c.file {
			t.Errorf("%s: got %v, and from %s:\n%s\nwant:\n%s", c.sample, err, got.File, got.Exception, c.want)
		}
	}
}

func TestSummaryHasTheCauseOfOtherFailures(t *testing.T) {
	pyspark := failed(api.TypeSpark, "User application exited with status 1")
	for _, c := range []struct {
		app                 api.App
		file, log, has, not string
	}{
		{failed(api.TypeMapReduce, ""), api.Stderr, "Picked up options\nError: Could not find or load main class a.Master\n", "main class a.Master", "Picked"},
		{failed(api.TypeFlink, ""), "jobmanager.err", "Picked up options\nError: Unable to initialize main class a.Entry\n", "a.Entry", "Picked"},
		{failed(api.TypeSpark, ""), api.Stderr, "Picked up options\nUnrecognized VM option 'UseCMS'\n", "'UseCMS'", "Picked"},
		{pyspark, api.Stdout, sample(t, "pyspark-3-udf.stdout"), "in parse\n    return int(row)\nValueError", "pyspark.zip"},
		{pyspark, api.Stdout, sample(t, "pyspark-3-jvm.stdout"), "Caused by: java.io.IOException: Input path does not exist", "34 more"},
		{pyspark, api.Stdout, sample(t, "pyspark-3-udf.stdout") + "retrying\n" + sample(t, "pyspark-4-driver.stdout"), "KeyError", "ValueError"},
		{pyspark, api.Stdout, "  File \"job.py\", line 1\n    print(\"a\"\nSyntaxError: '(' was never closed\n", "SyntaxError", "Traceback"},
		{pyspark, api.Stdout, "job.py:3: UserWarning: slow\n  warnings.warn(\nno rows\nfor today\n", "no rows\nfor today", "warn"},
		{
			failed(api.TypeSpark, ""), api.Stderr, "(reason: User class threw exception: java.lang.Error: failed\n\tat M.main(M.java:1)\n" +
				"Caused by: java.io.IOException: full\n\t... 6 more\n)\n", "Caused by: java.io.IOException: full", "\n)",
		},
		{
			failed(api.TypeMapReduce, "Task failed task_1767225600000_0006_m_000000\n"), mapReduceLog, sample(t, "mapreduce-launch.syslog"),
			"The auxService:mapreduce_shuffle does not exist", "INFO",
		},
	} {
		got, _ := Explain(c.app, only(c.file, c.log))
		if !strings.Contains(got.Exception, c.has) || strings.Contains(got.Exception, c.not) {
			t.Errorf("want %q and no %q in:\n%s", c.has, c.not, got.Exception)
		}
	}
}

func TestSummaryIsShortWhateverTheJobThrows(t *testing.T) {
	exception := "java.lang.Error: " + strings.Repeat(strings.Repeat("é", 999)+"\n", 50) + strings.Repeat("\tat Job.run(Job.java:1)\n", 500)
	log := "Application FAILED: \n" + strings.Repeat(exception+causePrefix, 40) + "java.io.IOException: the root\n"
	got, _ := Explain(failed(api.TypeFlink, ""), only(flinkLog, log))
	if lines := strings.Count(got.Exception, "\n"); lines > 30 || len(got.Exception) > 16<<10 || !strings.HasSuffix(got.Exception, "the root") {
		t.Errorf("got %d lines:\n%s", lines, got.Exception)
	}
}

func TestDiagnosticsGiveTheExceptionWhenNoLogCanBeRead(t *testing.T) {
	errGone := errors.New("gone")
	gone := func(string) (string, error) { return "", errGone }
	_, trace, _ := strings.Cut(sample(t, "spark-4-task.stderr"), "\n")
	got, err := Explain(failed(api.TypeSpark, "User class threw exception: "+trace), gone)
	if err != nil || got.Exception != sparkTaskFailure || strings.Contains(got.Diagnostics, "\n") {
		t.Errorf("got %+v, %v", got, err)
	}
	const exited = "User application exited with status 1"
	if got, err := Explain(failed(api.TypeSpark, exited), gone); !errors.Is(err, errGone) || got.Diagnostics != exited {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestOnlyAFrameworksFailureIsLookedInto(t *testing.T) {
	wrapper, killed := failed(api.TypeSpark, "why"), failed(api.TypeSpark, "why")
	wrapper.ExitCode, killed.FinalStatus = new(1), api.StatusKilled
	for _, app := range []api.App{wrapper, killed, failed("YARN", "why")} {
		got, err := Explain(app, only(api.Stdout, sample(t, "pyspark-4-driver.stdout")))
		if err != nil || got != (api.Failure{Diagnostics: "why"}) {
			t.Errorf("%+v: got %+v, %v", app, got, err)
		}
	}
}

func TestOutputIsNoCauseUnlessTheScriptFailed(t *testing.T) {
	const killed = "Container is running beyond physical memory limits.\nDump of the process-tree"
	for _, stdout := range []string{"loaded 7 rows\n", sample(t, "pyspark-4-driver.stdout") + "retried, and loaded 7 rows\n"} {
		got, err := Explain(failed(api.TypeSpark, killed), only(api.Stdout, stdout))
		if want := (api.Failure{File: api.Stderr, Diagnostics: killed}); err != nil || got != want {
			t.Errorf("got %+v, %v", got, err)
		}
	}
}

// Spark then does not tell the ResourceManager why it ends.
func TestScriptThatFailsBeforeItHasASparkContext(t *testing.T) {
	logs := map[string]string{api.Stdout: "give a day\n", api.Stderr: "ERROR ApplicationMaster: User application exited with status 1\n"}
	const diagnostics = "exited with  exitCode: 13\nFailing this attempt.Diagnostics: [2026-01-01]Exception from container-launch.\nExit code: 13"
	got, err := Explain(failed(api.TypeSpark, diagnostics), func(name string) (string, error) { return logs[name], nil })
	if want := (api.Failure{Exception: "give a day", File: api.Stdout, Diagnostics: "exited with  exitCode: 13"}); err != nil || got != want {
		t.Errorf("got %+v, %v", got, err)
	}
}
