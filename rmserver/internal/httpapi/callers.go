package httpapi

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/auth"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/service"
)

// admit authenticates a request, and asks the service whether its caller has the route's
// access. The operation checks that again. Asking first means that a caller without
// the right is refused as such, whatever the body holds, and before the body is read.
//
// If it knows the caller it returns it, even beside an error.
func (s *server) admit(r *http.Request, access service.Access) (*auth.Caller, error) {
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
	if err := cmp.Or(err, queryErr); err != nil {
		return caller, err
	}
	target := service.Target{Node: r.PathValue("node")}
	if access == service.Owners {
		target.App, err = appInPath(r)
		if err != nil {
			return caller, cmp.Or(s.service.Authorize(caller, service.Users, target), err)
		}
	}
	return caller, s.service.Authorize(caller, access, target)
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
