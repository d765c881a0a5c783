package httpapi_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/rig"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

// alive counts a zombie as gone.
func alive(t *testing.T, pid string) bool {
	t.Helper()
	state, err := exec.CommandContext(t.Context(), "ps", "-o", "stat=", "-p", pid).Output()
	if err != nil && !errors.As(err, new(*exec.ExitError)) {
		t.Fatal(err)
	}
	return len(state) > 0 && !strings.Contains(string(state), "Z")
}

func TestEnvironmentAndFilesArriveAsTheyWereWritten(t *testing.T) {
	s := start(t, rmtest.Options{})
	const odd = "a 'b' \"c\" $HOME `d` \\ ü\n<&>"
	id := s.submit("sh bin/run.sh", func(sub *api.Submission) {
		sub.Launch.Environment["ODD"] = odd
		sub.Launch.Files = api.Entries{
			"bin/run.sh": `printf %s "$ODD"; cat 'my data' >&2; echo $YARN_APPLICATION_ID $CONTAINER_ID >"$DIR/ids"`,
			"my data":    odd,
		}
	})
	s.awaitEnd(id, api.EndSucceeded)
	equal(t, "stdout", s.get(logPath(id, 1, "stdout")).body, odd)
	equal(t, "stderr", s.get(logPath(id, 1, "stderr")).body, odd)
	equal(t, "ids", s.awaitFile("ids"), id+" "+containerOf(id, 1))
}

func TestLogIsReadInPartsWhileTheProcessRuns(t *testing.T) {
	s := start(t, rmtest.Options{})
	id := s.submit("printf 0123456789; " + forever)
	rig.Eventually(t, "the log is there", func() bool { return s.get(logPath(id, 1, "stdout")).body == "0123456789" })
	for query, want := range map[string][]string{
		"offset=3":         {"3456789", "3"},
		"offset=3&limit=2": {"34", "3"},
		"offset=-4":        {"6789", "6"},
		"offset=-99":       {"0123456789", "0"},
		"offset=10":        {"", "10"},
	} {
		r := s.get(logPath(id, 1, "stdout?"+query))
		equal(t, query, []string{r.body, r.header.Get(api.LogOffsetHeader), r.header.Get(api.LogSizeHeader)}, append(want, "10"))
	}
	equal(t, "the client's chunk", must(s.Client.Log(t.Context(), containerOf(id, 1), api.Stdout, -4, 2))(t),
		api.LogChunk{Data: []byte("67"), Offset: 6, Size: 10})
}

func TestEachInstanceHasItsOwnDirectoryAndGroupAndTheLowestFailureCounts(t *testing.T) {
	s := start(t, rmtest.Options{})
	id := s.submit(`echo $YARN_SHELL_ID $PWD $(ps -o pgid= -p $$); exit $((YARN_SHELL_ID == 1 ? 0 : YARN_SHELL_ID + 10))`,
		instances(3))
	s.awaitEnd(id, api.EndFailed)
	s.get("/apps/"+id).has("app.state", "FINISHED", "app.finalStatus", "FAILED", "app.exitCode", 12)
	distinct := map[string]bool{}
	for n := 1; n <= 3; n++ {
		for word := range strings.FieldsSeq(s.get(logPath(id, n, "stdout")).body) {
			distinct[word] = true
		}
	}
	if len(distinct) != 9 {
		t.Errorf("three instances have the numbers, directories and groups %v", distinct)
	}
}

func TestKillSendsSIGTERMToTheWholeGroup(t *testing.T) {
	s := start(t, rmtest.Options{Grace: time.Hour})
	id := s.submit(`
		(trap 'echo child >"$DIR/child"; exit' TERM; echo >"$DIR/ready"; while :; do sleep 0.05; done) &
		trap 'wait; exit 0' TERM; echo >"$DIR/parent"; wait`)
	s.awaitFile("ready")
	s.awaitFile("parent")
	equal(t, "exit code", s.kill(id).ExitCode, new(0))
	equal(t, "what the child wrote on SIGTERM", s.awaitFile("child"), "child")
}

func TestProcessThatIgnoresSIGTERMGetsSIGKILLAfterTheGrace(t *testing.T) {
	const grace = 300 * time.Millisecond
	s := start(t, rmtest.Options{Grace: grace})
	id := s.submit(`trap '' TERM; sleep 600 & echo $! >"$DIR/pid"; wait`)
	child := s.awaitFile("pid")
	if !alive(t, child) {
		t.Fatal("the child does not run")
	}
	asked := time.Now()
	equal(t, "exit code", s.kill(id).ExitCode, new(137))
	if took := time.Since(asked); took < grace {
		t.Errorf("it was killed after %v of its %v", took, grace)
	}
	rig.Eventually(t, "the child is gone", func() bool { return !alive(t, child) })
}

func TestALongerGraceLetsAJobSaveItsWork(t *testing.T) {
	s := start(t, rmtest.Options{Grace: time.Millisecond})
	id := s.awaitRunning(s.submit(`trap 'sleep 0.3; touch "$DIR/saved"; exit 0' TERM
		touch "$DIR/ready"; while :; do sleep 0.05; done`))
	exists := func(name string) bool {
		_, err := os.Stat(filepath.Join(s.dir, name))
		return err == nil
	}
	rig.Eventually(t, "the trap is set", func() bool { return exists("ready") })

	s.put("/apps/"+id+"/grace", `{"graceSeconds":3601}`).refused(400, api.CodeInvalid, "graceSeconds")
	s.put("/apps/"+id+"/grace", `{"graceSeconds":60}`).is(200).has("graceSeconds", 60)
	s.put("/apps/"+id+"/timeout", `{"timeout":{"type":"LIFETIME","totalSeconds":0.001}}`).is(200)
	if app := s.awaitEnd(id, api.EndLifetime); !exists("saved") || *app.ExitCode != 0 {
		t.Errorf("saved: %v, exit code %d", exists("saved"), *app.ExitCode)
	}
}
