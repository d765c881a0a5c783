package node

import (
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/yarnform/terraform-provider-yarn/rmserver/internal/node/executor"
)

// DefaultMaxProcesses is several times the threads of a large Spark executor.
const DefaultMaxProcesses = 8192

// setUpCgroup chooses the cgroup that containers run under. One that was found automatically
// is skipped if it does not work, but one that the operator named is then an error.
func (s *sandbox) setUpCgroup(wanted string, log *slog.Logger) (err error) {
	switch wanted {
	case NoCgroup:
	case AutoCgroup:
		memberships, _ := os.ReadFile("/proc/self/cgroup")
		s.Cgroup = delegatedCgroup(string(memberships), isDelegated)
		if s.Cgroup == "" {
			break
		}
		s.controllers, err = s.ProbeCgroup()
		if err != nil {
			log.Info("the delegated cgroup is not used", "cgroup", s.Cgroup, "error", err)
			s.Cgroup, s.controllers = "", executor.Controllers{}
		}
	default:
		s.Cgroup, err = filepath.Abs(wanted)
		if err == nil {
			s.controllers, err = s.ProbeCgroup()
		}
		if err != nil {
			return fmt.Errorf("cannot run containers in the cgroup %s: %w; "+
				"name a cgroup v2 that the node may write to (Linux 5.14 or later), or give %s", wanted, err, NoCgroup)
		}
	}
	return nil
}

// processLimit returns the bound on each container's processes. If the node's cgroup has a bound too, as
// under systemd's TasksMax, one container gets at most half: at that bound the agent could not start a thread either.
func (s *sandbox) processLimit(cfg Config) int64 {
	shared := s.CgroupProcessLimit()
	if shared == 0 || cfg.MaxProcesses <= shared/2 {
		return cfg.MaxProcesses
	}
	cfg.Log.Warn("the node's cgroup lowers --max-processes; set TasksMax=infinity in its unit",
		"cgroup", s.Cgroup, "max_processes", shared/2)
	return shared / 2
}

// delegatedCgroup returns the cgroup v2 that is delegated to this process, given the text of
// /proc/self/cgroup. That is the process's own or, under systemd's DelegateSubgroup, its
// parent. Write permission is not enough: root can write to cgroups that systemd manages.
func delegatedCgroup(memberships string, delegated func(dir string) bool) string {
	for line := range strings.Lines(memberships) {
		own, ok := strings.CutPrefix(strings.TrimSpace(line), "0::")
		if !ok || strings.HasPrefix(own, "/..") { // outside our cgroup namespace
			continue
		}
		for _, mount := range []string{"/sys/fs/cgroup", "/sys/fs/cgroup/unified"} {
			for _, group := range []string{own, filepath.Dir(own)} {
				if dir := filepath.Join(mount, group); delegated(dir) {
					return dir
				}
			}
		}
	}
	return ""
}

// isDelegated looks for the attribute that systemd puts on the cgroup of a unit with Delegate=yes.
func isDelegated(dir string) bool {
	for _, name := range []string{"user.delegate", "trusted.delegate"} {
		var value [1]byte
		if n, err := unix.Getxattr(dir, name, value[:]); err == nil && n == 1 && value[0] == '1' {
			return true
		}
	}
	return false
}
