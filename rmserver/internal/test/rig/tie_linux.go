package rig

import (
	"os/exec"
	"syscall"
)

// Tie has the kernel end a process when the test's own ends, even without its clean-up.
func Tie(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }
