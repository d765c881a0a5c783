package rig

import "syscall"

// killWithParent does nothing: macOS cannot end a process with its parent.
func killWithParent(*syscall.SysProcAttr) {}
