package executor

import (
	"errors"
	"os"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

func ownBinary() (string, error) { return os.Executable() }

// becomeSupervisor has nothing to do here: launchd collects orphans at once.
func becomeSupervisor() error { return nil }

// bootID changes whenever the numbering of pids starts again.
var bootID = sync.OnceValue(func() string {
	id, _ := unix.Sysctl("kern.bootsessionuuid")
	return id
})

// placeChild has nothing to do here: there are no cgroups.
func (cgroup) placeChild(*syscall.SysProcAttr) (done func(), err error) { return func() {}, nil }

func outputPipe() (r, w *os.File, err error) { return os.Pipe() }

func punchHole(*os.File, int64) error { return errors.ErrUnsupported }
