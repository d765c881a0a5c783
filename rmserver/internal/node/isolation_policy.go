package node

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/user"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"syscall"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/node/isolation"
)

// sessionDirs hold the sockets of every user's session bus, systemd, gpg-agent and screen.
// Each is hidden as a whole, because a user's part appears only at a login.
var sessionDirs = []string{"/run/user", "/run/screen"}

// policies say what the containers of a node may not reach. They are nil on a node that does not isolate.
type policies struct {
	ordinary, admin *isolation.Policy
}

func (p policies) of(w api.WantedContainer) *isolation.Policy {
	if w.Admin {
		return p.admin
	}
	return p.ordinary
}

// setUpIsolation finds out whether this machine can isolate containers, by isolating one.
func (s *sandbox) setUpIsolation(cfg Config) {
	if cfg.Waived {
		s.isolation = api.IsolationWaived
		return
	}
	publish(cfg.Log, cfg.DataDir, isolation.Listing{
		Markers: []string{filepath.Join(cfg.DataDir, stateName)}, Containers: []string{cfg.DataDir},
		Private: slices.Concat(cfg.Private, cfg.Hidden),
	})
	// An administrator's application keeps the account. It is kept only from the containers of others.
	admin := &isolation.Policy{Hidden: isolation.Resolve(cfg.DataDir)}
	ordinary := s.ordinaryPolicy(cfg)
	if err := s.probeIsolation(ordinary); err != nil {
		s.isolationProblem = err.Error()
		return
	}
	s.isolation, s.policies = api.IsolationOn, policies{ordinary: ordinary, admin: admin}
}

// HideServer keeps the paths of a server without a node from the containers of this user's agents on this
// machine. That lasts as long as one of the markers, which are files in its data directory.
func HideServer(log *slog.Logger, dataDir string, markers, paths []string) {
	publish(log, dataDir, isolation.Listing{Markers: markers, Private: paths})
}

// publish does not fail, since a daemon must start on a full disk.
func publish(log *slog.Logger, dataDir string, listing isolation.Listing) {
	if err := listing.Publish(dataDir); err != nil {
		log.Warn("another agent of this user would not hide this data directory from its containers", "error", err)
	}
}

func (s *sandbox) ordinaryPolicy(cfg Config) *isolation.Policy {
	hidden := slices.Concat([]string{cfg.DataDir}, cfg.Private, cfg.Hidden, sessionDirs)
	var readOnly []string
	if s.Account != nil {
		hidden = append(hidden, homeDirs(int(s.Account.UID))...)
	} else {
		hidden = append(hidden, homeDirs(os.Geteuid(), os.Getenv("HOME"), os.Getenv("XDG_RUNTIME_DIR"))...)
		hidden = append(hidden, os.Getenv("SSH_AUTH_SOCK"), "/run/docker.sock")
		binary, _ := os.Executable()
		readOnly = isolation.Resolve(binary)
	}
	return &isolation.Policy{Hidden: isolation.Resolve(hidden...), ReadOnly: readOnly, Restricted: true}
}

// homeDirs returns the home directory of a user and further ones, but only those that
// the user owns. The home of a system account is often a directory such as / or /usr/sbin.
func homeDirs(uid int, further ...string) []string {
	if u, err := user.LookupId(strconv.Itoa(uid)); err == nil {
		further = append(further, u.HomeDir)
	}
	return slices.DeleteFunc(further, func(dir string) bool {
		var info syscall.Stat_t
		return dir == "/" || syscall.Stat(dir, &info) != nil || int(info.Uid) != uid
	})
}

// probeIsolation returns an error that names what is missing and the remedy.
func (s *sandbox) probeIsolation(policy *isolation.Policy) error {
	root := os.Geteuid() == 0
	switch {
	case runtime.GOOS != "linux":
		return errors.New("only Linux has the namespaces that isolate containers")
	case root && s.Account == nil:
		return errors.New("its containers run as root, who owns the machine; give it another --container-user (--node-container-user for serve)")
	}
	err := s.ProbeIsolation(*policy)
	switch {
	case err == nil:
		return nil
	case !isRefusal(err):
		return fmt.Errorf("it cannot set up a sandbox: %w", err)
	case root:
		return fmt.Errorf("it may not set up namespaces (%w); give the agent the capability CAP_SYS_ADMIN", err)
	}
	return fmt.Errorf("it may not use user namespaces (%w); run the agent as root, or %s", err, userNamespaceRemedy())
}

// isRefusal includes ENOSPC, with which the kernel says that the limit on namespaces is reached.
func isRefusal(err error) bool {
	return errors.Is(err, os.ErrPermission) || errors.Is(err, syscall.ENOSPC)
}

// userNamespaceRemedy names the setting that forbids user namespaces on this machine.
func userNamespaceRemedy() string {
	for _, setting := range []struct{ file, forbidding, remedy string }{
		{"kernel/apparmor_restrict_unprivileged_userns", "1\n", "give rmserver an AppArmor profile that allows userns"},
		{"kernel/unprivileged_userns_clone", "0\n", "set the sysctl kernel.unprivileged_userns_clone to 1"},
		{"user/max_user_namespaces", "0\n", "raise the sysctl user.max_user_namespaces"},
	} {
		if value, _ := os.ReadFile("/proc/sys/" + setting.file); string(value) == setting.forbidding {
			return setting.remedy
		}
	}
	return "lift what forbids them, such as a seccomp profile or systemd's RestrictNamespaces="
}
