package executor

import (
	"fmt"
	"syscall"

	"github.com/yarnform/terraform-provider-yarn/rmserver/api"
)

var signals = map[string]syscall.Signal{"SIGQUIT": syscall.SIGQUIT, "SIGTERM": syscall.SIGTERM, "SIGKILL": syscall.SIGKILL}

// Signal sends a signal to the process group of a running container. It bypasses the
// supervisor, because an [Order] may be repeated and a signal must not be.
func (d Dir) Signal(s api.ContainerSignal) error {
	if _, err := api.ParseContainerID(s.ContainerID); err != nil {
		return err
	}
	signal, ok := signals[s.Name]
	if !ok {
		return fmt.Errorf("this agent knows no signal %q", s.Name)
	}
	// Once a process group has ended, its id may have been reused.
	r := d.read(s.ContainerID)
	if r.HasEnded() || r.Group.ID <= 1 || r.Group.Boot != bootID() {
		return fmt.Errorf("%s has no process", s.ContainerID)
	}
	return syscall.Kill(-r.Group.ID, signal)
}
