//go:build all

package application_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/terraform"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/acctest"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

func TestHadoopRunsAPlainCommandOnceWithItsTrueOutcome(t *testing.T) {
	t.Parallel()
	runPlainCommands(onJobsHadoop(t))
}

func runPlainCommands(h *acctest.Harness) {
	t := h.T
	// As behind a gateway, the cluster does not show its classpath.
	h.Intercept(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if r.URL.Path == "/conf" {
			http.NotFound(w, r)
			return
		}
		server.ServeHTTP(w, r)
	})
	good, bad, third := h.NewMarker(), h.NewMarker(), h.NewMarker()
	const text = `{{HOME}} <LOG_DIR> <CPS> 'a' "b" $c`
	script := fmt.Sprintf("cat # its input is empty\n%s\nprintf '%%s|%%s|%%s|%%s' $YARN_SHELL_ID $YARN_APPLICATION_ID "+
		"\"$(./-bin/say)\" \"$(wc -c <nul)\"\ncat >&2 <<'END'\n%s\nEND", good.Add(), text)
	// The third fails first, and the second dies by a signal.
	failing := fmt.Sprintf("%s; case $YARN_SHELL_ID in 2) %s; sleep 1; echo no such table >&2; kill -9 $$;; 3) %s; exit 3;; esac",
		bad.Add(), third.Await(), third.Add())
	config := acctest.Job("good", script, `instances = 2`, `wait_for = "finished"`, `tags = ["mine"]`,
		`files = { "-bin/say" = "echo 'hi'", nul = "a\u0000b" }`) +
		`data "yarn_application_logs" "good" { application_id = yarn_application.good.id }
		data "yarn_application" "good" { application_id = yarn_application.good.id }
		data "yarn_application_logs" "tail" {
			application_id = yarn_application.good.id
			tail_bytes     = 4
		}
		`
	h.Run(
		resource.TestStep{Config: config, Check: func(s *terraform.State) error {
			return resource.ComposeAggregateTestCheckFunc(
				acctest.HasAttributes("yarn_application.good", "state", "FINISHED", "end_reason", "SUCCEEDED", "exit_code", "0"),
				acctest.HasAttributes("data.yarn_application.good", "tags.#", "1", "tags.0", "mine", "priority", "0"),
				acctest.HasAttributes("data.yarn_application_logs.good", "containers.#", "2", "containers.1.instance", "2",
					"containers.1.exit_code", "0", "containers.1.stdout", "2|"+h.OnlyApp("good").ID+"|hi|3", "containers.0.stderr", text+
						"\n", "truncated", "false"),
				acctest.HasAttributes("data.yarn_application_logs.tail", "containers.0.stdout", "hi|3",
					"containers.0.stdout_truncated", "true"))(s)
		}},
		resource.TestStep{
			Config: config + acctest.Job("bad", failing, `instances = 3`, `wait_for = "finished"`),
			ExpectError: acctest.Phrases("ended as FAILED, with exit code 137", "Instance 2 exited with code 137",
				"The end of stderr", "no such table Terraform"),
		},
	)
	id := h.OnlyApp("good").ID
	instances, err := h.Client.Containers(t.Context(), id, "appattempt"+strings.TrimPrefix(id, "application")+"_000001")
	if err != nil || len(instances) != 2 {
		t.Fatalf("the good job has the containers %v: %v", instances, err)
	}
	if chunk, err := h.Client.Log(t.Context(), instances[0].ID, api.Stderr, 0, -1); err != nil || string(chunk.Data) != text+"\n" {
		t.Errorf("a negative limit gave %q, %v; want the whole log", chunk.Data, err)
	}
	good.Expect("the instances of the good job ran", 2)
	bad.Expect("the instances of the bad job ran", 3)
}

func TestHadoopShowsWhyTheMasterOfAPlainCommandDied(t *testing.T) {
	t.Parallel()
	h := onJobsHadoop(t)
	variables := map[string][2]string{
		"no_jar":  {"CLASSPATH", "nowhere"},
		"no_heap": {"_JAVA_OPTIONS", "-Xmx1k"},
		// The master logs this exception, and exits.
		"no_script": {"DISTRIBUTEDSHELLSCRIPTLOCATION", "nowhere"},
	}
	editSubmissions(h, func(name string, body map[string]any) {
		environment := body["am-container-spec"].(map[string]any)["environment"].(map[string]any)
		variable := variables[name]
		others := slices.DeleteFunc(environment["entry"].([]any), func(e any) bool { return e.(map[string]any)["key"] == variable[0] })
		environment["entry"] = append(others, map[string]string{"key": variable[0], "value": variable[1]})
	})
	var config string
	for name := range variables {
		config += acctest.Job(name, "true", `wait_for = "finished"`)
	}
	h.Run(resource.TestStep{Config: config, ExpectError: acctest.Phrases("ended as FAILED")})
	h.ExpectDiagnostic("apply error", "no_jar", "DistributedShell master, which the node did not find", "yarn.application.classpath")
	h.ExpectDiagnostic("apply error", "no_heap", "master, which runs a plain command, exited with code 1", "Too small maximum heap")
	h.ExpectDiagnostic("apply error", "no_script", "exited with code 1", "IllegalArgumentException: Illegal values in env")
}

func TestHadoopStartsADeclaredMasterWithItsResources(t *testing.T) {
	t.Parallel()
	h := onJobsHadoop(t)
	runs := h.NewMarker()
	master := zippedScript(h, `[ "$(cat conf/a)" = "it's \$HOME" ] && [ "$MODE" = fast ] && `+runs.Add())
	h.Run(resource.TestStep{
		Config: acctest.Job("own", "sh tools/run.sh 1><LOG_DIR>/stdout 2><LOG_DIR>/stderr", master, `wait_for = "finished"`,
			`files = { "conf/a" = "it's $HOME" }`, `environment = { MODE = "fast" }`),
		ExpectError: acctest.Phrases("ended as FAILED", "exited with code 0 but did not register", "plain command"),
	})
	runs.Expect("the master found all that it was given", 1)
	if app := h.OnlyApp("own"); app.EndReason != api.EndFailed || app.ExitCode != nil {
		t.Errorf("the master ended as %s with the exit code %v, want FAILED and none", app.EndReason, app.ExitCode)
	}
}
