package httpapi

import (
	"net/http"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/auth"
)

type heartbeatStatusReply struct {
	Heartbeat api.HeartbeatStatus `json:"heartbeat"`
}

func (s *server) getHeartbeatStatus(r *http.Request, caller *auth.Caller) (any, error) {
	status, err := s.service.HeartbeatStatus(r.Context(), caller)
	return heartbeatStatusReply{status}, err
}

type heartbeatPolicyBody struct {
	Policy api.HeartbeatPolicy `json:"policy"`
}

func (s *server) getHeartbeatPolicy(r *http.Request, caller *auth.Caller) (any, error) {
	policy, err := s.service.HeartbeatPolicy(r.Context(), caller)
	return heartbeatPolicyBody{policy}, err
}

// putHeartbeatPolicy gives what the body leaves out its default.
func (s *server) putHeartbeatPolicy(r *http.Request, caller *auth.Caller) (any, error) {
	body := heartbeatPolicyBody{api.DefaultHeartbeatPolicy()}
	if err := readJSON(r, &body); err != nil {
		return nil, err
	}
	return body, s.service.SetHeartbeatPolicy(r.Context(), caller, body.Policy)
}
