//go:build all

package node

import (
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/test/rig"
)

// The tests in this file change users, mount file systems and make cgroups.

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatalf("%v (this test needs root)", err)
	}
}

// publicDir is a temporary directory that every user can enter and write to.
func publicDir(t *testing.T) string {
	t.Helper()
	dir, err := os.MkdirTemp("/tmp", "public") //nolint:usetesting // that of the test lies in a private one
	must(t, err, os.Chmod(dir, 0o777))
	t.Cleanup(func() { must(t, os.RemoveAll(dir)) })
	return dir
}

// smallDisk mounts a file system of 1 MB.
func smallDisk(t *testing.T, dir string) string {
	t.Helper()
	must(t, syscall.Mount("tmpfs", dir, "tmpfs", 0, "size=1m"))
	t.Cleanup(func() { must(t, syscall.Unmount(dir, syscall.MNT_DETACH)) })
	return dir
}

// newRootHarness has the defaults of a root agent, and a data directory that only root can reach.
func newRootHarness(t *testing.T, workDir string) *harness {
	t.Helper()
	if os.Geteuid() != 0 {
		t.Fatal("this test needs root")
	}
	scratch := publicDir(t)
	h := newHarness(t)
	h.scratch, h.cfg.User, h.cfg.WorkDir = scratch, "", workDir
	return h
}

func entriesOf(dir string) []string {
	names, _ := filepath.Glob(filepath.Join(dir, "*"))
	return names
}

func TestUnderRootAContainerRunsAsNobodyAndOwnsItsDirectory(t *testing.T) {
	h := newRootHarness(t, publicDir(t))
	h.start()
	j := h.launch(`set -e; id -un; id -G | grep -cw 0 || :; echo $USER
		cd /; "$HOME/bin/run.sh"; echo changed >"$HOME/bin/run.sh"; touch "$HOME/bin/new"; echo complaint >/dev/stderr
		for path in $DATA/node.json $DATA/containers /proc/$PPID/environ /proc/$PPID/cwd/live "$HOME/../."; do
			if [ -r "$path" ]; then echo "reads $path"; fi
		done
		if kill -0 $PPID 2>/dev/null; then echo "signals its supervisor"; fi`, func(j *job) {
		j.Launch.Environment["DATA"], j.Launch.Files = h.cfg.DataDir, api.Entries{"bin/run.sh": "echo by its full path"}
	})
	h.awaitEnd(j, 0, "")
	if h.stdout(j) != "nobody\n0\nnobody\nby its full path\n" {
		t.Errorf("stdout is %q", h.stdout(j))
	}
	wantContains(t, string(h.log(j, api.Stderr, 0, 100).Data), "complaint")
	rig.Eventually(t, "its files are in the data directory", func() bool {
		return exists(h.path("retired", j.ID, "work", "bin", "new"))
	})
	if left := entriesOf(h.cfg.WorkDir); len(left) > 0 {
		t.Errorf("it left %v", left)
	}
}

func TestWorkOnAnotherDiskIsClosedAtTheEndAndRemovedInTime(t *testing.T) {
	h := newRootHarness(t, smallDisk(t, publicDir(t)))
	stop := h.start()
	h.awaitEnd(h.launch(`echo secret >result; chmod 777 . result; echo $PWD >$S/first`), 0, "")
	if !exists(h.line("first") + "/result") {
		t.Error("the result was not kept")
	}
	h.awaitEnd(h.launch(`cat $(cat $S/first)/result`), 1, "")
	stop()
	h.cfg.Retention = time.Nanosecond
	h.start()
	rig.Eventually(t, "the work directory is empty", func() bool { return len(entriesOf(h.cfg.WorkDir)) == 0 })
}

