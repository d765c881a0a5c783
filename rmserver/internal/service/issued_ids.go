package service

import (
	"container/list"
	"sync"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// maxUnusedIDs is how many of one user's unused ids are kept for that user. Anyone may submit under an older one.
const maxUnusedIDs = 10_000

// issuedIDs remembers whom each unused application id was issued to. Ids are consecutive, so without
// that one user could submit under those of others, and have all their submissions refused.
type issuedIDs struct {
	mu     sync.Mutex
	byID   map[api.AppID]*list.Element
	byUser map[string]*list.List // of issuedID, oldest first
}

type issuedID struct {
	id   api.AppID
	user string
}

// issue calls newID under the lock, so that whoever learns of the id also finds its user.
func (ids *issuedIDs) issue(user string, newID func() api.AppID) api.AppID {
	ids.mu.Lock()
	defer ids.mu.Unlock()
	if ids.byID == nil {
		ids.byID, ids.byUser = map[api.AppID]*list.Element{}, map[string]*list.List{}
	}
	if ids.byUser[user] == nil {
		ids.byUser[user] = list.New()
	}
	id, own := newID(), ids.byUser[user]
	ids.byID[id] = own.PushBack(issuedID{id, user})
	if own.Len() > maxUnusedIDs {
		ids.remove(own.Front())
	}
	return id
}

// isAnothers reports whether an id is kept for another user.
func (ids *issuedIDs) isAnothers(id api.AppID, user string) bool {
	ids.mu.Lock()
	defer ids.mu.Unlock()
	e := ids.byID[id]
	return e != nil && issuedAt(e).user != user
}

// forget drops an id that has been submitted under.
func (ids *issuedIDs) forget(id api.AppID) {
	ids.mu.Lock()
	defer ids.mu.Unlock()
	if e := ids.byID[id]; e != nil {
		ids.remove(e)
	}
}

func (ids *issuedIDs) remove(e *list.Element) {
	issued := issuedAt(e)
	own := ids.byUser[issued.user]
	own.Remove(e)
	delete(ids.byID, issued.id)
	if own.Len() == 0 {
		delete(ids.byUser, issued.user)
	}
}

func issuedAt(e *list.Element) issuedID {
	issued, _ := e.Value.(issuedID)
	return issued
}
