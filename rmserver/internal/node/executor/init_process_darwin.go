package executor

import "errors"

var errNoNamespaces = errors.New("macOS has no namespaces")

func startInit(forkFunc) (sandboxParent, error) { return nil, errNoNamespaces }

func initMain() error { return errNoNamespaces }
