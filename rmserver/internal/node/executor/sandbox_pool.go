package executor

import (
	"cmp"
	"log"
	"slices"
	"sync"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/node/isolation"
)

// sandboxLinger is how long a sandbox waits for its application's next container.
const sandboxLinger = 100 * time.Millisecond

// appSandbox isolates the containers of one application. They share it, so
// that only the first pays for the namespaces and the mounts.
type appSandbox struct {
	app   api.AppID
	dir   sandboxDir
	owner initOwner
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
	inits   *initPool
	closing chan struct{}
	tasks   sync.WaitGroup

	mu    sync.Mutex
	byApp map[api.AppID]*appSandbox
}

func newSandboxPool(dir Dir, fork forkFunc) *sandboxPool {
	return &sandboxPool{dir: dir, inits: &initPool{fork: fork}, closing: make(chan struct{}), byApp: map[api.AppID]*appSandbox{}}
}

// acquire returns the sandbox for a container's first order, which may not be open yet. The caller must release it.
func (p *sandboxPool) acquire(o Order) *appSandbox {
	settings := o.Launch.Sandbox
	id, _ := api.ParseContainerID(o.ID) // checked when the order arrived
	p.mu.Lock()
	defer p.mu.Unlock()
	box := p.byApp[id.Attempt.App]
	if box == nil || box.init != nil && box.init.hasEnded() {
		box = &appSandbox{app: id.Attempt.App, dir: p.dir.newSandboxDir(settings)}
		box.owner = initOwner{user: cmp.Or(o.User, box.app.String()), restricted: settings.Isolation.Restricted}
		box.open = sync.OnceValues(func() (sandboxParent, error) { return p.open(box, *settings.Isolation) })
		p.byApp[box.app] = box
	}
	box.users++
	return box
}

func (p *sandboxPool) open(box *appSandbox, policy isolation.Policy) (sandboxParent, error) {
	init, err := p.prepare(box, policy)
	p.mu.Lock()
	defer p.mu.Unlock()
	if err != nil {
		p.forget(box) // the next container tries again
		return nil, err
	}
	box.init = init
	return init, nil
}

func (p *sandboxPool) prepare(box *appSandbox, policy isolation.Policy) (sandboxParent, error) {
	if err := p.dir.createSandboxDir(box.dir); err != nil {
		return nil, err
	}
	init, err := p.inits.take(box.owner)
	if err != nil {
		return nil, err
	}
	policy.Hidden = append(slices.Clone(policy.Hidden), string(box.dir))
	if err := init.enter(policy, box.dir.shared()); err != nil {
		init.close()
		return nil, err
	}
	return init, nil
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
		p.inits.giveBack(init, box.owner)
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
