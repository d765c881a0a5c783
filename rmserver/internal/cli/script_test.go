package cli_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/rig"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

// Each script has the built rmserver on its PATH, and a server of its own with one node
// of 1024 MB that is named local.
func TestScripts(t *testing.T) {
	scripts, err := os.ReadDir("testdata")
	if err != nil {
		t.Fatal(err)
	}
	binDir := filepath.Dir(rmtest.Build(t))
	for _, script := range scripts {
		t.Run(strings.TrimSuffix(script.Name(), ".txtar"), func(t *testing.T) {
			t.Parallel()
			s := rmtest.Start(t, rmtest.Options{NodeSize: api.Size{MemoryMB: 1024, VCores: 8}})
			testscript.Run(t, testscript.Params{
				Files: []string{"testdata/" + script.Name()},
				Setup: func(env *testscript.Env) error {
					env.Setenv("YARN_ENDPOINTS", s.URL)
					env.Setenv("YARN_TOKEN_FILE", s.TokenFile)
					env.Setenv("PATH", binDir+":"+env.Getenv("PATH"))
					env.Values[testKey{}] = env.T()
					return nil
				},
				Cmds: map[string]func(*testscript.TestScript, bool, []string){
					"exits": exits, "save-id": saveID, "until": until,
					"stop-server": func(*testscript.TestScript, bool, []string) { s.Stop() },
					"add-queue": func(ts *testscript.TestScript, _ bool, args []string) {
						add := api.QueueUpdate{Path: args[0], Params: api.Entries{"capacity": args[1]}}
						ts.Check(s.Client.UpdateConf(t.Context(), api.ConfUpdate{Add: []api.QueueUpdate{add}}, 0))
					},
					"manage": func(ts *testscript.TestScript, _ bool, args []string) {
						ts.Check(s.Client.SetManaged(t.Context(), args[0], api.Managed{By: "yarn_application", Settings: args[1:]}))
					},
				},
			})
		})
	}
}

// exits CODE PROGRAM ARGUMENT... is exec with an exit code.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	code, err := 0, ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code, err = exit.ExitCode(), nil
	}
	ts.Check(err)
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("the exit code is %d", code)
	}
}

// save-id NAME sets a variable to the first application id on stdout.
func saveID(ts *testscript.TestScript, _ bool, args []string) {
	id := regexp.MustCompile(`application_\d+_\d+`).FindString(ts.ReadFile("stdout"))
	if id == "" {
		ts.Fatalf("stdout has no id")
	}
	ts.Setenv(args[0], id)
}

// testKey finds the subtest that runs a script.
type testKey struct{}

// until PATTERN PROGRAM ARGUMENT... runs the program until its stdout matches.
func until(ts *testscript.TestScript, _ bool, args []string) {
	pattern := regexp.MustCompile("(?m)" + args[0])
	rig.Eventually(ts.Value(testKey{}).(testing.TB), "stdout matches "+args[0], func() bool {
		return ts.Exec(args[1], args[2:]...) == nil && pattern.MatchString(ts.ReadFile("stdout"))
	})
}
