//go:build !linux

package rmtest

import (
	"errors"
	"os/exec"
)

var errNoNamespaces = errors.New("these tests need a network namespace, and so Linux")

func runIsolated(*exec.Cmd) error { return errNoNamespaces }
func setUpNamespace() error       { return errNoNamespaces }
