package provider_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/acctest"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

// The log's level and path belong to the whole process, so this test is not parallel.
func TestWriteOnlySecretsReachTheJobsAndNotTheTraceLog(t *testing.T) {
	h := acctest.NewSerial(t, rmtest.Options{})
	var tries atomic.Int32
	h.Intercept(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if r.Method != http.MethodPut {
			server.ServeHTTP(w, r)
			return
		}
		switch tries.Add(1) {
		case 1:
			panic(http.ErrAbortHandler)
		case 2: // a gateway that quotes the request
			w.Header().Set("Content-Type", "application/json")
			w.WriteHeader(http.StatusBadGateway)
			_, _ = fmt.Fprintf(w, `{"failed":%q}`, r.Header.Get("Authorization"))
		default:
			server.ServeHTTP(w, r)
		}
	})
	logFile := filepath.Join(t.TempDir(), "terraform.log")
	t.Setenv("TF_LOG", "TRACE")
	t.Setenv("TF_LOG_PATH", logFile)
	w := acctest.EmptyWorkspace(t)

	const common = "hunter2-" // starts every secret
	seen := filepath.Join(t.TempDir(), "seen")
	apply := func(secret string, version int, more ...string) {
		secrets := fmt.Sprintf("secret_environment_wo = { PASSWORD = var.secret }\nsecret_environment_wo_version = %d", version)
		command := fmt.Sprintf(`command = "echo $PASSWORD $MARK >>'%s'"`, seen)
		w.Configure(acctest.RequiredProviders + h.ProviderBlock() + "variable \"secret\" {\nephemeral = true\n}\n" +
			acctest.ScheduleBlock("job", `interval = "1s"`, append(more, command, secrets)...) +
			acctest.Job("once", "echo $PASSWORD; echo $PASSWORD >&2", `wait_for = "finished"`, secrets))
		w.Env = append(w.Env, "TF_VAR_secret="+common+secret)
		w.Run("apply -auto-approve")
	}
	runSees := func(line string) {
		rmtest.Eventually(t, "a run sees "+line, func() bool {
			text, _ := os.ReadFile(seen)
			return strings.Contains(string(text), common+line+"\n")
		})
	}
	apply("first", 1)
	runSees("first")
	apply("second", 2)
	runSees("second")
	apply("second", 2, `environment = { MARK = "edited" }`)
	runSees("second edited")
	w.ExpectEmptyPlan()

	read := func(name string) string {
		text, err := os.ReadFile(name)
		h.Must(err)
		for _, secret := range []string{common, h.Token} {
			if line := regexp.MustCompile(".{0,300}" + regexp.QuoteMeta(secret)); strings.Contains(string(text), secret) {
				t.Errorf("%s holds a secret: %s", name, line.Find(text))
			}
		}
		return string(text)
	}
	read(filepath.Join(w.Dir, "terraform.tfstate"))
	lines := strings.Split(read(logFile), "\n")
	put := []string{"method=PUT", "path=" + api.BasePath + "/schedules/job"}
	for _, want := range [][]string{
		append([]string{"[DEBUG]", "Request got no answer", "duration_ms=", "error="}, put...),
		append([]string{"[DEBUG]", "Request answered", "duration_ms=", "status=502"}, put...),
		append([]string{"[DEBUG]", "Request answered", "duration_ms=", "status=200"}, put...),
		append([]string{"[TRACE]", "Bearer ***"}, put...),
		append([]string{"[TRACE]", "intervalMs", `secret-environment\":\"***`, "nextTime"}, put...),
		{"[TRACE]", "method=POST", "application-name", `secret-environment\":\"***`},
	} {
		if !slices.ContainsFunc(lines, func(line string) bool {
			return !slices.ContainsFunc(want, func(part string) bool { return !strings.Contains(line, part) })
		}) {
			t.Errorf("no line of the log has %q", want)
		}
	}
	for _, line := range lines {
		if strings.Contains(line, "_body=") && !strings.Contains(line, "[TRACE]") {
			t.Errorf("a body is logged above trace level: %s", line)
		}
	}
}
