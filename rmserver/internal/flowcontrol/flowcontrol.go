// Package flowcontrol bounds what one caller's requests can take of the server: connections,
// processor time, memory and spool space. It knows no protocol, so all front ends share one
// [Controller], and a user has the same share whichever they call.
//
// A front end takes each request through these steps:
//
//  1. [Conn.Claim] charges the connection to the authenticated caller.
//  2. It receives the body into a [Buffer].
//  3. It waits in [Controller.AwaitTurn], and then in [Controller.AwaitMemory].
//  4. It decodes the body, runs the operation, and encodes the reply into another Buffer.
//  5. It gives back the turn and the memory, and sends the reply.
//
// Only steps 2 and 5 go at the client's pace, and they hold nothing that another account needs.
package flowcontrol

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"runtime"

	"golang.org/x/sync/semaphore"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

// Kind is a class of callers. Each has its own turns and memory, so users cannot delay nodes or administrators.
type Kind int

// The kinds of accounts.
const (
	Anonymous Kind = iota // one account for all who have no token, or that of an attempt that is over
	User
	Admin
	Node
	kindCount
)

// Account is who pays for a request. All of a user's tokens and ApplicationMasters (AMs) share one.
type Account struct {
	Kind Kind
	Name string
}

func (a Account) String() string {
	switch a.Kind {
	case Anonymous:
		return "a caller without a token"
	case Node:
		return "node " + a.Name
	}
	return "user " + a.Name
}

// Principal is the sender of a request.
type Principal struct {
	Account
	// Attempt is set if the sender is its AM.
	Attempt api.AttemptID
	// Masters counts the account's live AMs.
	Masters int
}

// Cost says what an operation takes of the server.
type Cost int

// The costs of operations.
const (
	// Quick is any change, or a read of one small thing.
	Quick Cost = iota
	// Costly is a read whose time or size grows with the cluster or its history.
	Costly
	// Bulky is a costly read, without a body, that loads what a user uploaded. It takes the memory of the largest body.
	Bulky
	// Waits spends its time in waiting for an event or for a node.
	Waits
	// Backup may be larger than the spool, and take its reader hours. It needs no turn, and has a share
	// of the spool to itself, so the account's other requests do not wait for it.
	Backup
)

// The fixed limits. The guide to limits states them.
const (
	// QuickTurns is how many quick requests of one user run at a time, and so how many of
	// that user's commands can be ahead of another's in the manager's loop.
	QuickTurns = 64
	// CostlyTurns is how many costly requests of one account run at a time.
	CostlyTurns = 2
	// MasterTurns is how many requests of one AM run at a time, long polls included.
	MasterTurns = 8
	// BodyMemory is how many bytes of one account's large bodies are decoded at a time.
	BodyMemory = 16 << 20

	// unspooledReplies is how many replies of one account may wait for their readers in memory.
	unspooledReplies = 2
)

// The defaults of [Config].
const (
	DefaultSpoolBytes      = 2 << 30
	DefaultUserConnections = 2048
)

// Config is the settings of a [Controller]. A zero number takes its default.
type Config struct {
	// SpoolDir is where the spool's file is made. It has no name there.
	SpoolDir   string
	SpoolBytes int64
	// UserConnections is how many connections one user may hold.
	UserConnections int
	Log             *slog.Logger
}

// Controller is safe for concurrent use.
type Controller struct {
	conns   *connTable
	spool   *spool
	quick   *Shares[Account]
	masters *Shares[api.AttemptID]

	costly, memory, unspooled *pool
}

// New returns a controller, which must be closed.
func New(cfg Config) *Controller {
	const accountsAtOnce = 4
	return &Controller{
		conns:     newConnTable(maxConnections(), cmp.Or(cfg.UserConnections, DefaultUserConnections), cfg.Log),
		spool:     newSpool(cfg.SpoolDir, cmp.Or(cfg.SpoolBytes, DefaultSpoolBytes)),
		quick:     NewShares[Account](QuickTurns),
		masters:   NewShares[api.AttemptID](MasterTurns),
		costly:    newPool(CostlyTurns, max(accountsAtOnce*CostlyTurns, int64(runtime.GOMAXPROCS(0)))),
		memory:    newPool(BodyMemory, 2*BodyMemory),
		unspooled: newPool(unspooledReplies, accountsAtOnce*unspooledReplies),
	}
}

