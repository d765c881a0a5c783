package auth

import (
	"cmp"
	"crypto/subtle"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// Config says whom a server admits.
type Config struct {
	// ServerToken is the server's own token. Without one the server uses Hadoop's
	// simple authentication: it admits anyone, under the name that they give.
	ServerToken string
	// DefaultUser is the name of an [Impersonator] who gives none.
	DefaultUser string
	// SystemGroups returns a user's groups, the primary one first.
	SystemGroups func(user string) []string
}

// Mode returns how the server authenticates.
func (cfg Config) Mode() api.Auth {
	if cfg.ServerToken == "" {
		return api.AuthSimple
	}
	return api.AuthToken
}

// Credentials are what a request says about its sender.
type Credentials struct {
	Token   string // the secret, if one was sent
	User    string // the name to act under, if one was given
	Address string
}

// TokenFinder returns the token whose secret has the given hash, even if it has expired or was revoked.
type TokenFinder func(hash string) (api.Token, bool)

// Authenticator turns credentials into callers. It is safe for concurrent use.
type Authenticator struct {
	cfg        Config
	findToken  TokenFinder
	signingKey []byte
}

// New returns an Authenticator. Attempt tokens stay valid for as long as signingKey stays the same.
func New(cfg Config, findToken TokenFinder, signingKey string) *Authenticator {
	return &Authenticator{cfg: cfg, findToken: findToken, signingKey: []byte(signingKey)}
}

// Authenticate identifies a user or a node. If a user's token comes with another
// user's name, it returns the token's holder beside the error, for the log.
func (a *Authenticator) Authenticate(creds Credentials) (*Caller, error) {
	caller, err := a.tokenHolder(creds.Token)
	if err != nil {
		return nil, err
	}
	caller.Address = creds.Address
	if err := ValidateUserName(creds.User); err != nil {
		return nil, err
	}
	switch {
	case caller.kind == Impersonator:
		caller.User = cmp.Or(creds.User, a.cfg.DefaultUser)
	case caller.kind != Node && creds.User != "" && creds.User != caller.User:
		return caller, api.Errorf(api.CodeForbidden, "user.name",
			"the token is that of user %s, who cannot act as %s; leave the user's name out (YARN_USER), or send that user's token",
			caller.User, creds.User)
	}
	return caller, nil
}

func (a *Authenticator) tokenHolder(secret string) (*Caller, error) {
	if caller := a.submitterTokenHolder(secret); caller != nil {
		return caller, nil
	}
	if a.cfg.Mode() == api.AuthSimple || sameSecret(secret, a.cfg.ServerToken) {
		return a.impersonator(), nil
	}
	return a.holderOfHash(api.HashToken(secret))
}

func (a *Authenticator) impersonator() *Caller {
	return &Caller{Caller: api.Caller{Auth: a.cfg.Mode(), Admin: true}, kind: Impersonator}
}

func (a *Authenticator) holderOfHash(hash string) (*Caller, error) {
	token, err := a.validToken(hash)
	if err != nil {
		return nil, err
	}
	caller := &Caller{
		Caller: api.Caller{
			Auth: api.AuthToken, User: token.User, Groups: token.Groups, Node: token.Node, Admin: token.Admin,
			TokenID: token.ID, ExpiryTime: token.ExpiryTime,
		},
		kind:      User,
		tokenHash: hash,
	}
	if token.Node != "" {
		caller.kind = Node
	}
	return caller, nil
}

// Verify refuses an anonymous caller, and one whose token has expired or was
// revoked since it was authenticated, as can happen during a long poll.
func (a *Authenticator) Verify(caller *Caller) error {
	switch caller.Kind() {
	case Anonymous:
		return UnknownToken()
	case User, Node:
		_, err := a.validToken(caller.tokenHash)
		return err
	default:
		return nil
	}
}

func (a *Authenticator) validToken(hash string) (api.Token, error) {
	const remedy = "an administrator makes a new one with rmserver token create"
	token, found := a.findToken(hash)
	switch {
	case !found:
		return api.Token{}, UnknownToken()
	case token.RevokedTime != 0:
		return api.Token{}, unauthenticated("token %s was revoked at %s; %s", token.ID, timestamp(token.RevokedTime), remedy)
	case token.ExpiryTime != 0 && token.ExpiryTime <= time.Now().UnixMilli():
		return api.Token{}, unauthenticated("token %s expired at %s; %s", token.ID, timestamp(token.ExpiryTime), remedy)
	}
	return token, nil
}

// Groups returns the groups in a user's token. Those of an [Impersonator] come
// from the system, and are slow to look up.
func (a *Authenticator) Groups(caller *Caller) []string {
	if caller.MayImpersonate() {
		return a.cfg.SystemGroups(caller.User)
	}
	return caller.Groups
}

// ValidateUserName checks the name that a caller gives. An empty one passes.
func ValidateUserName(name string) error {
	const maxBytes = 255
	spaceOrControl := func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }
	if len(name) > maxBytes || !utf8.ValidString(name) || strings.ContainsFunc(name, spaceOrControl) {
		return api.Errorf(api.CodeInvalid, "user.name", "%.40q cannot name a user; use up to %d bytes without spaces", name, maxBytes)
	}
	return nil
}

// UnknownToken is the refusal of a caller who has no token of a user, a node or the server.
func UnknownToken() error {
	return unauthenticated("the token is missing or wrong; send your own, " +
		"or the file named token in the server's data directory, as a bearer token (YARN_TOKEN_FILE)")
}

func unauthenticated(format string, args ...any) error {
	return api.Errorf(api.CodeUnauthenticated, "Authorization", format, args...)
}

func sameSecret(a, b string) bool { return subtle.ConstantTimeCompare([]byte(a), []byte(b)) == 1 }

func timestamp(ms int64) string { return api.FormatInstant(time.UnixMilli(ms)) }
