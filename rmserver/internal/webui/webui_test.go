package webui_test

import (
	"io"
	"io/fs"
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

type reply struct {
	status int
	header http.Header
	body   string
}

// fetch sends no token and follows no redirect.
func fetch(t *testing.T, url, ifNoneMatch string) reply {
	t.Helper()
	req, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
	check(t, err)
	req.Header.Set("If-None-Match", ifNoneMatch)
	resp, err := http.DefaultTransport.RoundTrip(req)
	check(t, err)
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	check(t, err)
	return reply{resp.StatusCode, resp.Header, string(body)}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// submit runs a small command that does not end, unless the changes say otherwise.
func submit(t *testing.T, s *rmtest.Server, name string, changes ...func(*api.Submission)) string {
	t.Helper()
	issued, err := s.Client.NewApplication(t.Context())
	check(t, err)
	sub := api.Submission{ID: issued.ID, Name: name, Size: api.Size{MemoryMB: 64, VCores: 1}}
	sub.Launch.Commands.Command = "exec sleep 600"
	for _, change := range changes {
		change(&sub)
	}
	check(t, s.Client.Submit(t.Context(), sub))
	return sub.ID
}

func TestEveryFileIsServedUnderTheStrictPolicy(t *testing.T) {
	s := rmtest.Start(t, rmtest.Options{NoNode: true})
	externalURL := regexp.MustCompile(`https?://[^\s"]+`)
	check(t, fs.WalkDir(os.DirFS("static"), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		r := fetch(t, s.URL+"/ui/"+name, "")
		policy := r.header.Get("Content-Security-Policy")
		if r.status != http.StatusOK || r.header.Get("Content-Type") == "" || strings.Contains(policy, "unsafe") ||
			!strings.Contains(policy, "default-src 'none'") || !strings.Contains(policy, "require-trusted-types-for 'script'") {
			t.Errorf("%s: got %d with %v", name, r.status, r.header)
		}
		if again := fetch(t, s.URL+"/ui/"+name, r.header.Get("ETag")); again.status != http.StatusNotModified {
			t.Errorf("%s: got %d with its own ETag, want 304", name, again.status)
		}
		for _, url := range externalURL.FindAllString(r.body, -1) {
			if url != "http://www.w3.org/2000/svg" { // a namespace
				t.Errorf("%s names %s, but nothing may come from elsewhere", name, url)
			}
		}
		return nil
	}))
	for path, want := range map[string]int{
		"/ui/": 200, "/ui/lib": 404, "/ui/nothing.js": 404, api.BasePath + "/auth": 200, api.BasePath + "/apps": 401, "/metrics": 401,
	} {
		if got := fetch(t, s.URL+path, "").status; got != want {
			t.Errorf("%s without a token: got %d, want %d", path, got, want)
		}
	}
}

func TestHadoopURLsRedirectToTheUI(t *testing.T) {
	s := rmtest.Start(t, rmtest.Options{NoNode: true})
	app, err := s.Client.App(t.Context(), submit(t, s, "report"))
	check(t, err)
	for url, want := range map[string]string{
		app.TrackingURL:                  "/ui/#/apps/" + app.ID,
		s.URL + "/proxy/" + app.ID + "/": "/ui/#/apps/" + app.ID,
		s.URL + "/":                      "/ui/",
		s.URL + "/ui":                    "/ui/",
		s.URL + "/cluster/":              "/ui/#/apps",
		s.URL + "/cluster/apps/RUNNING":  "/ui/#/apps?state=RUNNING",
		s.URL + "/cluster/scheduler":     "/ui/",
		s.URL + "/cluster/app/a%3Fb%2Fc": "/ui/#/apps/a%3Fb%2Fc",
	} {
		if r := fetch(t, url, ""); r.status != http.StatusFound || r.header.Get("Location") != want {
			t.Errorf("%s: got %d to %q, want %s", url, r.status, r.header.Get("Location"), want)
		}
	}
}
