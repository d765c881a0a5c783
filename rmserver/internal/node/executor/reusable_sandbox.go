package executor

import (
	"errors"
	"slices"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/node/disk"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/node/isolation"
)

// sandboxParent is an init process: the first of a pid namespace, and the parent of a sandbox's containers.
type sandboxParent interface {
	parent
	// enter sets up the other namespaces, in which spawn starts processes until leave takes them down.
	enter(policy isolation.Policy, work string) error
	leave() error
	hasEnded() bool
	// close returns when no process of the namespace is left.
	close()
}

// sandboxKind is what two applications must have in common to use a sandbox one after the other. The
// user is part of it, because an application may have changed the priority or the limits of the init process.
type sandboxKind struct {
	user, workDir string
	restricted    bool
}

// reusableSandbox is an init process and its directory. It serves one application after another, because starting
// a Go runtime costs several times as much as the rest of a launch. Each gets new mounts and an empty directory.
type reusableSandbox struct {
	kind sandboxKind
	dir  sandboxDir
	// inAppDir says that dir is one application's own. It is neither created nor removed here, and no other application follows.
	inAppDir bool

	init       sandboxParent // nil until it is first set up
	conditions string        // under which init has entered, or empty if it has not
}

// setUp sets the sandbox up for the policy, unless that has been done and nothing has changed since.
func (s *reusableSandbox) setUp(d Dir, fork forkFunc, policy isolation.Policy) (err error) {
	if s.init == nil && !s.inAppDir {
		if err := d.createSandboxDir(s.dir); err != nil {
			return err
		}
	}
	if s.init == nil {
		s.init, err = startInit(fork)
		if err != nil {
			return err
		}
	}
	conditions := policy.Conditions()
	if conditions == s.conditions {
		return nil
	}
	if err := s.leave(); err != nil {
		return err
	}
	policy.Hidden = append(slices.Clone(policy.Hidden), string(s.dir))
	policy.ReadOnly = append(slices.Clone(policy.ReadOnly), isolation.Resolve(s.dir.resources())...)
	if err := s.init.enter(policy, s.dir.shared()); err != nil {
		return err
	}
	s.conditions = conditions
	return nil
}

func (s *reusableSandbox) leave() error {
	if s.conditions == "" {
		return nil
	}
	s.conditions = ""
	return s.init.leave()
}

// renew discards what an application has left in a sandbox, and sets it up for the next.
func (s *reusableSandbox) renew(d Dir, fork forkFunc, policy isolation.Policy) error {
	if err := s.leave(); err != nil {
		return err
	}
	if err := errors.Join(disk.RemoveAll(s.dir.shared()), s.dir.createShared()); err != nil {
		return err
	}
	return s.setUp(d, fork, policy)
}

func (s *reusableSandbox) close(d Dir) error {
	if s.init != nil {
		s.init.close()
	}
	if s.inAppDir {
		return nil
	}
	return d.removeSandboxDir(s.dir.name())
}
