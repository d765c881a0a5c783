package cluster

import (
	"maps"
	"slices"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/record"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/core/refusal"
)

// MaxCredentials is how many credentials for Hadoop's clients one user may hold at a time.
const MaxCredentials = 1000

// Credentials holds credentials by id. Some may have expired. It is replaced, never changed, so any goroutine may keep it.
type Credentials map[string]*record.Credential

// Credentials returns the current credentials.
func (c *Cluster) Credentials() Credentials { return c.credentials }

// Valid returns the credential with an id, or nil if it has expired or was cancelled.
func (all Credentials) Valid(now int64, id string) *record.Credential {
	if credential := all[id]; credential != nil && now < credential.Expiry {
		return credential
	}
	return nil
}

// PutCredential adds a credential, or replaces the one with its id, and makes it valid for the given time.
func PutCredential(credential record.Credential, validity time.Duration) Command[*record.Credential] {
	return func(c *Cluster, now int64) (*record.Credential, error) {
		if c.credentials.Valid(now, credential.ID) == nil {
			if err := c.checkNewCredential(now, credential.User); err != nil {
				return nil, err
			}
		}
		put := credential
		put.Expiry = now + validity.Milliseconds()
		c.dropCredentials(now, "")
		c.credentials[put.ID] = &put
		c.changes.batch.Credentials = append(c.changes.batch.Credentials, put)
		return &put, nil
	}
}

func (c *Cluster) checkNewCredential(now int64, user string) error {
	held := 0
	for _, other := range c.credentials {
		if other.User == user && now < other.Expiry {
			held++
		}
	}
	if held >= MaxCredentials {
		return refusal.Errorf(api.CodeOverBudget, refusal.None,
			"user %s holds %d credentials for Hadoop's clients, which is the limit; end some clients, or wait until a credential expires",
			user, held)
	}
	return c.checkSpace()
}

// CancelCredential ends a credential. A repeat changes nothing.
func CancelCredential(id string) Command[None] {
	return func(c *Cluster, now int64) (None, error) {
		if c.credentials[id] != nil {
			c.dropCredentials(now, id)
		}
		return None{}, nil
	}
}

// dropCredentials replaces the credentials with a copy that lacks the cancelled one, and those that have expired.
func (c *Cluster) dropCredentials(now int64, cancelled string) {
	kept := maps.Clone(c.credentials)
	var dropped []string
	for id, credential := range c.credentials {
		if id == cancelled || credential.Expiry <= now {
			delete(kept, id)
			dropped = append(dropped, id)
		}
	}
	slices.Sort(dropped)
	c.credentials = kept

	// A batch deletes before it writes, so what it was to write must go too.
	b := &c.changes.batch
	b.Credentials = slices.DeleteFunc(b.Credentials, func(written record.Credential) bool { return kept[written.ID] == nil })
	b.DeletedCredentials = append(b.DeletedCredentials, dropped...)
}

func (c *Cluster) recoverCredentials(stored []record.Credential) {
	c.credentials = make(Credentials, len(stored))
	for _, credential := range stored {
		c.credentials[credential.ID] = &credential
	}
}
