package httpapi

import (
	"net/http"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/auth"
)

type tokensReply struct {
	Tokens struct {
		Token []api.Token `json:"token"`
	} `json:"tokens"`
}

func (s *server) listTokens(r *http.Request, caller *auth.Caller) (any, error) {
	tokens, err := s.service.Tokens(r.Context(), caller)
	var reply tokensReply
	reply.Tokens.Token = tokens
	return reply, err
}

type tokenBody struct {
	Token api.Token `json:"token"`
}

func (s *server) createToken(r *http.Request, caller *auth.Caller) (any, error) {
	var body tokenBody
	if err := readJSON(r, &body); err != nil {
		return nil, err
	}
	token, err := s.service.CreateToken(r.Context(), caller, body.Token)
	return tokenBody{token}, err
}

func (s *server) revokeToken(r *http.Request, caller *auth.Caller) (any, error) {
	token, err := s.service.RevokeToken(r.Context(), caller, r.PathValue("token"))
	return tokenBody{token}, err
}
