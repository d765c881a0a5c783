package httpapi

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"net/http"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/cluster"
)

// This file finds out who calls, and access.go what they may do. It runs for every
// request, so it takes no lock and reads no store: a token costs one hash.

// caller is who sent a request.
type caller struct{ api.Caller }

// believed reports whether the caller may go by any name, of a user or of a node.
// That is the holder of the server's own token, and everyone under simple authentication.
func (c *caller) believed() bool { return c.TokenID == "" }

type callerKey struct{}

func withCaller(r *http.Request, c *caller) *http.Request {
	return r.WithContext(context.WithValue(r.Context(), callerKey{}, c))
}

// callerOf returns nil on the routes of masters, and on those that need no token.
func callerOf(r *http.Request) *caller {
	c, _ := r.Context().Value(callerKey{}).(*caller)
	return c
}

func (s *server) authenticate(r *http.Request) (*caller, error) {
	c := &caller{api.Caller{Auth: api.AuthToken, User: s.DefaultUser, Admin: true}}
	if secret := bearer(r); s.Token == "" {
		c.Auth = api.AuthSimple
	} else if !sameSecret(secret, s.Token) {
		var err error
		if c.Caller, err = s.holderOf(secret); err != nil {
			return nil, err
		}
	}
	switch name, err := claimedName(r); {
	case err != nil:
		return nil, err
	case c.believed():
		c.User = cmp.Or(name, c.User)
	case name != "" && c.User != "" && name != c.User:
		return c, api.Errorf(api.CodeForbidden, "user.name",
			"the token is that of user %s, who cannot act as %s; leave the user's name out (YARN_USER), or send that user's token", c.User, name)
	}
	return c, nil
}

func (s *server) holderOf(secret string) (api.Caller, error) {
	const anew = "an administrator makes a new one with rmserver token create"
	switch t := s.Manager.Terms().Tokens.Find(api.HashToken(secret)); {
	case t == nil:
		return api.Caller{}, unauthenticated("the token is missing or wrong; send your own, " +
			"or the file named token in the server's data directory, as a bearer token (YARN_TOKEN_FILE)")
	case t.Revoked != 0:
		return api.Caller{}, unauthenticated("token %s was revoked at %s; %s", t.ID, cluster.ExpiryTime(t.Revoked), anew)
	case t.Expiry != 0 && t.Expiry <= time.Now().UnixMilli():
		return api.Caller{}, unauthenticated("token %s expired at %s; %s", t.ID, cluster.ExpiryTime(t.Expiry), anew)
	default:
		return api.Caller{
			Auth: api.AuthToken, User: t.User, Groups: t.Groups, Node: t.Node, Admin: t.Admin, TokenID: t.ID, ExpiryTime: t.Expiry,
		}, nil
	}
}

// claimedName returns the parameter user.name, or "".
func claimedName(r *http.Request) (string, error) {
	if r.URL.RawQuery == "" {
		return "", nil
	}
	const maxUserBytes = 255
	q := queryOf(r) // a query that cannot be read must not pass for one without a name
	name := q.Get("user.name")
	if len(name) > maxUserBytes || !utf8.ValidString(name) ||
		strings.ContainsFunc(name, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }) {
		q.fail("user.name", "%.40q cannot name a user; use up to %d bytes without spaces", name, maxUserBytes)
	}
	return name, q.err
}

func (s *server) authenticateMaster(r *http.Request) error {
	id, err := attemptID(r)
	if err == nil && !sameSecret(bearer(r), s.attemptToken(id)) {
		return unauthenticated("this route takes the token of attempt %v, which its master finds in %s", id, api.EnvAttemptToken)
	}
	return err
}

// attemptToken is derived, not stored. It stops working when the attempt ends,
// because every route that takes it then refuses.
func (s *server) attemptToken(id api.AttemptID) string { return s.sign([]byte(id.String())) }

func (s *server) sign(data []byte) string {
	mac := hmac.New(sha256.New, []byte(s.Store.Start().Secret))
	mac.Write(data)
	return hex.EncodeToString(mac.Sum(nil))
}

func bearer(r *http.Request) string {
	if scheme, secret, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return strings.TrimSpace(secret)
	}
	return ""
}

func sameSecret(a, b string) bool { return subtle.ConstantTimeCompare([]byte(a), []byte(b)) == 1 }

func unauthenticated(format string, args ...any) error {
	return api.Errorf(api.CodeUnauthenticated, "Authorization", format, args...)
}

// groups returns those of a token. A caller who is believed has the system's,
// which are slow to look up.
func (s *server) groups(c *caller) []string {
	if c.believed() {
		return s.Groups(c.User)
	}
	return c.Groups
}

func (s *server) whoami(r *http.Request) (any, error) {
	c := *callerOf(r)
	c.Groups = s.groups(&c)
	return object{"caller": c}, nil
}
