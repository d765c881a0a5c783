package executor

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"maps"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

const shell = "/bin/sh"

// errStopped means that the container was ordered to stop before the shell had started.
var errStopped = errors.New("stopped")

// newContainer is a container with its first order.
type newContainer struct {
	*container
	first Order
}

// place is what a container shares with the others of its application.
type place struct {
	box    *appSandbox // nil if it is not isolated
	appDir sandboxDir  // empty if its launch asks for none
}

// runAll claims containers that were ordered together, and runs each. One sync, in
// the background while their launches are prepared, makes all the claims durable.
func (s *supervisor) runAll(batch []newContainer) {
	claimErrs := make([]error, len(batch))
	for i, ctr := range batch {
		claimErrs[i] = s.dir.claim(ctr.first.ID)
	}
	syncClaims := sync.OnceValue(s.dir.syncClaims)
	for i, ctr := range batch {
		if errors.Is(claimErrs[i], fs.ErrExist) {
			go s.reportEarlierRun(ctr.container, ctr.first.ID)
		} else {
			go s.run(ctr.container, ctr.first, claimErrs[i], syncClaims)
		}
	}
	_ = syncClaims()
}

// reportEarlierRun publishes the end of a container that had been claimed before.
func (s *supervisor) reportEarlierRun(ctr *container, id string) {
	r := s.dir.read(id)
	if !r.HasEnded() {
		r = s.endOrphaned(r)
	}
	s.publish(ctr, r.Status)
}

// run takes a container from its claim to its end. err says why it could not be claimed.
func (s *supervisor) run(ctr *container, first Order, err error, syncClaim func() error) {
	r := record{Status: Status{ID: first.ID, Isolated: first.isolated()}, User: first.User}
	var p *process
	release := func() {}
	stop, _ := s.desiredState(ctr)
	switch {
	case stop != "":
		err = errStopped
	case first.Launch == nil:
		r.Diagnostics = "The node has no record of the container. Its data directory may have been replaced."
	case err == nil:
		var at place
		at.appDir, err = s.prepareAppDir(first)
		if err != nil {
			break
		}
		if first.Launch.Sandbox.Isolation != nil {
			at.box = s.sandboxes.acquire(first, at.appDir)
			release = func() { s.sandboxes.release(at.box) }
		}
		err = s.disks.watch(ctr, first, at)
		if err == nil {
			p, err = s.launch(ctr, &r, first.Launch, at, syncClaim)
		}
	}
	switch {
	case errors.Is(err, errStopped):
		r.StoppedBy, _ = s.desiredState(ctr)
		r.Diagnostics = "The container was stopped before its process started."
	case err != nil:
		r.StoppedBy, r.Diagnostics = s.disks.explainFailedLaunch(ctr, first.Launch, err)
	case p != nil:
		r.Started, r.Group = time.Now(), p.group
		s.disks.started(ctr, p)
		s.store(r)
		s.publish(ctr, r.Status)
		s.awaitEnd(ctr, p, &r.Status)
		s.dir.explainMissingHadoop(&r, first.Launch.HadoopAdvice)
	}
	_ = syncClaim()
	s.disks.settle(ctr, &r.Status)
	r = s.finish(r)
	s.disks.forget(ctr)
	release()
	s.publish(ctr, r.Status)
}

// launch starts the shell, once the claim is durable.
func (s *supervisor) launch(ctr *container, r *record, l *Launch, at place, syncClaim func() error) (*process, error) {
	r.Group = newGroup()
	if l.Sandbox.Cgroup != "" {
		r.Group.Cgroup = cgroup(filepath.Join(l.Sandbox.Cgroup, r.ID))
	}
	if at.box != nil {
		r.WorkDir = at.box.dir.workDir(r.ID)
	}
	r.noteCleanUp(l)
	// This record lets a later supervisor find the processes. It also allocates the disk
	// block that the later records go into, so on a full disk the launch fails here.
	if err := s.dir.write(*r); err != nil {
		return nil, err
	}
	parent, work, err := s.prepare(r.ID, l, at.box)
	if err != nil {
		return nil, err
	}
	enforced, err := r.Group.Cgroup.create(l)
	if err != nil {
		return nil, err
	}
	if err := s.fetchResources(ctr, parent, r.Group, work, l); err != nil {
		return nil, err
	}

	p := &process{parent: parent, group: r.Group, memoryBytes: l.MemoryBytes}
	fds := []uintptr{uintptr(syscall.Stdin)} // ours is /dev/null
	for _, name := range []string{api.Stdout, api.Stderr} {
		log, w, err := newCapture(s.dir.path(liveName, r.ID, name), l.MaxLogBytes)
		if err != nil {
			return nil, err
		}
		defer func() { _ = w.Close() }() // which also ends the capture, if no process starts
		if a := l.Sandbox.Account; a != nil {
			_ = w.Chown(int(a.UID), int(a.GID)) // or Linux would not let it open /dev/stdout and /dev/stderr
		}
		p.logs = append(p.logs, log)
		fds = append(fds, w.Fd())
	}
	if err := syncClaim(); err != nil {
		return nil, err
	}
	p.exited, err = parent.spawn(&p.group, shell, []string{shell, "-c", l.Command}, &syscall.ProcAttr{
		Dir: work, Env: l.environ(work, at.appDir), Files: fds, Sys: &syscall.SysProcAttr{Credential: l.Sandbox.Account.credential()},
	})
	if err != nil {
		return nil, l.spawnError(shell, err)
	}
	if !enforced.Memory && p.memoryBytes > 0 {
		s.memory.add(p)
	}
	return p, nil
}

// prepare creates a container's working directory, and returns that and the parent of its processes.
func (s *supervisor) prepare(id string, l *Launch, box *appSandbox) (parent, string, error) {
	if box == nil {
		work, err := s.dir.makeWorkDir(id, l)
		return s.children, work, err
	}
	init, err := box.open()
	if err != nil {
		return nil, "", nodeFaultError{fmt.Errorf("isolating it: %w", err)}
	}
	return init, box.dir.workDir(id), box.dir.makeWorkDir(id, l)
}

func (l *Launch) environ(work string, appDir sandboxDir) (env []string) {
	variables := map[string]string{}
	maps.Copy(variables, l.Environment)
	variables["HOME"] = cmp.Or(variables["HOME"], work)
	// Spark takes CONTAINER_ID for a sign of YARN, and then does not start without this.
	variables[LocalDirVariable] = cmp.Or(variables[LocalDirVariable], work)
	for name, path := range l.Paths {
		variables[name] = filepath.Join(work, path)
	}
	if l.LogDir {
		variables[LogDirVariable] = filepath.Join(work, logDirName)
	}
	if appDir != "" {
		variables[LocalDirVariable] = appDir.local()
	}
	for name, value := range variables {
		env = append(env, name+"="+value)
	}
	return env
}

// finish cleans up after a container that has no process left, and records its end.
func (s *supervisor) finish(r record) record {
	s.dir.keepLogDir(r)
	s.dir.removePrivateFiles(r)
	r.Ended = time.Now()
	if err := errors.Join(r.Group.Cgroup.remove(), s.dir.removeSharedResources(r)); err != nil {
		log.Printf("cannot clean up after %s: %v", r.ID, err)
	}
	if r.WorkDir != "" {
		s.dir.takeWorkDir(r.ID, r.WorkDir)
	} else {
		s.dir.closeWorkDir(r.ID)
	}
	s.store(r)
	return r
}
