package service

import (
	"context"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/auth"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
)

// Tokens returns every token, oldest first.
func (s *Service) Tokens(_ context.Context, caller *auth.Caller) ([]api.Token, error) {
	if err := s.Authorize(caller, Admins, Target{}); err != nil {
		return nil, err
	}
	stored := s.manager.AdmissionSnapshot().Tokens.Sorted()
	tokens := make([]api.Token, len(stored))
	for i, token := range stored {
		tokens[i] = tokenReport(token)
	}
	return tokens, nil
}

// CreateToken adds a token, whose secret the caller has chosen and hashed. A repeat changes nothing.
func (s *Service) CreateToken(ctx context.Context, caller *auth.Caller, token api.Token) (api.Token, error) {
	if err := s.Authorize(caller, Admins, Target{}); err != nil {
		return api.Token{}, err
	}
	// Anyone could make a token now, and use it after the server has been switched to tokens.
	if s.AuthMode() == api.AuthSimple {
		return api.Token{}, api.Errorf(api.CodeUnsupported, "",
			"under --auth simple the server asks for no token and makes none; start it with --auth token")
	}
	if err := token.Validate(); err != nil {
		return api.Token{}, api.Within("token", err)
	}
	create := cluster.CreateToken(record.Token{
		Hash: token.Hash, User: token.User, Groups: token.Groups, Admin: token.Admin, Node: token.Node,
		Note: token.Note, Expiry: token.ExpiryTime, CreatedBy: caller.User,
	})
	created, err := runAudited(ctx, s, caller, "token.create", tokenTarget(cluster.TokenID(token.Hash)), create)
	if err != nil {
		return api.Token{}, err
	}
	return tokenReport(created), nil
}

// RevokeToken ends a token. A repeat changes nothing.
func (s *Service) RevokeToken(ctx context.Context, caller *auth.Caller, id string) (api.Token, error) {
	if err := s.Authorize(caller, Admins, Target{}); err != nil {
		return api.Token{}, err
	}
	revoked, err := runAudited(ctx, s, caller, "token.revoke", tokenTarget(id), cluster.RevokeToken(id))
	if err != nil {
		return api.Token{}, err
	}
	return tokenReport(revoked), nil
}

// findToken is the service's [auth.TokenFinder].
func (s *Service) findToken(hash string) (api.Token, bool) {
	token := s.manager.AdmissionSnapshot().Tokens.Find(hash)
	if token == nil {
		return api.Token{}, false
	}
	return tokenReport(token), true
}

// tokenReport leaves the hash out.
func tokenReport(t *record.Token) api.Token {
	return api.Token{
		ID: t.ID, User: t.User, Groups: t.Groups, Node: t.Node, Admin: t.Admin, Note: t.Note,
		CreatedTime: t.Created, CreatedBy: t.CreatedBy, ExpiryTime: t.Expiry, RevokedTime: t.Revoked,
	}
}
