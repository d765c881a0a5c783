package provider_test

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/yarnform/terraform-provider-yarn/provider/internal/acctest"
	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

// Each directory in testdata/releases has a main.tf, and what a release stored on applying
// it: the data directory, the state, and the server's replies. None is ever changed.
const releases = "testdata/releases"

var newRelease = flag.String("record-release", "", "apply the main.tf in this directory of "+releases+", and save what is stored")

func TestWhatAReleaseStoredOpensWhole(t *testing.T) {
	if *newRelease != "" {
		recordRelease(t, filepath.Join(releases, *newRelease))
	}
	dirs, _ := filepath.Glob(filepath.Join(releases, "*"))
	if len(dirs) == 0 {
		t.Fatalf("%s is empty", releases)
	}
	for _, dir := range dirs {
		t.Run(filepath.Base(dir), func(t *testing.T) {
			h := acctest.New(t, rmtest.Options{DataDir: unpack(t, filepath.Join(dir, "data.zip"))})
			var saved map[string]any
			h.Must(json.Unmarshal(contents(h, filepath.Join(dir, "replies.json")), &saved))
			if diff := cmp.Diff(any(saved), commonFields(saved, replies(h))); diff != "" {
				t.Errorf("the server no longer says what it said (-then +now):\n%s", diff)
			}

			w := workspaceOf(h, dir)
			state := string(contents(h, filepath.Join(dir, "state.json")))
			state = strings.ReplaceAll(state, "registry.terraform.io", os.Getenv("TF_ACC_PROVIDER_HOST")) // as tofu init would
			h.Must(os.WriteFile(filepath.Join(w.Dir, "terraform.tfstate"), []byte(state), 0o600))
			w.ExpectEmptyPlan()
			w.Run("apply -auto-approve -var=priority=2")
			if app := h.OnlyApp("waiting"); app.Priority != 2 || app.State != api.AppAccepted {
				t.Errorf("after an edit the waiting application is %s with priority %d", app.State, app.Priority)
			}
			w.Run("destroy -auto-approve")
		})
	}
}

func recordRelease(t *testing.T, dir string) {
	t.Helper()
	h := acctest.NewSerial(t, rmtest.Options{})
	w := workspaceOf(h, dir)
	w.Run("apply -auto-approve")
	_, _, err := h.Client.CreateToken(t.Context(), api.Token{User: "ana", Groups: []string{"etl"}})
	h.Must(err)
	rmtest.Eventually(t, "the lifetime has passed", func() bool { return h.OnlyApp("timed-out").State.Ended() })
	w.Run("apply -auto-approve -refresh-only")
	before := replies(h)
	h.Stop()

	for _, own := range []string{"token", "audit.log"} {
		h.Must(os.RemoveAll(filepath.Join(h.DataDir, own)))
	}
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	h.Must(errors.Join(archive.AddFS(os.DirFS(h.DataDir)), archive.Close()))
	h.Must(os.WriteFile(filepath.Join(dir, "data.zip"), packed.Bytes(), 0o600))
	h.Must(os.WriteFile(filepath.Join(dir, "state.json"), contents(h, filepath.Join(w.Dir, "terraform.tfstate")), 0o600))

	// A value that differs a little later, at another address, was not stored, and is left out of the fixture.
	time.Sleep(2 * time.Second)
	h.Server = rmtest.Start(t, rmtest.Options{DataDir: h.DataDir})
	stable, err := json.MarshalIndent(unchanged(before, replies(h)), "", " ")
	h.Must(err)
	h.Must(os.WriteFile(filepath.Join(dir, "replies.json"), stable, 0o600))
}

func workspaceOf(h *acctest.Harness, dir string) *acctest.Workspace {
	w := acctest.EmptyWorkspace(h.T)
	connection := fmt.Sprintf("provider \"yarn\" {\nendpoints = [%q]\ntoken = %q\nuser = \"ana\"\n}\n", h.URL, h.Token)
	w.Configure(connection + string(contents(h, filepath.Join(dir, "main.tf"))))
	return w
}

func contents(h *acctest.Harness, file string) []byte {
	data, err := os.ReadFile(file)
	h.Must(err)
	return data
}

func unpack(t *testing.T, file string) (dir string) {
	t.Helper()
	archive, err := zip.OpenReader(file)
	dir = t.TempDir()
	if err == nil {
		err = errors.Join(os.CopyFS(dir, archive), archive.Close())
	}
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

// replies returns all that the server says of what it has stored, by route.
func replies(h *acctest.Harness) map[string]any {
	routes := []string{"/apps", "/scheduler-conf", "/schedules", "/tokens", "/heartbeat/policy", "/scheduler/wait-time"}
	apps, err := h.Client.Apps(h.T.Context(), api.AppFilter{})
	h.Must(err)
	for _, app := range apps {
		base := "/apps/" + app.ID
		id, err := api.ParseAppID(app.ID)
		h.Must(err)
		first := base + "/appattempts/" + api.AttemptID{App: id, Seq: 1}.String()
		routes = append(routes, base+"/submission", base+"/appattempts", base+"/wait-time", first+"/containers")
	}
	attempts, err := h.Client.Attempts(h.T.Context(), h.OnlyApp("succeeded").ID)
	h.Must(err)
	all := map[string]any{}
	for _, route := range append(routes, "/containers/"+attempts[0].ContainerID+"/logs/stdout") {
		req, err := http.NewRequestWithContext(h.T.Context(), http.MethodGet, h.URL+api.BasePath+route, nil)
		h.Must(err)
		req.Header.Set("Authorization", "Bearer "+h.Token)
		resp, err := http.DefaultClient.Do(req)
		h.Must(err)
		body, err := io.ReadAll(resp.Body)
		_ = resp.Body.Close()
		if err != nil || resp.StatusCode != http.StatusOK {
			h.T.Fatalf("GET %s: %s %s %v", route, resp.Status, body, err)
		}
		var reply any
		if json.Unmarshal(body, &reply) != nil {
			reply = string(body)
		}
		all[route] = reply
	}
	return all
}

// commonFields returns now without the fields that before lacks, since a later version may add some.
func commonFields(before, now any) any {
	return prune(before, now, func(_, _ any) bool { return true })
}

// unchanged returns now without the values that differ from before.
func unchanged(before, now any) any { return prune(before, now, func(a, b any) bool { return a == b }) }

func prune(before, now any, keep func(before, now any) bool) any {
	switch now := now.(type) {
	case map[string]any:
		old, _ := before.(map[string]any)
		kept := map[string]any{}
		for key, value := range now {
			_, isObject := value.(map[string]any)
			_, isList := value.([]any)
			if was, ok := old[key]; ok && (isObject || isList || keep(was, value)) {
				kept[key] = prune(was, value, keep)
			}
		}
		return kept
	case []any:
		old, _ := before.([]any)
		for i := range min(len(old), len(now)) {
			now[i] = prune(old[i], now[i], keep)
		}
	}
	return now
}
