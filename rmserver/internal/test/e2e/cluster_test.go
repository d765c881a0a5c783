package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

// served is rmserver serve as a process of its own, so stopping it is SIGKILL.
type served struct {
	*rmtest.Server
	t   *testing.T
	dir string // where commands leave their traces; $DIR to them
}

func startServed(t *testing.T, o rmtest.Options) *served {
	t.Helper()
	t.Parallel()
	dir := t.TempDir()
	o.Binary = rmtest.Build(t)
	return &served{rmtest.Start(t, o), t, dir}
}

func (s *served) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *served) submission(id, command string) api.Submission {
	return api.Submission{
		ID: id, Size: api.Size{MemoryMB: 64, VCores: 1},
		Launch: api.Launch{Commands: api.Commands{Command: command}, Environment: api.Entries{"DIR": s.dir}},
	}
}

func (s *served) submit(command string) string {
	s.t.Helper()
	fresh, err := s.Client.NewApplication(s.t.Context())
	s.must(err)
	s.must(s.Client.Submit(s.t.Context(), s.submission(fresh.ID, command)))
	return fresh.ID
}

func (s *served) app(id string) api.App {
	s.t.Helper()
	app, err := s.Client.App(s.t.Context(), id)
	s.must(err)
	return app
}

func (s *served) ended(id string) (app api.App) {
	s.t.Helper()
	s.eventually(id+" ends", func() bool { app = s.app(id); return app.State.Ended() })
	return app
}

func (s *served) eventually(what string, done func() bool) {
	s.t.Helper()
	for limit := time.Now().Add(time.Minute); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(limit) {
			s.t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// words returns what commands have written to $DIR/name.
func (s *served) words(name string) []string {
	text, _ := os.ReadFile(filepath.Join(s.dir, name))
	return strings.Fields(string(text))
}

// gated submits a command that runs until release is called, and then exits with code.
func (s *served) gated(code string) (id string, release func()) {
	s.t.Helper()
	id = s.submit(`me="$DIR/$YARN_APPLICATION_ID"; echo started >>"$me"
		until [ -e "$me.go" ]; do sleep 0.05; done; echo ended >>"$me"; exit ` + code)
	s.eventually(id+" runs", func() bool { return len(s.words(id)) > 0 && s.app(id).State == api.AppRunning })
	return id, func() {
		s.t.Helper()
		s.must(os.WriteFile(filepath.Join(s.dir, id+".go"), nil, 0o600))
		s.eventually(id+" comes to its end", func() bool { return len(s.words(id)) > 1 })
	}
}
