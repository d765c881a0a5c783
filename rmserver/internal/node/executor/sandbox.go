package executor

import (
	"errors"
	"os"
	"os/exec"
	"strings"
	"syscall"
)

// Sandbox is what confines the containers of a node. Its zero value runs them as
// the supervisor's user, with no cgroup.
type Sandbox struct {
	// Account is the user that containers run as, if not the supervisor's. The supervisor must then be root.
	Account *Account `json:"account,omitempty"`
	// WorkDir holds their working directories while they run as an Account, which
	// cannot enter the data directory.
	WorkDir string `json:"workDir,omitempty"`
	// Cgroup is the directory of a cgroup v2 under which each container gets its own.
	Cgroup string `json:"cgroup,omitempty"`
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
	dir, err := os.MkdirTemp(s.WorkDir, externalPrefix)
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.Remove(dir) }()
	if err := os.Chmod(dir, externalMode); err != nil {
		return nil, err
	}
	const script = `for path; do if [ -r "$path" ]; then printf '%s\0' "$path"; fi; done`
	cmd := exec.Command(shell, append([]string{"-c", script, shell}, paths...)...)
	cmd.Dir, cmd.Env, cmd.SysProcAttr = dir, []string{}, &syscall.SysProcAttr{Credential: s.Account.credential()}
	out, err := cmd.Output()
	return strings.FieldsFunc(string(out), func(r rune) bool { return r == 0 }), err
}