// Close frees the spool.
func (c *Controller) Close() error { return c.spool.close() }

// AwaitTurn waits until the principal may run an operation. Call release once its reply is in a [Buffer].
func (c *Controller) AwaitTurn(ctx context.Context, p Principal, cost Cost) (release func(), err error) {
	switch {
	case p.Attempt != api.AttemptID{}:
		// A user's AMs do not share turns: the heartbeat policy paces them, by the backlog that they make.
		return c.masters.Acquire(ctx, p.Attempt, 1)
	case cost == Costly:
		return c.awaitCostlyTurn(ctx, p.Account)
	case cost == Bulky:
		return c.awaitBulkyTurn(ctx, p.Account)
	case p.Kind == Anonymous, p.Kind == User && cost == Quick:
		return c.quick.Acquire(ctx, p.Account, 1)
	}
	return func() {}, nil
}

// awaitCostlyTurn also waits while the account's readers are far behind, so that the next reply will fit the spool.
func (c *Controller) awaitCostlyTurn(ctx context.Context, a Account) (release func(), err error) {
	releaseShare, err := c.costly.shares.Acquire(ctx, a, 1)
	if err != nil {
		return nil, err
	}
	if err := c.spool.awaitRoom(ctx, spoolUser{a, replies}); err != nil {
		releaseShare()
		return nil, err
	}
	return c.costly.acquireTotal(ctx, a, 1, releaseShare)
}

func (c *Controller) awaitBulkyTurn(ctx context.Context, a Account) (release func(), err error) {
	endTurn, err := c.awaitCostlyTurn(ctx, a)
	if err != nil {
		return nil, err
	}
	releaseMemory, err := c.AwaitMemory(ctx, a, BodyMemory)
	if err != nil {
		endTurn()
		return nil, err
	}
	return func() {
		releaseMemory()
		endTurn()
	}, nil
}

// AwaitMemory waits until the account may decode a body of the given size. Call it during a turn.
func (c *Controller) AwaitMemory(ctx context.Context, a Account, bytes int64) (release func(), err error) {
	bytes = min(bytes, BodyMemory)
	releaseShare, err := c.memory.shares.Acquire(ctx, a, bytes)
	if err != nil {
		return nil, err
	}
	return c.memory.acquireTotal(ctx, a, bytes, releaseShare)
}

// AllowUnspooled lets a few replies that got [ErrSpoolFull] be sent from memory, so that reads go
// on when the disk is full. It refuses the others, since a reply that waited would be in memory too.
func (c *Controller) AllowUnspooled(a Account) (release func(), err error) {
	ended, end := context.WithCancel(context.Background())
	end()
	release, err = c.unspooled.shares.Acquire(ended, a, 1)
	if err == nil {
		release, err = c.unspooled.acquireTotal(ended, a, 1, release)
	}
	if err != nil {
		return nil, busy("the spool has no room for this reply to %v, and earlier replies are still being read; "+
			"read or close those, or have the operator free disk space or raise --spool-mb", a)
	}
	return release, nil
}

// pool has a share for each account, and a total for each kind. An account queues for the
// total only with what its share allows, so a flood from one does not lengthen the others' wait.
type pool struct {
	shares *Shares[Account]
	totals [kindCount]*semaphore.Weighted
}

func newPool(share, total int64) *pool {
	p := &pool{shares: NewShares[Account](share)}
	for kind := range p.totals {
		p.totals[kind] = semaphore.NewWeighted(total)
	}
	return p
}

// acquireTotal follows the acquisition of a share, which it releases with the total, or at once if it fails.
func (p *pool) acquireTotal(ctx context.Context, a Account, n int64, releaseShare func()) (release func(), err error) {
	total := p.totals[a.Kind]
	if err := acquire(ctx, total, n); err != nil {
		releaseShare()
		return nil, err
	}
	return func() {
		total.Release(n)
		releaseShare()
	}, nil
}

// ErrInterrupted ends a request whose context has ended. If its caller is still there, the server is stopping.
var ErrInterrupted = api.Errorf(api.CodeUnavailable, "", "the request was interrupted before it was answered; repeat it")

// busy returns a refusal that clients repeat by themselves.
func busy(format string, args ...any) error {
	return &api.Error{Code: api.CodeUnavailable, Message: fmt.Sprintf(format, args...), RetryAfterMs: 1000}
}
