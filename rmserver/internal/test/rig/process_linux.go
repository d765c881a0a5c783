package rig

import "syscall"

// killWithParent has the kernel kill a process when the test binary ends, even if no cleanup runs.
func killWithParent(attr *syscall.SysProcAttr) { attr.Pdeathsig = syscall.SIGKILL }
