package rig

import "os/exec"

// Tie does nothing: macOS cannot end a process with its parent.
func Tie(*exec.Cmd) {}
