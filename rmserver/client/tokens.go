package client

import (
	"context"
	"crypto/rand"
	"net/http"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/client/internal/transport"
)

// The calls in this file need rmserver, and all but the first an administrator.

// Caller returns who the server takes this client for.
func (c *Client) Caller(ctx context.Context) (api.Caller, error) {
	return transport.Get[api.Caller](ctx, c.conn, "/whoami", nil, "caller")
}

// CreateToken makes a token, and returns the only copy of its secret.
func (c *Client) CreateToken(ctx context.Context, t api.Token) (secret string, created api.Token, err error) {
	secret = "yarnform_" + rand.Text() // the prefix lets a scanner find one that has leaked
	t.Hash = api.HashToken(secret)
	body := map[string]api.Token{"token": t}
	if created, err = transport.Call[api.Token](ctx, c.conn, transport.Request{Method: http.MethodPost, Path: "/tokens", Body: body}, "token"); err != nil {
		return "", created, err
	}
	return secret, created, nil
}

// Tokens returns the tokens, oldest first, with those that have lately expired or been revoked.
func (c *Client) Tokens(ctx context.Context) ([]api.Token, error) {
	reply, err := transport.Get[struct{ Token []api.Token }](ctx, c.conn, "/tokens", nil, "tokens")
	return reply.Token, err
}

// RevokeToken ends a token at once. What its user has started goes on.
func (c *Client) RevokeToken(ctx context.Context, id string) (api.Token, error) {
	return transport.Call[api.Token](ctx, c.conn, transport.Request{Method: http.MethodDelete, Path: transport.Route("tokens", id)}, "token")
}
