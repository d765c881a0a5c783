package rig

import "os/exec"

// killWithParent does nothing: macOS cannot end a process with its parent.
func killWithParent(*exec.Cmd) {}
