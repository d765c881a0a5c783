package application_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/acctest"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

// applicationWith is a yarn_application whose name is its label, with the given lines and no command.
func applicationWith(name string, lines ...string) string {
	return fmt.Sprintf("resource \"yarn_application\" %q {\nname = %[1]q\n%s\n}\n", name, strings.Join(lines, "\n"))
}

// blockFor is a framework's block.
func blockFor(framework, application string, lines ...string) string {
	return fmt.Sprintf("%s {\napplication = %q\n%s\n}", framework, application, strings.Join(lines, "\n"))
}

func remoteSpark(lines ...string) string { return blockFor("spark", "hdfs:///etl.py", lines...) }

func TestBlocksThatAreRefusedAtValidation(t *testing.T) {
	flink, mapreduce := blockFor("flink", "hdfs:///a.jar"), blockFor("mapreduce", "/a.jar", `main_class = "A"`)
	cases := []struct {
		lines []string
		at    string // the line that Terraform quotes
		says  string
	}{
		{nil, "", "nothing to run"},
		{[]string{`type = "Apache Flink"`}, "", "add a flink block and remove type"},
		{[]string{`command = "true"`, flink}, `command = "true"`, "has command and flink"},
		{[]string{remoteSpark(), mapreduce}, "", "has spark and mapreduce"},
		{[]string{flink, flink}, "", "at most 1"},
		{[]string{"memory_mb = 256", remoteSpark()}, "memory_mb = 256", "spark.executor.memory"},
		{[]string{"vcores = 3", flink}, "vcores = 3", "yarn.containers.vcores"},
		{[]string{"instances = 1", mapreduce}, "instances = 1", "mapreduce.job.reduces"},
		{[]string{`type = "SPARK"`, remoteSpark()}, `type = "SPARK"`, "spark.yarn.applicationType"},
		{[]string{`files = { a = "b" }`, flink}, "files =", "yarn.ship-files"},
		{[]string{"master {}", flink}, "", "its own ApplicationMaster"},
		{[]string{`locality = { racks = ["/a"] }`, flink}, "locality =", "node_label"},
		{[]string{"secret_environment_wo_version = 2", flink}, "_version = 2", "fetch its secrets"},
		{[]string{"file_digests = {}", flink}, "file_digests =", "ignore_changes"},
		{[]string{`tags = ["Terraform-Launch:x"]`, flink}, "tags =", "choose another tag"},
		{[]string{remoteSpark(`conf = { "spark.yarn.queue" = "a" }`)}, "conf =", "set by the attribute queue"},
		{[]string{remoteSpark(`conf = { "spark.submit.deployMode" = "client" }`)}, "conf =", "cluster"},
		{[]string{`environment = { "A-B" = 1 }`, flink}, "environment =", "cannot name a variable"},
	}
	var config string
	for i, c := range cases {
		config += applicationWith(fmt.Sprint("bad", i), c.lines...)
	}
	t.Parallel()
	errors := strings.Split(acctest.OfflineWorkspace(t, config).Fail("validate"), "Error:")
	for i, c := range cases {
		// The summary comes before the quoted line, and the detail after it.
		quotes, says := acctest.Phrases(fmt.Sprintf("yarn_application.bad%d,", i), c.at), acctest.Phrases(c.says)
		if !slices.ContainsFunc(errors, func(e string) bool { return quotes.MatchString(e) && says.MatchString(e) }) {
			t.Errorf("no error for bad%d quotes %q and says %q:\n%s", i, c.at, c.says, errors)
		}
	}
}

func TestBlockIsRefusedAtPlanWhileRPCIsOff(t *testing.T) {
	acctest.New(t, rmtest.Options{NoNode: true, Flags: []string{"--hadoop-rpc=false"}}).ExpectRefusals("plan",
		acctest.Refused("resource yarn_application", "name = \"a\"\n"+remoteSpark(), "Spark job", "Hadoop's RPC", "start it with --hadoop-rpc"))
}

