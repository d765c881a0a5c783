package httpapi

import (
	"net/http"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
)

func wireToken(t *record.Token) api.Token {
	return api.Token{
		ID: t.ID, User: t.User, Groups: t.Groups, Node: t.Node, Admin: t.Admin, Note: t.Note,
		CreatedTime: t.Created, CreatedBy: t.CreatedBy, ExpiryTime: t.Expiry, RevokedTime: t.Revoked,
	}
}

func (s *server) listTokens(*http.Request) (any, error) {
	list := []api.Token{}
	for _, t := range s.Manager.Terms().Tokens.Sorted() {
		list = append(list, wireToken(t))
	}
	return object{"tokens": object{"token": list}}, nil
}

func (s *server) createToken(r *http.Request) (any, error) {
	// Or a stranger could make one now that lets them in once the server is closed.
	if s.Token == "" {
		return nil, api.Errorf(api.CodeUnsupported, "", "under --auth simple the server asks for no token and makes none; start it with --auth token")
	}
	var body struct {
		Token api.Token `json:"token"`
	}
	if err := readJSON(r, &body); err != nil {
		return nil, err
	}
	in := body.Token
	if err := in.Validate(); err != nil {
		return nil, api.Within("token", err)
	}
	t, err := audited(s, r, "token.create", tokenSubject(cluster.TokenID(in.Hash)), cluster.CreateToken(record.Token{
		Hash: in.Hash, User: in.User, Groups: in.Groups, Admin: in.Admin, Node: in.Node, Note: in.Note,
		CreatedBy: callerOf(r).User, Expiry: in.ExpiryTime,
	}))
	if err != nil {
		return nil, err
	}
	return object{"token": wireToken(t)}, nil
}

func (s *server) revokeToken(r *http.Request) (any, error) {
	id := r.PathValue("token")
	t, err := audited(s, r, "token.revoke", tokenSubject(id), cluster.RevokeToken(id))
	if err != nil {
		return nil, err
	}
	return object{"token": wireToken(t)}, nil
}
