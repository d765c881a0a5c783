package executor

import (
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/node/isolation"
)

// Sandbox is what confines the containers of a node. Its zero value runs them as
// the supervisor's user, with no cgroup and no isolation.
type Sandbox struct {
	// Account is the user that containers run as, if not the supervisor's. The supervisor must then be root.
	Account *Account `json:"account,omitempty"`
	// WorkDir holds their working directories while they run as an Account, which
	// cannot enter the data directory.
	WorkDir string `json:"workDir,omitempty"`
	// Cgroup is the directory of a cgroup v2 under which each container gets its own.
	Cgroup string `json:"cgroup,omitempty"`
	// Isolation, if set, gives each application namespaces of its own.
	Isolation *isolation.Policy `json:"isolation,omitempty"`
}

// Account is a user of the machine.
type Account struct {
	UID    uint32   `json:"uid"`
	GID    uint32   `json:"gid"`
	Groups []uint32 `json:"groups,omitempty"`
}

// credential is nil for a nil account.
func (a *Account) credential() *syscall.Credential {
	if a == nil {
		return nil
	}
	return &syscall.Credential{Uid: a.UID, Gid: a.GID, Groups: a.Groups}
}

// switchTo permanently makes a the user of this process. It does nothing for a nil account.
func (a *Account) switchTo() error {
	if a == nil {
		return nil
	}
	groups := make([]int, len(a.Groups))
	for i, id := range a.Groups {
		groups[i] = int(id)
	}
	return errors.Join(syscall.Setgroups(groups), syscall.Setgid(int(a.GID)), syscall.Setuid(int(a.UID)))
}

// ProbeAccount checks that a container's shell can run as the account, and returns
// those of the absolute paths that it can read.
func (s Sandbox) ProbeAccount(paths []string) (readable []string, err error) {
	if err := unix.Access(s.WorkDir, unix.W_OK); err != nil { // to create a file there would fail on a full disk
		return nil, err
	}
	const script = `for path; do if [ -r "$path" ]; then printf '%s\0' "$path"; fi; done`
	cmd := exec.Command(shell, append([]string{"-c", script, shell}, paths...)...)
	cmd.Dir, cmd.Env, cmd.SysProcAttr = s.WorkDir, []string{}, &syscall.SysProcAttr{Credential: s.Account.credential()}
	out, err := cmd.Output()
	return strings.FieldsFunc(string(out), func(r rune) bool { return r == 0 }), err
}

// ProbeIsolation checks that a container's shell can run in a sandbox with the policy.
func (s Sandbox) ProbeIsolation(policy isolation.Policy) error {
	init, err := startInit(forkAndWait)
	if err != nil {
		return err
	}
	defer init.close()
	if err := init.enter(policy, ""); err != nil {
		return err
	}
	exited, err := init.spawn(new(newGroup()), shell, []string{shell, "-c", ":"}, &syscall.ProcAttr{
		Files: []uintptr{uintptr(syscall.Stdin)}, Sys: &syscall.SysProcAttr{Credential: s.Account.credential()},
	})
	if err != nil {
		return fmt.Errorf("running %s: %w", shell, err)
	}
	if code := exitCode(<-exited); code != 0 {
		return fmt.Errorf("%s ended with code %d", shell, code)
	}
	return nil
}

// forkAndWait is the [forkFunc] of a process that has no [reaper].
func forkAndWait(path string, args []string, attr *syscall.ProcAttr) (int, <-chan syscall.WaitStatus, error) {
	pid, err := syscall.ForkExec(path, args, attr)
	if err != nil {
		return 0, nil, err
	}
	exited := make(chan syscall.WaitStatus, 1)
	go func() {
		var status syscall.WaitStatus
		_, _ = syscall.Wait4(pid, &status, 0, nil) // Go's signal handlers restart the call
		exited <- status
	}()
	return pid, exited, nil
}
