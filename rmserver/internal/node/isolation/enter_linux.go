package isolation

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// Namespaces returns the attributes that start a process as the first of a new pid namespace,
// with the right to call [Policy.Enter].
func Namespaces() *syscall.SysProcAttr {
	attr := &syscall.SysProcAttr{Cloneflags: unix.CLONE_NEWPID, Setsid: true}
	if !isRoot() {
		uid, gid := os.Geteuid(), os.Getegid()
		attr.Cloneflags |= unix.CLONE_NEWUSER
		attr.UidMappings = []syscall.SysProcIDMap{{ContainerID: uid, HostID: uid, Size: 1}}
		attr.GidMappings = []syscall.SysProcIDMap{{ContainerID: gid, HostID: gid, Size: 1}}
		attr.AmbientCaps = []uintptr{unix.CAP_SYS_ADMIN, unix.CAP_SYS_RESOURCE, unix.CAP_DAC_OVERRIDE, uselessCapability}
	}
	return attr
}

// uselessCapability permits nothing in a user namespace.
const uselessCapability = unix.CAP_WAKE_ALARM

// Shield keeps the application from tracing a child that is not one of its own processes, and from
// opening that child's files through /proc. The kernel refuses both if the child has a capability more.
func Shield(child *syscall.SysProcAttr) {
	if !isRoot() { // root's children have them all
		child.AmbientCaps = []uintptr{uselessCapability}
	}
}

// Enter applies p to the calling thread and to the processes that it starts from then on. The caller must be
// locked to its thread, and never unlock it. The directory work, unless empty, stays visible beneath a hidden one.
func (p Policy) Enter(work string) error {
	if err := unix.Unshare(unix.CLONE_NEWNS | unix.CLONE_NEWIPC); err != nil {
		return fmt.Errorf("creating namespaces: %w", err)
	}
	if err := p.mountView(work); err != nil {
		return err
	}
	randomizeProcessIDs()
	if p.Restricted {
		if err := restrict(); err != nil {
			return err
		}
	}
	return keepCapabilitiesFromChildren()
}

// randomizeProcessIDs makes it unlikely that two applications have the same process ids.
// Each namespace would count from 1, and programs name their files in /tmp after their id.
func randomizeProcessIDs() {
	text, _ := os.ReadFile("/proc/sys/kernel/pid_max")
	limit, err := strconv.Atoi(strings.TrimSpace(string(text)))
	if err == nil {
		_ = setSysctl("kernel/ns_last_pid", rand.N(limit)) //nolint:gosec // no secret
	}
}

func setSysctl(name string, value int) error {
	return os.WriteFile("/proc/sys/"+name, []byte(strconv.Itoa(value)), 0)
}

func restrict() error {
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return fmt.Errorf("disabling setuid programs: %w", err)
	}
	if err := denyKeyrings(); err != nil {
		return fmt.Errorf("filtering system calls with seccomp: %w", err)
	}
	if isRoot() {
		return nil
	}
	// In a user namespace of its own, a process could leave our mounts behind, and then rename what they cover.
	if err := setSysctl("user/max_user_namespaces", 0); err != nil {
		return fmt.Errorf("disabling nested user namespaces: %w", err)
	}
	if err := denyOutsideSockets(); err != nil {
		return fmt.Errorf("restricting sockets with Landlock: %w", err)
	}
	return nil
}

// keepCapabilitiesFromChildren empties the inheritable set, and with it the ambient one.
// The caller keeps its own capabilities, which is also why its children cannot trace it.
func keepCapabilitiesFromChildren() error {
	header := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}
	var sets [2]unix.CapUserData
	if err := unix.Capget(&header, &sets[0]); err != nil {
		return os.NewSyscallError("capget", err)
	}
	sets[0].Inheritable, sets[1].Inheritable = 0, 0
	return os.NewSyscallError("capset", unix.Capset(&header, &sets[0]))
}
