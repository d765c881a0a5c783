package application_test

import (
	"archive/zip"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/acctest"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

func TestWriteOnlySecretsReachTheJobAndNothingElse(t *testing.T) {
	h := acctest.New(t, rmtest.Options{})
	const secret = "correct-horse-battery"
	var mu sync.Mutex
	var replies strings.Builder
	h.Intercept(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		reply := httptest.NewRecorder()
		server.ServeHTTP(reply, r)
		if !strings.Contains(r.URL.Path, "/logs/") { // a log holds whatever the job prints
			mu.Lock()
			replies.Write(reply.Body.Bytes())
			mu.Unlock()
		}
		maps.Copy(w.Header(), reply.Header())
		w.WriteHeader(reply.Code)
		_, _ = reply.Body.WriteTo(w)
	})
	w, release := h.NewWorkspace(""), h.NewMarker()
	w.Env = append(w.Env, "TF_VAR_password="+secret, "TF_LOG=trace", "TF_LOG_PATH=terraform.log")
	config := func(version int, extra ...string) string {
		const secrets = "secret_environment_wo = { PASSWORD = var.password }"
		return "variable \"password\" { ephemeral = true }\n" +
			acctest.Job("login", `printenv PASSWORD > "$SEEN"`, secrets, fmt.Sprintf("environment = { SEEN = %q }",
				filepath.Join(w.Dir, "seen")),
				fmt.Sprint("secret_environment_wo_version = ", version), `wait_for = "finished"`, `adoption_key = "login"`) +
			acctest.Job("late", release.Await()+`; echo "$PASSWORD" >&2; exit 1`, append(extra, secrets)...)
	}
	w.Configure(config(1))
	output := w.Run("plan -out=plan.zip") + w.Run("apply plan.zip")
	if got := w.Read("seen"); got != secret+"\n" {
		t.Errorf("the job saw %q", got)
	}

	release.Set()
	w.Configure(config(2, `wait_for = "finished"`) +
		acctest.Job("chatty", `echo "cannot log in with $PASSWORD." >&2; exit 1`,
			"secret_environment_wo = { PASSWORD = var.password }", `wait_for = "finished"`))
	output += w.Fail("apply -auto-approve")
	h.ExpectText(output, "cannot log in with (secret).")
	h.ExpectRuns("login", 2)
	h.ExpectRuns("late", 1)

	submission, err := h.Client.Submission(t.Context(), h.OnlyApp("late").ID)
	h.Must(err)
	mu.Lock()
	defer mu.Unlock()
	places := map[string]string{
		"the output": output, "the replies": replies.String(), "the submission": fmt.Sprint(submission),
		"the state": w.Read("terraform.tfstate"), "the log": w.Read("terraform.log"),
	}
	plan, err := zip.OpenReader(filepath.Join(w.Dir, "plan.zip"))
	h.Must(err)
	defer plan.Close()
	for _, entry := range plan.File {
		file, err := entry.Open()
		h.Must(err)
		data, err := io.ReadAll(file)
		h.Must(err)
		places["the plan"] += string(data)
	}
	for where, text := range places {
		if text == "" {
			t.Errorf("%s is empty", where)
		}
		h.ExpectNoText(where, text, secret)
	}
}

func TestWriteOnlySecretsAreRefusedWithoutTheirFeatureEvenIfUnknownAtFirst(t *testing.T) {
	h := acctest.New(t, rmtest.Options{})
	editReplies(h, map[string]func(map[string]any){"clusterInfo": func(info map[string]any) {
		info["features"] = []api.Feature{api.FeaturePlainCommands}
	}})
	w := h.NewWorkspace("")
	w.Configure(`resource "terraform_data" "vault" { input = { A = "b" } }` + "\n" +
		acctest.Job("login", "true", "secret_environment_wo = terraform_data.vault.output"))
	h.ExpectText(w.Fail("apply -auto-approve"), "terraform_data.vault: Creation complete", `needs the server feature "secrets"`)
	h.ExpectRuns("login", 0)
}
