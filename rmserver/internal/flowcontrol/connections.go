package flowcontrol

import (
	"container/list"
	"log/slog"
	"sync"
	"time"
)

// The fixed limits on connections. The guide to limits states them.
const (
	// AnonymousConnections bounds those on which no token has been shown yet.
	AnonymousConnections = 4096
	// MasterConnections is what each live AM adds to its user's limit.
	MasterConnections = 4
	// HeaderMemory bounds the large headers that the server holds, over all connections.
	HeaderMemory = 4 << 20

	// newConnectionGrace is how long a new connection is safe from newer ones. When all nodes
	// connect at once the server needs that long for their handshakes, and later ones wait.
	newConnectionGrace = time.Second
	// freeHeaderBytes of each request do not count toward HeaderMemory while they arrive,
	// and neither do complete headers that take up to ordinaryHeaderMemory. The first request's
	// bytes include the TLS handshake, which takes over 2 KiB with a post-quantum key and a session ticket.
	freeHeaderBytes      = 3 << 10
	ordinaryHeaderMemory = 16 << 10
)

// connTable decides which connection gives way. Callers are told apart by their tokens and
// never by their addresses, which all share on loopback or behind a proxy.
type connTable struct {
	maxTotal, maxPerUser int
	log                  *slog.Logger
	logLimit             LogLimit[struct{}]

	mu        sync.Mutex
	total     int
	byAccount map[Account]*list.List // of *Conn, by the time of the latest claim, or else of arrival

	largeHeaders     list.List // of *Conn, oldest first
	largeHeaderBytes int64
}

// tableEntry is the part of a [Conn] that the table's mutex guards.
type tableEntry struct {
	accepted time.Time
	account  Account
	place    *list.Element // in byAccount; nil once it is closed

	headerBytes int64
	headerPlace *list.Element // in largeHeaders, or nil
}

func newConnTable(maxTotal, maxPerUser int, log *slog.Logger) *connTable {
	return &connTable{maxTotal: maxTotal, maxPerUser: maxPerUser, log: log, byAccount: map[Account]*list.List{}}
}

// add enters a new connection and returns 0, or else returns how long it must wait for room.
func (t *connTable) add(c *Conn, now time.Time) time.Duration {
	t.mu.Lock()
	var victim *Conn
	var cause string
	switch {
	case t.count(Account{}) >= AnonymousConnections:
		victim, cause = t.oldest(Account{}), "too many have shown no token, and this was the oldest"
	case t.total >= t.maxTotal:
		victim, cause = t.leastNeeded(t.largestAccount()), "the server has too many; if they are real use, raise its limit on open files"
	}
	if victim != nil && victim.entry.account.Kind == Anonymous {
		if wait := newConnectionGrace - now.Sub(victim.entry.accepted); wait > 0 {
			t.mu.Unlock()
			return wait
		}
	}
	c.entry.accepted = now
	t.link(c, Account{})
	t.evictAndUnlock(victim, cause)
	return 0
}

func (t *connTable) claim(c *Conn, p Principal) error {
	t.mu.Lock()
	if c.entry.place != nil && c.entry.account == p.Account {
		t.byAccount[p.Account].MoveToBack(c.entry.place)
		t.mu.Unlock()
		return nil
	}
	var victim *Conn
	limit := t.maxPerUser + MasterConnections*p.Masters
	if p.Kind == User && t.count(p.Account) >= limit {
		victim = t.leastNeeded(p.Account)
		if victim.inRequest.Load() {
			t.mu.Unlock()
			return busy("%v has %d requests in progress, which is the limit; "+
				"send fewer at a time, or have the operator raise --max-user-connections", p.Account, limit)
		}
	}
	if c.entry.place != nil {
		t.unlink(c)
		t.link(c, p.Account)
	}
	t.evictAndUnlock(victim, "it was idle, and its user has reached --max-user-connections")
	return nil
}

// chargeHeaders sets how many bytes of large headers a connection holds. The oldest such
// headers give way, since a real client sends its own at once.
func (t *connTable) chargeHeaders(c *Conn, bytes int64) {
	t.mu.Lock()
	if c.entry.place != nil {
		t.setHeaderBytes(c, bytes)
	}
	for t.largeHeaderBytes > HeaderMemory {
		t.evictAndUnlock(t.largeHeaders.Front().Value.(*Conn), "too many requests have very large headers")
		t.mu.Lock()
	}
	t.mu.Unlock()
}

func (t *connTable) remove(c *Conn) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.forget(c)
}

// evictAndUnlock closes victim, unless it is nil. Closing waits for its reader, so the lock is released first.
func (t *connTable) evictAndUnlock(victim *Conn, cause string) {
	if victim == nil {
		t.mu.Unlock()
		return
	}
	account := victim.entry.account
	t.forget(victim)
	t.mu.Unlock()
	_ = victim.TCPConn.Close()
	if omitted, ok := t.logLimit.Allow(struct{}{}, time.Now()); ok {
		t.log.Warn("a connection was closed",
			slog.String("of", account.String()), slog.String("address", victim.RemoteAddr().String()), slog.String("cause", cause), omitted)
	}
}

// The methods below need the mutex held.

func (t *connTable) count(a Account) int {
	if conns := t.byAccount[a]; conns != nil {
		return conns.Len()
	}
	return 0
}

// largestAccount returns the one with the most connections.
func (t *connTable) largestAccount() (largest Account) {
	most := 0
	for account, conns := range t.byAccount {
		if conns.Len() > most {
			largest, most = account, conns.Len()
		}
	}
	return largest
}

func (t *connTable) oldest(a Account) *Conn { return t.byAccount[a].Front().Value.(*Conn) }

// leastNeeded returns the account's longest idle connection, or else that of its oldest request.
// Anonymous ones go by age alone, so that the newest have time to show a token.
func (t *connTable) leastNeeded(a Account) *Conn {
	for e := t.byAccount[a].Front(); e != nil && a.Kind != Anonymous; e = e.Next() {
		if c := e.Value.(*Conn); !c.inRequest.Load() {
			return c
		}
	}
	return t.oldest(a)
}

func (t *connTable) link(c *Conn, a Account) {
	if t.byAccount[a] == nil {
		t.byAccount[a] = list.New()
	}
	c.entry.account, c.entry.place = a, t.byAccount[a].PushBack(c)
	t.total++
}

func (t *connTable) unlink(c *Conn) {
	conns := t.byAccount[c.entry.account]
	conns.Remove(c.entry.place)
	if conns.Len() == 0 {
		delete(t.byAccount, c.entry.account)
	}
	c.entry.place = nil
	t.total--
}

func (t *connTable) forget(c *Conn) {
	if c.entry.place != nil {
		t.setHeaderBytes(c, 0)
		t.unlink(c)
	}
}

func (t *connTable) setHeaderBytes(c *Conn, bytes int64) {
	e := &c.entry
	t.largeHeaderBytes += bytes - e.headerBytes
	e.headerBytes = bytes
	switch {
	case bytes > 0 && e.headerPlace == nil:
		e.headerPlace = t.largeHeaders.PushBack(c)
	case bytes == 0 && e.headerPlace != nil:
		t.largeHeaders.Remove(e.headerPlace)
		e.headerPlace = nil
	}
}
