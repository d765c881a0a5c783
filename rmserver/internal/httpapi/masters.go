package httpapi

import (
	"net/http"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/auth"
)

func (s *server) registerMaster(r *http.Request, caller *auth.Caller) (any, error) {
	return s.service.RegisterMaster(r.Context(), caller)
}

func (s *server) allocate(r *http.Request, caller *auth.Caller) (any, error) {
	var heartbeat api.Allocate
	if err := readLenientJSON(r, &heartbeat); err != nil {
		return nil, err
	}
	return s.service.Allocate(r.Context(), caller, heartbeat)
}

func (s *server) awaitEvents(r *http.Request, caller *auth.Caller) (any, error) {
	q := parseQuery(r)
	after := q.number("after", 0)
	if q.err != nil {
		return nil, q.err
	}
	return s.service.AwaitEvents(r.Context(), caller, after)
}

func (s *server) unregisterMaster(r *http.Request, caller *auth.Caller) (any, error) {
	var outcome api.Unregister
	if err := readLenientJSON(r, &outcome); err != nil {
		return nil, err
	}
	return emptyReply{}, s.service.UnregisterMaster(r.Context(), caller, outcome)
}
