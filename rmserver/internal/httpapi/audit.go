package httpapi

import (
	"log/slog"
	"maps"
	"net/http"
	"reflect"
	"slices"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/manager"
)

// facts is what an audit line may say of something, and nil if that does not exist.
// It holds no secret.
type facts map[string]any

// subject is something that a request changes. look runs in the loop, so it only
// copies, and describe does the rest.
type subject[Seen any] struct {
	name     string
	look     func(*cluster.Cluster) Seen
	describe func(Seen) facts
}

// audited runs a command, and writes the line for what it did to its subject.
func audited[Reply, Seen any](s *server, r *http.Request, action string, of subject[Seen], command cluster.Command[Reply]) (Reply, error) {
	o, err := manager.Do(s.Manager, cluster.Observe(of.look, command))
	if err == nil {
		s.audit(r, action, of.name, of.describe(o.Before), of.describe(o.After))
	}
	return o.Reply, err
}

// audit writes one line with the facts that differ, and none if none do. Call it
// when the change is durable, and before the reply.
func (s *server) audit(r *http.Request, action, target string, before, after facts) {
	was, is := before.unlike(after), after.unlike(before)
	if len(was)+len(is) == 0 {
		return
	}
	line := slog.NewRecord(time.Now(), slog.LevelInfo, "audit", 0)
	line.AddAttrs(who(r), slog.String("action", action), slog.String("target", target), slog.GroupAttrs("before", was...), slog.GroupAttrs("after", is...))
	// The handler is called directly, so that no level can silence the line.
	if err := s.Audit.Handle(r.Context(), line); err != nil {
		s.Log.Error("cannot write to the audit log, so the line follows here", "error", err)
		_ = s.Log.Handler().Handle(r.Context(), line)
	}
}

// unlike returns the facts that other does not share. Beside something that does
// not exist, an empty fact is no news.
func (f facts) unlike(other facts) (attrs []slog.Attr) {
	for _, name := range slices.Sorted(maps.Keys(f)) {
		if value := f[name]; !reflect.DeepEqual(value, other[name]) && (other != nil || !reflect.ValueOf(value).IsZero()) {
			attrs = append(attrs, slog.Any(name, value))
		}
	}
	return attrs
}

func who(r *http.Request) slog.Attr {
	c := callerOf(r)
	name, token := slog.String("user", c.User), c.TokenID
	if c.Node != "" {
		name = slog.String("node", c.Node)
	}
	if c.Auth == api.AuthSimple {
		token = "none"
	} else if c.believed() {
		token = "server"
	}
	return slog.GroupAttrs("who", name, slog.String("token", token), slog.String("address", r.RemoteAddr))
}

// logDenial notes that a known caller was turned away. Strangers are not noted,
// so they cannot fill the log.
func (s *server) logDenial(r *http.Request, err error) {
	if err != nil && api.CodeOf(err) == api.CodeForbidden && callerOf(r) != nil {
		s.Log.LogAttrs(r.Context(), slog.LevelWarn, "request denied", who(r), slog.String("method", r.Method), slog.String("path", abridge(r.URL.Path)))
	}
}