func TestResourceIsReadWithTheRightsOfTheContainersUser(t *testing.T) {
	h := newRootHarness(t, publicDir(t))
	in := func(name string) string { return filepath.Join(h.scratch, name) }
	hidden := filepath.Join(h.cfg.DataDir, "readable-but-for-its-directory")
	must(t, os.WriteFile(in("public"), nil, 0o644), os.WriteFile(in("of-roots-group"), nil, 0o640),
		os.WriteFile(hidden, nil, 0o644), os.Symlink(in("of-roots-group"), in("link")))
	h.start()
	h.awaitEnd(h.launch("test -O got", resource("got", api.ResourceFile, "file://"+in("public"))), 0, "")
	for _, path := range []string{in("of-roots-group"), in("link"), hidden, filepath.Join(h.cfg.DataDir, stateName)} {
		j := h.launch("true", resource("got", api.ResourceFile, "file://"+path))
		wantContains(t, h.awaitEnd(j, -1, "").Diagnostics, "permission denied")
	}
}

func TestNodeRefusesToStartWhereItsContainersWouldBeUnsafeOrStuck(t *testing.T) {
	h := newRootHarness(t, t.TempDir())
	_, err := Open(h.cfg)
	wantContains(t, err, "cannot run a container as nobody in "+h.cfg.WorkDir)

	token := filepath.Join(h.scratch, "a token")
	must(t, os.WriteFile(token, nil, 0o644))
	h.cfg.WorkDir, h.cfg.Private = publicDir(t), []string{"", token}
	_, err = Open(h.cfg)
	wantContains(t, err, "who can read "+token)
	must(t, os.Chmod(token, 0o600))
	h.start()
}

// newCgroup makes a cgroup v2 for one test. Removing it fails if anything was left in it.
func newCgroup(t *testing.T) string {
	t.Helper()
	mount := "/sys/fs/cgroup"
	if !exists(mount + "/cgroup.controllers") {
		mount += "/unified"
	}
	dir := filepath.Join(mount, "rmserver-test-"+rand.Text())
	must(t, os.Mkdir(dir, 0o755))
	t.Cleanup(func() { must(t, syscall.Rmdir(dir)) })
	return dir
}

// The kernel enforces memory here if it has the controller on cgroup v2, and the memory monitor if not.
func TestCgroupHoldsAllOfAContainerAndGoesWithIt(t *testing.T) {
	cgroup := newCgroup(t)
	h := newRootHarness(t, publicDir(t))
	h.cfg.Cgroup = cgroup
	h.start()
	// The daemon takes the mark of another container, so only the cgroup shows whose it is.
	other := h.launch("bash -c 'ulimit -x' >$S/mark; await never")
	disguised := daemon("daemon", "ulimit -S -x "+h.line("mark")+";")
	j := h.launch("grep ^0:: /proc/self/cgroup; "+disguised+"await go", grace(50*time.Millisecond))
	pid := h.pid("daemon")
	h.touch("go")
	h.awaitEnd(j, 0, "")
	if running(pid) || exists(filepath.Join(cgroup, j.ID)) {
		t.Error("the daemon or the cgroup is still there")
	}
	wantContains(t, h.stdout(j), filepath.Base(cgroup)+"/"+j.ID)

	end := h.awaitEnd(h.launch("sh hold.sh 80", memory(64)), 137, api.StopMemory)
	wantMemoryKill(t, end, 64)
	controllers, _ := os.ReadFile(filepath.Join(cgroup, "cgroup.controllers"))
	if byKernel := strings.Contains(string(controllers), "memory"); byKernel {
		limit := h.launch("cat "+cgroup+"/$(sed -n 's|^0::.*/||p' /proc/self/cgroup)/memory.max", memory(64))
		h.awaitEnd(limit, 0, "")
		wantContains(t, h.stdout(limit), "67108864")
	}
	t.Logf("with the controllers %q: %s", controllers, end.Diagnostics)
	h.stop(other)
	h.awaitEnd(other, 143, api.StopOrdered)
}

func TestCgroupIsDelegatedOnceItIsMarkedSo(t *testing.T) {
	cgroup := newCgroup(t)
	before := isDelegated(cgroup)
	must(t, syscall.Setxattr(cgroup, "user.delegate", []byte("1"), 0))
	if before || !isDelegated(cgroup) {
		t.Errorf("delegated before: %v, after: %v", before, isDelegated(cgroup))
	}
}
