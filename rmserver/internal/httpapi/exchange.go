package httpapi

import (
	"log/slog"
	"net/http"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/auth"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/flowcontrol"
)

// serve takes a route's requests through the steps that package flowcontrol lists.
func (s *server) serve(rt route) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X-Content-Type-Options", "nosniff")
		caller, principal, err := s.admit(w, r, rt.access)
		if err != nil {
			s.refuse(w, r, caller, err)
			return
		}
		out := newReplyWriter(w, s.flow, principal.Account, rt.cost)
		defer out.close()
		stream, err := s.buildReply(out, r, rt, caller, principal)
		switch {
		case err != nil:
			s.refuse(w, r, caller, err)
		case stream != nil:
			stream(w)
		default:
			out.send()
		}
	})
}

// buildReply runs the route's handler, and writes its reply to out unless that is a [streamReply].
// Once it has returned, neither the request's body nor the reply is in memory.
func (s *server) buildReply(
	out *replyWriter, r *http.Request, rt route, caller *auth.Caller, principal flowcontrol.Principal,
) (streamReply, error) {
	var body *requestBody
	if caller != nil && r.ContentLength != 0 && (r.Method == http.MethodPost || r.Method == http.MethodPut) {
		body = receiveBody(r, s.flow.NewRequestBuffer(principal.Account))
		defer body.Close()
	}
	if caller != nil {
		endTurn, err := s.flow.AwaitTurn(r.Context(), principal, rt.cost)
		if err != nil {
			return nil, err
		}
		defer endTurn()
	}
	if body != nil {
		if need := body.memoryNeeded(); need > 0 {
			release, err := s.flow.AwaitMemory(r.Context(), principal.Account, need)
			if err != nil {
				return nil, err
			}
			defer release()
		}
		body.receiveRest(out.client)
		r = r.WithContext(r.Context()) // a copy, since net/http still needs the original body
		r.Body = body
	}

	reply, err := rt.handle(r, caller)
	if err != nil {
		return nil, err
	}
	switch reply := reply.(type) {
	case streamReply:
		return reply, nil
	case rawReply:
		reply(out)
	case partsReply:
		err = reply(out)
	default:
		writeJSON(out, http.StatusOK, reply)
	}
	if err != nil && out.err == nil && out.isUnspooled() {
		s.logFailure(r, err) // it is too late to tell the caller
	}
	return nil, out.finish(err)
}

// logFailure logs the server's own fault, which a caller may be able to cause at will.
func (s *server) logFailure(r *http.Request, err error) {
	if omitted, ok := s.failureLimit.Allow(struct{}{}, time.Now()); ok {
		s.log.Error("request failed",
			slog.String("method", r.Method), slog.String("path", abridge(r.URL.Path)), slog.Any("error", err), omitted)
	}
}

func (s *server) refuse(w http.ResponseWriter, r *http.Request, caller *auth.Caller, err error) {
	s.service.LogDenial(r.Context(), caller, err, slog.String("method", abridge(r.Method)), slog.String("path", abridge(r.URL.Path)))
	s.writeError(w, r, err)
}
