package httpapi

import (
	"net/http"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/auth"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/httpapi/hadoopjson"
)

type attemptsReply struct {
	Attempts struct {
		Attempt []hadoopjson.Attempt `json:"appAttempt"`
	} `json:"appAttempts"`
}

func (s *server) listAttempts(r *http.Request, caller *auth.Caller) (any, error) {
	id, err := appID(r)
	if err != nil {
		return nil, err
	}
	attempts, err := s.service.Attempts(r.Context(), caller, id)
	var reply attemptsReply
	for _, attempt := range attempts {
		reply.Attempts.Attempt = append(reply.Attempts.Attempt, hadoopjson.NewAttempt(attempt, originOf(r)))
	}
	return reply, err
}

func (s *server) getAttempt(r *http.Request, caller *auth.Caller) (any, error) {
	id, err := attemptID(r)
	if err != nil {
		return nil, err
	}
	attempt, err := s.service.Attempt(r.Context(), caller, id)
	return hadoopjson.NewAttemptDetail(id.App, attempt, originOf(r)), err
}