func TestBlockMayBeUnknownUntilTheApply(t *testing.T) {
	s := acctest.NewStandIn(t, rmtest.Options{NoNode: true})
	const dynamic = `dynamic "spark" {
  for_each = terraform_data.later.output
  content {
    application = spark.value
    conf        = { "spark.number" = 4, "spark.bool" = true, "spark.null" = null }
    jars        = [null, "hdfs:///lib.jar"]
  }
}`
	s.Run(resource.TestStep{
		Config: `resource "terraform_data" "later" { input = ["hdfs:///etl.py"] }` + "\n" +
			applicationWith("dynamic", dynamic) +
			applicationWith("undecided", `command = length(terraform_data.later.output) > 0 ? null : "true"`, dynamic) +
			applicationWith("value", remoteSpark("py_files = terraform_data.later.output", "args = terraform_data.later.output",
				`conf = { "spark.submit.deployMode" = terraform_data.later.id == "" ? "client" : "cluster" }`)) +
			`data "yarn_application" "value" { application_id = yarn_application.value.id }`,
		Check: resource.ComposeTestCheckFunc(
			acctest.HasAttributes("yarn_application.dynamic", "type", "", "instances", "", "memory_mb", "", "vcores", "", "max_attempts", "1"),
			acctest.HasAttributes("yarn_application.undecided", "command", "", "type", "", "memory_mb", ""),
			resource.TestMatchResourceAttr("yarn_application.value", "tracking_url", acctest.Phrases("http://", "application_")),
			resource.TestCheckResourceAttrPair("yarn_application.value", "tracking_url", "data.yarn_application.value", "tracking_url")),
	})
	launches := s.Launches()
	l := launches[slices.IndexFunc(launches, func(l *acctest.Launch) bool { return l.Setting("spark.number") != "" })]
	if args := strings.Join(l.Args, " "); l.Setting("spark.number") != "4" || l.Setting("spark.bool") != "true" || strings.Contains(args, "spark.null") {
		t.Errorf("the launcher got %s", args)
	}
}

func TestImportedJobIsOnlyRecordedWithItsBlock(t *testing.T) {
	s := acctest.NewStandIn(t, rmtest.Options{NoNode: true})
	id := s.SubmitOutside("the program's own name", acctest.LongSleep, func(sub *api.Submission) {
		sub.Type, sub.Tags.Tag = "SPARK", []string{"from-conf", "terraform-launch:abc"}
	})
	w := s.NewWorkspace("")
	w.Write("etl.py", "print(1)\n")
	w.Configure(applicationWith("etl", `tags = ["nightly"]`, blockFor("spark", w.Dir+"/etl.py", fmt.Sprintf("py_files = [%q]", w.Dir+"/absent.py"))) +
		acctest.ImportBlock("yarn_application.etl", id))
	out := w.Apply()
	s.ExpectText(out, "only recorded", "1 imported, 0 added, 1 changed, 0 destroyed")
	s.ExpectNoText("the plan", out, "terraform-launch:")

	w.Write("absent.py", "x = 1\n")
	s.ExpectText(w.Apply(), "0 added, 1 changed, 0 destroyed")
	w.Write("absent.py", "x = 2\n")
	w.Run("plan", "must be replaced")
	if n := len(s.Launches()); n > 0 {
		t.Errorf("%d launchers ran, want none", n)
	}
}

func TestForgottenInputOfABlockRunsNothingAgain(t *testing.T) {
	s := acctest.NewStandIn(t, rmtest.Options{KeepFinished: 1})
	source := s.SubmitOutside("source", "true")
	s.AwaitAppState("source", api.AppFinished)
	w := s.NewWorkspace(fmt.Sprintf("data \"yarn_application\" \"source\" { application_id = %q }\n", source) +
		applicationWith("etl", remoteSpark(`args = ["--after", data.yarn_application.source.name]`, `conf = { "spark.a" = data.yarn_application.source.user }`)))
	w.Apply()
	forgetEnded(s.Harness, "source")
	w.Run("plan -detailed-exitcode", "is no reason to run")
	w.Write("main.tf", strings.Replace(w.Read("main.tf"), "--after", "--before", 1))
	w.Fail("apply -auto-approve", "Warning: An argument is null", "Error: The new job cannot be submitted", "is left as it is")
}
