package cluster

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/refusal"
)

// forgetTokensAfter is how long a token that has ended stays known at least, so
// that its holder is told why it fails.
const forgetTokensAfter = 30 * 24 * time.Hour

// Tokens holds tokens by id. It is replaced, never changed, so any goroutine may keep it.
type Tokens map[string]*record.Token

// Tokens returns the current tokens.
func (c *Cluster) Tokens() Tokens { return c.tokens }

// TokenID returns the start of a hash, which tells nothing of the secret.
func TokenID(hash string) string { return hash[:12] }

// Find returns the token whose secret has the given hash, or nil. It may have ended.
func (all Tokens) Find(hash string) *record.Token {
	// Timing could reveal a hash at most, and a hash authenticates nobody.
	if t := all[TokenID(hash)]; t != nil && t.Hash == hash {
		return t
	}
	return nil
}

// Sorted returns the tokens, oldest first.
func (all Tokens) Sorted() []*record.Token {
	return slices.SortedFunc(maps.Values(all), func(a, b *record.Token) int {
		return cmp.Or(cmp.Compare(a.Created, b.Created), cmp.Compare(a.ID, b.ID))
	})
}

// CreateToken adds a valid token, and gives it its id and its time. A repeat changes nothing.
func CreateToken(t record.Token) Command[*record.Token] {
	t.ID = TokenID(t.Hash)
	return func(c *Cluster, now int64) (*record.Token, error) {
		if old := c.tokens[t.ID]; old != nil {
			if old.Revoked != 0 || !sameRights(old, &t) {
				return nil, refusal.Errorf(api.CodeConflict, refusal.TokenHash,
					"token %s has been made from this secret; choose a new secret", t.ID)
			}
			return old, nil
		}
		if t.Expiry != 0 && t.Expiry <= now {
			return nil, refusal.Errorf(api.CodeInvalid, refusal.TokenExpiry,
				"%s has passed; give a later time, or none", timestamp(t.Expiry))
		}
		if err := c.checkSpace(); err != nil {
			return nil, err
		}
		created := t
		created.Created = now
		c.saveToken(now, &created)
		return &created, nil
	}
}

func sameRights(a, b *record.Token) bool {
	return a.Hash == b.Hash && a.User == b.User && slices.Equal(a.Groups, b.Groups) &&
		a.Admin == b.Admin && a.Node == b.Node && a.Expiry == b.Expiry
}

// RevokeToken ends a token. A repeat changes nothing.
func RevokeToken(id string) Command[*record.Token] {
	return func(c *Cluster, now int64) (*record.Token, error) {
		t := c.tokens[id]
		if t == nil {
			// The id is not quoted, since it may be a secret that was given in its place.
			return nil, refusal.Errorf(api.CodeNotFound, refusal.TokenID,
				"no token has this id; give the 12 characters that the list of tokens shows")
		}
		if t.Revoked == 0 {
			t = new(*t)
			t.Revoked = now
			c.saveToken(now, t)
		}
		return t, nil
	}
}

// saveToken also forgets the tokens that ended long ago.
func (c *Cluster) saveToken(now int64, t *record.Token) {
	next := Tokens{t.ID: t}
	var deleted []string
	for id, other := range c.tokens {
		switch ended := cmp.Or(other.Revoked, other.Expiry); {
		case id == t.ID:
		case ended != 0 && ended < now-forgetTokensAfter.Milliseconds():
			deleted = append(deleted, id)
		default:
			next[id] = other
		}
	}
	slices.Sort(deleted)
	b := &c.changes.batch
	b.Tokens = append(b.Tokens, *t)
	b.DeletedTokens = append(b.DeletedTokens, deleted...)
	c.tokens = next
}

func (c *Cluster) recoverTokens(stored []record.Token) {
	c.tokens = make(Tokens, len(stored))
	for _, t := range stored {
		c.tokens[t.ID] = &t
	}
}
