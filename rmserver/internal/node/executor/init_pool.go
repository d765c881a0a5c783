package executor

import (
	"slices"
	"sync"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/node/isolation"
)

const (
	// idleInitLifetime is how long an init process waits for an application.
	idleInitLifetime = 10 * time.Second
	// spareDelay keeps the start of a spare from slowing down the launch that took the last one.
	spareDelay = 20 * time.Millisecond
)

// sandboxParent is an init process: the first of a pid namespace, and the parent of a sandbox's containers.
type sandboxParent interface {
	parent
	// enter sets up a sandbox, in which spawn starts processes until leave takes it down.
	enter(policy isolation.Policy, work string) error
	leave() error
	hasEnded() bool
	// close returns when no process of the namespace is left.
	close()
}

// initOwner says whose applications an init process has served. They may have changed its priority
// or its limits, so it serves nobody else's. The zero value is that of a spare, which has served none.
type initOwner struct {
	user       string
	restricted bool
}

// initPool keeps idle init processes, because starting a Go runtime costs several times as much as the rest of a launch.
// Those that are left exit with the supervisor.
type initPool struct {
	fork forkFunc

	mu    sync.Mutex
	idle  []*idleInit // the oldest first
	spare *time.Timer // while one is about to be started
}

type idleInit struct {
	sandboxParent
	owner initOwner
}

// take returns an init process that is in no sandbox.
func (p *initPool) take(owner initOwner) (sandboxParent, error) {
	if init := p.remove(func(i *idleInit) bool { return i.owner == owner && !i.hasEnded() }); init != nil {
		return init, nil
	}
	init := p.remove(func(i *idleInit) bool { return i.owner == initOwner{} && !i.hasEnded() })
	p.mu.Lock()
	if p.spare == nil {
		p.spare = time.AfterFunc(spareDelay, p.startSpare)
	}
	p.mu.Unlock()
	if init != nil {
		return init, nil
	}
	return startInit(p.fork)
}

// remove takes the newest idle process that matches out of the pool, or returns nil.
func (p *initPool) remove(matches func(*idleInit) bool) sandboxParent {
	p.mu.Lock()
	defer p.mu.Unlock()
	for i, init := range slices.Backward(p.idle) {
		if matches(init) {
			p.idle = slices.Delete(p.idle, i, i+1)
			return init.sandboxParent
		}
	}
	return nil
}

func (p *initPool) startSpare() {
	if init, err := startInit(p.fork); err == nil {
		p.keep(init, initOwner{})
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.spare = nil
}

// giveBack takes down the sandbox that init is in, and keeps init if that works.
func (p *initPool) giveBack(init sandboxParent, owner initOwner) {
	if init.leave() != nil {
		init.close()
		return
	}
	p.keep(init, owner)
}

func (p *initPool) keep(init sandboxParent, owner initOwner) {
	idle := &idleInit{init, owner}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, idle)
	time.AfterFunc(idleInitLifetime, func() {
		if p.remove(func(i *idleInit) bool { return i == idle }) != nil {
			init.close()
		}
	})
}
