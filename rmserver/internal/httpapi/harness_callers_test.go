package httpapi_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client"
	"github.com/yarnform/terraform-provider-yarn/rmserver/rmtest"
)

// as returns the server as the holder of a new token sees it.
func (s *testServer) as(t api.Token) *testServer {
	s.t.Helper()
	secret, _, err := s.Client.CreateToken(s.t.Context(), t)
	if err != nil {
		s.t.Fatal(err)
	}
	return s.withToken(secret)
}

func (s *testServer) asUser(name string, groups ...string) *testServer {
	s.t.Helper()
	return s.as(api.Token{User: name, Groups: groups})
}

func (s *testServer) withToken(secret string) *testServer {
	s.t.Helper()
	view, server := *s, *s.Server
	view.Server = &server
	server.Token = secret
	server.Client = must(client.New(client.Config{Endpoints: []string{s.URL}, Token: secret}))(s.t)
	return &view
}

// tokenID is that of the token that s sends.
func (s *testServer) tokenID() string {
	s.t.Helper()
	return decode[api.Caller](s.get("/whoami"), "caller").TokenID
}

// withExpiredToken returns the server as the holder of a token sees it once that has expired.
func (s *testServer) withExpiredToken(t api.Token) *testServer {
	s.t.Helper()
	for life := 20 * time.Millisecond; ; life *= 2 {
		t.ExpiryTime = time.Now().Add(life).UnixMilli()
		secret, _, err := s.Client.CreateToken(s.t.Context(), t)
		if err == nil {
			time.Sleep(time.Until(time.UnixMilli(t.ExpiryTime + 1)))
			return s.withToken(secret)
		} else if life > time.Minute {
			s.t.Fatal(err)
		}
	}
}

type auditLine struct {
	Time, Action, Target string
	Who                  struct{ User, Node, Token, Address string }
	Before, After        map[string]any
}

// auditLog is the file of --audit-log.
type auditLog struct {
	t    *testing.T
	path string
	seen int
}

func startAudited(t *testing.T, o rmtest.Options) (*testServer, *auditLog) {
	t.Helper()
	log := &auditLog{t: t, path: filepath.Join(t.TempDir(), "audit.log")}
	o.Flags = append(o.Flags, "--audit-log", log.path)
	return start(t, o), log
}

// newLines returns the lines since it was last called.
func (l *auditLog) newLines() (lines []auditLine) {
	l.t.Helper()
	text := string(must(os.ReadFile(l.path))(l.t))
	for line := range strings.Lines(text[l.seen:]) {
		lines = append(lines, auditLine{})
		if err := json.Unmarshal([]byte(line), &lines[len(lines)-1]); err != nil {
			l.t.Fatalf("%v in the audit line %q", err, line)
		}
	}
	l.seen = len(text)
	return lines
}
