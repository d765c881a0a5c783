package executor

import (
	"log"
	"slices"
	"sync"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/node/isolation"
)

const (
	// sandboxLinger is how long a sandbox waits for its application's next container.
	sandboxLinger = 200 * time.Millisecond
	// spareLifetime is how long the init process that is started ahead of time waits for an application.
	spareLifetime = 10 * time.Second
)

// sandboxParent is the first process of a sandbox's namespaces.
type sandboxParent interface {
	parent
	// enter completes the sandbox. It is called once, before spawn.
	enter(policy isolation.Policy, work string) error
	hasEnded() bool
	// close returns when no process of the sandbox is left.
	close()
}

// appSandbox isolates the containers of one application. They share it, so
// that only the first pays for the namespaces, the mounts and the start of an init process.
type appSandbox struct {
	app api.AppID
	dir sandboxDir
	// open sets it up, and returns the same to every caller.
	open func() (sandboxParent, error)

	// The pool's mutex guards these.
	init     sandboxParent // once it is open
	users    int
	releases int
}

// sandboxPool has the sandboxes of a supervisor.
type sandboxPool struct {
	dir     Dir
	fork    forkFunc
	spare   chan sandboxParent // offers an init process that belongs to no application yet
	closing chan struct{}
	tasks   sync.WaitGroup

	mu       sync.Mutex
	byApp    map[api.AppID]*appSandbox
	hasSpare bool
}

func newSandboxPool(dir Dir, fork forkFunc) *sandboxPool {
	return &sandboxPool{
		dir: dir, fork: fork, spare: make(chan sandboxParent), closing: make(chan struct{}), byApp: map[api.AppID]*appSandbox{},
	}
}

// acquire returns the sandbox of a container's application, which may not be open yet. The caller must release it.
func (p *sandboxPool) acquire(containerID string, settings Sandbox) *appSandbox {
	id, _ := api.ParseContainerID(containerID) // checked when the order arrived
	p.mu.Lock()
	defer p.mu.Unlock()
	box := p.byApp[id.Attempt.App]
	if box == nil || box.init != nil && box.init.hasEnded() {
		box = &appSandbox{app: id.Attempt.App, dir: p.dir.newSandboxDir(settings)}
		box.open = sync.OnceValues(func() (sandboxParent, error) { return p.open(box, *settings.Isolation) })
		p.byApp[box.app] = box
	}
	box.users++
	return box
}

func (p *sandboxPool) open(box *appSandbox, policy isolation.Policy) (sandboxParent, error) {
	init, err := p.prepare(box.dir, policy)
	p.mu.Lock()
	defer p.mu.Unlock()
	if err != nil {
		p.forget(box) // the next container tries again
		return nil, err
	}
	box.init = init
	if !p.hasSpare {
		p.hasSpare = true
		p.tasks.Go(p.offerSpare)
	}
	return init, nil
}

func (p *sandboxPool) prepare(dir sandboxDir, policy isolation.Policy) (init sandboxParent, err error) {
	if err := p.dir.createSandboxDir(dir); err != nil {
		return nil, err
	}
	select {
	case init = <-p.spare:
	default:
	}
	if init == nil || init.hasEnded() {
		init, err = startInit(p.fork)
		if err != nil {
			return nil, err
		}
	}
	policy.Hidden = append(slices.Clone(policy.Hidden), string(dir))
	if err := init.enter(policy, dir.shared()); err != nil {
		init.close()
		return nil, err
	}
	return init, nil
}

// offerSpare starts an init process ahead of time, so that the next application does not wait for a Go runtime to start.
func (p *sandboxPool) offerSpare() {
	defer func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.hasSpare = false
	}()
	init, err := startInit(p.fork)
	if err != nil {
		return
	}
	select {
	case p.spare <- init:
		return
	case <-time.After(spareLifetime):
	case <-p.closing:
	}
	init.close()
}

// release closes box a little later, unless another container has acquired it by then.
func (p *sandboxPool) release(box *appSandbox) {
	p.mu.Lock()
	defer p.mu.Unlock()
	box.users--
	box.releases++
	if box.users > 0 {
		return
	}
	releases := box.releases
	p.tasks.Go(func() {
		select {
		case <-time.After(sandboxLinger):
		case <-p.closing:
		}
		p.closeIfUnused(box, releases)
	})
}

// closeIfUnused closes box if no container has used it since its release with the given number.
func (p *sandboxPool) closeIfUnused(box *appSandbox, releases int) {
	p.mu.Lock()
	unused := box.users == 0 && box.releases == releases
	if unused {
		p.forget(box)
	}
	init := box.init
	p.mu.Unlock()
	if !unused {
		return
	}
	if init != nil {
		init.close()
	}
	if err := p.dir.removeSandboxDir(box.dir.name()); err != nil {
		log.Printf("cannot clean up after %s: %v", box.app, err)
	}
}

// forget keeps later containers from acquiring box. The caller holds p.mu.
func (p *sandboxPool) forget(box *appSandbox) {
	if p.byApp[box.app] == box {
		delete(p.byApp, box.app)
	}
}

// close returns when every sandbox is gone. All must have been released.
func (p *sandboxPool) close() {
	close(p.closing)
	p.tasks.Wait()
}
