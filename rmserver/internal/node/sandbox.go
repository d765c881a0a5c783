package node

import (
	"cmp"
	"fmt"
	"os"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/node/executor"
)

// The special values of an [Isolation].
const (
	SelfUser   = "self"
	AutoCgroup = "auto"
	NoCgroup   = "off"
)

// DefaultWorkDir is on a disk, which /tmp often is not, and open to every user.
const DefaultWorkDir = "/var/tmp"

// Isolation says how containers are isolated from the node and from each other.
type Isolation struct {
	// User is the user that containers run as: a name, UID:GID or [SelfUser]. The default is
	// nobody under a root agent, and otherwise the agent's user.
	User string
	// WorkDir holds their working directories if that user is not the agent's.
	WorkDir string
	// Environment holds NAME=VALUE, or NAME for the agent's own value.
	Environment []string
	// Cgroup is the directory of a cgroup v2, [NoCgroup], or by default [AutoCgroup].
	Cgroup string
	// Private lists the files with secrets. Only an administrator's containers can see them,
	// and if containers run as another user, permissions must keep that user from reading them as well.
	Private []string
	// Hidden lists further files and directories that only an administrator's containers can see, whatever their permissions.
	Hidden []string
	// Waived runs every user's containers without isolation.
	Waived bool
}

// sandbox is an [Isolation] that has been checked to work on this machine.
type sandbox struct {
	executor.Sandbox
	user        string
	controllers executor.Controllers

	isolation        api.Isolation
	isolationProblem string
	policies         policies
}

func newSandbox(cfg Config) (box sandbox, err error) {
	box.user, box.Account, err = lookUpAccount(cfg.User, os.Geteuid())
	if err != nil {
		return box, err
	}
	if box.Account != nil {
		if err := box.setUpAccount(cmp.Or(cfg.WorkDir, DefaultWorkDir), cfg.Private); err != nil {
			return box, err
		}
	}
	err = box.setUpCgroup(cmp.Or(cfg.Cgroup, AutoCgroup), cfg.Log)
	return box, err
}

func (s *sandbox) memoryEnforcer() string {
	if s.controllers.Memory {
		return "kernel"
	}
	return "watch"
}

// lookUpAccount resolves an [Isolation.User] to a user name and an account. The account is
// nil if the user is the agent's own.
func lookUpAccount(name string, agentUID int) (string, *executor.Account, error) {
	if name == SelfUser || name == "" && agentUID != 0 {
		if u, err := user.LookupId(strconv.Itoa(agentUID)); err == nil {
			return u.Username, nil, nil
		}
		return strconv.Itoa(agentUID), nil, nil
	}
	u, err := user.Lookup(cmp.Or(name, "nobody"))
	var groups []string
	switch uid, gid, numeric := strings.Cut(name, ":"); {
	case numeric:
		u = &user.User{Username: uid, Uid: uid, Gid: gid}
	case err == nil:
		groups, _ = u.GroupIds()
	case name == "": // an image without a list of users
		u = &user.User{Username: "nobody", Uid: "65534", Gid: "65534"}
	default:
		return "", nil, fmt.Errorf("the container user %q is not known on this machine; create it, or give UID:GID or %s",
			name, SelfUser)
	}

	var ids []uint32
	for _, text := range append([]string{u.Uid, u.Gid}, groups...) {
		id, err := strconv.ParseInt(text, 10, 64)
		// On macOS nobody is -2. To the kernel, -1 means "no change".
		if err != nil || id < -2 || id >= 1<<32-1 || id == -1 {
			return "", nil, fmt.Errorf("the container user %q has the id %q; give a name, or two numbers such as 1000:1000",
				name, text)
		}
		ids = append(ids, uint32(id))
	}
	switch {
	case int(ids[0]) == agentUID:
		return u.Username, nil, nil
	case agentUID != 0:
		return "", nil, fmt.Errorf("only root can run containers as %s; start the node as root, or name no container user", name)
	}
	return u.Username, &executor.Account{UID: ids[0], GID: ids[1], Groups: ids[2:]}, nil
}

// setUpAccount checks that the account can run a container in workDir, and cannot read the private files.
func (s *sandbox) setUpAccount(workDir string, private []string) (err error) {
	s.WorkDir, err = filepath.Abs(workDir)
	if err == nil {
		err = os.MkdirAll(s.WorkDir, 0o755) //nolint:gosec // the containers' user must pass through it
	}
	var paths, readable []string
	for _, path := range private {
		if absolute, err := filepath.Abs(path); err == nil && path != "" {
			paths = append(paths, absolute)
		}
	}
	if err == nil {
		readable, err = s.ProbeAccount(paths)
	}
	switch {
	case err != nil:
		return fmt.Errorf("cannot run a container as %s in %s: %w; "+
			"give the node a work directory that this user can enter, or the container user %s", s.user, workDir, err, SelfUser)
	case len(readable) > 0:
		return fmt.Errorf("containers run as %s, who can read %s; make root the owner, with mode 600",
			s.user, strings.Join(readable, " and "))
	}
	return nil
}
