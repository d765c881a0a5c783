package api

import (
	"crypto/sha256"
	"encoding/hex"
	"regexp"
)

// Token describes a bearer token of one user or one node. rmserver only.
//
// Whoever creates a token chooses its secret, and sends only the hash. So the
// request can be repeated, and no reply ever holds a secret.
type Token struct {
	// Either User or Node is set. The first of Groups is the primary one.
	User   string   `json:"user,omitempty"`
	Groups []string `json:"groups,omitempty"`
	Node   string   `json:"node,omitempty"`
	// Admin makes the user an administrator of the cluster.
	Admin bool   `json:"admin,omitempty"`
	Note  string `json:"note,omitempty"`
	// ExpiryTime is when it stops working, and 0 for never.
	ExpiryTime int64 `json:"expiryTime,omitempty"`
	// Hash is [HashToken] of the secret. No reply has it.
	Hash string `json:"sha256,omitempty"`

	// The rest is the server's to set, and is ignored in a request.

	ID          string `json:"id,omitempty"`
	CreatedTime int64  `json:"createdTime,omitempty"`
	CreatedBy   string `json:"createdBy,omitempty"`
	RevokedTime int64  `json:"revokedTime,omitempty"`
}

// HashToken returns the SHA-256 of a token's secret, in hexadecimal. A secret is
// random and long, so it needs neither salt nor a slow hash.
func HashToken(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}

var tokenHash = regexp.MustCompile(`^[0-9a-f]{64}$`)

// Validate checks a token that is to be created.
func (t Token) Validate() error {
	const maxGroups, maxNoteBytes = 1000, 1024
	switch {
	case (t.User == "") == (t.Node == ""):
		return invalid("user", "a token is for one user or one node; give exactly one of them")
	case t.Node != "" && (t.Admin || len(t.Groups) > 0):
		return invalid("node", "a node has no groups and administers nothing; leave those out, or name a user")
	case len(t.Groups) > maxGroups:
		return invalid("groups", "there are %d; give at most %d", len(t.Groups), maxGroups)
	case len(t.Note) > maxNoteBytes:
		return invalid("note", "has %d bytes; shorten it to %d", len(t.Note), maxNoteBytes)
	case !tokenHash.MatchString(t.Hash) || t.Hash == HashToken(""):
		return invalid("sha256", "give the SHA-256 of a long random secret, as 64 lower-case hexadecimal digits")
	case t.Node != "":
		if err := ValidateNodeName(t.Node); err != nil {
			return invalid("node", "%v", err)
		}
		return nil
	case (ACL{Users: []string{t.User}}).Validate() != nil:
		return invalid("user", "%.40q cannot name a user; give up to %d bytes without spaces or commas, other than *",
			t.User, maxACLNameBytes)
	}
	return ACL{Groups: t.Groups}.Validate()
}
