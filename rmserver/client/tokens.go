package client

import (
	"context"
	"crypto/rand"
	"net/http"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client/internal/transport"
)

// Caller returns who the server takes this client for. It needs [api.FeatureCaller].
func (c *Client) Caller(ctx context.Context) (api.Caller, error) {
	return c.rest.Caller(ctx)
}

// CreateToken makes a token, and returns the only copy of its secret.
// Like the other calls on tokens, it needs [api.FeatureTokens] and an administrator.
func (c *Client) CreateToken(ctx context.Context, t api.Token) (secret string, created api.Token, err error) {
	secret = "yarnform_" + rand.Text() // the prefix lets a scanner find one that has leaked
	t.Hash = api.HashToken(secret)
	body := map[string]api.Token{"token": t}
	created, err = transport.Call[api.Token](ctx, c.conn, transport.Request{Method: http.MethodPost, Path: "/tokens", Body: body}, "token")
	if err != nil {
		return "", created, err
	}
	return secret, created, nil
}

// Tokens returns the tokens, oldest first, with those that have recently expired or been revoked.
func (c *Client) Tokens(ctx context.Context) ([]api.Token, error) {
	reply, err := transport.Get[struct{ Token []api.Token }](ctx, c.conn, "/tokens", nil, "tokens")
	return reply.Token, err
}

// RevokeToken ends a token at once. What its user has started goes on.
func (c *Client) RevokeToken(ctx context.Context, id string) (api.Token, error) {
	r := transport.Request{Method: http.MethodDelete, Path: transport.Route("tokens", id)}
	return transport.Call[api.Token](ctx, c.conn, r, "token")
}
