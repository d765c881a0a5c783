package application

import (
	"sync"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// adoptionLedger is what one run of Terraform has done with each key tag. Both
// halves of a replacement go through the same provider process, and so meet here.
type adoptionLedger struct {
	mu       sync.Mutex
	reserved map[string]bool      // keys that a Create has used
	released map[string]api.AppID // the newest application that a Delete has released
	adopted  map[api.AppID]bool
}

// reserve claims a key for a Create. It reports false if another resource has been created with it.
func (l *adoptionLedger) reserve(key string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.reserved == nil {
		l.reserved = map[string]bool{}
	}
	taken := l.reserved[key]
	l.reserved[key] = true
	return !taken
}

// adopt claims an application for a Create. It reports false if a Delete has released it already.
func (l *adoptionLedger) adopt(key string, id api.AppID) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if id.Compare(l.released[key]) <= 0 {
		return false
	}
	if l.adopted == nil {
		l.adopted = map[api.AppID]bool{}
	}
	l.adopted[id] = true
	return true
}

// release claims an application for a Delete. It reports false if a Create has adopted it already.
func (l *adoptionLedger) release(key string, id api.AppID) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.adopted[id] {
		return false
	}
	if l.released == nil {
		l.released = map[string]api.AppID{}
	}
	if id.Compare(l.released[key]) > 0 {
		l.released[key] = id
	}
	return true
}

// wasReleased reports whether a Delete has released the application, or a later one with its key.
func (l *adoptionLedger) wasReleased(key string, id api.AppID) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return id.Compare(l.released[key]) <= 0
}
