package httpapi

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/auth"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/flowcontrol"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/service"
)

// admit authenticates a request, charges its connection to the caller, and asks the service
// whether the caller has the route's access. The operation checks that again. Asking first means
// that a caller without the right is refused as such, whatever the body holds, and before the body is read.
//
// If it knows the caller it returns it, even beside an error.
func (s *server) admit(w http.ResponseWriter, r *http.Request, access service.Access) (*auth.Caller, flowcontrol.Principal, error) {
	caller, err := s.authenticate(r, access)
	if err != nil || caller == nil {
		return caller, flowcontrol.Principal{}, err
	}
	target := service.Target{Node: r.PathValue("node")}
	principal := s.service.Principal(caller, access, target)
	if err := ConnOf(r).Claim(principal); err != nil {
		w.Header().Set("Connection", "close")
		return caller, principal, err
	}
	if access == service.Owners {
		target.App, err = appInPath(r)
		if err != nil {
			return caller, principal, cmp.Or(s.service.Authorize(caller, service.Users, target), err)
		}
		endTurn, err := s.flow.AwaitTurn(r.Context(), principal, flowcontrol.Quick) // finding the owner is a read
		if err != nil {
			return caller, principal, err
		}
		defer endTurn()
	}
	return caller, principal, s.service.Authorize(caller, access, target)
}

// authenticate returns no caller for a route that anyone may call.
func (s *server) authenticate(r *http.Request, access service.Access) (*auth.Caller, error) {
	switch access {
	case service.Anyone:
		return nil, nil
	case service.Masters:
		id, err := attemptID(r)
		if err != nil {
			return nil, err
		}
		return s.service.AuthenticateMaster(id, auth.Credentials{Token: bearerToken(r), Address: r.RemoteAddr})
	}
	user, queryErr := claimedUser(r)
	caller, err := s.service.Authenticate(auth.Credentials{Token: bearerToken(r), User: user, Address: r.RemoteAddr})
	return caller, cmp.Or(err, queryErr)
}

// appInPath returns the application of the container in the path, or else the one in the path.
func appInPath(r *http.Request) (api.AppID, error) {
	if r.PathValue("container") == "" {
		return appID(r)
	}
	id, err := containerID(r)
	return id.Attempt.App, err
}

// claimedUser returns the parameter user.name, or "". A malformed query is an error,
// so that it cannot pass for one without a name.
func claimedUser(r *http.Request) (string, error) {
	if r.URL.RawQuery == "" {
		return "", nil
	}
	q := parseQuery(r)
	if q.err != nil {
		return "", q.err
	}
	return q.Get("user.name"), nil
}

func bearerToken(r *http.Request) string {
	if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return strings.TrimSpace(token)
	}
	return ""
}

type authModeReply struct {
	Auth api.Auth `json:"auth"`
}

// getAuthMode tells a caller whether it needs a token, before it is refused for having none.
func (s *server) getAuthMode(*http.Request, *auth.Caller) (any, error) {
	return authModeReply{s.service.AuthMode()}, nil
}

type callerReply struct {
	Caller api.Caller `json:"caller"`
}

func (s *server) whoami(r *http.Request, caller *auth.Caller) (any, error) {
	who, err := s.service.Whoami(r.Context(), caller)
	return callerReply{who}, err
}
