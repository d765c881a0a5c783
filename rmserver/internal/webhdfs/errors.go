package webhdfs

import (
	"errors"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/retry"
)

// exception is how a refusal reaches a Java client, which acts on the class.
type exception struct {
	status int
	class  string
}

var (
	// Of a reply with the status 401, the client would not read the message.
	accessDenied = exception{http.StatusForbidden, "org.apache.hadoop.security.AccessControlException"}
	// notActive makes the client try the next server.
	notActive = exception{http.StatusForbidden, "org.apache.hadoop.ipc.StandbyException"}
	refused   = exception{http.StatusForbidden, "java.io.IOException"}
	failed    = exception{http.StatusInternalServerError, "java.io.IOException"}
)

// exceptions has the codes that are not simply refused.
var exceptions = map[api.Code]exception{
	api.CodeUnauthenticated: accessDenied,
	api.CodeForbidden:       accessDenied,
	api.CodeNotFound:        {http.StatusNotFound, "java.io.FileNotFoundException"},
	api.CodeConflict:        {http.StatusForbidden, "org.apache.hadoop.fs.FileAlreadyExistsException"},
	api.CodeUnavailable:     notActive,
}

func (e exception) write(w http.ResponseWriter, message string) {
	name := e.class[strings.LastIndexByte(e.class, '.')+1:]
	writeJSON(w, e.status, object{"RemoteException": api.Error{Exception: name, JavaClassName: e.class, Message: message}})
}

func (s *server) refuse(r *request, err error) {
	logged := []slog.Attr{slog.String("method", r.Method), slog.String("path", prefix+r.path[:min(len(r.path), 256)])}
	refusal, ok := errors.AsType[*api.Error](err)
	if !ok {
		if omitted, ok := s.failureLimit.Allow(struct{}{}, time.Now()); ok {
			s.log.LogAttrs(r.Context(), slog.LevelError, "request failed", append(logged, slog.Any("error", err), omitted)...)
		}
		failed.write(r.w, "the server failed; its log has the cause")
		return
	}
	s.service.LogDenial(r.Context(), r.caller, err, logged...)
	e, special := exceptions[refusal.Code]
	if !special {
		e = refused
	}
	e.write(r.w, refusal.Message)
}

// Standby answers for a server that is not active. The client tries the next server
// without a pause, so the reply takes a moment, lest it spin while none is active.
func Standby(w http.ResponseWriter, r *http.Request) {
	const pause = 50 * time.Millisecond
	_ = retry.Sleep(r.Context(), pause)
	notActive.write(w, "this server is a standby; call the active one")
}
