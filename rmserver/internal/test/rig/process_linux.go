package rig

import (
	"os/exec"
	"syscall"
)

// killWithParent has the kernel kill a process when the test binary ends, even if no cleanup runs.
func killWithParent(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
}
