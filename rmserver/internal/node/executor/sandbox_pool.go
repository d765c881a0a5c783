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

// How long a sandbox waits for its application's next container, and then for its user's next application.
const (
	sandboxLinger       = 100 * time.Millisecond
	idleSandboxLifetime = time.Second
)

// appSandbox isolates the containers of one application. They share it, so
// that only the first pays for the namespaces and the mounts.
type appSandbox struct {
	*reusableSandbox
	app    api.AppID
	policy isolation.Policy
	// open sets it up, and returns the same to every caller.
	open func() (sandboxParent, error)

	// The pool's mutex guards these.
	isOpen   bool
	users    int
	releases int
}

// sandboxPool has the sandboxes of a supervisor.
type sandboxPool struct {
	dir     Dir
	fork    forkFunc
	closing chan struct{}
	tasks   sync.WaitGroup

	mu    sync.Mutex
	byApp map[api.AppID]*appSandbox
	idle  []*idleSandbox // the oldest first
}

// idleSandbox is one stay of a sandbox among the idle ones.
type idleSandbox struct{ *reusableSandbox }

func newSandboxPool(dir Dir, fork forkFunc) *sandboxPool {
	return &sandboxPool{dir: dir, fork: fork, closing: make(chan struct{}), byApp: map[api.AppID]*appSandbox{}}
}

// acquire returns the sandbox for a container's first order, which may not be open yet. The caller must release it.
// appDir is the application's own directory, if it has one.
func (p *sandboxPool) acquire(o Order, appDir sandboxDir) *appSandbox {
	id, _ := api.ParseContainerID(o.ID) // checked when the order arrived
	app, settings := id.Attempt.App, o.Launch.Sandbox
	p.mu.Lock()
	defer p.mu.Unlock()
	box := p.byApp[app]
	if box == nil || box.isOpen && box.init.hasEnded() {
		kind := sandboxKind{user: cmp.Or(o.User, app.String()), workDir: settings.WorkDir, restricted: settings.Isolation.Restricted}
		sandbox := &reusableSandbox{kind: kind, dir: appDir, inAppDir: true}
		if appDir == "" {
			reused := p.takeIdle(func(s *idleSandbox) bool { return s.kind == kind && !s.init.hasEnded() })
			sandbox = cmp.Or(reused, &reusableSandbox{kind: kind, dir: p.dir.newSandboxDir(settings)})
		}
		box = &appSandbox{reusableSandbox: sandbox, app: app, policy: *settings.Isolation}
		box.open = sync.OnceValues(func() (sandboxParent, error) { return p.open(box) })
		p.byApp[app] = box
	}
	box.users++
	return box
}

// takeIdle removes the newest idle sandbox that matches, or returns nil. The caller holds p.mu.
func (p *sandboxPool) takeIdle(matches func(*idleSandbox) bool) *reusableSandbox {
	for i, s := range slices.Backward(p.idle) {
		if matches(s) {
			p.idle = slices.Delete(p.idle, i, i+1)
			return s.reusableSandbox
		}
	}
	return nil
}

func (p *sandboxPool) open(box *appSandbox) (sandboxParent, error) {
	err := box.setUp(p.dir, p.fork, box.policy)
	p.mu.Lock()
	defer p.mu.Unlock()
	if err != nil {
		p.forget(box) // the next container tries again
		return nil, err
	}
	box.isOpen = true
	return box.init, nil
}

// release takes box from its application a little later, unless another container has acquired it by then.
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
		p.sleep(sandboxLinger)
		if !p.forgetIfUnused(box, releases) {
			return
		}
		if box.isOpen && !box.inAppDir && box.renew(p.dir, p.fork, box.policy) == nil && p.offer(box.reusableSandbox) {
			return
		}
		if err := box.close(p.dir); err != nil {
			log.Printf("cannot clean up after %s: %v", box.app, err)
		}
	})
}

// forgetIfUnused forgets box if no container has used it since its release with the given number.
func (p *sandboxPool) forgetIfUnused(box *appSandbox, releases int) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	unused := box.users == 0 && box.releases == releases
	if unused {
		p.forget(box)
	}
	return unused
}

// forget keeps later containers from acquiring box. The caller holds p.mu.
func (p *sandboxPool) forget(box *appSandbox) {
	if p.byApp[box.app] == box {
		delete(p.byApp, box.app)
	}
}

// offer keeps a sandbox idle for a while, and reports whether an application took it.
func (p *sandboxPool) offer(s *reusableSandbox) bool {
	stay := &idleSandbox{s}
	p.mu.Lock()
	p.idle = append(p.idle, stay)
	p.mu.Unlock()
	p.sleep(idleSandboxLifetime)
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.takeIdle(func(other *idleSandbox) bool { return other == stay }) == nil
}

// sleep returns early if the pool is closing.
func (p *sandboxPool) sleep(d time.Duration) {
	select {
	case <-time.After(d):
	case <-p.closing:
	}
}

// close returns when every sandbox is gone. All must have been released.
func (p *sandboxPool) close() {
	close(p.closing)
	p.tasks.Wait()
}
