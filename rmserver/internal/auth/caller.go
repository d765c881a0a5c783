// Package auth establishes who sent a request: a user, a node's agent or an
// ApplicationMaster. What each may do is decided in package service.
//
// Authentication runs for every request, so it takes no lock and reads no store:
// a token costs one hash.
package auth

import (
	"log/slog"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// Kind says how a caller was authenticated.
type Kind int

// The kinds of callers.
const (
	// Anonymous has proved nothing, and has no rights.
	Anonymous Kind = iota
	// User holds a user's token.
	User
	// Node holds a node's token.
	Node
	// Master holds the token of an attempt.
	Master
	// Impersonator may act under the name of any user or node. That is the holder of
	// the server's own token, and everyone under simple authentication.
	Impersonator
	// Staging is a container, which holds the token for its application's staged files.
	Staging
	// Submitter is a container that may submit applications as its user.
	Submitter
)

// Caller is the sender of a request. Only an [Authenticator] makes one that is not
// [Anonymous], so a front end cannot grant rights by filling in the fields.
type Caller struct {
	api.Caller
	// Attempt is that of a [Master].
	Attempt api.AttemptID
	// App is that of a [Staging] caller, whose User is the application's.
	App api.AppID
	// Container is that of a [Submitter].
	Container api.ContainerID
	// Address is where the request came from.
	Address string

	kind       Kind
	tokenHash  string // of a User or a Node
	credential string // the id of the Hadoop credential that stood for the token
}

// Kind returns how the caller was authenticated. A nil caller is [Anonymous].
func (c *Caller) Kind() Kind {
	if c == nil {
		return Anonymous
	}
	return c.kind
}

// MayImpersonate reports whether the caller chose its own name.
func (c *Caller) MayImpersonate() bool { return c.Kind() == Impersonator }

// LogValue names a user or a node, its token and its address. It holds no secret.
func (c *Caller) LogValue() slog.Value {
	name := slog.String("user", c.User)
	if c.kind == Node {
		name = slog.String("node", c.Node)
	}
	token := c.TokenID
	switch {
	case c.kind == Submitter:
		token = c.Container.String()
	case c.Auth == api.AuthSimple:
		token = "none"
	case c.kind == Impersonator:
		token = "server"
	case c.kind == Staging:
		token = c.App.String()
	}
	return slog.GroupValue(name, slog.String("token", token), slog.String("address", c.Address))
}
